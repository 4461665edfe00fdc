"""A Gazebo server inside this process."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import LIBRARY_FOLDER, RELEASE, gz_sim, native
from sim3d_actor.gazebo.server.host import Host
from sim3d_actor.gazebo.server.partition import Partition
from sim3d_actor.gazebo.server.signals import Deferral, kept_from_gazebo
from sim3d_actor.importers.sources import Sources
from sim3d_actor.validation.paths import PathLike, as_path

BUILT_IN_WORLD = Path(__file__).with_name("built_in.sdf")
PLUGIN_LIBRARY = LIBRARY_FOLDER / "libsim3d-actor-system.so"
starting: list[Host] = []  # that of the server under construction, for the plugin to find


class EmbeddedServer:
    """It runs only when it is told to.

    Attributes:
        uninterrupted: Within it, Ctrl-C waits for the end of the block.
    """

    def __init__(self, world_file: PathLike | None, host: Host) -> None:
        self.host = host
        path = as_path(world_file or BUILT_IN_WORLD)
        declared = _world_element(path)
        self._is_held = False  # paused by a user, in Gazebo's window or through its services
        self._may_wait = False
        self.uninterrupted = Deferral(self._stop_waiting)
        self._partition = Partition()
        self._server: Any = None
        try:
            self._start(path, declared)
        except BaseException:
            self.close()
            raise

    def run(self, iterations: int) -> None:
        """Run unpaused iterations. If a user has paused Gazebo, wait for them to resume."""
        self._call(lambda: self._server.run(True, iterations, self._is_held), may_wait=True)
        self._is_held = native.is_paused(self._server)

    def run_until_stopped(self, paused: bool) -> None:
        """Leave the loop to Gazebo."""
        self._partition.enter()
        self._server.run(True, 0, paused)

    def iterate_paused(self) -> bool:
        """Let Gazebo's plugins see what has changed, without time passing. Return whether Gazebo ran."""
        return self._call(lambda: native.iterate_paused(self._server), may_wait=False)

    def check_idle(self) -> None:
        """Raise unless an iteration can start now."""
        if self._server is None:
            raise Sim3dError("the world is closed")
        if self._server.is_running():
            raise Sim3dError("a callback cannot do this while Gazebo is paused or in the middle of a step")

    def close(self) -> None:
        """Stop the server, and give up its partition."""
        self.host.listen(None)
        self._server = None
        self._partition.release()

    def _start(self, path: Path, declared: Any) -> None:
        unloadable = Sim3dError(f"Gazebo could not load the world {path}; its own error is above")
        was_interrupted = self._construct(_configuration(path, declared))
        # After an error in the file, gz-sim 8 and 9 have no world, and from 10.1.1 refuse to run.
        has_world = native.is_paused(self._server) is not None
        if not (has_world and self.iterate_paused()):
            raise KeyboardInterrupt if was_interrupted else unloadable
        if not self.host.has_run:
            raise Sim3dError(
                f"Gazebo did not load {PLUGIN_LIBRARY}; its own error is above. "
                "Build sim3d_actor again, against the gz-sim that is installed."
            )
        if not _has_loaded(declared, self.host):
            raise unloadable

    def _construct(self, configuration: Any) -> bool:
        """Return whether Gazebo caught a signal meanwhile. That signal has then been passed on to Python."""
        starting.append(self.host)
        try:
            with kept_from_gazebo():
                native.take_signal()
                self._server = gz_sim.Server(configuration)
                caught = native.take_signal()
                if caught:
                    signal.raise_signal(caught)
        finally:
            starting.pop()
        return bool(caught)

    def _call(self, iterate: Callable[[], bool], may_wait: bool) -> bool:
        """`iterate` must not hold the server itself, or a traceback would keep it from closing."""
        self.check_idle()
        self._partition.enter()
        with self.uninterrupted:
            self._may_wait = may_wait
            has_run = iterate()
            self._may_wait = False
            error = self.host.error
            if error:
                self.host.error = None
                raise error
        return has_run

    def _stop_waiting(self) -> None:
        if self._may_wait and self.host.paused:
            self.host.control.set_paused(False)


def _configuration(path: Path, declared: Any) -> Any:
    configuration = gz_sim.ServerConfig()
    configuration.set_sdf_file(str(path.resolve()))
    if not RELEASE.completes_plugins:
        class_names = {plugin.get("name", "").rpartition(":")[2] for plugin in declared.findall("plugin")}
        native.add_default_systems(configuration, class_names)
    native.embed(configuration, str(PLUGIN_LIBRARY))
    return configuration


def _has_loaded(declared: Any, host: Host) -> bool:
    """After an error in the file, gz-sim 10.0 and 10.1.0 go on with an empty world, named `default`."""
    world = gz_sim.World(host.components.world)
    ecm = host.components.ecm
    is_empty = not (world.model_count(ecm) or world.light_count(ecm) or world.actor_count(ecm))
    has_content = any(child.tag in ("model", "include") for child in declared)
    return host.world_name == declared.get("name") and not (is_empty and has_content)


def _world_element(path: Path) -> Any:
    try:
        root = Sources().read_xml(path)
    except Sim3dError as error:
        raise Sim3dError(f"cannot read the world {error}") from None
    if root.tag != "sdf" or len(root.findall("world")) != 1:
        raise Sim3dError(f"{path} must be an SDF file with exactly one <world>")
    return root.find("world")
