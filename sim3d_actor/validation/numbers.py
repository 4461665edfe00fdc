"""Checks of the numbers that describe roads, actors and trajectories."""

from collections.abc import Collection
from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.scene.fields import read_only

TINY = 1e-6  # m or s: the smallest size, and the distance at which two points count as one


def numbers(
    name: str, value: Any, low: float = -limits.MAGNITUDE, high: float = limits.MAGNITUDE
) -> np.ndarray:
    """Return a read-only copy of `value`, of any shape, with every number in [low, high]."""
    try:
        array = np.array(value)
    except ValueError:
        raise Sim3dError(f"{name} must have rows of equal length") from None
    if array.dtype.kind not in "iuf":
        raise Sim3dError(f"{name} must hold numbers only")
    if len(bad := array[~((low <= array) & (array <= high))]):
        raise Sim3dError(f"{name} must be in [{low:g}, {high:g}], not {bad[0]:g}")
    return read_only(array.astype(float))


def number(name: str, value: Any, low: float = -limits.MAGNITUDE, high: float = limits.MAGNITUDE) -> float:
    if (array := numbers(name, value, low, high)).size != 1:
        raise Sim3dError(f"{name} must be one number, not {array.size}")
    return array.item()


def one_each(name: str, value: Any, count: int, what: str, *within: float) -> np.ndarray:
    """Return `count` numbers, given that many or one for all."""
    if (array := numbers(name, value, *within).ravel()).size not in (1, count):
        raise Sim3dError(f"{name} must be one number, or one per {what} ({count}), not {array.size}")
    return read_only(np.resize(array, count))


def route(name: str, value: Any) -> np.ndarray:
    """Return N×3 points to pass through, given N×2 or N×3."""
    points = numbers(name, value)
    if points.ndim != 2 or points.shape[1] not in (2, 3) or len(points) < 2:
        raise Sim3dError(f"{name} must be two or more rows of [x, y] or [x, y, z], not shape {points.shape}")
    limits.check(name, len(points), limits.WAYPOINTS)
    if len(repeated := np.flatnonzero(np.hypot(*np.diff(points[:, :2], axis=0).T) < TINY)):
        raise Sim3dError(f"{name}[{repeated[0] + 1}] repeats the x and y of the point before it")
    return read_only(np.column_stack([points, np.zeros(len(points))])[:, :3])


def choice(what: str, value: Any, choices: Collection[str]) -> str:
    """Return the choice that `value` spells, such as `double_solid` for `DoubleSolid`."""
    for known in choices:
        if "".join(filter(str.isalnum, str(value).lower())) == known.replace("_", ""):
            return known
    raise unknown(what, value, choices)


def wrapped(degrees: Any) -> np.ndarray:
    """Return angles in [-180°, 180°]. Those that are there already stay exactly as they are."""
    return np.where(np.abs(degrees) > 180 + 1e-12, (degrees + 180) % 360 - 180, degrees)
