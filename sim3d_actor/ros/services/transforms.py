"""Reading and writing many poses at once."""

from typing import Any

import sim3d_actor.msg as msg
from sim3d_actor.actors.teleporting import teleport
from sim3d_actor.actors.transforms import TRANSFORM_PROPERTIES
from sim3d_actor.ros.services.arrays import read_arrays, values_in
from sim3d_actor.ros.services.request_context import Reply, RequestContext


def get_transforms(context: RequestContext, request: Any) -> Reply:
    """Return poses relative to the parents."""
    group = context.group_or_all(request.names, request.with_parts)
    arrays = read_arrays(group, TRANSFORM_PROPERTIES, context.system_of(request))
    return {"transforms": msg.Transforms(header=context.header(), **arrays)}


def set_transforms(context: RequestContext, request: Any) -> Reply:
    """Set poses relative to the parents."""
    apply_transforms(context, request.transforms)
    return {}


def apply_transforms(context: RequestContext, transforms: Any) -> None:
    """Carry out a `Transforms` message, from the service or the topic."""
    group = context.group(transforms.names)
    values = values_in(transforms, TRANSFORM_PROPERTIES, context.system_of(transforms))
    if transforms.teleport:
        teleport(*group.locate(), values, is_group=True)
    else:
        group.set(**values)
