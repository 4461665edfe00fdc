"""The executor serves whatever is added to the node, and not only the services that it has today."""

import os
import subprocess
import sys
import time
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from helpers import wait_for
from rclpy.task import Future
from std_srvs.srv import Trigger

from sim3d_actor.ros.context import open_node
from sim3d_actor.ros.executor import Executor, Later

HERE = Path(__file__).parent
# ROS 2's wheels have no action type, so the test builds one.
ACTION_PACKAGE = {
    "action/Count.action": "int32 target\n---\nint32 total\n---\nint32 counted\n",
    "package.xml": """<package format="3">
      <name>counting</name><version>0.0.0</version><description>An action for a test.</description>
      <maintainer email="maintainers@sim3d-actor.example">The sim3d_actor maintainers</maintainer>
      <license>Apache-2.0</license><member_of_group>rosidl_interface_packages</member_of_group>
    </package>""",
    "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.22)
      project(counting)
      foreach(package ament_cmake rosidl_default_generators service_msgs action_msgs)
        find_package(${{package}} REQUIRED)
      endforeach()
      include("{HERE.parents[1]}/cmake/drop_missing_includes.cmake")
      rosidl_generate_interfaces(counting action/Count.action)
      ament_package()
    """,
}


@pytest.fixture
def node():
    with open_node([], {}, f"/test_{uuid.uuid4().hex[:8]}") as node:
        yield node


@pytest.fixture
def executor(node):
    with closing(Executor(node)) as executor:
        executor.serve(0)  # so that what a test adds is new to it
        yield executor


def serve_until(executor, condition):
    return wait_for(condition, lambda: executor.serve(0.01), seconds=10)


def test_a_timer_fires_during_one_long_wait(node, executor):
    ticks = []
    node.create_timer(0.01, lambda: ticks.append(None))
    started = time.monotonic()
    assert not executor.serve(0.5)
    assert time.monotonic() - started >= 0.49
    assert 10 <= len(ticks) <= 1 + (time.monotonic() - started) / 0.01


def test_a_timer_sends_a_reply_that_a_service_has_put_off(node, executor):
    pending = []

    def put_off(*_):
        pending.append(Later())
        return pending[-1]

    node.create_service(Trigger, "slow", put_off)
    node.create_timer(0.01, lambda: pending and pending.pop().send(Trigger.Response(message="late")))
    client = node.create_client(Trigger, "slow")
    serve_until(executor, client.service_is_ready)
    reply = client.call_async(Trigger.Request())
    serve_until(executor, reply.done)
    assert reply.result().message == "late"


def test_tasks_that_wait_do_not_hold_up_a_timer(node, executor):
    async def wait_forever():
        await Future()

    for _ in range(20):
        executor.create_task(wait_forever)
    ticks = []
    node.create_timer(0.001, lambda: ticks.append(None))
    for _ in range(5):
        time.sleep(0.002)
        executor.serve(0)  # as between two steps that run flat out
    assert len(ticks) >= 4


def test_a_task_runs_on_a_node_that_has_only_services(executor):
    task = executor.create_task(lambda: 7)
    serve_until(executor, task.done)
    assert task.result() == 7


def test_a_guard_condition_is_served(node, executor):
    calls = []
    node.create_guard_condition(lambda: calls.append(None)).trigger()
    serve_until(executor, lambda: calls)


def test_a_timer_may_destroy_a_service(node, executor):
    service = node.create_service(Trigger, "brief", lambda _, response: response)
    node.create_timer(0.01, lambda: node.destroy_service(service))
    serve_until(executor, lambda: service not in node.services)
    assert not executor.serve(0.02)


def test_an_error_in_a_timer_is_raised(node, executor):
    node.create_timer(0.001, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        executor.serve(5)


def test_an_action_gives_feedback_and_a_result_and_can_be_cancelled(tmp_path):
    for name, text in ACTION_PACKAGE.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    build = tmp_path / "build"
    install = tmp_path / "install"
    options = ["-GNinja", f"-DCMAKE_INSTALL_PREFIX={install}", f"-DPython3_EXECUTABLE={sys.executable}"]
    subprocess.run(["cmake", "-S", tmp_path, "-B", build, *options], check=True)
    subprocess.run(["cmake", "--build", build, "--target", "install"], check=True)

    environment = dict(os.environ)
    [packages] = install.glob("lib/python*/*-packages")
    for name, folder in {"PYTHONPATH": packages, "LD_LIBRARY_PATH": install / "lib"}.items():
        environment[name] = os.pathsep.join(filter(None, [str(folder), environment.get(name)]))
    printed = subprocess.check_output(
        [sys.executable, HERE / "counting_action.py"], env=environment, text=True
    )
    assert printed.splitlines() == ["finished at 3", "cancelled at 1"]
