"""Loads of scripted actors. Nothing stops such a holder, so its load is told its state in each iteration."""

import numpy as np

from sim3d_actor.gazebo.mirror.body_states import BodyStates
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.scene import Entity
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses

TOWED_MASS = 1e6  # kg that physics is told to add to such a load, so that it yields to nothing


class Towing:
    """Works out where each of them is at any time in a step."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._holders: dict[Entity, Entity] = {}

    def __contains__(self, body: Entity) -> bool:
        return body in self._holders

    def take(self, holders: dict[Entity, Entity]) -> None:
        """Tow these loads from now on, each by its holder. One that is its own holder stays where it is."""
        self._holders = holders

    def begin_step(self) -> list[Entity]:
        """Plan the step, and return the loads in the order in which `after` gives them."""
        loads = list(self._holders)
        if loads:
            scene = self._motion.scene
            rows = scene.rows_of(loads)
            holders = scene.rows_of(self._holders.values())
            grips = np.where(
                (rows == holders)[:, None], (0, 0, 0, *rotations.IDENTITY), scene.table.grip[rows]
            )
            arms = rotations.rotate(grips[:, 3:], scene.table.center_of_mass[rows] * scene.world_scale[rows])
            self._centres = Poses(grips[:, :3] + arms, grips[:, 3:], np.ones_like(arms))
            self._sweep = self._motion.collider_sweep(holders)
        return loads

    def after(self, seconds: float) -> BodyStates:
        """Return their states at a time from the step's start."""
        sweep = self._sweep
        holders = sweep.after(seconds)._replace(scale=self._centres.scale)
        centre, quaternion, _ = self._centres.placed_in(holders)
        linear = sweep.linear + np.cross(sweep.angular, centre - holders.position)
        return BodyStates(centre, quaternion, linear, sweep.angular)
