"""The properties that decide how physics treats an actor, and that rule each other out."""

from typing import Any

import numpy as np

from sim3d_actor.actors.file_assets import AssetReader
from sim3d_actor.actors.kind_rules import Handle, handle_of
from sim3d_actor.actors.property_types import Flag, Object, boxed
from sim3d_actor.actors.useless_values import warn, warn_if_locked_body, warn_if_static
from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.formats.section import Section
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.validation.refusals import refusal


class Physics(Flag):
    """Whether the actor is a free body."""

    def goes_first(self, parsed: np.ndarray) -> bool:
        """Without physics, the actor may get a flat shape in the same write."""
        return not parsed.any()

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Store it, except for actors with precise contacts."""
        is_precise = scene.table.precise_contacts[rows]
        refuse_flat_bodies(self.name, scene.table.shape[rows], parsed & ~is_precise)
        warn(scene, rows[parsed & is_precise], "has precise_contacts, so physics stays off")
        super().write(scene, rows, parsed & ~is_precise)
        warn_if_static(scene, rows, [self.name])
        warn_if_locked_body(scene, rows)


class Lock(Flag):
    """Whether a velocity moves only the actor's surface."""

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Store it."""
        super().write(scene, rows, parsed)
        warn_if_locked_body(scene, rows)


class PreciseContacts(Flag):
    """Whether the actor collides on its true mesh."""

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Store it before the first step, and turn physics and gravity off."""
        table = scene.table
        is_late = table.has_stepped[rows] & (table.precise_contacts[rows] != parsed)
        if is_late.any():
            raise RowError(int(is_late.argmax()), f"{self.name} cannot change after the actor's first step")
        super().write(scene, rows, parsed)
        precise = rows[table.precise_contacts[rows]]
        table.physics[precise] = False
        table.gravity[precise] = False


class AttachedTo(Object[Any]):
    """What holds a free body. A name stands in for it until the actor is in a world that has that name."""

    allowed = "an actor, a link, the name of either, or none"

    def convert(self, value: object) -> Entity | str | None:
        """Return an entity, a name that is yet to be looked up, or None."""
        if isinstance(value, Handle):
            value = value.entity
        if not (value is None or isinstance(value, str | Entity)):
            raise Sim3dError(refusal(self.name, self.allowed, value))
        return value or None

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return handles or names. A holder that has been removed has let go."""
        holders = super().read(scene, rows)
        for index, holder in enumerate(holders):
            if isinstance(holder, Entity):
                holders[index] = None if holder.removed else handle_of(holder)
        return holders

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Store it. The grip is taken at the next step, where both sides then are."""
        table = scene.table
        holders = boxed(np.broadcast_to(parsed, len(rows)).tolist())
        for index, row in enumerate(rows.tolist()):
            try:
                holders[index] = self._checked(scene, row, holders[index])
            except Sim3dError as error:
                raise RowError(index, f"{self.name}: {error}") from None
        table.grip[rows[table.attached_to[rows] != holders]] = np.nan
        super().write(scene, rows, holders)
        if scene.is_in_gazebo:
            idle = rows[holders.astype(bool) & ~table.physics[rows]]
            warn(scene, idle, f"has no physics, so {self.name} does not hold it")

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> str | None:
        """Return the name as it was typed."""
        return None if entry[self.name] is None else entry.text(self.name)

    def _checked(self, scene: Scene, row: int, holder: Entity | str | None) -> Entity | str | None:
        if isinstance(holder, str) and scene.is_in_gazebo:
            is_waiting_already = holder == scene.table.attached_to[row]
            holder = holder if is_waiting_already else scene[holder]
        if not isinstance(holder, Entity):
            return holder
        if holder.home is scene:
            _refuse_cycle(scene, row, holder)
        elif scene.is_in_gazebo:
            raise Sim3dError(f"{holder.name!r} is not in this world")
        return holder


def _refuse_cycle(scene: Scene, row: int, holder: Entity) -> None:
    """Refuse a holder that moves with the actor in `row`, being carried or held by it."""
    table = scene.table
    above = holder.row
    seen = set()
    while above >= 0 and above not in seen:
        if above == row:
            raise Sim3dError(f"{holder.name!r} moves with this actor, so it cannot hold it")
        seen.add(above)
        if table.physics[above]:
            further = table.attached_to[above]
            above = further.row if isinstance(further, Entity) and further.scene is scene else -1
        else:
            above = table.parent[above]


def refuse_flat_bodies(name: str, shapes: np.ndarray, physics: np.ndarray) -> None:
    """Refuse a write of the property `name` that would leave a flat shape with physics."""
    for index in np.flatnonzero(physics).tolist():
        if shapes[index] is not None and shapes[index].is_flat:
            raise RowError(index, f"{name} is refused: a flat shape has no volume, so it cannot have physics")
