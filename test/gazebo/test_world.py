import numpy as np
import pytest
from helpers import G, ball, box, poses_in_gazebo
from pytest import approx
from scipy.spatial.transform import Rotation

import sim3d_actor as sim3d


def test_gazebo_holds_every_actor_where_the_scene_has_it(world):
    random = np.random.default_rng(0)
    for index in range(60):
        parent = world.actors[random.integers(index) + 1] if index else None
        motion = {"rotation": random.uniform(-3, 3, 3), "angular_velocity": random.normal(size=3)}
        box(
            world,
            random.normal(size=3) + [0, 0, 99],
            parent=parent,
            physics=index % 9 == 0,
            collisions=False,
            **motion,
        )
    world.add(sim3d.Actor("upright", rotation=[0.3, np.pi / 2, 1]))
    world.run(0.2)
    poses = poses_in_gazebo(meanwhile=world.sync)
    for actor in world.actors:
        turn = Rotation.from_euler("xyz", np.array(actor.world_rotation))
        assert poses[actor.name][:3] == approx(actor.world_translation, abs=1e-9)
        assert (Rotation.from_quat(poses[actor.name][3:]) * turn.inv()).magnitude() < 1e-9


def test_the_ground_is_an_actor_with_the_defaults_and_can_be_left_out():
    with sim3d.World() as world:
        ground = world["ground"]
        assert (ground.bounds[1, 2], ground.friction, ground.restitution, ground.mobility) == (
            0,
            0.7,
            0,
            "movable",
        )
    with sim3d.World(ground=False) as world:
        falling = ball(world, [0, 0, 1])
        world.run(1)
        assert falling.translation[2] < -3


@pytest.mark.parametrize(
    ("sample_time", "physics_step"), [(1 / 60, None), (0.1, 0.0005), (0.001, None), (0.02, 0.02)]
)
def test_time_is_exact_at_any_step_size(sample_time, physics_step):
    with sim3d.World(sample_time, physics_step) as world:
        world.run(0.5)
        falling = ball(world, [0, 0, 99])
        world.run(1)
        assert world.time == 1.5
        assert falling.linear_velocity[2] == approx(-G, rel=1e-6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sample_time": 0}, "sample_time"),
        ({"physics_step": 0.003}, "divide"),
        ({"coordinate_system": "up"}, "coordinate system"),
        ({"world_file": "missing.sdf"}, "missing.sdf"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(sim3d.Sim3dError, match=message):
        sim3d.World(**settings)


def test_a_world_gives_its_coordinate_system_to_actors_and_clicks():
    with sim3d.World(coordinate_system="sae") as world:
        falling = ball(world, [1, 2, -5])
        world.run(2)
        assert falling.translation == approx([1, 2, -0.25], abs=1e-3)
        assert world.get_transform(falling, "ROS").translation[0] == approx([1, -2, 0.25], abs=1e-3)
        assert world.click([1, 2, -9], [0, 0, 1]).location == approx([1, 2, -0.5], abs=1e-3)


def test_reset_returns_to_the_start_with_the_same_handles(world):
    calls = []
    world.on_setup = lambda world: calls.append(box(world, [0, 0, 0], name="set up").name)
    kept, doomed = ball(world, [0, 0, 5], linear_velocity=[1, 0, 0]), box(world, [9, 0, 0], name="doomed")
    for _ in range(2):
        world.run(0.5)
        assert kept.translation[0] == approx(0.5)
        world.remove(doomed)
        kept.set(color="red", name="renamed")
        late = box(world, [0, 5, 0])
        world.reset()
        assert (world.time, kept.translation.tolist(), kept.color[1]) == (0, [0, 0, 5], 0.8)
        assert (late.removed, world["doomed"]) == (True, doomed)
        assert set(poses_in_gazebo(meanwhile=world.sync)) == {"ground", kept.name, "doomed"}
    assert calls == ["set up"] * 2


def test_adding_any_member_of_a_tree_adds_it_all_once(world):
    parent = sim3d.Actor("parent", translation=[1, 0, 0])
    child = sim3d.Actor("child", parent=parent, translation=[1, 0, 0])
    assert (world.add(child), world.add(parent)) == (child, parent)
    assert (child.parent, child.parent_world, child.world_translation[0]) == (parent, world, 2)
    assert world.add(sim3d.Actor("child")).name == "child_1"


def test_reparenting_while_running_causes_no_jump(world):
    cart = world.add(sim3d.Actor(linear_velocity=[1, 0, 0], angular_velocity=[0, 0, 1]))
    crate = box(world, [3, 0, 1])
    world.run(1)
    crate.parent = cart
    assert crate.world_translation == approx([3, 0, 1])
    world.run(0.5)
    assert crate.world_translation == approx([1.5 + 2 * np.cos(0.5), 2 * np.sin(0.5), 1])


def test_a_step_callback_that_raises_or_steps_loses_no_time(world):
    world.on_step = lambda world: world.step()
    with pytest.raises(sim3d.Sim3dError, match="cannot step"):
        world.step()
    world.on_step = None
    world.step(2)
    assert world.time == 0.04


def test_the_start_is_fixed_by_the_first_step_ever_run_until_it_is_marked_anew(world):
    falling = ball(world, [0, 0, 50], name="falling")
    for _ in range(3):
        world.step()
        world.reset()
        assert world.actors.name.tolist() == ["ground", "falling"]
        box(world, [5, 0, 0], name="late")
    world.run(0.5)
    height, speed = falling.translation[2], falling.linear_velocity[2]
    world.mark_start()
    world.run(0.5)
    ends_at = falling.translation[2]
    world.reset()
    assert world.actors.name.tolist() == ["ground", "falling", "late"]
    assert (world.time, falling.translation[2], falling.linear_velocity[2]) == (0, height, speed)
    world.run(0.5)
    assert falling.translation[2] == approx(ends_at)


def test_a_step_callback_may_reset_the_world(world):
    cart = world.add(sim3d.Actor(linear_velocity=[1, 0, 0]))
    world.step(5)
    world.on_step = lambda world: world.time > 0.09 and world.reset()
    world.step()
    assert (world.time, cart.translation[0]) == approx((0.02, 0.02))
    world.step(2)
    assert (world.time, cart.translation[0]) == approx((0.06, 0.06))
