"""Serves an action beside a service, and calls both. `test_executor.py` runs it where the type is built."""

import time

from counting.action import Count
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from sim3d_actor.ros.context import start_ros
from sim3d_actor.ros.executor import Executor

context = start_ros(["-r", f"__ns:=/test_{time.monotonic_ns()}"])
server = Node("server", context=context)
executor = Executor(server)
executor.serve(0)  # all that follows is new to it
caller = Node("caller", context=context)
callers_executor = SingleThreadedExecutor(context=context)
callers_executor.add_node(caller)
waiting = []


async def count(goal):
    """Count calls of the service, as a real action would count steps."""
    counted = 0
    while counted < goal.request.target:
        waiting.append(Future())
        await waiting[-1]
        if goal.is_cancel_requested:
            goal.canceled()
            return Count.Result(total=counted)
        counted += 1
        goal.publish_feedback(Count.Feedback(counted=counted))
    goal.succeed()
    return Count.Result(total=counted)


def tick(_, response):
    waiting.pop().set_result(None)
    return response


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        executor.serve(0.005)
        callers_executor.spin_once(timeout_sec=0)


def result_of(future):
    wait_for(future.done)
    return future.result()


def call_tick():
    wait_for(lambda: waiting)
    result_of(ticks.call_async(Trigger.Request()))


action_server = ActionServer(server, Count, "count", count, cancel_callback=lambda _: CancelResponse.ACCEPT)
server.create_service(Trigger, "tick", tick)
goals = ActionClient(caller, Count, "count")
ticks = caller.create_client(Trigger, "tick")
wait_for(lambda: goals.server_is_ready() and ticks.service_is_ready())

feedback = []
goal = result_of(goals.send_goal_async(Count.Goal(target=3), lambda m: feedback.append(m.feedback.counted)))
for number in 1, 2:
    call_tick()
    wait_for(lambda number=number: number in feedback)
call_tick()
print("finished at", result_of(goal.get_result_async()).result.total)

goal = result_of(goals.send_goal_async(Count.Goal(target=3)))
call_tick()
wait_for(lambda: waiting)
assert result_of(goal.cancel_goal_async()).goals_canceling
call_tick()
print("cancelled at", result_of(goal.get_result_async()).result.total)

executor.close()
callers_executor.shutdown()
action_server.destroy()
goals.destroy()
context.shutdown()
