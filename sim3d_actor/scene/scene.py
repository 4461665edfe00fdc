"""A scene: the table, who sits in which row, who wants to hear of changes, and the poses in the world."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.names import free_name
from sim3d_actor.scene.snapshot import PoseSnapshot
from sim3d_actor.scene.table import Table, packed
from sim3d_actor.spatial.poses import Forest, Poses, world_bounds

_MOST_NAMES_SEARCHED = 5000  # for the one nearest to a misspelt name
_ids = itertools.count(1)


class Entity:
    """The engine's record of one actor. It stays the same object when the actor changes row or scene.

    Attributes:
        id: Never changes, and is never used again.
        name: Unique in its scene. It outlives the actor, for events and logs.
        scene: None once it has been removed.
        row: Its row in the scene's table.
        rows: That row as an array of one, for the functions that take many.
        handle: The user's `Actor` for it, once there is one.
    """

    __slots__ = ("handle", "id", "name", "row", "rows", "scene")
    row: int
    rows: np.ndarray

    def __init__(self) -> None:
        self.id = next(_ids)
        self.name = f"actor{self.id}"
        self.scene: Scene | None = None
        self.handle: Any = None

    def __repr__(self) -> str:
        return f"<Entity {self.name!r}>"

    @property
    def removed(self) -> bool:
        """Whether it is in no scene any more."""
        return self.scene is None

    @property
    def home(self) -> Scene:
        """Its scene. Asking a removed entity is an error."""
        if self.scene is None:
            raise Sim3dError(f"actor {self.name!r} was removed, or its world was closed")
        return self.scene

    @property
    def kind(self) -> Kind:
        """What it is."""
        return Kind(self.home.table.kind.item(self.row))


class WrittenMotion(Protocol):
    """Knows how fast written poses move rows, which the table cannot tell."""

    def velocities(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices in `rows` of those that are moved so, and how fast relative to their parents."""
        ...


class Scene:
    """A world has one, and so has a scenario alone. An actor in neither shares one with its relatives.

    Attributes:
        system: The coordinate system of actors that come without one.
        time: In seconds. During a step, it is that of the step's start.
        is_in_gazebo: Whether it is a world's.
        world: The user's `World` for it, if there is one.
        expects_models: Whether it is in a user's own world, where a robot may be spawned later.
        entities: By row, with None in a vacant one.
        events: The last of each kind in the step just run, by entity and kind.
        behaviours: Those that have been added, each with the time at which it was.
        last_numbers: The highest number given so far in each of the numbered kinds.
        structure_version: Changes whenever rows, names or the tree do.
        schedule_version: Changes with that, and whenever trips, visits or mobility do.
        sizes_version: Changes with the structure too, and whenever scales or shapes do.
        has_other_systems: Whether any row may have a coordinate system other than ROS's.
    """

    def __init__(self, blank: np.ndarray, system: int = 0) -> None:
        self.table = Table(blank)
        self.system = system
        self.time = 0.0
        self.is_in_gazebo = False
        self.world: Any = None
        self.expects_models = False
        self.streams: WrittenMotion | None = None

        self.entities: list[Entity | None] = []
        self.by_name: dict[str, Entity] = {}
        self.last_suffixes: dict[str, int] = {}
        self.last_numbers: dict[Kind, int] = {}
        self.events: dict[tuple[Entity, str], Any] = {}
        self.behaviours: dict[Any, float] = {}

        self.watchers: list[tuple[int, set[Entity]]] = []
        self.has_other_systems = bool(system)
        self.has_written_poses = False
        self.has_written_velocities = False
        self.structure_version = 0
        self.schedule_version = 0
        self.sizes_version = 0

        self._vacant: list[int] = []
        self._vacated: list[int] = []
        self._forest: Forest | None = None
        self._has_free_rows: bool | None = None
        self._kinds: int | None = None
        self._has_held_rows: bool | None = None
        self._world_scale: np.ndarray | None = None
        self._snapshot: PoseSnapshot | None = None

    # Finding rows

    def __getitem__(self, name: str) -> Entity:
        if name not in self.by_name:
            raise unknown("actor", name, self.by_name if len(self.by_name) < _MOST_NAMES_SEARCHED else ())
        entity = self.by_name[name]
        if self.is_awaited(entity):
            raise Sim3dError(f"the model {name!r} is not in Gazebo yet")
        return entity

    def is_awaited(self, entity: Entity) -> bool:
        """Tell whether it stands for a model or a link that Gazebo does not have yet."""
        table = self.table
        return table.is_foreign.item(entity.row) and not table.is_present.item(entity.row)

    def at(self, rows: np.ndarray) -> list[Entity]:
        """Return the entities in these rows, leaving out vacant ones."""
        return list(filter(None, map(self.entities.__getitem__, rows.tolist())))

    def in_row(self, row: int) -> Entity:
        """Return the entity in a row that is in use."""
        entity = self.entities[row]
        assert entity is not None
        return entity

    def rows_of(self, entities: Iterable[Entity]) -> np.ndarray:
        """Return the rows of entities, all of which must be in this scene."""
        rows = []
        for entity in entities:
            if entity.scene is not self:
                fate = "was removed" if entity.removed else "is elsewhere"
                raise Sim3dError(f"actor {entity.name!r} {fate}")
            rows.append(entity.row)
        return np.array(rows, dtype=int)

    def own_rows(self) -> np.ndarray:
        """Return the rows of the actors that are present and ours, oldest first."""
        rows = np.flatnonzero(self.table.is_present & ~self.table.is_foreign)
        return rows[np.argsort(self.table.id[rows])]

    def rows_of_kind(self, kinds: Kind) -> np.ndarray:
        """Return the rows of any of these kinds, present or not."""
        return np.flatnonzero(self.table.kind & int(kinds))

    # Giving out rows

    def create(self, entity: Entity, kind: Kind) -> None:
        """Give an entity that is in no scene a row of default values."""
        [row] = self.allocate(1)
        record = self.table.records[row]
        record["id"] = entity.id
        record["kind"] = int(kind)
        if kind is not Kind.ACTOR:
            record["is_foreign"] = kind in Kind.FOREIGN
        record["is_present"] = True
        record["user_data"] = {}
        self.seat(entity, row, entity.name)
        self.structure_changed()
        if self.watchers:
            self.mark_changed(entity.rows, Change.ALL)

    def allocate(self, count: int) -> list[int]:
        """Return blank rows: vacant ones first, and then new ones."""
        if count == 1 and self._vacant:
            return [self._vacant.pop()]
        reused = [self._vacant.pop() for _ in range(min(count, len(self._vacant)))]
        old_size = len(self.table)
        new_size = old_size + count - len(reused)
        if new_size > old_size:
            self.table.resize(new_size)
            self.entities += [None] * (new_size - old_size)
        return [*reused, *range(old_size, new_size)]

    def seat(self, entity: Entity, row: int, wanted_name: str) -> None:
        """Bind an entity to a row. It gets a suffix if its name is taken, unless Gazebo has named it."""
        record = self.table.records[row]
        name = wanted_name
        if not record["is_foreign"]:
            name = free_name(wanted_name, self.by_name, self.last_suffixes)
        record["name"] = name
        self._bind(entity, row, name)

    def rename(self, entity: Entity, name: str) -> None:
        """Give an entity another name, or the nearest that is free."""
        if name != entity.name:
            del self.by_name[entity.name]
            self.seat(entity, entity.row, name)
            self.structure_version += 1
            self.mark_changed(entity.rows, Change.ALL)

    def vacate(self, rows: np.ndarray) -> None:
        """Empty rows. Their entities are then removed."""
        records = self.table.records
        blank = self.table.blank[0]
        for entity in self.at(rows):
            del self.by_name[entity.name]
            self.entities[entity.row] = None
            entity.scene = None
            records[entity.row] = blank
        self._vacated += rows.tolist()
        self.structure_changed()

    def recycle_rows(self) -> None:
        """Let new actors take removed ones' rows. Call it between steps, when nothing holds such a row."""
        if self._vacated:
            self._vacant += self._vacated
            self._vacated.clear()

    def reseat(self, records: np.ndarray, entities: list[Entity | None], size: int) -> None:
        """Replace all rows, and pad them with vacant ones up to `size`."""
        for entity in self.by_name.values():
            entity.scene = None
        self.table.replace(records, size)
        self.entities = [None] * size
        self.by_name = {}
        for row, (kept, name) in enumerate(zip(entities, records["name"], strict=True)):
            if kept is not None:
                self._bind(kept, row, name)
        self._vacant = []
        self._vacated = np.flatnonzero(self.table.kind == 0).tolist()
        self.has_written_poses = self.has_written_velocities = True
        self.structure_changed()

    def _bind(self, entity: Entity, row: int, name: str) -> None:
        self.entities[row] = entity
        self.by_name[name] = entity
        entity.scene = self
        entity.name = name
        entity.row = row
        entity.rows = np.array([row])

    # What has changed

    def watch(self, changes: Change) -> set[Entity]:
        """Return a set that gathers every entity that is added, removed or changed in one of these ways.

        It starts with all that are there. The watcher empties it when it has caught up.
        """
        gathered = set(self.by_name.values())
        self.watchers.append((int(changes), gathered))
        return gathered

    def mark_changed(self, rows: np.ndarray, change: Change) -> None:
        """Tell the watchers that are interested."""
        bits = int(change)
        interested = [gathered for wanted, gathered in self.watchers if wanted & bits]
        if interested:
            entities = self.at(rows)
            for gathered in interested:
                gathered.update(entities)

    def poses_changed(self) -> None:
        """Call it after writing positions or quaternions."""
        self._snapshot = None

    def scales_changed(self) -> None:
        """Call it after writing scales."""
        self.sizes_version += 1
        self._world_scale = None
        self._snapshot = None

    def schedule_changed(self) -> None:
        """Call it after writing trips, visits, clocks, designs or mobility."""
        self.schedule_version += 1
        self._has_held_rows = None

    def structure_changed(self) -> None:
        """Call it after adding or removing rows, or changing who moves with whom."""
        self.structure_version += 1
        self._forest = None
        self._kinds = None
        self._has_free_rows = None
        self.schedule_changed()
        self.scales_changed()

    # Derived from the table, when next asked for

    @property
    def has_free_rows(self) -> bool:
        """Whether Gazebo moves any row."""
        if self._has_free_rows is None:
            self._has_free_rows = bool(np.count_nonzero(self.table.is_free))
        return self._has_free_rows

    @property
    def kinds(self) -> int:
        """The union of all rows' kinds."""
        if self._kinds is None:
            self._kinds = int(np.bitwise_or.reduce(self.table.kind))
        return self._kinds

    def systems_of(self, rows: np.ndarray) -> np.ndarray | int:
        """Return the rows' coordinate systems, or just 0 while no row has ever had another."""
        return self.table.coordinate_system[rows] if self.has_other_systems else 0

    @property
    def has_held_rows(self) -> bool:
        """Whether any row may refuse a written pose, being static or on a trip."""
        if self._has_held_rows is None:
            table = self.table
            self._has_held_rows = bool(
                np.count_nonzero(table.is_static) or np.count_nonzero(table.is_following)
            )
        return self._has_held_rows

    @property
    def forest(self) -> Forest:
        """The tree of who moves with whom: a free body is a root, whoever its parent is."""
        if self._forest is None:
            self._forest = Forest(np.where(self.table.is_free, -1, self.table.parent))
        return self._forest

    @property
    def world_scale(self) -> np.ndarray:
        """Each row's scale times those of all its ancestors."""
        if self._world_scale is None:
            tree = Forest(self.table.parent)
            with np.errstate(over="ignore"):  # a write that leads to that is about to be refused
                self._world_scale = tree.accumulate(self.table.scale.copy(), np.multiply)
        return self._world_scale

    @property
    def snapshot(self) -> PoseSnapshot:
        """All poses as they are now. It is the same object for as long as nothing moves."""
        if self._snapshot is None:
            table = self.table
            local = Poses(packed(table.position), packed(table.quaternion), self.world_scale)
            self._snapshot = PoseSnapshot(local, self.forest)
        return self._snapshot

    @property
    def poses(self) -> Poses:
        """Every row's pose in the world. It is the same object for as long as nothing moves."""
        return self.snapshot.in_world

    def bounds(self, rows: np.ndarray) -> np.ndarray:
        """Return the boxes (n×2×3), in world axes, around the rows' own shapes."""
        return world_bounds(self.poses.at(rows), self.table.local_bounds[rows])
