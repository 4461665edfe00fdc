"""The coordinate systems, each as a change of axes from ROS's (x forward, y left, z up)."""

import math
from enum import Enum

import numpy as np

from sim3d_actor.errors import unknown

_SAME = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
_Z_DOWN = ((1, 0, 0), (0, -1, 0), (0, 0, -1))

# name: matrix that takes a position to ROS, matrix that takes a rotation to ROS, angle unit in rad
_SYSTEMS = {
    "ROS": (_SAME, _SAME, 1.0),
    "MATLAB": (_SAME, _SAME, 1.0),
    "ISO8855": (_SAME, _SAME, math.pi / 180),
    "SAE": (_Z_DOWN, _Z_DOWN, 1.0),
    "AERO": (_Z_DOWN, _Z_DOWN, 1.0),
    "Default": (((1, 0, 0), (0, -1, 0), (0, 0, 1)), _Z_DOWN, 1.0),
    "VRML": (((1, 0, 0), (0, 0, -1), (0, 1, 0)), ((1, 0, 0), (0, 0, 1), (0, -1, 0)), 1.0),
}
NAMES = tuple(_SYSTEMS)
AXES, _SENSES, _UNITS = (np.array(column, dtype=float) for column in zip(*_SYSTEMS.values(), strict=True))

WORLD_FRAME = "world"
# The TF aliases `<frame>_<suffix>`, each with its rotation from the frame (x, y, z, w).
_HALF = math.sqrt(0.5)
ALIASES = {
    "iso8855": (0.0, 0.0, 0.0, 1.0),
    "sae": (1.0, 0.0, 0.0, 0.0),
    "aero": (1.0, 0.0, 0.0, 0.0),
    "vrml": (_HALF, 0.0, 0.0, _HALF),
    "ned": (_HALF, _HALF, 0.0, 0.0),
}


def system_index(name: object) -> int:
    """Return the place in `NAMES` of a name in any letter case."""
    for index, known in enumerate(NAMES):
        if known.lower() == str(name).lower():
            return index
    raise unknown("coordinate system", name, NAMES)


class Quantity(Enum):
    """A kind of three-vector. The kinds differ in how they change from one system to another."""

    LINEAR = 0  # position, velocity, force
    EXTENT = 1  # scale, size: it has axes but no direction
    ANGULAR = 2  # rotation, angular velocity
    TORQUE = 3  # turns as the angles do, but has no angle unit

    def to_ros(self, values: np.ndarray, systems: np.ndarray | int) -> np.ndarray:
        """Convert rows of `values`, given in one system or in one system each."""
        return _apply(_TO_ROS[self.value], values, systems)

    def from_ros(self, values: np.ndarray, systems: np.ndarray | int) -> np.ndarray:
        return _apply(_FROM_ROS[self.value], values, systems)


_TO_ROS = np.array([AXES, abs(AXES), _SENSES * _UNITS[:, None, None], _SENSES])
_FROM_ROS = np.linalg.inv(_TO_ROS)


def _apply(matrices: np.ndarray, values: np.ndarray, systems: np.ndarray | int) -> np.ndarray:
    if not np.count_nonzero(systems):
        return values
    return np.einsum("...ij,...j->...i", matrices[systems], values) + 0.0  # no negative zeros
