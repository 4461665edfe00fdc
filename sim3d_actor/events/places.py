"""Gathers the points at which two shapes touch into places: one for each way that they face."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sim3d_actor.events.encounter import SAME_SIDE, Encounter
from sim3d_actor.scene.scene import Entity


class Points(NamedTuple):
    """Where two touch in one physics step. There is a row for each point, in the world's ROS axes."""

    position: np.ndarray
    normal: np.ndarray  # from the second towards the first
    impulse: np.ndarray  # N·s
    closing_speed: np.ndarray  # m/s
    is_new: np.ndarray  # whether it has just struck where the two have not touched lately


def encounters_at(
    points: Points, time: float, first: Entity, second: Entity, has_begun: bool
) -> Iterator[Encounter]:
    """Yield the beginning of a contact, if it `has_begun`, at its hardest place. Then each new place."""
    is_left = points.is_new | has_begun
    while is_left.any():
        hardest = np.where(is_left, points.impulse, -1).argmax()
        is_here = is_left & (points.normal @ points.normal[hardest] > SAME_SIDE)
        is_left[hardest] = False
        is_left &= ~is_here
        count = np.count_nonzero(is_here)
        normal = is_here @ points.normal
        place = Encounter(
            time,
            first,
            second,
            began=True,
            location=is_here @ points.position / count,
            normal=normal / np.linalg.norm(normal),
            impulse=float(is_here @ points.impulse),
            closing_speed=max(0.0, float(is_here @ points.closing_speed / count)),
        )
        if has_begun:
            has_begun = False
            yield place
        if place.impulse > 0 and points.is_new[is_here].any():
            yield place._replace(is_further=True)
