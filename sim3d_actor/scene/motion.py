"""Scripted motion over one step: where each actor starts, where it ends, and whether it jumped."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene import placement
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses

# A written pose is a teleport, and sweeps through nothing, if reaching it would take
SUDDEN_SPEED = 5.0  # m/s more than 1.5 times the speed of the step before,
TOP_SPEED = 100.0  # or more m/s than this.


class Sweep(NamedTuple):
    """Steady motion through one step, in world axes."""

    start: Poses
    linear: np.ndarray  # m/s
    angular: np.ndarray  # rad/s

    def at(self, rows: np.ndarray) -> "Sweep":
        return Sweep(self.start.at(rows), self.linear[rows], self.angular[rows])

    def after(self, seconds: np.ndarray | float) -> Poses:
        """Return the poses at one time, or one time per row, from the step's start."""
        seconds = np.reshape(seconds, (-1, 1))
        turn = rotations.from_rotation_vector(self.angular * seconds)
        position, quaternion, scale = self.start
        return Poses(position + self.linear * seconds, rotations.multiply(turn, quaternion), scale)


class Motion:
    def __init__(self, scene: Scene, sample_time: float) -> None:
        self.scene, self.sample_time = scene, sample_time
        self._changed = scene.watch(Change.BODY)
        self._earlier = self._start = self._end = scene.poses
        self.written = self.pushed = np.zeros(0, dtype=bool)  # by the user, before this step
        self.handed_over: list[Actor] = []  # to physics or from it, in this step
        self.arrived: set[Actor] = set()  # at the end of this step

    def begin(self) -> None:
        """Start a step: take in the user's writes, and move what has a velocity."""
        scene, table = self.scene, self.scene.table
        self._earlier, self._start = self._start, self._end
        self.written, self.pushed = table["written"].copy(), table["pushed"].copy()
        table["written"] = table["pushed"] = False
        self.handed_over, self.arrived = [], set()
        if self._changed:
            rows = placement.update_freedom(scene, scene.rows_of(a for a in self._changed if not a.removed))
            self.handed_over = scene.at(scene.branches(rows[table["settled"][rows]]))
            self._changed.clear()
            self._start_in_place(np.flatnonzero(~table["settled"]))
            self.arrived = set(scene.at(np.flatnonzero(table["arrived"])))
            table["settled"], table["arrived"] = table["present"], False
        if scene.has_free_rows and np.count_nonzero(self.written & table["free"]):
            self._start_in_place(np.flatnonzero(self.inherited(self.written & table["free"])))
        self._integrate()
        self.end()

    def end(self) -> None:
        """Take the poses as they are now for the step's last."""
        self._end = self.scene.poses

    def inherited(self, flags: np.ndarray) -> np.ndarray:
        """Return `flags`, also set for each actor that moves with a flagged one."""
        every_row = np.zeros(len(self.scene.table), dtype=bool)
        every_row[: len(flags)] = flags
        return self.scene.forest.accumulate(every_row, np.logical_or)

    def sweep(self, rows: np.ndarray) -> Sweep:
        """Return how `rows` move in this step. Before physics has run, free bodies stand still."""
        start, end = self._start.at(rows), self._end.at(rows)
        linear, angular = self._velocities(start, end)
        written = self.inherited(self.written & ~self.scene.table["free"][: len(self.written)])[rows]
        if written.any():
            reach = self.reach(rows)
            speed = rotations.lengths(linear) + reach * rotations.lengths(angular)
            if (written := written & (speed > SUDDEN_SPEED)).any():
                linear_before, angular_before = self.velocities_before(rows)
                before = rotations.lengths(linear_before) + reach * rotations.lengths(angular_before)
                jumped = written & ((speed > SUDDEN_SPEED + 1.5 * before) | (speed > TOP_SPEED))
                start.position[jumped] = end.position[jumped]
                start.quaternion[jumped] = end.quaternion[jumped]
                linear[jumped] = angular[jumped] = 0
        return Sweep(Poses(start.position, start.quaternion, end.scale), linear, angular)

    def furthest_travel(self, rows: np.ndarray) -> np.ndarray:
        """Return a bound on how far each origin sweeps in this step, at less cost than `sweep`."""
        travel = rotations.lengths(self._end.position.take(rows, 0) - self._start.position.take(rows, 0))
        if (far := travel > SUDDEN_SPEED * self.sample_time).any():  # a teleport sweeps nothing
            travel[far] = rotations.lengths(self.sweep(rows[far]).linear) * self.sample_time
        return travel

    def true_velocities(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how fast actors really move through the world, whatever moves them."""
        table = self.scene.table
        free, movable = table["free"][rows], table["mobility"][rows] == 0
        linear = table["linear_velocity"][rows] * (free | movable & ~table["location_locked"][rows])[:, None]
        angular = (
            table["angular_velocity"][rows] * (free | movable & ~table["rotation_locked"][rows])[:, None]
        )
        moved = (table["parent"][rows] >= 0) | self.inherited(self.written)[rows]
        if len(measured := np.flatnonzero(moved & ~free & table["settled"][rows])):
            _, linear[measured], angular[measured] = self.sweep(rows[measured])
        return linear, angular

    def velocities_before(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._velocities(self._earlier.at(rows), self._start.at(rows))

    def reach(self, rows: np.ndarray) -> np.ndarray:
        """Return the radius around each origin that holds the actor's own shape."""
        bounds = self.scene.table["local_bounds"][rows]
        return rotations.lengths(np.maximum(-bounds[:, 0], bounds[:, 1]) * self._end.scale[rows])

    def _velocities(self, start: Poses, end: Poses) -> tuple[np.ndarray, np.ndarray]:
        turn = rotations.multiply(end.quaternion, rotations.inverse(start.quaternion))
        rate = 1 / self.sample_time
        return (end.position - start.position) * rate, rotations.to_rotation_vector(turn) * rate

    def _start_in_place(self, rows: np.ndarray) -> None:
        """Give new and teleported rows a past in which they stood where they are now."""

        def patched(past: Poses) -> Poses:
            result = Poses(*(array.copy() for array in self.scene.poses))
            kept = np.delete(np.arange(len(result.position)), rows)
            kept = kept[kept < len(past.position)]
            result.position[kept], result.quaternion[kept] = past.position[kept], past.quaternion[kept]
            return result

        self._earlier, self._start = patched(self._earlier), patched(self._start)

    def _integrate(self) -> None:
        scene, table = self.scene, self.scene.table
        linear, angular = table["linear_velocity"], table["angular_velocity"]
        if not (np.count_nonzero(linear) or np.count_nonzero(angular) or np.count_nonzero(table["driven"])):
            return
        scripted = table["present"] & ~table["free"] & ~table["driven"] & (table["mobility"] == 0)
        table["driven"] = False
        linear = linear * (scripted & ~table["location_locked"])[:, None]
        angular = angular * (scripted & ~table["rotation_locked"])[:, None]
        if not len(rows := np.flatnonzero(np.einsum("ni->n", abs(linear) + abs(angular)))):
            return
        shift, turn = linear[rows] * self.sample_time, angular[rows] * self.sample_time
        if (table["parent"][rows] >= 0).any():
            frames = placement.parent_frames(scene, rows)
            back = rotations.inverse(frames.quaternion)
            shift, turn = rotations.rotate(back, shift) / frames.scale, rotations.rotate(back, turn)
        table["position"][rows] += shift
        if len(turning := np.flatnonzero(rotations.lengths(turn))):
            rows = rows[turning]
            turned = rotations.multiply(
                rotations.from_rotation_vector(turn[turning]), table["quaternion"][rows]
            )
            table["quaternion"][rows] = turned / rotations.lengths(turned)[:, None]
            table["angles"][rows] = np.nan
        scene.moved()
