"""What the physics engine and the overlap tracker both report."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene.scene import Entity

SAME_SIDE = 0.866  # the cosine of 30°; contacts whose normals are closer than that face the same way


class Encounter(NamedTuple):
    """Two shapes began or ceased to touch or to overlap. Vectors are in the world, in ROS axes."""

    time: float
    first: Entity
    second: Entity
    began: bool
    location: np.ndarray | None = None  # None if neither side asked
    normal: np.ndarray | None = None  # from the second towards the first
    impulse: float = 0.0  # N·s
    closing_speed: float = 0.0  # m/s along the normal
    is_further: bool = False  # it only tells of a new place, and so has no end of its own

    def faces_like(self, other: "Encounter") -> bool:
        """Tell whether another encounter is between the same two, and has about the same normal."""
        if self.normal is None or other.normal is None:
            return False
        if (self.first, self.second) == (other.second, other.first):
            return bool(-self.normal @ other.normal > SAME_SIDE)
        is_same_pair = (self.first, self.second) == (other.first, other.second)
        return is_same_pair and bool(self.normal @ other.normal > SAME_SIDE)
