"""A driving scenario: roads, actors and a clock."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.actors import adding, creation
from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.kind_rules import RULES, handle_of
from sim3d_actor.actors.properties import new_scene
from sim3d_actor.actors.writing import write_one
from sim3d_actor.behaviours.runner import Runner
from sim3d_actor.driving import barrier as barriers
from sim3d_actor.driving import queries, scenario_file
from sim3d_actor.driving.actor import DrivingActor
from sim3d_actor.driving.barrier import Barrier
from sim3d_actor.driving.ego_frame import ActorPose
from sim3d_actor.driving.queries import ActorProfile, Triangles
from sim3d_actor.driving.restarting import StartingStates
from sim3d_actor.driving.state import ScenarioState
from sim3d_actor.driving.vehicle import Vehicle
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.keys import match_key
from sim3d_actor.formats.top_level import read_document
from sim3d_actor.paths.polynomial_pieces import MOMENT
from sim3d_actor.paths.trajectory import Trajectory
from sim3d_actor.roads.lanes import LaneSpec
from sim3d_actor.roads.layout import RoadLayout
from sim3d_actor.roads.road import Road, create_road, repaint_around
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.names import check_name
from sim3d_actor.scene.scene import Entity
from sim3d_actor.scene.turns import takes_turns
from sim3d_actor.validation.numbers import TINY, number
from sim3d_actor.validation.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOR_ORDER = (
    (0.0, 0.447, 0.741),
    (0.85, 0.325, 0.098),
    (0.929, 0.694, 0.125),
    (0.494, 0.184, 0.556),
    (0.466, 0.674, 0.188),
    (0.301, 0.745, 0.933),
    (0.635, 0.078, 0.184),
)


@dataclass(frozen=True)
class Record:
    """One sample of a run."""

    simulation_time: float
    actor_poses: list[ActorPose]


@takes_turns()
class DrivingScenario:
    """It runs alone with `advance`, or in Gazebo after `world.add(scenario)`. Times are in seconds.

    Attributes:
        state: The engine's record of it.
    """

    def __init__(self, sample_time: float = 0.01, stop_time: float = np.inf) -> None:
        scene = new_scene()
        self.state = ScenarioState(scene, self)
        self._runner = Runner(scene, number("sample_time", sample_time, TINY))
        self._starts = StartingStates(scene)
        self._barriers: list[Barrier] = []
        self.stop_time = stop_time

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Return the scenario in a scene file."""
        top = read_document(path)
        if top.get("scenario") is None:
            raise top.error("the file has no scenario")
        return scenario_file.build_scenario(cls, top.section("scenario"))

    # Building

    def road(
        self,
        centers: npt.ArrayLike,
        width: float | None = None,
        lanes: LaneSpec | npt.ArrayLike | None = None,
        bank_angle: npt.ArrayLike = 0.0,
        **properties: object,
    ) -> Road:
        """Add a road through `centers`, 6 m wide unless `width` or `lanes` says otherwise."""
        layout = RoadLayout(centers, width, lanes, bank_angle)
        properties = _spelt(Kind.ROAD, properties)
        name = properties.pop("name", None) or f"road{self._count(Kind.ROAD) + 1}"
        road = create_road(layout, check_name(name), properties)
        self.state.enlist(road)
        repaint_around(self.state.scene, layout.pavement)
        return handle_of(road)

    def actor(self, name: str | None = None, **properties: object) -> DrivingActor:
        """Add a cuboid. Keywords are the properties of a `DrivingActor`, those of any `Actor` included."""
        return self._add_road_user(Kind.DRIVING_ACTOR, "actor", name, properties)

    def vehicle(self, name: str | None = None, **properties: object) -> Vehicle:
        """Add a vehicle. Keywords are the properties of a `Vehicle`, those of any `Actor` included."""
        return self._add_road_user(Kind.VEHICLE, "vehicle", name, properties)

    def barrier(
        self,
        road: Road | npt.ArrayLike | None = None,
        edge: str | None = None,
        *,
        centers: npt.ArrayLike | None = None,
        kind: str | None = None,
        offset: float = 0.0,
        bank_angle: npt.ArrayLike | None = None,
        segment_length: float = 5.0,
        segment_gap: float = 0.0,
        **properties: object,
    ) -> Barrier:
        """Add a "jersey_barrier" or a "guardrail" on a road's "right" or "left" edge, or through `centers`.

        The centers may also stand in the road's place. `offset` moves it away from the road, or to the
        left of the centers (m). Other keywords are properties of each segment.
        """
        along = road if centers is None else centers
        if along is None or (road is not None and centers is not None):
            raise Sim3dError("a barrier needs either a road or centers")
        shared = barriers.segment_properties(kind, _spelt(Kind.BARRIER, properties))
        path, offset = barriers.course(along, edge, offset, bank_angle, shared["width"])
        placements = barriers.placements(path, offset, segment_length, segment_gap)
        limits.check("actors", len(self.state.scene.by_name) + len(placements), limits.ACTORS)

        barrier_id = max((barrier.barrier_id for barrier in self.barriers), default=0) + 1
        name = shared.pop("name", None) or f"barrier{barrier_id}"
        segments = [
            self._create(Kind.BARRIER, f"{name}_{count}", shared | placement)
            for count, placement in enumerate(placements, 1)
        ]
        for segment in segments:
            self.state.enlist(segment)
        self._barriers.append(Barrier(barrier_id, tuple(map(handle_of, segments))))
        return self._barriers[-1]

    @overload
    def follow(self, actor: Actor, trajectory: Trajectory) -> Trajectory: ...
    @overload
    def follow(self, actor: Actor, trajectory: None) -> None: ...
    def follow(self, actor: Actor, trajectory: Trajectory | None) -> Trajectory | None:
        """Let any actor start on `trajectory` now, or at its first entry. With None, it goes straight on."""
        if not isinstance(actor, Actor) or not isinstance(trajectory, Trajectory | None):
            raise Sim3dError("follow takes an actor, and a Trajectory or None")
        entity = actor.entity
        is_elsewhere = entity.home is not self.state.scene
        if is_elsewhere and (entity.home.is_in_gazebo or entity.home.table.scenario[entity.row]):
            raise Sim3dError(f"actor {actor.name!r} belongs to another scenario or world")
        self.state.lend_clock(entity)
        actor.followed_trajectory = trajectory
        if is_elsewhere:
            adding.add(self.state.scene, entity)
            self.state.enlist(entity)
        return trajectory

    def remove(self, actor: Actor) -> None:
        """Take out an actor, a road or a barrier segment for good."""
        pavement = actor.pavement if isinstance(actor, Road) else None
        adding.remove(self.state.scene, [actor.entity])
        if pavement:
            repaint_around(self.state.scene, pavement)

    # What it holds

    @property
    def actors(self) -> list[DrivingActor]:
        """Its actors and vehicles, present or not, in the order of their ids."""
        return self._members(Kind.ROAD_USER)

    @property
    def roads(self) -> list[Road]:
        """In the order of their ids."""
        return self._members(Kind.ROAD)

    @property
    def barriers(self) -> list[Barrier]:
        """Those that have a segment left."""
        return [barrier for barrier in self._barriers if not all(part.removed for part in barrier.segments)]

    def __getitem__(self, name: str) -> Actor:
        return handle_of(self.state.scene[name])

    def trajectory_of(self, actor: Actor) -> Trajectory | None:
        """Return what an actor follows, or None."""
        return actor.followed_trajectory

    def actor_poses(self) -> list[ActorPose]:
        """Return the actors that are present, and then the barrier segments."""
        scene = self.state.scene
        rows = self.state.rows(Kind.DRIVING)
        return queries.poses(scene, rows[scene.table.is_present[rows]])

    def actor_profiles(self) -> list[ActorProfile]:
        """Return all actors, present or not, and then the barrier segments."""
        return queries.profiles(self.state.scene, self.state.rows(Kind.DRIVING))

    def road_boundaries(self) -> list[np.ndarray]:
        """Return the closed edges of the paved area, N×3 each. Roads that meet are merged."""
        return queries.road_boundaries(self.roads)

    def lane_marking_vertices(self) -> Triangles:
        """Return the triangles of all paint."""
        return queries.marking_triangles(self.roads)

    # Running

    @property
    def sample_time(self) -> float:
        """The step of `advance`. In a world, the world's own applies."""
        return self._runner.sample_time

    @sample_time.setter
    def sample_time(self, value: float) -> None:
        self._runner.sample_time = number("sample_time", value, TINY)

    @property
    def stop_time(self) -> float:
        """Where its clock halts."""
        return self.state.stop_time

    @stop_time.setter
    def stop_time(self, value: float) -> None:
        self.state.set_stop_time(number("stop_time", value, TINY, np.inf))

    @property
    def simulation_time(self) -> float:
        """What its clock shows."""
        return self.state.time

    @property
    def end_time(self) -> float:
        """The stop time or, with none, when the first trajectory ends."""
        return self.stop_time if self.stop_time < np.inf else self.state.first_arrival

    def advance(self) -> bool:
        """Move on by one sample time, unless that would pass the end. Return whether it did."""
        self._require_alone("advance")
        runner = self._runner
        if runner.time_at(runner.steps + 1) > self.end_time + MOMENT:
            return False
        self._starts.note()
        runner.begin_step()
        runner.end_step([], {})
        runner.scene.recycle_rows()
        runner.finish_step()
        self.state.update_views()
        return True

    def restart(self) -> None:
        """Go back to time 0, and to each actor's first pose and velocity. It keeps its latest trajectory."""
        self._require_alone("restart")
        self._starts.restore()
        self._runner.rewind()
        self.state.update_views()

    def record(self) -> list[Record]:
        """Run from start to end and return every sample, time 0 included. Then restart."""
        samples = self._samples_of_a_run("record")
        limits.check(
            "poses to record", samples * max(len(self.state.rows(Kind.DRIVING)), 1), limits.RECORDED_POSES
        )
        records = [Record(0.0, self.actor_poses())]
        while self.advance():
            records.append(Record(self.simulation_time, self.actor_poses()))
        self.restart()
        return records

    # Pictures

    def plot(self, path: PathLike | None = None, **options: Any) -> "Axes":
        """Draw the scenario from above; see `PlanView` for the options."""
        from sim3d_actor.driving.plots.plan_view import PlanView

        return PlanView(self.state, path=path, **options).axes

    def animate(
        self, path: PathLike, chase: DrivingActor | None = None, fps: float = 20, **options: Any
    ) -> None:
        """Save a whole run as a .gif or, with ffmpeg, a video: from above, or from behind `chase`."""
        from sim3d_actor.driving.plots.animation import Film

        if not isinstance(chase, DrivingActor | None):
            raise Sim3dError("a chase view follows a driving actor")
        film = Film(path, fps, self.sample_time, self._samples_of_a_run("animate"))
        try:
            film.shoot(self.state, None if chase is None else chase.entity, options, self.advance)
        finally:
            self.restart()

    def _add_road_user(self, kind: Kind, stem: str, name: str | None, given: Mapping[str, object]) -> Any:
        count = self._count(Kind.ROAD_USER)
        properties = _spelt(kind, given if name is None else {"name": name, **given})
        if "color" not in properties:
            properties.setdefault("plot_color", COLOR_ORDER[count % len(COLOR_ORDER)])
        entity = self._create(kind, properties.pop("name", None) or f"{stem}{count + 1}", properties)
        self.state.enlist(entity)
        return handle_of(entity)

    def _create(self, kind: Kind, name: object, properties: Mapping[str, object]) -> Entity:
        entity = creation.create(kind, check_name(name))
        self.state.lend_clock(entity)
        write_one(entity, properties, is_new=True)
        return entity

    def _count(self, series: Kind) -> int:
        return self.state.scene.last_numbers.get(series, 0)

    def _members(self, kinds: Kind) -> list[Any]:
        return list(map(handle_of, self.state.scene.at(self.state.rows(kinds))))

    def _samples_of_a_run(self, action: str) -> int:
        """Restart, and count the samples to the end."""
        self._require_alone(action)
        if self.end_time == np.inf:
            raise Sim3dError(f"{action} needs an end: give the scenario a stop_time or a trajectory")
        self.restart()
        return int((self.end_time + MOMENT) / self.sample_time) + 1

    def _require_alone(self, action: str) -> None:
        if self.state.is_in_world:
            raise Sim3dError(f"cannot {action} a scenario that is in a world; use the world's step and reset")


def _spelt(kind: Kind, properties: Mapping[str, object]) -> dict[str, Any]:
    """Return keywords under their usual names, so that `actor_name` is `name`."""
    valid = RULES[kind].properties
    spelt = {
        key if key in valid else match_key(key, valid, "property"): value for key, value in properties.items()
    }
    if len(spelt) < len(properties):
        raise Sim3dError("a property is given twice, under two names")
    return spelt
