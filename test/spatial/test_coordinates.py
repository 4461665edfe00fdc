import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import empty_scene, put
from scipy.spatial.transform import Rotation

from sim3d_actor import Actor, Sim3dError
from sim3d_actor.spatial.coordinates import NAMES

triples = st.tuples(*[st.floats(-100, 100)] * 3)


def test_iso8855_degrees_read_as_sae_radians():
    actor = Actor(coordinate_system="iso8855", rotation=[10, 20, 30])
    actor.coordinate_system = "SAE"
    assert np.allclose(actor.rotation, np.radians([10, -20, -30]), rtol=0, atol=1e-15)


@pytest.mark.parametrize(
    ("system", "position", "angles"),
    [
        ("ROS", [1, 2, 3], [0.1, 0.2, 0.3]),
        ("MATLAB", [1, 2, 3], [0.1, 0.2, 0.3]),
        ("ISO8855", [1, 2, 3], np.radians([0.1, 0.2, 0.3])),
        ("SAE", [1, -2, -3], [0.1, -0.2, -0.3]),
        ("AERO", [1, -2, -3], [0.1, -0.2, -0.3]),
        ("Default", [1, -2, 3], [0.1, -0.2, -0.3]),
        ("VRML", [1, -3, 2], [0.1, 0.3, -0.2]),
    ],
)
def test_each_system_in_ros_terms(system, position, angles):
    actor = Actor(coordinate_system=system, translation=[1, 2, 3], rotation=[0.1, 0.2, 0.3])
    actor.coordinate_system = "ROS"
    assert np.allclose(actor.translation, position)
    assert np.allclose(actor.rotation, angles)


@given(st.sampled_from(NAMES), st.sampled_from(NAMES), triples)
def test_a_round_trip_through_another_system_changes_nothing(first, second, values):
    names = ["translation", "rotation", "linear_velocity", "angular_velocity", "force", "torque"]
    actor = Actor(coordinate_system=first, **dict.fromkeys(names, values))
    actor.coordinate_system = second
    twin = Actor(coordinate_system=second, **{name: getattr(actor, name) for name in names})
    twin.coordinate_system = first
    for name in names:
        assert np.allclose(getattr(twin, name), values, rtol=0, atol=1e-12)


@pytest.mark.parametrize("pitch", [90, -90])
def test_a_pose_survives_a_pitch_of_ninety_degrees(pitch):
    actor = Actor(coordinate_system="ISO8855", rotation=[10, pitch, 40])
    found, expected = (
        Rotation.from_euler("xyz", a, degrees=True) for a in (actor.world_rotation, [10, pitch, 40])
    )
    assert (found * expected.inv()).magnitude() < 1e-12


def test_sizes_and_vertices_are_in_the_actors_axes():
    post = Actor(coordinate_system="VRML").create_shape("cylinder", [1, 4, 1])
    sail = Actor(coordinate_system="SAE").create_mesh([[0, 0, 0], [1, 0, 0], [0, 1, -2]], [[0, 1, 2]])
    assert np.allclose(post.bounds[1], [0.5, 2, 0.5])
    assert np.allclose(sail.vertices[2], [0, 1, -2])
    post.coordinate_system = sail.coordinate_system = "ROS"
    assert np.allclose(post.bounds[1], [0.5, 0.5, 2])
    assert np.allclose(sail.vertices[2], [0, -1, 2])


def test_an_actor_without_a_system_takes_the_worlds_and_keeps_its_numbers():
    scene = empty_scene("SAE")
    plain, explicit = Actor(translation=[1, 2, 3]), Actor(translation=[1, 2, 3], coordinate_system="ROS")
    put(scene, plain)
    put(scene, explicit)
    assert (plain.coordinate_system, explicit.coordinate_system) == ("SAE", "ROS")
    assert np.allclose(plain.translation, [1, 2, 3])
    assert np.allclose(scene.poses.position, [[1, -2, -3], [1, 2, 3]])


def test_an_unknown_system_lists_the_known_ones():
    with pytest.raises(Sim3dError, match=r"'NED'.*ISO8855"):
        Actor(coordinate_system="NED")
