"""Fits a chain of clothoids, the curves whose curvature changes linearly along their length.

One clothoid joins two points with given headings. Newton's method moves the headings until the
curvatures agree at every joint. Each joint depends only on its neighbours, so the work is linear.

Points of the plane are complex numbers x + iy, in metres. Angles are in radians, anticlockwise from x.
"""

from typing import NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError

_LEGENDRE_NODES, _LEGENDRE_WEIGHTS = np.polynomial.legendre.leggauss(24)
# `f(NODES) @ WEIGHTS` is the integral of f over [0, 1].
NODES = (_LEGENDRE_NODES + 1) / 2
WEIGHTS = _LEGENDRE_WEIGHTS / 2

# With t from 0 to 1, the heading from the chord is start·(1 - t) + end·t + bend·(t² - t).
_TERMS = np.array([1 - NODES, NODES, NODES**2 - NODES])
# These integrate exp(i·heading), and its derivatives by start, end and bend.
_INTEGRALS = (WEIGHTS * np.vstack([np.ones_like(NODES), 1j * _TERMS])).T

_FIT_ITERATIONS = 100
_FIT_TOLERANCE = 1e-11  # of a jump in curvature, times the chord beside it
_LARGEST_HEADING_CHANGE = 0.3  # rad, in one iteration
_JOIN_ITERATIONS = 20
_JOIN_TOLERANCE = 1e-14  # of the miss to the side, per length
_LARGEST_BEND_CHANGE = 2  # rad, in one iteration


class Clothoids(NamedTuple):
    """One row per segment, with values at its start.

    Attributes:
        heading: In radians, continuous along the chain.
        curvature: In 1/m, positive to the left.
        sharpness: The change of curvature per metre.
        length: In metres.
    """

    heading: np.ndarray
    curvature: np.ndarray
    sharpness: np.ndarray
    length: np.ndarray


def displacement(heading: np.ndarray, turn: np.ndarray, spiral: np.ndarray) -> np.ndarray:
    """Return x + iy after a unit length, along which the heading is heading + turn·t + spiral·t²."""
    angles = turn[..., None] * NODES + spiral[..., None] * NODES**2
    ahead = np.cos(angles) @ WEIGHTS
    left = np.sin(angles) @ WEIGHTS
    return np.exp(1j * heading) * (ahead + 1j * left)


def fit(points: np.ndarray, headings: np.ndarray, directions: np.ndarray, closed: bool) -> Clothoids:
    """Return the clothoids from each point to the next.

    Where the heading is free, curvature is continuous, and it is zero at open ends and on arriving at
    a point where the direction changes.

    Args:
        points: The joints, as x + iy.
        headings: One for each point, or NaN where it is free.
        directions: One for each segment: 1, or -1 where it is driven backwards, against its heading.
        closed: Whether the last point is the first one again, and joins it smoothly.
    """
    chain = _Chain(points, headings, directions, closed)
    for _ in range(_FIT_ITERATIONS):
        joined = chain.join()
        jumps = chain.curvature_jumps(joined)
        errors = abs(jumps[chain.joints] * chain.spans).max(axis=0)
        if errors.max() < _FIT_TOLERANCE and (joined.length > 0).all():
            at_start, at_end = joined.curvatures
            sharpness = (at_end - at_start) / joined.length
            return Clothoids(chain.start_headings(), at_start, sharpness, joined.length)
        chain.improve(joined, jumps)
    raise Sim3dError(f"no smooth curve takes the turn at point {errors.argmax()}; add points around it")


class _Joined(NamedTuple):
    """The clothoids that span some chords. The last axis runs over the chords."""

    length: np.ndarray
    curvatures: np.ndarray  # at the start and at the end
    slopes: np.ndarray  # of those two curvatures, each by the angle at the start and at the end


class _Chain:
    """The chords between the points, and the present guess at the heading in each joint.

    Attributes:
        spans: The length of each chord.
        joints: The joint at the start and at the end of each segment, 2 × segments.
    """

    def __init__(
        self, points: np.ndarray, headings: np.ndarray, directions: np.ndarray, closed: bool
    ) -> None:
        chords = np.diff(points) * directions
        joint_count = len(points) - 1 if closed else len(points)
        self.spans = abs(chords)
        self._starts = np.arange(len(chords))
        self._ends = (self._starts + 1) % joint_count
        self.joints = np.array([self._starts, self._ends])

        self._first_bearing = np.angle(chords[0])
        self._corners = _corners(chords, closed)
        self._is_given = ~np.isnan(headings[:joint_count])
        # The unknowns: each joint's heading, measured from the chord that arrives there.
        self._angles = self._first_guess(headings[:joint_count])

        # Where a heading is given, the chain turns through the corner the way that is nearer to it.
        whole_turns = np.round((self._angles[self._starts] - self._corners) / (2 * np.pi))
        self._corners += 2 * np.pi * whole_turns * self._is_given[self._starts]

        # How the curvature at either end of a segment counts towards the jump at that joint.
        continues = np.append(True, directions[1:] == directions[:-1])
        self._signs = np.array([continues * -1.0, np.ones(len(chords))]) * ~self._is_given[self.joints]

        # Where the slopes go in the Jacobian. The diagonal comes last, to hold the given headings still.
        diagonal = np.arange(joint_count)
        self._rows = np.append(np.repeat(self.joints, 2, axis=0), diagonal)
        self._columns = np.append(np.tile(self.joints, (2, 1)), diagonal)

    def join(self) -> _Joined:
        """Return the clothoids that have the present headings."""
        start = self._angles[self._starts] - self._corners
        end = self._angles[self._ends]
        return _join(start, end, self.spans)

    def curvature_jumps(self, joined: _Joined) -> np.ndarray:
        """Return the curvature that arrives at each free joint, less the one that leaves it."""
        signed = self._signs * joined.curvatures
        return np.bincount(self.joints.ravel(), signed.ravel(), len(self._angles))

    def improve(self, joined: _Joined, jumps: np.ndarray) -> None:
        """Move the free headings by one iteration of Newton's method."""
        from scipy.sparse import coo_array
        from scipy.sparse.linalg import spsolve

        entries = np.append(self._signs[:, None] * joined.slopes, self._is_given)
        jacobian = coo_array((entries, (self._rows, self._columns)))
        change = spsolve(jacobian.tocsc(), jumps)
        self._angles -= change.clip(-_LARGEST_HEADING_CHANGE, _LARGEST_HEADING_CHANGE)

    def start_headings(self) -> np.ndarray:
        """Return the heading at the start of each segment, from the x axis."""
        return self._bearings() + self._angles[self._starts] - self._corners

    def _bearings(self) -> np.ndarray:
        """Return the direction of each chord, continuous along the chain."""
        return self._first_bearing - self._corners[0] + np.cumsum(self._corners)

    def _first_guess(self, headings: np.ndarray) -> np.ndarray:
        """Share each corner between its two chords by their lengths, unless the heading is given."""
        previous_spans = np.roll(self.spans, 1)
        angles = np.zeros(len(headings))
        angles[self._starts] = self._corners * previous_spans / (self.spans + previous_spans)

        bearings = self._bearings()
        arriving = np.full(len(headings), bearings[0])
        arriving[self._ends] = bearings
        given = np.angle(np.exp(1j * (headings - arriving)))
        return np.where(self._is_given, given, angles)


def _corners(chords: np.ndarray, closed: bool) -> np.ndarray:
    """Return the turn from the chord before to each chord, in (-π, π]."""
    corners = np.angle(chords / np.roll(chords, 1))
    corners[corners < 1e-12 - np.pi] = np.pi  # there and back again is a circle
    if not closed:
        corners[0] = 0
    return corners


def _join(start: np.ndarray, end: np.ndarray, span: np.ndarray) -> _Joined:
    """Return the clothoids that leave chords of length `span` at the angle `start` and arrive at `end`."""
    # `reach` is where a clothoid of unit length ends. Newton's method bends it until that is on the chord.
    bend = 3 * (start + end)
    for _ in range(_JOIN_ITERATIONS):
        headings = np.column_stack([start, end, bend]) @ _TERMS
        integrals = (np.exp(1j * headings) @ _INTEGRALS).T
        reach = integrals[0]
        reach_by_angles = integrals[1:3]
        reach_by_bend = integrals[3]
        if abs(reach.imag).max() < _JOIN_TOLERANCE:
            break
        change = reach.imag / reach_by_bend.imag
        bend = bend - change.clip(-_LARGEST_BEND_CHANGE, _LARGEST_BEND_CHANGE)

    # When an end angle changes, the bend follows so that the clothoid still ends on the chord.
    bend_slopes = -reach_by_angles.imag / reach_by_bend.imag
    reach_slopes = reach_by_angles.real + reach_by_bend.real * bend_slopes

    sides = np.array([[-1.0], [1.0]])  # the start and the end
    turn_rates = end - start + sides * bend  # of the heading by t
    turn_rate_slopes = sides + sides[:, None] * bend_slopes
    slopes = turn_rate_slopes * reach.real + turn_rates[:, None] * reach_slopes
    return _Joined(
        length=span / reach.real,
        curvatures=turn_rates * reach.real / span,
        slopes=slopes / span,
    )
