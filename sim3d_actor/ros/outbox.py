"""Everything that the node publishes."""

import math

import numpy as np
from rclpy.node import Node
from rclpy.publisher import Publisher
from rosgraph_msgs.msg import Clock

import sim3d_actor.msg as msg
from sim3d_actor.events.types import Event
from sim3d_actor.ros.frames import Frames
from sim3d_actor.ros.markers import Markers
from sim3d_actor.ros.messages import event_message, header, packed, stamp
from sim3d_actor.ros.settings import Settings
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.poses import world_bounds
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.table import FOREIGN_MODEL
from sim3d_actor.world import World

EVENT_TOPICS = {"hit": msg.HitEvent, "overlap": msg.OverlapEvent, "click_events": msg.ClickEvent}
EVENT_BACKLOG = 20_000  # kept for a subscriber that is behind; beyond it, the oldest go


class Outbox:
    def __init__(self, node: Node, world: World, settings: Settings) -> None:
        self._world, self._settings = world, settings
        self.frames = Frames(node, world.scene, settings)
        self._markers = Markers(node, world.scene, self.frames, world.stepper.mirror.asset_folder)
        self._node = node
        self._clock: Publisher | None = None
        self._states = node.create_publisher(msg.States, "~/states", 10)
        self._events = {
            kind: node.create_publisher(kind, f"~/{t}", EVENT_BACKLOG) for t, kind in EVENT_TOPICS.items()
        }
        self._listed = world.scene.watch(Change.FRAME)
        self._rows, self._roll = world.scene.own_rows(), msg.States()
        world.stepper.observers.append(self._publish_event)
        world.stepper.reset_observers += [self.frames.after_reset, self._markers.after_reset]

    def publish(self, stepped: bool) -> None:
        """After a step, rates apply. Otherwise this repeats the present state, for late subscribers."""
        time, settings = self._world.time, self._settings
        if settings.publish_clock:  # made only now, so that a node without a clock is no publisher of one
            self._clock = self._clock or self._node.create_publisher(Clock, settings.clock_topic, 10)
            self._clock.publish(Clock(clock=stamp(time)))
        if not stepped or self._is_due(settings.tf_rate):
            self.frames.publish(time)
        if (not stepped or self._is_due(settings.states_rate)) and self._states.get_subscription_count():
            self._states.publish(self._states_message())
        self._markers.publish()

    def _is_due(self, rate: float) -> bool:
        now, before = self._world.time, self._world.time - self._world.sample_time
        return not rate or math.floor(now * rate + 1e-6) > math.floor(before * rate + 1e-6)

    def _publish_event(self, event: Event) -> None:
        message = event_message(event, self.frames.world)
        self._events[type(message)].publish(message)

    def _states_message(self) -> msg.States:
        scene, states = self._world.scene, self._roll
        table = scene.table
        if self._listed:
            self._listed.clear()
            is_moving_model = (
                (table["foreign"] == FOREIGN_MODEL) & table["present"] & (table["mobility"] == 0)
            )
            self._model_sizes = [_model_size(scene, row) for row in np.flatnonzero(is_moving_model).tolist()]
            self._rows = np.append(scene.own_rows(), np.flatnonzero(is_moving_model))
            states.names = table["name"][self._rows].tolist()
            states.ids = packed(table["id"][self._rows], "Q")
        rows = self._rows
        position, quaternion, scale = scene.poses.at(rows)
        linear, angular = self._world.stepper.motion.true_velocities(rows)
        states.header = header(self._world.time, self.frames.world)
        states.labels = packed(table["label"][rows], "B")
        states.position, states.orientation = packed(position), packed(quaternion)
        states.linear_velocity, states.angular_velocity = packed(linear), packed(angular)
        sizes = np.diff(table["local_bounds"][rows], axis=1)[:, 0] * scale
        if self._model_sizes:
            sizes[-len(self._model_sizes) :] = self._model_sizes
        states.size = packed(sizes)
        return states


def _model_size(scene: Scene, row: int) -> np.ndarray:
    """Return the extent of a Gazebo model's collisions along its own axes."""
    parts = scene.branch(row)
    parts = parts[scene.table["has_shape"][parts] & (scene.table["foreign"][parts] != 0)]
    if not len(parts):
        return np.zeros(3)
    in_model = scene.poses.at(parts).seen_from(scene.poses.at(np.full_like(parts, row)))
    return np.ptp(world_bounds(in_model, scene.table["local_bounds"][parts]).reshape(-1, 3), axis=0)
