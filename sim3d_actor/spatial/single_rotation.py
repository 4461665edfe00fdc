"""One rotation at a time, through transforms3d. For many at once there is `rotations`.

Quaternions are (x, y, z, w), as in ROS. transforms3d puts w first, and that order stays in this file.
Angles are in radians, and Euler angles are roll, pitch and yaw, where R = Rz·Ry·Rx.
"""

import math
from collections.abc import Sequence

import numpy as np
from transforms3d import axangles, euler, quaternions

from sim3d_actor.spatial.vectors import Vector

Quaternion = tuple[float, float, float, float]
Numbers = Sequence[float] | np.ndarray

IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)


def to_matrix(quaternion: Numbers) -> np.ndarray:
    """Return the 3 × 3 matrix whose columns are the turned axes. The quaternion may have any length."""
    return quaternions.quat2mat(_w_first(quaternion))


def from_matrix(matrix: np.ndarray) -> Quaternion:
    """Return the quaternion of a 3 × 3 rotation matrix. Its w is not negative."""
    return _w_last(quaternions.mat2quat(matrix))


def from_euler(angles: Numbers) -> Quaternion:
    """Return the quaternion of roll, pitch and yaw."""
    return _w_last(euler.euler2quat(*angles))


def to_euler(quaternion: Numbers) -> Vector:
    """Return roll, pitch and yaw. At a pitch of ±90°, roll is 0, as in `rotations.to_euler`."""
    matrix = to_matrix(quaternion)
    roll, pitch, yaw = euler.mat2euler(matrix)
    from_pole = math.pi / 2 - abs(pitch)
    if from_pole < 1e-3:
        # There rounding spoils roll and yaw. Taking the yaw from what the roll leaves keeps the rotation.
        roll = 0.0 if from_pole < 1e-14 else roll
        _, _, yaw = euler.mat2euler(matrix @ euler.euler2mat(roll, pitch, 0).T)
    return roll + 0.0, pitch + 0.0, yaw + 0.0  # no negative zeros


def multiply(outer: Numbers, inner: Numbers) -> Quaternion:
    """Return the rotation `inner` followed by `outer`."""
    return _w_last(quaternions.qmult(_w_first(outer), _w_first(inner)))


def inverse(quaternion: Numbers) -> Quaternion:
    """Return the rotation that undoes a unit quaternion."""
    return _w_last(quaternions.qconjugate(_w_first(quaternion)))


def rotate(quaternion: Numbers, vector: Numbers) -> np.ndarray:
    """Turn a vector, which takes it from the turned frame to the outer one."""
    return to_matrix(quaternion) @ np.asarray(vector)


def matrix_about_axis(axis: Numbers, angle: float) -> np.ndarray:
    """Return the 3 × 3 matrix of a right-handed turn. The axis may have any length; zero gives no turn."""
    if not any(axis):
        return np.eye(3)
    return axangles.axangle2mat(axis, angle)


def matrix_in_plane(angle: float) -> np.ndarray:
    """Return the 2 × 2 matrix of an anticlockwise turn."""
    return matrix_about_axis((0, 0, 1), angle)[:2, :2]


def matrix_from_z_to(direction: Numbers) -> np.ndarray:
    """Return the 3 × 3 matrix of the shortest turn from the z axis to `direction`, of any length."""
    x, y, z = direction
    angle = math.atan2(math.hypot(x, y), z)
    axis = (-y, x, 0) if x or y else (0, 1, 0)  # straight down, any level axis serves
    return matrix_about_axis(axis, angle)


def _w_first(quaternion: Numbers) -> Quaternion:
    x, y, z, w = map(float, quaternion)
    return w, x, y, z


def _w_last(quaternion: np.ndarray) -> Quaternion:
    w, x, y, z = quaternion.tolist()
    return x, y, z, w
