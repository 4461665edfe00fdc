"""How rows really move through the world, whatever moves them. Every report of a velocity comes from here."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene import placement
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.table import gathered
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.vectors import dots
from sim3d_actor.validation.numbers import TINY


class Velocities(NamedTuple):
    """One row each, in the world's ROS axes."""

    linear: np.ndarray  # m/s, of the origin
    angular: np.ndarray  # rad/s


def world_velocities(scene: Scene, rows: np.ndarray) -> Velocities:
    """Return each row's own velocity, plus what it gets from the ancestors that carry it."""
    table = scene.table
    forest = scene.forest
    is_carried = rows[:0] if forest.is_flat else (table.parent[rows] >= 0) & ~table.is_free[rows]
    has_carried = bool(np.count_nonzero(is_carried))
    involved = np.arange(len(table)) if has_carried else rows
    linear, angular = own = _own_velocities(scene, involved)
    streamed = _add_streams(scene, involved, own)
    if not has_carried:
        return own

    # Velocities that are all taken at one point simply add up.
    position = scene.poses.position
    at_origin = forest.accumulate(linear - np.cross(angular, position), np.add)[rows]
    total_angular = forest.accumulate(angular, np.add)[rows]
    total_linear = at_origin + np.cross(total_angular, position[rows])
    is_rolling = (table.kind[rows] == Kind.WHEEL) & is_carried & ~np.isin(rows, streamed)
    if is_rolling.any():
        total_angular[is_rolling] += _rolling(scene, rows[is_rolling], total_linear[is_rolling])
    return Velocities(np.where(is_carried[:, None], total_linear, linear[rows]), total_angular)


def given_velocities(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return what rows get from their ancestors and from written poses: linear and angular, side by side."""
    return np.hstack(world_velocities(scene, rows)) - np.hstack(_own_velocities(scene, rows))


def _add_streams(scene: Scene, rows: np.ndarray, own: Velocities) -> np.ndarray:
    """Add what streams of written poses give, and return the indices of the rows that have one."""
    if scene.streams is None:
        return rows[:0]
    indices, shifts = scene.streams.velocities(rows)
    if not len(indices):
        return indices
    table = scene.table
    moved = rows[indices]
    is_over = ~table.has_stepped[moved] | table.is_following[moved]  # since the stream's last message
    if np.count_nonzero(is_over):
        shifts[is_over] = 0
    linear, angular = shifts[:, :3], shifts[:, 3:]
    if not scene.forest.is_flat:
        frames = placement.parent_frames(scene, moved)
        linear = rotations.rotate(frames.quaternion, linear * frames.scale)
        angular = rotations.rotate(frames.quaternion, angular)
    placement.scatter(own.linear, indices, own.linear.take(indices, 0) + linear)
    placement.scatter(own.angular, indices, own.angular.take(indices, 0) + angular)
    return indices


def _own_velocities(scene: Scene, rows: np.ndarray) -> Velocities:
    """A belt's velocity moves only its surface, and a static actor's nothing at all."""
    table = scene.table
    linear = gathered(table.linear_velocity, rows)
    angular = gathered(table.angular_velocity, rows)
    if not (np.count_nonzero(linear) or np.count_nonzero(angular)):
        return Velocities(linear, angular)
    is_unhindered = table.is_free[rows] | table.is_following[rows]
    is_movable = ~table.is_static[rows]
    shifts = is_unhindered | (is_movable & ~table.location_locked[rows])
    turns = is_unhindered | (is_movable & ~table.rotation_locked[rows])
    return Velocities(linear * shifts[:, None], angular * turns[:, None])


def _rolling(scene: Scene, wheels: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """Return the angular velocities of wheels that roll along. A wheel's height is its radius."""
    axes = rotations.to_matrix(placement.parent_frames(scene, wheels).quaternion)
    radius = np.maximum(scene.table.position[wheels, 2], TINY)
    return axes[:, :, 1] * (dots(linear, axes[:, :, 0]) / radius)[:, None]
