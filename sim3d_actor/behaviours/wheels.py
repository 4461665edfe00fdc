"""Rolls and steers vehicles' wheels. A wheel's pitch is its spin, and its yaw its steering."""

from collections.abc import Sequence

import numpy as np

from sim3d_actor.scene import placement
from sim3d_actor.scene.behaviour import Behaviour, Step
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.velocities import world_velocities
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.vectors import dots, lengths
from sim3d_actor.validation.numbers import TINY

_CRAWL = 0.05  # m/s; slower than this, motion says nothing of the steering


class Wheels:
    """The wheels of those among some rows that have any. It lasts until the scene's schedule changes.

    Attributes:
        rows: Of the wheels.
        owners: For each wheel, the index of its vehicle among the rows given.
    """

    def __init__(self, scene: Scene, vehicles: np.ndarray) -> None:
        self._scene = scene
        table = scene.table
        index_of_row = np.full(len(table) + 1, -1)  # the last stands for no parent
        index_of_row[vehicles] = range(len(vehicles))
        wheels = np.flatnonzero((table.kind == Kind.WHEEL) & ~table.is_free)
        self.rows = wheels[index_of_row[table.parent[wheels]] >= 0]
        self.owners = index_of_row[table.parent[self.rows]]
        ahead, left, height = table.position[self.rows].T
        self._rim = 2 * np.pi * np.maximum(height, TINY)
        self._steered = np.flatnonzero(ahead > 0)
        self._steered_owners = self.owners[self._steered]
        self._ahead = ahead[self._steered]
        self._left = left[self._steered]
        self._angles = np.zeros((3, len(self.rows)))

    def turn_to(self, odometer: np.ndarray, curvature: np.ndarray) -> None:
        """Set the wheels by each vehicle's metres driven, and by the curvature of its path (1/m)."""
        if len(self.rows):
            self._set_spin(odometer.take(self.owners) / self._rim)
            self._angles[2, self._steered] = self._steering(curvature)
            table = self._scene.table
            placement.scatter(table.angles, self.rows, self._angles.T)
            placement.scatter(table.quaternion, self.rows, rotations.from_pitch_and_yaw(self._angles[1:].T))
            self._scene.poses_changed()

    def turn_by(self, distance: np.ndarray, curvature: np.ndarray, is_moved: np.ndarray) -> None:
        """Roll the wheels of some vehicles on. Where the curvature is NaN, the steering stays."""
        self._angles[:] = placement.local_angles(self._scene, self.rows).T
        self._set_spin(self._angles[1] / (2 * np.pi) + distance.take(self.owners) / self._rim)
        steering = self._steering(curvature)
        is_known = ~np.isnan(steering)
        self._angles[2, self._steered[is_known]] = steering[is_known]
        chosen = is_moved.take(self.owners)
        placement.store(self._scene, self.rows[chosen], None, self._angles.T[chosen])

    def _set_spin(self, turns: np.ndarray) -> None:
        self._angles[1] = 2 * np.pi * (turns - np.rint(turns))

    def _steering(self, curvature: np.ndarray) -> np.ndarray:
        """Each front wheel's axle points at the centre of the turn, as in Ackermann's geometry."""
        curvature = curvature.take(self._steered_owners)
        return np.arctan2(self._ahead * curvature, abs(1 - self._left * curvature))


class Rolling(Behaviour):
    """Turns the wheels of vehicles that are on no trajectory, by how those really move."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion

    def attach(self, scene: Scene) -> None:
        """Start to serve a scene."""
        self._scene = scene
        self._version = -1

    def after_step(self, step: Step, events: Sequence[object]) -> None:
        """Roll them on by the step's distance. Wheels that the user has posed for this step stay so."""
        scene = self._scene
        if self._version != scene.schedule_version:
            self._version = scene.schedule_version
            table = scene.table
            self._vehicles = np.flatnonzero(
                (table.kind == Kind.VEHICLE) & (table.is_free | ~table.is_following)
            )
            self._wheels = Wheels(scene, self._vehicles) if len(self._vehicles) else None
        if self._wheels is None:
            return

        linear, angular = world_velocities(scene, self._vehicles)
        is_moved = lengths(linear) > 0
        is_moved[self._wheels.owners[self._motion.was_written(self._wheels.rows)]] = False
        if is_moved.any():
            axes = rotations.to_matrix(scene.poses.quaternion[self._vehicles])
            speed = dots(linear, axes[:, :, 0])
            curvature = dots(angular, axes[:, :, 2]) / np.where(abs(speed) > _CRAWL, speed, np.nan)
            self._wheels.turn_by(speed * (step.end - step.start), curvature, is_moved)
