"""Rotations as arrays of unit quaternions (x, y, z, w), one per row.

SciPy has all of these, but importing it takes longer than starting Gazebo, and one of its calls
costs as much as a whole step of a small scene.
"""

import numpy as np

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])

# Products and rotation matrices are both linear in the 16 pairwise products of components.
_x, _y, _z, _w = np.eye(4)
_PRODUCT = np.array([[-_w, _z, -_y, _x], [-_z, -_w, _x, _y], [_y, -_x, -_w, _z], [_x, _y, _z, _w]])
_MATRIX = np.einsum("ajk,kbi,b->abij", _PRODUCT, _PRODUCT, _CONJUGATE)[:, :, :3, :3].reshape(16, 9)
_PRODUCT = _PRODUCT.reshape(16, 4)


def _pairs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ni,nj->nij", a, b).reshape(-1, a.shape[1] * b.shape[1])


def multiply(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Return the rotation `inner` followed by `outer`."""
    return _pairs(outer, inner) @ _PRODUCT


def inverse(quaternion: np.ndarray) -> np.ndarray:
    return quaternion * _CONJUGATE


def to_matrix(quaternion: np.ndarray) -> np.ndarray:
    return (_pairs(quaternion, quaternion) @ _MATRIX).reshape(-1, 3, 3)


def rotate(quaternion: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return np.einsum("nij,nj->ni", to_matrix(quaternion), vector)


def from_euler(angles: np.ndarray) -> np.ndarray:
    """Convert roll, pitch and yaw in radians, where R = Rz·Ry·Rx."""
    x, y, z = np.tan(np.multiply(angles.T, 0.5, order="C"))  # far cheaper than sines and cosines
    xy = x * y
    quaternion = np.array([x - y * z, y + x * z, z - xy, 1 + xy * z])
    quaternion *= 1 / np.sqrt(np.einsum("in,in->n", quaternion, quaternion))
    return quaternion.T


def to_euler(quaternion: np.ndarray) -> np.ndarray:
    """Return roll, pitch and yaw in radians. At a pitch of ±90°, roll is 0."""
    x, y, z, w = quaternion.T
    # Their phases are (yaw + roll) / 2 and (yaw - roll) / 2; this form stays exact at the poles.
    total, difference = (w - y) + 1j * (z + x), (w + y) + 1j * (z - x)
    total_size, difference_size = abs(total), abs(difference)
    total = np.where(total_size < 1e-14, difference, total)
    difference = np.where(difference_size < 1e-14, total, difference)
    angles = np.empty((len(quaternion), 3))
    angles[:, 0] = np.angle(total * difference.conj())
    angles[:, 1] = 2 * np.arctan2(difference_size, total_size) - np.pi / 2
    angles[:, 2] = np.angle(total * difference)
    return angles


def from_rotation_vector(vector: np.ndarray) -> np.ndarray:
    half = 0.5 * lengths(vector)[:, None]
    return np.concatenate([vector * (0.5 * np.sinc(half / np.pi)), np.cos(half)], axis=1)


def to_rotation_vector(quaternion: np.ndarray) -> np.ndarray:
    """Return the axis times the angle of the shorter way round."""
    sine = np.maximum(lengths(quaternion[:, :3]), 1e-300)
    angle = np.copysign(2 * np.arctan2(sine, abs(quaternion[:, 3])), quaternion[:, 3])
    return quaternion[:, :3] * (angle / sine)[:, None]


def lengths(vector: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ni,ni->n", vector, vector))
