import numpy as np
import pytest
from numpy.testing import assert_allclose

from sim3d_actor.actors.actor import Actor
from sim3d_actor.driving import DrivingScenario, Trajectory
from sim3d_actor.errors import Sim3dError

EAST = [(0, 0), (10, 0)]


def run(scenario, steps=10**6):
    while steps and scenario.advance():
        steps -= 1


def test_with_no_stop_time_it_ends_with_the_first_trajectory():
    scenario = DrivingScenario(0.1)
    slow, late = scenario.actor(), scenario.actor(entry_time=2)
    slow.trajectory(EAST, 1)
    late.trajectory(EAST, 10)
    run(scenario)
    assert scenario.simulation_time == 3 and not scenario.advance()
    assert_allclose([slow.position[0], late.position[0], late.velocity[0]], [3, 10, 10])


def test_an_actor_that_has_finished_stays_until_the_stop_time():
    scenario = DrivingScenario(0.1, stop_time=3)
    car = scenario.vehicle()
    car.trajectory([(0, 0), (0, 10)], 10)
    run(scenario)
    assert scenario.simulation_time == 3
    assert_allclose([*car.position, *car.velocity, car.yaw], [0, 10, 0, 0, 0, 0, 90], atol=1e-9)


def test_an_actor_is_present_from_each_entry_until_its_exit_and_its_clock_runs_on():
    scenario = DrivingScenario(0.1, stop_time=3)
    car = scenario.vehicle(entry_time=[0.2, 1.4], exit_time=[1.0, 2.0])
    car.trajectory(EAST, 1)
    assert not car.is_present and scenario.actor_poses() == [] and len(scenario.actor_profiles()) == 1
    seen = {
        record.simulation_time: pose.position[0]
        for record in scenario.record()
        for pose in record.actor_poses
    }
    assert list(seen) == [tenths / 10 for tenths in (*range(2, 10), *range(14, 20))]
    assert_allclose(list(seen.values()), np.array(list(seen)) - 0.2, atol=1e-9)


def test_a_timetable_can_change_during_the_run():
    scenario = DrivingScenario(1, stop_time=9)
    actor = scenario.actor()
    run(scenario, 2)
    actor.entry_time = 4
    assert [actor.is_present, *(scenario.advance() and actor.is_present for _ in range(2))] == [
        False,
        False,
        True,
    ]


def test_a_replacement_starts_when_it_is_given_and_shows_at_the_next_step():
    scenario = DrivingScenario(0.5, stop_time=9)
    car = scenario.vehicle()
    car.trajectory(EAST, 1)
    run(scenario, 4)
    car.trajectory([(2, 5), (2, 50)], 4)
    assert_allclose(car.position, (2, 0, 0))
    scenario.advance()
    assert_allclose(car.position, (2, 7, 0))
    scenario.restart()
    assert_allclose([scenario.simulation_time, *car.position], (0, 2, 5, 0))


def test_an_ordinary_actor_can_follow_a_trajectory_and_be_let_go():
    scenario, ball = DrivingScenario(1, stop_time=9), Actor("ball")
    scenario.follow(ball, Trajectory([(0, 0), (0, 10)], 2))
    run(scenario, 2)
    assert_allclose([ball.translation, ball.rotation], [(0, 4, 0), (0, 0, np.pi / 2)], atol=1e-9)
    scenario.follow(ball, None)
    assert scenario.trajectory_of(ball) is None


def test_without_a_trajectory_an_actor_moves_at_its_velocities_until_a_restart():
    scenario = DrivingScenario(0.1, stop_time=2)
    actor = scenario.actor(position=(1, 0, 0), velocity=(2, 1, 0), angular_velocity=(0, 0, 100))
    run(scenario)
    assert_allclose([*actor.position, actor.yaw], (5, 2, 0, -160))
    scenario.restart()
    assert_allclose([*actor.position, actor.yaw], (1, 0, 0, 0))


def test_many_actors_move_as_each_would_alone():
    scenario, random = DrivingScenario(0.37, stop_time=30), np.random.default_rng(1)
    cars = [scenario.vehicle(entry_time=random.uniform(0, 5)) for _ in range(20)]
    routes = [
        car.trajectory(random.uniform(0, 30, (5, 3)).cumsum(axis=0) * (1, 1, 0.1), random.uniform(2, 20, 5))
        for car in cars
    ]
    scenario.remove(cars.pop(3))
    del routes[3]
    while scenario.advance():
        for car, route in zip(cars, routes, strict=True):
            alone = route.sample(max(scenario.simulation_time - car.entry_time, 0))
            assert_allclose(
                [*car.position, *car.velocity], [*alone.position[0], *alone.velocity[0]], atol=1e-9
            )


@pytest.mark.parametrize("speed", [2, -2])
def test_wheels_roll_and_their_axles_meet_at_the_centre_of_the_turn(speed):
    scenario = DrivingScenario(0.25)
    car = scenario.vehicle()
    car.trajectory([(10, 0), (0, 10), (-10, 0), (0, -10), (10, 0)], speed)
    scenario.remove(car.wheels[2])
    scenario.advance()
    for wheel in car.children:
        assert wheel.rotation[1] == pytest.approx(np.degrees(speed * 0.25 / wheel.translation[2]))
        heading = np.radians(car.yaw + wheel.rotation[2])
        assert wheel.world_translation[:2] @ [np.cos(heading), np.sin(heading)] == pytest.approx(0, abs=1e-7)


def test_the_sample_time_can_change_during_the_run():
    scenario = DrivingScenario(0.1)
    run(scenario, 3)
    scenario.sample_time = 1
    run(scenario, 2)
    assert scenario.simulation_time == 2.3


def test_what_cannot_run_is_refused():
    scenario = DrivingScenario()
    with pytest.raises(Sim3dError, match="needs an end"):
        scenario.record()
    with pytest.raises(Sim3dError, match="over the limit"):
        DrivingScenario(stop_time=1e8).record()
    with pytest.raises(Sim3dError, match="mobility is 'static'"):
        scenario.actor(mobility="static").trajectory(EAST)
    with pytest.raises(Sim3dError, match="another scenario"):
        scenario.follow(DrivingScenario().actor(), Trajectory(EAST))
    with pytest.raises(Sim3dError, match="sample_time must be in"):
        DrivingScenario(0)
