"""A curve in space: clothoids seen from above, with a height and a bank angle along them."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.driving import clothoids
from sim3d_actor.driving.checks import TINY

_NODE_POWERS = np.vander(clothoids.NODES, 3).T


class PathPoints(NamedTuple):
    """Angles are in radians. Rates are per metre of the path as seen from above."""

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
        left = np.stack([-np.sin(self.heading) * level, np.cos(self.heading) * level, np.sin(self.bank)], -1)
        return self.position + np.asarray(offset)[..., None] * left


class Path:
    """A place on it is a station (metres from the start, seen from above), or a segment and a run into it."""

    def __init__(
        self,
        points: np.ndarray,
        banks: np.ndarray,
        headings: np.ndarray | None = None,
        directions: np.ndarray | None = None,
    ) -> None:
        headings = np.full(len(points), np.nan) if headings is None else headings.copy()
        self.directions = np.ones(len(points) - 1) if directions is None else directions
        self.closed = bool(np.linalg.norm(points[0] - points[-1]) < TINY and np.ptp(self.directions) == 0)
        if self.closed and np.isnan(headings[0]):
            headings[0] = headings[-1]
        if abs(np.sin((headings[0] - headings[-1]) / 2)) > TINY:  # it comes home facing another way
            self.closed = False
        self._starts = points[:, 0] + 1j * points[:, 1]
        self.segments = clothoids.fit(self._starts, headings, self.directions, self.closed)
        self.knots = np.append(0, np.cumsum(self.segments.length))
        self.length = float(self.knots[-1])
        self._heights, self._banks = self._cubics(points[:, 2]), self._cubics(banks)

    def at(self, stations: np.ndarray) -> PathPoints:
        stations = stations % self.length if self.closed else stations
        segment = np.searchsorted(self.knots[1:-1], stations, side="right")
        return self.within(segment, stations - self.knots[segment])

    def within(self, segment: np.ndarray, run: np.ndarray) -> PathPoints:
        heading, curvature, sharpness, _ = (values[segment] for values in self.segments)
        turn, spiral = curvature * run, sharpness * run**2 / 2
        step = self.directions[segment] * run * clothoids.displacement(heading, turn, spiral)
        place = self._starts[segment] + step
        height, slope, slope_rate = _cubic(self._heights[:, segment], run)
        bank, bank_rate, _ = _cubic(self._banks[:, segment], run)
        position = np.stack([place.real, place.imag, height], axis=-1)
        bending = (heading + turn + spiral, curvature + sharpness * run, sharpness)
        return PathPoints(position, *bending, slope, slope_rate, bank, bank_rate)

    def distance(self, segment: np.ndarray, run: np.ndarray) -> np.ndarray:
        """Return the length in space of the first `run` metres of a segment."""
        a, b, c, _ = self._heights[:, segment]
        slopes = np.stack([3 * a * run**2, 2 * b * run, c], axis=-1) @ _NODE_POWERS
        return run * (np.sqrt(1 + slopes**2) @ clothoids.WEIGHTS)

    def run(self, segment: np.ndarray, distance: np.ndarray) -> np.ndarray:
        """Undo `distance`."""
        run, pending = distance.copy(), abs(self._heights[:3, segment]).sum(axis=0) > 0
        for _ in range(30):
            if not len(guess := run[pending]):
                break
            _, slope, _ = _cubic(self._heights[:, (rows := segment[pending])], guess)
            step = (self.distance(rows, guess) - distance[pending]) / np.hypot(1, slope)
            run[pending] = (guess - step).clip(0, self.segments.length[rows])
            pending[pending.nonzero()] = abs(run[pending] - guess) > 1e-9
        return run

    def stations(self, half_width: float, sag: float, longest: float) -> np.ndarray:
        """Return stations so close that flat triangles stay within about `sag` of a ribbon on the path."""
        every = np.arange(len(self.directions))[:, None].repeat(5, axis=1)
        length = self.segments.length
        probe = self.within(every, length[:, None] * np.linspace(0, 1, 5))
        bending = abs(probe.curvature) * (1 + half_width * abs(probe.curvature)) + abs(probe.slope_rate)
        per_metre = np.maximum(np.sqrt(bending / (8 * sag)), abs(probe.bank_rate) * half_width / (2 * sag))
        counts = np.ceil(length * per_metre.max(axis=1).clip(1 / longest, 10))
        return np.interp(np.arange(counts.sum() + 1), np.append(0, np.cumsum(counts)), self.knots)

    def _cubics(self, values: np.ndarray) -> np.ndarray:
        """Return each segment's coefficients of a curve that never overshoots `values`."""
        if np.ptp(values) == 0:
            return np.outer([0, 0, 0, 1], values[1:])
        from scipy.interpolate import PchipInterpolator

        if not self.closed:
            return PchipInterpolator(self.knots, values).c
        knots = [self.knots[-2] - self.length, *self.knots, self.length + self.knots[1]]
        return PchipInterpolator(knots, [values[-2], *values, values[1]]).c[:, 1:-1]


def _cubic(coefficients: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the value and its first two derivatives."""
    a, b, c, d = coefficients
    return ((a * x + b) * x + c) * x + d, (3 * a * x + 2 * b) * x + c, 6 * a * x + 2 * b
