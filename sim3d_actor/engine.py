"""Gazebo for one scene: starting and stopping the server and its window, and running it from Python."""

import os
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.embedded import EmbeddedServer
from sim3d_actor.gazebo.signals import temporary_folder
from sim3d_actor.gazebo.system import System
from sim3d_actor.gazebo.window import Clicks, Window, check_display
from sim3d_actor.scene.fields import positive_number
from sim3d_actor.scene.scene import Scene
from sim3d_actor.stepping import Stepper


class Engine:
    def __init__(
        self,
        scene: Scene,
        sample_time: float,
        physics_step: float | None,
        world_file: str | os.PathLike[str] | None,
        system: System | None,
        on_click: Callable[[np.ndarray], object],
    ) -> None:
        """With no `system`, it starts a server. `on_click` gets a ray's origin and direction, in ROS axes."""
        sample_time = _checked_times(sample_time, physics_step)
        is_built_in = system is None and world_file is None
        self._on_click = on_click
        self._server: EmbeddedServer | None = None
        self._window: Window | None = None
        self._stepping = False
        with ExitStack() as cleanup:
            folder = cleanup.enter_context(temporary_folder(embedded=system is None))
            if system is None:
                system = System()
                self._server = EmbeddedServer(world_file, system)
                cleanup.callback(self._server.close)
            if physics_step is not None:
                system.set_physics_step(physics_step)
            elif not is_built_in:
                physics_step = system.physics_step
                sample_time = round(max(1, round(sample_time / physics_step)) * physics_step, 9)
            system.listener = self.stepper = Stepper(scene, system, folder, sample_time, physics_step)
            cleanup.callback(self.stepper.mirror.close)
            self._clicks = Clicks(system)
            cleanup.callback(self._clicks.close)
            self.stepper.reset_observers.append(self._clicks.offer_plugin)
            self.stepper.attend_window = self._attend_window
            self._cleanup = cleanup.pop_all()

    @property
    def server(self) -> EmbeddedServer:
        if self._server is None:
            raise Sim3dError("`gz sim` runs this world")
        return self._server

    def open_window(self) -> None:
        check_display()
        self._window = Window()
        self._cleanup.callback(self._window.close)
        self._window.wait_until_shown(self._clicks, self.server.iterate_paused)

    def close(self) -> None:
        if self._stepping:
            raise Sim3dError("a callback cannot close the world that called it; raise an exception to stop")
        self._cleanup.close()

    def step(self, count: int) -> None:
        stepper, server = self.stepper, self.server
        if self._stepping:
            raise Sim3dError("a callback cannot step the world that called it")
        self._stepping = True
        try:
            for _ in range(count):
                with server.uninterrupted:
                    if not stepper.is_open:
                        stepper.begin()
                        server.run(stepper.substeps)
                    while stepper.is_open:  # Gazebo's own pause or reset has used up an iteration
                        server.run(1)
                    stepper.deliver()
                    self._attend_window()
                if self._window:
                    self._window.keep_pace(stepper.sample_time)
        finally:
            self._stepping = False

    def reset(self) -> None:
        self.server.check_idle()
        with self.server.uninterrupted:
            self.stepper.request_reset(paused=True)
            while self.stepper.is_resetting or self.stepper.mirror.spawned.are_withdrawn:
                self.server.iterate_paused()

    def _attend_window(self) -> None:
        system = self.stepper.system
        for ray in self._clicks.take(self.stepper.mirror.models.welcome_window):
            self._on_click(ray)
        if self._window and self._stepping and system.paused and not self._window.is_open:
            system.control.set_paused(False)  # the button that would resume it is gone


def _checked_times(sample_time: float, physics_step: float | None) -> float:
    if not 1e-5 <= positive_number("sample_time", sample_time) <= 10:
        raise Sim3dError(f"sample_time must be from 1e-05 to 10 s, not {sample_time}")
    if physics_step is not None:
        count = sample_time / positive_number("physics_step", physics_step)
        if physics_step < 1e-5 or abs(count - round(count)) > 1e-6 * count:
            raise Sim3dError(f"physics_step must be at least 1e-05 s and divide sample_time, {sample_time} s")
    return float(sample_time)
