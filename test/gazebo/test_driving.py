"""Driving scenarios inside a world."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers import ball, box, engine_of, poses_in_gazebo
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.driving import DrivingScenario, Trajectory
from sim3d_actor.scene.checkpoint import transaction

EXAMPLES = Path(__file__).parents[2] / "examples"
EAST = [(0, 0), (100, 0)]


@pytest.fixture
def scenario(world):
    return world.add(DrivingScenario())


def body(world, position, size, **properties):
    return world.add(sim3d.Actor(translation=position, physics=True, **properties).create_shape("box", size))


@pytest.mark.parametrize("suffix", [".py", ".yaml"])
@pytest.mark.parametrize("name", ["driving_roads", "driving_entries"])
def test_the_examples_move_in_gazebo_as_they_do_alone(name, suffix):
    build = runpy.run_path(str(EXAMPLES / f"{name}.py"))["build"]
    with sim3d.World(sample_time=build().sample_time) as world:
        world.add(build()) if suffix == ".py" else world.load(EXAMPLES / f"{name}.yaml")
        for record in build().record()[:301]:
            actors = [actor for actor in world.actors if actor.label and actor.parent is None]
            assert [actor.name for actor in actors] == [pose.name for pose in record.actor_poses]
            for actor, pose in zip(actors, record.actor_poses, strict=True):
                assert [*actor.translation, *actor.linear_velocity] == approx(
                    [*pose.position, *pose.velocity], abs=1e-8
                )
            world.step()


def test_a_camera_sees_a_class_only_between_entry_and_exit_and_sees_the_road_from_afar(world, scenario):
    scenario.road([(-20, 0), (20, 0)], width=40, label=9)
    scenario.vehicle(class_id=2, entry_time=[0.1, 0.3], exit_time=[0.2, 0.4])
    seen = []
    for _ in range(5):
        seen.append(
            np.unique(world.snapshot(None, [-20, 30, 60], [0, 0, 0], (64, 48), 0.3, labels=True)).tolist()
        )
        world.run(0.1)
    assert seen == [[9], [2, 9], [9], [2, 9], [9]]


def test_an_absent_actor_has_no_collider(world, scenario):
    scenario.actor(exit_time=1)
    crate = body(world, [0, 0, 1.7], [0.4, 0.4, 0.4])
    world.run(0.9)
    assert crate.translation[2] == approx(1.6, abs=2e-3)
    world.run(1.1)
    assert crate.translation[2] == approx(0.2, abs=2e-3)


@pytest.mark.parametrize(
    "centers", [[(0, 0, 3), (60, 0, 3)], [(-40, 20, 0), (0, 5, 3), (30, 0, 3), (60, 5, 3), (90, 30, 1)]]
)
def test_a_body_rests_on_a_raised_banked_road(world, scenario, centers):
    scenario.road(centers, lanes=2, bank_angle=10)
    crate = body(world, [30, 0, 3.3], [0.5, 0.5, 0.5], rotation=[np.radians(10), 0, 0])
    world.run(1.5)
    normal = np.array([0, -np.sin(np.radians(10)), np.cos(np.radians(10))])
    assert (crate.translation - (30, 0, 3)) @ normal == approx(0.25, abs=5e-3)
    assert crate.linear_velocity == approx([0, 0, 0], abs=1e-2)


def test_scenario_actors_hit_each_other_and_barriers(world, scenario):
    hits = []
    scenario.barrier([(40, -2), (40, 2)], name="wall")
    scenario.road(EAST)
    scenario.actor("parked", position=(20, 0, 0))
    scenario.actor("gone", position=(30, 0, 0), exit_time=1)
    scenario.vehicle(hit_event_enabled=True, on_hit=hits.append).trajectory(EAST, 10)
    world.run(5)
    assert [hit.other_name for hit in hits] == ["parked", "wall_1"]
    assert [hit.time for hit in hits] == approx([(20 - 2.35 - 3.7) / 10, (40 - 0.3 - 3.7) / 10], abs=0.015)


def test_a_vehicle_pushes_a_body(world, scenario):
    scenario.vehicle().trajectory(EAST, 2)
    crate = body(world, [5, 0, 0.4], [1.5, 1, 0.8])
    world.run(3)
    assert crate.translation[0] == approx(6 + 3.7 + 0.75, abs=0.05)


def test_transform_get_gives_the_body_and_four_wheels(world, scenario):
    car = scenario.vehicle()
    car.trajectory([(20, 0), (0, 20), (-20, 0), (0, -20), (20, 0)], 1)
    world.run(0.8)
    translation, rotation, scale = world.get_transform(car)
    assert translation.shape == rotation.shape == scale.shape == (5, 3)
    assert translation[:, 0] == approx([20 * np.cos(0.04), 2.8, 2.8, 0, 0])
    assert rotation[1:, 1] == approx(np.degrees([0.8 / 0.35] * 4))
    assert rotation[:, 2] == approx(
        np.degrees([np.pi / 2 + 0.04, *np.arctan(2.8 / (20 - translation[1:3, 1])), 0, 0]), abs=1e-6
    )


def test_a_scenario_added_later_has_its_own_clock_and_stands_still_after_its_stop_time(world):
    scenario = DrivingScenario(stop_time=1)
    car = scenario.vehicle()
    car.trajectory(EAST, 10)
    scenario.advance()
    world.run(0.5)
    world.add(scenario)
    world.run(0.5)
    assert (scenario.simulation_time, car.position[0]) == approx((0.5, 5))
    world.run(1)
    assert (car.position[0], car.velocity[0]) == approx((10, 0))
    with pytest.raises(sim3d.Sim3dError, match="in a world"):
        scenario.advance()


def test_a_jump_to_a_new_trajectory_hits_nothing_on_the_way(world, scenario):
    hits = []
    car = scenario.vehicle(hit_event_enabled=True, on_hit=hits.append)
    car.trajectory(EAST, 10)
    scenario.actor(position=(2, 20, 0))
    world.run(0.2)
    car.trajectory([(2, 40), (50, 40)], 5)
    world.run(0.2)
    assert car.position == approx([3, 40, 0]) and not hits


def test_an_ordinary_actor_follows_a_trajectory_and_coasts_when_let_go(world, scenario):
    drone = world.add(sim3d.Actor())
    scenario.follow(drone, Trajectory([(0, 0, 5), (0, 1, 5)], 2))
    world.run(0.2)
    scenario.follow(drone, None)
    world.run(0.8)
    assert drone.translation == approx([0, 2, 5])


def test_a_reset_undoes_all_that_was_added_replaced_and_removed(world, scenario):
    road, car, other = scenario.road(EAST, lanes=2), scenario.vehicle(), scenario.vehicle(entry_time=0.1)
    car.trajectory(EAST, 10), other.trajectory([(0, 9), (50, 9)], 5)
    paint = scenario.lane_marking_vertices().vertices
    for _ in range(2):
        assert scenario.actors == [car, other] and scenario.roads == [road] and not other.is_present
        assert (car.length, car.bounds[1, 0]) == approx((4.7, 3.7))
        assert scenario.lane_marking_vertices().vertices == approx(paint)
        world.run(0.2)
        assert (car.position[0], other.position[0]) == approx((2, 0.5))
        world.remove(other)
        car.length = 6
        car.trajectory([(2, 0), (2, 50)], 10)
        scenario.road([(50, 0), (50, 30)])
        late = scenario.vehicle()
        late.trajectory([(0, -9), (50, -9)], 20)
        world.run(0.2)
        assert [pose.actor_id for pose in scenario.actor_poses()] == [1, 3]
        assert (car.position[1], late.position[0]) == approx((2, 4))
        world.reset()
        assert late.removed


def test_a_world_in_other_axes_leaves_the_scenario_in_iso_8855():
    with sim3d.World(coordinate_system="SAE") as world:
        scenario = world.add(DrivingScenario())
        road, car = (
            scenario.road([(0, 5, 1), (50, 5, 1)], lanes=1),
            scenario.vehicle(position=(9, 5, 1), velocity=(1, 0, 0)),
        )
        world.run(1)
        assert world.get_transform(car, "SAE").translation[0] == approx([10, -5, -1])
        assert car.current_road() is road and road.bounds[:, 1] == approx([3.125, 6.875])


def test_standing_on_a_road_or_next_in_a_barrier_is_no_hit(world, scenario):
    hits, hill = [], [(0, 0, 0), (20, 5, 2), (40, 0, 0)]
    listening = {"hit_event_enabled": True, "on_hit": hits.append}
    scenario.barrier(scenario.road(hill), **listening)
    walker = scenario.actor(**listening)
    walker.trajectory(hill, 20)
    world.run(2.2)
    assert walker.position == approx([40, 0, 0]) and not hits


def test_a_failed_batch_leaves_size_and_trajectory_as_they_were(world, scenario):
    car = scenario.vehicle()
    car.trajectory(EAST, 10)
    with pytest.raises(sim3d.Sim3dError), transaction(engine_of(world).scene):
        car.length = 9
        car.trajectory([(0, 0), (0, 50)])
        car.friction = 7
    world.run(0.2)
    assert (car.length, *car.position) == approx((4.7, 2, 0, 0))


def test_a_hit_callback_that_resets_leaves_the_world_exactly_at_its_start(world, scenario):
    car = scenario.vehicle(velocity=[10, 0, 0], hit_event_enabled=True)
    scenario.vehicle(position=[5.5, 0, 0])
    start = world.get_transform(car)
    hits = []
    car.on_hit = lambda event: (hits.append(event), world.reset())
    for _ in range(10):
        if not hits:
            world.step()
    assert (len(hits), world.time) == (1, 0)
    assert np.array(world.get_transform(car)) == approx(np.array(start))


@pytest.mark.parametrize("physics", [False, True])
def test_a_scenario_that_is_removed_leaves_gazebo_and_ends_its_overlaps(world, scenario, physics):
    car = scenario.vehicle(physics=physics, overlap_event_enabled=True, hit_event_enabled=True)
    gate = box(world, [1, 0, 1], name="gate", collisions=False, overlap_event_enabled=True)
    ball(world, [1, 0, 1.7], name="ball")
    log = []
    gate.on_begin_overlap = gate.on_end_overlap = log.append
    world.step(5)
    world.remove(scenario)
    world.step(2)
    assert [(event.other_id, event.begin) for event in log] == [(car.id, True), (car.id, False)]
    names = {name.split("::")[0] for name in poses_in_gazebo(meanwhile=world.sync)}
    assert {name for name in names if not name.startswith("collision")} == {"ground", "gate", "ball"}
    world.reset()
    world.step()
    assert car in world and log[-1].begin
