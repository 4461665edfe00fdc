import os
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from PIL import Image
from scenes import actors_in, empty_scene
from scipy.io import loadmat, savemat

from sim3d_actor import Actor, Sim3dError
from sim3d_actor.actors.describing import state_properties
from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.actors.property_types import Choice, Flag, Integer, Number
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.spatial.coordinates import NAMES

pytestmark = pytest.mark.filterwarnings("ignore::sim3d_actor.Sim3dWarning")
both_formats = pytest.mark.parametrize("suffix", [".yaml", ".mat"])

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 1 / 3]]
FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
MESH = {"type": "mesh", "vertices": CORNERS, "faces": FACES}
RED = Texture.from_image(Image.new("RGB", (2, 2), "red"), "red.png")


def example():
    """The actor in the files under saved/."""
    cart = Actor("cart", coordinate_system="SAE", translation=[1, 2, -3], rotation=[0.1, 0.2, 0.3], mass=5)
    cart.create_shape("cylinder", [1, 1, 2], segments=6)
    cart.set(physics=True, label=7, texture=RED, texture_transform={"scale": 2})
    cart.user_data = {"id": 7, "gains": np.arange(70.0).reshape(7, 10), 3: (None, "é", 0.5), "x y": [True]}
    Actor("007", parent=cart, color="#ff0000", shape=MESH | {"vertex_colors": CORNERS})
    return cart


def same(a, b):
    if isinstance(a, np.ndarray | np.generic):
        return (type(a), a.dtype, a.shape) == (type(b), b.dtype, b.shape) and repr(a.tolist()) == repr(
            b.tolist()
        )
    if type(a) is not type(b):
        return False
    if isinstance(a, dict):
        return same(list(a.items()), list(b.items()))
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return a == b or repr(a) == repr(b)


def assert_same_tree(loaded, original):
    for copy, actor in zip(loaded.branch(), original.branch(), strict=True):
        assert [child.name for child in copy.children] == [child.name for child in actor.children]
        for field in state_properties(actor.entity):
            got, wanted = copy.get(field.name), actor.get(field.name)
            if isinstance(field, Number) and actor.coordinate_system == "ISO8855":  # degrees round
                np.testing.assert_allclose(got, wanted, rtol=1e-15, atol=1e-300, err_msg=field.name)
            else:
                assert same(got, wanted) or np.array_equal(got, wanted), field.name


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def values_of(field):
    if isinstance(field, Flag):
        return st.booleans()
    if isinstance(field, Choice):
        return st.sampled_from(field.choices)
    if isinstance(field, Integer):
        return st.integers(field.low, field.high)
    number = st.floats(max(field.low, -100), min(field.high, 100))
    return st.tuples(number, number, number) if field.shape else number


names = st.sampled_from(
    ["no", "007", "1.10", "1e3", "~", "null", "<<", ".NaN", 'a<b>&"c"', "../x", "車 🚗", "a"]
)
shapes = st.sampled_from(
    [
        "sphere",
        {"type": "box", "size": [1, 2, 3]},
        {"type": "text", "text": "08", "size": [3, 1, 0.1]},
        {"type": "surf", "heights": [[0.5, 1.0], [2, 0]]},
        MESH,
        MESH | {"normals": np.ones((4, 3)), "texture_coordinates": np.eye(4, 2), "vertex_colors": CORNERS},
    ]
)
properties = st.fixed_dictionaries(
    {"name": names},
    optional={
        **{name: values_of(f) for name, f in PROPERTIES.items() if isinstance(f, Flag | Choice | Number)},
        "shape": shapes,
        "texture": st.just(RED),
        "texture_transform": st.just({"angle": 0.1, "scale": [2, -1]}),
        "texture_mapping": st.just({"bumps": 0.5}),
    },
)
texts = st.text(st.characters(exclude_categories=())) | names | st.just("sim3d_type")
keys = st.none() | st.booleans() | st.integers() | texts | st.binary() | st.tuples(st.integers())
dtypes = st.sampled_from(["?", "i1", "u8", ">i4", "f2", "f4", "f8", "c16", "U3"])
plain_data = st.recursive(
    keys
    | st.floats()
    | st.complex_numbers()
    | st.sets(keys)
    | st.just(Path("a/b"))
    | dtypes.flatmap(lambda dtype: arrays.from_dtype(np.dtype(dtype)))
    | arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0, max_side=6)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys | texts, inner),
    max_leaves=12,
)


@both_formats
@given(st.lists(st.tuples(properties, st.integers(0, 9)), min_size=1, max_size=5))
def test_any_tree_comes_back(tmp_path_factory, suffix, members):
    actors = []
    for values, parent in members:
        actors.append(Actor(**values, parent=actors[parent % len(actors)] if actors else None))
    actors[0].save(path := tmp_path_factory.mktemp("tree") / f"tree{suffix}")
    assert_same_tree(Actor().load(path), actors[0])


@both_formats
@given(plain_data)
def test_plain_user_data_comes_back_with_its_types(tmp_path_factory, suffix, data):
    Actor(user_data=data).save(path := tmp_path_factory.mktemp("data") / f"data{suffix}")
    assert same(Actor().load(path).user_data, data)


@both_formats
def test_files_of_format_version_1_open(suffix):
    assert_same_tree(Actor().load(Path(__file__).parent / "saved" / f"cart{suffix}"), example())


def test_a_vehicle_that_the_first_release_saved_opens():
    """It was 5 m long and of class 3, and had driven 1.5 m towards (20, 4)."""
    car = Actor().load(Path(__file__).parent / "saved" / "car.mat")
    assert (car.name, car.label, len(car.children), car.shape.size[0]) == ("car", 3, 4, 5)
    np.testing.assert_allclose(car.translation, 1.5 * np.array([20, 4, 0]) / np.hypot(20, 4))


@pytest.mark.parametrize("name", ["my cart.YAML", "~cart.yml", "my cart.Mat"])
def test_a_saved_actor_moves_with_its_folder(tmp_path, monkeypatch, name):
    (tmp_path / "old").mkdir()
    example().save(tmp_path / "old" / name)
    shutil.move(tmp_path / "old", tmp_path / "new place")
    monkeypatch.chdir(tmp_path / "new place")
    assert_same_tree(Actor().load(f"./{name}"), example())


@both_formats
def test_a_chain_of_1000_comes_back(tmp_path, suffix):
    root = tip = Actor("link0")
    for index in range(1, 1000):
        tip = Actor(f"link{index}", parent=tip, translation=[1, 0, 0])
    root.save(tmp_path / f"chain{suffix}")
    tip = Actor().load(tmp_path / f"chain{suffix}").branch()[-1]
    assert (tip.name, tip.parent.name, tip.world_translation[0]) == ("link999", "link998", 999)


@pytest.mark.parametrize("system", NAMES)
def test_saved_yaml_is_a_scene_that_lands_alike_in_any_world(tmp_path, system):
    example().save(tmp_path / "cart.yaml")
    [cart] = actors_in(tmp_path / "cart.yaml", empty_scene(system))
    assert_same_tree(cart, example())
    assert yaml.safe_load((tmp_path / "cart.yaml").read_text())["version"] == 1


@both_formats
@pytest.mark.parametrize("system", NAMES)
def test_flat_shapes_come_back_in_every_system(tmp_path, suffix, system):
    floor = Actor(coordinate_system=system).create_shape("checker", [2, 3], cells=[2, 3])
    floor.save(tmp_path / f"floor{suffix}")
    assert_same_tree(Actor().load(tmp_path / f"floor{suffix}"), floor)


@both_formats
def test_gravity_that_was_turned_on_again_stays_on(tmp_path, suffix):
    actor = Actor(precise_contacts=True)
    actor.gravity = True
    actor.save(tmp_path / f"a{suffix}")
    assert_same_tree(Actor().load(tmp_path / f"a{suffix}"), actor)


def test_a_shared_mesh_is_written_and_held_once(tmp_path):
    root = Actor("root")
    for _ in range(3):
        Actor(parent=root, shape=MESH, texture=RED)
    root.save(tmp_path / "three.yaml")
    root.save(tmp_path / "three.mat")
    assert sorted(path.suffix for path in (tmp_path / "three.assets").iterdir()) == [".npz", ".png"]
    assert loadmat(tmp_path / "three.mat")["meshes"].size == 1
    for suffix in (".yaml", ".mat"):
        assert len({id(child.shape) for child in Actor().load(tmp_path / f"three{suffix}").children}) == 1


def test_a_mat_file_holds_plain_structs(tmp_path):
    example().save(tmp_path / "cart.mat")
    file = loadmat(tmp_path / "cart.mat", simplify_cells=True)
    cart, part = file["actors"]
    assert (file["version"], cart["name"], part["parent"], cart["mass"]) == (1, "cart", "cart", 5)
    assert cart["translation"].tolist() == [1, 2, -3]
    assert file["meshes"]["vertices"].tolist() == CORNERS


def test_a_later_or_foreign_mat_file_says_so(tmp_path):
    savemat(tmp_path / "later.mat", {"version": 2, "actors": []})
    savemat(tmp_path / "other.mat", {"secret": np.eye(2)})
    with pytest.raises(Sim3dError, match=r"later\.mat: .*later format version"):
        Actor().load(tmp_path / "later.mat")
    with pytest.raises(Sim3dError, match=r"other\.mat: not a scene file"):
        Actor().load(tmp_path / "other.mat")


@given(
    st.booleans(), st.lists(st.tuples(st.integers(0, 1 << 20), st.integers(0, 255)), min_size=1, max_size=4)
)
def test_a_damaged_mat_file_loads_or_is_refused(tmp_path_factory, compressed, damage):
    path = tmp_path_factory.mktemp("damaged") / "cart.mat"
    data = (Path(__file__).parent / "saved" / "cart.mat").read_bytes()
    if not compressed:  # as `save -v6` writes, without a checksum
        data, rest = data[:128], data[128:]
        while rest:
            stream = zlib.decompressobj()
            data, rest = data + stream.decompress(rest[8:]), stream.unused_data
    data = bytearray(data)
    for place, byte in damage:
        data[place * 4 % len(data)] = byte
    path.write_bytes(data)
    actor = Actor("mine")
    try:
        actor.load(path)
    except Sim3dError as error:
        assert "cart.mat" in str(error)
        assert (actor.mass, actor.children) == (1, ())


@both_formats
@pytest.mark.parametrize("value", [print, Actor("other"), np.array([None]), np.ma.masked_array([1.0])])
def test_what_cannot_be_saved_is_named_and_the_earlier_file_stays(tmp_path, suffix, value):
    (cart := example()).save(path := tmp_path / f"cart{suffix}")
    before = files_in(tmp_path)
    cart.children[0].user_data = {"tools": [1, value]}
    with pytest.raises(Sim3dError, match=r"actor '007': user_data\['tools'\]\[1\] cannot be saved"):
        cart.save(path)
    assert files_in(tmp_path) == before


def test_user_data_that_holds_itself_and_half_a_mesh_are_refused(tmp_path):
    actor = Actor("loop")
    actor.user_data["self"] = actor.user_data
    with pytest.raises(Sim3dError, match="actor 'loop': nesting of user_data"):
        actor.save(tmp_path / "loop.yaml")
    with pytest.raises(Sim3dError, match="both vertices and faces"):
        Actor(vertices=CORNERS).save(tmp_path / "half.yaml")


@pytest.mark.parametrize(("suffix", "writes"), [(".mat", 0), (".yaml", 0), (".yaml", 2), (".yaml", 3)])
def test_a_full_disk_leaves_the_earlier_save_whole(tmp_path, monkeypatch, suffix, writes):
    (cart := example()).save(path := tmp_path / f"cart{suffix}")
    before, room = files_in(tmp_path), iter(range(writes))

    def sync(_):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    cart.children[0].vertices = np.array(CORNERS) * 2
    with pytest.raises(Sim3dError, match=r"cannot save .*cart.*: No space left"):
        cart.save(path)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("name", ["cart.stl", "missing/cart.yaml", "folder.mat", "nul\0.yaml"])
def test_a_place_that_cannot_be_written_is_an_error(tmp_path, name):
    (tmp_path / "folder.mat").mkdir()
    with pytest.raises(Sim3dError, match=name):
        example().save(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["folder.mat"]


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    Actor("old").save(target := tmp_path / "target.mat")
    target.chmod(0o600)
    (link := tmp_path / "link.mat").symlink_to(target)
    Actor("new").save(link)
    assert (Actor().load(target).name, target.stat().st_mode & 0o777) == ("new", 0o600)
