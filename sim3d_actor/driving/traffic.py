"""Puts all of a scenario's actors where they are at one time, as array work."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.driving.actor import DrivingActor
from sim3d_actor.driving.vehicle import Vehicle
from sim3d_actor.paths.playback import Playback
from sim3d_actor.paths.polynomial_pieces import MOMENT
from sim3d_actor.paths.trajectory import (
    ANGLES,
    ANGULAR_VELOCITY,
    CURVATURE,
    ODOMETER,
    POSITION,
    VELOCITY,
    Trajectory,
)
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations


class Trip(NamedTuple):
    scenario: object
    trajectory: Trajectory
    given_at: float  # s; it starts then, or at the actor's first entry if that is later


class Traffic:
    """It holds rows of the scene, and so lasts only until the scene's structure changes."""

    def __init__(self, scene: Scene, actors: Sequence[DrivingActor], trips: Mapping[Actor, Trip]) -> None:
        self.scene, self.version = scene, scene.structure_version
        starts = [
            max(trip.given_at, np.min(getattr(actor, "entry_time", 0))) for actor, trip in trips.items()
        ]
        trajectories = [trip.trajectory for trip in trips.values()]
        self.first_arrival = min(
            (s + t.duration for s, t in zip(starts, trajectories, strict=True)), default=np.inf
        )
        self._playback = Playback([t.pieces for t in trajectories], starts) if trips else None
        self._rows = scene.rows_of(trips)
        self._others = scene.rows_of(actor for actor in actors if actor not in trips)

        self._wheels = _Wheels(scene, list(trips))

        visits = [
            (actor._row, *visit)
            for actor in actors
            for visit in zip(np.ravel(actor.entry_time), np.ravel(actor.exit_time), strict=True)
        ]
        rows, self._entries, self._exits = np.reshape(visits, (-1, 3)).T - [[0], [MOMENT], [MOMENT]]
        self._visitors, self._visitor_of = np.unique(rows.astype(int), return_inverse=True)
        self._changes = np.unique([self._entries, self._exits])
        self._changes_past = -1

    def move_to(self, time: float, stopped: bool = False) -> None:
        if (past := int(self._changes.searchsorted(time, side="right"))) != self._changes_past:
            self._changes_past = past
            present = np.bincount(self._visitor_of, (self._entries <= time) & (time < self._exits)) > 0
            self.scene.set_present(self._visitors[present], True)
            self.scene.set_present(self._visitors[~present], False)
        if self._playback is None:
            return
        values = self._playback.at(time)
        if stopped:
            values[VELOCITY] = values[ANGULAR_VELOCITY] = 0
        angles = values[ANGLES] - 2 * np.pi * np.rint(values[ANGLES] / (2 * np.pi))
        self.scene.drive(
            self._rows, values[POSITION].T, angles.T, values[VELOCITY].T, values[ANGULAR_VELOCITY].T
        )
        self._wheels.turn(values[ODOMETER], values[CURVATURE])

    def coasting(self) -> np.ndarray:
        """Return the rows of actors that have a velocity but no trajectory."""
        table, rows = self.scene.table, self._others
        if len(rows):
            moving = table["linear_velocity"][rows].any(axis=1) | table["angular_velocity"][rows].any(axis=1)
            rows = rows[moving & table["present"][rows] & (table["mobility"][rows] == 0)]
        return rows

    def coast(self, rows: np.ndarray, seconds: float) -> None:
        """Move actors at their velocities, as a world would."""
        state = self.scene.table[rows]
        shift = state["linear_velocity"] * seconds * ~state["location_locked"][:, None]
        turn = state["angular_velocity"] * seconds * ~state["rotation_locked"][:, None]
        turned = rotations.multiply(rotations.from_rotation_vector(turn), state["quaternion"])
        self.scene.drive(rows, state["position"] + shift, rotations.to_euler(turned))


class _Wheels:
    """Those of the vehicles among `actors`. Arrays are wheel × vehicle."""

    def __init__(self, scene: Scene, actors: Sequence[Actor]) -> None:
        vehicles = {index: actor for index, actor in enumerate(actors) if isinstance(actor, Vehicle)}
        self._scene, self._owners = scene, np.array(list(vehicles), dtype=int)
        centers = np.reshape([car._spec.wheel_centers for car in vehicles.values()], (-1, 4, 3)).T.copy()
        self._ahead, self._left, self._rim = centers[0, :2], centers[1, :2], 2 * np.pi * centers[2, 0]
        self._angles = np.zeros_like(centers)
        rows = np.array(
            [[w._row if w._scene is scene else -1 for w in car.wheels] for car in vehicles.values()]
        ).T.ravel()
        self._remaining: Any = slice(None) if (rows >= 0).all() else rows >= 0
        self._rows = rows[self._remaining]

    def turn(self, odometer: np.ndarray, curvature: np.ndarray) -> None:
        if len(self._rows):
            turns, curvature = odometer.take(self._owners) / self._rim, curvature.take(self._owners)
            self._angles[1] = 2 * np.pi * (turns - np.rint(turns))
            # Each front wheel's axle points at the centre of the turn.
            self._angles[2, :2] = np.arctan2(self._ahead * curvature, abs(1 - self._left * curvature))
            angles = self._angles.reshape(3, -1).T[self._remaining]
            self._scene.drive(self._rows, None, angles)
