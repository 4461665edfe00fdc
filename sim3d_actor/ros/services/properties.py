"""Reading and writing properties: the physical ones as arrays, and any as text."""

from typing import Any

import orjson

import sim3d_actor.msg as msg
from sim3d_actor.actors.building import apply_entry
from sim3d_actor.actors.describing import describe
from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.section import Section
from sim3d_actor.formats.yaml_parser import parse_yaml
from sim3d_actor.ros.services.arrays import read_arrays, values_in
from sim3d_actor.ros.services.request_context import Reply, RequestContext
from sim3d_actor.scene.checkpoint import transaction

_MESSAGE_FIELDS = msg.PhysicalProperties.get_fields_and_field_types().keys() - {"coordinate_system"}
_PHYSICAL = [field for name, field in PROPERTIES.items() if name in _MESSAGE_FIELDS]


def get_physical_properties(context: RequestContext, request: Any) -> Reply:
    """Return the properties that physics uses."""
    arrays = read_arrays(context.group_or_all(request.names), _PHYSICAL, context.system_of(request))
    return {"properties": msg.PhysicalProperties(**arrays)}


def set_physical_properties(context: RequestContext, request: Any) -> Reply:
    """Set those of them whose arrays are not empty."""
    given = request.properties
    context.group(given.names).set(**values_in(given, _PHYSICAL, context.system_of(given)))
    return {}


def get_properties(context: RequestContext, request: Any) -> Reply:
    """Return a JSON mapping for each actor."""
    entities = context.group_or_all(request.names, request.with_children).entities
    return {
        "names": [entity.name for entity in entities],
        "values": [orjson.dumps(describe(entity, request.properties)).decode() for entity in entities],
    }


def set_properties(context: RequestContext, request: Any) -> Reply:
    """Change each actor as one entry of a scene file says."""
    entities = context.group(request.names, request.with_children).entities
    entry = parse_properties(request.properties)
    with transaction(context.scene):
        for entity in entities:
            apply_entry(entity, entry)
    return {"names": [entity.name for entity in entities]}


def parse_properties(text: str) -> Section:
    """Return the mapping in a request's field `properties`, which may be empty."""
    mapping = parse_yaml(text, "properties")
    if mapping is None:
        return Section("properties")
    if not isinstance(mapping, Section):
        raise Sim3dError("properties: must be a mapping, such as {color: red, mass: 2}")
    return mapping
