"""The world: a scene of actors, in lockstep with a Gazebo server."""

from __future__ import annotations

import atexit
import math
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.events.ledger import in_axes_of
from sim3d_actor.events.picking import pick_along, pick_at
from sim3d_actor.events.types import ClickEvent
from sim3d_actor.scene import transforms
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.coordinates import NAMES, Quantity, system_index
from sim3d_actor.scene.fields import positive_number
from sim3d_actor.scene.group import Group
from sim3d_actor.scene.properties import Properties
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.script import Script
from sim3d_actor.scene.table import FOREIGN_COLLISION, FOREIGN_MODEL

if TYPE_CHECKING:
    from sim3d_actor.engine import Engine
    from sim3d_actor.gazebo.embedded import EmbeddedServer
    from sim3d_actor.gazebo.system import System
    from sim3d_actor.scene.description import SceneFile
    from sim3d_actor.stepping import Stepper

Addable = TypeVar("Addable", bound=Actor | Script)
FilePath = str | os.PathLike[str]


class World:
    """Starts Gazebo in this process, with no window unless `gui`. Use it in a `with` block, or `close` it.

    `sample_time` (s) is the length of a step: of scripted motion, callbacks, events and what sensors see.
    `physics_step` (s) must divide it. `world_file` is an SDF world to run instead of the built-in one;
    it keeps its own physics step unless one is given, and gets no `ground` if it has static scenery.
    Actors that come without a coordinate system get `coordinate_system`.
    `on_setup(world)` is called before the first step, also after a reset; `on_step(world)` before each.
    """

    def __init__(
        self,
        sample_time: float = 0.02,
        physics_step: float | None = None,
        world_file: FilePath | None = None,
        ground: bool = True,
        gui: bool = False,
        coordinate_system: str = "ROS",
        *,
        on_setup: Callable[[World], object] | None = None,
        on_step: Callable[[World], object] | None = None,
        system: System | None = None,
    ) -> None:
        """`system` is for the plugin: that of a Gazebo server which is already running."""
        from sim3d_actor.engine import Engine

        self.on_setup, self.on_step = on_setup, on_step
        self._scene = scene = Scene(self, system_index(coordinate_system))
        scene.expects_models = world_file is not None or system is not None
        self._running: Engine | None = Engine(
            scene, sample_time, physics_step, world_file, system, self._click
        )
        atexit.register(self.close)
        try:
            self.stepper.before_step = self._call_back
            if ground and _lacks_ground(scene, self.stepper.system):
                self.stepper.mirror.floor = self.add(_ground())
            if gui:
                self._engine.open_window()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop Gazebo. The world's actors go with it."""
        if self._running is not None:
            self._running.close()
            self._running = None
            self._scene.remove(list(self._scene.by_name.values()))
            atexit.unregister(self.close)

    @property
    def _engine(self) -> Engine:
        if self._running is None:
            raise Sim3dError("the world is closed")
        return self._running

    @property
    def stepper(self) -> Stepper:
        return self._engine.stepper

    @property
    def scene(self) -> Scene:
        return self.stepper.scene

    @property
    def server(self) -> EmbeddedServer:
        return self._engine.server

    @property
    def time(self) -> float:
        """Simulation time in seconds."""
        return self.stepper.time

    @property
    def sample_time(self) -> float:
        return self.stepper.sample_time

    @property
    def coordinate_system(self) -> str:
        return NAMES[self._scene.system]

    @property
    def gazebo_version(self) -> tuple[int, int, int]:
        """The version of gz-sim, such as (8, 10, 0)."""
        from sim3d_actor.gazebo.backend.bindings import VERSION

        return VERSION

    # Actors

    def __getitem__(self, name: str) -> Actor:
        """Return an actor, one of Gazebo's other models, or a link as `model::link`."""
        return self.scene[name]

    def __contains__(self, actor: Actor | str) -> bool:
        found = actor if isinstance(actor, Actor) else self.scene.by_name.get(actor)
        return found is not None and found._scene is self.scene and not self.scene.is_awaited(found)

    @property
    def actors(self) -> Group:
        """Every actor that is present, oldest first."""
        return Group(self.scene.at(self.scene.own_rows()))

    @property
    def models(self) -> Group:
        """Gazebo's other models, such as robots. They are read-only, and their links are their children."""
        table = self.scene.table
        return Group(self.scene.at(np.flatnonzero((table["foreign"] == FOREIGN_MODEL) & table["present"])))

    def add(self, actor: Addable, parent: Actor | str | None = None) -> Addable:
        """Add an actor with all its relatives, or a driving scenario. The pose is relative to `parent`."""
        scene = self.scene
        if isinstance(actor, Actor):
            root: Actor = actor
            while parent is None and root.parent is not None:
                root = root.parent
            if parent is not None or root not in self:
                root._refuse_foreign()
                scene.add(root, None if parent is None else self._actor(parent))
        elif not isinstance(actor, Script):
            raise Sim3dError(f"only an Actor or a DrivingScenario can be added, not {type(actor).__name__}")
        elif actor not in self.stepper.scripts:
            actor.attach(scene)
            actor.move_to(0.0)
            self.stepper.scripts[actor] = self.time
        return actor

    def remove(self, actors: Actor | str | Iterable[Actor | str]) -> None:
        """Remove one actor or many, each with its descendants."""
        group = self.select([actors] if isinstance(actors, Actor | str) else actors)
        group._refuse_foreign()
        self.scene.remove(group)

    def select(self, actors: Iterable[Actor | str]) -> Group:
        """Return a group, which reads and writes a property of all its members in one array operation."""
        return Group(map(self._actor, [actors] if isinstance(actors, str) else actors))

    def find_by(self, name: str, value: Any, match: str = "exact") -> Group:
        """Search the actors and Gazebo's other models; see `Group.find_by`."""
        return Group([*self.actors, *self.models]).find_by(name, value, match)

    def load(self, path: FilePath) -> list[Actor]:
        """Add all of a scene file, or nothing. Return its top-level actors, then its scenario's."""
        from sim3d_actor.scene.description import read_scene

        return self.add_scene(read_scene(path))

    def add_scene(self, file: SceneFile) -> list[Actor]:
        from sim3d_actor.driving.description import build_scenario

        scripts = self.stepper.scripts.copy()
        try:
            with self.scene.transaction():
                drivers = [] if file.scenario is None else self.add(build_scenario(file.scenario)).actors
                return [*file.add_to(self.scene), *drivers]
        except BaseException:
            self.stepper.scripts = scripts
            raise

    @property
    def scenarios(self) -> list[Any]:
        """The driving scenarios that have been added."""
        return list(self.stepper.scripts)

    def get_transform(
        self, actor: Actor | str, coordinate_system: str | None = None, order: str = "roll_pitch_yaw"
    ) -> transforms.Transform:
        """Return the poses and scales of an actor and its descendants, or of a model and its links."""
        return transforms.get_transform(self._actor(actor), coordinate_system, order)

    def set_transform(
        self,
        actor: Actor | str,
        translation: Any = None,
        rotation: Any = None,
        scale: Any = None,
        coordinate_system: str | None = None,
        order: str = "roll_pitch_yaw",
    ) -> None:
        """Take what `get_transform` gives. A single row moves the body, and its parts with it."""
        transforms.set_transform(self._actor(actor), (translation, rotation, scale), coordinate_system, order)

    # Time

    def step(self, n: int = 1) -> None:
        """Run `n` steps: as fast as they go or, with `gui`, no faster than real time."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise Sim3dError(f"the number of steps must be a whole number of 0 or more, not {n!r}")
        limits.check("steps in one call", n, limits.STEPS_PER_CALL)
        self._engine.step(int(n))

    def run(self, duration: float) -> None:
        """Run for `duration` seconds of simulation time, rounded up to whole steps."""
        self.step(math.ceil(positive_number("duration", duration, zero=True) / self.sample_time - 1e-6))

    def sync(self) -> None:
        """Show Gazebo and its window the scene as it is now, without time passing. A step does this too."""
        self.server.iterate_paused()

    def reset(self) -> None:
        """Return to time 0, and to the scene as it was before the first step."""
        self._engine.reset()

    # Seeing and clicking

    def click(self, origin: Any, direction: Any) -> ClickEvent | None:
        """Click the nearest visible actor along a ray. Return the event, or None if there is none."""
        return self._click(np.array([self._point("origin", origin), self._point("direction", direction)]))

    def click_at(self, point: Any) -> ClickEvent | None:
        """Click the visible actor whose surface is nearest to a point, and at most 0.1 m from it."""
        self.stepper.mirror.foreign.load_scenery()
        return self._clicked(pick_at(self.scene, self._point("point", point)))

    def snapshot(
        self,
        path: FilePath | None,
        eye: Any,
        target: Any,
        size: tuple[int, int] = (960, 600),
        field_of_view: float = 1.0,
        labels: bool = False,
    ) -> np.ndarray:
        """Return what a Gazebo camera at `eye` sees, and save it to `path` unless that is None.

        `size` is width and height, and `field_of_view` is horizontal, in radians. With `labels`, each
        pixel is the `label` that a segmentation camera sees. No time passes.
        """
        from sim3d_actor.gazebo.camera import View, save_picture, take_picture

        view = View(self._point("eye", eye), self._point("target", target), size, field_of_view)
        pixels = take_picture(self.server, view, labels)
        if path is not None:
            save_picture(pixels, path)
        return pixels

    def _click(self, ray: np.ndarray) -> ClickEvent | None:
        origin, direction = ray
        if not direction.any():
            raise Sim3dError("direction must not be zero")
        self.stepper.mirror.foreign.load_scenery()
        return self._clicked(pick_along(self.scene, origin, direction / abs(direction).max()))

    def _clicked(self, found: tuple[int, np.ndarray] | None) -> ClickEvent | None:
        if found is None or self.scene.table["foreign"][found[0]]:
            return None
        actor = self.scene.owner(found[0])
        event = ClickEvent(self.time, actor, "", 0, in_axes_of(actor, found[1]))
        self.stepper.deliver(event)
        return event

    def _point(self, name: str, value: Any) -> np.ndarray:
        """Return a vector, given in the world's coordinate system, in ROS axes."""
        try:
            vector = Properties.translation.parse(value, 1).reshape(3)
        except Sim3dError as error:
            raise Sim3dError(f"{name} {error}") from None
        return Quantity.LINEAR.to_ros(vector, self._scene.system)

    def _actor(self, actor: Actor | str) -> Actor:
        if isinstance(actor, str):
            return self.scene[actor]
        if not isinstance(actor, Actor):
            raise Sim3dError(f"expected an actor or a name, not {type(actor).__name__}")
        if actor._locate()[0] is not self.scene:
            raise Sim3dError(f"actor {actor.name!r} has not been added to this world")
        return actor

    def _call_back(self, first: bool) -> None:
        for callback in (self.on_setup if first else None), self.on_step:
            if callback:
                callback(self)


def _lacks_ground(scene: Scene, system: System) -> bool:
    """Tell whether a world has nothing to stand on, and nothing that a ground would be in the way of."""
    collisions = np.flatnonzero(scene.table["foreign"] == FOREIGN_COLLISION)
    has_scenery = scene.table["mobility"][collisions].any()
    reaches_below = (scene.bounds(collisions)[:, 0, 2] < -0.01).any()
    floats = len(collisions) and (system.gravity[2] >= 0 or system.has_system("Buoyancy"))
    return not (has_scenery or reaches_below or floats)


def _ground() -> Actor:
    ground = Actor("ground", coordinate_system="ROS", translation=[0, 0, -0.5])
    ground.set(color=[0.55, 0.57, 0.55], shininess=0)
    return ground.create_shape("box", [4000, 4000, 1])
