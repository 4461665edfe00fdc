"""One scene with its Gazebo: starting and stopping both, and running them. `World` and the node use it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from sim3d_actor.actors import adding, creation
from sim3d_actor.actors.kind_rules import handle_of
from sim3d_actor.actors.properties import new_scene
from sim3d_actor.actors.writing import write_one
from sim3d_actor.behaviours.runner import Runner
from sim3d_actor.errors import Sim3dError
from sim3d_actor.events.event_types import ClickEvent, in_axes_of
from sim3d_actor.events.picking import Pick, pick_along, pick_at
from sim3d_actor.gazebo.mirror.colliders import GROUND_SIZE
from sim3d_actor.gazebo.server.asset_folder import asset_folder
from sim3d_actor.gazebo.server.clicks import Clicks
from sim3d_actor.gazebo.server.embedded import EmbeddedServer
from sim3d_actor.gazebo.server.host import Host
from sim3d_actor.gazebo.server.window import Window
from sim3d_actor.scene import tree
from sim3d_actor.scene.behaviour import Behaviour
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.turns import give_way, in_turn
from sim3d_actor.spatial.coordinates import system_index
from sim3d_actor.stepping import Stepper
from sim3d_actor.validation.numbers import positive_number
from sim3d_actor.validation.paths import PathLike

_SHORTEST_STEP = 1e-5  # s
_GROUND = {
    "coordinate_system": "ROS",
    "translation": [0, 0, -0.5],
    "shape": {"type": "box", "size": GROUND_SIZE},
    "color": [0.55, 0.57, 0.55],
    "shininess": 0,
}


@dataclass(frozen=True)
class Options:
    """As the arguments of `World`."""

    sample_time: float
    physics_step: float | None
    world_file: PathLike | None
    ground: bool
    gui: bool
    coordinate_system: str


class Engine:
    """Owns the scene, the stepper, and whatever must be closed afterwards."""

    def __init__(
        self,
        options: Options,
        host: Host | None = None,
        log_error: Callable[[BaseException], None] | None = None,
    ) -> None:
        """Start a server, unless `host` is that of a `gz sim`.

        With `log_error`, errors inside Gazebo's loop go there instead of to whoever runs that loop.
        """
        self.scene = new_scene(system_index(options.coordinate_system))
        self.scene.is_in_gazebo = True
        self.scene.expects_models = host is not None or options.world_file is not None
        self._server: EmbeddedServer | None = None
        self._window: Window | None = None
        self._is_stepping = False
        _check_times(options)
        with ExitStack() as self._cleanup:
            self._start(options, host, log_error)
            if options.ground and self._lacks_ground():
                self._add_ground()
            if options.gui:
                self._window = Window()
                self._cleanup.callback(self._window.close)
                self.runner.host(_Resuming(self._window, self.stepper.host, lambda: self._is_stepping))
                self._window.wait_until_shown(self._clicks, self.server.iterate_paused)
            self._cleanup = self._cleanup.pop_all()

    @property
    def server(self) -> EmbeddedServer:
        """The server in this process."""
        if self._server is None:
            raise Sim3dError("`gz sim` runs this world")
        return self._server

    def close(self) -> None:
        """Stop Gazebo. The actors go with it."""
        if self._is_stepping:
            raise Sim3dError("a callback cannot close the world that called it; raise an exception to stop")
        self._cleanup.close()
        tree.remove(self.scene, list(self.scene.by_name.values()))

    def step(self, count: int) -> None:
        """Run steps from Python."""
        server = self.server
        if self._is_stepping:
            raise Sim3dError("a callback cannot step the world that called it, nor can a second thread")
        self._is_stepping = True
        try:
            for _ in range(count):
                with server.uninterrupted:
                    self._run_one_step(server)
                if self._window:
                    self._window.keep_pace(self.runner.sample_time)
        finally:
            self._is_stepping = False

    def reset(self) -> None:
        """Go back to the start, and return when Gazebo has."""
        stepper = self.stepper
        self.server.check_idle()
        with self.server.uninterrupted:
            stepper.request_reset(paused=True)
            while stepper.is_resetting or stepper.mirror.spawned.are_withdrawn:
                self.server.iterate_paused()

    def click(self, origin: np.ndarray, direction: np.ndarray) -> ClickEvent | None:
        """Click the nearest visible actor along a ray, which is in ROS axes."""
        if not direction.any():
            raise Sim3dError("direction must not be zero")
        self.stepper.mirror.foreign.load_scenery()
        return self._clicked(pick_along(self.scene, origin, direction / abs(direction).max()))

    def click_at(self, point: np.ndarray) -> ClickEvent | None:
        """Click the visible actor whose surface is nearest to a point, which is in ROS axes."""
        self.stepper.mirror.foreign.load_scenery()
        return self._clicked(pick_at(self.scene, point))

    def _start(
        self, options: Options, host: Host | None, log_error: Callable[[BaseException], None] | None
    ) -> None:
        self.asset_folder = self._cleanup.enter_context(asset_folder(embedded=host is None))
        if host is None:
            host = Host()
            self._server = EmbeddedServer(options.world_file, host)
            self._cleanup.callback(self._server.close)

        sample_time = float(options.sample_time)
        physics_step = options.physics_step
        if physics_step is not None:
            host.set_physics_step(physics_step)
        elif self.scene.expects_models:  # the user's world keeps its own
            physics_step = host.physics_step
            sample_time = round(max(1, round(sample_time / physics_step)) * physics_step, 9)

        self.runner = Runner(self.scene, sample_time)
        self.stepper = Stepper(self.runner, host, self.asset_folder, physics_step)
        self._cleanup.callback(self.stepper.mirror.close)
        host.listen(self.stepper, log_error)
        self._clicks = Clicks(host, self.click, self.stepper.mirror.visible.welcome_window)
        self.runner.host(self._clicks)
        self._cleanup.callback(self._clicks.detach)
        self.runner.host(_GivingWay(lambda: self._is_stepping))

    @in_turn
    def _run_one_step(self, server: EmbeddedServer) -> None:
        runner = self.runner
        if not runner.is_open:
            self.stepper.begin_step()
            server.run(self.stepper.iterations)
        while runner.is_open:  # Gazebo's own pause or reset has used up an iteration
            server.run(1)
        runner.finish_step()
        failure = self.stepper.take_failure()
        if failure:
            raise failure

    def _clicked(self, pick: Pick | None) -> ClickEvent | None:
        if pick is None or self.scene.table.is_foreign[pick.row]:
            return None
        entity = self.scene.in_row(pick.row)
        event = ClickEvent(self.scene.time, handle_of(entity), "", 0, in_axes_of(entity, pick.point))
        self.runner.click(event)
        return event

    def _lacks_ground(self) -> bool:
        """Tell whether the world has nothing to stand on, and nothing that a ground would hinder."""
        host = self.stepper.host
        collisions = self.scene.rows_of_kind(Kind.COLLISION)
        if not len(collisions):
            return True
        has_scenery = self.scene.table.is_static[collisions].any()
        reaches_below = (self.scene.bounds(collisions)[:, 0, 2] < -0.01).any()
        floats = host.gravity[2] >= 0 or host.has_plugin("Buoyancy")
        return not (has_scenery or reaches_below or floats)

    def _add_ground(self) -> None:
        ground = creation.create(Kind.GROUND, "ground")
        write_one(ground, _GROUND)
        adding.add(self.scene, ground)


class _GivingWay(Behaviour):
    """Lets other threads in while a step waits for a user to end a pause."""

    def __init__(self, is_stepping: Callable[[], bool]) -> None:
        self._is_stepping = is_stepping

    def in_pause(self, events: Sequence[object]) -> None:
        if self._is_stepping():
            give_way()


class _Resuming(Behaviour):
    """Resumes a step that a user has paused in a window and then closed, since its button is gone."""

    def __init__(self, window: Window, host: Host, is_stepping: Callable[[], bool]) -> None:
        self._window = window
        self._host = host
        self._is_stepping = is_stepping

    def in_pause(self, events: Sequence[object]) -> None:
        if self._is_stepping() and not self._window.is_open:
            self._host.control.set_paused(False)


def _check_times(options: Options) -> None:
    sample_time = positive_number("sample_time", options.sample_time)
    if not _SHORTEST_STEP <= sample_time <= 10:
        raise Sim3dError(f"sample_time must be from {_SHORTEST_STEP} to 10 s, not {sample_time}")
    if options.physics_step is not None:
        count = sample_time / positive_number("physics_step", options.physics_step)
        if options.physics_step < _SHORTEST_STEP or abs(count - round(count)) > 1e-6 * count:
            raise Sim3dError(
                f"physics_step must be at least {_SHORTEST_STEP} s and divide sample_time, {sample_time} s"
            )
