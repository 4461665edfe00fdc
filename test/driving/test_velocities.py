"""One true velocity serves every report, whatever moves an actor."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import sim3d_actor as sim3d
from sim3d_actor import Actor, DrivingScenario

STEP = 0.02


def run(scenario, steps):
    for _ in range(steps):
        scenario.advance()


def test_a_trailer_moves_as_fast_as_its_car_and_stands_still_for_it():
    scenario = DrivingScenario(STEP, stop_time=9)
    car = scenario.vehicle()
    car.trajectory([(0, 0), (100, 0)], 10)
    trailer = scenario.actor(parent=car, position=(-5, 0, 0))
    run(scenario, 5)
    [seen] = car.target_poses()
    reports = [trailer.velocity, trailer.pose.velocity, trailer.world_linear_velocity]
    assert_allclose(reports, [(10, 0, 0)] * 3, atol=1e-9)
    assert_allclose([seen.position, seen.velocity], [(-5, 0, 0), (0, 0, 0)], atol=1e-9)


def test_an_ego_that_is_moved_by_written_poses_sees_a_parked_car_close_and_rolls_its_wheels():
    scenario = DrivingScenario(STEP, stop_time=9)
    ego = scenario.vehicle()
    scenario.vehicle(position=(50, 0, 0))
    spins = []
    for step in range(1, 11):
        ego.position = (10 * step * STEP, 0, 0)
        scenario.advance()
        spins.append(np.radians(ego.wheels[0].pitch))
    assert_allclose(ego.target_poses()[0].velocity, (-10, 0, 0), atol=1e-9)
    radius = ego.wheels[0].translation[2]
    assert_allclose(np.diff(np.unwrap(spins))[2:], 10 * STEP / radius)


def test_an_actor_that_is_no_longer_written_stands_still():
    scenario = DrivingScenario(STEP, stop_time=9)
    ego = scenario.vehicle()
    for step in range(1, 4):
        ego.position = (step * STEP, 0, 0)
        scenario.advance()
    run(scenario, 2)  # in the first, the next pose may only be late
    assert_allclose(ego.velocity, 0)


def test_an_ego_that_rides_on_a_gazebo_model_sees_a_parked_car_close(tmp_path):
    (tmp_path / "ice.sdf").write_text(
        """<sdf version="1.9"><world name="ice"><gravity>2 0 0</gravity>
        <model name="sledge"><link name="link"/></model></world></sdf>"""
    )
    with sim3d.World(world_file=tmp_path / "ice.sdf", ground=False) as world:
        scenario = world.add(DrivingScenario())
        ego = scenario.vehicle(parent=world["sledge"])
        scenario.vehicle(position=(50, 0, 0))
        world.run(1)
        assert_allclose(ego.target_poses()[0].velocity, (-2, 0, 0), atol=1e-6)
        radius = ego.wheels[0].translation[2]
        rolled = np.radians(ego.wheels[0].pitch) % (2 * np.pi) * radius
        assert rolled == pytest.approx(ego.world_translation[0], rel=0.03)


vectors = st.tuples(*[st.floats(-2, 2)] * 3)


@given(st.lists(st.tuples(vectors, vectors, vectors, vectors), min_size=1, max_size=4))
def test_the_true_velocity_is_the_rate_at_which_a_chain_moves(links):
    step = 1e-6
    scenario = DrivingScenario(step, stop_time=1)
    tip = scenario.actor()
    for translation, rotation, linear, angular in links:
        tip = Actor(
            parent=tip,
            translation=translation,
            rotation=rotation,
            linear_velocity=linear,
            angular_velocity=angular,
        )
    before = tip.world_translation
    reported = tip.world_linear_velocity
    scenario.advance()
    assert_allclose((tip.world_translation - before) / step, reported, atol=1e-3)


def test_a_restart_brings_back_the_first_velocity():
    scenario = DrivingScenario(0.1, stop_time=2)
    car = scenario.vehicle(velocity=(1, 0, 0))
    run(scenario, 3)
    car.velocity = (7, 0, 0)
    run(scenario, 3)
    scenario.restart()
    assert_allclose([car.position, car.velocity], [(0, 0, 0), (1, 0, 0)])
