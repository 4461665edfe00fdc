"""The queries of driving actors."""

import dataclasses
from array import array
from typing import Any

import numpy as np

import sim3d_actor.msg as msg
from sim3d_actor.actors.kind_rules import handle_of
from sim3d_actor.driving import queries
from sim3d_actor.errors import Sim3dError
from sim3d_actor.ros.messages import packed
from sim3d_actor.ros.services.request_context import Reply, RequestContext
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene


def get_actor_profiles(context: RequestContext, request: Any) -> Reply:
    """Return the profiles of the actors named, or of all."""
    scene = context.scene
    named = [_driving_actor(scene, name) for name in request.names]
    rows = scene.rows_of(named) if named else queries.in_order_of_ids(scene, Kind.ROAD_USER)
    return {"profiles": [_as_message(msg.ActorProfile, profile) for profile in queries.profiles(scene, rows)]}


def get_target_poses(context: RequestContext, request: Any) -> Reply:
    """Return the other actors as the ego sees them."""
    ego = handle_of(_driving_actor(context.scene, request.ego))
    targets = [_as_message(msg.TargetPose, pose) for pose in ego.target_poses()]
    return {"header": context.header(ego.name), "targets": targets}


def _driving_actor(scene: Scene, name: str) -> Entity:
    entity = scene[name]
    if entity.kind not in Kind.DRIVING:
        raise Sim3dError(f"actor {name!r} is not of a driving scenario")
    return entity


def _as_message(message_type: Any, record: Any) -> Any:
    """Return a dataclass as the message that has the same fields, each cast to the type that it has there."""
    message = message_type()
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        blank = getattr(message, field.name)
        if isinstance(blank, np.ndarray):
            value = np.array(value, dtype=float)
        elif isinstance(blank, array):
            value = packed(value, blank.typecode)
        else:
            value = type(blank)(value)
        setattr(message, field.name, value)
    return message
