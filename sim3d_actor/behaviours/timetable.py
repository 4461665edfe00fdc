"""Lets actors enter and leave at their times."""

import numpy as np

from sim3d_actor.paths.polynomial_pieces import MOMENT
from sim3d_actor.scene import tree
from sim3d_actor.scene.behaviour import Behaviour, Step
from sim3d_actor.scene.scene import Scene


class Timetable(Behaviour):
    """Keeps each row that has visits present from each entry until its exit."""

    def attach(self, scene: Scene) -> None:
        """Start to serve a scene."""
        self._scene = scene
        self._version = -1
        self._changes_past = -1

    def before_step(self, step: Step) -> None:
        """Make present those that are due at the step's end."""
        self.show(step.end)

    def reset(self) -> None:
        """Make present those that are due at time 0."""
        self.show(0.0)

    def show(self, time: float) -> None:
        """Make present those that are due at a time, and no others."""
        if self._version != self._scene.schedule_version:
            self._list_visits()
        if not len(self._rows):
            return
        changes_past = int(self._changes.searchsorted(time, side="right"))
        if changes_past != self._changes_past:
            self._changes_past = changes_past
            is_visit_on = (self._entries <= time) & (time < self._exits)
            is_due = np.bincount(self._index_of_visit, is_visit_on) > 0
            tree.set_present(self._scene, self._rows[is_due], True)
            tree.set_present(self._scene, self._rows[~is_due], False)

    def _list_visits(self) -> None:
        table = self._scene.table
        self._version = self._scene.schedule_version
        self._rows = np.flatnonzero([visits is not None for visits in table.visits.tolist()])
        if not len(self._rows):
            return
        visits = table.visits[self._rows]
        self._index_of_visit = np.repeat(np.arange(len(visits)), [len(each) for each in visits])
        times = np.concatenate(visits) + table.clock_zero[self._rows[self._index_of_visit], None] - MOMENT
        self._entries, self._exits = times.T
        self._changes = np.unique(times)
        self._changes_past = -1
