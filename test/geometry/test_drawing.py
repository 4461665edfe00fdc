import gc
import io
import weakref
from unittest import mock

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from importers.model_files import png, write
from PIL import Image

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry import atlas, mesh_baking
from sim3d_actor.geometry.assets import Assets
from sim3d_actor.geometry.color import parse_color
from sim3d_actor.geometry.drawing import SCROLL_POSITIONS, Look, draw
from sim3d_actor.geometry.image_baking import sample
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape, make_shape
from sim3d_actor.geometry.texture import Texture, TextureMapping, TextureTransform

PLAIN = Look((0.8, 0.8, 0.8), 0, 0.3, 0, 0, 0, False, None, TextureTransform(), TextureMapping())
WHITE = Texture(png([[[255, 255, 255]]]), "white")
NOISE = png(np.random.default_rng(0).integers(0, 256, (16, 16, 3)))


def drawn(shape, time=0.0, **look):
    return draw(shape, PLAIN._replace(**look), (1, 1, 1), time)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("Red", (1, 0, 0)),
        ("k", (0, 0, 0)),
        ("green", (0, 1, 0)),
        ("teal", (0, 128 / 255, 128 / 255)),
        ("#F03", (1, 0, 0.2)),
        ("#ff0033", (1, 0, 0.2)),
        (np.array([3, 0, 0]), (3, 0, 0)),
    ],
)
def test_colours_are_read_in_every_spelling(value, expected):
    assert parse_color(value) == expected


@pytest.mark.parametrize("value", ["redd", "#12", "#ggg", (1, 0), (-1, 0, 0), (np.nan, 0, 0), None])
def test_a_bad_colour_is_refused(value):
    with pytest.raises(Sim3dError, match="color"):
        parse_color(value)


@pytest.mark.parametrize(
    ("suffix", "mode"), [(".png", "RGB"), (".png", "P"), (".png", "I;16"), (".jpg", "L"), (".bmp", "P")]
)
def test_a_texture_outlives_its_file_and_reaches_gazebo_as_rgb(tmp_path, suffix, mode):
    path = tmp_path / f"grey{suffix.upper()}"
    (
        Image.new(mode, (4, 2), 102 * 257) if mode == "I;16" else Image.new("L", (4, 2), 102).convert(mode)
    ).save(path)
    texture = Texture.read(path)
    path.unlink()
    assert texture.suffix == suffix
    assert np.array(Image.open(Assets(tmp_path).texture_file(texture))).tolist() == [[[102] * 3] * 4] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"secret words", "not a PNG, JPEG or BMP"),
        (NOISE[:400], "truncated"),
        (png(np.zeros((1, limits.TEXTURE_SIDE + 1))), "over the limit"),
    ],
    ids=["missing", "text", "cut", "wide"],
)
def test_a_bad_texture_is_refused_with_its_file_and_the_cause(tmp_path, content, cause):
    path = write(tmp_path / "wall.png", content) if content else tmp_path / "wall.png"
    with pytest.raises(Sim3dError, match=rf"wall\.png: .*{cause}"):
        Texture.read(path)


def test_one_number_stands_for_all_of_a_texture_setting():
    assert TextureMapping(blend=0.5) == TextureMapping(blend=[0.5, 0.5, 0.5])
    with pytest.raises(Sim3dError, match="texture scale must be 2 numbers"):
        TextureTransform(scale=(1, 2, 3))


def test_recolouring_keeps_the_mesh():
    shape = make_shape("torus")
    assert drawn(shape, color=(1, 0, 0)).mesh == shape.mesh
    assert drawn(shape, color=(1, 0, 0), flat=1).mesh is drawn(shape, color=(0, 1, 0), flat=1).mesh


def test_a_glowing_colour_keeps_its_hue():
    drawing = drawn(make_shape("box"), color=(4, 1, 0))
    assert drawing.diffuse == drawing.emissive == (1, 0.25, 0)


def test_faces_that_wind_against_their_normals_are_turned():
    mesh = Mesh(np.eye(3), [[0, 2, 1]], normals=np.ones((3, 3)))
    assert (drawn(Shape.from_mesh(mesh)).mesh.area_vectors() > 0).all()


def test_vertex_colours_are_baked_where_the_mesh_looks_them_up():
    colors = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]])
    square = make_shape("plane").mesh.replace(vertex_colors=colors)
    drawing = drawn(Shape.from_mesh(square), color=(0, 0, 1), vertex_blend=0.75)
    weights = np.array([0.5, 0.3, 0.2])
    seen = sample(drawing.albedo_map.image, weights @ drawing.mesh.texture_coordinates[drawing.mesh.faces])
    expected = 0.75 * weights @ colors[square.faces] + (0, 0, 0.25)
    assert (seen / 255) ** 2.2 == pytest.approx(expected, abs=0.015)


def test_a_scrolling_texture_needs_only_a_bounded_number_of_meshes():
    shape, moving = make_shape("box"), TextureTransform(velocity=(0.37, 0))
    meshes = {
        drawn(shape, time, texture=WHITE, texture_transform=moving).mesh for time in np.arange(0, 9, 0.02)
    }
    assert len(meshes) == SCROLL_POSITIONS


@pytest.mark.parametrize(
    ("velocity", "positions"), [((0.37, -0.37), 64), ((-0.3, 0.4), 64), ((0, -2), 64), ((0.37, 0.59), 16)]
)
def test_a_texture_on_a_slant_keeps_its_place_with_at_most_256_meshes(velocity, positions):
    shape, moving = make_shape("box"), TextureTransform(velocity=velocity)
    at_rest = drawn(shape, 0, texture=WHITE).mesh.texture_coordinates[0]
    meshes = set()
    for time in np.arange(0, 60, 0.02):
        mesh = drawn(shape, time, texture=WHITE, texture_transform=moving).mesh
        meshes.add(mesh)
        error = mesh.texture_coordinates[0] - at_rest - np.multiply(velocity, time)
        assert abs(error - error.round()).max() < 0.501 / positions
    assert len(meshes) <= 256


def test_displacement_swells_the_drawing_without_tearing_it_and_leaves_the_shape():
    shape = make_shape("box")
    mesh = drawn(shape, texture=WHITE, texture_mapping=TextureMapping(displacement=0.1)).mesh
    assert mesh.bounds == pytest.approx(np.outer([-0.6, 0.6], [1, 1, 1]))
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).is_watertight
    assert shape.mesh.bounds.max() == 0.5


extremes = st.sampled_from([0, 0.5, 3, -1e9, 1e9])
shares = st.sampled_from([0, 0.5, 1])


@given(
    st.sampled_from(["box", "checker", "triad", "grid"]),
    st.builds(
        PLAIN._replace,
        color=st.sampled_from([(0, 0, 0), (5, 1, 0)]),
        flat=shares,
        vertex_blend=shares,
        two_sided=st.booleans(),
        texture=st.sampled_from([None, WHITE, Texture(png([[[9, 99, 199, 50]] * 3]), "glass")]),
        texture_transform=st.builds(TextureTransform, extremes, extremes, extremes, extremes),
        texture_mapping=st.builds(TextureMapping, extremes.map(abs), extremes, extremes, extremes),
    ),
)
def test_any_valid_material_can_be_drawn(kind, look):
    with mock.patch.object(atlas, "_SIDE", 64), mock.patch.object(mesh_baking, "_RELIEF_TRIANGLES", 500):
        drawing = draw(make_shape(kind, 7), look, (1, 1, 1), 1e6)
    assert all(0 <= value <= 1 for value in (*drawing.diffuse, *drawing.emissive, drawing.roughness))
    assert drawing.primitive or np.isfinite([drawing.mesh.vertices, drawing.mesh.normals]).all()


def test_what_was_baked_goes_with_its_shape():
    shape = Shape.from_mesh(Mesh(np.eye(3) * 7, [[0, 1, 2]], vertex_colors=np.eye(3)))
    baked = weakref.ref(drawn(shape, two_sided=True, vertex_blend=1).mesh)
    assert baked()
    del shape
    gc.collect()
    assert baked() is None


def test_a_mesh_file_is_written_once_and_another_library_reads_it_back(tmp_path):
    assets, mesh = Assets(tmp_path), make_shape("cone", (1, 2, 3)).mesh
    path = assets.mesh_file(mesh)
    data = path.read_bytes()
    path.unlink()
    assert assets.mesh_file(Mesh(**mesh.arrays)) == path
    assert not path.exists()
    read = trimesh.load_mesh(io.BytesIO(data), "glb", process=False)
    assert read.triangles == pytest.approx(mesh.vertices[mesh.faces], abs=1e-6)
