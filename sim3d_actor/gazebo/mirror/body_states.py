"""The poses and velocities of free bodies at their centres of mass, which is how physics has them."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.gazebo.mirror.physics_models import REACH
from sim3d_actor.scene import placement
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses

_TOP_SPEED = 1e6  # m/s
_TOP_SPIN = 1e5  # rad/s


class BodyStates(NamedTuple):
    """One row for each body, in world axes."""

    centre: np.ndarray
    quaternion: np.ndarray
    linear: np.ndarray
    angular: np.ndarray

    @classmethod
    def from_numbers(cls, numbers: list[float]) -> "BodyStates":
        """Take 13 numbers for each body, in the order of the fields."""
        table = np.array(numbers).reshape(-1, 13)
        return cls(table[:, :3], table[:, 3:7], table[:, 7:10], table[:, 10:])

    @classmethod
    def in_scene(cls, scene: Scene, rows: np.ndarray) -> "BodyStates":
        """Return what the scene says of these rows."""
        origin = scene.poses.at(rows)
        arm = _arms(scene, rows, origin.quaternion)
        angular = scene.table.angular_velocity[rows]
        linear = scene.table.linear_velocity[rows] + np.cross(angular, arm)
        return cls(origin.position + arm, origin.quaternion, linear, angular)

    def at(self, chosen: np.ndarray) -> "BodyStates":
        """Return some of the bodies."""
        return BodyStates(*(column[chosen] for column in self))

    @property
    def frames(self) -> Poses:
        """The poses, without any scale."""
        return Poses(self.centre, self.quaternion, np.ones_like(self.centre))

    def are_sound(self) -> np.ndarray:
        """Tell which bodies have not blown up. NaN is never sound."""
        return np.asarray((abs(np.concatenate(self, axis=1)) < _SOUND).all(axis=1))

    def store(self, scene: Scene, rows: np.ndarray) -> None:
        """Undo `in_scene`."""
        arm = _arms(scene, rows, self.quaternion)
        placement.store_world(scene, rows, Poses(self.centre - arm, self.quaternion, scene.world_scale[rows]))
        scene.table.linear_velocity[rows] = self.linear - np.cross(self.angular, arm)
        scene.table.angular_velocity[rows] = self.angular


_SOUND = np.repeat([REACH, 2, _TOP_SPEED, _TOP_SPIN], [3, 4, 3, 3])


def _arms(scene: Scene, rows: np.ndarray, quaternion: np.ndarray) -> np.ndarray:
    """Return the vectors from the origins to the centres of mass."""
    return rotations.rotate(quaternion, scene.table.center_of_mass[rows] * scene.world_scale[rows])
