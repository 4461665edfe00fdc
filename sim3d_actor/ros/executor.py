"""Serves a node from inside the step.

rclpy's executor builds a new wait set for every request, which with this many services takes longer than
the request. It also cannot put off a reply without polling for it. So services and subscriptions have a
wait set of their own here, and rclpy does the rest: timers, actions and clients.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.event_handler import EventHandler
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.service import Service
from rclpy.subscription import Subscription
from rclpy.task import Task

_POLL = 0.002  # s between looks at timers and actions, while the node has any


class Later:
    """What a service's callback returns to put off its reply. Call `send(response)` when it is ready."""

    send: Callable[[Any], None]


@dataclass(frozen=True)
class InBatches:
    """A subscription's callback that is given all waiting messages at once, oldest first."""

    handle: Callable[[list[Any]], None]

    def __call__(self, message: Any) -> None:
        """Handle a single message, as rclpy's own executors would have it."""
        self.handle([message])


class Executor(SingleThreadedExecutor):
    """Runs a node's callbacks in the calling thread, for a given time. The node may grow meanwhile."""

    def __init__(self, node: Node) -> None:
        self._wait_set: Any = None
        self._is_outdated = True
        self._open_tasks: list[Task] = []
        super().__init__(context=node.context)
        self._node = node
        self.add_node(node)

    def serve(self, seconds: float) -> bool:
        """Wait at most `seconds` for something to do, do it, and tell if a message or request came."""
        self._take_stock()
        if not (self._has_other_work or self._open_tasks):
            return self._serve_messages(seconds)
        deadline = time.monotonic() + seconds
        while True:
            self._serve_the_rest()
            self._take_stock()  # a callback may have destroyed a service
            remaining = deadline - time.monotonic()
            if self._serve_messages(min(remaining, _POLL)):
                return True
            if remaining <= _POLL:
                return False

    def wake(self) -> None:
        """Note that the node has gained or lost an entity. rclpy calls it."""
        self._is_outdated = True
        super().wake()

    def create_task(self, callback: Callable[..., Any], *args: Any, **kwargs: Any) -> Task:
        """Run a function or a coroutine while serving."""
        task = super().create_task(callback, *args, **kwargs)
        self._open_tasks.append(task)
        return task

    def can_execute(self, entity: Any) -> bool:
        """Keep rclpy to what our own wait set does not serve."""
        return not isinstance(entity, Service | Subscription | EventHandler) and super().can_execute(entity)

    def close(self) -> None:
        """Let go of the node, which can then be destroyed."""
        self._drop_wait_set()
        self.remove_node(self._node)
        self.shutdown(timeout_sec=0)

    def _take_stock(self) -> None:
        if not self._is_outdated:
            return
        node = self._node
        self._is_outdated = False
        self._drop_wait_set()
        self._services = {service.handle.pointer: service for service in node.services}
        self._subscriptions = {
            subscription.handle.pointer: subscription for subscription in node.subscriptions
        }
        counts = (len(self._subscriptions), 0, 0, 0, len(self._services), 0)
        assert node.context.handle is not None
        self._wait_set = rclpy_implementation.WaitSet(*counts, node.context.handle)
        self._entries = [partial(self._wait_set.add_service, each.handle) for each in self._services.values()]
        self._entries += [
            partial(self._wait_set.add_subscription, each.handle) for each in self._subscriptions.values()
        ]
        actions = [each for each in node.waitables if not isinstance(each, EventHandler)]
        self._has_other_work = bool([*node.timers, *node.clients, *node.guards, *actions])

    def _drop_wait_set(self) -> None:
        if self._wait_set is not None:
            self._entries = []
            self._wait_set.destroy_when_not_in_use()
            self._wait_set = None

    def _serve_messages(self, seconds: float) -> bool:
        self._wait_set.clear_entities()
        for add in self._entries:
            add()
        self._wait_set.wait(max(0, int(seconds * 1e9)))
        subscriptions = self._wait_set.get_ready_entities("subscription")
        services = self._wait_set.get_ready_entities("service")
        # Messages go first, so that a request finds done what its client has published before it.
        for pointer in subscriptions:
            _take_messages(self._subscriptions[pointer])
        for pointer in services:
            _answer(self._services[pointer])
        return bool(subscriptions or services)

    def _serve_the_rest(self) -> None:
        """Give one turn to all that is ready. A task that awaits something goes on in a later turn."""
        with suppress(TimeoutException):  # how rclpy ends a round
            while True:
                task, _, _ = self.wait_for_ready_callbacks(timeout_sec=0)
                task()
                error = task.exception()
                if error:
                    raise error
        self._open_tasks = [task for task in self._open_tasks if not (task.done() or task.cancelled())]


def _take_messages(subscription: Any) -> None:
    """Take all that has piled up, but no more than can have, or a flood would hold up the step for good."""
    messages = []
    for _ in range(max(1, subscription.qos_profile.depth)):
        taken = subscription.handle.take_message(subscription.msg_type, False)
        if not taken:
            break
        messages.append(taken[0])
    if isinstance(subscription.callback, InBatches):
        subscription.callback.handle(messages)
    else:
        for message in messages:
            subscription.callback(message)


def _answer(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is None:
        return
    response = service.callback(request, service.srv_type.Response())
    if isinstance(response, Later):
        response.send = partial(service.send_response, header=header)
    else:
        service.send_response(response, header)
