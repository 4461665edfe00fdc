"""The `sim3d` node: joins a world to its services and topics, in whichever process the world runs."""

import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.event_handler import QoSSubscriptionEventType
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

import sim3d_actor.msg as msg
from sim3d_actor import limits
from sim3d_actor.engine import Engine, Options
from sim3d_actor.errors import Sim3dError, Sim3dWarning
from sim3d_actor.events.event_types import Event
from sim3d_actor.formats.top_level import read_document
from sim3d_actor.gazebo.server.host import Host
from sim3d_actor.gazebo.server.partition import current_partition
from sim3d_actor.geometry.assets import NoRoomError
from sim3d_actor.ros.commands import apply_commands
from sim3d_actor.ros.executor import Executor, InBatches
from sim3d_actor.ros.pacing import Pacer
from sim3d_actor.ros.publishers.outbox import Outbox
from sim3d_actor.ros.services.request_context import RequestContext
from sim3d_actor.ros.services.table import ACTOR_SERVICES, TIME_SERVICES, ActorService, Effect
from sim3d_actor.ros.settings import Settings, declare_partition
from sim3d_actor.scene.behaviour import Behaviour, Step
from sim3d_actor.scene_file import add_scene_file

_REPEAT = 0.25  # s between repeats of clock, TF and states in a pause
_BACKLOG = QoSProfile(depth=limits.ACTORS)  # room for a command or a request for each actor

ServiceCallback = Callable[[Any, Any], Any]


def open_engine(node: Node, settings: Settings, host: Host | None = None) -> Engine:
    """Return a world with the settings' scene in it, which is also the one that a reset returns to."""
    options = Options(
        sample_time=settings.sample_time,
        physics_step=settings.physics_step or None,
        world_file=settings.world or None,
        ground=settings.ground,
        gui=settings.gui,
        coordinate_system=settings.coordinate_system,
    )
    engine = Engine(options, host, partial(_log_error, node))
    try:
        if settings.scene:
            add_scene_file(engine.scene, read_document(settings.scene))
        engine.stepper.mark_start()
    except BaseException:
        engine.close()
        raise
    return engine


class SimulationNode(Behaviour):
    """Publishes after each step, and serves requests until the next is due.

    Attributes:
        is_stopping: Set it to end Gazebo's loop after the present step.
    """

    def __init__(self, node: Node, engine: Engine, settings: Settings, sets_pace: bool) -> None:
        self.is_stopping = False
        self._node = node
        self._engine = engine
        self._stepper = engine.stepper
        self._settings = settings
        self._has_stopped = False
        self._has_changed = False
        self._last_published = 0.0
        self._outbox = Outbox(node, engine, settings)
        count_clients = partial(node.count_clients, node.resolve_service_name("~/step"))
        self._pacer = Pacer(engine.stepper, lambda: settings.rate if sets_pace else 0.0, count_clients)
        self._context = RequestContext(engine, self._outbox.frames)

        declare_partition(node, current_partition())
        commands = node.create_subscription(
            msg.Transforms, "~/cmd_transforms", InBatches(self._obey), _BACKLOG
        )
        kind = QoSSubscriptionEventType.RCL_SUBSCRIPTION_MESSAGE_LOST
        self._losses: Any = rclpy_implementation.EventHandle(commands.handle, kind)
        node.create_subscription(PointStamped, "/clicked_point", self._take_click, _BACKLOG)
        for name, service in ACTOR_SERVICES.items():
            self._offer(service.type, name, partial(self._run_service, service))
        for name, service_type in TIME_SERVICES.items():
            self._offer(service_type, name, getattr(self._pacer, name))
        self._executor = Executor(node)
        engine.stepper.finishes_steps = True
        engine.runner.host(self)

    def close(self) -> None:
        """Stop serving."""
        self._executor.close()

    def after_step(self, step: Step, events: Sequence[Event]) -> None:
        """Publish the step's result, and then serve requests."""
        if self._has_stopped:
            return
        self._pacer.begin_gap()
        self._outbox.publish_events(events)
        failure = self._stepper.take_failure()
        if failure:
            _log_error(self._node, failure)
        self._pacer.count_step(failure)  # first, so that the caller works while we publish
        self._publish(has_stepped=True)
        self.is_stopping |= 0 < self._settings.duration <= step.end + 1e-9
        self._serve()

    def in_pause(self, events: Sequence[Event]) -> None:
        """Serve requests."""
        if not self._has_stopped:
            self._pacer.begin_gap()
            self._outbox.publish_events(events)
            self._serve()

    def reset(self) -> None:
        """Tell everyone anew of the scene."""
        self._outbox.after_reset()
        self._pacer.after_reset()
        self._has_changed = True

    def _serve(self) -> None:
        pacer = self._pacer
        if not self.is_stopping:
            pacer.wait(self._executor.serve, lambda: self.is_stopping)
        if self.is_stopping:
            self._has_stopped = True
            pacer.cancel("the node is stopping")
            self._stepper.host.control.set_paused(True)
            self._stepper.host.control.stop_server()
        elif not pacer.is_running and (
            self._has_changed or time.monotonic() > self._last_published + _REPEAT
        ):
            self._show()
            self._publish(has_stepped=False)

    def _show(self) -> NoRoomError | None:
        """Bring Gazebo up to date. Return the error, which is logged too, if it has just run out of room."""
        try:
            self._stepper.show()
            failure = self._stepper.mirror.assets.take_failure()
        except NoRoomError as error:
            failure = error
        if failure:
            _log_error(self._node, failure)
        return failure

    def _publish(self, has_stepped: bool) -> None:
        self._last_published = time.monotonic()
        self._has_changed = False
        self._outbox.publish(has_stepped)

    def _obey(self, commands: list[Any]) -> None:
        self._has_changed = True
        apply_commands(self._context, commands, self._log_bad_message)
        losses = self._losses.take_event()
        if losses.total_count_change:
            self._node.get_logger().error(
                f"{losses.total_count} messages on ~/cmd_transforms have not arrived so far. Give their "
                "publisher a queue as deep as its bursts, or name many actors in one message.",
                throttle_duration_sec=1,
            )

    def _take_click(self, message: PointStamped) -> None:
        try:
            self._click_at(message)
            self._has_changed = True
        except Sim3dError as error:
            self._log_bad_message(error)

    def _log_bad_message(self, error: Sim3dError) -> None:
        self._node.get_logger().error(str(error), throttle_duration_sec=1)

    def _offer(self, service_type: type, name: str, callback: ServiceCallback) -> None:
        answer = partial(self._answer, callback)
        self._node.create_service(service_type, f"~/{name}", answer, qos_profile=_BACKLOG)

    def _answer(self, callback: ServiceCallback, request: Any, response: Any) -> Any:
        """Fill in `success` and `message`: with the warnings, or with the cause of a failure."""
        response.success = True
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", Sim3dWarning)
                result = callback(request, response)
        except Exception as error:
            message = str(error)
            if not isinstance(error, Sim3dError):
                _log_error(self._node, error)
                message = "internal error; see the node's log"
            return type(response)(success=False, message=message.encode(errors="replace").decode())
        if caught:
            response.message = "; ".join(
                str(each.message) for each in caught if each.category is Sim3dWarning
            )
        return result

    def _run_service(self, service: ActorService, request: Any, response: Any) -> Any:
        for field, value in service.run(self._context, request).items():
            setattr(response, field, value)
        if service.effect is not Effect.READS:  # a reply means that Gazebo has it
            self._has_changed = True
            failure = self._show()
            if failure:  # the scene has changed all the same, and Gazebo will follow
                warnings.warn(str(failure), Sim3dWarning, stacklevel=1)
        return self._pacer.after_this_iteration(response) if service.effect is Effect.REMOVES else response

    def _click_at(self, message: PointStamped) -> None:
        frame = message.header.frame_id
        point = np.array([message.point.x, message.point.y, message.point.z])
        in_world = self._outbox.frames.to_world(frame, point)
        if in_world is None:
            raise Sim3dError(f"a click in frame {frame!r} is ignored; set RViz's fixed frame to one of ours")
        if not np.isfinite(in_world).all():
            raise Sim3dError("a clicked point must be finite")
        self._engine.click_at(in_world)


def _log_error(node: Node, error: BaseException) -> None:
    is_ours = isinstance(error, Sim3dError)
    node.get_logger().error(str(error) if is_ours else "".join(traceback.format_exception(error)))
