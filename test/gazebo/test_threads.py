"""A second thread, such as a ROS executor's, takes turns with the one that steps."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ball, box, engine_of, poses_in_gazebo, record, wait_for

import sim3d_actor as sim3d


@pytest.fixture
def other_thread():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit
    sys.setswitchinterval(usual)


def test_a_second_thread_may_change_the_scene_while_the_world_steps(world, other_thread):
    record(ball(world, [0, 0, 0.25], hit_event_enabled=True))
    scenario = world.add(sim3d.DrivingScenario())

    def churn():
        for index in range(60):
            crate = box(world, [0.5, 0, 1], name="crate", physics=index % 2, hit_event_enabled=True)
            sim3d.Actor(parent=crate, shape="sphere")
            car = scenario.vehicle(position=(9, 0, 0))
            world.select([crate, car]).translation = [[0.6, 0, 1], [9.1, 0, 0]]
            assert car.pose.position[0] == 9.1
            world.remove([crate, car])
        box(world, [5, 0, 1], name="last")

    done = other_thread(churn)
    while not done.done():
        world.step(5)
    done.result()
    world.step()
    assert poses_in_gazebo(meanwhile=world.sync)["last"][0] == 5


def test_a_long_run_lets_a_second_thread_in_between_its_steps(world, other_thread):
    actor = world.add(sim3d.Actor())
    calls = []

    def on_step(world):
        if not calls:
            calls.append(other_thread(actor.set, mass=2))
        if actor.mass == 2:
            raise InterruptedError

    world.on_step = on_step
    with pytest.raises(InterruptedError):
        world.step(100_000)


def test_a_step_that_waits_in_a_pause_lets_a_second_thread_in(world, other_thread):
    actor = ball(world, [0, 0, 5])
    host = engine_of(world).stepper.host
    world.step()

    def change_in_a_pause():
        host.control.set_paused(True)
        wait_for(lambda: host.paused)
        actor.mass = 2
        host.control.set_paused(False)

    done = other_thread(change_in_a_pause)
    while not done.done():
        world.step()
    done.result()
    assert actor.mass == 2
