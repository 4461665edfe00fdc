"""`~/cmd_transforms`. Messages that have piled up are carried out together, which is far quicker."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

import sim3d_actor.msg as msg
from sim3d_actor.actors.transforms import Transform
from sim3d_actor.errors import Sim3dError
from sim3d_actor.ros.messages import packed
from sim3d_actor.ros.services.request_context import RequestContext
from sim3d_actor.ros.services.transforms import apply_transforms


def apply_commands(
    context: RequestContext, messages: Sequence[Any], report: Callable[[Sim3dError], None]
) -> None:
    """Carry out `Transforms` messages in order. A bad one is reported, and hinders no other."""
    for _, alike in groupby(messages, _form):
        _apply_alike(context, list(alike), report)


def _form(message: Any) -> object:
    """Return what is equal for messages that can be joined end to end."""
    needed = 3 * len(message.names)
    lengths = [len(getattr(message, name)) for name in Transform._fields]
    if not needed or not {0, needed}.issuperset(lengths):
        return object()
    return message.coordinate_system, message.teleport, [*map(bool, lengths)]


def _apply_alike(context: RequestContext, messages: list[Any], report: Callable[[Sim3dError], None]) -> None:
    try:
        if len(messages) == 1:
            apply_transforms(context, messages[0])
        else:
            _apply_joined(context, messages)
    except Sim3dError as error:
        if len(messages) == 1:
            report(error)
        else:  # nothing has changed, so look for the bad ones
            half = len(messages) // 2
            _apply_alike(context, messages[:half], report)
            _apply_alike(context, messages[half:], report)


def _apply_joined(context: RequestContext, messages: list[Any]) -> None:
    """Of several poses for one actor, all are checked and the last stays."""
    first = messages[0]
    names = [name for message in messages for name in message.names]
    arrays = {
        field: packed(np.frombuffer(b"".join(getattr(message, field) for message in messages)))
        for field in Transform._fields
    }
    joined = msg.Transforms(
        names=names, coordinate_system=first.coordinate_system, teleport=first.teleport, **arrays
    )
    apply_transforms(context, joined)
    if len(first.translation) or len(first.rotation):  # a stream's rhythm depends on the count of its poses
        scene, rows = context.group(joined.names).locate()
        written, counts = np.unique(rows, return_counts=True)
        scene.table.pose_writes[written] += counts - 1
