import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sim3d_actor.spatial import rotations

RANDOM = np.random.default_rng(0)
A = Rotation.from_quat(RANDOM.normal(size=(200, 4)))
B = Rotation.from_quat(RANDOM.normal(size=(200, 4)))


def same(quaternions, expected):
    return np.allclose(Rotation.from_quat(quaternions).as_matrix(), expected.as_matrix(), rtol=0, atol=1e-14)


def test_algebra_agrees_with_scipy():
    vectors = RANDOM.normal(size=(200, 3))
    assert same(rotations.multiply(A.as_quat(), B.as_quat()), A * B)
    assert same(rotations.inverse(A.as_quat()), A.inv())
    assert np.allclose(rotations.rotate(A.as_quat(), vectors), A.apply(vectors))


def test_conversions_agree_with_scipy():
    assert same(rotations.from_euler(A.as_euler("xyz")), A)
    assert same(rotations.from_rotation_vector(A.as_rotvec()), A)
    assert np.allclose(rotations.to_euler(A.as_quat()), A.as_euler("xyz"))
    assert np.allclose(rotations.to_rotation_vector(-A.as_quat()), A.as_rotvec())


@pytest.mark.parametrize("pitch", [np.pi / 2, -np.pi / 2, np.pi / 2 - 1e-9, 1e-13 - np.pi / 2])
def test_euler_angles_keep_the_rotation_at_the_poles(pitch):
    angles = RANDOM.uniform(-3, 3, (200, 3))
    angles[:, 1] = pitch
    again = rotations.from_euler(rotations.to_euler(rotations.from_euler(angles)))
    assert same(again, Rotation.from_euler("xyz", angles))


def test_rotations_without_roll_are_the_same_by_the_short_way():
    angles = np.random.default_rng(1).uniform(-np.pi, np.pi, (50, 3)) * [0, 1, 1]
    np.testing.assert_allclose(
        rotations.from_pitch_and_yaw(angles[:, 1:]), rotations.from_euler(angles), atol=1e-14
    )
