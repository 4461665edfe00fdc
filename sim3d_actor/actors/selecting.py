"""The groups that a world and the node's services work on."""

from collections.abc import Iterable

from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.group import Group
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene


def entity_of(scene: Scene, actor: Actor | str) -> Entity:
    """Return what a handle or a name stands for, which must be in this scene."""
    if isinstance(actor, str):
        return scene[actor]
    if not isinstance(actor, Actor):
        raise Sim3dError(f"expected an actor or a name, not {type(actor).__name__}")
    if actor.entity.home is not scene:
        raise Sim3dError(f"actor {actor.name!r} has not been added to this world")
    return actor.entity


def select(scene: Scene, actors: Actor | str | Iterable[Actor | str]) -> Group[Actor]:
    """Return a group of one actor or many, given as handles or names."""
    listed = [actors] if isinstance(actors, Actor | str) else actors
    return Group([entity_of(scene, actor) for actor in listed])


def own_actors(scene: Scene) -> Group[Actor]:
    """Return every actor that is present, oldest first."""
    return Group(scene.at(scene.own_rows()))


def foreign_models(scene: Scene) -> Group[Actor]:
    """Return Gazebo's other models."""
    rows = scene.rows_of_kind(Kind.MODEL)
    return Group(scene.at(rows[scene.table.is_present[rows]]))


def everything(scene: Scene) -> Group[Actor]:
    """Return the actors, and then Gazebo's other models."""
    return Group([*own_actors(scene).entities, *foreign_models(scene).entities])
