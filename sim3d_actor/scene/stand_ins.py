"""Rows that stand for Gazebo's other models and their parts, also before those have been spawned."""

import warnings

from sim3d_actor.errors import Sim3dWarning
from sim3d_actor.scene import tree
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.names import SCOPE
from sim3d_actor.scene.scene import Entity, Scene


def add_stand_in(scene: Scene, entity: Entity, name: str, kind: Kind, parent: Entity | None) -> Entity:
    """Let an entity that is in no scene stand for a model, a link or a collision."""
    entity.name = name
    Scene(scene.table.blank).create(entity, kind)
    tree.transplant(entity, scene, parent)
    record = scene.table.records[entity.row]
    record["is_free"] = kind != Kind.COLLISION
    record["overlap_event_enabled"] = True
    record["coordinate_system"] = scene.system
    record["has_own_system"] = record["is_named"] = True
    return entity


def find_or_await(scene: Scene, name: str) -> Entity:
    """Return the actor, model or link of this name. One that may yet be spawned is absent until then."""
    model_name, names_link, _ = name.partition(SCOPE)
    model = scene.by_name.get(model_name)
    if model is None and scene.is_in_gazebo and (names_link or scene.expects_models):
        message = f"there is no {model_name!r} yet; its children appear when Gazebo gets a model of that name"
        warnings.warn(message, Sim3dWarning, stacklevel=2)
        model = add_stand_in(scene, Entity(), model_name, Kind.MODEL, None)
        tree.set_present(scene, model.rows, False)
    if model is None or not scene.is_awaited(model):
        return scene[name]
    return scene.by_name.get(name) or add_stand_in(scene, Entity(), name, Kind.LINK, model)
