"""The flags that decide how physics treats an actor, and that rule each other out."""

import numpy as np

from sim3d_actor.actors.property_types import Flag
from sim3d_actor.actors.useless_values import warn, warn_if_locked_body, warn_if_static
from sim3d_actor.errors import RowError
from sim3d_actor.scene.scene import Scene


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


def refuse_flat_bodies(name: str, shapes: np.ndarray, physics: np.ndarray) -> None:
    """Refuse a write of the property `name` that would leave a flat shape with physics."""
    for index in np.flatnonzero(physics).tolist():
        if shapes[index] is not None and shapes[index].is_flat:
            raise RowError(index, f"{name} is refused: a flat shape has no volume, so it cannot have physics")
