"""The `sim3d` node: joins a world to its services and topics, in whichever host the world runs."""

import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

import sim3d_actor.msg as msg
import sim3d_actor.srv as srv
from sim3d_actor.errors import Sim3dError, Sim3dWarning
from sim3d_actor.gazebo.partition import current_partition
from sim3d_actor.gazebo.system import System
from sim3d_actor.ros.inbox import Inbox
from sim3d_actor.ros.outbox import Outbox
from sim3d_actor.ros.pacing import Pacer
from sim3d_actor.ros.services import Services
from sim3d_actor.ros.settings import Settings, declare_partition
from sim3d_actor.scene.coordinates import Quantity
from sim3d_actor.world import World

_REPEAT = 0.25  # s between repeats of clock, TF and states in a pause


def open_world(settings: Settings, system: System | None = None) -> World:
    world = World(
        settings.sample_time,
        settings.physics_step or None,
        settings.world or None,
        settings.ground,
        settings.gui,
        settings.coordinate_system,
        system=system,
    )
    try:
        if settings.scene:
            world.load(settings.scene)
        world.stepper.pin_start()
    except BaseException:
        world.close()
        raise
    return world


class Bridge:
    def __init__(self, node: Node, world: World, settings: Settings, sets_pace: bool) -> None:
        self._world, self._stepper, self._settings = world, world.stepper, settings
        self._log = node.get_logger()
        self.stopping = self._stopped = False
        declare_partition(node, current_partition())
        self._outbox = Outbox(node, world, settings)
        self._pacer = Pacer(world.stepper, lambda: settings.rate if sets_pace else 0.0)
        self._last_published, self._changed = 0.0, False

        services = Services(world, self._outbox.frames)
        node.create_subscription(
            msg.Transforms, "~/cmd_transforms", self._listener(services.apply_transforms), 100
        )
        node.create_subscription(PointStamped, "/clicked_point", self._listener(self._click_at), 10)
        for name, kind, handler in services.table():
            node.create_service(kind, f"~/{name}", self._guarded(self._filling(handler, name)))
        node.create_service(SetBool, "~/set_paused", self._guarded(self._pacer.set_paused))
        node.create_service(Trigger, "~/reset", self._guarded(self._pacer.reset))
        node.create_service(srv.Step, "~/step", self._guarded(self._pacer.step))
        self.inbox = Inbox(node)

        self._stepper.between_steps = self._between_steps
        self._stepper.reset_observers.append(self._after_reset)
        self._stepper.system.fail = self._report  # type: ignore[method-assign]

    def _between_steps(self, stepped: bool) -> None:
        stepper, pacer = self._stepper, self._pacer
        if self._stopped or stepper.is_resetting:
            return
        pacer.begin_gap()
        if stepped:
            failure = None
            try:
                stepper.deliver()
            except Sim3dError as error:
                self._report(failure := error)
            pacer.count_step(failure)  # first, so that the caller works while we publish
            self._publish(stepped=True)
            self.stopping |= 0 < self._settings.duration <= stepper.time + 1e-9
        if not self.stopping:
            pacer.wait(self.inbox.serve, lambda: self.stopping)
        if self.stopping:
            self._stopped = True
            pacer.cancel("the node is stopping")
            stepper.system.control.set_paused(True)
            stepper.system.control.stop_server()
        elif not pacer.running and (self._changed or time.monotonic() > self._last_published + _REPEAT):
            stepper.show()
            self._publish(stepped=False)

    def _publish(self, stepped: bool) -> None:
        self._last_published, self._changed = time.monotonic(), False
        self._outbox.publish(stepped)

    def _after_reset(self) -> None:
        self._pacer.after_reset()
        self._changed = True

    def _filling(self, handler: Callable[[Any], dict[str, Any]], name: str) -> Callable[[Any, Any], Any]:
        changes = name.startswith(("create", "delete", "set"))

        def fill(request: Any, response: Any) -> Any:
            for field, value in handler(request).items():
                setattr(response, field, value)
            if changes:  # a reply means that Gazebo has it
                self._changed = True
                self._stepper.show()
            # Gazebo carries out a removal only at the end of an iteration.
            return self._pacer.after_this_iteration(response) if name == "delete_actors" else response

        return fill

    def _guarded(self, callback: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        def answer(request: Any, response: Any) -> Any:
            response.success = True
            try:
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", Sim3dWarning)
                    result = callback(request, response)
            except Exception as error:
                message = str(error)
                if not isinstance(error, Sim3dError):
                    self._report(error)
                    message = "internal error; see the node's log"
                return type(response)(success=False, message=message.encode(errors="replace").decode())
            if caught:
                response.message = "; ".join(str(w.message) for w in caught if w.category is Sim3dWarning)
            return result

        return answer

    def _listener(self, handler: Callable[[Any], None]) -> Callable[[Any], None]:
        def listen(message: Any) -> None:
            try:
                handler(message)
                self._changed = True
            except Sim3dError as error:
                self._log.error(str(error), throttle_duration_sec=1)

        return listen

    def _click_at(self, message: PointStamped) -> None:
        frame, point = message.header.frame_id, message.point
        in_world = self._outbox.frames.to_world(frame, np.array([point.x, point.y, point.z]))
        if in_world is None:
            raise Sim3dError(f"a click in frame {frame!r} is ignored; set RViz's fixed frame to one of ours")
        self._world.click_at(Quantity.LINEAR.from_ros(in_world, self._world.scene.system))

    def _report(self, error: BaseException) -> None:
        self._log.error(
            str(error) if isinstance(error, Sim3dError) else "".join(traceback.format_exception(error))
        )
