"""Poses from outside, by service and by topic: none is lost, and teleports touch nothing."""

import signal

import numpy as np
import pytest
from pytest import approx
from rclpy.qos import QoSProfile
from sim3d_actor.msg import Transforms

from sim3d_actor import srv
from sim3d_actor.ros.messages import packed


@pytest.fixture
def publish(node):
    """Gives a function that publishes a command. Its publisher keeps all that has yet to arrive."""
    publisher = node.node.create_publisher(Transforms, f"{node.target}/cmd_transforms", 20_000)
    node.wait_for(publisher.get_subscription_count)

    def publish(name, translation=(), rotation=(), **fields):
        arrays = {"translation": packed(translation), "rotation": packed(rotation)}
        publisher.publish(Transforms(names=[name], **arrays, **fields))

    publish("post", [0, 51, 0.5])  # its arrival shows that the node has seen the publisher
    node.wait_for(lambda: node.get_transforms("post").translation[0, 1] == 51)
    publish.wait = lambda: node.wait_for(publisher.wait_for_all_acked)
    yield publish
    node.node.destroy_publisher(publisher)


def crowd(node, count):
    return node.create(*({"name": f"a{index}"} for index in range(count)))


@pytest.mark.parametrize(("count", "state"), [(300, "paused"), (3000, "paused"), (3000, "stepping")])
def test_one_message_for_each_actor_moves_them_all(node, publish, count, state):
    names = crowd(node, count)
    if state == "stepping":
        step = node.node.create_client(srv.Step, f"{node.target}/step")
        node.wait_for(step.service_is_ready)
        step.call_async(srv.Step.Request(steps=1_000_000))
    for index, name in enumerate(names):
        publish(name, [index, 1, 0])
    publish.wait()
    assert node.get_transforms(names).translation.tolist() == [[index, 1, 0] for index in range(count)]
    if state == "stepping":
        node.node.destroy_client(step)


def test_a_rare_command_is_not_pushed_out_by_frequent_ones(node, publish):
    rare, busy = crowd(node, 2)
    publish(rare, [5, 0, 0])
    for x in range(10_000):
        publish(busy, [x, 0, 0])
    publish.wait()
    assert node.get_transforms([rare, busy]).translation[:, 0].tolist() == [5, 9999]


@pytest.mark.parametrize("host", ["embedded"], indirect=True)
def test_commands_that_pile_up_act_as_they_would_one_by_one(node, publish):
    a, b, c = crowd(node, 3)
    node.process.send_signal(signal.SIGSTOP)  # as in one very slow step
    try:
        publish(a, [1, 0, 0])
        publish(b, [2, 0, 0])
        publish(b, [np.nan, 0, 0])
        publish("nobody", [9, 9, 9])
        publish(a, [3, 0, 0])
        publish(a, rotation=[0, 0, 1])
        publish(b, rotation=[0, 0, 1, 0])  # these two would add up to the right length
        publish(c, rotation=[0, 1])
        publish(c, [0, 4, 0])
        publish(c, [0, 5, 0], coordinate_system="SAE")
    finally:
        node.process.send_signal(signal.SIGCONT)
    publish.wait()
    translation, rotation, _ = node.get_transforms([a, b, c])
    assert translation.tolist() == [[3, 0, 0], [2, 0, 0], [0, -5, 0]]
    assert rotation == approx(np.array([[0, 0, 1], [0, 0, 0], [0, 0, 0]]))


def test_what_a_shallow_publisher_drops_is_logged(capfd, start_sim3d):
    node = start_sim3d()
    [name] = crowd(node, 1)
    publisher = node.node.create_publisher(Transforms, f"{node.target}/cmd_transforms", 1)
    node.wait_for(publisher.get_subscription_count)

    def send(x):
        publisher.publish(Transforms(names=[name], translation=packed([x, 0, 0])))

    node.wait_for(lambda: send(1) or node.get_transforms(name).translation[0, 0] == 1)
    node.process.send_signal(signal.SIGSTOP)
    try:
        for x in range(5000):
            send(x)
    finally:
        node.process.send_signal(signal.SIGCONT)
    node.wait_for(lambda: node.get_transforms(name).translation[0, 0] == 4999)
    node.wait_for(lambda: "have not arrived" in capfd.readouterr().err)


def test_one_request_for_each_actor_moves_them_all(node):
    names = crowd(node, 300)
    name = f"{node.target}/set_transforms"
    client = node.node.create_client(srv.SetTransforms, name, qos_profile=QoSProfile(depth=300))
    node.wait_for(client.service_is_ready)
    commands = [Transforms(names=[name], translation=[1.0, 2.0, 3.0]) for name in names]
    replies = [client.call_async(srv.SetTransforms.Request(transforms=each)) for each in commands]
    node.wait_for(replies[-1].done)
    assert node.get_transforms(names).translation.tolist() == [[1, 2, 3]] * 300
    node.node.destroy_client(client)


@pytest.mark.parametrize("way", ["service", "topic"])
@pytest.mark.parametrize("teleport", [True, False])
def test_teleports_touch_nothing_where_the_same_poses_would(node, publish, way, teleport):
    thin = {"shape": {"type": "box", "size": [0.02, 1, 1]}, "overlap_event_enabled": True}
    ball = {"name": "ball", "shape": {"type": "sphere", "size": 0.1}, "physics": True, "gravity": False}
    node.create(
        thin | {"name": "slab", "translation": [0, 0, 5]},
        thin | {"name": "gate", "translation": [1.3, 0, 5], "collisions": False},
        ball | {"translation": [0.9, 0, 5]},
    )
    for step in range(10):
        if way == "service":
            node.set_transforms("slab", [0.2 * step, 0, 5], teleport=teleport)
        else:
            publish("slab", [0.2 * step, 0, 5], teleport=teleport)
            node.wait_for(lambda step=step: node.get_transforms("slab").translation[0, 0] == 0.2 * step)
        node.step()
    assert node.get_transforms("slab").translation[0] == approx([1.8, 0, 5])
    if teleport:
        assert (node.get_transforms("ball").translation[0, 0], node.events) == (0.9, [])
    else:
        assert node.get_transforms("ball").translation[0, 0] > 1
        node.wait_for_event(actor_name="gate", other_name="slab")
