"""Moves every actor that is on a trip, in one array operation."""

import numpy as np

from sim3d_actor.behaviours.wheels import Wheels
from sim3d_actor.paths import trajectory as channels
from sim3d_actor.paths.playback import Playback
from sim3d_actor.paths.polynomial_pieces import MOMENT
from sim3d_actor.scene import trips
from sim3d_actor.scene.behaviour import Behaviour, Step
from sim3d_actor.scene.scene import Scene


class Following(Behaviour):
    """Puts each row where its trajectory is at the time. Free bodies are left to physics."""

    def attach(self, scene: Scene) -> None:
        """Start to serve a scene."""
        self._scene = scene
        self._version = -1

    def before_step(self, step: Step) -> None:
        """Put the rows where they are at the step's end."""
        self.show(step.end)

    def reset(self) -> None:
        """Put the rows where they are at time 0."""
        self.show(0.0)

    def show(self, time: float) -> None:
        """Put the rows where they are at a time. One whose clock has halted stands still."""
        self._refresh()
        if self._playback is None:
            return
        if time <= self._first_halt + MOMENT:
            values = self._playback.at(time)
        else:
            values = self._playback.at(np.minimum(time, self._halts))
            has_halted = time > self._halts + MOMENT
            values[channels.VELOCITY, has_halted] = 0
            values[channels.ANGULAR_VELOCITY, has_halted] = 0
        trips.place_on_path(self._scene, self._rows, values, self._have_parents)
        self._wheels.turn_to(values[channels.ODOMETER], values[channels.CURVATURE])

    def _refresh(self) -> None:
        scene = self._scene
        if self._version == scene.schedule_version:
            return
        self._version = scene.schedule_version
        table = scene.table
        rows = np.flatnonzero(table.is_following & ~table.is_free)
        trajectories = [trip.trajectory for trip in table.trip[rows]]
        departures = table.clock_zero[rows] + [trips.departure(scene, row) for row in rows.tolist()]
        self._rows = rows
        self._playback = None
        if len(rows):
            self._playback = Playback([trajectory.pieces for trajectory in trajectories], departures)
            self._halts = table.clock_zero[rows] + table.clock_stop[rows]
            self._first_halt = float(self._halts.min())
            self._have_parents = bool((table.parent[rows] >= 0).any())
            self._wheels = Wheels(scene, rows)
