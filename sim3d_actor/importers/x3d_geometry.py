"""X3D's geometry nodes as the arrays of a mesh."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.arrays import unit
from sim3d_actor.geometry.importers.tree import Y_UP
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import make_shape

# A mesh array, its width, and the node, field, index field and per-vertex flag that hold it.
_ATTRIBUTES = [
    ("normals", 3, "Normal", "vector", "normalIndex", "normalPerVertex"),
    ("colors", 3, "Color", "color", "colorIndex", "colorPerVertex"),
    ("colors", 4, "ColorRGBA", "color", "colorIndex", "colorPerVertex"),
    ("texture_coordinates", 2, "TextureCoordinate", "point", "texCoordIndex", ""),
]


@dataclass(eq=False)
class Node:
    tag: str
    fields: dict[str, str]
    children: list["Node"]

    def child(self, tag: str) -> "Node | None":
        return next((child for child in self.children if child.tag == tag), None)

    def numbers(self, field: str, default: Any = (), dtype: type = float) -> np.ndarray:
        text = self.fields.get(field, "").replace(",", " ").strip()
        return np.fromstring(text, dtype, sep=" ") if text else np.array(default, dtype)

    def number(self, field: str, default: float) -> float:
        return self.numbers(field, [default]).item()

    def flag(self, field: str) -> bool:
        """Every flag that is read defaults to true."""
        return self.fields.get(field, "").strip().lower() != "false"


def _primitive(node: Node) -> dict[str, Any]:
    diameter = 2 * node.number("bottomRadius" if node.tag == "Cone" else "radius", 1)
    height = diameter if node.tag == "Sphere" else node.number("height", 2)
    x, y, z = node.numbers("size", (2, 2, 2)) if node.tag == "Box" else (diameter, height, diameter)
    arrays = make_shape(node.tag, (x, z, y)).mesh.transformed(Y_UP[:3, :3].T).arrays
    return {name: array for name, array in arrays.items() if array is not None}


def _points(node: Node) -> np.ndarray:
    holder = node.child("Coordinate") or node.child("CoordinateDouble") or node
    return holder.numbers("point").reshape(-1, 3)


def _face_set(node: Node) -> dict[str, Any]:
    return _polygons(node, _points(node), node.numbers("coordIndex", dtype=int))


def _regular_set(sides: int, node: Node) -> dict[str, Any]:
    points = _points(node)
    return _polygons(
        node, points, _ended(node.numbers("index", np.arange(len(points)), int).reshape(-1, sides))
    )


def _elevation_grid(node: Node) -> dict[str, Any]:
    heights = node.numbers("height").reshape(int(node.number("zDimension", 0)), -1)
    z, x = np.indices(heights.shape)
    points = np.stack([x * node.number("xSpacing", 1), heights, z * node.number("zSpacing", 1)], axis=-1)
    corners, across = (
        np.arange(heights.size).reshape(heights.shape)[:-1, :-1].reshape(-1, 1),
        heights.shape[1],
    )
    arrays = _polygons(node, points.reshape(-1, 3), _ended(corners + np.array([0, across, across + 1, 1])))
    return {"texture_coordinates": arrays["vertices"][:, ::2] / points[-1, -1, ::2]} | arrays


def _ended(polygons: np.ndarray) -> np.ndarray:
    return np.pad(polygons, ((0, 0), (0, 1)), constant_values=-1).ravel()


def _polygons(node: Node, points: np.ndarray, indices: np.ndarray) -> dict[str, Any]:
    """`indices` lists each polygon's points, then -1."""
    is_corner = indices >= 0
    if not is_corner.any() or indices.max() >= len(points):
        raise Sim3dError(f"an {node.tag} has no faces, or a face index is out of range")
    places = np.arange(len(indices))
    firsts = np.maximum.accumulate(np.where(is_corner, 0, places + 1))
    lasts = np.flatnonzero(places - firsts >= 2)
    corners = np.column_stack([firsts[lasts], lasts - 1, lasts])  # fans, as places in `indices`
    if not node.flag("convex"):
        starts, counts = np.unique(firsts[lasts], return_counts=True)
        outlines = [(s, points[indices[s : s + n + 2]]) for s, n in zip(starts, counts, strict=True)]
        corners = np.vstack([start + _triangulated(outline) for start, outline in outlines])
    corners = (corners if node.flag("ccw") else corners[:, ::-1]).ravel()

    arrays = {"vertices": points[indices[corners]], "faces": np.arange(len(corners)).reshape(-1, 3)}
    polygons = np.cumsum(~is_corner)[corners]
    for name, width, tag, field, index_field, per_vertex in _ATTRIBUTES:
        if holder := node.child(tag):
            if node.flag(per_vertex):
                rows = node.numbers(index_field, indices, int)[corners]
            else:
                rows = node.numbers(index_field, places, int)[polygons]
            arrays[name] = holder.numbers(field).reshape(-1, width)[rows]
    crease = node.number("creaseAngle", 0 if node.tag in ("IndexedFaceSet", "ElevationGrid") else np.pi)
    if crease and "normals" not in arrays:
        welded = Mesh(points, indices[corners].reshape(-1, 3))
        smooth, flat = welded.normals[indices[corners]], unit(welded.area_vectors()).repeat(3, axis=0)
        is_smooth = np.einsum("ij,ij->i", smooth, flat) > np.cos(crease / 2)
        arrays["normals"] = np.where(is_smooth[:, None], smooth, flat)
    return arrays


def _triangulated(outline: np.ndarray) -> np.ndarray:
    from mapbox_earcut import triangulate_float64

    normal = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
    seen = np.ascontiguousarray(np.delete(outline, np.abs(normal).argmax(), axis=1))
    faces = triangulate_float64(seen, np.array([len(seen)], np.uint32)).reshape(-1, 3).astype(int)
    a, b, c = outline[faces.T]
    return faces if np.cross(b - a, c - a).sum(axis=0) @ normal >= 0 else faces[:, ::-1]


GEOMETRY: dict[str, Callable[[Node], dict[str, Any]]] = {
    **dict.fromkeys(["Box", "Cone", "Cylinder", "Sphere"], _primitive),
    **dict.fromkeys(["IndexedTriangleSet", "TriangleSet"], partial(_regular_set, 3)),
    **dict.fromkeys(["IndexedQuadSet", "QuadSet"], partial(_regular_set, 4)),
    "IndexedFaceSet": _face_set,
    "ElevationGrid": _elevation_grid,
}
