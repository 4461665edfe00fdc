"""Every way to one result gives that result: actor and group, Python and file, original, copy and saved."""

import copy
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scenes import actors_of, describe, empty_scene, put

from sim3d_actor import Actor, DrivingScenario, Group, Sim3dError
from sim3d_actor.spatial.coordinates import NAMES

pytestmark = pytest.mark.filterwarnings("ignore::sim3d_actor.Sim3dWarning")

systems = st.sampled_from(NAMES)
vectors = st.lists(st.floats(-3, 3).map(lambda x: round(x, 3)), min_size=3, max_size=3)
sizes = st.floats(0.5, 9)
COMMON = {
    "scale": st.lists(sizes, min_size=3, max_size=3),
    "center_of_mass": vectors,
    "mass": sizes,
    "hidden": st.booleans(),
    "friction": st.floats(0, 1),
    "user_data": st.just({"lane": [1, 2]}),
}
plain_values = st.fixed_dictionaries(
    {},
    optional=COMMON
    | {
        "translation": vectors,
        "rotation": vectors,
        "linear_velocity": vectors,
        "angular_velocity": vectors,
        "physics": st.booleans(),
        "color": st.sampled_from(["red", "#00ff80"]),
        "shape": st.sampled_from(["sphere", {"type": "box", "size": [1, 2, 3]}]),
    },
)
vehicle_values = st.fixed_dictionaries(
    {},
    optional=COMMON
    | {
        "position": vectors,
        "velocity": vectors,
        "yaw": st.floats(-179, 179),
        "length": st.floats(4, 9),
        "width": sizes,
        "wheelbase": st.floats(1, 3),
        "class_id": st.integers(0, 255),
        "plot_color": st.sampled_from(["red", "#00ff80"]),
        "rcs_pattern": st.just([[1.0, 2.0], [3.0, 4.0]]),
        "entry_time": st.just(0.5),
        "trajectory": st.just({"waypoints": [[0, 0], [9, 2], [20, 0]], "speed": [3, 4, 5]}),
    },
)


def state(actor):
    """Return all that defines a branch, apart from its names, with numbers rounded."""
    entries = [describe(part) | {"name": None, "parent": None} for part in actor.branch()]
    return json.loads(json.dumps(entries), parse_float=lambda text: round(float(text), 9))


def placed(actor):
    """Return where a branch is and how it moves, in ROS axes."""
    parts = actor.branch()
    parts.coordinate_system = "ROS"
    return np.stack([parts.world_translation, parts.world_linear_velocity, parts.center_of_mass])


@given(systems, plain_values)
def test_constructor_set_group_and_file_agree(system, values):
    scene = empty_scene(system)
    made = put(scene, Actor(**values))
    changed, *members = (put(scene, Actor()) for _ in range(5))
    changed.set(**values)
    Group(members).set(**values)
    [read] = actors_of(json.dumps({"actors": [values]}), scene)
    for actor in (changed, *members, read):
        assert state(actor) == state(made)


@given(vehicle_values)
def test_a_vehicle_is_the_same_by_keywords_set_group_and_file(values):
    values = {"plot_color": "blue"} | values
    scenario = DrivingScenario()
    made = scenario.vehicle(**values)
    changed, *members = (scenario.vehicle() for _ in range(5))
    changed.set(**values)
    Group(members).set(**values)
    [read] = actors_of(json.dumps({"scenario": {"actors": [{"type": "vehicle", **values}]}}))
    for actor in (changed, *members, read):
        assert state(actor) == state(made)


@given(systems, systems, plain_values, plain_values)
def test_a_copy_and_a_saved_actor_land_where_the_original_is(
    tmp_path_factory, system, other_system, values, child_values
):
    scene = empty_scene(system)
    original = put(scene, Actor(**values))
    Actor(**child_values, parent=original)
    folder = tmp_path_factory.mktemp("saved")
    others = [original.copy(children=True), copy.deepcopy(original), Actor().copy(original, children=True)]
    for name in ("a.yaml", "a.mat"):
        original.save(folder / name)
        others.append(Actor().load(folder / name))
    elsewhere = empty_scene(other_system)
    for actor in others:
        assert state(put(elsewhere, actor)) == state(original)
    for actor in others:
        assert_allclose(placed(actor), placed(original), atol=1e-9)


@given(vehicle_values)
def test_a_copied_or_saved_vehicle_is_whole(tmp_path_factory, values):
    original = DrivingScenario().vehicle(**values)
    folder = tmp_path_factory.mktemp("saved")
    others = [original.copy(children=True)]
    for name in ("car.yaml", "car.mat"):
        original.save(folder / name)
        others.append(Actor().load(folder / name))
    for actor in others:
        assert state(actor) == state(original)
        assert (len(actor.wheels), actor.rcs(30)) == (4, original.rcs(30))
        if "trajectory" in values:
            assert actor.followed_trajectory.duration == original.followed_trajectory.duration


def test_a_shallow_copy_is_another_actor():
    actor = Actor(mass=2, user_data={"tags": []})
    other = copy.copy(actor)
    other.mass = 3
    other.user_data["tags"].append(1)
    assert (actor.mass, actor.user_data, other.id != actor.id) == (2, {"tags": []}, True)


def test_a_pose_that_comes_with_a_parent_is_relative_to_it_by_every_path():
    scene = empty_scene()
    parent = put(scene, Actor("p", translation=[10, 0, 0]))
    values = {"parent": parent, "translation": [0, 0, 1]}
    inside, member = put(scene, Actor()), put(scene, Actor())
    outside = Actor()
    for holder in (inside, outside, Group([member])):
        holder.set(**values)
    [read] = actors_of("actors: [{parent: p, translation: [0, 0, 1]}]", scene)
    for actor in (Actor(**values), inside, outside, member, read):
        assert (actor.translation.tolist(), actor.world_translation.tolist()) == ([0, 0, 1], [10, 0, 1])


def test_a_group_obeys_the_rules_of_its_members():
    scenario = DrivingScenario()
    road = scenario.road([(0, 0), (50, 0)])
    car = scenario.vehicle()
    with pytest.raises(Sim3dError, match="actor 'road1': translation cannot be set"):
        Group([car, road]).set_transforms(translation=[0, 5, 0])
    assert car.translation.tolist() == [0, 0, 0]
    Group([road, car]).hidden = True
    assert [wheel.hidden for wheel in car.wheels] == [True] * 4


def test_driving_properties_work_in_searches_and_groups():
    scenario = DrivingScenario()
    car = scenario.vehicle(class_id=1, yaw=30, position=(1, 2, 0))
    van = scenario.vehicle(class_id=2)
    group = Group([car, van])
    assert group.find_by("class_id", 1) == [car]
    assert car.gather("yaw") == pytest.approx([30, 0, 0, 0, 0])
    assert group.position.tolist() == [[1, 2, 0], [0, 0, 0]]
    group.position = [[3, 0, 0], [4, 0, 0]]
    assert van.translation[0] == 4


@pytest.mark.parametrize("count", [2, 3])
def test_a_group_takes_a_value_for_each_member_and_shares_no_user_data(count):
    scene = empty_scene()
    group = Group([put(scene, Actor()) for _ in range(count)])
    group.set(user_data={}, name=["a", "b", "c"][:count], color=["red", "blue", "#00ff00"][:count])
    group[0].user_data["mine"] = True
    assert (group[1].user_data, group[1].name, group[1].color.tolist()) == ({}, "b", [0, 0, 1])


def test_an_actor_on_a_trajectory_refuses_a_pose_until_it_is_let_go():
    car = DrivingScenario().vehicle("car")
    car.trajectory([(0, 0), (50, 0)], 10)
    for holder in (car, Group([car])):
        with pytest.raises(Sim3dError, match="decided by its trajectory"):
            holder.set(position=(0, 9, 0))
    car.set(trajectory=None, position=(0, 9, 0))
    assert car.position.tolist() == [0, 9, 0]


def test_a_scenario_takes_matlabs_spelling_of_a_name():
    scenario = DrivingScenario()
    assert (scenario.vehicle(actor_name="a").name, scenario.actor(ActorName="b").name) == ("a", "b")


def test_a_search_for_a_value_of_the_wrong_form_finds_nothing_or_says_why():
    car = DrivingScenario().vehicle()
    assert car.find_by("id", [1, 2]) == car.find_by("hit_event", [0, 1]) == []
    with pytest.raises(Sim3dError, match="position must have rows of equal length"):
        car.find_by("position", [[0, 0], [1]])
