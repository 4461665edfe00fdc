"""Gazebo's topics and services, on every release. Unlike `gz.transport`, a request lets other threads run."""

from collections.abc import Callable
from typing import Any

from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.gazebo.backend.messages import Boolean


class Node:
    """A participant in one partition: that of `GZ_PARTITION`, unless another is given."""

    def __init__(self, partition: str = "") -> None:
        self._node = native.Node(partition)

    def advertise(self, topic: str, message_type: Any) -> Callable[[Any], object]:
        """Return a function that publishes a message."""
        type_name = message_type.DESCRIPTOR.full_name
        publisher = self._node.advertise(topic, type_name)
        return lambda message: publisher.publish(message.SerializeToString(), type_name)

    def subscribe(self, topic: str, message_type: Any, callback: Callable[[Any], object]) -> None:
        """Have one of Gazebo's threads call `callback` with each message."""
        type_name = message_type.DESCRIPTOR.full_name
        self._node.subscribe(topic, type_name, lambda data: callback(message_type.FromString(data)))

    def unsubscribe(self, topic: str) -> None:
        """End all of this node's subscriptions to a topic."""
        self._node.unsubscribe(topic)

    def request(self, service: str, message: Any, reply_type: Any = Boolean, timeout: float = 1.0) -> Any:
        """Return the reply, or None if the service failed or took more than `timeout` seconds."""
        type_names = (message.DESCRIPTOR.full_name, reply_type.DESCRIPTOR.full_name)
        reply = self._node.request(service, message.SerializeToString(), *type_names, round(timeout * 1000))
        return None if reply is None else reply_type.FromString(reply)
