"""The step: user callbacks, scripted motion, writes to Gazebo, physics sub-steps, read-back, events.

Gazebo's own loop calls this at every sub-step, so it works alike whether `World.step` runs that
loop, the ROS node does, or the user's `gz sim`, and whoever pauses or resets it.
"""

import math
from collections.abc import Callable
from pathlib import Path

from sim3d_actor.errors import Sim3dError
from sim3d_actor.events.bounces import find_bounces
from sim3d_actor.events.ledger import Ledger
from sim3d_actor.events.overlaps import OverlapTracker
from sim3d_actor.events.types import Event
from sim3d_actor.gazebo.mirror import Mirror
from sim3d_actor.gazebo.system import System
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.scene import Checkpoint, Scene
from sim3d_actor.scene.script import Script

FINEST_STEP = 0.002  # s, of physics in the built-in world


class Stepper:
    def __init__(
        self, scene: Scene, system: System, asset_folder: Path, sample_time: float, physics_step: float | None
    ) -> None:
        """With no `physics_step`, a step is cut up only while physics has something to move."""
        self.scene, self.system, self.sample_time = scene, system, sample_time
        self.motion = Motion(scene, sample_time)
        self.mirror = Mirror(scene, self.motion, system, asset_folder)
        self._tracker, self._ledger = OverlapTracker(scene, self.motion), Ledger(scene)
        self.scripts: dict[Script, float] = {}  # with the time at which each was added
        self.steps = math.ceil(system.time / sample_time - 1e-6)
        self.is_open = self.is_resetting = self._reset_to_pause = False
        self.iteration = 0
        self.before_step: Callable[[bool], None] = lambda first: None
        self.between_steps: Callable[[bool], None] | None = None  # told whether a step has just ended
        self.attend_window: Callable[[], None] = lambda: None
        self.observers: list[Callable[[Event], None]] = []
        self.reset_observers: list[Callable[[], None]] = []
        self._start: tuple[Checkpoint, dict[Script, float]] | None = None
        self._start_is_pinned = self._has_begun = False
        self._events: list[Event] = []

        self._adaptive = physics_step is None
        self._fine = math.ceil(sample_time / (physics_step or FINEST_STEP) * (1 - 1e-6))
        self.substeps = 0 if self._adaptive else self._fine
        self._choose_substeps()

    @property
    def time(self) -> float:
        return round(self.steps * self.sample_time, 9)

    def pin_start(self) -> None:
        """Make the scene as it is now the one that every reset returns to."""
        self._start, self._start_is_pinned = (self.scene.checkpoint(), self.scripts.copy()), True

    def begin(self, in_iteration: bool = False) -> None:
        first = not self._has_begun
        if first and not self._start_is_pinned:
            self._start = self.scene.checkpoint(), self.scripts.copy()
        self.before_step(first)
        self._has_begun = True
        self.scene.events.clear()
        for script, added in self.scripts.items():
            script.move_to(round(self.time + self.sample_time - added, 9))
        if self._tracker.is_wanted:
            self.mirror.foreign.load_scenery()
        self.motion.begin()
        if not in_iteration:
            self._choose_substeps()
        self.mirror.begin_step(self.substeps)
        self.is_open = True

    def before_physics(self, start: float, duration: float) -> None:
        self.mirror.before_iteration(self.iteration, self.is_resetting)
        if not duration:
            return
        if not self.is_open:
            # Someone may have set Gazebo's clock or its step.
            self.steps = math.floor((start + duration / 2) / self.sample_time)
            if not self._adaptive:
                self.substeps = max(1, round(self.sample_time / duration))
            self.begin(in_iteration=True)
        self.mirror.before_physics(substep := round((start - self.steps * self.sample_time) / duration))
        if substep == self.substeps - 1:
            self.mirror.models.recolor(self.time)

    def after_physics(self, start: float, duration: float, iteration: int) -> None:
        self.iteration = iteration
        self.mirror.after_physics(start, duration)
        is_last = start + 1.5 * duration >= (self.steps + 1) * self.sample_time
        if ended := bool(duration) and self.is_open and is_last:
            self._end()
        if ended or not duration:
            self.show()
            if self.between_steps:
                self.between_steps(ended)
                if not self.is_open:
                    self._choose_substeps()
        elif self.mirror.models.ghosts:  # a sensor's next frame may come before the step ends
            self.show()
        if self.is_resetting:
            if not self.mirror.spawned.are_present:
                self.system.control.reset(self._reset_to_pause)
        elif not duration or (ended and self.between_steps):  # `World.step` does it after its own steps
            self.attend_window()

    def show(self) -> None:
        """Make Gazebo's models equal to the scene. It may be called only after physics has run."""
        if not self.is_resetting:
            self.mirror.models.show(self.time, self.iteration, self.system.paused)
            if not self.is_open:
                self.scene.recycle_rows()

    def _end(self) -> None:
        start, contacts = self.time, self.mirror.contacts
        self.is_open = False
        self.steps += 1
        may_bounce = contacts.touches and self._tracker.is_wanted
        velocities = self.scene.table["linear_velocity"].copy() if may_bounce else None
        self.mirror.read_back()
        self.motion.end()
        bounces = {} if velocities is None else find_bounces(self.motion, contacts.touches, start, velocities)
        hits, overlaps = self._tracker.track(start, bounces)
        if contacts.touches or hits or overlaps:
            self._events += self._ledger.events(contacts.touches + hits, overlaps, self.motion.handed_over)
            contacts.touches.clear()

    def deliver(self, *more: Event) -> None:
        """Hand out the waiting events. If a callback raises, the others still get theirs first."""
        events, self._events = [*self._events, *more], []
        errors: list[Exception] = []
        for event in events:
            self.scene.events[event.actor, event.kind] = event
            for observer in self.observers:
                observer(event)
        for event in events:
            if not event.actor.removed and (callback := getattr(event.actor, f"on_{event.kind}")):
                try:
                    callback(event)
                except Exception as error:
                    errors.append(error)
        if blown_up := self.mirror.bodies.blown_up:
            names = ", ".join(repr(actor.name) for actor in blown_up)
            blown_up.clear()
            errors.append(Sim3dError(f"physics blew up for {names}; it is now off, at the last sound pose"))
        if errors:
            raise errors[0]

    def request_reset(self, paused: bool) -> None:
        """Gazebo is asked at the end of each iteration until it has reset. Until then, nothing is shown."""
        self.mirror.models.clear(self.iteration)  # unlike a reset, this reaches the renderer
        self.is_resetting, self._reset_to_pause = True, paused

    def after_reset(self) -> None:
        checkpoint, scripts = self._start or (self.scene.checkpoint(), self.scripts)
        self.scene.restore(checkpoint)
        self.scene.events.clear()
        self.scripts = scripts.copy()
        for script in self.scripts:
            script.move_to(0.0)
        self.mirror.after_reset()
        self._tracker.clear()
        self._ledger, self._events = Ledger(self.scene), []
        self.steps = 0
        self.is_open = self.is_resetting = self._has_begun = False
        if not self._start_is_pinned:
            self._start = None
        self._choose_substeps()
        for observer in self.reset_observers:
            observer()

    def _choose_substeps(self) -> None:
        if self._adaptive and self.substeps != (count := self._fine if self.mirror.needs_substeps else 1):
            self.substeps = count
            self.system.set_physics_step(self.sample_time / count)
