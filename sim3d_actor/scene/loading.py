"""Building the actors of a plan, and `Actor.load`."""

from typing import Any

import numpy as np

from sim3d_actor.formats.mesh_arrays import mesh_arrays
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.mesh import MESH_ARRAYS
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.plans import Planner, Step
from sim3d_actor.scene.properties import PROPERTIES, in_order
from sim3d_actor.scene.values import STATE, ValueReader, extra_attributes
from sim3d_actor.spatial.coordinates import Quantity, system_index
from sim3d_actor.validation.paths import as_path

_KEYS = PROPERTIES.keys() - {"name", "parent"}


def load_into(actor: Actor, path: Any, scale: Any = None) -> None:
    scene, _ = actor._locate()
    actor._refuse_foreign()
    root, *parts = Planner().of_file(as_path(path), scale)
    name = root.name if actor.name == f"actor{actor.id}" else None
    with scene.transaction():
        build([Step(root.entry.beside({}, "name"), name, loaded=root), *parts], actor)


def build(steps: list[Step], first: Actor | None = None) -> list[Actor]:
    """Return one actor per step, each under its parent. The first step changes `first`, if that is given."""
    reader, actors = ValueReader(), list[Actor]()
    for step in steps:
        actor = Actor() if actors or first is None else first
        if step.name is not None:
            with step.entry.located("name"):
                actor.name = step.name
        _apply(step, actor, reader, is_new=actor is not first)
        if step.back:
            parent = actors[-step.back]
            with step.entry.located():
                parent._locate()[0].add(actor, parent)
        actors.append(actor)
    return actors


def _apply(step: Step, actor: Actor, reader: ValueReader, is_new: bool) -> None:
    if step.loaded:
        if not is_new and step.loaded.is_whole:
            _reset(actor, step.loaded.entry)
        _apply(step.loaded, actor, reader, is_new)
    entry = step.entry
    keys = [field.name for field in in_order({key: entry.flag(key) for key in entry if key in _KEYS})]
    whole_mesh = entry.get("vertices") is not None and entry.get("faces") is not None
    for key in keys:
        with entry.located(key):
            if whole_mesh and key in ("shape", *MESH_ARRAYS):
                if key == "vertices":
                    actor.create_mesh(**{name: entry.get(name) for name in MESH_ARRAYS})
            elif key not in MESH_ARRAYS or entry[key] is not None or actor.shape is not None:
                actor._assign_all({key: reader.read(entry, key, actor)})
    if extras := [key for key in entry if key in extra_attributes(type(actor))]:
        with entry.located(extras[0]):  # together, since one may depend on another
            actor._assign_all({key: reader.read(entry, key, actor) for key in extras})
    if entry.get("add_mesh") is not None:
        with entry.located("add_mesh"):
            actor.add_mesh(**mesh_arrays(entry.section("add_mesh")))
    if np.any(step.scale != 1):
        with entry.located():
            actor.scale *= Quantity.EXTENT.from_ros(step.scale, system_index(actor.coordinate_system))


def _reset(actor: Actor, entry: Section) -> None:
    """A saved actor's file leaves out the properties that have their defaults."""
    blank = Actor()
    left_out = set(STATE) - {"name", "coordinate_system", *entry}
    with entry.located():
        actor._assign_all({name: getattr(blank, name) for name in {*left_out, "physics", "mobility"}})
