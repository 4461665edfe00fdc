"""`attached_to`, against closed-form physics."""

from contextlib import ExitStack

import numpy as np
import pytest
from helpers import G, box, engine_of, record
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.actors.building import apply_entry
from sim3d_actor.gazebo.backend.messages import Entity, EntityFactory

STIFFNESS = 500  # N/m
# Its hand, of 1 kg, hangs at a height of 5 m on a damped spring, whose stretch tells what it feels.
SCALES = f"""<model name='scales'><pose>0 0 5 0 0 0</pose><link name='base'/><link name='hand'/>
<joint name='mount' type='fixed'><parent>world</parent><child>base</child></joint>
<joint name='wrist' type='prismatic'><parent>base</parent><child>hand</child><axis><xyz>0 0 1</xyz>
<dynamics><spring_stiffness>{STIFFNESS}</spring_stiffness><damping>80</damping></dynamics></axis></joint></model>"""
DRONE = """<model name='drone'><pose>0 0 5 0 0 0</pose><link name='hull'><collision name='c'><geometry>
<box><size>1 1 1</size></box></geometry></collision></link></model>"""
ADRIFT = {"physics": True, "gravity": False}


@pytest.fixture
def open_world(tmp_path):
    def start(content):
        physics = "<physics type='dart'><max_step_size>0.002</max_step_size></physics>"
        path = tmp_path / "world.sdf"
        path.write_text(f"<sdf version='1.11'><world name='theirs'>{physics}{content}</world></sdf>")
        return worlds.enter_context(sim3d.World(world_file=path, ground=False))

    with ExitStack() as worlds:
        yield start


def ask(world, service, message):
    engine_of(world).stepper.host.control.request(service, message)
    world.step()


def spawn(world, text):
    ask(world, "create", EntityFactory(sdf=f"<sdf version='1.11'>{text}</sdf>"))


def weighed(world):
    """Return the kilograms on the hand of the scales, once they have settled."""
    world.run(1.5)
    return (5 - world["scales::hand"].world_translation[2]) * STIFFNESS / G - 1


def test_a_wrist_feels_the_weight_through_changes_of_mass_until_it_lets_go(open_world, capfd):
    world = open_world(SCALES)
    hand = world["scales::hand"]
    assert weighed(world) == approx(0, abs=0.01)
    load = box(world, hand.world_translation - [0, 0, 0.5], 0.2, physics=True, mass=2)
    load.attached_to = "scales::hand"
    assert load.attached_to is hand
    assert weighed(world) == approx(2, abs=0.01)
    load.mass = 5
    assert weighed(world) == approx(5, abs=0.01)
    assert load.translation == approx(hand.world_translation - [0, 0, 0.5], abs=1e-6)
    load.set(attached_to=None, linear_velocity=[3, 0, 0])
    assert weighed(world) == approx(0, abs=0.01)
    assert load.linear_velocity == approx([3, 0, -1.5 * G], abs=1e-6)
    assert "[Err]" not in capfd.readouterr().err


def test_loads_hold_loads_and_may_be_removed(open_world):
    world = open_world(SCALES)
    upper = box(world, [0, 0, 4.5], 0.6, physics=True, mass=2, attached_to="scales::hand")
    middle = box(world, [0, 0, 4], 0.6, physics=True, mass=1, attached_to=upper)
    lower = box(world, [0, 0, 3.5], 0.6, physics=True, mass=3, attached_to=middle)
    assert weighed(world) == approx(6, abs=0.01)
    world.remove(middle)
    assert lower.attached_to is None
    assert weighed(world) == approx(2, abs=0.01)
    assert lower.linear_velocity[2] == approx(-1.5 * G, abs=0.01)
    world.remove(upper)
    assert weighed(world) == approx(0, abs=0.01)


def test_an_obstacle_stops_the_load_and_so_the_robot(open_world):
    world = open_world(DRONE)
    table = box(world, [0, 0, 2.5], hit_event_enabled=True)
    hits = record(table)
    box(world, [0, 0, 4], 1.2, name="load", physics=True, attached_to="drone")
    world.run(1)
    assert world["drone"].translation == approx([0, 0, 4.6], abs=0.01)
    assert [hit.other_name for hit in hits] == ["load"]


def test_a_load_falls_when_its_robot_is_removed(open_world):
    world = open_world(SCALES)
    load = box(world, [0, 0, 4], 0.2, physics=True, attached_to="scales::hand")
    weighed(world)
    ask(world, "remove", Entity(name="scales", type="MODEL"))
    world.run(0.98)
    assert load.attached_to is None
    assert load.linear_velocity == approx([0, 0, -G], abs=0.21)  # gz-sim 8 frees it a step later


@pytest.mark.parametrize("is_spawned", [False, True])
def test_a_grip_from_a_scene_file_waits_for_its_robot_and_survives_resets(open_world, tmp_path, is_spawned):
    world = open_world("" if is_spawned else SCALES)
    (scene := tmp_path / "scene.yaml").write_text(
        "actors: [{shape: box, translation: [0, 0, 4], physics: true, mass: 3, attached_to: 'scales::hand'}]"
    )
    [load] = world.load(scene)
    if is_spawned:
        world.run(0.2)
        assert load.translation == approx([0, 0, 4])
        spawn(world, SCALES)
    for round_ in range(3):
        assert weighed(world) == approx(3, abs=0.01)
        assert world["scales::hand"].world_translation - load.translation == approx([0, 0, 1], abs=0.003)
        if round_:
            world.mark_start()
        world.reset()


def test_a_load_goes_along_with_a_teleported_robot_and_passes_no_trigger(open_world):
    world = open_world("<gravity>0 0 0</gravity>" + DRONE)
    load = box(world, [0, 0, 4], 0.2, physics=True, attached_to="drone::hull", overlap_event_enabled=True)
    events = record(box(world, [5, 0, 4], 0.5, collisions=False, overlap_event_enabled=True))
    world.step(2)
    world["drone"].teleport([10, 0, 5])
    world.step(2)
    assert load.translation == approx([10, 0, 4])
    world["drone"].teleport([20, 0, 5])
    load.mass = 2
    world.step(2)
    assert load.translation == approx([20, 0, 4])
    assert not events


def test_a_load_follows_an_actor_that_moves_on_a_link(open_world):
    world = open_world(SCALES)
    finger = box(world, [0, 0, 0], 0.3, parent=world["scales::hand"])
    load = box(world, [0, 0, 4.9], 0.3, physics=True, mass=2, attached_to=finger)
    world.step()
    finger.translation = [0.5, 0, 0]
    assert weighed(world) == approx(2, abs=0.01)
    assert load.translation == approx(finger.world_translation - [0, 0, 0.1], abs=1e-4)


def test_two_bodies_that_are_welded_keep_their_momentum(world):
    cart = box(world, [0, 0, 9], mass=1, linear_velocity=[4, 0, 0], **ADRIFT)
    load = box(world, [3, 0, 9], mass=3, **ADRIFT)
    world.step()
    apply_entry(load.entity, {"attached_to": cart.name})
    world.step()
    assert cart.linear_velocity == approx([1, 0, 0]) == load.linear_velocity
    cart.set(mass=5, force=[8, 0, 0])
    world.run(1)
    assert load.linear_velocity == approx([2, 0, 0])
    assert load.translation - cart.translation == approx([2.92, 0, 0])
    world.remove(cart)
    world.run(1)
    assert load.linear_velocity == approx([2, 0, 0])


def test_welded_bodies_tumble_as_one_and_gain_no_energy(world):
    size = np.array([0.5, 0.6, 0.2])
    left = box(world, [0, 0, 99], size, angular_velocity=[20, 20, 20], **ADRIFT)
    box(world, [0.5, 0, 99], size, attached_to=left, **ADRIFT)
    world.run(4)
    turn = sim3d.spatial.rotations.to_matrix(sim3d.spatial.rotations.from_euler(left.rotation[None]))[0]
    inertia = np.array([0.4, 1.04, 1.36])
    assert inertia @ (turn.T @ left.angular_velocity) ** 2 == approx(inertia.sum() * 400, rel=0.02)


def test_a_scripted_holder_takes_its_load_along_and_throws_it(world):
    arm = box(world, [0, 0, 20], 2, linear_velocity=[1, 0, 0], angular_velocity=[0, 0, np.pi / 2])
    load = box(world, [1, 0, 20], 0.5, physics=True, center_of_mass=[0.1, 0, 0], attached_to=arm)
    world.run(1)
    assert load.translation == approx([1, 1, 20], abs=1e-6)
    assert load.linear_velocity == approx([1 - np.pi / 2, 0, 0], abs=1e-6)
    arm.set(angular_velocity=[0, 0, 0], linear_velocity=[0, 2, 0])
    world.step()
    load.attached_to = None
    world.remove(arm)
    world.run(1)
    assert load.linear_velocity == approx([0, 2, -G], abs=1e-6)


def test_the_load_of_a_scripted_holder_pushes_bodies_and_hits_walls(world):
    crane = box(world, [0, 0, 5], linear_velocity=[1, 0, 0])
    load = box(world, [0, 0, 0.6], physics=True, attached_to=crane, hit_event_enabled=True)
    crate = box(world, [1.5, 0, 0.5], name="crate", physics=True, mass=100)
    box(world, [2.4, 0, 1.5], [0.2, 1, 0.9], name="beam")
    hits = record(load)
    world.run(1.5)
    assert crate.translation[0] == approx(2.5, abs=0.02)
    world.run(1)
    assert load.translation == approx([2.5, 0, 0.6])
    assert {hit.other_name for hit in hits} == {"crate", "beam"}


def test_copies_and_saved_files_hold_their_own_loads(world, tmp_path):
    crane = sim3d.Actor("crane", translation=[0, 0, 5])
    sim3d.Actor("load", shape="box", physics=True, parent=crane, attached_to=crane)
    world.add(crane)
    cranes = [world.add(crane.copy(children=True))]
    for suffix in ("yaml", "mat"):
        crane.save(tmp_path / f"crane.{suffix}")
        cranes.append(world.add(sim3d.Actor().load(tmp_path / f"crane.{suffix}")))
    for each in cranes:
        assert [child.attached_to for child in each.children] == [each]


def test_impossible_holders_are_refused(world):
    first = box(world, [0, 0, 5], name="first", physics=True)
    second = box(world, [2, 0, 5], physics=True, attached_to=first)
    for holder in (first, second, box(world, [0, 0, 1], parent=first), "nobody", 3, sim3d.Actor()):
        with pytest.raises(sim3d.Sim3dError, match="attached_to"):
            first.attached_to = holder
    lost = box(world, [9, 0, 5], name="lost", physics=True, attached_to="frist")
    with pytest.raises(sim3d.Sim3dError, match=r"'lost' is let go.*frist"):
        world.step()
    assert lost.attached_to is None
    world.step()


@pytest.mark.parametrize("change", [{"attached_to": None}, {"physics": False}, {"mass": 9}])
def test_a_robot_in_flight_keeps_its_velocity_when_its_load_changes(open_world, change):
    world = open_world(DRONE)
    load = box(world, [0, 0, 3], physics=True, attached_to="drone")
    world.run(0.5)
    load.set(**change)
    world.step()
    assert world["drone"].linear_velocity == approx([0, 0, -0.52 * G], abs=1e-6)
