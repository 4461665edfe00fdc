import subprocess
import sys

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.built_in.catalog import FLAT_KINDS, KINDS
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape, make_shape

SOLID_KINDS = sorted(KINDS.keys() - {*FLAT_KINDS, "surf", "terrain"})
lengths = st.tuples(*[st.floats(0.01, 100)] * 3)


def welded(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces)


@given(st.sampled_from(list(KINDS)), lengths)
def test_a_shape_is_centred_and_as_large_as_its_size(kind, size):
    shape = make_shape(kind.upper(), size)
    expected = np.outer([-0.5, 0.5], size) * (1, 1, kind not in FLAT_KINDS)
    assert shape.bounds == pytest.approx(expected)
    assert shape.mesh.bounds == pytest.approx(expected)
    assert shape.is_flat == (kind in FLAT_KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_a_small_convex_collider_of_its_size_and_normals_that_face_out(kind):
    shape = make_shape(kind, (1, 2, 3))
    hull, mesh = shape.collision_mesh(precise=False), shape.mesh
    assert len(hull.faces) <= 256
    assert welded(hull).is_convex
    assert hull.bounds == pytest.approx(shape.bounds, abs=6e-4)
    assert not shape.collision_mesh(precise=True).is_flat
    assert (np.einsum("ij,ikj->i", mesh.area_vectors(), mesh.normals[mesh.faces]) > 0).all()


@pytest.mark.parametrize("kind", SOLID_KINDS)
def test_mass_properties_agree_with_trimesh(kind):
    shape, scale = make_shape(kind, (1, 2, 3)), (3, 0.5, 1)
    body = welded(shape.mesh).apply_scale(scale)
    volume, centroid, inertia = shape.mass_properties(scale)
    assert volume == pytest.approx(body.volume, rel=0.01)
    assert centroid == pytest.approx(body.center_mass, abs=1e-9)
    assert inertia == pytest.approx(body.moment_inertia / body.volume, rel=0.01, abs=1e-9)


@pytest.mark.parametrize(
    ("kind", "options", "volume"),
    [
        ("cone", {"segments": 400}, np.pi / 12),
        ("cone", {"segments": 400, "top": 0.5}, np.pi / 12 * 1.75),
        ("cylinder", {"segments": 4}, 0.5),
        (
            "extrusion",
            {"profile": [(0, 0), (0, 4), (4, 4), (4, 0)], "holes": [[(1, 1), (3, 1), (1, 3)]]},
            7 / 8,
        ),
        ("prism", {"peak": 0}, 0.5),
        ("pyramid", {}, 1 / 3),
        ("revolution", {"profile": [(0, 1), (1, 0)], "segments": 400}, np.pi / 12),
        ("torus", {"segments": 400, "inner": 0.5}, 2 * np.pi * 0.375 * np.pi * 0.125 * 0.5),
        ("tube", {"segments": 400, "inner": 0.5}, np.pi / 4 * 0.75),
        ("voxel", {"filled": np.arange(27).reshape(3, 3, 3) != 13}, 26 / 27),
    ],
)
def test_options_give_watertight_solids_of_the_textbook_volume(kind, options, volume):
    body = welded(make_shape(kind, **options).mesh)
    assert body.is_watertight
    assert body.volume == pytest.approx(volume, rel=1e-3)


@pytest.mark.parametrize(
    ("text", "pieces", "holes"), [("L", 1, 0), ("B", 1, 2), ("i\n$o$", 5, 5), ("©", 2, 1)]
)
def test_letters_have_their_pieces_and_holes(text, pieces, holes):
    body = welded(make_shape("text", text=text).mesh)
    assert body.body_count == pieces
    assert body.euler_number == 2 * (pieces - holes)


def test_a_surfs_rows_run_along_y_and_it_faces_up_whichever_way_x_runs():
    for x in ([0, 1, 4], [4, 1, 0]):
        mesh = make_shape("surf", (4, 1, 1), heights=[[0, 0, 0], [0, 1, 0]], x=x).mesh
        assert mesh.vertices[mesh.vertices[:, 2].argmax()].tolist() == [-1, 0.5, 0.5]
        assert (mesh.area_vectors()[:, 2] > 0).all()


def test_a_ball_has_the_textbook_inertia():
    volume, _, inertia = make_shape("sphere", 2).mass_properties((1, 1, 1))
    assert volume == pytest.approx(4 / 3 * np.pi)
    assert inertia == pytest.approx(0.4 * np.eye(3))


def test_an_open_mesh_weighs_as_its_hull():
    box = make_shape("box").mesh
    without_lid_and_floor = box.replace(faces=box.faces[box.area_vectors()[:, 2] == 0])
    volume, _, inertia = Shape.from_mesh(without_lid_and_floor).mass_properties((1, 1, 1))
    assert volume == pytest.approx(1)
    assert inertia == pytest.approx(np.eye(3) / 6)


def test_a_fine_mesh_gets_a_coarse_collider_of_nearly_its_volume():
    ball = trimesh.creation.icosphere(6)
    hull = Shape.from_mesh(Mesh(ball.vertices, ball.faces)).collision_mesh(precise=False)
    assert len(hull.faces) <= 256
    assert welded(hull).volume == pytest.approx(ball.volume, rel=0.06)


@pytest.mark.parametrize(
    ("kind", "size", "scale", "expected"),
    [
        ("box", (1, 2, 3), (3, 1, 2), ("box", (3, 2, 6))),
        ("sphere", (1, 2, 1), (2, 1, 2), ("sphere", (2, 2, 2))),
        ("sphere", (1, 1, 1), (1, 1, 2), None),
        ("cylinder", (1, 1, 1), (2, 2, 5), ("cylinder", (2, 2, 5))),
        ("cylinder", (1, 2, 1), (1, 1, 1), None),
        ("capsule", (1, 1, 3), (2, 2, 2), ("capsule", (2, 2, 6))),
        ("capsule", (1, 1, 3), (1, 1, 2), None),
        ("capsule", (1, 1, 1), (1, 1, 1), ("sphere", (1, 1, 1))),
        ("cone", (1, 1, 1), (1, 1, 1), None),
    ],
)
def test_a_primitive_stands_in_only_where_it_is_exact(kind, size, scale, expected):
    assert make_shape(kind, size).primitive(scale) == expected


def test_shapes_are_equal_by_content_and_can_be_made_again_from_it():
    shape = make_shape("surf", np.array([1, 2, 3]), heights=np.eye(3))
    assert shape == make_shape(shape.kind, list(shape.size), **shape.options)
    assert shape != make_shape("surf", (1, 2, 3), heights=np.eye(4))


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("spere", {}, "did you mean 'sphere'"),
        ("cone", {"segmnts": 8}, "did you mean 'segments'"),
        ("box", {"size": (1, 0, 1)}, "must be positive"),
        ("box", {"size": (1, 1, 0)}, "must be positive"),
        ("box", {"size": (1, 1)}, "3 numbers"),
        ("plane", {"size": (1, [1], 1)}, "3 numbers"),
        ("box", {"size": None}, "numbers"),
        ("cone", {"segments": 2.5}, "whole number"),
        ("tube", {"inner": 1}, "between 0 and 1"),
        ("plane", {"cells": 10**6}, "over the limit"),
        ("torus", {"segments": 10**6}, "whole number from 3 to"),
        ("extrusion", {"profile": [(0, 0), (1, 1), (1, 0), (0, 1)]}, "without crossing"),
        ("surf", {"heights": np.zeros((2, 2))}, "flat surf"),
        ("text", {"text": " "}, "visible character"),
        ("voxel", {"filled": [[[0]]]}, "not zero"),
    ],
)
def test_a_bad_shape_is_refused_with_the_cause(kind, options, cause):
    with pytest.raises(Sim3dError, match=cause):
        make_shape(kind, **options)


def test_drawing_a_plain_primitive_loads_no_mesh_library():
    program = """
import sys
from sim3d_actor.geometry import assets, color, drawing, shape, texture
settings = texture.TextureTransform(), texture.TextureMapping()
look = drawing.Look(color.parse_color("r"), 0, 0.3, 0, 0, 0, False, None, *settings)
drawing.draw(shape.make_shape("sphere"), look, (1, 1, 1), 0)
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"scipy", "trimesh", "PIL", "matplotlib", "shapely", "lxml"} & set(loaded)
