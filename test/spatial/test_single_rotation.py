import numpy as np
import pytest
from numpy.testing import assert_allclose

from sim3d_actor.spatial import rotations, single_rotation

RANDOM = np.random.default_rng(0)
ANGLES = RANDOM.uniform(-1.5, 1.5, (20, 3)) * (2, 1, 2)
QUATERNIONS = rotations.from_euler(ANGLES)


def test_w_comes_last():
    assert_allclose(single_rotation.from_euler((0, 0, np.pi / 2)), (0, 0, 0.5**0.5, 0.5**0.5))


def test_one_rotation_agrees_with_a_row_of_many():
    matrices = rotations.to_matrix(QUATERNIONS)
    for angles, quaternion, matrix in zip(ANGLES, QUATERNIONS, matrices, strict=True):
        assert_allclose(single_rotation.to_euler(quaternion), angles)
        assert_allclose(single_rotation.to_matrix(single_rotation.from_euler(angles)), matrix)
        assert_allclose(single_rotation.from_matrix(matrix), quaternion * np.sign(quaternion[3]))
        assert_allclose(single_rotation.rotate(quaternion, (1, 2, 3)), matrix @ (1, 2, 3))
        product = single_rotation.multiply(quaternion, single_rotation.inverse(QUATERNIONS[0]))
        assert_allclose(single_rotation.to_matrix(product), matrix @ matrices[0].T, atol=1e-14)


@pytest.mark.parametrize("pitch", [np.pi / 2, -np.pi / 2, np.pi / 2 - 1e-9, 1e-13 - np.pi / 2])
def test_euler_angles_keep_the_rotation_at_the_poles(pitch):
    for roll, _, yaw in ANGLES:
        quaternion = single_rotation.from_euler((roll, pitch, yaw))
        angles = single_rotation.to_euler(quaternion)
        again = single_rotation.from_euler(angles)
        assert_allclose(single_rotation.to_matrix(again), single_rotation.to_matrix(quaternion), atol=1e-14)
        assert angles[0] == 0 or abs(pitch) != np.pi / 2


@pytest.mark.parametrize("direction", [(0, 0, 2), (0, 0, -1), (1, 0, 0), (1, -2, -3)])
def test_z_is_turned_to_a_direction(direction):
    matrix = single_rotation.matrix_from_z_to(direction)
    assert_allclose(matrix[:, 2] * np.linalg.norm(direction), direction, atol=1e-14)
    assert np.linalg.det(matrix) == pytest.approx(1)
