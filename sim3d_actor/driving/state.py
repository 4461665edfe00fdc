"""The part of a scenario that its actors and its world know: where it runs, its clock, and its open plots."""

from collections.abc import Sequence
from typing import Any, Protocol
from weakref import WeakSet

import numpy as np

from sim3d_actor import limits
from sim3d_actor.actors import adding
from sim3d_actor.driving import queries
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene import tree, trips
from sim3d_actor.scene.behaviour import Behaviour, Step
from sim3d_actor.scene.checkpoint import Checkpoint
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene


class LiveView(Protocol):
    """A plot that keeps up with the scenario."""

    def update(self) -> None:
        """Show the present moment."""


class ScenarioState(Behaviour):
    """As a behaviour, it moves the scenario's rows into a world's scene and out again.

    Attributes:
        scene: Its own, or that of the world that it is in.
        stop_time: Where its clock halts.
        scenario: The user's `DrivingScenario`.
    """

    def __init__(self, scene: Scene, scenario: Any = None) -> None:
        self.scene = scene
        self.scenario = scenario
        self.stop_time = np.inf
        self.views: WeakSet[LiveView] = WeakSet()
        self._alone: tuple[Scene, Checkpoint] | None = None
        self._arrival_version: tuple[Scene, int] | None = None

    @property
    def is_in_world(self) -> bool:
        """Whether it has been added to a world."""
        return self._alone is not None

    @property
    def clock_zero(self) -> float:
        """The scene's time at which its clock showed 0."""
        return self.scene.behaviours.get(self, 0.0)

    @property
    def time(self) -> float:
        """What its clock shows."""
        return min(round(self.scene.time - self.clock_zero, 9), self.stop_time)

    @property
    def first_arrival(self) -> float:
        """When on its clock the first of its actors' trips ends; infinite if there is none."""
        scene = self.scene
        if self._arrival_version != (scene, scene.schedule_version):
            self._arrival_version = scene, scene.schedule_version
            rows = np.flatnonzero(scene.table.is_following & (scene.table.scenario == self)).tolist()
            self._first_arrival = min((trips.arrival(scene, row) for row in rows), default=np.inf)
        return self._first_arrival

    def set_stop_time(self, stop_time: float) -> None:
        """Let the clock halt at a time that comes after every entry and exit."""
        table = self.scene.table
        for design in table.design[self.rows(Kind.DRIVING)]:
            design.check_stop_time(stop_time)
        self.stop_time = stop_time
        table.clock_stop[table.scenario == self] = stop_time
        self.scene.schedule_changed()

    def rows(self, kinds: Kind) -> np.ndarray:
        """Return those of its members that are of these kinds, present or not, in the order of their ids."""
        rows = queries.in_order_of_ids(self.scene, kinds)
        return rows[self.scene.table.scenario[rows] == self]

    def lend_clock(self, entity: Entity) -> None:
        """Let an actor's clock show the scenario's time, whichever scene it is in."""
        scene = entity.home
        scene.table.clock_zero[entity.row] = scene.time - (self.scene.time - self.clock_zero)
        scene.table.clock_stop[entity.row] = self.stop_time
        scene.schedule_changed()

    def enlist(self, entity: Entity) -> None:
        """Make an actor a member, and bring it into the scene with its relatives."""
        entity.home.table.scenario[entity.row] = self
        if entity.scene is not self.scene:
            adding.add(self.scene, tree.root_of(entity))

    def attach(self, scene: Scene) -> None:
        """Move all rows into a world's scene. Their ids go on from the last that it has given."""
        if self.is_in_world:
            raise Sim3dError("the scenario is in a world already")
        own = self.scene
        limits.check("actors", len(scene.by_name) + len(own.by_name), limits.ACTORS)
        self.scenario.restart()
        self._alone = own, Checkpoint(own)
        numbered = {series: own.at(own.rows_of_kind(series)) for series in own.last_numbers}
        numbers = {series: own.table.number[own.rows_of(members)] for series, members in numbered.items()}
        offsets = {series: scene.last_numbers.get(series, 0) for series in numbered}
        for root in own.at(np.flatnonzero(own.table.parent == tree.NO_PARENT)):
            adding.add(scene, root)
        for series, members in numbered.items():
            scene.table.number[scene.rows_of(members)] = offsets[series] + numbers[series]
            scene.last_numbers[series] = offsets[series] + own.last_numbers[series]
        self.scene = scene

    def detach(self) -> None:
        """Take its members out of the world. It is then alone again, as it was when it was added."""
        assert self._alone is not None
        tree.remove(self.scene, self.scene.at(np.flatnonzero(self.scene.table.scenario == self)))
        self.scene, before = self._alone
        self._alone = None
        before.restore()

    def after_step(self, step: Step, events: Sequence[object]) -> None:
        """Bring the plots up to date."""
        self.update_views()

    def reset(self) -> None:
        """Bring the plots up to date."""
        self.update_views()

    def update_views(self) -> None:
        """Let each open plot show the present moment."""
        if self.views:
            for view in self.views:
                view.update()
