"""The few ways in which every built-in shape is meshed."""

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.spatial.vectors import dots, unit

_CREASE_COSINE = np.cos(np.radians(35))  # a sharper bend is shaded as an edge


def sheet(
    x: npt.ArrayLike,
    y: npt.ArrayLike,
    z: npt.ArrayLike,
    normals: np.ndarray | None = None,
    v: np.ndarray | None = None,
) -> Mesh:
    """Mesh a grid of points. It faces the side from which columns run right and rows run up.

    `x`, `y` and `z` broadcast to rows × columns, and `normals` is rows × columns × 3. The first texture
    coordinate runs evenly from 0 to 1 along a row. `v` is the second one for each row, by default likewise.
    """
    points = np.stack(np.broadcast_arrays(x, y, z), axis=-1)
    rows, columns, _ = points.shape
    limits.check("triangles", 2 * (rows - 1) * (columns - 1), limits.TRIANGLES)

    u = np.linspace(0, 1, columns)
    if v is None:
        v = np.linspace(0, 1, rows)
    uv = np.stack(np.meshgrid(u, v), axis=-1)

    indices = np.arange(rows * columns).reshape(rows, columns)
    bottom_left = indices[:-1, :-1].reshape(-1, 1)
    faces = bottom_left + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    if normals is not None:
        normals = normals.reshape(-1, 3)
    return Mesh(points.reshape(-1, 3), faces.reshape(-1, 3), normals, uv.reshape(-1, 2))


def squares(centres: np.ndarray, normal: np.ndarray) -> Mesh:
    """Mesh unit squares that face along an axis, each showing a whole texture, upright on a wall."""
    up = np.array([0, 1, 0] if normal[2] else [0, 0, 1])
    right = np.cross(up, normal)
    uv = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    vertices = centres[:, None] + (uv - 0.5) @ [right, up]
    faces = 4 * np.arange(len(centres))[:, None] + [0, 1, 2, 0, 2, 3]
    all_uv = np.tile(uv, (len(centres), 1))
    return Mesh(vertices.reshape(-1, 3), faces.reshape(-1, 3), texture_coordinates=all_uv)


def lathe(profile: npt.ArrayLike, segments: int) -> Mesh:
    """Turn (radius, z) points about z. The solid lies on the left of the profile, which so runs upward."""
    points = np.asarray(profile, float)
    has_moved = np.abs(np.diff(points, axis=0)).max(axis=1) > 1e-12
    points = points[np.append(True, has_moved)]
    limits.check("triangles", 2 * segments * (len(points) - 1), limits.TRIANGLES)

    # Each smooth stretch of the profile becomes a band with vertices of its own.
    widening, rise = np.diff(points, axis=0).T
    outward = unit(np.column_stack([rise, np.zeros(len(rise)), -widening]))
    creases = 1 + np.flatnonzero(dots(outward[:-1], outward[1:]) < _CREASE_COSINE)
    angles = np.linspace(0, 2 * np.pi, segments + 1)
    bands = []
    for start, stop in zip([0, *creases], [*creases, len(outward)], strict=True):
        bands.append(_band(points[start : stop + 1], outward[start:stop], angles))

    mesh = Mesh.join(bands)
    has_area = mesh.area_vectors().any(axis=1)  # the faces on the axis are lines
    mesh = mesh.replace(faces=mesh.faces[has_area])
    is_round = np.cos(angles[1]) > _CREASE_COSINE
    return mesh if is_round else mesh.unshared().replace(normals=None)


def faceted(vertices: npt.ArrayLike, faces: npt.ArrayLike) -> Mesh:
    """Mesh a polyhedron, with sharp edges and a texture projected on each side."""
    return with_texture_coordinates(Mesh(vertices, faces).unshared())


def with_texture_coordinates(mesh: Mesh) -> Mesh:
    """Give a mesh that has none those of the side of its bounding box that each face is turned to."""
    if mesh.texture_coordinates is not None:
        return mesh
    split = mesh.derived(normals=mesh.normals).unshared()
    extent = np.ptp(mesh.bounds, axis=0)
    x, y, z = ((split.vertices - mesh.bounds[0]) / np.where(extent > 0, extent, 1)).T

    areas = split.area_vectors()
    side = np.argmax(np.hstack([areas, -areas]), axis=1).repeat(3)  # +x, +y, +z, -x, -y, -z
    is_level = side % 3 == 2
    u = np.choose(side, [y, 1 - x, x, 1 - y, x, 1 - x])
    v = np.where(is_level, y, z)
    return split.derived(texture_coordinates=np.column_stack([u, v]))


def _band(points: np.ndarray, outward: np.ndarray, angles: np.ndarray) -> Mesh:
    """Turn a smooth stretch of a profile, whose legs have the normals `outward`, through `angles`."""
    cos = np.cos(angles).round(15)  # so that the seam closes exactly
    sin = np.sin(angles).round(15)
    radius, z = points.T[..., None]

    # A point's normal is halfway between those of the legs on either side of it.
    padded = np.pad(outward, ((1, 1), (0, 0)), "edge")
    across, _, up = unit(padded[:-1] + padded[1:]).T[..., None]
    normals = np.stack(np.broadcast_arrays(across * cos, across * sin, up), axis=-1)

    leg_lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    distance = np.append(0, leg_lengths.cumsum())
    band = sheet(radius * cos, radius * sin, z, normals, distance / distance[-1])
    if np.ptp(z) == 0:  # a cap shows the image flat
        return band.replace(texture_coordinates=band.vertices[:, :2] / (2 * radius.max()) + 0.5)
    return band
