"""The few ways in which every built-in shape is meshed."""

from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.geometry.arrays import unit
from sim3d_actor.geometry.mesh import Mesh

_CREASE = np.cos(np.radians(35))  # a sharper bend is shaded as an edge


def sheet(x: Any, y: Any, z: Any, normals: np.ndarray | None = None, v: Any = None) -> Mesh:
    """Mesh a grid of points. It faces the side from which columns (u) run right and rows (v) run up."""
    points = np.stack(np.broadcast_arrays(x, y, z), axis=-1)
    rows, columns, _ = points.shape
    limits.check("triangles", 2 * (rows - 1) * (columns - 1), limits.TRIANGLES)
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    faces = corners + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows) if v is None else v), -1)
    normals = None if normals is None else normals.reshape(-1, 3)
    return Mesh(points.reshape(-1, 3), faces.reshape(-1, 3), normals, uv.reshape(-1, 2))


def squares(centres: Any, normal: Any) -> Mesh:
    """Mesh unit squares that face along an axis, each showing a whole texture, upright on a wall."""
    up = np.array([0, 1, 0] if normal[2] else [0, 0, 1])
    uv = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    vertices = np.asarray(centres)[:, None] + (uv - 0.5) @ [np.cross(up, normal), up]
    faces = 4 * np.arange(len(vertices))[:, None] + [0, 1, 2, 0, 2, 3]
    return Mesh(vertices.reshape(-1, 3), faces.reshape(-1, 3), None, np.tile(uv, (len(vertices), 1)))


def lathe(profile: Any, segments: int) -> Mesh:
    """Turn (radius, z) points about z. The solid lies on the left of the profile, which so runs upward."""
    points = np.asarray(profile, float)
    points = points[np.r_[True, np.abs(np.diff(points, axis=0)).max(axis=1) > 1e-12]]
    limits.check("triangles", 2 * segments * (len(points) - 1), limits.TRIANGLES)
    steps = np.diff(points, axis=0)
    outward = unit(np.column_stack([steps[:, 1], np.zeros(len(steps)), -steps[:, 0]]))
    creases = 1 + np.flatnonzero(np.einsum("ij,ij->i", outward[:-1], outward[1:]) < _CREASE)
    angles = np.linspace(0, 2 * np.pi, segments + 1)
    cos, sin = np.cos(angles).round(15), np.sin(angles).round(15)
    bands = []
    for start, stop in zip([0, *creases], [*creases, len(steps)], strict=True):
        radius, z = points[start : stop + 1].T[..., None]
        edges = np.pad(outward[start:stop], ((1, 1), (0, 0)), "edge")
        across, _, up = unit(edges[:-1] + edges[1:]).T[..., None]
        normals = np.stack(np.broadcast_arrays(across * cos, across * sin, up), axis=-1)
        distance = np.r_[0, np.linalg.norm(steps[start:stop], axis=1).cumsum()]
        band = sheet(radius * cos, radius * sin, z, normals, distance / distance[-1])
        if np.ptp(z) == 0:  # a cap shows the image flat
            band = band.replace(texture_coordinates=band.vertices[:, :2] / (2 * radius.max()) + 0.5)
        bands.append(band)
    mesh = Mesh.join(bands)
    mesh = mesh.replace(faces=mesh.faces[mesh.area_vectors().any(axis=1)])  # those on the axis are lines
    return mesh if np.cos(angles[1]) > _CREASE else mesh.unshared().replace(normals=None)


def faceted(vertices: Any, faces: Any) -> Mesh:
    """Mesh a polyhedron, with sharp edges and a texture projected on each side."""
    return with_texture_coordinates(Mesh(vertices, faces).unshared())


def with_texture_coordinates(mesh: Mesh) -> Mesh:
    """Give a mesh that has none those of the nearest side of its bounding box."""
    if mesh.texture_coordinates is not None:
        return mesh
    split = mesh.derived(normals=mesh.normals).unshared()
    extent = np.ptp(mesh.bounds, axis=0)
    x, y, z = ((split.vertices - mesh.bounds[0]) / np.where(extent > 0, extent, 1)).T
    areas = split.area_vectors()
    side = np.argmax(np.hstack([areas, -areas]), axis=1).repeat(3)
    uv = np.choose(side, [y, 1 - x, x, 1 - y, x, 1 - x]), np.where(side % 3 == 2, y, z)
    return split.derived(texture_coordinates=np.column_stack(uv))
