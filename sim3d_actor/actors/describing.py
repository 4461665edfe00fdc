"""An actor's properties as the plain values of a scene file's entry."""

from collections.abc import Iterable
from typing import Any

from sim3d_actor.actors.file_assets import AssetWriter, MeshSummaries
from sim3d_actor.actors.kind_rules import RULES, file_types
from sim3d_actor.actors.property_types import Property
from sim3d_actor.formats.keys import match_key
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity


def saved_kind(entity: Entity) -> Kind:
    """Return the kind that a copy of this actor has, or that it has when it is saved and loaded."""
    file_type = RULES[entity.kind].file_type
    return file_types()[file_type] if file_type else Kind.ACTOR


def state_properties(entity: Entity) -> list[Property[Any]]:
    """Return the properties that together define an actor, apart from its place in the tree."""
    return [field for field in RULES[saved_kind(entity)].properties.values() if field.is_state]


def describe(
    entity: Entity, names: Iterable[str] = (), assets: AssetWriter | None = None
) -> dict[str, object]:
    """Return the properties of these names or, with none, an entry that builds the actor again.

    Without `assets`, a mesh is only summed up.
    """
    assets = assets or MeshSummaries()
    rules = RULES[entity.kind]
    valid = [name for name, field in rules.properties.items() if field.is_data]
    fields = [rules.properties[match_key(name, valid, "property")] for name in names]
    if fields:
        return {field.name: field.to_file(entity, assets) for field in fields}

    fields = [field for field in state_properties(entity) if field.is_data] + [rules.properties["parent"]]
    entry = {field.name: field.to_file(entity, assets) for field in fields}
    if entry["trajectory"] is None:
        del entry["trajectory"]
    return {"type": rules.file_type, **entry} if rules.file_type else entry
