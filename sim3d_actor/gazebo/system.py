"""The Gazebo system that calls us in every iteration. An embedded server and `gz sim` load it alike."""

from functools import cached_property
from typing import Any, Protocol

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import RELEASE, gz_sim, native
from sim3d_actor.gazebo.backend.components import Components, check_components, vector_values, xyz
from sim3d_actor.gazebo.backend.messages import Double_V, Physics, Plugin_V
from sim3d_actor.gazebo.control import Control

_PROBE = "JointVelocityReset"  # a working physics system removes this from any entity


class Listener(Protocol):
    """Times are in seconds. `duration` is 0 in a paused iteration."""

    def before_physics(self, start: float, duration: float) -> None: ...
    def after_physics(self, start: float, duration: float, iteration: int) -> None: ...
    def after_reset(self) -> None: ...


class System:
    def __init__(self) -> None:
        self.listener: Listener | None = None
        self.error: BaseException | None = None
        self.has_run = False
        self.paused = True
        self._start = self._duration = 0.0

    # Gazebo calls these. It would never do so again after an exception.

    def configure(self, world: int, element: Any, ecm: Any, events: Any) -> None:
        self.components, self.events, self.element = Components(ecm, world), events, element
        self.world_name: str = gz_sim.World(world).name(ecm)

    def pre_update(self, info: Any, _: Any) -> None:
        try:
            self.paused = info.paused
            self._duration = 0.0 if self.paused else info.dt.total_seconds()
            self._start = info.sim_time.total_seconds() - self._duration
            if self.listener:
                self.listener.before_physics(self._start, self._duration)
            elif not self.has_run:
                self.components.write(_PROBE, [self.components.world], Double_V(data=[0]).SerializeToString())
        except BaseException as error:
            self.fail(error)

    def update(self, info: Any, _: Any) -> None:
        try:
            if self.listener:
                self.listener.after_physics(self._start, self._duration, info.iterations)
            elif not self.has_run:
                self.has_run = True
                self._check_physics()
                check_components()
                self.start()
        except BaseException as error:
            self.fail(error)

    def reset(self, *_: Any) -> None:
        try:
            if self.listener:
                self.listener.after_reset()
        except BaseException as error:
            self.fail(error)

    # A host may override these three.

    def shutdown(self) -> None:
        """The server is going, and never lets go of this object."""
        vars(self).pop("control", None)

    def start(self) -> None:
        """The world has loaded, and physics runs."""

    def fail(self, error: BaseException) -> None:
        self.error = self.error or error

    # For the world

    def plugin_elements(self) -> dict[str, str]:
        """Return the text of each child of the <plugin> element."""
        found, element = {}, self.element.get_first_element()
        while element:
            found[element.get_name()] = element.get_string("").strip()
            element = element.get_next_element("")
        return found

    def has_system(self, class_name: str) -> bool:
        """Tell whether the world has loaded one of Gazebo's systems, such as `Sensors`."""
        world = self.components.world
        loaded = Plugin_V.FromString(self.components.read("SystemPluginInfo", [world]).get(world, b""))
        return any(plugin.name.endswith(f"::{class_name}") for plugin in loaded.plugins)

    @cached_property
    def control(self) -> Control:
        return Control(self.world_name)

    @property
    def time(self) -> float:
        return self._start + self._duration

    @property
    def gravity(self) -> tuple[float, float, float]:
        return vector_values(gz_sim.World(self.components.world).gravity(self.components.ecm))

    @property
    def physics_step(self) -> float:
        world = self.components.world
        return float(Physics.FromString(self.components.read("Physics", [world])[world]).max_step_size)

    def set_physics_step(self, seconds: float) -> None:
        """It takes effect in the next iteration."""
        world = self.components.world
        # Gazebo cuts the step to whole nanoseconds; the half makes that round.
        command = Physics(max_step_size=seconds + 0.5e-9, gravity=xyz(self.gravity))
        native.write_physics_command(self.components.ecm, world, command.SerializeToString())

    def _check_physics(self) -> None:
        world = self.components.world
        if not RELEASE.completes_systems and not self.has_system("Physics"):
            raise Sim3dError(
                f"the world has no physics. Gazebo {RELEASE.name} loads none of its default systems into a "
                "world that names a plugin, so list gz-sim-physics-system, gz-sim-user-commands-system and "
                "gz-sim-scene-broadcaster-system beside ours."
            )
        if self.components.read(_PROBE, [world]):
            raise Sim3dError(
                "Gazebo's physics did not run; its own error, if any, is above. The world needs the system "
                "gz-sim-physics-system, and DART must be installed (with conda, also sqlite>=3.50)."
            )
        engine = self.components.read("PhysicsEnginePlugin", [world]).get(world, b"dart").decode()
        if "dart" not in engine:
            raise Sim3dError(
                f"the world's physics engine is {engine}; sim3d_actor needs DART, Gazebo's default"
            )
