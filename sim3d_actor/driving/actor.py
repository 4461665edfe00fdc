"""A scenario's actors: ordinary actors with a size, a radar signature, a timetable and a view."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from sim3d_actor.driving import lane_view, poses
from sim3d_actor.driving.poses import ActorPose, EgoFrame, States
from sim3d_actor.driving.road import Road
from sim3d_actor.driving.spec import ActorSpec
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.color import parse_color
from sim3d_actor.paths.trajectory import DEFAULT_JERK, DEFAULT_SPEED, Trajectory
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Vector
from sim3d_actor.scene.properties import PROPERTIES
from sim3d_actor.spatial.angles import wrapped_degrees
from sim3d_actor.spatial.coordinates import Quantity, system_index
from sim3d_actor.validation.arrays import read_only
from sim3d_actor.validation.numbers import number, numbers

if TYPE_CHECKING:
    from sim3d_actor.driving.scenario import DrivingScenario

ISO8855 = system_index("ISO8855")
_ANGLES = ("roll", "pitch", "yaw")
_ALIASES = {
    "position": "translation",
    "velocity": "linear_velocity",
    "plot_color": "color",
    "class_id": "label",
}


@dataclass(frozen=True, eq=False)
class ActorProfile:
    """Lengths are in metres and the actor's own axes; the pattern is in dBsm, by elevation and azimuth."""

    actor_id: int
    class_id: int
    name: str
    length: float
    width: float
    height: float
    origin_offset: np.ndarray  # of the origin from the bottom centre
    mesh_vertices: np.ndarray
    mesh_faces: np.ndarray
    rcs_pattern: np.ndarray
    rcs_azimuth_angles: np.ndarray
    rcs_elevation_angles: np.ndarray


class Outlines(NamedTuple):
    """Rectangles seen from above, one row per target, in the ego's axes."""

    position: np.ndarray  # N×2
    yaw: np.ndarray
    length: np.ndarray
    width: np.ndarray
    origin_offset: np.ndarray  # N×2
    color: np.ndarray


class Triangles(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray


class Setting:
    """An attribute that is written through `_assign_all`. Unless told how, it is read from the spec."""

    def __init__(self, doc: str, read: Any = None) -> None:
        self.__doc__, self._read = doc, read

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, actor: DrivingActor | None, owner: type) -> Any:
        if actor is None:
            return self
        return self._read(actor) if self._read else getattr(actor._spec, self._name)

    def __set__(self, actor: DrivingActor, value: Any) -> None:
        actor._assign_all({self._name: value})


class DrivingActor(Actor):
    """Made by `DrivingScenario.actor`. Its origin is its bottom centre."""

    __slots__ = ("_number", "_scenario")
    DEFAULT_SPEC: ClassVar[ActorSpec] = ActorSpec()

    position = Setting("Of the origin (m).", lambda actor: actor._in_iso(Actor.translation))
    velocity = Setting(
        "Of the origin, in world axes (m/s).", lambda actor: actor._in_iso(Actor.linear_velocity)
    )
    roll = Setting("Degrees in [-180, 180].", lambda actor: actor._angles()[0])
    pitch = Setting("Degrees in [-180, 180]; positive is nose down.", lambda actor: actor._angles()[1])
    yaw = Setting("Degrees in [-180, 180]; positive is to the left.", lambda actor: actor._angles()[2])
    plot_color = Setting("Its `color`, in plots and in Gazebo.", lambda actor: actor.color)
    class_id = Setting("Its segmentation `label`.", lambda actor: actor.label)
    length = Setting("In metres.")
    width = Setting("In metres.")
    height = Setting("In metres.")
    mesh = Setting("Its body, stretched to its size.", lambda actor: actor._spec.shape.mesh)
    entry_time = Setting("When it appears (s): one time, or several.")
    exit_time = Setting("When it vanishes (s): one for each entry.")
    rcs_pattern = Setting("dBsm, by elevation and azimuth.", lambda actor: actor._spec.rcs_table)
    rcs_azimuth_angles = Setting("Degrees, one for each column of the pattern.")
    rcs_elevation_angles = Setting("Degrees, one for each row of the pattern.")

    def __init__(self, scenario: DrivingScenario, number: int, **properties: Any) -> None:
        self._scenario, self._number = scenario, number
        super().__init__(properties.pop("name"), coordinate_system="ISO8855", shape=self.DEFAULT_SPEC.shape)
        self._assign_all(properties)

    @property
    def _spec(self) -> Any:
        return self._locate()[0].table["spec"][self._row] or self.DEFAULT_SPEC

    @property
    def actor_id(self) -> int:
        """Counts from 1 in its scenario."""
        return self._number

    @property
    def is_present(self) -> bool:
        """False before an entry and after an exit."""
        return self._scene is not None and bool(self._scene.table["present"][self._row])

    @property
    def pose(self) -> ActorPose:
        return poses.poses_of([self])[0]

    @property
    def profile(self) -> ActorProfile:
        spec, mesh = self._spec, (self.shape or self._spec.shape).mesh
        body = (
            spec.length,
            spec.width,
            spec.height,
            np.array([0.0 - spec.center, 0, 0]),
            mesh.vertices,
            mesh.faces,
        )
        radar = spec.rcs_table, spec.rcs_azimuth_angles, spec.rcs_elevation_angles
        return ActorProfile(self.actor_id, self.class_id, self.name, *body, *radar)

    def rcs(self, azimuth: Any, elevation: Any = 0.0) -> Any:
        """Return dBsm in directions given in degrees. It is linear in dBsm, and constant past the edges."""
        from scipy.ndimage import map_coordinates

        azimuth = wrapped_degrees(numbers("azimuth", azimuth))
        axes = (
            (numbers("elevation", elevation, -90, 90), self.rcs_elevation_angles),
            (azimuth, self.rcs_azimuth_angles),
        )
        try:
            rows, columns = np.broadcast_arrays(
                *(np.interp(x, known, range(len(known))) for x, known in axes)
            )
        except ValueError:
            raise Sim3dError("azimuth and elevation must have shapes that broadcast together") from None
        values = map_coordinates(self.rcs_pattern, [rows.ravel(), columns.ravel()], order=1, mode="nearest")
        return values.reshape(rows.shape)[()]

    # Motion

    def trajectory(
        self,
        waypoints: Any,
        speed: Any = DEFAULT_SPEED,
        wait_time: Any = 0.0,
        yaw: Any = None,
        bank_angle: Any = 0.0,
    ) -> Trajectory:
        """Follow `waypoints` at constant acceleration between them; see `Trajectory`."""
        return self._scenario.follow(self, Trajectory(waypoints, speed, wait_time, yaw, bank_angle))

    def smooth_trajectory(
        self,
        waypoints: Any,
        speed: Any = DEFAULT_SPEED,
        wait_time: Any = 0.0,
        yaw: Any = None,
        bank_angle: Any = 0.0,
        jerk: float = DEFAULT_JERK,
    ) -> Trajectory:
        """Follow `waypoints` with no acceleration at each, and at most `jerk` (m/s³) along the path."""
        return self._scenario.follow(self, Trajectory(waypoints, speed, wait_time, yaw, bank_angle, jerk))

    # What it sees, in its own axes

    def target_poses(self, max_range: float = np.inf) -> list[ActorPose]:
        """Return the other actors and barrier segments that are present, up to `max_range` metres away."""
        max_range = number("max_range", max_range, 0, np.inf)
        seen = self._seen([actor for actor in self._scenario._present() if actor is not self])
        return [pose for pose in seen if pose.position @ pose.position <= max_range**2]

    def target_outlines(self, barriers: bool = False) -> Outlines:
        """Return the other actors that are present or, if asked, the barrier segments."""
        pool = self._scenario._segments() if barriers else self._scenario.actors
        targets = [actor for actor in pool if actor.is_present and actor is not self]
        rows = [
            (
                *pose.position[:2],
                pose.yaw,
                actor.length,
                actor.width,
                0.0 - actor._spec.center,
                0,
                *actor.color,
            )
            for actor, pose in zip(targets, self._seen(targets), strict=True)
        ]
        table = np.reshape(rows, (-1, 10))
        return Outlines(table[:, :2], table[:, 2], table[:, 3], table[:, 4], table[:, 5:7], table[:, 7:])

    def road_boundaries(self) -> list[np.ndarray]:
        return poses.road_boundaries_to_ego(self._scenario.road_boundaries(), self)

    def current_road(self) -> Road | None:
        place = lane_view.place_of(self.pose, self._scenario.roads)
        return place and place.road

    def current_lane(self) -> int | None:
        """Return its lane, from 1 on the left as the road's centres run, or None if it is in no lane."""
        place = lane_view.place_of(self.pose, self._scenario.roads)
        return place and place.lane

    def lane_boundaries(
        self, x_distance: Any = 0.0, location_type: str = "center", all_boundaries: bool = False
    ) -> list[lane_view.LaneBoundary]:
        """Return the boundaries of its lane or of all, left first, at distances ahead along the road (m).

        `location_type` is "center" for the middle of each marking, or "inner" for its edge in the lane.
        """
        return lane_view.lane_boundaries(
            self.pose, self._scenario.roads, x_distance, location_type, all_boundaries
        )

    def lane_marking_vertices(self) -> Triangles:
        vertices, faces = self._scenario.lane_marking_vertices()
        return Triangles(EgoFrame(self).points(vertices), faces)

    def road_mesh(self, max_radius: float = 120.0) -> Triangles:
        """Return the triangles of road that come within `max_radius` metres, as seen from above."""
        radius, position = number("max_radius", max_radius, 0), self.pose.position
        nearby = [road.pavement.around(position, radius) for road in self._scenario.roads]
        vertices, faces = np.unique(
            np.concatenate([np.zeros((0, 3, 3)), *nearby]).reshape(-1, 3), axis=0, return_inverse=True
        )
        return Triangles(EgoFrame(self).points(vertices), faces.reshape(-1, 3))

    def chase_plot(self, path: Any = None, **options: Any) -> Any:
        """Draw the view from behind the actor; see `plots.ChaseView`. Return matplotlib's axes."""
        from sim3d_actor.driving import plots

        return plots.ChaseView(self._scenario, self, path=path, **options).axes

    def _seen(self, targets: list[DrivingActor]) -> list[ActorPose]:
        return EgoFrame(self).from_scenario(States.of_actors(targets)).as_poses(targets) if targets else []

    def _never_meets(self, other: Actor) -> bool:
        return isinstance(other, Road) or other.name == "ground"

    # Writing

    def _assign_all(self, values: Mapping[str, Any]) -> None:
        rest = dict(values)
        own = {key: rest.pop(key) for key in values if isinstance(getattr(type(self), key, None), Setting)}
        for key in rest.keys() - PROPERTIES.keys():
            settings = [name for name in dir(type(self)) if isinstance(getattr(type(self), name), Setting)]
            raise unknown("property", key, [*settings, *PROPERTIES])
        try:
            ordinary = self._ordinary(own)
            spec = self._spec.changed(own)
            if own:
                spec.check_stop_time(self._scenario.stop_time)
            for key in ordinary.keys() & rest.keys():
                raise Sim3dError(f"{key} is given twice, under two names")
        except Sim3dError as error:
            raise Sim3dError(f"actor {self._name!r}: {error}") from None
        reshaped = own.keys() & {"length", "width", "height", "mesh"} or spec.center != self._spec.center
        super()._assign_all(({"shape": spec.shape} if reshaped else {}) | ordinary | rest)
        if own:
            self._locate()[0].table["spec"][self._row] = spec
            self._scenario._revised(self)

    def _ordinary(self, own: dict[str, Any]) -> dict[str, Any]:
        """Take out of `own` what is stored in ordinary properties, and return those."""
        system = self._locate()[0].table["coordinate_system"][self._row]

        def converted(quantity: Quantity, values: np.ndarray) -> np.ndarray:
            return (
                values if system == ISO8855 else quantity.from_ros(quantity.to_ros(values, ISO8855), system)
            )

        result = {}
        if own.keys() & _ANGLES:
            angles = [
                number(name, own.pop(name, old)) for name, old in zip(_ANGLES, self._angles(), strict=True)
            ]
            result["rotation"] = converted(Quantity.ANGULAR, wrapped_degrees(np.array(angles)))
        for name in own.keys() & _ALIASES.keys():
            value = own.pop(name)
            if name == "plot_color":
                value = numbers(name, parse_color(value), 0, 1)
            elif name == "class_id":
                if (value := number(name, value, 0, 255)) % 1:
                    raise Sim3dError(f"class_id must be a whole number, not {value:g}")
            elif (value := numbers(name, value).ravel()).shape == (3,):
                value = converted(Quantity.LINEAR, value)
            else:
                raise Sim3dError(f"{name} must be 3 numbers, not {len(value)}")
            result[_ALIASES[name]] = value
        return result

    def _in_iso(self, field: Vector) -> np.ndarray:
        return read_only(field.read(*self._locate(), ISO8855)[0])

    def _angles(self) -> list[float]:
        return wrapped_degrees(self._in_iso(Actor.rotation).round(12) + 0.0).tolist()
