# ruff: noqa: E501
"""A scenario's actors: ordinary actors with a size, a radar signature, a timetable and a view."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.kind_rules import handles
from sim3d_actor.actors.pose_properties import SmoothTrajectory
from sim3d_actor.actors.property_types import Derived, boxed
from sim3d_actor.actors.writing import write_one
from sim3d_actor.driving import lane_view, queries
from sim3d_actor.driving.design import SHORTEST, Design
from sim3d_actor.driving.ego_frame import ActorPose, EgoFrame, road_boundaries_to_ego
from sim3d_actor.driving.property_types import (
    DESIGN,
    Angle,
    BodyMesh,
    ClassId,
    Measure,
    PlotColor,
    Position,
    RadarValues,
    Times,
    TrueVelocity,
)
from sim3d_actor.driving.queries import ActorProfile, Triangles
from sim3d_actor.driving.radar import cross_section
from sim3d_actor.paths.trajectory import DEFAULT_JERK, DEFAULT_SPEED, Trajectory, Yaws
from sim3d_actor.roads.locating import Place, place_of
from sim3d_actor.roads.road import Road, roads_in
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity
from sim3d_actor.validation.numbers import number
from sim3d_actor.validation.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_USUAL_DESIGN = Design()


class Outlines(NamedTuple):
    """Rectangles seen from above, one row per target, in the ego's axes."""

    position: np.ndarray  # N×2
    yaw: np.ndarray
    length: np.ndarray
    width: np.ndarray
    origin_offset: np.ndarray  # N×2
    color: np.ndarray


def give_design(entity: Entity, design: Design = _USUAL_DESIGN) -> None:
    """Give a row that has just become a driving actor its axes and its measures."""
    write_one(entity, {"coordinate_system": "ISO8855"}, is_new=True)
    DESIGN.write(entity.home, entity.rows, boxed([design]))


@handles(Kind.DRIVING_ACTOR, file_type="driving_actor", prepare=give_design)
class DrivingActor(Actor):
    """Made by `DrivingScenario.actor`. Its origin is its bottom centre.

    What it sees is all that its scene holds, so in a world also the actors and roads of other scenarios.
    """

    __slots__ = ()

    # fmt: off
    actor_id = Derived[int](queries.actor_ids, "Counts from 1. Barrier segments come after all other actors.")
    class_id = ClassId(0, "Its segmentation `label`.", (0, 255))
    plot_color = PlotColor(None, "Its `color`, in plots and in Gazebo.", (0, 1))
    position = Position(None, "Of the origin.", unit="m")
    velocity = TrueVelocity(None, "Of the origin, in world axes. It reads as the actor really moves.", unit="m/s")
    roll = Angle("In [-180, 180].")
    pitch = Angle("In [-180, 180]; positive is nose down.")
    yaw = Angle("In [-180, 180]; positive is to the left.")
    length = Measure("Of the body.", SHORTEST)
    width = Measure("Of the body.", SHORTEST)
    height = Measure("Of the body.", SHORTEST)
    mesh = BodyMesh("Its body, stretched to its size.")
    entry_time = Times("When it appears: one time, or several.", limits.MAGNITUDE)
    exit_time = Times("When it vanishes: one for each entry.", np.inf)
    rcs_pattern = RadarValues("By elevation and azimuth.")
    rcs_azimuth_angles = RadarValues("One for each column of the pattern.", 180)
    rcs_elevation_angles = RadarValues("One for each row of the pattern.", 90)
    smooth_route = SmoothTrajectory(None, "The trajectory, with a limit on jerk.", name="smooth_trajectory")
    # fmt: on

    @property
    def is_present(self) -> bool:
        """False before an entry and after an exit."""
        return not self.removed and bool(self.entity.home.table.is_present[self.entity.row])

    @property
    def pose(self) -> ActorPose:
        """Where it is in the world, and how it really moves."""
        return queries.poses(self.entity.home, self.entity.rows)[0]

    @property
    def profile(self) -> ActorProfile:
        """Its ids, size, mesh and radar pattern."""
        return queries.profiles(self.entity.home, self.entity.rows)[0]

    def rcs(self, azimuth: npt.ArrayLike, elevation: npt.ArrayLike = 0.0) -> np.ndarray | float:
        """Return dBsm in directions given in degrees. It is linear in dBsm, and constant past the edges."""
        return cross_section(self.entity.home.table.design[self.entity.row], azimuth, elevation)

    # Motion

    def trajectory(
        self,
        waypoints: npt.ArrayLike,
        speed: npt.ArrayLike = DEFAULT_SPEED,
        wait_time: npt.ArrayLike = 0.0,
        yaw: Yaws = None,
        bank_angle: npt.ArrayLike = 0.0,
    ) -> Trajectory:
        """Follow `waypoints` at constant acceleration between them; see `Trajectory`."""
        trajectory = Trajectory(waypoints, speed, wait_time, yaw, bank_angle)
        self.followed_trajectory = trajectory
        return trajectory

    def smooth_trajectory(
        self,
        waypoints: npt.ArrayLike,
        speed: npt.ArrayLike = DEFAULT_SPEED,
        wait_time: npt.ArrayLike = 0.0,
        yaw: Yaws = None,
        bank_angle: npt.ArrayLike = 0.0,
        jerk: float = DEFAULT_JERK,
    ) -> Trajectory:
        """Follow `waypoints` with no acceleration at each, and at most `jerk` (m/s³) along the path."""
        trajectory = Trajectory(waypoints, speed, wait_time, yaw, bank_angle, jerk)
        self.followed_trajectory = trajectory
        return trajectory

    # What it sees, in its own axes

    def target_poses(self, max_range: float = np.inf) -> list[ActorPose]:
        """Return the other actors and barrier segments that are present, up to `max_range` metres away."""
        max_range = number("max_range", max_range, 0, np.inf)
        scene = self.entity.home
        rows = self._targets(Kind.DRIVING)
        seen = EgoFrame(self).from_scenario(queries.states(scene, rows))
        poses = seen.as_poses(queries.identities(scene, rows))
        is_in_range = np.linalg.norm(seen.position, axis=1) <= max_range
        return [pose for pose, is_near in zip(poses, is_in_range, strict=True) if is_near]

    def target_outlines(self, barriers: bool = False) -> Outlines:
        """Return the other actors that are present or, if asked, the barrier segments."""
        scene = self.entity.home
        rows = self._targets(Kind.BARRIER if barriers else Kind.ROAD_USER)
        seen = EgoFrame(self).from_scenario(queries.states(scene, rows))
        measures = [
            (design.length, design.width, 0.0 - design.center, 0) for design in scene.table.design[rows]
        ]
        length, width, *origin_offset = np.reshape(measures, (-1, 4)).T
        yaw = np.degrees(seen.angles[:, 2]).round(12) + 0.0
        return Outlines(
            seen.position[:, :2], yaw, length, width, np.transpose(origin_offset), scene.table.color[rows]
        )

    def road_boundaries(self) -> list[np.ndarray]:
        """Return the closed edges of the paved area, N×3 each."""
        return road_boundaries_to_ego(queries.road_boundaries(self._roads()), self)

    def current_road(self) -> Road | None:
        """Return the road that it is on, or None."""
        place = self._place()
        return place and place.road

    def current_lane(self) -> int | None:
        """Return its lane, from 1 on the left as the road's centres run, or None if it is in no lane."""
        place = self._place()
        return place and place.lane

    def lane_boundaries(
        self, x_distance: npt.ArrayLike = 0.0, location_type: str = "center", all_boundaries: bool = False
    ) -> list[lane_view.LaneBoundary]:
        """Return the boundaries of its lane or of all, left first, at distances ahead along the road (m).

        `location_type` is "center" for the middle of each marking, or "inner" for its edge in the lane.
        """
        return lane_view.lane_boundaries(
            EgoFrame(self), self._place(), x_distance, location_type, all_boundaries
        )

    def lane_marking_vertices(self) -> Triangles:
        """Return the triangles of all paint."""
        vertices, faces = queries.marking_triangles(self._roads())
        return Triangles(EgoFrame(self).points(vertices), faces)

    def road_mesh(self, max_radius: float = 120.0) -> Triangles:
        """Return the triangles of road that come within `max_radius` metres, as seen from above."""
        radius = number("max_radius", max_radius, 0)
        position = np.asarray(self.pose.position)
        nearby = [road.pavement.around(position, radius) for road in self._roads()]
        corners = np.concatenate([np.zeros((0, 3, 3)), *nearby]).reshape(-1, 3)
        vertices, faces = np.unique(corners, axis=0, return_inverse=True)
        return Triangles(EgoFrame(self).points(vertices), faces.reshape(-1, 3))

    def chase_plot(self, path: PathLike | None = None, **options: Any) -> "Axes":
        """Draw the view from behind the actor; see `ChaseView` for the options."""
        from sim3d_actor.driving.plots.chase_view import ChaseView

        return ChaseView(self.entity, path=path, **options).axes

    def _targets(self, kinds: Kind) -> np.ndarray:
        scene = self.entity.home
        rows = queries.in_order_of_ids(scene, kinds)
        return rows[scene.table.is_present[rows] & (rows != self.entity.row)]

    def _roads(self) -> list[Road]:
        return roads_in(self.entity.home)

    def _place(self) -> Place | None:
        pose = self.pose
        return place_of(np.asarray(pose.position), np.radians(pose.yaw), self._roads())
