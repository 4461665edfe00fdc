"""Who moves each actor: a script, physics, or one of Gazebo's other models."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene.scene import Scene


class Roles(NamedTuple):
    """One value per row."""

    root: np.ndarray  # the row at the top of what it moves with
    collides: np.ndarray  # it is present, has a shape and has collisions on
    is_dynamic: np.ndarray  # contacts move it: a free body, what one carries, or a part of a robot
    is_riding: np.ndarray  # it is ours, and attached to a model that is not


def find_roles(scene: Scene) -> Roles:
    """Work out the roles as the table has them now."""
    table = scene.table
    root = scene.forest.accumulate(np.arange(len(table)), lambda ancestor, _: ancestor)
    is_riding = table.is_foreign[root] & ~table.is_foreign
    is_dynamic = table.is_free[root] & ~table.is_static[root] & ~is_riding
    collides = table.is_present & table.has_shape & table.collisions
    return Roles(root, collides, is_dynamic, is_riding)
