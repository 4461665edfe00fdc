"""What a scenario alone goes back to when it restarts."""

import numpy as np

from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.scene import Entity, Scene

_MOTION = ("position", "quaternion", "angles", "linear_velocity", "angular_velocity")


class StartingStates:
    """The pose and velocity that each actor had before its first step. All else stays as it was last set."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._version = -1
        self._known: set[Entity] = set()
        self._batches: list[tuple[list[Entity], np.ndarray]] = []

    def note(self) -> None:
        """Remember the actors that are new. Call it before each step."""
        scene = self._scene
        if self._version != scene.structure_version:
            self._version = scene.structure_version
            new = [entity for entity in scene.by_name.values() if entity not in self._known]
            self._known.update(new)
            self._batches.append((new, scene.table.records[scene.rows_of(new)]))

    def restore(self) -> None:
        """Put the actors back, and let their trips count from time 0."""
        scene = self._scene
        table = scene.table
        for entities, records in self._batches:
            is_here = np.array([entity.scene is scene for entity in entities], dtype=bool)
            rows = scene.rows_of(entity for entity in entities if entity.scene is scene)
            has_same_parent = table.parent[rows] == records["parent"][is_here]
            for name in _MOTION:
                table.column(name)[rows[has_same_parent]] = records[name][is_here][has_same_parent]
        for row in np.flatnonzero(table.is_following).tolist():
            table.trip[row] = table.trip[row]._replace(given_at=0.0)
        table.clock_zero[:] = 0
        table.has_stepped[:] = False
        scene.structure_changed()
        scene.mark_changed(np.arange(len(table)), Change.BODY)
        self._known.clear()
        self._batches.clear()
