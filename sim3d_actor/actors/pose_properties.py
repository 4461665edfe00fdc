"""The properties that place an actor or set it moving, and the rules that may refuse them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim3d_actor.actors.file_assets import AssetReader, AssetWriter
from sim3d_actor.actors.property_types import Choice, Object, Vector, boxed
from sim3d_actor.actors.useless_values import warn_if_static
from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.formats.section import Section
from sim3d_actor.paths.trajectory import DEFAULT_JERK, Trajectory
from sim3d_actor.scene import placement, tree, trips
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial.poses import check_world_scale
from sim3d_actor.validation.refusals import refusal

_SAME = 1e-9  # a value this near the present one is no change
_TRAJECTORY_KEYS = ("waypoints", "speed", "wait_time", "yaw", "bank_angle", "jerk")


class MotionVector(Vector):
    """A vector that a trajectory decides while the actor is on one."""

    def check_change(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
        """Refuse a change that the trajectory would undo. One that has ended lets go instead."""
        table = scene.table
        is_following = table.is_following[rows] & ~table.is_free[rows]
        if not is_following.any():
            return
        changed = np.flatnonzero(is_following & self._differs(scene, rows, vectors)).tolist()
        for index in changed:
            if not trips.has_arrived(scene, rows[index]):
                message = f"{self.name} is decided by its trajectory; set that to none first, to let go"
                raise RowError(index, message)
        trips.end_trips(scene, rows[changed])

    def _differs(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        return (abs(vectors - self.read_ros(scene, rows)) > _SAME).any(axis=1)


class PoseVector(MotionVector):
    """A part of the pose, which a static actor keeps from its first step on."""

    def check_change(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
        """Also refuse to move a static actor."""
        _refuse_static(self, scene, rows, vectors)
        super().check_change(scene, rows, vectors)


class Translation(PoseVector):
    """The position relative to the parent."""

    dtype: Any = None

    def read_ros(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return metres."""
        return placement.local_poses(scene, rows).position

    def write_ros(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
        """Move the actors."""
        if scene.has_held_rows:
            self.check_change(scene, rows, vectors)
        placement.move(scene, rows, vectors, None)


class Rotation(PoseVector):
    """Roll, pitch and yaw relative to the parent."""

    dtype: Any = None

    def read_ros(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return radians."""
        return placement.local_angles(scene, rows)

    def write_ros(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
        """Turn the actors."""
        if scene.has_held_rows:
            self.check_change(scene, rows, vectors)
        placement.move(scene, rows, None, vectors)


class Scale(Vector):
    """The stretch along the actor's own axes, which its descendants inherit."""

    def write_ros(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
        """Store it, unless the scales down the tree would then multiply past the limit."""
        table = scene.table
        old = table.scale[rows]
        changed = rows[(old != vectors).any(axis=1)]
        if not len(changed):
            return
        _refuse_static(self, scene, rows, vectors)
        table.scale[rows] = vectors
        scene.scales_changed()
        affected = tree.branches(scene, changed)
        try:
            if table.depth[affected].any():
                check_world_scale(scene.world_scale[affected])
        except Sim3dError:
            table.scale[rows] = old
            scene.scales_changed()
            raise
        scene.mark_changed(affected, self.change)


class Velocity(MotionVector):
    """The actor's own linear or angular velocity."""

    def write_ros(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
        """Store it, for the next step to pass on to physics or to move by."""
        if scene.has_held_rows:
            self.check_change(scene, rows, vectors)
        super().write_ros(scene, rows, vectors)
        scene.table.velocity_written[rows] = True
        scene.table.is_coasting[rows] = False
        scene.has_written_velocities = True
        warn_if_static(scene, rows, [self.name])


class Mobility(Choice):
    """Whether the actor may move at all."""

    dtype = bool

    def __init__(self, doc: str, **options: Any) -> None:
        super().__init__(("movable", "static"), doc, **options)
        self.column = "is_static"

    def goes_first(self, parsed: np.ndarray) -> bool:
        """Being movable lets the pose change in the same write."""
        return not parsed.any()

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Store it, unless the actor is on a trajectory."""
        conflicts = np.flatnonzero(scene.table.is_following[rows] & (parsed != 0))
        if len(conflicts):
            raise RowError(int(conflicts[0]), "mobility cannot be 'static' while it follows a trajectory")
        super().write(scene, rows, parsed.astype(bool))
        scene.schedule_changed()
        warn_if_static(scene, rows, ["linear_velocity", "angular_velocity", "physics"])


class TrajectoryProperty(Object[Trajectory | None]):
    """The trajectory that the actor follows, from the moment at which it is set."""

    dtype = None
    allowed = "a `Trajectory`, a mapping of its arguments, or none"
    default_jerk: float | None = None

    def convert(self, value: object) -> Trajectory | None:
        """Build a trajectory from a mapping."""
        if value is None or isinstance(value, Trajectory):
            return value
        if not isinstance(value, Mapping):
            raise Sim3dError(refusal(self.name, self.allowed, value))
        arguments = Section().beside(value).matched(_TRAJECTORY_KEYS)
        if "waypoints" not in arguments:
            raise Sim3dError("waypoints is missing")
        with arguments.located_by_subject():
            keywords: dict[str, Any] = {"jerk": self.default_jerk, **arguments}
            return Trajectory(**keywords)

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return each row's trajectory, or None."""
        return boxed([trip and trip.trajectory for trip in scene.table.trip[rows]])

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Start each actor on its trajectory, or let it go."""
        is_released = np.array([trajectory is None for trajectory in parsed])
        conflicts = np.flatnonzero(scene.table.is_static[rows] & ~is_released)
        if len(conflicts):
            raise RowError(int(conflicts[0]), "cannot follow a trajectory while its mobility is 'static'")
        trips.end_trips(scene, rows[is_released])
        for row, trajectory in zip(rows[~is_released].tolist(), parsed[~is_released], strict=True):
            trips.start_trip(scene, row, trajectory)

    def to_file(self, entity: Entity, assets: AssetWriter) -> object:
        """Return the arguments that build it again."""
        trajectory = self.read_one(entity)
        return trajectory and trajectory.arguments()

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Build it here, where an error can have the line of the argument at fault."""
        return self.convert(None if entry[self.name] is None else entry.section(self.name))


class SmoothTrajectory(TrajectoryProperty):
    """Another name for the trajectory, under which jerk is limited unless stated."""

    is_state = False
    default_jerk = DEFAULT_JERK

    def joint(self, scene: Scene, rows: np.ndarray, values: Mapping[str, Any]) -> dict[Any, object]:
        """Write it as the trajectory."""
        return {"trajectory": values[self.name]}


def _refuse_static(field: Vector, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
    is_fixed = scene.table.is_static[rows] & scene.table.has_stepped[rows]
    if is_fixed.any():
        is_moved = is_fixed & (abs(vectors - field.read_ros(scene, rows)) > _SAME).any(axis=1)
        if is_moved.any():
            message = f"{field.name} cannot change after the first step while mobility is 'static'"
            raise RowError(int(is_moved.argmax()), message)
