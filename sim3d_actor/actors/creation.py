"""Making the entities of new actors."""

import numpy as np

from sim3d_actor.actors import adding
from sim3d_actor.actors.kind_rules import RULES
from sim3d_actor.actors.properties import new_scene
from sim3d_actor.scene import tree
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity


def create(kind: Kind = Kind.ACTOR, name: str | None = None) -> Entity:
    """Return an actor with its kind's defaults, in a scene of its own. `name` must have been checked."""
    entity = Entity()
    if name is not None:
        entity.name = name
    scene = new_scene()
    scene.create(entity, Kind.ACTOR)
    if name is not None:
        scene.table.records[entity.row]["is_named"] = True
    if kind is not Kind.ACTOR:
        become(entity, kind)
    return entity


def become(entity: Entity, kind: Kind) -> None:
    """Turn an actor into one of another kind, with that kind's defaults and parts."""
    scene = entity.home
    rules = RULES[kind]
    scene.table.kind[entity.row] = kind
    tree.number(scene, entity.rows)
    scene.structure_changed()
    if entity.handle is not None:
        entity.handle.__class__ = rules.handle_type
    if rules.prepare:
        rules.prepare(entity)


def add_child(parent: Entity, child: Entity) -> None:
    """Hang a copied or loaded actor under its parent. A wheel replaces the one that came with the vehicle."""
    scene = parent.home
    if child.kind is Kind.WHEEL:
        wheels = tree.children(scene, parent.row, Kind.WHEEL)
        corner = child.home.table.position[child.row, :2] > 0
        is_same_corner = ((scene.table.position[wheels, :2] > 0) == corner).all(axis=1)
        tree.remove(scene, scene.at(wheels[np.flatnonzero(is_same_corner)[:1]]))
    adding.add(scene, child, parent)
