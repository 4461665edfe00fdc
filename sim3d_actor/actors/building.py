"""Building the actors of a plan, or changing an actor as an entry says."""

from collections.abc import Mapping

import numpy.typing as npt

from sim3d_actor.actors import adding, creation
from sim3d_actor.actors.describing import state_properties
from sim3d_actor.actors.file_assets import AssetReader
from sim3d_actor.actors.geometry_properties import own_mesh
from sim3d_actor.actors.kind_rules import RULES
from sim3d_actor.actors.plans import STRUCTURE_KEYS, PlannedActor, Planner
from sim3d_actor.actors.properties import Properties
from sim3d_actor.actors.property_types import ROS, InSystem
from sim3d_actor.actors.writing import write_one
from sim3d_actor.formats.mesh_arrays import mesh_arrays
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.scene.checkpoint import transaction
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.names import check_name
from sim3d_actor.scene.scene import Entity
from sim3d_actor.validation.paths import PathLike, as_path

_PLANNED_KEYS = {"name", "parent", *STRUCTURE_KEYS}  # the plan has dealt with these


def build(plan: list[PlannedActor], first: Entity | None = None) -> list[Entity]:
    """Return an actor for each in the plan, under its parent. `first` is changed to be the first of them."""
    assets = AssetReader()
    entities: list[Entity] = []
    for planned in plan:
        is_new = bool(entities) or first is None
        with planned.entry.located("name"):
            name = None if planned.name is None else check_name(planned.name)
        entity = creation.create(name=name) if is_new or first is None else first
        if name is not None and not is_new:
            write_one(entity, {"name": name})
        _apply(planned, entity, assets, is_new)
        if planned.back:
            with planned.entry.located():
                creation.add_child(entities[-planned.back], entity)
        entities.append(entity)
    _find_holders(plan, entities)
    return entities


def load_into(entity: Entity, path: PathLike, scale: npt.ArrayLike | None = None) -> None:
    """Make an actor the model in a 3D file, or what was saved. A name that the user has given stays."""
    scene = entity.home
    adding.refuse_foreign(scene, entity.rows)
    root, *parts = Planner().of_file(as_path(path), scale)
    name = None if scene.table.is_named[entity.row] else root.name
    with transaction(scene):
        build([PlannedActor(root.entry.beside({}, "name"), name, loaded=root), *parts], entity)


def apply_entry(entity: Entity, entry: Mapping[str, object]) -> None:
    """Change an actor as an entry of a scene file says. A pose in it is relative to a parent in it.

    After an error some values may have changed, unless the caller has begun a transaction.
    """
    scene = entity.home
    adding.refuse_foreign(scene, entity.rows)
    plan, _ = Planner().of_entries([Section().beside(entry)], entity.kind)
    matched = plan[0].entry
    if "name" not in matched and scene.table.is_named[entity.row]:
        plan[0] = plan[0]._replace(name=None)
    if "parent" in matched:
        with matched.located("parent"):
            write_one(entity, {"parent": Properties.parent.from_file(matched, entity, AssetReader())})
    build(plan, entity)


def add_mesh(entity: Entity, addition: Mesh) -> None:
    """Add triangles, which are in the actor's own axes, to its geometry."""
    present = own_mesh(entity.home, entity.row)
    joined = addition if present is None else Mesh.join([present, addition])
    write_one(entity, {"shape": {"type": "mesh", **joined.arrays}})


def _apply(planned: PlannedActor, entity: Entity, assets: AssetReader, is_new: bool) -> None:
    entry = planned.entry
    if planned.kind not in (Kind.ACTOR, entity.kind):
        with entry.located("type"):
            creation.become(entity, planned.kind)
    if planned.loaded:
        if planned.loaded.is_whole and not is_new:
            _restore_defaults(entity, planned.loaded.entry)
        _apply(planned.loaded, entity, assets, is_new)

    properties = RULES[entity.kind].properties
    values = {}
    for key in entry:
        if key not in _PLANNED_KEYS:
            with entry.located(key):
                values[key] = properties[key].from_file(entry, entity, assets)
    if values:
        with entry.located_by_subject():
            write_one(entity, values, is_new=True)  # the caller undoes what must be undone

    if entry.get("add_mesh") is not None:
        with entry.located("add_mesh"):
            add_mesh(entity, Mesh(**mesh_arrays(entry.section("add_mesh"))))
    if planned.scale is not None and (planned.scale != 1).any():
        with entry.located():
            scale = entity.home.table.scale[entity.row] * planned.scale
            write_one(entity, {"scale": InSystem(scale, ROS)})


def _find_holders(plan: list[PlannedActor], entities: list[Entity]) -> None:
    """Let `attached_to` mean the plan's own actor of that name, which may yet get a suffix in a world."""
    for place, entity in enumerate(entities):
        name = entity.home.table.attached_to[entity.row]
        if isinstance(name, str):
            namesakes = [index for index, planned in enumerate(plan) if planned.name == name]
            if namesakes:  # several, if a file is included more than once
                holder = entities[_nearest(plan, place, namesakes)]
                with plan[place].entry.located():
                    write_one(entity, {"attached_to": holder}, is_new=True)


def _nearest(plan: list[PlannedActor], place: int, candidates: list[int]) -> int:
    """Return the candidate that shares the most ancestors with the actor at `place`."""
    ancestors = _lineage(plan, place)
    return max(candidates, key=lambda candidate: len(ancestors & _lineage(plan, candidate)))


def _lineage(plan: list[PlannedActor], place: int) -> set[int]:
    places = {place}
    while plan[place].back:
        place -= plan[place].back
        places.add(place)
    return places


def _restore_defaults(entity: Entity, entry: Section) -> None:
    """A saved actor's file leaves out the properties that have their defaults."""
    blank = creation.create()
    kept = {"name", "coordinate_system", *entry} - {"physics", "mobility", "trajectory"}
    left_out = [field for field in state_properties(blank) if field.is_data and field.name not in kept]
    with entry.located():
        write_one(entity, {field.name: field.for_copy(blank) for field in left_out})
