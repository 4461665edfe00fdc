"""Separating-axis tests of many pairs of moving boxes at once. They settle most pairs without FCL.

Arrays here have up to four leading indices: [start or end of the step, first or second box, pair, axis].
"""

import numpy as np

from sim3d_actor.scene.motion import Sweep
from sim3d_actor.spatial import rotations

SKIN = 1e-5  # m taken off each shape, so that two which merely touch do not overlap
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3)  # takes an outer product to a cross product
_ONES = np.ones(3)  # a product with it sums faster than `sum`


def separation(
    sweep: Sweep, end: np.ndarray, bounds: np.ndarray, seconds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each pair stays apart all through the step, and how deep it overlaps at the start.

    The first half of the rows pairs up with the second. `end` holds their quaternions at the end of the
    step, and `bounds` their boxes, scaled, in their own axes.
    """
    count = len(bounds) // 2
    turns = rotations.to_matrix(np.concatenate([sweep.start.quaternion, end])).reshape(2, 2, count, 3, 3)
    axes = _candidate_axes(turns[0])
    norms = np.sqrt(axes**2 @ _ONES)

    half_low, half_high = bounds.reshape(2, count, 2, 3).transpose(2, 0, 1, 3)[..., None] / 2
    origins = np.stack([sweep.start.position, sweep.start.position + sweep.linear * seconds])
    centres = origins.reshape(2, 2, count, 3, 1) + turns @ (half_low + half_high)
    offsets = (axes @ (centres[:, 1] - centres[:, 0]))[..., 0]
    widths = (abs(axes @ turns) @ (half_high - half_low))[..., 0].sum(axis=1)
    gaps = offsets * np.sign(offsets[0]) - widths

    radii = 2 * np.sqrt((np.maximum(-half_low, half_high) ** 2).sum(axis=2))
    sag = _sag(axes, norms, (sweep.angular * seconds).reshape(2, count, 3, 1), radii)
    is_usable = norms > 1e-6  # parallel edges give no axis
    stays_apart = (is_usable & (gaps.min(axis=0) - sag > -SKIN * norms)).any(axis=1)
    depths = np.divide(-gaps[0], norms, out=np.full_like(norms, np.inf), where=is_usable)
    return stays_apart, depths.min(axis=1)


def _candidate_axes(turns: np.ndarray) -> np.ndarray:
    """Return 15 axes for each pair: both boxes' face normals, and the cross products of their edges."""
    first, second = turns.transpose(0, 1, 3, 2)
    across_edges = np.einsum("nai,nbj->nabij", first, second).reshape(-1, 9) @ _CROSS
    return np.concatenate([first, second, across_edges.reshape(len(first), 9, 3)], axis=1)


def _sag(axes: np.ndarray, norms: np.ndarray, turn: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Return how far along each axis the corners stray from a straight line, as the boxes turn."""
    angle_squared = (turn**2).sum(axis=2)
    across = np.sqrt(np.maximum(angle_squared * norms**2 - (axes @ turn)[..., 0] ** 2, 0))
    return (radii * np.sqrt(angle_squared) * across).sum(axis=0) / 8
