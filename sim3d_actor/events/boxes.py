"""Separating-axis tests of many pairs of moving boxes at once. They settle most pairs without FCL."""

import numpy as np

from sim3d_actor.scene.motion import Sweep
from sim3d_actor.spatial import rotations

SKIN = 1e-5  # m taken off each shape, so that two which merely touch do not overlap
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3)  # outer product -> cross product
_ONES = np.ones(3)


def separation(
    sweep: Sweep, end: np.ndarray, bounds: np.ndarray, seconds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each pair stays apart all through the step, and how deep it overlaps at the start.

    The first half of the rows pairs up with the second. `end` holds their quaternions at the end of the
    step, and `bounds` their boxes, scaled, in their own axes.
    """
    count = len(bounds) // 2
    turns = rotations.to_matrix(np.concatenate([sweep.start.quaternion, end])).reshape(2, 2, count, 3, 3)
    first, second = turns[0].transpose(0, 1, 3, 2)
    edges = np.einsum("nai,nbj->nabij", first, second).reshape(-1, 9) @ _CROSS
    axes = np.concatenate([first, second, edges.reshape(count, 9, 3)], axis=1)
    norms = np.sqrt(axes**2 @ _ONES)

    # Indices below are [start or end, first or second, pair, axis].
    low, high = bounds.reshape(2, count, 2, 3).transpose(2, 0, 1, 3)[..., None] / 2
    origins = np.stack([sweep.start.position, sweep.start.position + sweep.linear * seconds])
    centres = origins.reshape(2, 2, count, 3, 1) + turns @ (low + high)
    offsets = (axes @ (centres[:, 1] - centres[:, 0]))[..., 0]
    widths = (abs(axes @ turns) @ (high - low))[..., 0].sum(axis=1)

    # Between the two ends, a corner strays from a straight line only by the sag of its arc.
    turn = (sweep.angular * seconds).reshape(2, count, 3, 1)
    angle_squared = (turn**2).sum(axis=2)
    across = np.sqrt(np.maximum(angle_squared * norms**2 - (axes @ turn)[..., 0] ** 2, 0))
    radius = 2 * np.sqrt((np.maximum(-low, high) ** 2).sum(axis=2))
    sag = (radius * np.sqrt(angle_squared) * across).sum(axis=0) / 8

    usable = norms > 1e-6  # parallel edges give no axis
    gaps = offsets * np.sign(offsets[0]) - widths
    apart = (usable & (gaps.min(axis=0) - sag > -SKIN * norms)).any(axis=1)
    return apart, np.divide(-gaps[0], norms, out=np.full_like(norms, np.inf), where=usable).min(axis=1)
