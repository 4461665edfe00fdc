"""Scripted motion over one step: where each actor starts, where it ends, and whether it jumped."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene import placement, tree
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.extents import reach
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.snapshot import PoseSnapshot
from sim3d_actor.scene.streams import NEAR, PoseStreams, Writes
from sim3d_actor.scene.velocities import given_velocities
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import lengths


class Sweep(NamedTuple):
    """Steady motion through one step, in world axes."""

    start: Poses
    linear: np.ndarray  # m/s
    angular: np.ndarray  # rad/s

    def at(self, indices: np.ndarray) -> "Sweep":
        """Return the sweeps at these places."""
        return Sweep(self.start.at(indices), self.linear[indices], self.angular[indices])

    def after(self, seconds: np.ndarray | float) -> Poses:
        """Return the poses at one time, or one time per row, from the step's start."""
        seconds = np.reshape(seconds, (-1, 1))
        turn = rotations.from_rotation_vector(self.angular * seconds)
        position, quaternion, scale = self.start
        return Poses(position + self.linear * seconds, rotations.multiply(turn, quaternion), scale)


class Motion:
    """Moves what has a velocity, and remembers the poses at both ends of the step.

    Attributes:
        velocity_written: For each row, whether the user set its velocity before this step.
        handed_over: What went to physics in this step, or came back from it.
        arrived: What is present only from the end of this step on.
    """

    def __init__(self, scene: Scene, sample_time: float) -> None:
        self.scene = scene
        self.sample_time = sample_time
        self._streams = scene.streams = PoseStreams(scene)
        self.velocity_written = self._pose_writes = self._none_written = np.zeros(0, dtype=bool)
        self.handed_over: list[Entity] = []
        self.arrived: set[Entity] = set()
        self._changed = scene.watch(Change.BODY)
        self._start = self._end = scene.snapshot
        self._with_velocity = np.zeros(0, dtype=int)
        self._has_teleports = False

    def begin(self) -> None:
        """Start a step: take in the user's writes, and move what has a velocity."""
        self._start = self._end
        self.handed_over = []
        self.arrived = set()
        self._streams.begin_step(self.sample_time)
        self._take_writes()
        if self._changed:
            self._take_changes()
        if self._has_teleports:
            self._forget_teleports()
        if len(self._with_velocity):
            self._integrate()
        self.end()

    def end(self) -> None:
        """Take the poses as they are now for the step's last."""
        self._end = self.scene.snapshot

    def take_for_jumps(self, rows: list[int]) -> None:
        """Let rows that Gazebo has put elsewhere in this step sweep through nothing."""
        is_placed = np.zeros(len(self.scene.table), dtype=bool)
        is_placed[rows] = True
        self._start_in_place(self.inherited(is_placed))

    @property
    def pose_written(self) -> np.ndarray:
        """For each row, whether the user set its pose before this step."""
        return self._pose_writes > 0

    @property
    def end_poses(self) -> Poses:
        """Where the sweeps of this step end."""
        return self._end.in_world

    def inherited(self, flags: np.ndarray) -> np.ndarray:
        """Return a flag for every row, which is also set for each that moves with a flagged one."""
        every_row = np.zeros(len(self.scene.table), dtype=bool)
        every_row[: len(flags)] = flags
        return self.scene.forest.accumulate(every_row, np.logical_or)

    def sweep(self, rows: np.ndarray) -> Sweep:
        """Return how `rows` move in this step. Before physics has run, free bodies stand still."""
        start = self._start.in_world.at(rows)
        end = self._end.in_world.at(rows)
        sweep = Sweep(Poses(start.position, start.quaternion, end.scale), *self._velocities(start, end))
        if not np.count_nonzero(self._pose_writes):
            return sweep
        speed = lengths(sweep.linear) + reach(self.scene, rows) * lengths(sweep.angular)
        if (speed * self.sample_time <= NEAR).all():
            return sweep
        return self._sweep_between(start, end, self.inherited(self._streams.jumps())[rows])

    def collider_sweep(self, rows: np.ndarray) -> Sweep:
        """Return how the colliders of `rows` move in this step. They follow written poses steadily."""
        start = self._start.in_world.at(rows)
        end = self._end.in_world.at(rows)
        lagging, at_start, at_end = self._streams.lags()
        if len(lagging):
            start = self._lagging(start, rows, lagging, at_start)
            end = self._lagging(end, rows, lagging, at_end)
        jumps = self._streams.jumps(of_colliders=True)
        return self._sweep_between(start, end, self.inherited(jumps)[rows] if jumps.any() else jumps[:0])

    def furthest_travel(self, rows: np.ndarray) -> np.ndarray:
        """Return a bound on how far each origin sweeps in this step, at less cost than `sweep`."""
        start = self._start.in_world.position.take(rows, 0)
        travel = lengths(self._end.in_world.position.take(rows, 0) - start)
        may_have_jumped = travel > NEAR
        if may_have_jumped.any():
            travel[may_have_jumped] = lengths(self.sweep(rows[may_have_jumped]).linear) * self.sample_time
        return travel

    def was_written(self, rows: np.ndarray) -> np.ndarray:
        """Tell which of `rows`, which may be newer than this step, the user has posed for it."""
        every_row = np.zeros(len(self.scene.table), dtype=bool)
        every_row[: len(self._pose_writes)] = self._pose_writes
        return every_row[rows]

    def _sweep_between(self, start: Poses, end: Poses, has_jumped: np.ndarray) -> Sweep:
        if has_jumped.any():
            start.position[has_jumped] = end.position[has_jumped]
            start.quaternion[has_jumped] = end.quaternion[has_jumped]
        return Sweep(Poses(start.position, start.quaternion, end.scale), *self._velocities(start, end))

    def _lagging(self, poses: Poses, rows: np.ndarray, lagging: np.ndarray, lags: np.ndarray) -> Poses:
        """Return `poses` of `rows`, moved as far as the lags of themselves and their ancestors take them."""
        position, quaternion, scale = self._end.as_stored
        position = position.copy()
        quaternion = quaternion.copy()
        position[lagging] -= lags[:, :3]
        back = rotations.from_rotation_vector(-lags[:, 3:])
        quaternion[lagging] = rotations.multiply(back, quaternion[lagging])
        behind = self.scene.forest.world_poses(position, quaternion, scale).at(rows)
        now = self._end.in_world.at(rows)
        turn = rotations.multiply(behind.quaternion, rotations.inverse(now.quaternion))
        shifted = poses.position + (behind.position - now.position)
        return Poses(shifted, rotations.multiply(turn, poses.quaternion), poses.scale)

    def _velocities(self, start: Poses, end: Poses) -> tuple[np.ndarray, np.ndarray]:
        turn = rotations.multiply(end.quaternion, rotations.inverse(start.quaternion))
        rate = 1 / self.sample_time
        return (end.position - start.position) * rate, rotations.to_rotation_vector(turn) * rate

    def _take_writes(self) -> None:
        scene = self.scene
        table = scene.table
        if len(self._none_written) != len(table):
            self._none_written = np.zeros(len(table), dtype=bool)
        self._pose_writes = self.velocity_written = self._none_written
        if scene.has_written_velocities:
            scene.has_written_velocities = False
            self.velocity_written = table.velocity_written.copy()
            table.velocity_written[:] = False
            self._find_velocities()
        if scene.has_written_poses:
            scene.has_written_poses = False
            self._take_poses()

    def _take_poses(self) -> None:
        scene = self.scene
        table = scene.table
        self._pose_writes = counts = table.pose_writes.copy()
        table.pose_writes.fill(0)
        before = self._start.as_stored
        is_teleported = table.was_teleported
        if scene.has_free_rows:
            is_teleported = is_teleported | (self.pose_written & table.is_free)
        self._has_teleports = bool(np.count_nonzero(is_teleported))
        if self._has_teleports:
            counts = counts * ~is_teleported
            self._start_in_place(self.inherited(is_teleported))
        if self._changed:  # a new row has no pose before
            counts = counts * table.has_stepped
        self._streams.note(Writes(counts, before, scene.snapshot.as_stored, self._with_velocity))

    def _forget_teleports(self) -> None:
        table = self.scene.table
        self._has_teleports = False
        self._streams.end(np.flatnonzero(table.was_teleported))
        table.was_teleported[:] = False
        table.carried_velocity[:] = np.nan

    def _take_changes(self) -> None:
        """Hand rows to physics or take them back, as their properties ask, and welcome new ones."""
        scene = self.scene
        table = scene.table
        rows = scene.rows_of(entity for entity in self._changed if entity.scene is scene)
        rows = rows[table.is_present[rows] & ~table.is_foreign[rows]]
        should_be_free = table.physics[rows] & ~table.is_static[rows] & scene.is_in_gazebo
        switched = rows[should_be_free != table.is_free[rows]]
        if len(switched):
            self._hand_over_velocities(
                switched[table.has_stepped[switched] & ~self.velocity_written[switched]]
            )
            placement.toggle_freedom(scene, switched)
            self._streams.end(switched)
            scene.mark_changed(tree.branches(scene, switched), Change.BODY)
            self.handed_over = scene.at(tree.branches(scene, switched[table.has_stepped[switched]]))
        self._changed.clear()

        is_new = ~table.has_stepped
        self._start_in_place(is_new)
        self._streams.end(np.flatnonzero(is_new))
        self._pose_writes = self._pose_writes * (~is_new | table.is_foreign)
        self.arrived = set(scene.at(np.flatnonzero(table.just_arrived)))
        table.has_stepped[:] = table.is_present
        table.just_arrived[:] = False
        self._find_velocities()

    def _hand_over_velocities(self, rows: np.ndarray) -> None:
        """What is let go keeps the velocity of what has moved it, and what is picked up stops."""
        table = self.scene.table
        given = table.carried_velocity[rows]
        given = np.where(np.isnan(given), given_velocities(self.scene, rows), given)
        given[table.is_free[rows]] = 0
        table.linear_velocity[rows] += given[:, :3]
        table.angular_velocity[rows] += given[:, 3:]
        table.is_coasting[rows] = table.is_free[rows]
        tree.stop_coasting(self.scene, rows)

    def _start_in_place(self, is_placed: np.ndarray) -> None:
        """Let new and teleported rows start the step where they are now."""
        past = self._start.in_world
        now = self.scene.poses
        patched = Poses(now.position.copy(), now.quaternion.copy(), now.scale)
        kept = np.flatnonzero(~is_placed[: len(past.position)])
        patched.position[kept] = past.position[kept]
        patched.quaternion[kept] = past.quaternion[kept]
        self._start = PoseSnapshot(patched)

    def _find_velocities(self) -> None:
        table = self.scene.table
        has_velocity = table.linear_velocity.any(axis=1) | table.angular_velocity.any(axis=1)
        is_scripted = table.is_present & ~(table.is_free | table.is_static | table.is_following)
        self._with_velocity = np.flatnonzero(has_velocity & is_scripted)

    def _integrate(self) -> None:
        scene = self.scene
        table = scene.table
        rows = self._with_velocity
        seconds = self.sample_time * ~table.is_following[rows, None]
        shift = table.linear_velocity[rows] * seconds * ~table.location_locked[rows, None]
        turn = table.angular_velocity[rows] * seconds * ~table.rotation_locked[rows, None]
        if not (np.count_nonzero(shift) or np.count_nonzero(turn)):
            return
        if (table.parent[rows] >= 0).any():
            frames = placement.parent_frames(scene, rows)
            world_to_parent = rotations.inverse(frames.quaternion)
            shift = rotations.rotate(world_to_parent, shift) / frames.scale
            turn = rotations.rotate(world_to_parent, turn)
        table.position[rows] += shift
        turning = np.flatnonzero(lengths(turn))
        if len(turning):
            rows = rows[turning]
            turned = rotations.multiply(rotations.from_rotation_vector(turn[turning]), table.quaternion[rows])
            table.quaternion[rows] = turned / lengths(turned)[:, None]
            table.angles[rows] = np.nan
        scene.poses_changed()
