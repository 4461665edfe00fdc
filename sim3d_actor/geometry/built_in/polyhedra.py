"""Closed shapes that are made of flat sides."""

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.built_in.options import fraction
from sim3d_actor.geometry.convex_hull import convex_hull
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.meshing import faceted, squares, with_texture_coordinates
from sim3d_actor.validation.numbers import frozen_numbers, whole_number

_CORNER_OF_FOUR_CUBES = (((1, 1), (1, 0)), ((1, 0), (0, 0)))
_MOST_SUBDIVISIONS = 8


def box() -> Mesh:
    """Show a whole texture on each of six sides."""
    return voxel([[[1]]])


def icosphere(subdivisions: int = 2) -> Mesh:
    """Mesh a ball from an icosahedron, whose triangles are cut in four `subdivisions` times."""
    from trimesh import creation

    ball = creation.icosphere(whole_number("subdivisions", subdivisions, 0, _MOST_SUBDIVISIONS))
    return with_texture_coordinates(Mesh(ball.vertices, ball.faces, normals=ball.vertices))


def prism(peak: float = 0.5) -> Mesh:
    """Make a roof whose ridge runs along x, at the fraction `peak` of the way along y."""
    ridge = fraction("peak", peak, closed=True)
    gable = [(0, 0), (1, 0), (ridge, 1)]
    near_end = [(0, y, z) for y, z in gable]
    far_end = [(1, y, z) for y, z in gable]
    vertices, faces = convex_hull(np.array(near_end + far_end, float))
    return faceted(vertices, faces)


def pyramid() -> Mesh:
    """Raise a tip over the middle of a rectangular base."""
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (0, 0, 2)]
    sides = [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]
    base = [(0, 2, 1), (0, 3, 2)]
    return faceted(corners, sides + base)


def voxel(filled: npt.ArrayLike = _CORNER_OF_FOUR_CUBES) -> Mesh:
    """Put a cube wherever `filled[x][y][z]` is not zero. Only the sides that show are meshed."""
    is_filled = frozen_numbers("filled", filled, (None, None, None)) != 0
    if not is_filled.any():
        raise Sim3dError("filled must have a cell that is not zero")
    is_filled = np.pad(is_filled, 1)  # so that every cube has six neighbours

    axes = np.eye(3, dtype=int)
    normals = np.vstack([axes, -axes])
    exposed = []
    for normal in normals:
        has_neighbour = np.roll(is_filled, -normal, axis=(0, 1, 2))
        exposed.append(is_filled & ~has_neighbour)
    limits.check("triangles", 2 * int(np.count_nonzero(exposed)), limits.TRIANGLES)

    sides = []
    for normal, is_exposed in zip(normals, exposed, strict=True):
        sides.append(squares(np.argwhere(is_exposed) + normal / 2, normal))
    return Mesh.join(sides)
