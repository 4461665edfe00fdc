"""Warnings about values that are valid but will have no effect."""

import inspect
import warnings
from collections.abc import Iterable

import numpy as np

from sim3d_actor.errors import Sim3dWarning
from sim3d_actor.scene.scene import Scene


def warn_if_static(scene: Scene, rows: np.ndarray, names: Iterable[str]) -> None:
    """Warn about static actors for which one of these properties asks for motion."""
    static = rows[scene.table.is_static[rows]]
    if len(static):
        for name in names:
            is_in_use = scene.table.column(name)[static].reshape(len(static), -1).any(axis=1)
            warn(scene, static[is_in_use], f"has mobility 'static', so {name} does not move it")


def warn_if_locked_body(scene: Scene, rows: np.ndarray) -> None:
    """Warn about free bodies that have a lock."""
    table = scene.table
    is_locked_body = table.physics[rows] & (table.location_locked[rows] | table.rotation_locked[rows])
    warn(scene, rows[is_locked_body], "has physics, so location_locked and rotation_locked do not hold it")


def warn(scene: Scene, rows: np.ndarray, message: str) -> None:
    """Warn once, in the name of the first of `rows`, at the user's own line."""
    if not len(rows):
        return
    level = 1
    frame = inspect.currentframe()
    while frame is not None and str(frame.f_globals.get("__package__")).startswith("sim3d_actor"):
        frame = frame.f_back
        level += 1
    warnings.warn(f"actor {scene.table.name[rows[0]]!r} {message}", Sim3dWarning, stacklevel=level)
