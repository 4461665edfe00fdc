"""What the physics engine and the overlap tracker both report."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene.scene import Entity


class Encounter(NamedTuple):
    """Two shapes began or ceased to touch or to overlap. Vectors are in the world, in ROS axes."""

    time: float
    first: Entity
    second: Entity
    began: bool
    location: np.ndarray | None = None  # None if neither side asked
    normal: np.ndarray | None = None  # from the second towards the first
    impulse: float = 0.0  # N·s
