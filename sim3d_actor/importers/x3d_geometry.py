"""X3D's geometry nodes as the arrays of a mesh, in the file's own unit and axes.

A list of polygons is written as X3D does it: the indices of each one's points, and then -1.
A *slot* is a place in such a list.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import make_shape
from sim3d_actor.importers.matrices import Y_UP_TO_Z_UP
from sim3d_actor.importers.x3d_node import X3dNode
from sim3d_actor.spatial.vectors import dots, unit

Arrays = dict[str, np.ndarray]  # the keyword arguments of `materials.file_mesh`


class _Attribute(NamedTuple):
    """How X3D holds one of a mesh's optional arrays."""

    array: str
    width: int
    tag: str  # of the child that has the values
    values_field: str  # of that child
    index_field: str  # of the geometry
    per_vertex_field: str  # of the geometry; if it is false, there is a value per polygon


_ATTRIBUTES = [
    _Attribute("normals", 3, "Normal", "vector", "normalIndex", "normalPerVertex"),
    _Attribute("colors", 3, "Color", "color", "colorIndex", "colorPerVertex"),
    _Attribute("colors", 4, "ColorRGBA", "color", "colorIndex", "colorPerVertex"),
    _Attribute("texture_coordinates", 2, "TextureCoordinate", "point", "texCoordIndex", ""),
]


def _box(node: X3dNode) -> Arrays:
    x, y, z = node.numbers("size", (2, 2, 2))
    return _built_in("box", x, y, z)


def _sphere(node: X3dNode) -> Arrays:
    diameter = 2 * node.number("radius", 1)
    return _built_in("sphere", diameter, diameter, diameter)


def _rod(kind: str, radius_field: str, node: X3dNode) -> Arrays:
    diameter = 2 * node.number(radius_field, 1)
    return _built_in(kind, diameter, node.number("height", 2), diameter)


def _built_in(kind: str, x: float, y: float, z: float) -> Arrays:
    """Return one of our shapes with these extents, standing along y."""
    mesh = make_shape(kind, (x, z, y)).mesh.transformed(Y_UP_TO_Z_UP[:3, :3].T)
    return mesh.vertex_arrays | {"faces": mesh.faces}


def _face_set(node: X3dNode) -> Arrays:
    return _polygons(node, _points(node), node.numbers("coordIndex", dtype=int), default_crease=0)


def _regular_set(sides: int, node: X3dNode) -> Arrays:
    """Return polygons that all have as many `sides`, and so are listed without ends."""
    points = _points(node)
    polygons = node.numbers("index", np.arange(len(points)), int).reshape(-1, sides)
    return _polygons(node, points, _with_ends(polygons), default_crease=np.pi)


def _elevation_grid(node: X3dNode) -> Arrays:
    heights = node.numbers("height").reshape(int(node.number("zDimension", 0)), -1)
    row, column = np.indices(heights.shape)
    x = column * node.number("xSpacing", 1)
    z = row * node.number("zSpacing", 1)
    points = np.stack([x, heights, z], axis=-1).reshape(-1, 3)

    across = heights.shape[1]
    first_corners = (row * across + column)[:-1, :-1].reshape(-1, 1)
    quads = first_corners + np.array([0, across, across + 1, 1])
    arrays = _polygons(node, points, _with_ends(quads), default_crease=0)
    arrays.setdefault("texture_coordinates", arrays["vertices"][:, ::2] / points[-1, ::2])
    return arrays


def _points(node: X3dNode) -> np.ndarray:
    holder = node.child("Coordinate") or node.child("CoordinateDouble") or node
    return holder.numbers("point").reshape(-1, 3)


def _with_ends(polygons: np.ndarray) -> np.ndarray:
    return np.pad(polygons, ((0, 0), (0, 1)), constant_values=-1).ravel()


def _polygons(node: X3dNode, points: np.ndarray, indices: np.ndarray, default_crease: float) -> Arrays:
    """Return triangles with vertices of their own. Edges sharper than the crease angle (rad) show."""
    is_end = indices < 0
    if is_end.all() or indices.max() >= len(points):
        raise Sim3dError(f"an {node.tag} has no faces, or a face index is out of range")
    triangles = _triangle_slots(points, indices, is_convex=node.flag("convex"))
    if not node.flag("ccw"):
        triangles = triangles[:, ::-1]
    slots = triangles.ravel()
    arrays = {"vertices": points[indices[slots]], "faces": np.arange(len(slots)).reshape(-1, 3)}

    polygon_of_slot = np.cumsum(is_end)
    for attribute in _ATTRIBUTES:
        holder = node.child(attribute.tag)
        if holder is None:
            continue
        if node.flag(attribute.per_vertex_field):
            rows = node.numbers(attribute.index_field, indices, int)[slots]
        else:
            in_order = np.arange(len(indices))
            rows = node.numbers(attribute.index_field, in_order, int)[polygon_of_slot[slots]]
        arrays[attribute.array] = holder.numbers(attribute.values_field).reshape(-1, attribute.width)[rows]

    crease = node.number("creaseAngle", default_crease)
    if crease and "normals" not in arrays:
        arrays["normals"] = _creased_normals(Mesh(points, indices[triangles]), crease)
    return arrays


def _triangle_slots(points: np.ndarray, indices: np.ndarray, is_convex: bool) -> np.ndarray:
    """Cut a list of polygons into triangles, and return the slots of their corners, N × 3."""
    slots = np.arange(len(indices))
    polygon_start = np.maximum.accumulate(np.where(indices >= 0, 0, slots + 1))
    # In a fan, every corner from a polygon's third on closes a triangle.
    closing = np.flatnonzero(slots - polygon_start >= 2)
    if is_convex:
        return np.column_stack([polygon_start[closing], closing - 1, closing])

    triangles = []
    starts, triangle_counts = np.unique(polygon_start[closing], return_counts=True)
    for start, count in zip(starts, triangle_counts, strict=True):
        outline = points[indices[start : start + count + 2]]
        triangles.append(start + _triangulated(outline))
    return np.vstack(triangles)


def _triangulated(outline: np.ndarray) -> np.ndarray:
    """Return faces that fill a flat outline in space, and wind as it does."""
    from mapbox_earcut import triangulate_float64

    normal = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
    # Seen along the axis that is nearest to its normal, it does not overlap itself.
    projected = np.ascontiguousarray(np.delete(outline, np.abs(normal).argmax(), axis=1))
    ring_ends = np.array([len(projected)], np.uint32)
    faces = triangulate_float64(projected, ring_ends).reshape(-1, 3).astype(int)

    first, second, third = outline[faces.T]
    faces_normal = np.cross(second - first, third - first).sum(axis=0)
    return faces if faces_normal @ normal >= 0 else faces[:, ::-1]


def _creased_normals(welded: Mesh, crease: float) -> np.ndarray:
    """Return a normal for each corner of each face: the vertex's, or the face's where they differ much."""
    smooth = welded.normals[welded.faces.ravel()]
    flat = unit(welded.area_vectors()).repeat(3, axis=0)
    is_smooth = dots(smooth, flat) > np.cos(crease / 2)
    return np.where(is_smooth[:, None], smooth, flat)


GEOMETRY: dict[str, Callable[[X3dNode], Arrays]] = {
    "Box": _box,
    "Sphere": _sphere,
    "Cone": partial(_rod, "cone", "bottomRadius"),
    "Cylinder": partial(_rod, "cylinder", "radius"),
    "IndexedFaceSet": _face_set,
    "IndexedTriangleSet": partial(_regular_set, 3),
    "TriangleSet": partial(_regular_set, 3),
    "IndexedQuadSet": partial(_regular_set, 4),
    "QuadSet": partial(_regular_set, 4),
    "ElevationGrid": _elevation_grid,
}
