"""Tells a mesh's true contacts from those at its seams.

The physics engine collides each triangle alone. To a body that has sunk in by a hair, the edge of the next
triangle is then a kerb, and the far side of a sheet is a lid.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from sim3d_actor.geometry.convex_hull import SLAB_THICKNESS
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.spatial.vectors import Vector, as_vector, dots, lengths, unit

_SLACK = 0.02  # rad by which a normal may stray
_STEEP = 0.5  # the cosine of 60°
_OUTERMOST = 0.005  # m
_BLOCK = 256  # triangles that share a box in the search


class _Triangles(NamedTuple):
    """A row for each triangle. Edge i runs from corner i to the next."""

    corners: np.ndarray
    normals: np.ndarray
    edges: np.ndarray
    inward: np.ndarray  # unit vectors in the triangle, square to each edge
    beyond: np.ndarray  # the same for the triangle across each edge, or zero at a rim


class TrueSurface:
    """A mesh at a scale, as one surface. It is worked out at the first contact."""

    def __init__(self, mesh: Mesh, scale: Vector, is_flush: bool = False, slack: float = _SLACK) -> None:
        """The rim of a mesh that `is_flush` with what lies round it, as a road is, is no kerb either.

        A normal that is within `slack` (rad) of a face's counts as that face's.
        """
        self._mesh = mesh
        self._scale = scale
        self._is_flush = is_flush
        self._least_cosine = np.cos(slack)
        self._verdicts = lru_cache(maxsize=1024)(self._has_normal)  # a body at rest asks the same again

    def bears(self, point: Vector, normal: Vector, centre: Vector, depth: float) -> bool:
        """Tell whether the surface can push along `normal` near `point`, on a shape with this `centre`.

        All are in the mesh's axes, and in metres. The point is up to `depth` off the surface.
        """
        if self._mesh.is_flat:
            up = self._triangles.normals[0]
            side = (centre - self._triangles.corners[0, 0]) @ up
            if up @ normal * np.sign(side) < -_STEEP:
                return False
        rounded = (round(value, 4) for value in (*point, *normal, depth))
        return self._verdicts(*rounded)

    @cached_property
    def vertices(self) -> np.ndarray:
        """Those of the mesh, at its scale."""
        return self._mesh.vertices * self._scale

    def _has_normal(self, *values: float) -> bool:
        point = np.array(values[:3])
        normal = np.array(values[3:6])
        reach = values[6] + SLAB_THICKNESS
        near = self._near(point, reach)
        corners, normals, edges, inward, beyond = (column[near] for column in self._triangles)
        if not len(near):
            return True
        facing = normals @ normal
        if self._mesh.is_flat:
            facing = abs(facing)
        if (facing > self._least_cosine).any():
            return True

        # Any other normal needs an edge here from which the surface falls away on both sides.
        offsets = point - corners
        along = ((offsets * edges).sum(axis=2) / (edges * edges).sum(axis=2)).clip(0, 1)
        is_close = np.linalg.norm(offsets - along[..., None] * edges, axis=2) <= reach
        falls_away = np.maximum(inward @ normal, beyond @ normal) < _SLACK
        is_rim = ~beyond.any(axis=2)
        is_ridge = (beyond * normals[:, None]).sum(axis=2) < -_SLACK
        if self._is_flush:
            is_rim &= normals[:, None] @ normal * np.sign(normals[:, 2:]) > _STEEP
        # Along an edge the surface does not fall away, unless the edge ends here.
        slope = edges @ normal / np.linalg.norm(edges, axis=2)
        to_summit = np.where(slope > 0, 1 - along, along) * np.linalg.norm(edges, axis=2)
        is_across = (abs(slope) < _STEEP) | (to_summit <= reach)
        return bool((is_close & falls_away & is_across & (is_rim | is_ridge)).any())

    def _near(self, point: np.ndarray, reach: float) -> np.ndarray:
        """Return the triangles whose boxes and planes come within `reach` of a point."""
        order, boxes, blocks = self._search
        [found] = ((blocks[0] <= point + reach) & (blocks[1] >= point - reach)).all(axis=1).nonzero()
        places = (found[:, None] * _BLOCK + np.arange(_BLOCK)).ravel()
        places = places[places < len(order)]
        low, high = boxes[:, places]
        near = order[places[((low <= point + reach) & (high >= point - reach)).all(axis=1)]]
        heights = dots(point - self._triangles.corners[near, 0], self._triangles.normals[near])
        return near[abs(heights) <= reach]

    @cached_property
    def _search(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """An order that keeps neighbours together, each triangle's box in that order, and each block's."""
        from scipy.spatial import KDTree

        corners = self._triangles.corners
        order = KDTree(corners.mean(axis=1)).indices
        boxes = np.array([corners[order].min(axis=1), corners[order].max(axis=1)])
        starts = np.arange(0, len(order), _BLOCK)
        blocks = np.array([np.minimum.reduceat(boxes[0], starts), np.maximum.reduceat(boxes[1], starts)])
        return order, boxes, blocks

    @cached_property
    def _triangles(self) -> _Triangles:
        # A mesh repeats a vertex wherever its colour or its normal changes.
        vertices, welded = np.unique(self.vertices.round(6), axis=0, return_inverse=True)
        faces = welded.ravel()[self._mesh.faces]
        edges = np.roll(vertices[faces], -1, axis=1) - vertices[faces]
        areas = np.cross(edges[:, 0], edges[:, 1])
        has_area = lengths(areas) > 0
        faces = faces[has_area]
        edges = edges[has_area]
        normals = unit(areas[has_area])
        inward = unit(np.cross(normals[:, None], edges).reshape(-1, 3))

        ends = np.sort([faces.ravel(), np.roll(faces, -1, axis=1).ravel()], axis=0).astype(np.int64)
        keys = ends[0] * len(vertices) + ends[1]
        order = np.argsort(keys)
        [shared] = (np.diff(keys[order]) == 0).nonzero()
        beyond = np.zeros_like(inward)
        beyond[order[shared]] = inward[order[shared + 1]]
        beyond[order[shared + 1]] = inward[order[shared]]
        return _Triangles(vertices[faces], normals, edges, inward.reshape(-1, 3, 3), beyond.reshape(-1, 3, 3))


class BodySurface:
    """The convex hull of one of a free body's shapes, at its place in that body."""

    def __init__(self, surface: TrueSurface, position: np.ndarray, axes: np.ndarray) -> None:
        self._surface = surface
        self._position = position
        self._axes = axes

    def bears(self, point: Vector, normal: Vector, centre: Vector, depth: float) -> bool:
        """As `TrueSurface.bears`, in the body's axes. All points of its outermost part carry it alike."""
        place = (point - self._position) @ self._axes
        direction = normal @ self._axes
        if (self._surface.vertices @ direction).max() - place @ direction <= depth + _OUTERMOST:
            return True
        return self._surface.bears(as_vector(place), as_vector(direction), centre, depth)


@lru_cache(maxsize=64)
def true_surface(mesh: Mesh, scale: Vector, is_flush: bool = False) -> TrueSurface:
    """Return one that all actors of this mesh and scale share."""
    return TrueSurface(mesh, scale, is_flush)
