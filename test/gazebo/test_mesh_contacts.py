"""A mesh is one surface: its seams stop nothing, and its true edges do."""

import numpy as np
import pytest
import trimesh
from helpers import G, add, ball, box
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.driving import DrivingScenario

FRICTION = 0.7
SQUAT = [1, 1, 0.6]
LOW = {"physics": True, "center_of_mass": [0, 0, -0.15]}


def lay(world, surface):
    """Add a level surface, and return its height."""
    if surface == "road":
        world.add(DrivingScenario()).road([[-10, 0, 0], [60, 0, 0]], 12)
        return 0.0015
    if surface == "bridge":
        world.add(DrivingScenario()).road([[-10, 0, 2], [20, 2, 2], [60, 0, 2]], 20)
        return 2.0015
    sheet = sim3d.Actor(translation=[0, 0, 2], precise_contacts=True)
    world.add(sheet.create_shape("plane", [60, 60], cells=40))
    return 2.0005


def slid(speed, drop):
    """Return how far a body gets that lands from a height. The landing's impulse has its friction too."""
    landing = np.sqrt(2 * G * drop)
    return speed * landing / G + (speed - FRICTION * landing) ** 2 / (2 * FRICTION * G)


@pytest.mark.parametrize("drop", [0.05, 1.5])
@pytest.mark.parametrize("surface", ["road", "bridge", "sheet"])
@pytest.mark.parametrize("kind", ["pyramid", "box"])
def test_what_lands_fast_on_a_mesh_slides_as_far_as_friction_lets_it(world, kind, surface, drop):
    height = lay(world, surface) + 0.3
    body = add(world, kind, SQUAT, [-1.7, 0.3, height + drop], linear_velocity=[14, 0, 0], **LOW)
    world.run(2.4)
    assert body.translation[0] + 1.7 == approx(slid(14, drop), rel=0.01)
    assert body.translation[1:] == approx([0.3, height], abs=0.003)


def test_a_pyramid_slides_down_a_sloping_road(world):
    slope = np.arctan(0.2)
    world.add(DrivingScenario()).road([[-10, 0, 12], [20, 0, 6], [45, 0, 1]], 12)
    down = np.array([np.cos(slope), 0, -np.sin(slope)])
    start = np.array([0, 0.3, 10 + 0.31 / np.cos(slope)])
    body = add(world, "pyramid", SQUAT, start, rotation=[0, slope, 0], linear_velocity=14 * down, **LOW)
    world.run(3.2)
    braking = G * (FRICTION * np.cos(slope) - np.sin(slope))
    assert body.translation == approx(start + down * 14**2 / (2 * braking), abs=0.1)


@pytest.mark.parametrize("kind", ["pyramid", "box"])
def test_a_roads_rim_is_no_kerb(world, kind):
    lay(world, "road")
    body = add(world, kind, SQUAT, [3, -9, 0.3], linear_velocity=[0, 14, 0], **LOW)
    world.run(2.4)
    assert body.translation[1] + 9 == approx(slid(14, 0), rel=0.02)


def test_a_pyramid_slides_on_a_mesh_of_the_users_world(tmp_path):
    trimesh.creation.box([60, 60, 1]).subdivide().subdivide().subdivide().export(tmp_path / "floor.stl")
    shape = "<collision name='c'><geometry><mesh><uri>floor.stl</uri></mesh></geometry></collision>"
    link = f"<link name='l'><pose>0 0 0.5 0 0 0</pose>{shape}</link>"
    floor = f"<model name='floor'><static>1</static><pose>0 0 1 0 0 0.4</pose>{link}</model>"
    path = tmp_path / "world.sdf"
    physics = "<physics type='dart'><max_step_size>0.002</max_step_size></physics>"
    path.write_text(f"<sdf version='1.11'><world name='theirs'>{physics}{floor}</world></sdf>")
    with sim3d.World(world_file=path) as world:
        body = add(world, "pyramid", SQUAT, [-8, 0.3, 3.8], linear_velocity=[14, 0, 0], **LOW)
        world.run(2.4)
        assert body.translation[0] + 8 == approx(slid(14, 1.5), rel=0.01)


@pytest.mark.parametrize("kind", ["pyramid", "box", "icosphere"])
def test_a_true_kerb_in_a_mesh_stops_what_slides_into_it(world, kind):
    yard = sim3d.Actor(precise_contacts=True)
    for at, size in ([0, 0, 0.5], [20, 20, 1]), ([3, 0, 1.15], [2, 20, 0.3]):
        block = sim3d.Actor().create_shape("box", size)
        yard.add_mesh(block.vertices + at, block.faces)
    world.add(yard).friction = 0
    body = add(world, kind, 0.5, [0, 0.3, 1.25], linear_velocity=[2, 0, 0], friction=0, **LOW)
    world.run(1.5)
    assert body.translation[0] < 1.77


def test_a_box_tips_over_a_sheets_rim_as_over_a_boxs_edge(world):
    world.add(sim3d.Actor(translation=[0, 0, 5], precise_contacts=True).create_shape("plane", [2, 2]))
    box(world, [0, 5, 4.5005], [2, 2, 1])
    planks = [box(world, [1.1, y, 5.0505], [1, 0.3, 0.1], physics=True) for y in (0, 5)]
    world.run(0.4)
    assert planks[0].translation + [0, 5, 0] == approx(planks[1].translation, abs=0.02)


def test_a_sheet_stops_a_ball_from_below(world):
    lay(world, "sheet")
    rising = ball(world, [0.1, 0.2, 1], gravity=False, linear_velocity=[0, 0, 3])
    world.run(0.6)
    assert rising.translation[2] == approx(1.75, abs=0.01)


@pytest.mark.parametrize("surface", ["road", "sheet"])
def test_round_meshes_come_to_rest_on_a_mesh(world, surface):
    height = lay(world, surface)
    shapes = [("icosphere", {}, 0), ("cone", {}, 0), ("sphere", {"segments": 24}, 0)]
    shapes.append(("cylinder", {"segments": 24}, np.pi / 2))
    bodies = []
    for index, (kind, options, roll) in enumerate(shapes):
        body = sim3d.Actor(translation=[index * 1.37, 0.4, height + 0.3], rotation=[roll, 0, 0], physics=True)
        bodies.append(world.add(body.create_shape(kind, 0.5, **options)))
    group = world.select(bodies)
    world.run(4)
    settled = group.translation.copy()
    world.run(2)
    assert group.translation == approx(settled, abs=2e-4)
    assert settled[:, 2] == approx(height + 0.25, abs=0.005)


def test_a_pyramid_slides_across_the_seams_of_a_free_body(world):
    raft = sim3d.Actor(translation=[0, 0, 0.5], physics=True, mass=1000)
    world.add(raft.create_shape("cylinder", [30, 30, 1], segments=48))
    body = add(world, "pyramid", SQUAT, [-8, 0.3, 2.8], linear_velocity=[14, 0, 0], **LOW)
    world.run(2.4)
    assert body.translation[0] + 8 == approx(slid(14, 1.5), rel=0.01)


def test_a_round_mesh_that_rolls_on_a_mesh_rocks_to_rest(world):
    lay(world, "sheet")
    body = add(world, "icosphere", 0.5, [0, 0.4, 2.27], rotation=[0.03, 0.19, 0.9], physics=True)
    world.run(8)
    settled = body.translation.copy()
    world.run(2)
    assert body.translation == approx(settled, abs=1e-4)
