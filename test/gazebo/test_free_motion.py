"""Damping and tumbling, against closed-form physics."""

import numpy as np
import pytest
from helpers import G, ball, box
from pytest import approx
from scipy.spatial.transform import Rotation

import sim3d_actor as sim3d

BRICK = np.array([1, 0.6, 0.2])
ADRIFT = {"physics": True, "gravity": False}


def energy_and_momentum(body, size):
    """Return those of a box's turning, for each kilogram and in world axes."""
    turn = Rotation.from_euler("xyz", body.rotation).as_matrix()
    squares = np.square(size)
    momentum = turn @ np.diag((squares.sum() - squares) / 12) @ turn.T @ body.angular_velocity
    return momentum @ body.angular_velocity / 2, momentum


def test_damping_takes_the_same_share_of_the_velocity_in_each_second(world):
    crate = box(world, [0, 0, 9], BRICK, mass=7, linear_velocity=[4, 0, 0], linear_damping=0.5, **ADRIFT)
    top = box(world, [0, 5, 9], BRICK, mass=7, angular_velocity=[0, 0, 4], angular_damping=0.5, **ADRIFT)
    crate.angular_velocity = top.linear_velocity = [0, 0, 1]
    world.run(2)
    assert crate.linear_velocity == approx([4 / np.e, 0, 0], abs=1e-3)
    assert crate.translation[0] == approx(8 * (1 - 1 / np.e), rel=1e-3)
    assert top.angular_velocity == approx([0, 0, 4 / np.e], abs=1e-6)
    assert crate.angular_velocity == approx([0, 0, 1])
    assert top.linear_velocity == approx([0, 0, 1])


def test_a_damped_body_reaches_its_terminal_velocity_and_damping_can_be_taken_away(world):
    feather = ball(world, [0, 0, 99], mass=2, force=[4, 0, 0], linear_damping=5)
    world.run(2)
    assert feather.linear_velocity == approx([2 / 5, 0, -G / 5], rel=0.01)
    feather.linear_damping = 0
    world.run(1)
    assert feather.linear_velocity == approx([2 / 5 + 2, 0, -G / 5 - G], rel=0.01)


@pytest.mark.parametrize("damping", [1e3, 1e9])
def test_any_damping_only_stops_a_body(world, damping):
    crate = box(world, [0, 0, 9], BRICK, linear_velocity=[4, 5, 6], angular_velocity=[30, 20, 10], **ADRIFT)
    crate.set(linear_damping=damping, angular_damping=damping)
    world.step()
    assert [*crate.linear_velocity, *crate.angular_velocity] == approx([0] * 6, abs=1e-5)


def test_negative_damping_is_refused():
    with pytest.raises(sim3d.Sim3dError, match="linear_damping"):
        sim3d.Actor(linear_damping=-1)


@pytest.mark.parametrize(
    ("size", "spin", "seconds"),
    [(BRICK, [20, 20, 20], 10), (BRICK, [3, 3, 3], 4), (BRICK, [0.01, 60, 0], 2)],
)
def test_a_tumbling_box_keeps_its_energy_and_its_momentum(world, size, spin, seconds):
    brick = box(world, [0, 0, 9], size, mass=3, linear_velocity=[1, 0, 0], angular_velocity=spin, **ADRIFT)
    energy, momentum = energy_and_momentum(brick, size)
    world.run(seconds)
    energy_now, momentum_now = energy_and_momentum(brick, size)
    assert energy_now == approx(energy, rel=0.01)
    assert momentum_now == approx(momentum, abs=0.05 * np.linalg.norm(momentum))
    assert brick.translation == approx([seconds, 0, 9], abs=0.01)


@pytest.mark.parametrize("spin", [[150, 40, 90], [900, 2000, 700]])
def test_a_rod_that_whirls_too_fast_to_follow_still_gains_no_energy(world, spin):
    size = [2, 0.05, 0.02]
    rod = box(world, [0, 0, 9], size, angular_velocity=spin, **ADRIFT)
    energy, _ = energy_and_momentum(rod, size)
    world.run(0.5)
    assert energy_and_momentum(rod, size)[0] == approx(energy, rel=0.01)


def test_a_damped_tumble_loses_energy_at_twice_the_rate(world):
    brick = box(world, [0, 0, 9], BRICK, angular_velocity=[20, 20, 20], angular_damping=0.5, **ADRIFT)
    energy, _ = energy_and_momentum(brick, BRICK)
    world.run(1)
    assert energy_and_momentum(brick, BRICK)[0] == approx(energy / np.e, rel=1e-3)
