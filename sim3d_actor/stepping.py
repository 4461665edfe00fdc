"""The step with Gazebo in it.

A step is one or more of Gazebo's iterations. Gazebo's own loop calls the stepper in each of them, so it
works alike whether `World.step` runs that loop, the ROS node does, or the user's `gz sim`, and whoever
pauses or resets it.
"""

import math
from pathlib import Path

from sim3d_actor.behaviours.runner import Runner
from sim3d_actor.errors import Sim3dError
from sim3d_actor.events.bounces import find_bounces
from sim3d_actor.events.passages import Passages
from sim3d_actor.gazebo.mirror.mirror import Mirror
from sim3d_actor.gazebo.mirror.tunnelling import Tunnelling
from sim3d_actor.gazebo.server.host import Host
from sim3d_actor.scene.checkpoint import Start
from sim3d_actor.scene.scene import Entity

USUAL_ITERATION = 0.002  # s, in the built-in world
_SHORTEST_ITERATION = 2e-5  # s
# Of the usual iteration; each leaves whole microseconds.
_DIVISORS = (1, 2, 4, 5, 8, 10, 16, 20, 25, 40, 50, 80, 100)


class Stepper:
    """Runs physics between the two halves of the runner's step.

    Attributes:
        iterations: How many of Gazebo's make the next step.
        finishes_steps: Whether it hands out each step's events itself, inside Gazebo's loop. If not, the
            caller of that loop does so afterwards, when callbacks are free to run Gazebo.
    """

    def __init__(self, runner: Runner, host: Host, asset_folder: Path, physics_step: float | None) -> None:
        """With no `physics_step`, a step is cut up only as far as what physics moves needs it."""
        self.runner = runner
        self.scene = runner.scene
        self.host = host
        self.mirror = Mirror(runner.motion, host, asset_folder)
        self.finishes_steps = False
        self.is_resetting = False
        self._iteration = 0  # Gazebo's count
        self._start: Start | None = None
        self._reset_to_pause = False
        runner.set_steps(math.ceil(host.time / runner.sample_time - 1e-6))

        self._is_adaptive = physics_step is None
        self._tunnelling = Tunnelling(self.scene, runner.sample_time)
        self._passages = Passages(runner.motion)
        self._unreliable_hits: list[tuple[Entity, Entity]] = []
        self._usual_iterations = math.ceil(
            runner.sample_time / (physics_step or USUAL_ITERATION) * (1 - 1e-6)
        )
        self.iterations = 0 if self._is_adaptive else self._usual_iterations
        self._choose_iterations()

    # The step, from top to bottom

    def begin_step(self, is_in_iteration: bool = False) -> None:
        """Behaviours act, scripted actors move, and physics is told of all that has changed."""
        if not is_in_iteration:
            self.mirror.collision_files.check()
        if self._start is None:
            self.mark_start()
        self.runner.begin_step()
        if self.runner.tracker.is_wanted:
            self.mirror.foreign.load_scenery()
        if not is_in_iteration:
            self._choose_iterations()
        self.mirror.begin_step(self.iterations)
        if not self._is_adaptive and self.mirror.has_physics_to_do:
            self._unreliable_hits = self._tunnelling.unreliable_hits(
                self.runner.sample_time / self.iterations
            )

    def end_step(self) -> None:
        """What physics has done is read back, the events are worked out, and sensors are shown the result."""
        runner = self.runner
        contacts = self.mirror.contacts.found
        may_bounce = contacts and runner.tracker.is_wanted
        velocities = self.scene.table.linear_velocity.copy() if may_bounce else None
        self.mirror.read_back()
        runner.motion.end()
        bounces = (
            {} if velocities is None else find_bounces(runner.motion, contacts, self.scene.time, velocities)
        )
        if not self._is_adaptive:
            contacts += self._passages.find(self._unreliable_hits, contacts, bounces)
            self._unreliable_hits = []
        runner.end_step(contacts, bounces)
        contacts.clear()
        self.show()

    def take_failure(self) -> Sim3dError | None:
        """Return what has gone wrong in physics since the last call, if anything."""
        failures = self.mirror.take_failures()
        return Sim3dError("; ".join(failures)) if failures else self.mirror.assets.take_failure()

    def show(self) -> None:
        """Make Gazebo's visible models equal to the scene. It may be called only after physics has run."""
        if not self.is_resetting:
            self.mirror.visible.show(self.scene.time, self._iteration, self.host.paused)
            if not self.runner.is_open:
                self.scene.recycle_rows()

    # Gazebo's iterations

    def before_physics(self, start: float, duration: float) -> None:
        """Begin a step if none is open, and prepare this iteration of it."""
        self.mirror.begin_iteration(self._iteration, self.is_resetting)
        if not duration:
            return
        runner = self.runner
        start -= runner.drift
        if not runner.is_open:
            # Someone may have set Gazebo's clock or the length of its iterations.
            runner.set_steps(math.floor((start + duration / 2) / runner.sample_time))
            if not self._is_adaptive:
                self.iterations = max(1, round(runner.sample_time / duration))
            self.begin_step(is_in_iteration=True)
        if self.iterations > self._usual_iterations:  # Python is given times in whole microseconds
            duration = runner.sample_time / self.iterations
        iteration_in_step = round((start - self.scene.time) / duration)
        self.mirror.before_physics(iteration_in_step, duration)
        if iteration_in_step == self.iterations - 1:
            self.mirror.visible.recolor(self.scene.time)

    def after_physics(self, start: float, duration: float, iteration: int) -> None:
        """End the step if this was its last iteration."""
        runner = self.runner
        self._iteration = iteration
        start -= runner.drift
        self.mirror.after_physics(start, duration)
        if not duration:
            self.show()
            if not self.is_resetting:
                runner.pause()
        elif runner.is_open and start + 1.5 * duration >= self.scene.time + runner.sample_time:
            runner.note_drift(start + duration - self.scene.time - runner.sample_time, self.iterations)
            self.end_step()
            if self.finishes_steps and not self.is_resetting:
                runner.finish_step()
        elif self.mirror.visible.stale:  # a sensor's next frame may come before the step ends
            self.show()
        if self.finishes_steps and not runner.is_open:
            self._choose_iterations()
        if self.is_resetting and not self.mirror.spawned.are_present:
            self.host.control.reset(self._reset_to_pause)

    # Resetting

    def mark_start(self) -> None:
        """Make the scene as it is now the one that every reset returns to."""
        self._start = Start(self.scene)

    def request_reset(self, paused: bool) -> None:
        """Have Gazebo asked at the end of each iteration until it has reset. Until then, nothing is shown."""
        self.mirror.visible.clear(self._iteration)  # unlike a reset, this reaches the renderer
        self.is_resetting = True
        self._reset_to_pause = paused

    def after_reset(self) -> None:
        """Go back to the start. Before any step has run, that is the scene as it is."""
        (self._start or Start(self.scene)).restore()
        self.mirror.after_reset()
        self.is_resetting = False
        self._passages = Passages(self.runner.motion)
        self.runner.rewind()
        self._choose_iterations()

    def _choose_iterations(self) -> None:
        if not self._is_adaptive:
            return
        sample_time = self.runner.sample_time
        wanted = 1
        if self.mirror.has_physics_to_do:
            usual = sample_time / self._usual_iterations
            needed = usual / self._tunnelling.longest_iteration(usual)
            possible = [each for each in _DIVISORS if each == 1 or usual / each > 0.99 * _SHORTEST_ITERATION]
            wanted = self._usual_iterations * next(
                (each for each in possible if each >= needed), possible[-1]
            )
        if wanted > self._usual_iterations:
            # Gazebo counts nanoseconds, so its clock may be off by more than so short an iteration forgives.
            lead = self.host.time - self.runner.drift - self.scene.time
            lead *= _SHORTEST_ITERATION / 10 < abs(lead) < sample_time / self._usual_iterations / 2
            self.host.set_physics_step((sample_time - lead) / wanted)
        elif wanted != self.iterations:
            self.host.set_physics_step(sample_time / wanted)
        self.iterations = wanted
