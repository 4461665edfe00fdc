"""Scripted motion over one step: where each actor starts, where it ends, and whether it jumped."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene import placement, tree
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.snapshot import PoseSnapshot
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import lengths

# A written pose is a teleport, and sweeps through nothing, if reaching it would take
SUDDEN_SPEED = 5.0  # m/s more than 1.5 times the speed of the step before,
TOP_SPEED = 100.0  # or more m/s than this.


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
        pose_written: For each row, whether the user set its pose before this step.
        velocity_written: Likewise its velocity.
        handed_over: What went to physics in this step, or came back from it.
        arrived: What is present only from the end of this step on.
    """

    def __init__(self, scene: Scene, sample_time: float) -> None:
        self.scene = scene
        self.sample_time = sample_time
        scene.motion = self
        self.pose_written = np.zeros(0, dtype=bool)
        self.velocity_written = self.pose_written
        self.handed_over: list[Entity] = []
        self.arrived: set[Entity] = set()
        self._changed = scene.watch(Change.BODY)
        self._earlier = self._start = self._end = scene.snapshot
        self._with_velocity = np.zeros(0, dtype=int)

    def begin(self) -> None:
        """Start a step: take in the user's writes, and move what has a velocity."""
        self._earlier = self._start
        self._start = self._end
        self.handed_over = []
        self.arrived = set()
        self._take_writes()
        if self._changed:
            self._take_changes()
        if len(self._with_velocity):
            self._integrate()
        self.end()

    def end(self) -> None:
        """Take the poses as they are now for the step's last."""
        self._end = self.scene.snapshot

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
        return self._sweep(rows)[0]

    def furthest_travel(self, rows: np.ndarray) -> np.ndarray:
        """Return a bound on how far each origin sweeps in this step, at less cost than `sweep`."""
        start = self._start.in_world.position.take(rows, 0)
        travel = lengths(self._end.in_world.position.take(rows, 0) - start)
        may_have_jumped = travel > SUDDEN_SPEED * self.sample_time
        if may_have_jumped.any():
            travel[may_have_jumped] = lengths(self.sweep(rows[may_have_jumped]).linear) * self.sample_time
        return travel

    def was_written(self, rows: np.ndarray) -> np.ndarray:
        """Tell which of `rows`, which may be newer than this step, the user has posed for it."""
        every_row = np.zeros(len(self.scene.table), dtype=bool)
        every_row[: len(self.pose_written)] = self.pose_written
        return every_row[rows]

    def written_velocities(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the indices in `rows` of those that written poses have moved, and their velocities."""
        table = self.scene.table
        is_measured = self.was_written(rows) & table.has_stepped[rows]
        is_measured &= ~(table.is_free[rows] | table.is_following[rows] | table.velocity_written[rows])
        [indices] = is_measured.nonzero()
        if not len(indices):
            return indices, np.zeros((0, 3)), np.zeros((0, 3))
        sweep, has_jumped = self._sweep(rows[indices])
        return indices[~has_jumped], sweep.linear[~has_jumped], sweep.angular[~has_jumped]

    def velocities_before(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean linear and angular velocity over the step before this one."""
        return self._velocities(self._earlier.in_world.at(rows), self._start.in_world.at(rows))

    def reach(self, rows: np.ndarray) -> np.ndarray:
        """Return the radius around each origin that holds the actor's own shape."""
        bounds = self.scene.table.local_bounds[rows]
        furthest_corner = np.maximum(-bounds[:, 0], bounds[:, 1])
        return lengths(furthest_corner * self._end.in_world.scale[rows])

    def _sweep(self, rows: np.ndarray) -> tuple[Sweep, np.ndarray]:
        """Return the sweeps, and whether each row has jumped instead."""
        start = self._start.in_world.at(rows)
        end = self._end.in_world.at(rows)
        linear, angular = self._velocities(start, end)
        is_free = self.scene.table.is_free[: len(self.pose_written)]
        has_jumped = self.inherited(self.pose_written & ~is_free)[rows]
        if has_jumped.any():
            reach = self.reach(rows)
            speed = lengths(linear) + reach * lengths(angular)
            has_jumped &= speed > SUDDEN_SPEED
            if has_jumped.any():
                linear_before, angular_before = self.velocities_before(rows)
                speed_before = lengths(linear_before) + reach * lengths(angular_before)
                has_jumped &= (speed > SUDDEN_SPEED + 1.5 * speed_before) | (speed > TOP_SPEED)
                start.position[has_jumped] = end.position[has_jumped]
                start.quaternion[has_jumped] = end.quaternion[has_jumped]
                linear[has_jumped] = 0
                angular[has_jumped] = 0
        return Sweep(Poses(start.position, start.quaternion, end.scale), linear, angular), has_jumped

    def _velocities(self, start: Poses, end: Poses) -> tuple[np.ndarray, np.ndarray]:
        turn = rotations.multiply(end.quaternion, rotations.inverse(start.quaternion))
        rate = 1 / self.sample_time
        return (end.position - start.position) * rate, rotations.to_rotation_vector(turn) * rate

    def _take_writes(self) -> None:
        scene = self.scene
        table = scene.table
        self.pose_written = self.velocity_written = np.zeros(len(table), dtype=bool)
        if scene.has_written_poses:
            scene.has_written_poses = False
            self.pose_written = table.pose_written.copy()
            table.pose_written[:] = False
            has_jumped = table.was_teleported
            if scene.has_free_rows:
                has_jumped = has_jumped | (self.pose_written & table.is_free)
            if np.count_nonzero(has_jumped):
                self._start_in_place(self.inherited(has_jumped))
                table.was_teleported[:] = False
        if scene.has_written_velocities:
            scene.has_written_velocities = False
            self.velocity_written = table.velocity_written.copy()
            table.velocity_written[:] = False
            self._find_velocities()

    def _take_changes(self) -> None:
        """Hand rows to physics or take them back, as their properties ask, and welcome new ones."""
        scene = self.scene
        table = scene.table
        rows = scene.rows_of(entity for entity in self._changed if entity.scene is scene)
        rows = rows[table.is_present[rows] & ~table.is_foreign[rows]]
        should_be_free = table.physics[rows] & ~table.is_static[rows] & scene.is_in_gazebo
        switched = rows[should_be_free != table.is_free[rows]]
        if len(switched):
            placement.toggle_freedom(scene, switched)
            scene.mark_changed(tree.branches(scene, switched), Change.BODY)
            self.handed_over = scene.at(tree.branches(scene, switched[table.has_stepped[switched]]))
        self._changed.clear()

        is_new = ~table.has_stepped
        self._start_in_place(is_new)
        self.pose_written = self.pose_written & ~is_new
        self.arrived = set(scene.at(np.flatnonzero(table.just_arrived)))
        table.has_stepped[:] = table.is_present
        table.just_arrived[:] = False
        self._find_velocities()

    def _start_in_place(self, is_placed: np.ndarray) -> None:
        """Give new and teleported rows a past in which they stood where they are now."""
        self._earlier = self._patched(self._earlier.in_world, is_placed)
        self._start = self._patched(self._start.in_world, is_placed)

    def _patched(self, past: Poses, is_placed: np.ndarray) -> PoseSnapshot:
        now = self.scene.poses
        patched = Poses(now.position.copy(), now.quaternion.copy(), now.scale)
        kept = np.flatnonzero(~is_placed[: len(past.position)])
        patched.position[kept] = past.position[kept]
        patched.quaternion[kept] = past.quaternion[kept]
        return PoseSnapshot(patched)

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
