"""Each new place of contact is a hit, with the speed at which it closed."""

from pathlib import Path

import numpy as np
import pytest
from helpers import G, add, ball, box, gazebo_node, record
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend.messages import Twist

ROBOT_WORLD = Path(__file__).parents[2] / "examples" / "robot.sdf"
REPORTS = {"hit_event_enabled": True}


def one_mesh_room(world, floor=0.5, wall=3.0):
    """Add a floor of 800 triangles at a height, and a wall that faces -x, as one mesh."""
    room = sim3d.Actor("room", precise_contacts=True, **REPORTS)
    tiles = sim3d.Actor().create_shape("plane", [8, 8], cells=20)
    room.add_mesh(tiles.vertices + [0, 0, floor], tiles.faces)
    slab = sim3d.Actor().create_shape("box", [0.2, 8, 2])
    room.add_mesh(slab.vertices + [wall + 0.1, 0, floor + 0.5], slab.faces)
    return world.add(room)


def rolling_ball(world, at, velocity):
    spin = np.cross([0, 0, 1], velocity) / 0.25
    return ball(world, at, linear_velocity=velocity, angular_velocity=spin, **REPORTS)


def world_with(tmp_path, models):
    path = tmp_path / "world.sdf"
    path.write_text(f"<sdf version='1.11'><world name='theirs'>{models}</world></sdf>")
    return sim3d.World(world_file=path)


@pytest.mark.parametrize("speed", [0.05, 2, 10])
def test_a_ball_that_rolls_on_a_buildings_floor_hits_its_wall(speed):
    with sim3d.World(world_file=ROBOT_WORLD) as world:
        log = record(rolling_ball(world, [4.15 - 0.3 * speed, 1.6, 0.25], [speed, 0, 0]))
        world.run(0.34)
        floor, wall = log
        assert (floor.other_name, wall.other_name) == ("building", "building")
        assert wall.time == approx(0.3, abs=0.005)
        assert (*wall.normal, *wall.location) == approx([-1, 0, 0, 4.4, 1.6, 0.25], abs=0.025)
        assert wall.closing_speed == approx(speed, rel=0.02)
        assert wall.impulse >= 0.98 * speed


@pytest.mark.parametrize("velocity", [(2, 0, 0), (1, 2, 0)])
def test_rolling_across_triangles_is_no_hit_and_the_wall_of_that_mesh_is_one(world, velocity):
    one_mesh_room(world)
    log = record(rolling_ball(world, [2.75 - 2 * velocity[0], -2.1, 0.75], velocity))
    world.run(2.1)
    assert [hit.time for hit in log] == approx([0, 2], abs=0.02)
    assert log[1].normal == approx([-1, 0, 0], abs=0.01)
    assert log[1].closing_speed == approx(velocity[0], rel=0.02)


def test_rolling_over_hills_is_no_hit(world):
    heights = np.tile(np.linspace(-1, 1, 40) ** 2, (40, 1))
    bowl = sim3d.Actor(translation=[0, 0, 1], precise_contacts=True)
    world.add(bowl.create_shape("terrain", [8, 8, 1], heights=heights))
    rolling = ball(world, [-3, 0.13, 1.4], **REPORTS)
    log = record(rolling)
    world.run(3.5)
    assert rolling.translation[0] > 1.5
    assert len(log) == 1


def test_a_robot_in_a_one_mesh_room_lands_once_and_hits_the_wall_once():
    with sim3d.World(world_file=ROBOT_WORLD) as world:
        log = record(one_mesh_room(world, floor=0.3, wall=1.2))
        world["robot"].teleport([0, 0, 0.45], [0.02, 0.02, 0])
        world.run(0.5)
        publish = gazebo_node().advertise("/cmd_vel", Twist)
        for _ in range(175):
            publish(Twist(linear={"x": 0.5}))
            world.step()
        landing, crash = (hit for hit in log if hit.other_name == "robot")
        assert (*landing.normal, *crash.normal) == approx([0, 0, -1, 1, 0, 0], abs=0.05)
        assert crash.closing_speed == approx(0.5, rel=0.05)


@pytest.mark.parametrize("tilt", [0, 0.02])
@pytest.mark.parametrize("floor", [0, 0.5])
def test_a_box_that_lands_flat_is_one_hit(world, tilt, floor):
    if floor:
        one_mesh_room(world, floor)
    log = record(box(world, [0.1, 0.1, floor + 1.5], physics=True, rotation=[tilt, tilt, 0], **REPORTS))
    world.run(1.5)
    [hit] = log
    assert hit.closing_speed == approx(np.sqrt(2 * G), rel=0.02)


def test_a_post_that_topples_hits_the_ground_that_it_stood_on(world):
    post = box(world, [0, 0, 1.001], [0.2, 0.4, 2], physics=True, rotation=[0, 0.15, 0], **REPORTS)
    post.translation = [0, 0, np.cos(0.15) + 0.1 * np.sin(0.15)]
    log = record(post)
    world.run(3)
    [fall] = (hit for hit in log if hit.closing_speed > 1)
    # Its top comes down at √(3 g l), as that of a rod about its foot does.
    assert fall.closing_speed == approx(np.sqrt(3 * G * 1.8), rel=0.1)
    assert fall.location[0] > 1.8


def test_a_ball_that_lands_in_a_corner_hits_both_faces(world):
    one_mesh_room(world)
    log = record(ball(world, [2.551, 0.1, 0.849], gravity=False, linear_velocity=[2, 0, -1], **REPORTS))
    world.run(0.15)
    assert sorted(hit.closing_speed for hit in log) == approx([1, 2], rel=0.01)


def test_a_lift_that_starts_does_not_hit_its_load(world):
    lift = box(world, [0, 0, 0.5])
    load = box(world, [0, 0, 1.2], 0.4, physics=True, **REPORTS)
    world.run(0.5)
    log = record(load)
    lift.linear_velocity = [0, 0, 2]
    world.run(0.5)
    assert log == []


@pytest.mark.parametrize("physics", list(np.ndindex(2, 2)))
def test_the_closing_speed_is_that_of_both_along_the_normal(world, physics):
    flags = {"gravity": False, **REPORTS}
    left = box(world, [0, 0, 5], linear_velocity=[2, 0.3, 0], physics=bool(physics[0]), **flags)
    right = box(world, [2, 0, 5], linear_velocity=[-1, 0, 0], physics=bool(physics[1]), **flags)
    log = record(left, right)
    world.run(0.4)
    assert [hit.closing_speed for hit in log] == approx([3, 3], rel=1e-3)


def test_a_scripted_arm_closes_at_the_speed_of_the_place_that_strikes(world):
    arm = box(world, [0, 0, 5], [6, 0.02, 0.2], rotation=[0, 0, -0.5], angular_velocity=[0, 0, 2], **REPORTS)
    add(world, "sphere", 0.2, [2, 0, 5])
    log = record(arm)
    world.run(0.4)
    assert [hit.closing_speed for hit in log] == approx([4], rel=0.02)


def test_a_scripted_actor_that_is_sunk_in_a_buildings_floor_hits_its_wall():
    with sim3d.World(world_file=ROBOT_WORLD) as world:
        log = record(box(world, [2.9, 1.6, 0.49], linear_velocity=[2, 0, 0], **REPORTS))
        world.run(1.5)
        assert [hit.time for hit in log] == approx([0, 0.5], abs=0.002)
        assert [hit.closing_speed for hit in log] == approx([0, 2], abs=1e-3)


def test_a_model_that_has_stopped_dead_adds_nothing_to_the_closing_speed(tmp_path):
    shape = "<collision name='c'><geometry><box><size>1 1 1</size></box></geometry></collision>"
    crate = f"<model name='crate'><pose>0 0 1.5 0 0 0</pose><link name='l'>{shape}</link></model>"
    with world_with(tmp_path, crate) as world:
        world.run(1)
        log = record(ball(world, [0, 0, 1.75], **REPORTS))
        world.run(0.5)
        assert [hit.closing_speed for hit in log] == approx([np.sqrt(G)], rel=0.02)


@pytest.mark.parametrize("y", [-2, 0.2, 3])
def test_a_scripted_actor_meets_a_mesh_wall_along_the_walls_normal(world, y):
    one_mesh_room(world)
    log = record(box(world, [2, y, 1.2], 0.5, rotation=[0, 0, 0.3], linear_velocity=[2, 1, 0], **REPORTS))
    world.run(0.4)
    [hit] = log
    assert (*hit.normal, hit.closing_speed) == approx([-1, 0, 0, 2], abs=0.03)


def test_the_message_has_the_closing_speed(world):
    from sim3d_actor.ros.messages import event_message

    log = record(ball(world, [0, 0, 1.25], **REPORTS))
    world.run(0.5)
    assert event_message(log[0], "world").closing_speed == approx(np.sqrt(2 * G), rel=0.01)
