"""Everything that the node publishes, and when."""

import math
from collections.abc import Sequence

from rclpy.node import Node
from rclpy.publisher import Publisher
from rosgraph_msgs.msg import Clock

from sim3d_actor.engine import Engine
from sim3d_actor.events.event_types import Event
from sim3d_actor.ros.messages import EVENT_BACKLOG, EVENT_TOPICS, event_message, stamp
from sim3d_actor.ros.publishers.frames import Frames
from sim3d_actor.ros.publishers.markers import Markers
from sim3d_actor.ros.publishers.states import States
from sim3d_actor.ros.settings import Settings


class Outbox:
    """The clock, TF, states, markers and events."""

    def __init__(self, node: Node, engine: Engine, settings: Settings) -> None:
        self.frames = Frames(node, engine.scene, settings)
        self._node = node
        self._runner = engine.runner
        self._settings = settings
        self._markers = Markers(node, engine.scene, self.frames, engine.asset_folder)
        self._states = States(node, engine.scene, self.frames.world)
        self._clock: Publisher | None = None
        self._events = {
            message_type: node.create_publisher(message_type, f"~/{topic}", EVENT_BACKLOG)
            for topic, message_type in EVENT_TOPICS.items()
        }

    def publish(self, has_stepped: bool) -> None:
        """After a step, rates apply. Otherwise this repeats the present state, for late subscribers."""
        time = self._runner.scene.time
        settings = self._settings
        if settings.publish_clock:  # made only now, so that a node without a clock is no publisher of one
            self._clock = self._clock or self._node.create_publisher(Clock, settings.clock_topic, 10)
            self._clock.publish(Clock(clock=stamp(time)))
        if not has_stepped or self._is_due(settings.tf_rate):
            self.frames.publish(time)
        if not has_stepped or self._is_due(settings.states_rate):
            self._states.publish(time)
        self._markers.publish()

    def publish_events(self, events: Sequence[Event]) -> None:
        """Send each on the topic of its kind."""
        for event in events:
            if not event.actor.removed:
                message = event_message(event, self.frames.world)
                self._events[type(message)].publish(message)

    def after_reset(self) -> None:
        """Have all sent again that listeners forget when time goes back."""
        self.frames.after_reset()
        self._markers.after_reset()

    def _is_due(self, rate: float) -> bool:
        now = self._runner.scene.time
        before = now - self._runner.sample_time
        return not rate or math.floor(now * rate + 1e-6) > math.floor(before * rate + 1e-6)
