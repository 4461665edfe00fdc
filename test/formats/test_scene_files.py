import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scenes import actors_in, actors_of, describe, empty_scene

from sim3d_actor import Actor, Sim3dError, limits
from sim3d_actor.actors.building import apply_entry
from sim3d_actor.actors.plans import entry_keys
from sim3d_actor.driving.scenario import DrivingScenario
from sim3d_actor.formats.keys import match_key
from sim3d_actor.formats.yaml_parser import parse_yaml
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.spatial.coordinates import NAMES

pytestmark = pytest.mark.filterwarnings("ignore::sim3d_actor.Sim3dWarning")

CLEAN = """\
version: 1
actors:
  - name: 球
    shape: {type: sphere, size: [0.5, 0.5, 0.5]}
    translation: [0.001, 0.0, 2.0]
    coordinate_system: SAE
    hit_event_enabled: true
    shadows: false
    texture_transform: {angle: 1.0}
"""
TRIANGLE = {"vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 1]], "faces": [[0, 1, 2]]}


def apply_properties(actor, entry):
    apply_entry(actor.entity, entry)


def change(actor, text):
    apply_properties(actor, parse_yaml(text, "properties"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        *(
            CLEAN.replace(*spelling).encode()
            for spelling in [
                ("0.001", "1e-3"),
                (".0,", ","),
                ("version: 1\n", ""),
                ("version: 1\n", "---\nVersion: 1.0  # comment\n"),
                ("actors", "Actors"),
                ("name", "ActorName"),
                ("translation", "Translation"),
                ("hit_event_enabled", "HitEventEnabled"),
                ("type: sphere, size", "Type: Sphere, Size"),
                ("angle", "Angle"),
                ("SAE", "sae"),
                *(("true", word) for word in ("yes", "On", "True", "1")),
                *(("false", word) for word in ("no", "OFF", "False", "0")),
            ]
        ),
    ],
    ids=lambda _: "",
)
def test_a_file_as_people_write_it_equals_the_clean_one(tmp_path, content):
    (path := tmp_path / "my scene.YAML").write_bytes(content)
    [actor] = actors_in(path)
    expected = Actor("球", coordinate_system="SAE", translation=[0.001, 0, 2], hit_event_enabled=True)
    expected.create_shape("sphere", 0.5).set(shadows=False, texture_transform={"angle": 1})
    assert describe(actor) == describe(expected)


@pytest.mark.parametrize(
    "name", ["no", "007", "1.10", "true", "1e3", "12:30", "2024-01-02", 'a<b>&"c"', "../x"]
)
def test_a_name_stays_the_text_that_was_typed(name):
    first, second = actors_of(
        f"actors:\n- name: {name}\n- parent: {name}\n  shape:\n    type: text\n    text: {name}"
    )
    assert (first.name, second.parent, second.shape.options["text"]) == (name, first, name)


def test_one_value_is_read_as_in_a_file():
    assert (parse_yaml("[1e-3, 2]", "value"), parse_yaml("no", "value")) == ([0.001, 2], "no")


@pytest.mark.parametrize(
    ("key", "name"), [("ClassID", "class_id"), ("RCSPattern", "rcs_pattern"), ("ActorID", "actor_id")]
)
def test_matlab_spellings_match(key, name):
    assert match_key(key, ["id", "actor_id", "class_id", "rcs_pattern"]) == name


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("translaton: [1, 2, 3]", "unknown property 'translaton'; did you mean 'translation'"),
        ("mass: 2", "repeated key 'mass'; it is on line 3 too"),
        ("Mass: 2", "repeated property 'mass'; it is on line 3 too"),
        ("friction: 2", r"actor 'a': friction must be a number in \[0, 1\]"),
        ("shape: {type: box, sise: 1}", "unknown box option 'sise'; did you mean 'size'"),
        ("shape: {type: boks}", "unknown shape 'boks'"),
        ("shape: {size: 1}", "shape needs a type"),
        ("color: #ff0000", "color has no value; a hex code needs quotes"),
        ("on_hit: print", "on_hit is a function"),
        ("id: 3", "actor 'a': id is read-only"),
        ("texture: gone.png", "gone.png: no such file"),
        ("file: https://example.invalid/a.stl", "https:// addresses are not fetched"),
        ("children: {name: b}", "children must be a list"),
        ("children: [{parent: a}]", "an entry among children cannot have another parent"),
        ("parent: nobody", "unknown actor 'nobody'"),
        ("user_data: !!python/object/apply:os.getcwd []", "YAML tags are not read"),
        ("user_data: &loop [*loop]", "this alias has no anchor"),
        ("\tfriction: 1", "not valid YAML"),
    ],
)
def test_an_error_gives_file_and_line_and_adds_nothing(line, message):
    scene = empty_scene()
    with pytest.raises(Sim3dError, match=f"^scene.yaml:4: {message}"):
        actors_of(f"actors:\n- {{name: first}}\n- mass: 1\n  {line}\n  name: a", scene)
    assert not scene.by_name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2\nlights: []", ":1: the file has a later format version"),
        ("version: one\nactors: []", ":1: version must be 1"),
        ("version: 1\nactor: []", ":2: unknown key; did you mean 'actors'"),
        ("actors: []\nsenario: {}", ":2: unknown key 'senario'; did you mean 'scenario'"),
        ("actors: []\n---\nactors: []", "several YAML documents"),
        ("actors: [{name: a}, {name: a}, {parent: a}]", "several earlier actors are named 'a'"),
        ("", "not a scene file"),
    ],
)
def test_a_bad_top_level_says_why(text, message):
    with pytest.raises(Sim3dError, match=message):
        actors_of(text)


@pytest.mark.parametrize(
    "content",
    [
        b"hush",
        b"hush: hush",
        b"hush: 1\nhush: 2",
        b"a: *hush",
        b"!hush a",
        b"version: hush",
        b"[hush",
        b"\xffhush",
    ],
)
def test_an_error_repeats_nothing_of_a_file_that_is_no_scene(tmp_path, content):
    (path := tmp_path / "private.yaml").write_bytes(content)
    for read in (actors_in, Actor().load):
        with pytest.raises(Sim3dError, match=r"private\.yaml") as caught:
            read(path)
        assert "hush" not in str(caught.value)


def test_aliases_and_merge_keys_share_properties_but_no_data():
    a, b, c = actors_of("""
actors:
  - &crate {name: 01, Mass: 3, friction: 0.1, user_data: {load: []}}
  - {mass: 4, <<: *crate, name: 02}
  - {<<: [{friction: 0.2}, *crate]}
""")
    assert [(x.name, x.mass, x.friction) for x in (a, b, c)] == [
        ("01", 3, 0.1),
        ("02", 4, 0.1),
        ("01_1", 3, 0.2),
    ]
    a.user_data["load"].append(1)
    assert b.user_data == {"load": []}


def aliases(first, then, count):
    return f"actors:\n- &a0 {first}\n" + "".join(
        f"- &a{i + 1} {then.replace('*', f'*a{i}')}\n" for i in range(count)
    )


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("actors: " + "[" * 1_000_000, "nesting"),
        (aliases("{}", "{children: [*]}", 1000), "nesting"),
        (aliases("{}", "{children: [*, *, *, *, *, *, *, *, *]}", 9), "aliases expanded"),
        (aliases("x" * 100_000, "[*, *, *, *, *, *, *, *, *]", 4), "aliases expanded"),
        (aliases("{}", "{children: [*, *, *, *, *, *, *, *, *]}", 6), "number of actors"),
        ("#" * (limits.SCENE_FILE_BYTES + 1), "bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_input_past_a_limit_is_refused(text, what):
    with pytest.raises(Sim3dError, match=f"{what}.* over the limit"):
        actors_of(text)


def test_a_parent_is_an_earlier_entry_before_it_is_an_actor_of_the_scene():
    scene = empty_scene()
    cart, table = actors_of("actors: [{name: cart}, {name: table, translation: [0, 0, 1]}]", scene)
    new_cart, load, cup = actors_of(
        "actors: [{name: cart}, {parent: cart}, {parent: table, translation: [1, 0, 0]}]", scene
    )
    assert (new_cart.name, load.parent, cart.children, cup.parent) == ("cart_1", new_cart, (), table)
    assert cup.world_translation.tolist() == [1, 0, 1]


def test_numbers_are_in_the_worlds_system_unless_an_entry_has_its_own():
    text = "actors: [{rotation: [0, 0, 90]}, {rotation: [0, 0, 90], coordinate_system: ROS}]"
    plain, own = actors_of(text, empty_scene("ISO8855"))
    plain.coordinate_system = "ROS"
    assert (plain.rotation[2], own.rotation[2]) == pytest.approx((math.pi / 2, 90))


def test_a_file_can_be_added_twice_and_hands_on_its_scenario():
    scene = empty_scene()
    text = "actors: [{name: a}]\nscenario: {stop_time: 3}"
    assert [actors_of(text, scene)[0].name for _ in range(2)] == ["a", "a_1"]
    assert [state.stop_time for state in scene.behaviours] == [3, 3]


def test_entries_may_be_plain_mappings():
    a = Actor()
    apply_properties(a, {"translation": [1, 0, 0], "children": [{"shape": "box"}]})
    [b] = a.children
    assert (b.parent, b.bounds[0, 0]) == (a, 0.5)


@pytest.mark.parametrize("system", NAMES)
@pytest.mark.parametrize("shape", [None, {"type": "box", "size": [1, 2, 3]}, {"type": "mesh", **TRIANGLE}])
def test_a_description_is_json_that_changes_nothing_when_applied(tmp_path, system, shape):
    Image.new("RGB", (1, 1)).save(image := tmp_path / "a.png")
    actor = Actor(
        coordinate_system=system, shape=shape, texture=image, parent=Actor("top", translation=[1, 2, 3])
    )
    actor.set(translation=[4, 5, 6], user_data={"x": np.array([math.inf])})
    image.unlink()
    before, shape = describe(actor), actor.shape
    change(actor, json.dumps(before, allow_nan=False))
    assert (describe(actor), actor.shape, before["parent"]) == (before, shape, "top")


def test_mesh_arrays_and_read_only_properties_come_when_asked_for():
    actor = Actor(coordinate_system="SAE").create_mesh(**TRIANGLE)
    assert describe(actor)["shape"]["face_count"] == 1
    assert describe(actor, ["ID", "Vertices", "faces"]) == {"id": actor.id, **TRIANGLE}
    with pytest.raises(Sim3dError, match="only the summary of a mesh"):
        apply_properties(Actor(), describe(actor, ["shape"]))


def test_user_data_that_is_not_plain_does_not_hide_the_other_properties():
    assert "cannot be saved" in describe(Actor(user_data=print))["user_data"]["text"]


def test_meshes_are_replaced_added_to_and_cleared():
    actor = Actor(shape="box")
    apply_properties(actor, TRIANGLE)
    apply_properties(actor, {"add_mesh": TRIANGLE})
    assert actor.faces.tolist() == [[0, 1, 2], [3, 4, 5]]
    change(actor, "shape: null")
    assert actor.shape is None


def test_a_new_parent_moves_nothing_and_a_pose_beside_it_is_relative_to_it():
    cart, box = actors_of("actors: [{name: cart, translation: [5, 0, 0]}, {}]")
    change(box, "{parent: cart, children: [{name: lid}]}")
    assert (box.parent, box.world_translation[0], box.children[0].name) == (cart, 0, "lid")
    change(box, "parent: null")
    assert box.parent is None
    change(box, "{translation: [1, 0, 0], parent: cart}")
    assert box.world_translation[0] == 6


def test_properties_that_hold_together_are_taken_together():
    actor = Actor(shape="box", physics=True)
    change(actor, "{shape: plane, physics: off}")
    assert actor.shape.is_flat


def test_a_driving_actor_takes_its_own_attributes():
    car = DrivingScenario().vehicle()
    change(car, "{Length: 6, ClassID: 2, yaw: 90, mass: 900}")
    wanted = {"length": 6, "label": 2, "yaw": 90, "mass": 900, "actor_id": 1}
    assert describe(car, list(wanted)) == pytest.approx(wanted)


WORDS = [
    "box",
    "mesh",
    "text",
    "surf",
    "a",
    "",
    "yes",
    "tuple",
    "numpy",
    "<f8",
    "a\0",
    "~x",
    "x.mat",
    "x" * 300,
]
INNER_KEYS = [
    "type",
    "size",
    "path",
    "scale",
    "arrays",
    "digest",
    "heights",
    "sim3d_type",
    "dtype",
    "data",
    "items",
]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*INNER_KEYS, *TRIANGLE]), inner)
    ),
    max_leaves=8,
)


def refused_or_built(text):
    scene = empty_scene()
    try:
        actors = actors_of(text, scene)
    except Sim3dError as error:
        assert str(error).startswith("scene.yaml")
        assert not scene.by_name
    else:
        json.dumps([describe(actor) for actor in actors], allow_nan=False)


@settings(max_examples=300)
@given(
    st.sampled_from(list(entry_keys(Kind.ACTOR))) | st.sampled_from(["shape", "file", "user_data"]), values
)
def test_any_value_is_taken_or_refused(key, value):
    refused_or_built(
        json.dumps({"actors": [{key: value}]}).replace("NaN", ".nan").replace("Infinity", ".inf")
    )


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text("[]{}:,-&*!<|>'\"#%?a1 \n\0\ud800", max_size=3)))
)
def test_any_slip_of_the_finger_is_taken_or_refused(slips):
    text = CLEAN
    for place, typed in slips:
        text = text[:place] + typed + text[place + 1 :]
    refused_or_built(text)
