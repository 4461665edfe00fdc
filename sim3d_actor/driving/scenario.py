"""A driving scenario: roads, actors and a clock."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, TypeVar, overload
from weakref import WeakSet

import numpy as np

from sim3d_actor import limits
from sim3d_actor.driving import poses
from sim3d_actor.driving.actor import ActorProfile, DrivingActor, Triangles
from sim3d_actor.driving.barrier import Barrier, build_barrier
from sim3d_actor.driving.road import Road
from sim3d_actor.driving.traffic import Traffic, Trip
from sim3d_actor.driving.vehicle import Vehicle
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.paths.polynomial_pieces import MOMENT
from sim3d_actor.paths.trajectory import Trajectory
from sim3d_actor.roads import pavement
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.scene import Scene
from sim3d_actor.validation.numbers import TINY, number

A = TypeVar("A", bound=DrivingActor)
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
    simulation_time: float
    actor_poses: list[poses.ActorPose]


class DrivingScenario:
    """It runs alone with `advance`, or in Gazebo after `world.add(scenario)`. Times are in seconds."""

    def __init__(self, sample_time: float = 0.01, stop_time: float = np.inf) -> None:
        self._scene = Scene()
        self._actors: list[DrivingActor] = []  # these three keep what was removed, so that ids last
        self._roads: list[Road] = []
        self._barriers: list[Barrier] = []
        self._traffic: Traffic | None = None
        self._outline: tuple[list[Road], list[np.ndarray]] = [], []
        self._before_coasting: dict[Actor, tuple[np.ndarray, np.ndarray]] = {}
        self._views: WeakSet[Any] = WeakSet()
        self._time, self._attached = 0.0, False
        self.sample_time, self.stop_time = sample_time, stop_time

    @staticmethod
    def load(path: str | os.PathLike[str]) -> DrivingScenario:
        """Return the scenario in a scene file."""
        from sim3d_actor.driving.description import load_scenario

        return load_scenario(path)

    # Building

    def road(
        self,
        centers: Any,
        width: float | None = None,
        lanes: Any = None,
        bank_angle: Any = 0.0,
        **properties: Any,
    ) -> Road:
        """Add a road through `centers`, 6 m wide unless `width` or `lanes` (a `LaneSpec`) says otherwise."""
        road = Road(len(self._roads) + 1, centers, width, lanes, bank_angle, **properties)
        self._scene.add(road)
        self._roads.append(road)
        roads = self.roads
        for other in roads:
            if other.pavement.is_near(road.pavement):
                other.repaint(roads)
        return road

    def actor(self, name: str | None = None, **properties: Any) -> DrivingActor:
        """Add a cuboid. Keywords are the properties of a `DrivingActor`, those of any `Actor` included."""
        return self._enlist(DrivingActor, name or f"actor{len(self._actors) + 1}", properties)

    def vehicle(self, name: str | None = None, **properties: Any) -> Vehicle:
        """Add a vehicle. Keywords are the properties of a `Vehicle`, those of any `Actor` included."""
        return self._enlist(Vehicle, name or f"vehicle{len(self._actors) + 1}", properties)

    def barrier(
        self,
        road: Road | Any = None,
        edge: str | None = None,
        *,
        centers: Any = None,
        kind: str | None = None,
        offset: float = 0.0,
        bank_angle: Any = None,
        segment_length: float = 5.0,
        segment_gap: float = 0.0,
        **properties: Any,
    ) -> Barrier:
        """Add a "jersey_barrier" or a "guardrail" on a road's "right" or "left" edge, or through `centers`.

        The centers may also stand in the road's place. `offset` moves it away from the road, or to the
        left of the centers (m). Other keywords are properties of each segment.
        """
        if (road is None) == (centers is None):
            raise Sim3dError("a barrier needs either a road or centers")
        along = road if centers is None else centers
        barrier = build_barrier(
            self, along, edge, offset, bank_angle, kind, segment_length, segment_gap, properties
        )
        limits.check("actors", len(self._scene.by_name) + len(barrier.segments), limits.ACTORS)
        for segment in barrier.segments:
            self._scene.add(segment)
        self._barriers.append(barrier)
        return barrier

    @overload
    def follow(self, actor: Actor, trajectory: Trajectory) -> Trajectory: ...
    @overload
    def follow(self, actor: Actor, trajectory: None) -> None: ...
    def follow(self, actor: Actor, trajectory: Trajectory | None) -> Trajectory | None:
        """Let any actor start on `trajectory` now, or at its first entry. With None, it goes straight on."""
        if not isinstance(actor, Actor) or not isinstance(trajectory, Trajectory | None):
            raise Sim3dError("follow takes an actor, and a Trajectory or None")
        if actor.mobility == "static":
            raise Sim3dError(
                f"actor {actor.name!r} cannot follow a trajectory while its mobility is 'static'"
            )
        if actor._scene is not self._scene:
            if isinstance(actor, DrivingActor) or (actor.parent_world and not self._attached):
                raise Sim3dError(f"actor {actor.name!r} belongs to another scenario or world")
            self._scene.add(actor)
        trips, trip = self._scene.table["trip"], trajectory and Trip(self, trajectory, self._time)
        replaced, trips[actor._row], self._traffic = trips[actor._row], trip, None
        if trip:
            self._scene.table["written"][actor._row] = True  # a jump to the first waypoint hits nothing
            if replaced is None or self._time == 0:
                Traffic(self._scene, [], {actor: trip}).move_to(self._time)
        return trajectory

    def remove(self, actor: Actor) -> None:
        """Take out an actor, a road or a barrier segment for good."""
        self._scene.remove([actor])

    def _enlist(self, kind: type[A], name: str, properties: dict[str, Any]) -> A:
        color = (
            {} if "color" in properties else {"plot_color": COLOR_ORDER[len(self._actors) % len(COLOR_ORDER)]}
        )
        actor = kind(self, len(self._actors) + 1, name=name, **color | properties)
        root: Actor = actor
        while root.parent is not None:
            root = root.parent
        if root._scene is not self._scene:
            self._scene.add(root)
        self._actors.append(actor)
        return actor

    def _revised(self, actor: DrivingActor) -> None:
        """Take in an actor's new size or timetable."""
        self._traffic, now = None, self._time + MOMENT
        actor._locate()[0].set_present(
            actor._rows, bool(np.any((actor.entry_time <= now) & (now < actor.exit_time)))
        )

    # What it holds

    @property
    def actors(self) -> list[DrivingActor]:
        """Its actors and vehicles, present or not, in the order of their ids."""
        return [actor for actor in self._actors if actor._scene is self._scene]

    @property
    def roads(self) -> list[Road]:
        return [road for road in self._roads if road._scene is self._scene]

    @property
    def barriers(self) -> list[Barrier]:
        return list(self._barriers)

    def __getitem__(self, name: str) -> Any:
        return self._scene[name]

    def trajectory_of(self, actor: Actor) -> Trajectory | None:
        trip = actor._locate()[0].table["trip"][actor._row]
        return trip and trip.trajectory

    @property
    def _trips(self) -> dict[Actor, Trip]:
        pairs = zip(self._scene.actors, self._scene.table["trip"], strict=True)
        return {actor: trip for actor, trip in pairs if actor and trip and trip.scenario is self}

    def actor_poses(self) -> list[poses.ActorPose]:
        """Return the actors that are present, and then the barrier segments."""
        return poses.poses_of(self._present())

    def actor_profiles(self) -> list[ActorProfile]:
        """Return all actors, present or not, and then the barrier segments."""
        return [actor.profile for actor in self.actors + self._segments()]

    def road_boundaries(self) -> list[np.ndarray]:
        """Return the closed edges of the paved area, N×3 each. Roads that meet are merged."""
        if (roads := self.roads) != self._outline[0]:
            self._outline = roads, pavement.outline([road.pavement for road in roads])
        return [line.copy() for line in self._outline[1]]

    def lane_marking_vertices(self) -> Triangles:
        if not (
            meshes := [paint.shape.mesh for road in self.roads for paint in road.markings if paint.shape]
        ):
            return Triangles(np.zeros((0, 3)), np.zeros((0, 3), dtype=int))
        joined = Mesh.join(meshes)
        return Triangles(joined.vertices, joined.faces)

    def _segments(self) -> list[DrivingActor]:
        return [part for barrier in self._barriers for part in barrier.segments if part._scene is self._scene]

    def _present(self) -> list[DrivingActor]:
        present = self._scene.table["present"]
        return [actor for actor in self.actors + self._segments() if present[actor._row]]

    # Running

    @property
    def sample_time(self) -> float:
        """The step of `advance`. In a world, the world's own applies."""
        return self._sample_time

    @sample_time.setter
    def sample_time(self, value: float) -> None:
        self._sample_time = number("sample_time", value, TINY)
        self._counted_from, self._steps = self._time, 0

    @property
    def stop_time(self) -> float:
        return self._stop_time

    @stop_time.setter
    def stop_time(self, value: float) -> None:
        value = number("stop_time", value, TINY, np.inf)
        for actor in self.actors:
            actor._spec.check_stop_time(value)
        self._stop_time = value

    @property
    def simulation_time(self) -> float:
        return self._time

    @property
    def end_time(self) -> float:
        """The stop time or, with none, when the first trajectory ends."""
        return self._stop_time if self._stop_time < np.inf else float(self._current_traffic().first_arrival)

    def advance(self) -> bool:
        """Move on by one sample time, unless that would pass the end. Return whether it did."""
        self._require_alone("advance")
        if (
            time := round(self._counted_from + (self._steps + 1) * self._sample_time, 12)
        ) > self.end_time + MOMENT:
            return False
        traffic = self._current_traffic()
        if len(rows := traffic.coasting()):
            for actor in set(self._scene.at(rows)) - self._before_coasting.keys():
                self._before_coasting[actor] = actor.translation, actor.rotation
            traffic.coast(rows, self._sample_time)
        self._steps += 1
        self._show(time)
        return True

    def restart(self) -> None:
        """Go back to time 0. Every actor keeps its latest trajectory."""
        self._require_alone("restart")
        for actor, (translation, rotation) in self._before_coasting.items():
            if not actor.removed:
                actor.translation, actor.rotation = translation, rotation
        self._before_coasting.clear()
        for actor, trip in self._trips.items():
            self._scene.table["trip"][actor._row] = trip._replace(given_at=0.0)
        self._counted_from, self._steps, self._traffic = 0.0, 0, None
        self._show(0.0)

    def record(self) -> list[Record]:
        """Run from start to end and return every sample, time 0 included. Then restart."""
        steps = self._steps_of_a_run("record")
        limits.check(
            "poses to record", steps * max(len(self.actors + self._segments()), 1), limits.RECORDED_POSES
        )
        records = [Record(0.0, self.actor_poses())]
        while self.advance():
            records.append(Record(self._time, self.actor_poses()))
        self.restart()
        return records

    def _steps_of_a_run(self, action: str) -> int:
        """Restart, and count the samples to the end."""
        self._require_alone(action)
        if self.end_time == np.inf:
            raise Sim3dError(f"{action} needs an end: give the scenario a stop_time or a trajectory")
        self.restart()
        return int((self.end_time + MOMENT) / self._sample_time) + 1

    def _require_alone(self, action: str) -> None:
        if self._attached:
            raise Sim3dError(f"cannot {action} a scenario that is in a world; use the world's step and reset")

    def _current_traffic(self) -> Traffic:
        if self._traffic is None or self._traffic.version != self._scene.structure_version:
            self._traffic = Traffic(self._scene, self.actors + self._segments(), self._trips)
        return self._traffic

    def _show(self, time: float) -> None:
        self._time = min(time, self._stop_time)
        self._current_traffic().move_to(self._time, stopped=time > self._stop_time + MOMENT)
        if self._views:
            for view in self._views:
                view.update()

    # As a world's script

    def attach(self, scene: Scene) -> None:
        if self._attached:
            raise Sim3dError("the scenario is in a world already")
        limits.check("actors", len(scene.by_name) + len(self._scene.by_name), limits.ACTORS)
        self.restart()
        table = self._scene.table
        for root in self._scene.at(np.flatnonzero(table["alive"] & (table["parent"] < 0))):
            scene.add(root)
        self._scene, self._attached, self._traffic = scene, True, None

    def move_to(self, time: float) -> None:
        if time == 0 < self._time:  # a reset frees the ids of all that came after the start
            for members in (self._actors, self._roads):
                while members and members[-1].removed:
                    members.pop()
            self._barriers = [old for old in self._barriers if not all(s.removed for s in old.segments)]
        self._show(round(time, 12))

    # Pictures

    def plot(self, path: Any = None, **options: Any) -> Any:
        """Draw the scenario from above; see `plots.PlanView`. Return matplotlib's axes."""
        from sim3d_actor.driving import plots

        return plots.PlanView(self, path=path, **options).axes

    def animate(self, path: Any, chase: DrivingActor | None = None, fps: float = 20, **options: Any) -> None:
        """Save a whole run as a .gif or, with ffmpeg, a video: from above, or from behind `chase`."""
        from sim3d_actor.driving import plots

        plots.animate(self, path, chase, fps, options)
