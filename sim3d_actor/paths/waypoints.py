"""The points that a trajectory, a road or a barrier passes through."""

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.validation.arrays import read_only
from sim3d_actor.validation.numbers import TINY, numbers


def route(name: str, value: object) -> np.ndarray:
    """Return read-only points (N × 3, m), given rows of [x, y] or [x, y, z]. Errors call them `name`.

    Seen from above, each must differ from the one before it.
    """
    points = numbers(name, value)
    if points.ndim != 2 or points.shape[1] not in (2, 3) or len(points) < 2:
        raise Sim3dError(
            f"{name} must be two or more rows of [x, y] or [x, y, z], not shape {points.shape}"
        ).about(name)
    limits.check(name, len(points), limits.WAYPOINTS)

    along_x, along_y = np.diff(points[:, :2], axis=0).T
    repeated = np.flatnonzero(np.hypot(along_x, along_y) < TINY)
    if len(repeated):
        raise Sim3dError(f"{name}[{repeated[0] + 1}] repeats the x and y of the point before it").about(name)

    if points.shape[1] == 2:
        return read_only(np.column_stack([points, np.zeros(len(points))]))
    return points
