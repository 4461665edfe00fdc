import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sim3d_actor.actors.actor import Actor
from sim3d_actor.driving import DrivingScenario
from sim3d_actor.errors import Sim3dError


@pytest.fixture
def scenario():
    return DrivingScenario(stop_time=10)


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, sim3d_actor.driving; print({'scipy', 'shapely', 'matplotlib', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_defaults_are_those_of_the_reference(scenario):
    actor = scenario.actor()
    assert isinstance(actor, Actor) and actor.coordinate_system == "ISO8855"
    assert (actor.class_id, actor.entry_time, actor.exit_time) == (0, 0, np.inf)
    assert (actor.length, actor.width, actor.height) == (4.7, 1.8, 1.4)
    assert actor.rcs_pattern.tolist() == [[10, 10], [10, 10]]
    assert_allclose([actor.rcs_azimuth_angles, actor.rcs_elevation_angles], [(-180, 180), (-90, 90)])
    assert_allclose(actor.bounds, [(-2.35, -0.9, 0), (2.35, 0.9, 1.4)])


def test_ids_count_from_one_in_each_scenario_and_are_read_only(scenario):
    segments = scenario.barrier([(0, 0), (10, 0)]).segments
    actors = [scenario.vehicle(), scenario.actor(), *segments, DrivingScenario().actor()]
    assert [actor.actor_id for actor in actors] == [1, 2, 3, 4, 1]
    with pytest.raises(Sim3dError, match="actor_id is read-only"):
        actors[0].actor_id = 7


def test_colours_come_in_order_unless_given(scenario):
    colors = [scenario.actor().plot_color for _ in range(8)]
    assert_allclose([colors[0], colors[6], colors[7]], [(0, 0.447, 0.741), (0.635, 0.078, 0.184), colors[0]])
    for spelling in ("m", "magenta", "#F0F", "#ff00ff", [1, 0, 1]):
        assert_allclose(scenario.actor(plot_color=spelling).color, (1, 0, 1))


def test_driving_properties_are_views_of_ordinary_ones(scenario):
    car = scenario.vehicle(position=[[1], [2], [3]], velocity=(4, 5, 6), roll=10, yaw=270, class_id=2)
    car.pitch = -365
    assert_allclose(
        [car.translation, car.linear_velocity, car.rotation], [(1, 2, 3), (4, 5, 6), (10, -5, -90)]
    )
    car.rotation = (0, 0, 190)
    car.class_id += 1
    assert (car.yaw, car.gather("label")) == (-170, [3] * 5)
    car.coordinate_system = "SAE"
    car.position += (0, 1, 0)
    car.yaw = 90
    assert_allclose(
        [car.position, car.translation, car.rotation],
        [(1, 3, 3), (1, -3, -3), (0, 0, -np.pi / 2)],
        atol=1e-12,
    )


def test_a_vehicles_origin_is_under_its_rear_axle(scenario):
    car = scenario.vehicle()
    assert (car.front_overhang, car.wheelbase, car.rear_overhang) == (0.9, 2.8, 1.0)
    assert_allclose(car.bounds, [(-1, -0.9, 0), (3.7, 0.9, 1.4)], atol=1e-12)
    assert_allclose(car.profile.origin_offset, (-1.35, 0, 0))
    assert_allclose(
        np.sign([wheel.translation[:2] for wheel in car.children]), [(1, 1), (1, -1), (0, 1), (0, -1)]
    )


def test_length_is_always_the_wheelbase_plus_the_overhangs(scenario):
    car = scenario.vehicle(length=5)
    assert car.front_overhang == 1.2
    car.front_overhang = 1
    assert (car.length, car.wheelbase, car.wheels[0].translation[0]) == (5, 3, 3)
    assert scenario.vehicle(front_overhang=0.37, rear_overhang=0.32, wheelbase=1.51).length == 2.2
    assert scenario.vehicle(length=2.2, front_overhang=0.37, wheelbase=1.51).rear_overhang == 0.32
    assert_allclose(scenario.vehicle(length=3).bounds[:, 0], (-1, 2))


def test_a_mesh_is_stretched_to_the_actors_size(scenario):
    tetrahedron = [(0, 0, 5), (1, 0, 5), (0, 1, 5), (0, 0, 6)], [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]
    actor = scenario.actor(mesh=tetrahedron, length=2, width=4)
    actor.height = 3
    assert_allclose(actor.profile.mesh_vertices, [(-1, -2, 0), (1, -2, 0), (-1, 2, 0), (-1, -2, 3)])
    assert all(wheel.hidden for wheel in scenario.vehicle(mesh=actor.mesh).wheels)


def test_radar_cross_section_is_interpolated(scenario):
    actor = scenario.actor(
        rcs_pattern=[(0, 10, 40), (20, 30, 60)], rcs_azimuth_angles=(-90, 0, 30), rcs_elevation_angles=(0, 10)
    )
    assert actor.rcs(15, 5) == pytest.approx(35)
    assert_allclose(actor.rcs([-45, 315, 170], -20), [5, 5, 40])
    assert scenario.actor(rcs_pattern=-8).rcs(123, 45) == pytest.approx(-8)


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"entry_time": [3, 1], "exit_time": [4, 5]}, "entry_time must be .* ascending"),
        ({"entry_time": [1, 3], "exit_time": [5, 4]}, "exit_time must be .* ascending"),
        ({"entry_time": [1, 3], "exit_time": 2}, "same length, not 2 and 1"),
        ({"entry_time": 2, "exit_time": 1}, "exit_time 1 must be after its entry_time 2"),
        ({"entry_time": [1, 2], "exit_time": [3, 4]}, "entry_time 2 comes before the exit_time"),
        ({"entry_time": 11}, "entry_time 11 must be before the scenario's stop_time"),
        ({"exit_time": 12}, "exit_time 12 must be before the scenario's stop_time"),
        ({"entry_time": -1}, "entry_time must be in"),
        ({"rcs_pattern": np.zeros((2, 3))}, "a column for each of the 2 rcs_azimuth_angles"),
        ({"rcs_elevation_angles": [0, 100]}, r"in \[-90, 90\]"),
        ({"length": 0}, "length must be a number in"),
        ({"length": 4, "wheelbase": 2, "front_overhang": 1, "rear_overhang": 2}, "both overhangs, 5, not 4"),
        ({"class_id": 1.5}, "whole number"),
        ({"position": [1, 2]}, "position must be 3 numbers"),
        ({"position": [1, 2, 3], "translation": [1, 2, 3]}, "given twice"),
        ({"plot_color": [255, 0, 0]}, r"plot_color must be .* in \[0, 1\]"),
        ({"mesh": 3}, "mesh must be"),
        ({"lenght": 3}, "did you mean 'length'"),
        ({"width": 3, "friction": 2}, "friction must be"),
    ],
)
def test_bad_properties_are_refused_and_change_nothing(scenario, properties, cause):
    car = scenario.vehicle()
    for attempt in (scenario.vehicle, car.set):
        with pytest.raises(Sim3dError, match=cause):
            attempt(**properties)
    assert scenario.actors == [car] and car.is_present and car.width == 1.8
    assert_allclose(car.bounds, [(-1, -0.9, 0), (3.7, 0.9, 1.4)], atol=1e-12)


def test_the_stop_time_cannot_move_before_an_entry(scenario):
    scenario.actor(entry_time=5)
    with pytest.raises(Sim3dError, match="entry_time 5 must be before"):
        scenario.stop_time = 4
    assert scenario.stop_time == 10
