"""Many rotations at once, as arrays of unit quaternions (x, y, z, w), one per row.

SciPy's `Rotation` has all of these. On 1,000 rows, version 1.17 turns vectors as fast, but takes about
3 times as long to give Euler angles and over 10 times as long to take them or to multiply. Importing it
takes 0.15 s. For one rotation, `single_rotation` is quicker than a single row here.
"""

import numpy as np

from sim3d_actor.spatial.vectors import lengths

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])
_AT_A_POLE = 1e-14


def _product_table() -> np.ndarray:
    """Return the product of each two basis quaternions, 4 × 4 × 4."""
    i, j, k, one = np.eye(4)
    return np.array(
        [
            [-one, k, -j, i],
            [-k, -one, i, j],
            [j, -i, -one, k],
            [i, j, k, one],
        ]
    )


def _matrix_table() -> np.ndarray:
    """Return what each two components add to the matrix of v ↦ q·v·q*, 4 × 4 × 3 × 3."""
    product = _product_table()
    return np.einsum("ajk,kbi,b->abij", product, product, _CONJUGATE)[:, :, :3, :3]


# Products and rotation matrices are both linear in the 16 pairwise products of components,
# so each takes a single matrix product, however many rows there are.
_PAIRS_TO_PRODUCT = _product_table().reshape(16, 4)
_PAIRS_TO_MATRIX = _matrix_table().reshape(16, 9)


def multiply(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Return the rotation `inner` followed by `outer`. Either may be a single row, for all."""
    return _pairwise_products(outer, inner) @ _PAIRS_TO_PRODUCT


def inverse(quaternion: np.ndarray) -> np.ndarray:
    """Return the rotations that undo these."""
    return quaternion * _CONJUGATE


def to_matrix(quaternion: np.ndarray) -> np.ndarray:
    """Return matrices (n × 3 × 3) whose columns are the turned axes."""
    entries = _pairwise_products(quaternion, quaternion) @ _PAIRS_TO_MATRIX
    return entries.reshape(-1, 3, 3)


def rotate(quaternion: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Turn each row of `vector` (n × 3), which takes it from the turned frame to the outer one."""
    return np.einsum("nij,nj->ni", to_matrix(quaternion), vector)


def from_euler(angles: np.ndarray) -> np.ndarray:
    """Convert rows of roll, pitch and yaw in radians, where R = Rz·Ry·Rx."""
    # Dividing the usual formula by its three cosines leaves three tangents in place of six calls.
    x, y, z = np.tan(np.multiply(angles.T, 0.5, order="C"))
    xy = x * y
    components = np.array([x - y * z, y + x * z, z - xy, 1 + xy * z])
    components *= 1 / np.sqrt(np.einsum("in,in->n", components, components))
    return components.T


def from_pitch_and_yaw(angles: np.ndarray) -> np.ndarray:
    """Do as `from_euler` does for rows that have no roll, in half the time."""
    y, z = np.tan(np.multiply(angles.T, 0.5, order="C"))
    w = 1 / np.sqrt((1 + y * y) * (1 + z * z))
    y *= w
    return np.array([-y * z, y, z * w, w]).T


def to_euler(quaternion: np.ndarray) -> np.ndarray:
    """Return rows of roll, pitch and yaw in radians. At a pitch of ±90°, roll is 0."""
    x, y, z, w = quaternion.T
    # The phases of these are (yaw + roll) / 2 and (yaw - roll) / 2. This form stays exact at the poles.
    total = (w - y) + 1j * (z + x)
    difference = (w + y) + 1j * (z - x)
    total_size = abs(total)
    difference_size = abs(difference)

    # At a pole one of them vanishes. Giving it the other's phase puts all of the turn into yaw.
    total = np.where(total_size < _AT_A_POLE, difference, total)
    difference = np.where(difference_size < _AT_A_POLE, total, difference)

    angles = np.empty((len(quaternion), 3))
    angles[:, 0] = np.angle(total * difference.conj())
    angles[:, 1] = 2 * np.arctan2(difference_size, total_size) - np.pi / 2
    angles[:, 2] = np.angle(total * difference)
    return angles


def from_rotation_vector(vector: np.ndarray) -> np.ndarray:
    """Convert rows that are an axis times an angle in radians."""
    half_angle = 0.5 * lengths(vector)[:, None]
    sine_per_angle = 0.5 * np.sinc(half_angle / np.pi)  # has no 0 / 0 where there is no turn
    return np.concatenate([vector * sine_per_angle, np.cos(half_angle)], axis=1)


def to_rotation_vector(quaternion: np.ndarray) -> np.ndarray:
    """Return the axis times the angle, in radians, of the shorter way round."""
    axis = quaternion[:, :3]
    cosine = quaternion[:, 3]
    sine = np.maximum(lengths(axis), 1e-300)
    angle = np.copysign(2 * np.arctan2(sine, abs(cosine)), cosine)
    return axis * (angle / sine)[:, None]


def _pairwise_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ni,nj->nij", first, second).reshape(-1, 16)
