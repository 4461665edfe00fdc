"""A scenario does the same alone and in a world, and a world can start again as it first did."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import sim3d_actor as sim3d
from sim3d_actor import Actor, DrivingScenario, Sim3dError

STEP = 0.02


def alone_and_in_a_world(build, steps):
    """Return what `build` gives for a scenario, after running it each way. It returns a reader."""
    scenario = DrivingScenario(STEP, stop_time=99)
    read = build(scenario)
    for _ in range(steps):
        scenario.advance()
    alone = read()
    with sim3d.World(STEP) as world:
        scenario = DrivingScenario(STEP, stop_time=99)
        read = build(scenario)
        world.add(scenario)
        world.step(steps)
        return alone, read()


vectors = st.tuples(*[st.floats(-9, 9)] * 3)
road_users = st.fixed_dictionaries(
    {"position": vectors, "yaw": st.floats(-180, 180)},
    optional={"velocity": vectors, "angular_velocity": vectors, "entry_time": st.sampled_from([0.05, 0.1])},
)


@settings(max_examples=12)
@given(st.lists(st.tuples(road_users, st.booleans(), st.booleans()), min_size=1, max_size=4))
def test_actors_move_alike_alone_and_in_a_world(members):
    def build(scenario):
        for values, is_child, is_on_path in members:
            parent = scenario.actors[-1] if is_child and scenario.actors else None
            car = scenario.vehicle(**values, parent=parent)
            if is_on_path:
                car.trajectory([(0, 0), (10, 3), (20, 0)], 8)
        return lambda: [
            [part.world_translation, part.world_linear_velocity, part.world_angular_velocity]
            for car in scenario.actors
            for part in car.branch()
        ]

    assert_allclose(*alone_and_in_a_world(build, 10), atol=1e-9)


def test_a_child_with_a_velocity_goes_along_the_worlds_axes_under_a_turned_parent():
    def build(scenario):
        child = scenario.actor(parent=scenario.actor(yaw=90), velocity=(1, 0, 0))
        return lambda: child.world_translation

    assert_allclose(alone_and_in_a_world(build, 50), [(1, 0, 0)] * 2, atol=1e-9)


def test_hits_come_alone_as_in_a_world():
    def build(scenario):
        hits = []
        scenario.road([(-10, 0), (60, 0)])
        car = scenario.vehicle(hit_event_enabled=True, on_hit=hits.append)
        car.trajectory([(0, 0), (50, 0)], 10)
        scenario.actor("wall", position=(14.2, 0, 0), length=1)
        return lambda: [(hit.other_name, hit.time) for hit in hits]

    bumper_meets_wall = pytest.approx((13.7 - 3.7) / 10, abs=1e-3)
    assert alone_and_in_a_world(build, 60) == ([("wall", bumper_meets_wall)],) * 2


def test_a_wall_named_ground_is_hit():
    with sim3d.World(ground=False) as world:
        hits = []
        car = world.add(DrivingScenario()).vehicle(hit_event_enabled=True, on_hit=hits.append)
        car.trajectory([(0, 0), (50, 0)], 10)
        world.add(Actor("ground", shape="box", translation=[8, 0, 0.5]))
        world.run(1)
        assert [hit.other_name for hit in hits] == ["ground"]


def test_a_scenario_can_leave_a_world_and_run_alone_or_come_back(world):
    scenario = DrivingScenario(STEP)
    scenario.road([(0, 0), (50, 0)])
    car = scenario.vehicle("car")
    car.trajectory([(0, 0), (50, 0)], 10)
    for _ in range(2):
        world.add(scenario)
        world.run(1)
        assert car.position[0] == pytest.approx(10)
        world.remove(scenario)
        world.step()
        assert (world.actors.name.tolist(), world.scenarios, car.position[0]) == (["ground"], [], 0)
    assert scenario.advance()
    assert car.position[0] == pytest.approx(10 * STEP)
    with pytest.raises(Sim3dError, match="has not been added"):
        world.remove(scenario)


def test_an_ego_sees_the_vehicles_of_a_second_scenario(world):
    ego = world.add(DrivingScenario()).vehicle("ego")
    later = DrivingScenario()
    later.vehicle("other", position=(9, 0, 0))
    world.add(later)
    assert [(pose.name, pose.actor_id) for pose in ego.target_poses()] == [("other", 2)]


def test_episodes_do_not_pile_up_actors(world):
    world.step()
    for _ in range(3):
        world.reset()
        world.add(Actor("ball", shape="sphere"))
        world.add(DrivingScenario()).vehicle("car")
        world.step()
        assert world.actors.name.tolist()[:3] == ["ground", "ball", "car"]
        assert (len(world.actors), len(world.scenarios)) == (7, 1)


def test_mark_start_chooses_what_a_reset_returns_to(world):
    world.run(0.1)
    ball = world.add(Actor("ball", linear_velocity=[1, 0, 0]))
    world.run(1)
    world.mark_start()
    world.run(1)
    world.reset()
    assert (world.time, ball.translation[0]) == (0, pytest.approx(1))


def test_a_reset_undoes_changes_inside_user_data_each_time(world):
    lock = threading.Lock()
    friend = world.add(Actor())
    actor = world.add(Actor(user_data={"seen": [], "gains": np.zeros(2), "friend": friend, "lock": lock}))
    for _ in range(3):
        world.step()
        actor.user_data["seen"].append(1)
        actor.user_data["gains"] += 1
        world.reset()
        data = actor.user_data
        assert (data["seen"], data["gains"].tolist()) == ([], [0, 0])
        assert (data["friend"], data["lock"]) == (friend, lock)


def test_on_setup_runs_once_even_if_the_first_on_step_raises():
    calls = []

    def on_step(world):
        calls.append("step")
        if len(calls) == 2:
            raise KeyError

    with sim3d.World(on_setup=lambda world: calls.append("setup"), on_step=on_step) as world:
        with pytest.raises(KeyError):
            world.step()
        world.step()
    assert calls == ["setup", "step", "step"]
