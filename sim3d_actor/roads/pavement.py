"""A road's surface as triangles: what lies on it, and its outline together with other roads."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sim3d_actor.driving.path import Path

SAG = 0.004  # m: how far the triangles may stray from the true surface
HEADROOM = 1.5  # m: surfaces closer in height than this meet; otherwise one passes over the other
_LONGEST_TRIANGLE = 10.0  # m
_GRID = 1e-6  # m: outlines snap to it, so that roads that abut leave no crack


def strip_faces(starts: np.ndarray) -> np.ndarray:
    """Return upward triangles between pair `start` and the next, of vertices in pairs (left, right)."""
    return (2 * starts[:, None] + [0, 1, 3, 0, 3, 2]).reshape(-1, 3)


class Pavement:
    def __init__(self, path: Path, width: float) -> None:
        self.path = path
        self.stations = path.stations(width / 2, SAG, _LONGEST_TRIANGLE)
        self.vertices = path.at(self.stations[:, None]).beside(np.array([width, -width]) / 2).reshape(-1, 3)
        self.faces = strip_faces(np.arange(len(self.stations) - 1))
        self.corners = self.vertices[self.faces]
        self.box = self.vertices.min(axis=0), self.vertices.max(axis=0)

    @cached_property
    def _tree(self) -> Any:
        import shapely

        return shapely.STRtree(shapely.polygons(self.corners))

    def is_near(self, other: "Pavement") -> bool:
        return bool((np.maximum(self.box[0] - other.box[1], other.box[0] - self.box[1]) < HEADROOM).all())

    def _is_level(self, triangle: np.ndarray, height: np.ndarray) -> np.ndarray:
        above = self.corners[triangle, :, 2] - np.reshape(height, (-1, 1))
        return (above.min(axis=1) < HEADROOM) & (above.max(axis=1) > -HEADROOM)

    def around(self, point: np.ndarray, radius: float) -> np.ndarray:
        """Return the corners (N×3×3) of the triangles that come within `radius` of `point`."""
        import shapely

        return self.corners[np.sort(self._tree.query(shapely.Point(point), "dwithin", radius))]

    def covers(self, line: np.ndarray) -> np.ndarray:
        """Return the stretches (N×2) of a polyline that lie on the surface, as fractional indices into it."""
        import shapely

        steps = shapely.linestrings(np.stack([line[:-1], line[1:]], axis=1))
        step, triangle = self._tree.query(steps, "intersects")
        inside = shapely.intersection(steps[step], self._tree.geometries[triangle])
        ends = shapely.get_point(inside[:, None], [0, -1])  # a mere touch has none, and gives NaN
        spans = np.sort(step[:, None] + shapely.line_locate_point(steps[step, None], ends, normalized=True))
        heights = np.interp(spans.mean(axis=1), range(len(line)), line[:, 2])
        return spans[self._is_level(triangle, heights)]

    def locate(self, point: np.ndarray) -> list[tuple[float, float, float]]:
        """Return the station, offset to the left and heading for each pass of the road under `point`."""
        import shapely

        triangles = self._tree.query(shapely.Point(point), "dwithin", _GRID)
        if not len(triangles := triangles[self._is_level(triangles, point[2])]):
            return []
        station = (self.stations[triangles // 2] + self.stations[triangles // 2 + 1]) / 2
        for _ in range(6):
            centre = self.path.at(station)
            away = (point - centre.position) @ [1, 1j, 0] * np.exp(-1j * centre.heading)
            station = station + away.real / np.maximum(1 - centre.curvature * away.imag, 0.1)
        station = station if self.path.closed else station.clip(0, self.path.length)
        return list(zip(station, away.imag / np.cos(centre.bank), centre.heading, strict=True))


def outline(pavements: Sequence[Pavement]) -> list[np.ndarray]:
    """Return the closed edges (N×3 each) of the paved area, longest first."""
    import shapely

    if not pavements:
        return []
    corners = np.concatenate([pavement.corners for pavement in pavements])
    triangles = shapely.polygons(corners)
    storeys = _storeys(triangles, corners[..., 2])
    edges: dict[tuple[float, ...], np.ndarray] = {}
    for storey in np.unique(storeys):
        for ring in _rings(triangles[storeys == storey]):
            points = shapely.get_coordinates(ring, include_z=True)
            for edge in np.stack([points[:-1], points[1:]], axis=1):
                # Where a road passes from one storey to the next, both have the edge, in opposite senses.
                if edges.pop(tuple(edge[::-1, :2].flat), None) is None:
                    edges[tuple(edge[:, :2].flat)] = edge
    lines = shapely.get_parts(
        shapely.line_merge(shapely.multilinestrings(list(edges.values())), directed=True)
    )
    return [shapely.get_coordinates(line, include_z=True) for line in sorted(lines, key=shapely.length)[::-1]]


def _rings(triangles: np.ndarray) -> np.ndarray:
    """Return the rings round the union of `triangles`, with the area on their left."""
    import shapely

    # All edges are cut at once. A union of polygons goes pair by pair, and its rounding leaves slivers.
    edges = shapely.union_all(shapely.multilinestrings(shapely.get_exterior_ring(triangles)), grid_size=_GRID)
    cells = shapely.get_parts(shapely.polygonize([edges]))
    paved, _ = shapely.STRtree(triangles).query(shapely.point_on_surface(cells), "dwithin", 2 * _GRID)
    area = shapely.coverage_union_all(cells[np.unique(paved)])
    return shapely.get_rings(shapely.get_parts(shapely.reverse(shapely.normalize(area))))


def _storeys(triangles: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Return how many levels of road lie below each triangle."""
    import shapely

    storeys = np.zeros(len(triangles), dtype=int)
    if np.ptp(heights) > HEADROOM:
        upper, lower = shapely.STRtree(triangles).query(triangles)
        over = heights[upper].min(axis=1) - heights[lower].max(axis=1) > HEADROOM
        while (storeys[upper[over]] <= storeys[lower[over]]).any():
            np.maximum.at(storeys, upper[over], storeys[lower[over]] + 1)
    return storeys
