"""Fits a chain of clothoids, the curves whose curvature changes linearly along their length.

One clothoid joins two points with given headings. Newton's method moves the headings until the
curvatures agree at every joint. Each joint depends only on its neighbours, so the work is linear.
"""

from typing import NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError

_nodes, _weights = np.polynomial.legendre.leggauss(24)
NODES, WEIGHTS = (_nodes + 1) / 2, _weights / 2  # integrate over [0, 1]
# With t from 0 to 1, the heading from the chord is start·(1 - t) + end·t + bend·(t² - t).
_TERMS = np.array([1 - NODES, NODES, NODES**2 - NODES])
_MOMENTS = (WEIGHTS * np.vstack([np.ones_like(NODES), 1j * _TERMS])).T


class Clothoids(NamedTuple):
    """One row per segment, with values at its start. Angles are in radians."""

    heading: np.ndarray  # continuous along the chain
    curvature: np.ndarray
    sharpness: np.ndarray  # change of curvature per metre
    length: np.ndarray


def displacement(heading: np.ndarray, turn: np.ndarray, spiral: np.ndarray) -> np.ndarray:
    """Return x + iy after a unit length, along which the heading is heading + turn·t + spiral·t²."""
    angles = turn[..., None] * NODES + spiral[..., None] * NODES**2
    return np.exp(1j * heading) * (np.cos(angles) @ WEIGHTS + 1j * (np.sin(angles) @ WEIGHTS))


def fit(points: np.ndarray, headings: np.ndarray, directions: np.ndarray, closed: bool) -> Clothoids:
    """Join `points` (x + iy), keeping those `headings` that are not NaN.

    A segment's direction is -1 where it is driven backwards, against its heading. Curvature is zero
    at open ends, and on arriving at a point where the direction changes.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import spsolve

    chords = np.diff(points) * directions
    spans, count = abs(chords), len(points) - closed
    first = np.arange(len(chords))  # each segment's two joints
    last = (first + 1) % count
    corners = np.angle(chords / np.roll(chords, 1))
    corners[corners < 1e-12 - np.pi] = np.pi  # there and back again is a circle
    corners[0] *= closed
    bearings = np.angle(chords[0]) - corners[0] + np.cumsum(corners)

    # The unknowns are the headings from the chord that arrives at each joint.
    angles, arriving = np.zeros(count), np.full(count, bearings[0])
    angles[first] = corners * np.roll(spans, 1) / (spans + np.roll(spans, 1))
    arriving[last] = bearings
    given = ~np.isnan(headings[:count])
    angles[given] = np.angle(np.exp(1j * (headings[:count] - arriving)))[given]
    corners = corners + 2 * np.pi * np.round((angles[first] - corners) / (2 * np.pi)) * given[first]
    bearings = np.angle(chords[0]) - corners[0] + np.cumsum(corners)

    continues = np.append(True, directions[1:] == directions[:-1])
    joints, diagonal = np.array([first, last]), np.arange(count)
    signs = np.array([continues * -1.0, np.ones(len(chords))]) * ~given[joints]
    rows = np.append(np.repeat(joints, 2, axis=0), diagonal)
    columns = np.append(np.tile(joints, (2, 1)), diagonal)
    for _ in range(100):
        length, curvatures, slopes = _join(angles[first] - corners, angles[last], spans)
        jumps = np.bincount(joints.ravel(), (signs * curvatures).ravel(), count)
        errors = abs(jumps[joints] * spans).max(axis=0)
        if errors.max() < 1e-11 and (length > 0).all():
            heading = bearings + angles[first] - corners
            return Clothoids(heading, curvatures[0], (curvatures[1] - curvatures[0]) / length, length)
        jacobian = coo_array((np.append(signs[:, None] * slopes, given), (rows, columns)))
        angles -= spsolve(jacobian.tocsc(), jumps).clip(-0.3, 0.3)
    raise Sim3dError(f"no smooth curve takes the turn at point {errors.argmax()}; add points around it")


def _join(start: np.ndarray, end: np.ndarray, span: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return each clothoid's length, its two end curvatures, and their slopes by `start` and `end`."""
    bend = 3 * (start + end)
    for _ in range(20):
        reach, *by_term = (np.exp(1j * (np.column_stack([start, end, bend]) @ _TERMS)) @ _MOMENTS).T
        if abs(reach.imag).max() < 1e-14:
            break
        bend = bend - (reach.imag / by_term[2].imag).clip(-2, 2)
    bend_slopes = -np.imag(by_term[:2]) / by_term[2].imag
    reach_slopes = np.real(by_term[:2]) + by_term[2].real * bend_slopes
    sides = np.array([[-1.0], [1.0]])
    turns = end - start + sides * bend
    slopes = (sides + sides[:, None] * bend_slopes) * reach.real + turns[:, None] * reach_slopes
    return span / reach.real, turns * reach.real / span, slopes / span
