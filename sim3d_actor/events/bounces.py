"""The corner in the path of a body that bounces in mid-step, which a straight line would cut."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.events.encounter import Encounter
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.roles import find_roles

_SLIGHT = 0.005  # m; a smaller corner is cut


class Bounce(NamedTuple):
    """Where a body's path departs furthest from the straight line through the step."""

    fraction: float  # of the step
    offset: list[float]  # m, from the straight line to where the body was then
    detour: float  # m that the path would be longer if the whole of it were as fast as its faster leg

    def offset_at(self, fraction: float) -> list[float]:
        """Return the offset from the straight line at a fraction of the step."""
        share = min(fraction / self.fraction, (1 - fraction) / (1 - self.fraction))
        return [value * share for value in self.offset]


def find_bounces(
    motion: Motion, contacts: list[Encounter], start: float, velocities: np.ndarray
) -> dict[int, Bounce]:
    """Return each body's first bounce, by the rows of all that it carries. `velocities` are from `start`."""
    roles = find_roles(motion.scene)
    may_bounce = roles.is_dynamic & motion.scene.table.has_stepped
    seconds_by_body: dict[int, float] = {}
    for contact in contacts:
        if contact.began and contact.time > start + 1e-9:
            for side in contact.first, contact.second:
                if side.scene is motion.scene and may_bounce[side.row]:
                    seconds_by_body.setdefault(int(roles.root[side.row]), contact.time - start)

    bodies = np.array(list(seconds_by_body), dtype=int)
    seconds = np.array(list(seconds_by_body.values()))
    offsets = (velocities[bodies] - motion.sweep(bodies).linear) * seconds[:, None]
    bounces: dict[int, Bounce] = {}
    for body, fraction, offset in zip(bodies, seconds / motion.sample_time, offsets, strict=True):
        size = float(np.linalg.norm(offset))
        if size > _SLIGHT:
            bounce = Bounce(float(fraction), offset.tolist(), size / min(fraction, 1 - fraction))
            bounces |= dict.fromkeys(np.flatnonzero(roles.root == body).tolist(), bounce)
    return bounces
