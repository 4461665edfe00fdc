"""A Gazebo server inside this process."""

import os
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import LIBRARY_FOLDER, RELEASE, gz_sim, native
from sim3d_actor.gazebo.partition import Partition
from sim3d_actor.gazebo.signals import Deferral, kept_from_gazebo
from sim3d_actor.gazebo.system import System
from sim3d_actor.geometry.files import as_path
from sim3d_actor.geometry.importers.sources import Sources

BUILT_IN_WORLD = Path(__file__).with_name("built_in.sdf")
SYSTEM_LIBRARY = LIBRARY_FOLDER / "libsim3d-actor-system.so"
starting: list[System] = []  # the system of the server under construction


class EmbeddedServer:
    def __init__(self, world_file: str | os.PathLike[str] | None, system: System) -> None:
        self.system = system
        config = gz_sim.ServerConfig()
        path = as_path(world_file or BUILT_IN_WORLD)
        declared = _world_element(path)
        config.set_sdf_file(str(path.resolve()))
        if not RELEASE.completes_systems:
            named = {plugin.get("name", "").rpartition(":")[2] for plugin in declared.findall("plugin")}
            native.add_default_systems(config, named)
        native.embed(config, str(SYSTEM_LIBRARY))
        self._held = False  # paused by a user, in Gazebo's window or through its services
        self._may_wait = False
        self.uninterrupted = Deferral(self._stop_waiting)
        self._partition = Partition()
        self._server: Any = None
        try:
            was_interrupted = self._construct(config)
            # After an error in the file, gz-sim 8 and 9 have no world, and from 10.1.1 refuse to run.
            has_world = native.is_paused(self._server) is not None
            if not (has_world and self._call(lambda: native.iterate_paused(self._server), may_wait=False)):
                raise KeyboardInterrupt if was_interrupted else _unloadable(path)
            if not system.has_run:
                raise Sim3dError(
                    f"Gazebo did not load {SYSTEM_LIBRARY}; its own error is above. "
                    "Build sim3d_actor again, against the gz-sim that is installed."
                )
            if not _has_loaded(declared, system):
                raise _unloadable(path)
        except BaseException:
            self.close()
            raise

    def _construct(self, config: Any) -> bool:
        """Return whether Gazebo caught a signal meanwhile. That signal has then been passed on to Python."""
        starting.append(self.system)
        try:
            with kept_from_gazebo():
                native.take_signal()
                self._server = gz_sim.Server(config)
                caught = native.take_signal()
                if caught:
                    signal.raise_signal(caught)
        finally:
            starting.pop()
        return bool(caught)

    def run(self, iterations: int) -> None:
        """Run unpaused iterations. If a user has paused Gazebo, wait for them to resume."""
        self._call(lambda: self._server.run(True, iterations, self._held), may_wait=True)
        self._held = native.is_paused(self._server)

    def run_until_stopped(self, paused: bool) -> None:
        self._partition.enter()
        self._server.run(True, 0, paused)

    def iterate_paused(self) -> None:
        """Let Gazebo's systems see what has changed, without time passing."""
        self._call(lambda: native.iterate_paused(self._server), may_wait=False)

    def _call(self, iterate: Callable[[], bool], may_wait: bool) -> bool:
        """`iterate` must not hold the server itself, or a traceback would keep it from closing."""
        self.check_idle()
        self._partition.enter()
        with self.uninterrupted:
            self._may_wait = may_wait
            has_run, self._may_wait = iterate(), False
            error, self.system.error = self.system.error, None
            if error:
                raise error
        return has_run

    def check_idle(self) -> None:
        if self._server is None:
            raise Sim3dError("the world is closed")
        if self._server.is_running():
            raise Sim3dError("a callback cannot do this while Gazebo is paused or in the middle of a step")

    def _stop_waiting(self) -> None:
        if self._may_wait and self.system.paused:
            self.system.control.set_paused(False)

    def close(self) -> None:
        self.system.listener = None
        self._server = None
        self._partition.release()


def _unloadable(path: Path) -> Sim3dError:
    return Sim3dError(f"Gazebo could not load the world {path}; its own error is above")


def _has_loaded(declared: Any, system: System) -> bool:
    """After an error in the file, gz-sim 10.0 and 10.1.0 go on with an empty world, named `default`."""
    world, ecm = gz_sim.World(system.components.world), system.components.ecm
    is_empty = not world.model_count(ecm) + world.light_count(ecm) + world.actor_count(ecm)
    has_content = any(child.tag in ("model", "include") for child in declared)
    return system.world_name == declared.get("name") and not (is_empty and has_content)


def _world_element(path: Path) -> Any:
    try:
        root = Sources().read_xml(path)
    except Sim3dError as error:
        raise Sim3dError(f"cannot read the world {error}") from None
    if root.tag != "sdf" or len(root.findall("world")) != 1:
        raise Sim3dError(f"{path} must be an SDF file with exactly one <world>")
    return root.findall("world")[0]
