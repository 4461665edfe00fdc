"""Pause, step and reset through Gazebo's own service, which is what its window calls."""

import pytest
from helpers import G, gazebo_node, poses_in_gazebo
from pytest import approx

from sim3d_actor.gazebo.backend.messages import WorldControl


@pytest.fixture
def control(node):
    gazebo = gazebo_node(node.gz_partition)

    def send(**fields):
        assert gazebo.request("/world/sim3d/control", WorldControl(**fields), timeout=20).data

    return send


def now(node):
    stamp = node.call("get_transforms", names=["post"]).transforms.header.stamp
    return round(stamp.sec + stamp.nanosec / 1e9, 9)


def stays_at(node):
    poses_in_gazebo(partition=node.gz_partition)
    time = now(node)
    poses_in_gazebo(partition=node.gz_partition)
    return now(node) == time and time


def test_no_pause_is_lost_while_actors_move(node, control):
    node.set("post", linear_velocity=[1, 0, 0])
    time = 0
    for _ in range(5):
        control(pause=False)
        node.wait_for(lambda time=time: now(node) > time)
        control(pause=True)
        time = node.wait_for(lambda: stays_at(node))
    assert node.step(1) == approx(time + 0.02)
    assert node.get("post", "translation")["translation"][0] == approx(time + 0.02)


def test_single_physics_steps_add_up_even_with_changes_in_between(node, control):
    node.create({"name": "ball", "shape": "sphere", "physics": True, "translation": [0, 0, 9]})
    control(pause=True, multi_step=15)
    node.wait_for(lambda: stays_at(node) == 0.02)
    node.create({"name": "late", "shape": "box", "physics": True, "translation": [5, 0, 9]})
    node.delete(node.create({"shape": "box"}))
    control(pause=True, multi_step=35)
    node.wait_for(lambda: now(node) == 0.1)
    assert node.get("ball", "linear_velocity")["linear_velocity"][2] == approx(-G * 0.1)
    assert node.get("late", "linear_velocity")["linear_velocity"][2] == approx(-G * 0.06)


def test_reset_brings_back_actors_time_and_events(node, control):
    for _ in range(2):
        node.set("post", translation=[0, 0, 1], physics=True, hit_event_enabled=True)
        node.create({"name": "extra"})
        node.step(25)
        assert node.wait_for_event(actor_name="post").header.stamp.nanosec == approx(0.32e9, abs=3e6)
        node.events.clear()
        control(pause=True, reset={"all": True})
        node.wait_for(lambda: now(node) == 0)
        assert node.find() == ["ground", "post"]
        assert poses_in_gazebo(partition=node.gz_partition)["post"][:3] == approx([0, 50, 0.5])
