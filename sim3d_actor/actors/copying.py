"""Copies of actors. They go through the write path, and so obey the same rules as any other change."""

from sim3d_actor.actors import adding, creation
from sim3d_actor.actors.describing import saved_kind, state_properties
from sim3d_actor.actors.writing import write_one
from sim3d_actor.scene import tree
from sim3d_actor.scene.checkpoint import transaction
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.names import SCOPE
from sim3d_actor.scene.scene import Entity


def new_copy(source: Entity, children: bool) -> Entity:
    """Return an actor in no world that is like `source`, with copies of its descendants if asked."""
    scene = source.home
    rows = tree.branch(scene, source.row) if children else source.rows
    originals = scene.at(rows[scene.table.kind[rows] != Kind.COLLISION])
    copies: dict[int, Entity] = {}
    for original in originals:
        copy = creation.create(saved_kind(original), original.name.replace(SCOPE, "."))
        _take_state(copy, original, is_new=True)
        if original is not source:
            creation.add_child(copies[scene.table.parent[original.row]], copy)
        copies[original.row] = copy
    for copy in copies.values():  # a grip within the branch is one between the copies
        holder = copy.home.table.attached_to[copy.row]
        if isinstance(holder, Entity) and holder.scene is scene and holder.row in copies:
            write_one(copy, {"attached_to": copies[holder.row]})
    return copies[source.row]


def copy_into(target: Entity, source: Entity, children: bool) -> None:
    """Give `target` every property of `source` but its name and parent, and if asked, its children."""
    scene = target.home
    adding.refuse_foreign(scene, target.rows)
    model = new_copy(source, children)  # `target` may be among the descendants
    with transaction(scene):
        if model.kind not in (Kind.ACTOR, target.kind):
            creation.become(target, model.kind)
        write_one(target, {"physics": False, "shape": None})
        own_holder = model.home.table.attached_to[model.row]
        is_held_within = isinstance(own_holder, Entity) and own_holder.scene is model.scene
        if is_held_within:  # by a child, which is not in the target's scene yet
            write_one(model, {"attached_to": None})
        _take_state(target, model, is_new=False)
        if children:
            for child in model.home.at(tree.children(model.home, model.row, ~Kind.FOREIGN)):
                creation.add_child(target, child)
            holders = scene.table.attached_to
            holders[holders == model] = target
        if is_held_within:
            write_one(target, {"attached_to": own_holder})


def _take_state(target: Entity, source: Entity, is_new: bool) -> None:
    values = {
        field.name: field.for_copy(source) for field in state_properties(source) if field.name != "name"
    }
    old = source.home.table.records[source.row]
    scene = target.home
    # The copy's clock shows the same time, so it is as far along its trajectory and its timetable.
    scene.table.clock_zero[target.row] = old["clock_zero"] + scene.time - source.home.time
    trajectory = values.pop("trajectory")
    write_one(target, values | {"trajectory": None}, is_new)

    new = scene.table.records[target.row]
    if trajectory is not None:
        new["trip"] = old["trip"]
        new["is_following"] = True
        scene.schedule_changed()
    if not scene.is_in_gazebo:
        new["has_own_system"] = old["has_own_system"]
        new["in_own_axes"] = old["in_own_axes"]
