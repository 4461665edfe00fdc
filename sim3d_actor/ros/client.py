"""A small blocking client of the node, for scripts and tests."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from subprocess import Popen
from typing import Any, Self, TypeVar

import numpy as np
import numpy.typing as npt
import orjson
import rclpy
from geometry_msgs.msg import Point, Vector3
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

import sim3d_actor.msg as msg
from sim3d_actor.actors.transforms import Transform
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.ros.context import start_ros
from sim3d_actor.ros.messages import EVENT_BACKLOG, EVENT_TOPICS, packed, xyz
from sim3d_actor.ros.services.table import SERVICE_TYPES
from sim3d_actor.ros.settings import PARTITION_PARAMETER

T = TypeVar("T")
Names = str | Sequence[str]
_LAST_WORDS = 0.5  # s to go on reading what a node sent before it ended


class Client:
    """Connects to the node `target`. A call returns when it is done, or raises `Sim3dError` with the reason.

    It has a ROS context and a node of its own, `node`, on which you may make publishers and subscriptions.
    `events` gathers every hit, overlap and click message that has arrived.
    """

    def __init__(
        self, target: str = "/sim3d", timeout: float = 60.0, process: Popen[bytes] | None = None
    ) -> None:
        """Waiting ends after `timeout` seconds, or soon after the node's `process`, if given, has ended."""
        self.target = target
        self.timeout = timeout
        self.process = process
        self.events: list[Any] = []
        self._context = start_ros()
        name = f"sim3d_client_{time.monotonic_ns()}"
        self.node = rclpy.create_node(
            name, context=self._context, start_parameter_services=False, enable_rosout=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        subscriptions = [
            self.node.create_subscription(kind, f"{target}/{topic}", self.events.append, EVENT_BACKLOG)
            for topic, kind in EVENT_TOPICS.items()
        ]
        self._clients: dict[str, Any] = {}
        try:
            self.wait_for(lambda: all(s.get_publisher_count() for s in subscriptions), f"the node {target}")
            self.call("find_actors", value=name)  # its answer shows that the node has seen our subscriptions
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the client's own node. The simulation runs on."""
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    @cached_property
    def gz_partition(self) -> str:
        """The `GZ_PARTITION` with which `gz topic`, a bridge or a gz-transport node reaches this world."""
        reply = self.request("get_parameters", GetParameters, names=[PARTITION_PARAMETER])
        return str(reply.values[0].string_value)

    def call(self, service: str, **fields: Any) -> Any:
        """Call any of the node's services with the fields of its request, and return the reply."""
        if service not in SERVICE_TYPES:
            raise unknown("service", service, SERVICE_TYPES)
        reply = self.request(service, SERVICE_TYPES[service], **fields)
        if not reply.success:
            raise Sim3dError(reply.message)
        return reply

    def request(self, service: str, kind: Any, **fields: Any) -> Any:
        """Return the reply of a service of any type, unjudged. The name is relative to the node's."""
        name = f"{self.target}/{service}"
        if service not in self._clients:  # each one slows the executor, so they are made when needed
            self._clients[service] = self.node.create_client(kind, name)
            self.wait_for(self._clients[service].service_is_ready, name)
        future = self._clients[service].call_async(kind.Request(**fields))
        self.wait_for(future.done, f"a reply from {name}")
        return future.result()

    def set_parameters(self, **values: bool | float | str) -> None:
        """Change live parameters of the node, all or none."""
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        reply = self.request("set_parameters_atomically", SetParametersAtomically, parameters=parameters)
        if not reply.result.successful:
            raise Sim3dError(reply.result.reason)

    def listen(self, kind: type, topic: str, qos: QoSProfile | int = 100) -> list[Any]:
        """Return a list that gathers a topic's messages during calls and waits. `~` is the node."""
        messages: list[Any] = []
        self.node.create_subscription(kind, topic.replace("~", self.target), messages.append, qos)
        return messages

    def wait_for(self, condition: Callable[[], T], what: str = "the condition") -> T:
        """Receive messages until `condition()` is true, and return its value."""
        deadline = time.monotonic() + self.timeout
        while True:
            result = condition()
            if result:
                return result
            if self.process and self.process.poll() is not None:
                deadline = min(deadline, time.monotonic() + _LAST_WORDS)
            if time.monotonic() > deadline:
                code = self.process.returncode if self.process else None
                reason = "" if code is None else f": the node exited with {code}"
                raise Sim3dError(f"gave up waiting for {what}{reason}")
            self._executor.spin_once(timeout_sec=0.02)

    def wait_for_event(self, kind: type | None = None, **fields: Any) -> Any:
        """Return the first event message, past or future, of this type and with these fields."""

        def matches(event: Any) -> bool:
            has_fields = all(getattr(event, name, None) == value for name, value in fields.items())
            return has_fields and isinstance(event, kind or object)

        return self.wait_for(lambda: next(filter(matches, self.events), None), f"an event with {fields}")

    def create(self, *actors: Mapping[str, object]) -> list[str]:
        """Create actors, each described as an entry of a scene file is. Return their final names."""
        return list(self.call("create_actors", scene=_json({"actors": actors})).names)

    def delete(self, names: Names) -> None:
        """Delete actors with their descendants."""
        self.call("delete_actors", names=_listed(names))

    def find(self, property: str = "name", value: object = None, match: str = "exact") -> list[str]:
        """Return the names of the actors whose property matches or, with no value, of all."""
        text = "" if value is None else value if isinstance(value, str) else _json(value)
        return list(self.call("find_actors", property=property, value=text, match=match).names)

    def get_transforms(
        self, names: Names = (), coordinate_system: str = "", with_parts: bool = False
    ) -> Transform:
        """Return arrays with a row for each actor, relative to its parent."""
        request = {"names": _listed(names), "coordinate_system": coordinate_system, "with_parts": with_parts}
        found = self.call("get_transforms", **request).transforms
        return Transform(*(np.reshape(getattr(found, name), (-1, 3)) for name in Transform._fields))

    def set_transforms(
        self,
        names: Names,
        translation: npt.ArrayLike = (),
        rotation: npt.ArrayLike = (),
        scale: npt.ArrayLike = (),
        coordinate_system: str = "",
        teleport: bool = False,
    ) -> None:
        """Set poses relative to the parents. Each array is empty, or has a row for each name.

        With `teleport` they are jumps that touch nothing on the way, and can place Gazebo's other models too.
        """
        arrays = dict(zip(Transform._fields, map(packed, (translation, rotation, scale)), strict=True))
        transforms = msg.Transforms(
            names=_listed(names), coordinate_system=coordinate_system, teleport=bool(teleport), **arrays
        )
        self.call("set_transforms", transforms=transforms)

    def get(self, name: str, *properties: str) -> dict[str, Any]:
        """Return these properties of an actor, or all that define it."""
        return dict(orjson.loads(self.call("get_properties", names=[name], properties=properties).values[0]))

    def set(self, names: Names, **properties: object) -> None:
        """Change properties, written as in a scene file."""
        self.call("set_properties", names=_listed(names), properties=_json(properties))

    def step(self, steps: int = 1) -> float:
        """Run `steps` steps, stay paused, and return the simulation time."""
        reached = self.call("step", steps=int(steps)).time
        return round(reached.sec + reached.nanosec / 1e9, 9)

    def set_paused(self, paused: bool) -> None:
        """Pause, or run at the node's rate."""
        self.call("set_paused", data=bool(paused))

    def reset(self) -> None:
        """Return to time 0 and to the scene file's actors."""
        self.call("reset")

    def click(self, origin: npt.ArrayLike, direction: npt.ArrayLike) -> Any:
        """Return the ClickEvent message, or None if the ray meets no actor."""
        reply = self.call("click", origin=xyz(Point, origin), direction=xyz(Vector3, direction))
        return reply.event if reply.hit else None


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _json(value: Any) -> str:
    """JSON is YAML too. A path becomes text, and an array a list."""
    return orjson.dumps(
        value, default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item)
    ).decode()
