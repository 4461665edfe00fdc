"""A body that is squeezed between things that cannot give way is not thrown."""

from pathlib import Path

import numpy as np
import pytest
from helpers import add, ball, box
from pytest import approx

import sim3d_actor as sim3d


def top_speed(world, bodies, seconds):
    group = world.select(bodies)
    speeds = [world.step() or group.linear_velocity.copy() for _ in range(round(seconds / world.sample_time))]
    return np.linalg.norm(speeds, axis=2).max()


def parcel(world, x=0.0, y=0.0, **properties):
    return box(world, [x, y, 0.2], 0.4, physics=True, **properties)


@pytest.mark.parametrize("speed", [0.3, 1])
@pytest.mark.parametrize(("count", "skew"), [(1, 0), (1, 0.1), (2, 0), (4, 0.05)])
def test_parcels_between_a_pusher_and_a_wall_are_no_faster_than_the_pusher(world, speed, count, skew):
    parcels = [parcel(world, 0.41 * index, 0.05 * index) for index in range(count)]
    box(world, [0.2 + 0.41 * count, 0, 0.5], [0.4, 4, 1], rotation=[0, 0, skew])
    box(world, [-0.5, 0, 0.5], [0.4, 4, 1], linear_velocity=[speed, 0, 0])
    # Once the pusher is through, they are eased out of it at 0.5 m/s.
    assert top_speed(world, parcels, 1.5 / speed) < speed + 0.55


@pytest.mark.parametrize("friction", [0, 0.7])
def test_a_parcel_under_a_slanting_press_is_not_shot_out(world, friction):
    world["ground"].friction = friction
    box(world, [0, 0, 0.8], [2, 2, 0.4], rotation=[0.05, 0, 0], linear_velocity=[0, 0, -1], friction=friction)
    assert top_speed(world, [parcel(world, friction=friction)], 1.5) < 1.55


def test_a_parcel_in_a_gap_too_narrow_for_it_is_not_thrown(world):
    for side in -1, 1:
        box(world, [side * 0.35, 0, 0.5], [0.4, 4, 1], rotation=[0, 0, side * 0.03])
    assert top_speed(world, [parcel(world)], 2) < 0.55


def test_a_ball_slips_out_of_a_wide_wedge(world):
    box(world, [0.6, 0, 0.5], [0.1, 6, 1], rotation=[0, 0, 1.2], friction=0)
    box(world, [-0.3, 0, 0.5], [0.1, 8, 1], linear_velocity=[0.5, 0, 0], friction=0)
    world["ground"].friction = 0
    squeezed = ball(world, [0, -0.2, 0.2], 0.4, friction=0)
    world.run(2)
    assert np.linalg.norm(squeezed.linear_velocity) == approx(0.5 / np.sin(1.2), rel=0.05)


def test_two_scripted_jaws_carry_what_they_hold_between_them(world):
    held = parcel(world)
    for side in -1, 1:
        box(world, [side * 0.299, 0, 0.3], [0.2, 1, 0.5], linear_velocity=[1, 0, 0])
    world.run(1)
    assert held.translation[0] == approx(1, abs=0.01)


def test_a_lift_raises_a_stack(world):
    box(world, [0, 0, 0.5], linear_velocity=[0, 0, 1])
    stack = world.select([box(world, [0, 0, 1.2 + 0.4 * level], 0.4, physics=True) for level in range(3)])
    world.run(1)
    assert stack.translation[:, 2] == approx([2.2, 2.6, 3.0], abs=0.01)


@pytest.mark.parametrize(("kind", "size"), [("box", 0.06), ("box", 0.1), ("sphere", 0.05)])
def test_a_walkers_round_foot_pushes_a_small_thing_along_the_floor(world, kind, size):
    thing = add(world, kind, size, [1.5, 0, size / 2], physics=True)
    add(world, "capsule", [0.5, 0.5, 2], [0, 0, 1], linear_velocity=[1.4, 0, 0])
    assert top_speed(world, [thing], 2) < 1.5
    assert thing.translation[0] > 2.8


@pytest.mark.parametrize("speed", [1, 5])
def test_a_parcel_that_is_pressed_against_the_users_wall_is_not_thrown(speed):
    with sim3d.World(world_file=Path(__file__).parents[2] / "examples" / "robot.sdf") as world:
        box(world, [3.5, 1.6, 0.5], [0.4, 1.6, 1], rotation=[0, 0, 0.1], linear_velocity=[speed, 0, 0])
        assert top_speed(world, [parcel(world, 4, 1.6)], 1.5 / speed) < 1.1 * speed + 0.55
