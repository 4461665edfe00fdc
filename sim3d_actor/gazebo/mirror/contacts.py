"""Tells the physics engine what each surface is like, and hears from it who begins to touch."""

from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.events.encounter import Encounter
from sim3d_actor.gazebo.backend import messages
from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.scene.scene import Entity
from sim3d_actor.spatial.vectors import dots

CollisionPair = tuple[int, int]


class _Side(NamedTuple):
    entity: Entity
    reports: bool


class Contacts:
    """Our end of the contact hook in plugins/contacts.hh. Collisions are named by Gazebo's ids.

    Attributes:
        found: What has begun and ended in this step. The stepper takes it at the step's end.
    """

    def __init__(self, ecm: Any, events: Any) -> None:
        self.found: list[Encounter] = []
        self._hook = native.Contacts(ecm, events)
        self._sides: dict[int, _Side] = {}
        self._touching: dict[CollisionPair, tuple[Entity, Entity]] = {}

    def describe_ours(self, collision: int, part: Entity, probe: int, is_scripted: bool, family: int) -> None:
        """Describe an actor's collision. `probe` holds its model's pose and velocities.

        Collisions of one `family`, unless that is 0, pass through each other.
        """
        table = part.home.table
        reports = bool(table.hit_event_enabled[part.row])
        self._sides[collision] = _Side(part, reports)
        self._hook.describe(
            collision,
            probe,
            ours=True,
            scripted=is_scripted,
            reports=reports,
            friction=table.friction[part.row],
            restitution=table.restitution[part.row],
            family=family,
        )

    def describe_foreign(self, collision: int, model: Entity, link: int, family: int) -> None:
        """Describe a collision of one of Gazebo's other models."""
        self._sides[collision] = _Side(model, False)
        self._hook.describe(collision, link, family=family)

    def forget(self, collision: int) -> None:
        """Drop a collision that is being removed."""
        self._hook.forget(collision)
        self._sides.pop(collision, None)

    def close(self) -> None:
        """Leave Gazebo's event, which must happen before the server goes."""
        self._hook = None

    def collect(self, time: float, duration: float) -> None:
        """Note what changed in the iteration that began at `time`."""
        began, ended = self._hook.changes()
        if began:
            self._note_new(began, time, duration)
        for pair in ended:
            if pair in self._touching:
                self.found.append(Encounter(time, *self._touching.pop(pair), began=False))

    def _note_new(self, normals: dict[CollisionPair, list[float]], time: float, duration: float) -> None:
        details = self._details({collision for pair in normals for collision in pair})
        for pair, normal in normals.items():
            if all(collision in self._sides for collision in pair):
                entities = self._sides[pair[0]].entity, self._sides[pair[1]].entity
                self._touching[pair] = entities
                contact = details.get(frozenset(pair))
                summary = _summary(contact, np.array(normal), duration) if contact else ()
                self.found.append(Encounter(time, *entities, True, *summary))

    def _details(self, collisions: set[int]) -> dict[frozenset[int], Any]:
        """Return the points and forces of each contact of those collisions that report."""
        details = {}
        for collision in collisions:
            if collision in self._sides and self._sides[collision].reports:
                for contact in messages.Contacts.FromString(self._hook.take(collision)).contact:
                    details[frozenset((contact.collision1.id, contact.collision2.id))] = contact
        return details


def _summary(contact: Any, side: np.ndarray, duration: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the mean point, the mean normal on the same side as `side`, and the impulse along it."""
    points = _as_array(contact.position)
    normals = _as_array(contact.normal)
    forces = _as_array([wrench.body_1_wrench.force for wrench in contact.wrench])
    # The message gives both shapes the same normal and force, whichever of them is named first.
    normal = np.copysign(1, normals @ side) @ normals
    impulse = abs(dots(normals, forces)).sum() * duration
    return points.mean(axis=0), normal / np.linalg.norm(normal), float(impulse)


def _as_array(vectors: Any) -> np.ndarray:
    return np.array([(vector.x, vector.y, vector.z) for vector in vectors])
