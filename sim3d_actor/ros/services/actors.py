"""Creating, deleting, finding and clicking actors."""

import itertools
from typing import Any

import numpy as np

import sim3d_actor.msg as msg
from sim3d_actor import limits
from sim3d_actor.actors import adding, copying, selecting
from sim3d_actor.actors.appearance_properties import TextureProperty
from sim3d_actor.actors.building import apply_entry
from sim3d_actor.actors.identity_properties import Name, Parent
from sim3d_actor.actors.kind_rules import handle_of
from sim3d_actor.actors.lookup import EVERY_KIND, find_property
from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.keys import fold
from sim3d_actor.formats.section import Section
from sim3d_actor.formats.top_level import parse_document
from sim3d_actor.formats.yaml_parser import parse_yaml
from sim3d_actor.ros.messages import event_message
from sim3d_actor.ros.services.properties import parse_properties
from sim3d_actor.ros.services.request_context import Reply, RequestContext, identities
from sim3d_actor.scene import tree
from sim3d_actor.scene.checkpoint import transaction
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene_file import add_actors, add_scene_file
from sim3d_actor.validation.numbers import check_numbers

# The fields of an ActorSpec that are keys of an entry as they are.
_SPEC_KEYS = [name for name in msg.ActorSpec.get_fields_and_field_types() if name in (*PROPERTIES, "file")]


def create_actors(context: RequestContext, request: Any) -> Reply:
    """Create all of the specs and the scene, or nothing."""
    scene = context.scene
    limits.check("actors", len(scene.by_name) + len(request.actors), limits.ACTORS)
    created: list[Entity] = []
    with transaction(scene):
        for are_copies, specs in itertools.groupby(request.actors, key=lambda spec: bool(spec.copy_of)):
            if are_copies:
                created += [_copy(scene, spec) for spec in specs]
            else:
                top = Section().beside({"actors": [_entry(spec) for spec in specs]})
                created += add_actors(scene, top, may_await=False)
        if request.scene:
            created += add_scene_file(scene, parse_document(request.scene, "scene"))
    return identities(created)


def delete_actors(context: RequestContext, request: Any) -> Reply:
    """Delete actors, and name them with their descendants."""
    scene = context.scene
    group = selecting.select(scene, request.names)
    _, rows = group.locate()
    gone = scene.at(tree.branches(scene, np.unique(rows)))
    adding.remove(scene, group.entities)
    return identities(gone)


def find_actors(context: RequestContext, request: Any) -> Reply:
    """Search a branch or the whole world."""
    scene = context.scene
    group = handle_of(scene[request.root]).branch() if request.root else selecting.everything(scene)
    field = find_property(request.property or "name", EVERY_KIND)
    match = request.match or "exact"
    if request.value:
        value = request.value
        if match.lower() == "exact":
            parsed = parse_yaml(value, "value")
            # A name stays as it was typed, even if it looks like a number.
            is_name = isinstance(field, Name) or (
                isinstance(field, Parent | TextureProperty) and parsed is not None
            )
            value = value.strip() if is_name and not isinstance(parsed, str) else parsed
        group = group.find_by(field.name, value, match)
    return identities(group.entities)


def click(context: RequestContext, request: Any) -> Reply:
    """Click along a ray in ROS axes."""
    event = context.engine.click(_vector("origin", request.origin), _vector("direction", request.direction))
    return {"hit": True, "event": event_message(event, context.frames.world)} if event else {}


def _vector(name: str, message: Any) -> np.ndarray:
    return check_numbers(name, [message.x, message.y, message.z], (3,))


def _copy(scene: Scene, spec: Any) -> Entity:
    copy = copying.new_copy(scene[spec.copy_of], children=True)
    adding.add(scene, copy, scene[spec.parent] if spec.parent else None)
    apply_entry(copy, _entry(spec))
    return copy


def _entry(spec: Any) -> dict[str, object]:
    """Return an ActorSpec as an entry of a scene file."""
    entry = parse_properties(spec.properties) if spec.properties else {}
    given = {name: getattr(spec, name) for name in _SPEC_KEYS if getattr(spec, name)}
    if spec.size and not spec.shape:
        raise Sim3dError(f"actor {spec.name!r} has a size but no shape")
    if spec.shape:
        given["shape"] = {"type": spec.shape, "size": spec.size.tolist() or [1, 1, 1]}
    written = set(map(fold, entry))
    for name, value in given.items():
        if fold(name) in written:
            raise Sim3dError(f"actor {spec.name!r} has {name} both as a field and in properties")
        entry[name] = value
    return entry
