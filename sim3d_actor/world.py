"""The world: a scene of actors, in lockstep with a Gazebo server."""

from __future__ import annotations

import atexit
import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.actors import adding, selecting, transforms
from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.group import Group
from sim3d_actor.actors.kind_rules import handle_of
from sim3d_actor.driving.scenario import DrivingScenario
from sim3d_actor.driving.state import ScenarioState
from sim3d_actor.errors import Sim3dError
from sim3d_actor.events.event_types import ClickEvent
from sim3d_actor.formats.top_level import read_document
from sim3d_actor.scene import tree
from sim3d_actor.scene.behaviour import Behaviour, Step, add_behaviour, remove_behaviour
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.turns import takes_turns
from sim3d_actor.scene_file import add_scene_file
from sim3d_actor.spatial.coordinates import NAMES, Quantity
from sim3d_actor.validation.numbers import check_numbers, positive_number
from sim3d_actor.validation.paths import PathLike

if TYPE_CHECKING:
    from sim3d_actor.engine import Engine

_WHOLE_NUMBERS = (int, np.integer)
Addable = TypeVar("Addable", bound=Actor | DrivingScenario)


@takes_turns("step", "run")  # the engine takes a turn for each step
class World:
    """Starts Gazebo in this process. Use it in a `with` block, or `close` it.

    Args:
        sample_time: Seconds per step: of scripted motion, callbacks, events and what sensors see.
        physics_step: The length of one of Gazebo's iterations, which must divide that.
        world_file: An SDF world to run instead of the built-in one. It keeps its own physics step unless one
            is given.
        ground: Whether to add the actor `ground`, if the world has nothing else to stand on.
        gui: Whether to open Gazebo's window.
        coordinate_system: For actors that come without one.
        on_setup: Called with the world before the first step, also after a reset.
        on_step: Called with the world before each step.
    """

    def __init__(
        self,
        sample_time: float = 0.02,
        physics_step: float | None = None,
        world_file: PathLike | None = None,
        ground: bool = True,
        gui: bool = False,
        coordinate_system: str = "ROS",
        *,
        on_setup: Callable[[World], object] | None = None,
        on_step: Callable[[World], object] | None = None,
    ) -> None:
        from sim3d_actor.engine import Engine, Options  # only now does Gazebo load

        self.on_setup = on_setup
        self.on_step = on_step
        engine = Engine(Options(sample_time, physics_step, world_file, ground, gui, coordinate_system))
        engine.scene.world = self
        engine.runner.host(_Callbacks(self))
        self._running: Engine | None = engine
        self._system = engine.scene.system
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object) -> Self:
        return self  # there is one Gazebo behind it, whoever refers to it

    def close(self) -> None:
        """Stop Gazebo. The world's actors go with it."""
        if self._running is not None:
            self._running.close()
            self._running = None
            atexit.unregister(self.close)

    @property
    def time(self) -> float:
        """Simulation time in seconds."""
        return self._scene.time

    @property
    def sample_time(self) -> float:
        """The length of a step in seconds. In your own world, it is a whole number of that world's steps."""
        return self._engine.runner.sample_time

    @property
    def coordinate_system(self) -> str:
        """Of the actors that come without one, and of the points given to the world's methods."""
        return NAMES[self._system]

    @property
    def gazebo_version(self) -> tuple[int, int, int]:
        """The version of gz-sim, such as (8, 10, 0)."""
        from sim3d_actor.gazebo.backend.bindings import VERSION

        return VERSION

    # Actors

    def __getitem__(self, name: str) -> Actor:
        """Return an actor, one of Gazebo's other models, or a link as `model::link`."""
        return handle_of(self._scene[name])

    def __contains__(self, actor: Actor | str) -> bool:
        scene = self._scene
        entity = actor.entity if isinstance(actor, Actor) else scene.by_name.get(actor)
        return entity is not None and entity.scene is scene and not scene.is_awaited(entity)

    @property
    def actors(self) -> Group[Actor]:
        """Every actor that is present, oldest first."""
        return selecting.own_actors(self._scene)

    @property
    def models(self) -> Group[Actor]:
        """Gazebo's other models, such as robots. They are read-only, and their links are their children."""
        return selecting.foreign_models(self._scene)

    @property
    def scenarios(self) -> list[DrivingScenario]:
        """The driving scenarios that have been added."""
        return [each.scenario for each in self._scene.behaviours if isinstance(each, ScenarioState)]

    def add(self, actor: Addable, parent: Actor | str | None = None) -> Addable:
        """Add an actor with all its relatives, or a driving scenario. The pose is relative to `parent`."""
        scene = self._scene
        if isinstance(actor, DrivingScenario):
            add_behaviour(scene, actor.state)
        elif not isinstance(actor, Actor):
            raise Sim3dError(f"only an Actor or a DrivingScenario can be added, not {type(actor).__name__}")
        elif parent is not None:
            adding.add(scene, actor.entity, selecting.entity_of(scene, parent))
        elif actor.entity.home is not scene:
            adding.add(scene, tree.root_of(actor.entity))
        return actor

    def remove(self, actors: Actor | str | Iterable[Actor | str] | DrivingScenario) -> None:
        """Remove one actor or many, each with its descendants. A scenario is then alone again, at time 0."""
        scene = self._scene
        if not isinstance(actors, DrivingScenario):
            adding.remove(scene, selecting.select(scene, actors).entities)
        elif actors.state in scene.behaviours:
            remove_behaviour(scene, actors.state)
        else:
            raise Sim3dError("the scenario has not been added to this world")

    def select(self, actors: Iterable[Actor | str]) -> Group[Actor]:
        """Return a group, which reads and writes a property of all its members in one array operation."""
        return selecting.select(self._scene, actors)

    def find_by(self, name: str, value: object, match: str = "exact") -> Group[Actor]:
        """Search the actors and Gazebo's other models; see `Group.find_by`."""
        return selecting.everything(self._scene).find_by(name, value, match)

    def load(self, path: PathLike) -> list[Actor]:
        """Add all of a scene file, or nothing. Return its top-level actors, then its scenario's."""
        return list(map(handle_of, add_scene_file(self._scene, read_document(path))))

    def get_transform(
        self, actor: Actor | str, coordinate_system: str | None = None, order: str = "roll_pitch_yaw"
    ) -> transforms.Transform:
        """Return the poses and scales of an actor and its descendants, or of a model and its links."""
        return transforms.get_transform(self._handle(actor), coordinate_system, order)

    def set_transform(
        self,
        actor: Actor | str,
        translation: npt.ArrayLike | None = None,
        rotation: npt.ArrayLike | None = None,
        scale: npt.ArrayLike | None = None,
        coordinate_system: str | None = None,
        order: str = "roll_pitch_yaw",
    ) -> None:
        """Take what `get_transform` gives. A single row moves the body, and its parts with it."""
        transforms.set_transform(
            self._handle(actor), (translation, rotation, scale), coordinate_system, order
        )

    # Time

    def step(self, n: int = 1) -> None:
        """Run `n` steps: as fast as they go or, with `gui`, no faster than real time."""
        if not isinstance(n, _WHOLE_NUMBERS) or n < 0:
            raise Sim3dError(f"the number of steps must be a whole number of 0 or more, not {n!r}")
        limits.check("steps in one call", n, limits.STEPS_PER_CALL)
        self._engine.step(int(n))

    def run(self, duration: float) -> None:
        """Run for `duration` seconds of simulation time, rounded up to whole steps."""
        self.step(math.ceil(positive_number("duration", duration, zero=True) / self.sample_time - 1e-6))

    def sync(self) -> None:
        """Show Gazebo and its window the scene as it is now, without time passing. A step does this too."""
        self._engine.server.iterate_paused()

    def reset(self) -> None:
        """Return to time 0, and to the scene as it was before the first step ever run, or at `mark_start`."""
        self._engine.reset()

    def mark_start(self) -> None:
        """Make the scene as it is now the one that `reset` returns to."""
        self._engine.stepper.mark_start()

    # Seeing and clicking

    def click(self, origin: npt.ArrayLike, direction: npt.ArrayLike) -> ClickEvent | None:
        """Click the nearest visible actor along a ray. Return the event, or None if there is none."""
        return self._engine.click(
            self._in_ros_axes("origin", origin), self._in_ros_axes("direction", direction)
        )

    def click_at(self, point: npt.ArrayLike) -> ClickEvent | None:
        """Click the visible actor whose surface is nearest to a point, and at most 0.1 m from it."""
        return self._engine.click_at(self._in_ros_axes("point", point))

    def snapshot(
        self,
        path: PathLike | None,
        eye: npt.ArrayLike,
        target: npt.ArrayLike,
        size: tuple[int, int] = (960, 600),
        field_of_view: float = 1.0,
        labels: bool = False,
    ) -> np.ndarray:
        """Return what a Gazebo camera at `eye` sees, and save it to `path` unless that is None.

        `size` is width and height, and `field_of_view` is horizontal, in radians. With `labels`, each
        pixel is the `label` that a segmentation camera sees. No time passes.
        """
        from sim3d_actor.gazebo.server.camera import Viewpoint, save_picture, take_picture

        ends = self._in_ros_axes("eye", eye), self._in_ros_axes("target", target)
        pixels = take_picture(self._engine.server, Viewpoint(*ends, size, field_of_view), labels)
        if path is not None:
            save_picture(pixels, path)
        return pixels

    @property
    def _engine(self) -> Engine:
        if self._running is None:
            raise Sim3dError("the world is closed")
        return self._running

    @property
    def _scene(self) -> Scene:
        return self._engine.scene

    def _handle(self, actor: Actor | str) -> Actor:
        return handle_of(selecting.entity_of(self._scene, actor))

    def _in_ros_axes(self, name: str, vector: npt.ArrayLike) -> np.ndarray:
        checked = check_numbers(name, vector, (3,), count=1).astype(float).reshape(3)
        return Quantity.LINEAR.to_ros(checked, self._system)


class _Callbacks(Behaviour):
    """Calls a world's `on_setup` and `on_step`."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._is_set_up = False

    def before_step(self, step: Step) -> None:
        world = self._world
        if not self._is_set_up:
            if world.on_setup:
                world.on_setup(world)
            self._is_set_up = True
        if world.on_step:
            world.on_step(world)

    def reset(self) -> None:
        self._is_set_up = False
