"""What an actor's read-only properties say of it in the world, each in the actor's own coordinate system."""

import numpy as np

from sim3d_actor.scene import tree
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.velocities import world_velocities
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.coordinates import Quantity


def translation(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return the positions of the origins."""
    return Quantity.LINEAR.from_ros(scene.poses.position[rows], scene.table.coordinate_system[rows])


def rotation(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return roll, pitch and yaw."""
    angles = rotations.to_euler(scene.poses.quaternion[rows])
    return Quantity.ANGULAR.from_ros(angles, scene.table.coordinate_system[rows])


def linear_velocity(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return how fast the origins really move."""
    return Quantity.LINEAR.from_ros(world_velocities(scene, rows).linear, scene.table.coordinate_system[rows])


def angular_velocity(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return how fast the actors really turn."""
    angular = world_velocities(scene, rows).angular
    return Quantity.ANGULAR.from_ros(angular, scene.table.coordinate_system[rows])


def bounds(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return boxes that take in the descendants too, so that a loaded model's holds all its parts."""
    boxes = scene.bounds(rows)
    for index in np.flatnonzero(scene.table.child_rows[rows].astype(bool)):
        branch = tree.branch(scene, rows[index])
        parts = scene.bounds(branch[scene.table.has_shape[branch]])
        if len(parts):
            boxes[index] = parts[:, 0].min(axis=0), parts[:, 1].max(axis=0)
    in_own_axes = Quantity.LINEAR.from_ros(boxes, scene.table.coordinate_system[rows, None])
    return np.sort(in_own_axes, axis=1)
