"""The 4 × 4 matrices with which files place one node in another."""

import numpy as np
import numpy.typing as npt

from sim3d_actor.validation.arrays import frozen

IDENTITY = frozen(np.eye(4))
Y_UP_TO_Z_UP = frozen(np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]))


def affine(linear: np.ndarray, offset: npt.ArrayLike = 0) -> np.ndarray:
    """Return the matrix that takes a point to `linear @ point + offset`, where `linear` is 3 × 3."""
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    matrix[:3, 3] = offset
    return matrix


def scaling(factors: npt.ArrayLike) -> np.ndarray:
    """Return the matrix that stretches by one factor, or by one for each axis."""
    return affine(np.diag(np.broadcast_to(factors, 3)))
