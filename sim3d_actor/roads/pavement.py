"""A road's surface as triangles: what lies on it, and its outline together with other roads.

Points are in metres and world axes. Shapely, which sees them from above, is imported on first use.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sim3d_actor.paths.clothoid_path import ClothoidPath

if TYPE_CHECKING:
    from shapely import STRtree

SAG = 0.004  # m: how far the triangles may stray from the true surface
HEADROOM = 1.5  # m: surfaces closer in height than this meet; otherwise one passes over the other
_LONGEST_TRIANGLE = 10.0  # m
_GRID = 1e-6  # m: outlines snap to it, so that roads that abut leave no crack
_LOCATE_ITERATIONS = 6


def strip_faces(starts: np.ndarray) -> np.ndarray:
    """Return upward triangles over vertices that come in pairs (left, right).

    Each of `starts` is the index of a pair, which two triangles join to the next pair.
    """
    corners = 2 * starts[:, None] + [0, 1, 3, 0, 3, 2]
    return corners.reshape(-1, 3)


class Pavement:
    """A ribbon of even width along a path.

    Attributes:
        path: Its centre line.
        stations: Where it is cut across, in metres along the path.
        vertices: The left and then the right edge at each station.
        faces: Two triangles from each station to the next, as rows of `vertices`.
        corners: The same triangles as points, N × 3 × 3.
        box: The lowest and the highest corner of the box around it.
    """

    def __init__(self, path: ClothoidPath, width: float) -> None:
        self.path = path
        self.stations = path.stations(width / 2, SAG, _LONGEST_TRIANGLE)
        edge_offsets = np.array([width, -width]) / 2
        self.vertices = path.at(self.stations[:, None]).beside(edge_offsets).reshape(-1, 3)
        self.faces = strip_faces(np.arange(len(self.stations) - 1))
        self.corners = self.vertices[self.faces]
        self.box = (self.vertices.min(axis=0), self.vertices.max(axis=0))

    def is_near(self, other: "Pavement") -> bool:
        """Return whether the boxes around the two are so close that the surfaces might meet."""
        low, high = self.box
        other_low, other_high = other.box
        gaps = np.maximum(low - other_high, other_low - high)
        return bool((gaps < HEADROOM).all())

    def around(self, point: np.ndarray, radius: float) -> np.ndarray:
        """Return the corners (N × 3 × 3) of the triangles within `radius` of `point`, seen from above."""
        import shapely

        triangles = self._tree.query(shapely.Point(point), "dwithin", radius)
        return self.corners[np.sort(triangles)]

    def covers(self, line: np.ndarray) -> np.ndarray:
        """Return the stretches (N × 2) of a polyline that lie on the surface, as fractional indices."""
        import shapely

        legs = shapely.linestrings(np.stack([line[:-1], line[1:]], axis=1))
        leg, triangle = self._tree.query(legs, "intersects")
        inside = shapely.intersection(legs[leg], self._tree.geometries[triangle])
        ends = shapely.get_point(inside[:, None], [0, -1])  # a single point has none, and gives NaN
        fractions = shapely.line_locate_point(legs[leg, None], ends, normalized=True)
        stretches = np.sort(leg[:, None] + fractions)

        heights = np.interp(stretches.mean(axis=1), range(len(line)), line[:, 2])
        return stretches[self._is_level_with(triangle, heights)]

    def locate(self, point: np.ndarray) -> list[tuple[float, float, float]]:
        """Return a station (m), an offset to the left (m) and a heading (rad) per triangle under `point`."""
        import shapely

        triangles = self._tree.query(shapely.Point(point), "dwithin", _GRID)
        triangles = triangles[self._is_level_with(triangles, point[2])]
        if not len(triangles):
            return []

        # From the middle of each triangle, Newton's method finds where the point is square to the path.
        cut = triangles // 2
        station = (self.stations[cut] + self.stations[cut + 1]) / 2
        for _ in range(_LOCATE_ITERATIONS):
            centre = self.path.at(station)
            offset = (point - centre.position) @ [1, 1j, 0] * np.exp(-1j * centre.heading)
            ahead = offset.real
            left = offset.imag
            station = station + ahead / np.maximum(1 - centre.curvature * left, 0.1)

        if not self.path.closed:
            station = station.clip(0, self.path.length)
        return list(zip(station, left / np.cos(centre.bank), centre.heading, strict=True))

    @cached_property
    def _tree(self) -> "STRtree":
        import shapely

        return shapely.STRtree(shapely.polygons(self.corners))

    def _is_level_with(self, triangles: np.ndarray, height: np.ndarray) -> np.ndarray:
        above = self.corners[triangles, :, 2] - np.reshape(height, (-1, 1))
        return (above.min(axis=1) < HEADROOM) & (above.max(axis=1) > -HEADROOM)


def outline(pavements: Sequence[Pavement]) -> list[np.ndarray]:
    """Return the closed edges (N × 3 each) of the paved area, longest first, with it on their left."""
    import shapely

    if not pavements:
        return []
    corners = np.concatenate([pavement.corners for pavement in pavements])
    triangles = shapely.polygons(corners)
    storeys = _storeys(triangles, corners[..., 2])

    rings = []
    for storey in np.unique(storeys):
        rings.extend(_rings(triangles[storeys == storey]))
    edges = shapely.multilinestrings(_unshared_edges(rings))
    lines = shapely.get_parts(shapely.line_merge(edges, directed=True))
    longest_first = sorted(lines, key=shapely.length)[::-1]
    return [shapely.get_coordinates(line, include_z=True) for line in longest_first]


def _storeys(triangles: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Return how many levels of road lie below each triangle, given the heights of its corners."""
    import shapely

    storeys = np.zeros(len(triangles), dtype=int)
    if np.ptp(heights) <= HEADROOM:
        return storeys

    upper, lower = shapely.STRtree(triangles).query(triangles)
    passes_over = heights[upper].min(axis=1) - heights[lower].max(axis=1) > HEADROOM
    upper = upper[passes_over]
    lower = lower[passes_over]
    while (storeys[upper] <= storeys[lower]).any():
        np.maximum.at(storeys, upper, storeys[lower] + 1)
    return storeys


def _rings(triangles: np.ndarray) -> list[np.ndarray]:
    """Return the rings (N × 3 each) round the union of `triangles`, with the area on their left."""
    import shapely

    # All edges are cut at once. A union of polygons goes pair by pair, and its rounding leaves slivers.
    edges = shapely.multilinestrings(shapely.get_exterior_ring(triangles))
    cut_edges = shapely.union_all(edges, grid_size=_GRID)
    cells = shapely.get_parts(shapely.polygonize([cut_edges]))

    inner_points = shapely.point_on_surface(cells)
    paved, _ = shapely.STRtree(triangles).query(inner_points, "dwithin", 2 * _GRID)
    area = shapely.coverage_union_all(cells[np.unique(paved)])
    anticlockwise = shapely.reverse(shapely.normalize(area))
    rings = shapely.get_rings(shapely.get_parts(anticlockwise))
    return [shapely.get_coordinates(ring, include_z=True) for ring in rings]


def _unshared_edges(rings: list[np.ndarray]) -> list[np.ndarray]:
    """Return the edges (2 × 3 each) of `rings`, but for those that two have in opposite senses.

    That is where a road passes from one storey to the next.
    """
    edges: dict[tuple[float, ...], np.ndarray] = {}
    for ring in rings:
        for edge in np.stack([ring[:-1], ring[1:]], axis=1):
            opposite = tuple(edge[::-1, :2].flat)
            if opposite in edges:
                del edges[opposite]
            else:
                edges[tuple(edge[:, :2].flat)] = edge
    return list(edges.values())
