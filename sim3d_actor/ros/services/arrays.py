"""Messages that hold properties as flat arrays, with one value or three for each name."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.group import Group
from sim3d_actor.actors.property_types import Flag, InSystem, Property, Vector
from sim3d_actor.errors import Sim3dError
from sim3d_actor.ros.messages import packed
from sim3d_actor.ros.services.request_context import Reply
from sim3d_actor.spatial.coordinates import NAMES


def read_arrays(group: Group[Actor], fields: Iterable[Property[Any]], system: int) -> Reply:
    """Return the fields of such a message, with vectors in one coordinate system."""
    scene, rows = group.locate()
    reply: Reply = {"names": scene.table.name[rows].tolist(), "coordinate_system": NAMES[system]}
    for field in fields:
        values = field.read(scene, rows, system) if isinstance(field, Vector) else field.read(scene, rows)
        reply[field.name] = values.tolist() if isinstance(field, Flag) else packed(values)
    return reply


def values_in(message: Any, fields: Iterable[Property[Any]], system: int) -> dict[str, object]:
    """Return the arrays that are not empty, as a group takes them."""
    count = len(message.names)
    values: dict[str, object] = {}
    for field in fields:
        flat = getattr(message, field.name)
        if not len(flat):
            continue
        is_vector = isinstance(field, Vector)
        needed = 3 * count if is_vector else count
        if len(flat) != needed:
            raise Sim3dError(f"{field.name} has {len(flat)} values, but {count} names need {needed}")
        array = np.asarray(flat)
        values[field.name] = InSystem(array.reshape(count, 3), system) if is_vector else array
    return values
