"""Between the scene's values and message fields. rclpy sends a wrong number for a value of the wrong type."""

from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import Header

import sim3d_actor.msg as msg
from sim3d_actor.events.event_types import Event, HitEvent, OverlapEvent
from sim3d_actor.spatial.coordinates import Quantity, system_index

EVENT_TOPICS = {"hit": msg.HitEvent, "overlap": msg.OverlapEvent, "click_events": msg.ClickEvent}
EVENT_BACKLOG = 20_000  # kept for a subscriber that is behind; beyond it, the oldest go


def stamp(seconds: float) -> Time:
    """Return a time to the nearest nanosecond."""
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def header(seconds: float, frame: str) -> Header:
    """Return a header in simulation time."""
    return Header(stamp=stamp(seconds), frame_id=frame)


def packed(values: Any, code: str = "d") -> array:
    """Return a flat array, which rclpy takes without looking at each value."""
    return array(code, np.asarray(values, dtype=code).tobytes())


def xyz(kind: type, values: Any) -> Any:
    """Return a `Point` or a `Vector3`."""
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)


def event_message(event: Event, frame: str) -> Any:
    """Return an event as the message of its kind, in ROS axes."""

    def in_ros_axes(vector: Any) -> np.ndarray:
        return Quantity.LINEAR.to_ros(np.array(vector), system_index(event.actor.coordinate_system))

    fields = {
        "header": header(event.time, frame),
        "actor_name": event.actor.name,
        "actor_id": event.actor.id,
        "location": xyz(Point, in_ros_axes(event.location)),
    }
    other = {"other_name": event.other_name, "other_id": event.other_id}
    if isinstance(event, HitEvent):
        return msg.HitEvent(
            **fields,
            **other,
            normal=xyz(Vector3, in_ros_axes(event.normal)),
            impulse=event.impulse,
            closing_speed=event.closing_speed,
        )
    if isinstance(event, OverlapEvent):
        return msg.OverlapEvent(**fields, **other, begin=event.begin)
    return msg.ClickEvent(**fields)
