"""The table that holds every actor's values, one row each, and the tree among its rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.scene import placement
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.names import free_name
from sim3d_actor.scene.poses import Forest, Poses, check_world_scale, world_bounds
from sim3d_actor.scene.properties import adopt_system
from sim3d_actor.scene.table import BLANK_ROW, FOREIGN_COLLISION, FOREIGN_MODEL

if TYPE_CHECKING:
    from sim3d_actor.scene.actor import Actor


@dataclass(frozen=True)
class Checkpoint:
    table: np.ndarray
    actors: list[Actor | None]
    next_suffix: dict[str, int]


class Scene:
    """A world has one. So has each actor that is in no world yet, shared with its relatives."""

    def __init__(self, world: Any = None, system: int = 0) -> None:
        self.world = world
        self.expects_models = False  # it is in a user's own world, where a robot may be spawned
        self.system = system  # given to actors that come without a coordinate system
        self._storage = np.zeros(1, BLANK_ROW.dtype)
        self._storage[0] = BLANK_ROW[0]
        self.table: np.ndarray = self._storage[:0]
        self.actors: list[Actor | None] = []  # by row
        self.by_name: dict[str, Actor] = {}
        self.events: dict[tuple[Actor, str], Any] = {}  # the last of each kind in the step just run
        self.structure_version = 0
        self._next_suffix: dict[str, int] = {}
        self._vacant: list[int] = []
        self._vacated: list[int] = []
        self.watchers: list[tuple[int, set[Actor]]] = []
        self._forest: Forest | None = None
        self._has_free_rows: bool | None = None
        self._world_scale: np.ndarray | None = None
        self._poses: Poses | None = None

    def __getitem__(self, name: str) -> Actor:
        if name not in self.by_name:
            raise unknown("actor", name, self.by_name if len(self.by_name) < 5000 else ())
        if self.is_awaited(self.by_name[name]):
            raise Sim3dError(f"the model {name!r} is not in Gazebo yet")
        return self.by_name[name]

    def is_awaited(self, actor: Actor) -> bool:
        """Tell whether it stands for a model or link that Gazebo does not have yet."""
        return bool(self.table["foreign"][actor._row] and not self.table["present"][actor._row])

    def at(self, rows: np.ndarray) -> list[Actor]:
        return [actor for row in rows.tolist() if (actor := self.actors[row]) is not None]

    def rows_of(self, actors: Iterable[Actor]) -> np.ndarray:
        actors = list(actors)
        for actor in actors:
            if actor._scene is not self:
                raise Sim3dError(f"actor {actor.name!r} {'was removed' if actor.removed else 'is elsewhere'}")
        return np.array([actor._row for actor in actors], dtype=int)

    def own_rows(self) -> np.ndarray:
        """Return the rows of the actors that are present and ours, oldest first."""
        rows = np.flatnonzero(self.table["present"] & (self.table["foreign"] == 0))
        return rows[np.argsort(self.table["id"][rows])]

    def systems(self, rows: np.ndarray, system: int | None = None) -> np.ndarray | int:
        return self.table["coordinate_system"][rows] if system is None else system

    # What has changed

    def watch(self, changes: Change) -> set[Actor]:
        """Return a set that gathers every actor that is added, removed or changed in one of these ways."""
        self.watchers.append((int(changes), {actor for actor in self.actors if actor}))
        return self.watchers[-1][1]

    def touch(self, rows: np.ndarray, change: Change) -> None:
        bits = int(change)
        for changes, actors in self.watchers:
            if changes & bits:
                actors.update(self.at(rows))

    def moved(self) -> None:
        self._poses = None

    def rescaled(self) -> None:
        self._world_scale = self._poses = None

    def restructured(self) -> None:
        self.structure_version += 1
        self._forest = self._has_free_rows = self._world_scale = self._poses = None

    # Poses

    @property
    def has_free_rows(self) -> bool:
        if self._has_free_rows is None:
            self._has_free_rows = bool(self.table["free"].any())
        return self._has_free_rows

    @property
    def forest(self) -> Forest:
        """The tree of who moves with whom: a free body is a root, whoever its parent is."""
        if self._forest is None:
            self._forest = Forest(np.where(self.table["free"], -1, self.table["parent"]))
        return self._forest

    @property
    def world_scale(self) -> np.ndarray:
        if self._world_scale is None:
            tree = Forest(self.table["parent"])
            with np.errstate(over="ignore"):  # a write that leads to that is about to be refused
                self._world_scale = tree.accumulate(self.table["scale"].copy(), np.multiply)
        return self._world_scale

    @property
    def poses(self) -> Poses:
        """Every row's pose in the world. It is the same object for as long as nothing moves."""
        if self._poses is None:
            table = self.table
            self._poses = self.forest.world_poses(table["position"], table["quaternion"], self.world_scale)
        return self._poses

    def bounds(self, rows: np.ndarray) -> np.ndarray:
        return world_bounds(self.poses.at(rows), self.table["local_bounds"][rows])

    def drive(
        self,
        rows: np.ndarray,
        position: np.ndarray | None,
        angles: np.ndarray,
        *velocities: np.ndarray,
    ) -> None:
        """Move actors along a path, in ROS axes and radians, relative to their parents.

        Unlike a user's write, this is never taken for a teleport. The linear and the angular velocity, if
        given, describe the path in world axes, and so are not integrated again. Free bodies are left alone.
        """
        table = self.table
        if self.has_free_rows and np.count_nonzero(free := table["free"][rows]):
            rows, angles, velocities = rows[~free], angles[~free], tuple(v[~free] for v in velocities)
            position = None if position is None else position[~free]
        placement.store(self, rows, position, angles)
        if velocities:
            placement.scatter(table["linear_velocity"], rows, velocities[0])
            placement.scatter(table["angular_velocity"], rows, velocities[1])
            table["driven"][rows] = True

    # The tree

    def branch(self, row: int) -> np.ndarray:
        """Return `row` and its descendants, depth first."""
        children, rows, pending = self.table["child_rows"], [], [row]
        while pending:
            rows.append(pending.pop())
            pending.extend(reversed(children[rows[-1]]))
        return np.array(rows)

    def branches(self, rows: np.ndarray) -> np.ndarray:
        """Return `rows` and all their descendants, in no particular order."""
        if not any(self.table["child_rows"][rows]):
            return rows
        inside = np.zeros(len(self.table), dtype=bool)
        inside[rows] = True
        return np.flatnonzero(Forest(self.table["parent"]).accumulate(inside, np.logical_or))

    def owner(self, row: int) -> Actor:
        """Return the actor in `row` or, for a part of one of Gazebo's other models, that model."""
        while self.table["foreign"][row] > FOREIGN_MODEL:
            row = self.table["parent"][row]
        return self.at(np.array([row]))[0]

    def set_present(self, rows: np.ndarray, present: bool) -> None:
        """Let whole branches enter or leave. An absent actor keeps its values, but nothing meets it."""
        rows = self.branches(rows)
        rows = rows[self.table["present"][rows] != present]
        self.table["present"][rows] = self.table["arrived"][rows] = present
        self.table["settled"][rows] = False
        self.touch(rows, Change.ALL)

    def create(self, actor: Actor, name: str) -> None:
        """Give a new handle a row of default values."""
        [row] = self._allocate(1)
        record = self.table[row]
        record["id"], record["user_data"] = actor._id, {}
        record["alive"] = record["present"] = True
        self._seat(actor, row, name)
        self.restructured()
        self.touch(actor._rows, Change.ALL)

    def add(self, actor: Actor, parent: Actor | None = None) -> None:
        """Bring a branch here from its own scene. Its pose is then relative to `parent`."""
        source, _ = actor._locate()
        parent_row = -1 if parent is None else int(self.rows_of([parent])[0])
        if source is self:
            return self.reparent(actor._row, parent_row)
        if source.world is not None:
            raise Sim3dError(f"actor {actor.name!r} is in another world; add a copy of it")
        old_rows = source.branch(actor._row)
        limits.check("actors", len(self.by_name) + len(old_rows), limits.ACTORS)
        self._check_depth(source.table["depth"][old_rows], parent_row)
        if (parent_row >= 0 or source.table["depth"][actor._row]) and (source.table["scale"] != 1).any():
            inner = source.world_scale[old_rows] / source.world_scale[actor._row]
            outer = self.world_scale[parent_row] if parent_row >= 0 else 1
            check_world_scale(outer * source.table["scale"][actor._row] * inner)
        source._unlink(actor._row)
        actors, new_rows = source.at(old_rows), self._allocate(len(old_rows))
        new_of_old = dict(zip(old_rows.tolist(), new_rows, strict=True))
        for old, new in new_of_old.items():
            self.table[new] = source.table[old]  # NumPy copies one record ten times faster than a slice
            record = self.table[new]
            record["parent"] = new_of_old.get(record["parent"], -1)
            record["child_rows"] = tuple(new_of_old[child] for child in record["child_rows"])
        source._vacate(old_rows)
        for member, row in zip(actors, new_rows, strict=True):
            self._seat(member, row, member._name)
        rows = np.array(new_rows)
        self._link(rows, parent_row)
        if self.system:
            adopt_system(self, rows[~self.table["system_given"][rows]])
        return self.touch(rows, Change.ALL)

    def add_foreign(self, actor: Actor, name: str, kind: int, parent: Actor | None) -> None:
        """Let a new actor stand for one of Gazebo's other models, or for a part of one."""
        self.add(actor, parent)
        record = self.table[actor._row]
        record["foreign"], record["free"] = kind, kind != FOREIGN_COLLISION
        record["overlap_event_enabled"], record["coordinate_system"] = True, self.system
        self.rename(actor, name)
        self.restructured()

    def reparent(self, row: int, parent_row: int) -> None:
        """Hang a branch elsewhere, leaving it where it is in the world."""
        if self.table["parent"][row] == parent_row:
            return
        rows = self.branch(row)
        if parent_row in rows:
            raise Sim3dError(f"cannot be {self.table['name'][parent_row]!r}: that would make a cycle")
        self._check_depth(self.table["depth"][rows], parent_row)
        pose = self.poses.at(rows[:1])
        self._unlink(row)
        self._link(rows, parent_row)
        self.table["scale"][row] = placement.relative_to_parents(self, rows[:1], pose).scale[0]
        placement.store_world(self, rows[:1], pose)
        self.rescaled()
        self.touch(rows, Change.BODY | Change.FRAME)

    def remove(self, actors: Iterable[Actor]) -> None:
        """Remove whole branches."""
        roots = self.rows_of(actors)
        rows = np.unique(self.branches(roots))
        self.touch(rows, Change.ALL)
        for row in roots[~np.isin(self.table["parent"][roots], rows)].tolist():
            self._unlink(row)
        self._vacate(rows)

    def rename(self, actor: Actor, name: str) -> None:
        if name != actor._name:
            del self.by_name[actor._name]
            self._seat(actor, actor._row, name)
            self.structure_version += 1
            self.touch(actor._rows, Change.ALL)

    def recycle_rows(self) -> None:
        """Let new actors take removed ones' rows. The world calls this between steps."""
        self._vacant += self._vacated
        self._vacated.clear()

    def _allocate(self, count: int) -> list[int]:
        rows = [self._vacant.pop() for _ in range(min(count, len(self._vacant)))]
        used = len(self.table)
        size = used + count - len(rows)
        if size > len(self._storage):
            self._storage = np.concatenate([self._storage, BLANK_ROW.repeat(size)])
        self.table = self._storage[:size]
        self.actors += [None] * (size - used)
        return [*rows, *range(used, size)]

    def _seat(self, actor: Actor, row: int, name: str) -> None:
        if not self.table["foreign"][row]:  # Gazebo has named those
            name = free_name(name, self.by_name, self._next_suffix)
        self.table["name"][row] = name
        self.actors[row] = self.by_name[name] = actor
        actor._bind(self, row, name)

    def _vacate(self, rows: np.ndarray) -> None:
        for actor in self.at(rows):
            del self.by_name[actor._name]
            self.actors[actor._row] = actor._scene = None
            self.table[actor._row] = BLANK_ROW[0]
        self._vacated += rows.tolist()
        self.restructured()

    def _check_depth(self, depths: np.ndarray, parent_row: int) -> None:
        if parent_row >= 0:
            depth = self.table["depth"][parent_row] + 1 + depths.max() - depths[0]
            limits.check("tree depth", int(depth), limits.TREE_DEPTH)

    def _link(self, branch: np.ndarray, parent_row: int) -> None:
        table, row = self.table, int(branch[0])
        table["parent"][row] = parent_row
        depth = table["depth"][parent_row] + 1 if parent_row >= 0 else 0
        if shift := depth - table["depth"][row]:
            table["depth"][branch] += shift
        if parent_row >= 0:
            table["child_rows"][parent_row] += (row,)
            if table["present"][parent_row] != table["present"][row]:
                self.set_present(branch, table["present"][parent_row])
        self.restructured()

    def _unlink(self, row: int) -> None:
        if (parent_row := self.table["parent"][row]) >= 0:
            children = self.table["child_rows"]
            index = children[parent_row].index(row)
            children[parent_row] = children[parent_row][:index] + children[parent_row][index + 1 :]
            self.table["parent"][row] = -1

    # Going back

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.table.copy(), self.actors.copy(), self._next_suffix.copy())

    def restore(self, checkpoint: Checkpoint) -> None:
        """Return to `checkpoint`. Handles of actors removed since then work again."""
        everyone = np.arange(max(len(self.table), len(checkpoint.table)))
        self.touch(everyone[: len(self.table)], Change.ALL)
        for actor in self.by_name.values():
            actor._scene = None
        self._storage = np.concatenate(
            [checkpoint.table, BLANK_ROW.repeat(len(everyone) - len(checkpoint.table))]
        )
        self.table = self._storage[:]
        self.actors = checkpoint.actors + [None] * (len(everyone) - len(checkpoint.table))
        self._next_suffix = checkpoint.next_suffix.copy()
        self._vacant, self._vacated = [], np.flatnonzero(~self.table["alive"]).tolist()
        self.by_name = {}
        for row, (kept, name) in enumerate(zip(self.actors, self.table["name"], strict=True)):
            if kept is not None:
                self.by_name[name] = kept
                kept._bind(self, row, name)
        self.touch(everyone, Change.ALL)
        self.restructured()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo all changes in the block if it raises."""
        checkpoint = self.checkpoint()
        touched = [(actors, actors.copy()) for _, actors in self.watchers]
        try:
            yield
        except BaseException:
            self.restore(checkpoint)
            size = len(checkpoint.table)  # watchers hear of nothing, so their arrays must still fit
            self.table, self.actors = self.table[:size], self.actors[:size]
            self._vacated = [row for row in self._vacated if row < size]
            for actors, before in touched:
                actors &= before
            raise

    @contextmanager
    def edit(self, rows: np.ndarray) -> Iterator[None]:
        """A transaction that copies only these branches, for a block that changes no name and no parent."""
        rows = self.branches(rows)
        before = self.table[rows]
        try:
            yield
        except BaseException:
            self.table[rows] = before
            self.restructured()
            raise
