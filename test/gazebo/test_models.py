"""A shape or a model file has the same bounds in the API, in a picture and as a collider."""

import numpy as np
import pytest
from helpers import engine_of, poses_in_gazebo
from importers.model_files import BOUNDS, FILES, VERTICES, exported, write

import sim3d_actor as sim3d
from sim3d_actor.geometry.built_in.catalog import KINDS

SIDE, SPAN, DISTANCE = 200, 2.5, 200.0  # pixels and metres across the picture; metres to the far-off camera
SIZE = (1.0, 1.5, 0.5)


@pytest.fixture(scope="module")
def shared_world():
    with sim3d.World(ground=False) as world:
        yield world


@pytest.fixture
def world(shared_world):
    yield shared_world
    shared_world.remove(shared_world.actors)


def seen_bounds(world, eye):
    """Return the lowest and the highest corner of what is labelled, in metres right and up in the picture."""
    labels = world.snapshot(None, eye, [0, 0, 0], (SIDE, SIDE), SPAN / DISTANCE, labels=True)
    up, right = np.nonzero(labels[::-1])
    return np.array([[right.min(), up.min()], [right.max() + 1, up.max() + 1]]) * SPAN / SIDE - SPAN / 2


def assert_is_seen_within(world, actor, bounds):
    actor.propagate("label", 1)
    assert seen_bounds(world, [0, -0.01, DISTANCE]) == pytest.approx(bounds[:, :2], abs=0.05)
    if np.ptp(bounds[:, 2]):
        assert seen_bounds(world, [0, -DISTANCE, 0]) == pytest.approx(bounds[:, ::2], abs=0.05)


def stopping_place(world, start, velocity, size):
    """Return where a frictionless block first stops when it is sent toward the origin."""
    probe = sim3d.Actor(translation=start, physics=True, gravity=False, hit_event_enabled=True)
    world.add(probe.create_shape("box", size)).linear_velocity = velocity
    for _ in range(40):
        world.step()
        if probe.hit_event:
            break
    place = probe.translation
    world.remove(probe)
    return place


def assert_collides_within(world, bounds):
    for side, sign in enumerate([-1, 1]):
        for axis, direction in enumerate(sign * np.eye(3)):
            start = np.where(direction, bounds[side] + direction * 0.3, bounds.mean(axis=0))
            place = stopping_place(world, start, -0.5 * direction, np.where(direction, 0.4, 3))
            assert place[axis] - sign * 0.2 == pytest.approx(bounds[side, axis], abs=0.012)


@pytest.mark.parametrize("kind", KINDS)
def test_a_shape_has_the_same_bounds_everywhere(world, kind):
    actor = world.add(sim3d.Actor(two_sided=kind in ("surf", "terrain")).create_shape(kind, SIZE))
    bounds = np.outer([-0.5, 0.5], SIZE) * (1, 1, not actor.shape.is_flat)
    assert actor.bounds == pytest.approx(bounds)
    assert_is_seen_within(world, actor, bounds)
    assert_collides_within(world, bounds)


@pytest.mark.parametrize("name", FILES)
def test_a_model_file_has_the_same_bounds_everywhere(world, tmp_path, name):
    actor = world.add(sim3d.Actor().load(write(tmp_path / name)))
    assert actor.bounds == pytest.approx(BOUNDS, abs=1e-5)
    assert_is_seen_within(world, actor, BOUNDS)
    assert_collides_within(world, BOUNDS)


@pytest.mark.parametrize(("precise", "height"), [(False, 1.1), (True, 0.1)])
def test_only_precise_contacts_let_a_ball_into_a_cup(world, precise, height):
    cup = sim3d.Actor(precise_contacts=precise, translation=[0, 0, 0.4])
    world.add(cup.create_shape("revolution", (1, 1, 1.2), profile=[(5, -1), (5, 5), (4, 5), (4, 0)]))
    ball = world.add(sim3d.Actor(physics=True, translation=[0.1, 0.05, 1.2]).create_shape("sphere", 0.2))
    world.run(1)
    assert ball.translation[2] == pytest.approx(height, abs=0.01)


def test_a_ball_rests_on_a_plane(world):
    world.add(sim3d.Actor().create_shape("plane", (2, 2, 0)))
    ball = world.add(sim3d.Actor(physics=True, translation=[0.1, 0.2, 2]).create_shape("sphere", 0.2))
    world.run(1.5)
    assert ball.translation[2] == pytest.approx(0.1, abs=0.005)


def test_a_bad_file_leaves_the_actor_as_it_was(world, tmp_path):
    actor = world.add(sim3d.Actor(color="red").create_shape("box"))
    with pytest.raises(sim3d.Sim3dError, match=r"cut\.stl: the file is truncated"):
        actor.load(write(tmp_path / "cut.stl", FILES["binary.stl"][:-20]))
    assert (actor.shape.kind, actor.color.tolist(), len(actor.children)) == ("box", [1, 0, 0], 0)
    assert_is_seen_within(world, actor, actor.bounds)


def test_actors_that_load_one_file_hold_and_write_its_mesh_once(world, tmp_path):
    path, written = write(tmp_path / "a.stl", exported("stl", VERTICES * 1.1)), []
    for x in range(30):
        world.add(sim3d.Actor(translation=[3 * x, 0, 0], color=[x / 30, 0, 0]).load(path))
        world.step()
        written.append(len(list(engine_of(world).stepper.mirror.assets.folder.iterdir())))
    assert len({id(actor.shape.mesh) for actor in world.actors}) == 1
    assert written[0] == written[-1]


def test_a_new_material_leaves_the_body_in_place_but_a_new_mass_does_not(world):
    def bodies():
        world.step(2)
        return {name for name in poses_in_gazebo(meanwhile=world.sync) if "::solid" in name}

    actor = world.add(sim3d.Actor(physics=True).create_shape("torus"))
    before = bodies()
    actor.set(color="red", shininess=1, flat=1, two_sided=True, transparency=0.5)
    assert bodies() == before
    actor.mass = 2
    assert bodies() != before
