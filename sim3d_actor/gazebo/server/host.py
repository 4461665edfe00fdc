"""Our side of the plugin that Gazebo calls in every iteration. Our server and `gz sim` load it alike."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import RELEASE, gz_sim, native
from sim3d_actor.gazebo.backend.components import Components, check_components
from sim3d_actor.gazebo.backend.messages import Double_V, Physics, Plugin_V
from sim3d_actor.gazebo.backend.values import vector_values, xyz
from sim3d_actor.gazebo.server.control import Control

_PROBE = "JointVelocityReset"  # working physics removes this from any entity


class Listener(Protocol):
    """Times are in seconds. `duration` is 0 in a paused iteration."""

    def before_physics(self, start: float, duration: float) -> None:
        """Write what physics is to obey in this iteration."""

    def after_physics(self, start: float, duration: float, iteration: int) -> None:
        """Read what physics has done."""

    def after_reset(self) -> None:
        """Go back to time 0, as Gazebo just has."""


class Host:
    """Passes Gazebo's calls on to a listener, and gives access to the world that makes them.

    Attributes:
        error: The first that has come up since someone last took it.
        has_run: Whether the first iteration is over.
        paused: Whether Gazebo is, in the present or the last iteration.
    """

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self.has_run = False
        self.paused = True
        self._listener: Listener | None = None
        self._log_error: Callable[[BaseException], None] | None = None
        self._is_started = False
        self._start = 0.0
        self._duration = 0.0

    def listen(
        self, listener: Listener | None, log_error: Callable[[BaseException], None] | None = None
    ) -> None:
        """Pass each iteration on. With `log_error`, the listener's errors go there, and Gazebo runs on."""
        self._listener = listener
        self._log_error = log_error

    # Gazebo calls these. It would never do so again after an exception.

    def configure(self, world: int, element: Any, ecm: Any, events: Any) -> None:
        """Take in the world, and our <plugin> element in it."""
        self.components = Components(ecm, world)
        self.events = events
        self.element = element
        self.world_name: str = gz_sim.World(world).name(ecm)

    def pre_update(self, info: Any, _: Any) -> None:
        """Begin an iteration."""
        try:
            self.paused = info.paused
            self._duration = 0.0 if self.paused else info.dt.total_seconds()
            self._start = info.sim_time.total_seconds() - self._duration
            if self._listener:
                self._listener.before_physics(self._start, self._duration)
            elif not self.has_run:
                self.components.write(_PROBE, [self.components.world], Double_V(data=[0]).SerializeToString())
        except BaseException as error:
            self._report(error)

    def update(self, info: Any, _: Any) -> None:
        """Go on after physics. The first time, check that this Gazebo can do what we need."""
        try:
            if self._listener:
                self._listener.after_physics(self._start, self._duration, info.iterations)
            elif not self.has_run:
                self.has_run = True
                self._check_physics()
                check_components()
                self.start()
                self._is_started = True
        except BaseException as error:
            self._report(error)

    def reset(self, *_: Any) -> None:
        """Go on after Gazebo has gone back to the world's file."""
        try:
            if self._listener:
                self._listener.after_reset()
        except BaseException as error:
            self._report(error)

    # The node inside `gz sim` overrides these two.

    def start(self) -> None:
        """Act once the world has loaded, and physics runs."""

    def shutdown(self) -> None:
        """Let go of the transport node, since the server never lets go of this object."""
        vars(self).pop("control", None)

    # The world

    @cached_property
    def control(self) -> Control:
        """The world's own services."""
        return Control(self.world_name)

    @property
    def time(self) -> float:
        """Gazebo's clock at the end of the present or the last iteration."""
        return self._start + self._duration

    @property
    def gravity(self) -> tuple[float, float, float]:
        """In m/s²."""
        return vector_values(gz_sim.World(self.components.world).gravity(self.components.ecm))

    @property
    def physics_step(self) -> float:
        """The length of an iteration in seconds."""
        return float(Physics.FromString(self.components.of_world("Physics")).max_step_size)

    def set_physics_step(self, seconds: float) -> None:
        """Change the length of an iteration, from the next one on."""
        # Gazebo cuts it to whole nanoseconds; the half makes that round.
        command = Physics(max_step_size=seconds + 0.5e-9, gravity=xyz(self.gravity))
        native.write_physics_command(self.components.ecm, self.components.world, command.SerializeToString())

    def has_plugin(self, class_name: str) -> bool:
        """Tell whether the world has loaded one of Gazebo's plugins, such as `Sensors`."""
        loaded = Plugin_V.FromString(self.components.of_world("SystemPluginInfo"))
        return any(plugin.name.endswith(f"::{class_name}") for plugin in loaded.plugins)

    def plugin_elements(self) -> dict[str, str]:
        """Return the text of each child of our <plugin> element."""
        texts = {}
        child = self.element.get_first_element()
        while child:
            texts[child.get_name()] = child.get_string("").strip()
            child = child.get_next_element("")
        return texts

    def _report(self, error: BaseException) -> None:
        if self._log_error and self._is_started:
            self._log_error(error)
        else:
            self.error = self.error or error

    def _check_physics(self) -> None:
        if not RELEASE.completes_plugins and not self.has_plugin("Physics"):
            raise Sim3dError(
                f"the world has no physics. Gazebo {RELEASE.name} loads none of its default systems into a "
                "world that names a plugin, so list gz-sim-physics-system, gz-sim-user-commands-system and "
                "gz-sim-scene-broadcaster-system beside ours."
            )
        if self.components.of_world(_PROBE):
            raise Sim3dError(
                "Gazebo's physics did not run; its own error, if any, is above. The world needs the system "
                "gz-sim-physics-system, and DART must be installed (with conda, also sqlite>=3.50)."
            )
        engine = self.components.of_world("PhysicsEnginePlugin").decode()
        if engine and "dart" not in engine:
            raise Sim3dError(
                f"the world's physics engine is {engine}; sim3d_actor needs DART, Gazebo's default"
            )
