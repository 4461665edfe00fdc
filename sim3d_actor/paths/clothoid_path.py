"""A curve in space: clothoids seen from above, with a height and a bank angle along them.

A place on it is given in one of two ways, both in metres as seen from above: as a *station*, from the
start of the path, or as a *segment* and a *run* from the start of that segment.
"""

from typing import NamedTuple

import numpy as np

from sim3d_actor.paths import clothoids
from sim3d_actor.validation.numbers import TINY

_NODE_POWERS = np.vander(clothoids.NODES, 3).T  # t², t and 1 at each node
_RUN_ITERATIONS = 30
_RUN_TOLERANCE = 1e-9  # m
_PROBES_PER_SEGMENT = 5
_MOST_STATIONS_PER_METRE = 10


class PathPoints(NamedTuple):
    """The path at some places. Rates are per metre as seen from above.

    Attributes:
        position: In metres, with x, y and z along the last axis.
        heading: In radians, anticlockwise from the x axis.
        curvature: The rate of the heading.
        sharpness: The rate of the curvature.
        slope: The rate of the height.
        slope_rate: The rate of the slope.
        bank: In radians, positive where the left side is higher.
        bank_rate: The rate of the bank angle.
    """

    position: np.ndarray
    heading: np.ndarray
    curvature: np.ndarray
    sharpness: np.ndarray
    slope: np.ndarray
    slope_rate: np.ndarray
    bank: np.ndarray
    bank_rate: np.ndarray

    def beside(self, offset: np.ndarray | float) -> np.ndarray:
        """Return the points `offset` metres to the left, along the banked surface."""
        level = np.cos(self.bank)
        left_x = -np.sin(self.heading) * level
        left_y = np.cos(self.heading) * level
        left = np.stack([left_x, left_y, np.sin(self.bank)], axis=-1)
        return self.position + np.asarray(offset)[..., None] * left


class ClothoidPath:
    """A smooth curve through points, with one segment from each to the next.

    Attributes:
        directions: For each segment 1, or -1 where it runs against its heading.
        closed: Whether its end joins its start smoothly.
        segments: The clothoids.
        knots: The station of each point.
        length: In metres, as seen from above.
    """

    def __init__(
        self,
        points: np.ndarray,
        banks: np.ndarray,
        headings: np.ndarray | None = None,
        directions: np.ndarray | None = None,
    ) -> None:
        """Fit `points` (N × 3, m). `banks` and `headings` are in radians; a heading of NaN is free."""
        headings = np.full(len(points), np.nan) if headings is None else headings.copy()
        self.directions = np.ones(len(points) - 1) if directions is None else directions

        comes_home = np.linalg.norm(points[0] - points[-1]) < TINY and np.ptp(self.directions) == 0
        if comes_home and np.isnan(headings[0]):
            headings[0] = headings[-1]
        faces_another_way = abs(np.sin((headings[0] - headings[-1]) / 2)) > TINY
        self.closed = bool(comes_home and not faces_another_way)

        self._starts = points[:, 0] + 1j * points[:, 1]
        self.segments = clothoids.fit(self._starts, headings, self.directions, self.closed)
        self.knots = np.append(0, np.cumsum(self.segments.length))
        self.length = float(self.knots[-1])
        self._heights = self._cubics_through(points[:, 2])
        self._banks = self._cubics_through(banks)

    def at(self, stations: np.ndarray) -> PathPoints:
        """Return the path at `stations`. Past its ends, a closed one repeats and an open one carries on."""
        if self.closed:
            stations = stations % self.length
        segment = np.searchsorted(self.knots[1:-1], stations, side="right")
        return self.within(segment, stations - self.knots[segment])

    def within(self, segment: np.ndarray, run: np.ndarray) -> PathPoints:
        """Return the path `run` metres into each `segment`."""
        heading = self.segments.heading[segment]
        curvature = self.segments.curvature[segment]
        sharpness = self.segments.sharpness[segment]
        turn = curvature * run
        spiral = sharpness * run**2 / 2
        offset = self.directions[segment] * run * clothoids.displacement(heading, turn, spiral)
        place = self._starts[segment] + offset

        height, slope, slope_rate = _cubic(self._heights[:, segment], run)
        bank, bank_rate, _ = _cubic(self._banks[:, segment], run)
        return PathPoints(
            position=np.stack([place.real, place.imag, height], axis=-1),
            heading=heading + turn + spiral,
            curvature=curvature + sharpness * run,
            sharpness=sharpness,
            slope=slope,
            slope_rate=slope_rate,
            bank=bank,
            bank_rate=bank_rate,
        )

    def distance(self, segment: np.ndarray, run: np.ndarray) -> np.ndarray:
        """Return the length in space (m) of the first `run` metres of each `segment`."""
        a, b, c, _ = self._heights[:, segment]
        slopes = np.stack([3 * a * run**2, 2 * b * run, c], axis=-1) @ _NODE_POWERS
        return run * (np.sqrt(1 + slopes**2) @ clothoids.WEIGHTS)

    def run(self, segment: np.ndarray, distance: np.ndarray) -> np.ndarray:
        """Return the run into each `segment` that is `distance` metres long in space."""
        run = distance.copy()
        # On a level segment the two are equal. The others take Newton's method.
        is_pending = abs(self._heights[:3, segment]).sum(axis=0) > 0
        for _ in range(_RUN_ITERATIONS):
            guess = run[is_pending]
            if not len(guess):
                break
            pending = segment[is_pending]
            _, slope, _ = _cubic(self._heights[:, pending], guess)
            excess = self.distance(pending, guess) - distance[is_pending]
            better = (guess - excess / np.hypot(1, slope)).clip(0, self.segments.length[pending])
            run[is_pending] = better
            is_pending[is_pending.nonzero()] = abs(better - guess) > _RUN_TOLERANCE
        return run

    def stations(self, half_width: float, sag: float, longest: float) -> np.ndarray:
        """Return stations at which to cut a ribbon along the path into flat triangles.

        Args:
            half_width: Of the ribbon, in metres.
            sag: About how far the triangles may stray from it, in metres.
            longest: The most metres from one station to the next.
        """
        lengths = self.segments.length
        segment = np.arange(len(lengths))[:, None].repeat(_PROBES_PER_SEGMENT, axis=1)
        probe = self.within(segment, lengths[:, None] * np.linspace(0, 1, _PROBES_PER_SEGMENT))

        curvature = abs(probe.curvature)
        bending = curvature * (1 + half_width * curvature) + abs(probe.slope_rate)
        for_bending = np.sqrt(bending / (8 * sag))
        for_twisting = abs(probe.bank_rate) * half_width / (2 * sag)
        per_metre = np.maximum(for_bending, for_twisting).max(axis=1)

        counts = np.ceil(lengths * per_metre.clip(1 / longest, _MOST_STATIONS_PER_METRE))
        counts_at_knots = np.append(0, np.cumsum(counts))
        return np.interp(np.arange(counts.sum() + 1), counts_at_knots, self.knots)

    def _cubics_through(self, values: np.ndarray) -> np.ndarray:
        """Return the coefficients (4 × segments) of a curve that never overshoots `values` at the knots."""
        if np.ptp(values) == 0:
            return np.outer([0, 0, 0, 1], values[1:])
        from scipy.interpolate import PchipInterpolator

        if not self.closed:
            return PchipInterpolator(self.knots, values).c
        # One more knot on either side makes the slopes agree where the ends meet.
        knots = [self.knots[-2] - self.length, *self.knots, self.length + self.knots[1]]
        wrapped = [values[-2], *values, values[1]]
        return PchipInterpolator(knots, wrapped).c[:, 1:-1]


def _cubic(coefficients: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the value of ax³ + bx² + cx + d, and its first two derivatives."""
    a, b, c, d = coefficients
    value = ((a * x + b) * x + c) * x + d
    first = (3 * a * x + 2 * b) * x + c
    second = 6 * a * x + 2 * b
    return value, first, second
