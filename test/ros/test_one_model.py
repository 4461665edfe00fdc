"""Over ROS, actors obey the rules and have the velocities that they do in Python."""

import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from listening import next_message, on_screen
from pytest import approx
from scenes import actors_of, describe, empty_scene, put
from sim3d_actor.msg import ActorSpec, PhysicalProperties, States, Transforms
from visualization_msgs.msg import MarkerArray

from sim3d_actor import Actor, Sim3dError
from sim3d_actor.spatial.coordinates import NAMES

STREET = """
scenario:
  roads: [{name: street, centers: [[0, 0], [90, 0]]}]
  actors:
    - {type: vehicle, name: car, class_id: 1, trajectory: {waypoints: [[0, 0], [80, 0]], speed: 10}}
    - {type: vehicle, name: parked, class_id: 2, position: [40, 0, 0]}
    - {name: bike, class_id: 3, position: [30, 2, 0]}
"""


@pytest.fixture
def street(node):
    node.call("create_actors", scene=STREET)
    return node


def velocities(node, name):
    """Return the linear and then the angular velocity that `~/states` reports now."""
    states = next_message(node, node.listen(States, "~/states"), node.step(0))
    index = 3 * states.names.index(name)
    return [*states.linear_velocity[index : index + 3], *states.angular_velocity[index : index + 3]]


def targets(node, ego):
    return {target.name: target for target in node.call("get_target_poses", ego=ego).targets}


def translation(node, name):
    return node.get(name, "translation")["translation"]


def publish_transforms(node, *messages):
    """Send these on the topic, and return when the node has dealt with them."""
    publisher = node.node.create_publisher(Transforms, f"{node.target}/cmd_transforms", 10)
    node.wait_for(publisher.get_subscription_count)
    for message in (*messages, Transforms(names=["post"], translation=[7.0, 0.0, 0.0])):
        publisher.publish(message)
    node.wait_for(lambda: translation(node, "post")[0] == 7)
    node.node.destroy_publisher(publisher)


# One true velocity


@pytest.mark.parametrize("steps_before", [0, 3])
def test_states_give_the_velocity_in_an_actors_first_step(node, steps_before):
    node.step(steps_before)
    node.create({"name": "cart", "linear_velocity": [3, 0, 0], "angular_velocity": [0, 0, 1]})
    node.step()
    assert velocities(node, "cart") == approx([3, 0, 0, 0, 0, 1])


def test_a_trailer_has_its_cars_velocity_and_stands_still_for_it(street):
    street.call("create_actors", scene="{scenario: {actors: [{name: trailer}]}}")
    street.set("trailer", parent="car", translation=[-4, 0, 0])
    for steps in 1, 9:
        street.step(steps)
        assert velocities(street, "car") == approx([10, 0, 0, 0, 0, 0])
        assert velocities(street, "trailer") == approx([10, 0, 0, 0, 0, 0])
        seen = targets(street, "car")["trailer"]
        assert [*seen.position, *seen.velocity] == approx([-4, 0, 0, 0, 0, 0], abs=1e-9)


def test_written_poses_give_a_velocity_until_they_stop(street):
    street.step()
    position = 40
    for speed, reported in (4, 0), (10, 10), (20, 20):  # one pose alone is a placement
        position += 0.02 * speed
        street.set_transforms("parked", [position, 0, 0])
        street.step()
        assert velocities(street, "parked") == approx([reported, 0, 0, 0, 0, 0])
        assert targets(street, "parked")["bike"].velocity == approx([-reported, 0, 0])
    street.step(2)  # in the first, the next pose may only be late
    assert velocities(street, "parked") == [0] * 6


def test_a_teleport_gives_no_velocity(street):
    street.step()
    street.set_transforms("parked", [70, 0, 0])
    street.step()
    assert velocities(street, "parked") == [0] * 6


# The rules of each kind


def test_no_service_or_topic_moves_a_road(street):
    names = ["bike", "street"]
    before = street.call("get_properties").values
    with pytest.raises(Sim3dError, match="'street': translation cannot be set"):
        street.set_transforms(names, np.ones((2, 3)))
    with pytest.raises(Sim3dError, match="'street': rotation cannot be set"):
        street.set(names, rotation=[0, 0, 1])
    with pytest.raises(Sim3dError, match="'street': mobility cannot be set"):
        street.set(names, mobility="movable")
    assert street.call("get_properties").values == before

    values = PhysicalProperties(names=["street"], linear_velocity=[1.0] * 3, physics=[True])
    assert "mobility 'static'" in street.call("set_physical_properties", properties=values).message
    publish_transforms(street, Transforms(names=names, translation=[1.0] * 6))
    street.step(5)
    assert velocities(street, "street") == [0] * 6
    assert street.get_transforms(names).translation.tolist() == [[30, 2, 0], [0, 0, 0]]


@pytest.mark.parametrize("service", ["set_properties", "set_physical_properties"])
def test_hiding_a_car_hides_its_wheels(street, service):
    def hide(hidden):
        if service == "set_properties":
            street.set(names, hidden=hidden)
        else:
            street.call(service, properties=PhysicalProperties(names=names, hidden=[hidden] * 2))

    names = ["post", "car"]
    parts = set(street.call("find_actors", root="car").names)
    assert len(parts) == 5
    markers = street.listen(MarkerArray, "~/markers")
    street.wait_for(lambda: parts <= on_screen(markers).keys())
    hide(True)
    assert set(street.find("hidden", True)) == {"post", *parts}
    street.wait_for(lambda: parts.isdisjoint(on_screen(markers)))
    hide(False)
    assert street.find("hidden", True) == []


def test_actors_are_found_by_their_driving_properties(street):
    assert street.find("class_id", 1) == ["car"]
    assert street.find("ClassID", 3) == ["bike"]
    assert street.find("class_id", 9) == []
    assert street.find("position", [40, 0, 0]) == ["parked"]


def test_a_pose_that_comes_with_a_parent_is_relative_to_it(node):
    node.create({"name": "base", "translation": [10, 0, 0]}, {"name": "moved"})
    node.set("moved", translation=[0, 0, 1], parent="base")
    node.create({"name": "made", "translation": [0, 0, 1], "parent": "base"})
    constructed = Actor(translation=[0, 0, 1], parent=Actor(translation=[10, 0, 0]))
    expected = describe(constructed, ["translation", "world_translation"])
    assert expected == {"translation": [0, 0, 1], "world_translation": [10, 0, 1]}
    assert node.get("moved", *expected) == node.get("made", *expected) == expected


def test_a_vehicle_from_a_second_call_is_among_the_targets(street):
    street.step(50)
    scene = "{scenario: {actors: [{name: late, type: vehicle, position: [60, 3, 0]}]}}"
    street.call("create_actors", scene=scene)
    seen = targets(street, "car")
    assert {name: target.actor_id for name, target in seen.items()} == {"parked": 2, "bike": 3, "late": 4}
    assert [*seen["late"].position, *seen["late"].velocity] == approx([50, 3, 0, -10, 0, 0])
    assert list(targets(street, "late")) == ["car", "parked", "bike"]


# Trajectories


def test_a_write_to_an_actor_on_a_trajectory_is_refused(street):
    street.step(5)
    refusal = "'car'.* is decided by its trajectory"
    with pytest.raises(Sim3dError, match=refusal):
        street.set_transforms(["bike", "car"], np.ones((2, 3)))
    with pytest.raises(Sim3dError, match=refusal):
        values = PhysicalProperties(names=["car"], linear_velocity=[1.0, 0.0, 0.0])
        street.call("set_physical_properties", properties=values)
    for name in "translation", "rotation", "position", "velocity":
        with pytest.raises(Sim3dError, match=refusal):
            street.set(["bike", "car"], **{name: [1, 1, 1]})
    street.step(5)
    assert street.get_transforms(["car", "bike"]).translation.ravel() == approx([2, 0, 0, 30, 2, 0])


def test_a_trajectory_can_be_released_and_set_again(street):
    street.step(5)
    trajectory = street.get("car", "trajectory")["trajectory"]
    street.call("set_properties", names=["car"], properties="{trajectory: null}")
    assert street.get("car", "trajectory") == {"trajectory": None}
    street.set("car", position=[5, 5, 0], velocity=[0, 1, 0])
    street.step(50)
    assert translation(street, "car") == approx([5, 6, 0])

    street.set("car", trajectory=trajectory)
    street.step(50)
    assert translation(street, "car") == approx([10, 0, 0])
    street.set("car", trajectory=None, position=[1, 2, 0], velocity=[0, 0, 0])
    street.step(5)
    assert translation(street, "car") == approx([1, 2, 0])


# Python, files and services agree


def between(low, high):
    return st.integers(round(100 * low), round(100 * high)).map(lambda hundredths: hundredths / 100)


def triples(low, high):
    return st.lists(between(low, high), min_size=3, max_size=3)


POSE = {"translation": triples(-50, 50), "rotation": triples(-1.5, 1.5), "scale": triples(0.1, 5)}
PHYSICAL = {
    "linear_velocity": triples(-9, 9),
    "angular_velocity": triples(-9, 9),
    "center_of_mass": triples(-1, 1),
    "mass": between(0.1, 90),
    "friction": between(0, 1),
    "physics": st.booleans(),
    "gravity": st.booleans(),
    "hidden": st.booleans(),
}
OTHER = {
    "color": st.sampled_from(["red", "#102030"]) | triples(0, 1),
    "transparency": between(0, 1),
    "label": st.integers(0, 255),
    "hit_event_enabled": st.booleans(),
    "user_data": st.dictionaries(st.sampled_from("ab"), st.integers(-9, 9) | st.sampled_from(["on", "1"])),
    "shape": st.fixed_dictionaries({"type": st.sampled_from(["box", "cone"]), "size": triples(0.1, 5)}),
}
BASE = {"name": "base", "translation": [10, 2, 0], "rotation": [0.1, 0.2, 1]}
AT_PARENT = {"translation": [0, 0, 0], "rotation": [0, 0, 0]}  # a new parent alone moves nothing
DERIVED = ["world_translation", "world_rotation", "bounds"]


def rounded(values):
    """Return the values of an actor without its name and last digits."""
    unnamed = {key: value for key, value in values.items() if key != "name"}
    return json.loads(json.dumps(unnamed), parse_float=lambda text: round(float(text), 8))


def as_arrays(values, names):
    return {name: np.ravel(value).tolist() for name, value in values.items() if name in names}


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(
    system=st.sampled_from(NAMES),
    parent=st.sampled_from([None, "base"]),
    values=st.fixed_dictionaries({}, optional=POSE | PHYSICAL | OTHER),
)
def test_python_a_file_and_the_services_give_the_same_actor(node, system, parent, values):
    placed = {"coordinate_system": system, "parent": parent}
    entry = values | placed
    scene = empty_scene()
    base = put(scene, Actor(**BASE))
    in_python = Actor(**entry | {"parent": parent and base})
    _, from_file = actors_of(json.dumps({"version": 1, "actors": [BASE, entry]}))

    node.create(BASE, entry | {"name": "from text"}, {"name": "changed"}, placed | {"name": "batched"})
    node.set("changed", **AT_PARENT | entry)
    pose = as_arrays(values, POSE)
    rest = {name: value for name, value in values.items() if name not in POSE}
    spec = ActorSpec(name="from spec", parent=parent or "", coordinate_system=system, **pose)
    spec.properties = json.dumps(rest)
    node.call("create_actors", actors=[spec])
    node.set("batched", **{name: value for name, value in values.items() if name in OTHER})
    node.set_transforms("batched", coordinate_system=system, **pose)
    physical = PhysicalProperties(names=["batched"], coordinate_system=system, **as_arrays(values, PHYSICAL))
    node.call("set_physical_properties", properties=physical)

    names = ["from text", "from spec", "changed", "batched"]
    found = {name: rounded(node.get(name) | node.get(name, *DERIVED)) for name in names}
    node.delete([*names, "base"])
    found["from file"] = rounded(describe(from_file) | describe(from_file, DERIVED))
    expected = rounded(describe(in_python) | describe(in_python, DERIVED))
    for path, actor in found.items():
        assert actor == expected, path
