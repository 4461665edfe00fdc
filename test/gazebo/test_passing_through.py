"""Nothing passes through what should stop it: not for being small and fast, nor for being far away."""

import numpy as np
import pytest
from helpers import G, add, ball, box, engine_of, record
from pytest import approx

import sim3d_actor as sim3d

UTM = np.array([800_000, 9_990_000, 0])


def floor(world, kind):
    """Add one with no thickness, at a height of 5 m."""
    actor = sim3d.Actor("floor", translation=[0, 0, 5], precise_contacts=kind == "terrain")
    if kind == "plane":
        return world.add(actor.create_shape("plane", [20, 20]))
    x, y = np.meshgrid(np.linspace(-10, 10, 11), np.linspace(-10, 10, 11))
    corners = (np.arange(10) + 11 * np.arange(10)[:, None]).reshape(-1, 1)
    faces = np.vstack([corners + np.array([0, 1, 12]), corners + np.array([0, 12, 11])])
    actor.set(vertices=np.column_stack([x.flat, y.flat, 0.02 * np.sin(x + y).ravel()]), faces=faces)
    return world.add(actor)


@pytest.mark.parametrize("speed", [0, 50])
@pytest.mark.parametrize("part", ["box", "sphere", "cylinder", "cone"])
@pytest.mark.parametrize("kind", ["plane", "terrain"])
def test_small_parts_land_on_a_floor_with_no_thickness(world, kind, part, speed):
    floor(world, kind)
    random = np.random.default_rng(1)
    values = {"physics": True, "mass": 0.01, "linear_velocity": [0, 0, -speed]}
    parts = [
        add(world, part, 0.02, [x + 0.3, 0.4, 8 + random.random() / 4], rotation=random.random(3), **values)
        for x in range(-5, 5)
    ]
    world.run(0.2 if speed else 1.1)
    assert world.select(parts).translation[:, 2].min() > 4.95


@pytest.mark.parametrize("speed", [20, 35, 50])
def test_a_small_ball_bounces_off_a_thin_wall(world, speed):
    hits = record(box(world, [3, 0, 5], [0.01, 9, 1], restitution=1, hit_event_enabled=True))
    values = {"gravity": False, "restitution": 0, "linear_velocity": [speed, 0, 0]}
    balls = world.select([ball(world, [0.013 * y, y / 2, 5], 0.04, **values) for y in range(8)])
    world.run(0.3)
    assert balls.linear_velocity[:, 0] == approx(-speed / 2, rel=1e-3)
    assert [hit.impulse for hit in hits] == approx([1.5 * speed] * 8, rel=1e-3)


def test_a_fast_thin_bat_strikes_a_ball_which_a_wall_stops_within_the_step(world):
    box(world, [0, 0, 5], [0.01, 1, 1], linear_velocity=[25, 0, 0], restitution=1)
    struck = ball(world, [1.05, 0, 5], 0.02, gravity=False, restitution=1)
    box(world, [1.85, 0, 5], [0.01, 1, 1], restitution=1)
    world.step(3)
    assert struck.linear_velocity[0] == approx(-50, rel=0.01)


def test_two_small_balls_meet_head_on(world):
    pair = [
        ball(world, [x * 2.03, 0, 5], 0.02, gravity=False, linear_velocity=[-50 * x, 0, 0]) for x in (-1, 1)
    ]
    world.run(0.1)
    assert world.select(pair).linear_velocity == approx(np.zeros((2, 3)), abs=0.1)


@pytest.mark.parametrize("sample_time", [0.02, 1 / 60, 0.001])
def test_iterations_are_short_only_near_an_obstacle_and_the_clock_stays_right(sample_time):
    with sim3d.World(sample_time=sample_time) as world:
        engine = engine_of(world)
        for x in (-0.1, 0.1):
            box(world, [x, 0, 5], [0.01, 1, 1], restitution=1)
        shot = ball(world, [0, 0, 9], 0.02, gravity=False, restitution=1, linear_velocity=[0, 0, 50])
        world.step(2)
        usual = engine.stepper.iterations
        assert usual <= 10
        shot.set(translation=[0, 0, 5], linear_velocity=[50, 0, 0])
        for step in range(3, 50):
            world.step()
            assert world.time == approx(step * sample_time) == approx(engine.stepper.host.time, abs=1e-5)
            assert abs(shot.translation[0]) < 0.1
        shot.set(translation=[0, 0, 9], linear_velocity=[0, 0, 0], gravity=True)
        world.step(5)
        assert engine.stepper.iterations == usual
        assert shot.linear_velocity[2] == approx(-5 * G * sample_time, rel=1e-4)


@pytest.mark.parametrize("place", [[2500, 0, 0], UTM, [-9_999_000, -9_999_000, 0]])
def test_the_ground_and_actors_hold_bodies_far_from_the_origin(world, place):
    kinds = ["box", "sphere", "cylinder", "capsule", "cone"]
    place = np.array(place)
    box(world, place + np.array([0, 5, 0.5]), [20, 2, 1])
    on_ground, on_table = (
        world.select(
            [add(world, kind, 0.5, place + np.array([x, y, z]), physics=True) for x, kind in enumerate(kinds)]
        )
        for y, z in [(0, 0.5), (5, 1.5)]
    )
    world.run(1)
    assert on_ground.translation - place == approx(np.array([[x, 0, 0.25] for x in range(5)]), abs=0.01)
    assert on_table.translation - place == approx(np.array([[x, 5, 1.25] for x in range(5)]), abs=0.01)


def test_a_ground_that_is_resized_ends_where_it_is_seen_to(world):
    world["ground"].scale = [0.001, 0.001, 1]
    beyond = box(world, [9, 0, 0.5], physics=True)
    world.run(1)
    assert beyond.linear_velocity[2] == approx(-G)


@pytest.mark.parametrize("wall_is_ours", [False, True])
def test_in_a_users_world_each_ball_that_reaches_a_wall_hits_it_once(tmp_path, wall_is_ours):
    wall = """<model name='wall'><static>1</static><pose>3 0 5 0 0 0</pose><link name='link'>
    <collision name='c'><geometry><box><size>0.01 12 1</size></box></geometry></collision></link></model>"""
    physics = "<physics type='dart'><max_step_size>0.004</max_step_size></physics>"
    path = tmp_path / "world.sdf"
    path.write_text(
        f"<sdf version='1.11'><world name='w'>{physics}{'' if wall_is_ours else wall}</world></sdf>"
    )
    with sim3d.World(world_file=path) as world:
        if wall_is_ours:
            box(world, [3, 0, 5], [0.01, 12, 1], name="wall")
        values = {"gravity": False, "linear_velocity": [30, 0, 0], "hit_event_enabled": True}
        balls = [ball(world, [0.051 * y, y / 2, 5], 0.04, **values) for y in range(12)]
        hits = record(*balls, ball(world, [0, 0, 5.53], 0.04, name="near miss", **values))
        world.run(0.3)
        assert engine_of(world).stepper.host.physics_step == approx(0.004)
        assert world.select(balls).translation[:, 0].max() > 4
        assert sorted(hit.actor.id for hit in hits) == [each.id for each in balls]
        for hit in hits:
            assert hit.other_name == "wall"
            assert hit.time == approx((2.975 - 0.051 * balls.index(hit.actor)) / 30, abs=0.005)


def test_more_contacts_than_gazebo_keeps_are_refused_until_there_are_fewer():
    with sim3d.World(sample_time=0.002) as world:
        boxes = [box(world, [n % 50, n // 50, 0.2499], 0.5, physics=True) for n in range(2501)]
        with pytest.raises(sim3d.Sim3dError, match="points of contact are over the limit of 9,999"):
            world.step()
        for extra in boxes[-2:]:
            world.remove(extra)
        world.step(3)
        assert world.select(boxes[:-2]).linear_velocity[:, 2] == approx(0, abs=0.005)
