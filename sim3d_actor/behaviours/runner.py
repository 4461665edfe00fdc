"""The step, apart from physics. A world runs Gazebo between its two halves, and a scenario alone nothing."""

from collections.abc import Sequence

from sim3d_actor.actors.properties import CALLBACKS
from sim3d_actor.behaviours.following import Following
from sim3d_actor.behaviours.timetable import Timetable
from sim3d_actor.behaviours.wheels import Rolling
from sim3d_actor.events.bounces import Bounce
from sim3d_actor.events.encounter import Encounter
from sim3d_actor.events.event_types import Event
from sim3d_actor.events.ledger import Ledger
from sim3d_actor.events.overlaps import OverlapTracker
from sim3d_actor.scene.behaviour import Behaviour, Step
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.scene import Scene

_CLOCK_RESOLUTION = 2e-6  # s; Gazebo's times reach Python cut to microseconds


class Runner:
    """Keeps a scene's clock, and calls its behaviours, its motion and its events in order.

    Attributes:
        steps: How many have been run since the clock was last set.
        is_open: Whether a step has begun and not yet ended.
        drift: Seconds by which Gazebo's clock, which counts whole nanoseconds, is ahead of the scene's.
    """

    def __init__(self, scene: Scene, sample_time: float) -> None:
        self.scene = scene
        self.motion = Motion(scene, sample_time)
        self.tracker = OverlapTracker(scene, self.motion)
        self.steps = 0
        self.is_open = False
        self.drift = 0.0
        self._counted_from = 0.0
        self._step = Step(0.0, 0.0)
        self._ledger = Ledger(scene)
        self._events: list[Event] = []
        self._clicks: list[Event] = []
        self._hosts: list[Behaviour] = []
        self._built_in: list[Behaviour] = [Timetable(), Following(), Rolling(self.motion)]
        for behaviour in self._built_in:
            behaviour.attach(scene)

    def host(self, behaviour: Behaviour) -> None:
        """Add a behaviour that belongs to whoever runs the scene. A reset leaves it in place.

        It is first before a step, and last after it.
        """
        behaviour.attach(self.scene)
        self._hosts.append(behaviour)

    # The clock

    @property
    def sample_time(self) -> float:
        """The length of a step in seconds."""
        return self.motion.sample_time

    @sample_time.setter
    def sample_time(self, seconds: float) -> None:
        self.motion.sample_time = seconds
        self._counted_from = self.scene.time
        self.steps = 0

    def time_at(self, steps: int) -> float:
        """Return the time after a number of steps. Multiplying keeps it free of the errors of a sum."""
        return round(self._counted_from + steps * self.motion.sample_time, 9)

    def set_steps(self, steps: int) -> None:
        """Set the clock."""
        self.steps = steps
        self.scene.time = self.time_at(steps)

    def note_drift(self, lead: float, iterations: int) -> None:
        """Take in by how many seconds a step has ended late on Gazebo's clock, the known drift aside.

        More than rounding can explain means that someone has set that clock, which the scene then follows.
        """
        if abs(lead) < 2 * _CLOCK_RESOLUTION + iterations * 1e-9:
            self.drift += lead

    # The step

    def begin_step(self) -> None:
        """Let the behaviours act, and move all that physics does not."""
        self._step = self._next_step()
        for behaviour in self._hosts:
            behaviour.before_step(self._step)
            if not self._step.end:  # it has reset the clock
                self._step = self._next_step()
        for behaviour in [*self.scene.behaviours, *self._built_in]:
            behaviour.before_step(self._step)
        self.scene.events.clear()
        self.motion.begin()
        self.is_open = True

    def end_step(self, contacts: list[Encounter], bounces: dict[int, Bounce]) -> None:
        """Move the clock on, and work out the events. The arguments are what physics has found."""
        self.is_open = False
        self.steps += 1
        self.scene.time = self._step.end
        found = self.tracker.track(self._step.start, bounces)
        if contacts or found.contacts or found.overlaps:
            self._events += self._ledger.events(
                contacts + found.contacts, found.overlaps, self.motion.handed_over
            )

    def finish_step(self) -> None:
        """Hand out the events, and let the behaviours act. If a callback raises, all that still happens."""
        events = self._events
        self._events = []
        try:
            if events:
                self._call_back(events)
        finally:
            if self._step.end:  # or else a reset has undone the step
                if self._clicks:
                    events = [*self._take_clicks(), *events]
                for behaviour in [*self._built_in, *self.scene.behaviours, *self._hosts]:
                    behaviour.after_step(self._step, events)

    def pause(self) -> None:
        """Let the behaviours act while no time passes."""
        clicks = self._take_clicks()
        for behaviour in [*self.scene.behaviours, *self._hosts]:
            behaviour.in_pause(clicks)

    def click(self, event: Event) -> None:
        """Hand a click to its actor now, and to the behaviours at their next turn."""
        self._clicks.append(event)
        self._call_back([event])

    def rewind(self) -> None:
        """Go back to time 0, with no event under way. The caller has put the scene's rows back."""
        self._counted_from = 0.0
        self.drift = 0.0
        self.set_steps(0)
        self._step = Step(0.0, 0.0)
        self.is_open = False
        self.scene.events.clear()
        self.tracker.clear()
        self._ledger = Ledger(self.scene)
        self._events = []
        for behaviour in [*self._built_in, *self.scene.behaviours, *self._hosts]:
            behaviour.reset()

    def _next_step(self) -> Step:
        return Step(self.scene.time, self.time_at(self.steps + 1))

    def _take_clicks(self) -> list[Event]:
        clicks = self._clicks
        self._clicks = []
        return clicks

    def _call_back(self, events: Sequence[Event]) -> None:
        """Every callback gets its event. The first exception is raised afterwards."""
        for event in events:
            self.scene.events[event.actor.entity, event.kind] = event
        errors: list[Exception] = []
        for event in events:
            entity = event.actor.entity
            callback = None if entity.removed else CALLBACKS[event.kind].read_one(entity)
            if callback:
                try:
                    callback(event)
                except Exception as error:
                    errors.append(error)
        if errors:
            raise errors[0]
