"""The tree among a scene's rows: walking it, and adding, moving and removing whole branches."""

from collections.abc import Iterable

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene import placement
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.kinds import NUMBERED, Kind
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.velocities import given_velocities
from sim3d_actor.spatial.poses import Forest, check_world_scale

NO_PARENT = -1


def branch(scene: Scene, row: int) -> np.ndarray:
    """Return `row` and its descendants, depth first."""
    children = scene.table.child_rows
    rows = []
    pending = [row]
    while pending:
        rows.append(pending.pop())
        pending.extend(reversed(children[rows[-1]]))
    return np.array(rows)


def branches(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return `rows` and all their descendants, in no particular order."""
    if not any(scene.table.child_rows[rows]):
        return rows
    if len(rows) == 1:
        return branch(scene, rows[0])
    is_inside = np.zeros(len(scene.table), dtype=bool)
    is_inside[rows] = True
    return np.flatnonzero(Forest(scene.table.parent).accumulate(is_inside, np.logical_or))


def children(scene: Scene, row: int, kinds: Kind) -> np.ndarray:
    """Return the rows of those children that are of one of these kinds, oldest first."""
    rows = np.array(scene.table.child_rows[row], dtype=int)
    return rows[scene.table.kind[rows] & int(kinds) != 0]


def root_of(entity: Entity) -> Entity:
    """Return the ancestor that has no parent, which may be the entity itself."""
    scene = entity.home
    row = entity.row
    while scene.table.parent[row] != NO_PARENT:
        row = scene.table.parent[row]
    return scene.in_row(row)


def owner(scene: Scene, row: int) -> Entity:
    """Return the entity in `row` or, for a part of one of Gazebo's other models, that model."""
    table = scene.table
    while table.is_foreign[row] and table.kind[row] != Kind.MODEL:
        row = table.parent[row]
    return scene.in_row(row)


def set_present(scene: Scene, rows: np.ndarray, present: bool) -> None:
    """Let whole branches enter or leave. An absent actor keeps its values, but nothing meets it."""
    table = scene.table
    rows = branches(scene, rows)
    rows = rows[table.is_present[rows] != present]
    table.is_present[rows] = present
    table.just_arrived[rows] = present
    table.has_stepped[rows] = False
    scene.mark_changed(rows, Change.ALL)


def transplant(entity: Entity, scene: Scene, parent: Entity | None) -> np.ndarray:
    """Bring a branch from another scene, and return its new rows. Its pose is then relative to `parent`."""
    source = entity.home
    if source.is_in_gazebo:
        raise Sim3dError(f"actor {entity.name!r} is in another world; add a copy of it")
    parent_row = NO_PARENT if parent is None else int(scene.rows_of([parent])[0])
    old_rows = branch(source, entity.row)
    limits.check("actors", len(scene.by_name) + len(old_rows), limits.ACTORS)
    if parent is not None:
        _check_depth(scene, source.table.depth[old_rows], parent_row)
    _check_scales(source, old_rows, scene, parent_row)

    members = source.at(old_rows)
    new_rows = scene.allocate(len(old_rows))
    _copy_records(source, old_rows.tolist(), scene, new_rows)
    if source.watchers or len(members) < len(source.by_name):
        remove(source, [entity])
    else:  # nobody will look at that scene again, but a group must notice that its members have left
        source.structure_changed()
    for member, row in zip(members, new_rows, strict=True):
        scene.seat(member, row, member.name)

    rows = np.array(new_rows)
    _link(scene, rows, parent_row)
    if source.last_numbers:
        number(scene, rows)
    scene.mark_changed(rows, Change.ALL)
    return rows


def number(scene: Scene, rows: np.ndarray) -> None:
    """Give each of `rows` that is of a numbered kind the scene's next number of that kind."""
    table = scene.table
    for row, kind in zip(rows.tolist(), table.kind[rows].tolist(), strict=True):
        for series in NUMBERED:
            if kind & series.value:
                table.number[row] = scene.last_numbers[series] = scene.last_numbers.get(series, 0) + 1


def reparent(entity: Entity, parent: Entity | None) -> None:
    """Hang a branch elsewhere in its scene, leaving it where it is in the world."""
    scene = entity.home
    table = scene.table
    parent_row = NO_PARENT if parent is None else int(scene.rows_of([parent])[0])
    if table.parent[entity.row] == parent_row:
        return
    rows = branch(scene, entity.row)
    if parent_row in rows:
        raise Sim3dError(f"parent cannot be {table.name[parent_row]!r}: that would make a cycle")
    _check_depth(scene, table.depth[rows], parent_row)

    if table.has_stepped[entity.row]:
        placement.mark_teleported(scene, entity.rows)  # its stored pose changes, which is no move
        if np.isnan(table.carried_velocity[entity.row, 0]):
            table.carried_velocity[entity.rows] = given_velocities(scene, entity.rows)
    pose = scene.poses.at(entity.rows)
    _unlink(scene, entity.row)
    _link(scene, rows, parent_row)
    table.scale[entity.row] = placement.relative_to_parents(scene, entity.rows, pose).scale[0]
    placement.store_world(scene, entity.rows, pose)
    scene.scales_changed()
    stop_coasting(scene, entity.rows)
    scene.mark_changed(rows, Change.BODY | Change.FRAME)


def stop_coasting(scene: Scene, rows: np.ndarray) -> None:
    """Take from those of `rows` that have a parent the velocities that physics has left them."""
    table = scene.table
    held = rows[table.is_coasting[rows] & (table.parent[rows] != NO_PARENT)]
    table.linear_velocity[held] = table.angular_velocity[held] = 0
    table.is_coasting[held] = False


def remove(scene: Scene, entities: Iterable[Entity]) -> None:
    """Remove whole branches."""
    roots = scene.rows_of(entities)
    rows = np.unique(branches(scene, roots))
    scene.mark_changed(rows, Change.ALL)
    keeps_parent = ~np.isin(scene.table.parent[roots], rows)
    for row in roots[keeps_parent].tolist():
        _unlink(scene, row)
    scene.vacate(rows)


def _copy_records(source: Scene, old_rows: list[int], scene: Scene, new_rows: list[int]) -> None:
    new_of_old = dict(zip(old_rows, new_rows, strict=True))
    clock_shift = scene.time - source.time
    for old, new in new_of_old.items():
        scene.table.records[new] = source.table.records[old]  # ten times faster than a slice of one
        record = scene.table.records[new]
        record["parent"] = new_of_old.get(record["parent"], NO_PARENT)
        record["child_rows"] = tuple(new_of_old[child] for child in record["child_rows"])
        record["has_stepped"] = False
        if clock_shift:
            record["clock_zero"] += clock_shift
    scene.has_other_systems |= source.has_other_systems
    scene.has_written_poses = scene.has_written_velocities = True


def _check_depth(scene: Scene, depths: np.ndarray, parent_row: int) -> None:
    if parent_row != NO_PARENT:
        deepest = scene.table.depth[parent_row] + 1 + depths.max() - depths[0]
        limits.check("tree depth", int(deepest), limits.TREE_DEPTH)


def _check_scales(source: Scene, rows: np.ndarray, scene: Scene, parent_row: int) -> None:
    """Refuse a branch whose scales, multiplied by its new ancestors', would pass the limit."""
    top = rows[0]
    keeps_ancestors = parent_row == NO_PARENT and source.table.depth[top] == 0
    if keeps_ancestors or (source.table.scale == 1).all():
        return
    inner = source.world_scale[rows] / source.world_scale[top]
    outer = 1 if parent_row == NO_PARENT else scene.world_scale[parent_row]
    check_world_scale(outer * source.table.scale[top] * inner)


def _link(scene: Scene, rows: np.ndarray, parent_row: int) -> None:
    """Hang the first of `rows`, whose branch they are, under a parent."""
    table = scene.table
    top = int(rows[0])
    table.parent[top] = parent_row
    depth = 0 if parent_row == NO_PARENT else table.depth[parent_row] + 1
    if depth != table.depth[top]:
        table.depth[rows] += depth - table.depth[top]
    if parent_row != NO_PARENT:
        table.child_rows[parent_row] += (top,)
        is_on_time = table.is_present[top] or table.visits[top] is None
        present = bool(table.is_present[parent_row] and is_on_time)
        if present != table.is_present[top]:
            set_present(scene, rows, present)
    scene.structure_changed()


def _unlink(scene: Scene, row: int) -> None:
    table = scene.table
    parent_row = table.parent[row]
    if parent_row != NO_PARENT:
        siblings = table.child_rows[parent_row]
        index = siblings.index(row)
        table.child_rows[parent_row] = siblings[:index] + siblings[index + 1 :]
        table.parent[row] = NO_PARENT
