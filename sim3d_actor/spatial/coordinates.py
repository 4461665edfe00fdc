"""The coordinate systems, each as a change of axes from ROS's (x forward, y left, z up).

In arrays, a system is its index in `NAMES`. ROS's own is 0.
"""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from sim3d_actor.spatial.vectors import Vector
from sim3d_actor.validation.choices import choice_index

_Matrix = tuple[Vector, Vector, Vector]


class _System(NamedTuple):
    """How the numbers of one coordinate system become ROS's."""

    axes: _Matrix  # takes a position to ROS
    senses: _Matrix  # takes the angles about the three axes to ROS
    angle_unit: float = 1.0  # rad


_SAME = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
_Z_DOWN = ((1, 0, 0), (0, -1, 0), (0, 0, -1))
_Y_RIGHT = ((1, 0, 0), (0, -1, 0), (0, 0, 1))
_Y_UP = ((1, 0, 0), (0, 0, -1), (0, 1, 0))
_Y_DOWN = ((1, 0, 0), (0, 0, 1), (0, -1, 0))

_SYSTEMS = {
    "ROS": _System(_SAME, _SAME),
    "MATLAB": _System(_SAME, _SAME),
    "ISO8855": _System(_SAME, _SAME, angle_unit=math.pi / 180),
    "SAE": _System(_Z_DOWN, _Z_DOWN),
    "AERO": _System(_Z_DOWN, _Z_DOWN),
    "Default": _System(_Y_RIGHT, _Z_DOWN),
    "VRML": _System(_Y_UP, _Y_DOWN),
}
NAMES = tuple(_SYSTEMS)
AXES = np.array([system.axes for system in _SYSTEMS.values()], dtype=float)
_SENSES = np.array([system.senses for system in _SYSTEMS.values()], dtype=float)
_ANGLE_UNITS = np.array([system.angle_unit for system in _SYSTEMS.values()])

WORLD_FRAME = "world"
_SIN_45 = math.sqrt(0.5)
# The TF aliases `<frame>_<suffix>`, each with its rotation from the frame (x, y, z, w).
ALIASES = {
    "iso8855": (0.0, 0.0, 0.0, 1.0),
    "sae": (1.0, 0.0, 0.0, 0.0),
    "aero": (1.0, 0.0, 0.0, 0.0),
    "vrml": (_SIN_45, 0.0, 0.0, _SIN_45),
    "ned": (_SIN_45, _SIN_45, 0.0, 0.0),
}


def system_index(name: object) -> int:
    """Return the place in `NAMES` of a name in any letter case."""
    return choice_index("coordinate system", name, NAMES)


class Quantity(Enum):
    """A kind of three-vector. The kinds differ in how they change from one system to another."""

    LINEAR = 0  # position, velocity, force
    EXTENT = 1  # scale, size: it has axes but no direction
    ANGULAR = 2  # rotation, angular velocity
    TORQUE = 3  # turns as the angles do, but has no angle unit

    def to_ros(self, values: np.ndarray, systems: np.ndarray | int) -> np.ndarray:
        """Convert rows of `values`, given in one system or in one each, to ROS's axes and radians.

        If all are in ROS's already, the result is `values` itself.
        """
        return _convert(_TO_ROS, self, values, systems)

    def from_ros(self, values: np.ndarray, systems: np.ndarray | int) -> np.ndarray:
        """Convert rows of `values` from ROS's axes and radians to one system, or to one each."""
        return _convert(_FROM_ROS, self, values, systems)


# Quantity × system × 3 × 3.
_TO_ROS = np.array([AXES, abs(AXES), _SENSES * _ANGLE_UNITS[:, None, None], _SENSES])
_FROM_ROS = np.linalg.inv(_TO_ROS)


def _convert(
    matrices: np.ndarray, quantity: Quantity, values: np.ndarray, systems: np.ndarray | int
) -> np.ndarray:
    if not (systems if type(systems) is int else np.count_nonzero(systems)):
        return values
    return np.einsum("...ij,...j->...i", matrices[quantity.value][systems], values) + 0.0  # no negative zeros
