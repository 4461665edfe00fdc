"""What one client does, or what becomes of it, leaves the node working for the others."""

import signal
import subprocess
import sys

import pytest
from listening import seconds
from pytest import approx

from sim3d_actor import srv

LONG_STEP = """
import sys
from sim3d_actor.ros.client import Client
with Client(sys.argv[1]) as client:
    client.step(1_000_000)
"""


def now(node):
    return seconds(node.call("get_transforms").transforms.header.stamp)


def end_a_long_step(node, number):
    """Have another process ask for hours of work, and send it a signal."""
    node.create({"shape": "box", "physics": True, "translation": [0, 0, 1]})
    with subprocess.Popen([sys.executable, "-c", LONG_STEP, node.target], stderr=subprocess.DEVNULL) as other:
        try:
            node.wait_for(lambda: now(node) > 0.1)
        finally:
            other.send_signal(number)


def test_a_killed_clients_long_step_gives_way_to_the_next(node):
    node.step(0)
    end_a_long_step(node, signal.SIGKILL)
    reached = node.step()
    assert node.step(5) == approx(reached + 0.1)
    assert now(node) == approx(reached + 0.1)


def test_a_long_step_ends_when_its_only_client_has_left(sim3d):
    end_a_long_step(sim3d, signal.SIGINT)
    sim3d.timeout = 20
    sim3d.wait_for(lambda: len({now(sim3d) for _ in range(20)}) == 1, "the world to stand still")


def test_short_steps_of_two_clients_all_run_in_turn(node):
    clients = [node.node.create_client(srv.Step, f"{node.target}/step") for _ in range(2)]
    node.wait_for(lambda: all(client.service_is_ready() for client in clients))
    replies = [client.call_async(srv.Step.Request(steps=10)) for client in clients * 3]
    node.wait_for(lambda: all(reply.done() for reply in replies))
    assert sorted(seconds(reply.result().time) for reply in replies) == approx([0.2, 0.4, 0.6, 0.8, 1, 1.2])
    for client in clients:
        node.node.destroy_client(client)


@pytest.mark.parametrize("paused", [True, False])
def test_use_sim_time_can_be_switched_on_and_off(node, paused):
    node.set_paused(paused)
    for value in True, False, False, True, False:
        node.set_parameters(use_sim_time=value)
        before = now(node)
        node.wait_for(lambda before=before: paused or now(node) > before + 0.1)
    before = node.step()
    assert node.step() == approx(before + 0.02)


def test_use_sim_time_can_be_switched_off_when_it_was_on_from_the_start(start_sim3d):
    node = start_sim3d(use_sim_time=True, paused=False)
    node.wait_for(lambda: now(node) > 0.1)
    node.set_parameters(use_sim_time=False)
    before = now(node)
    node.wait_for(lambda: now(node) > before + 0.1)
