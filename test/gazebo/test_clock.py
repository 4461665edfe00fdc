"""Gazebo counts whole nanoseconds, so its clock drifts from steps such as 1/60 s. The scene's must not."""

import pytest
from pytest import approx

import sim3d_actor as sim3d


@pytest.mark.parametrize("iterations", [1000, 800])  # rounded up and down; so many drift as hours of 9 do
def test_a_step_of_a_sixtieth_of_a_second_stays_one_step(iterations):
    with sim3d.World(sample_time=1 / 60, physics_step=1 / 60 / iterations, ground=False) as world:
        for _ in range(2):
            for steps in range(1, 46):
                world.step()
                assert world.time == approx(steps / 60, abs=1e-9)
            world.reset()
