"""Tells the physics engine what each surface is like, and hears from it who begins to touch."""

from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.gazebo.backend.messages import Contacts as ContactsMessage
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.touch import Touch


class _Side(NamedTuple):
    actor: Actor
    reports: bool


class Contacts:
    def __init__(self, ecm: Any, events: Any) -> None:
        self._door = native.Contacts(ecm, events)
        self._sides: dict[int, _Side] = {}
        self._touching: dict[tuple[int, int], tuple[Actor, Actor]] = {}
        self.touches: list[Touch] = []  # the world takes them at the end of each step

    def describe_ours(self, collision: int, part: Actor, probe: int, scripted: bool, family: int) -> None:
        record = part._locate()[0].table[part._row]
        reports = bool(record["hit_event_enabled"])
        self._sides[collision] = _Side(part, reports)
        self._door.describe(
            collision,
            probe,
            probe,
            True,
            scripted,
            reports,
            record["friction"],
            record["restitution"],
            family,
        )

    def describe_foreign(self, collision: int, model: Actor, link: int, family: int) -> None:
        self._sides[collision] = _Side(model, False)
        self._door.describe(collision, link, link, family=family)

    def forget(self, collision: int) -> None:
        self._door.forget(collision)
        self._sides.pop(collision, None)

    def close(self) -> None:
        """Leave Gazebo's event, which must happen before the server goes."""
        self._door = None

    def collect(self, time: float, duration: float) -> None:
        """Note what changed in the physics step that began at `time`."""
        began, ended = self._door.changes()
        if began:
            self._note_new(began, time, duration)
        for pair in ended:
            if pair in self._touching:
                self.touches.append(Touch(time, *self._touching.pop(pair), began=False))

    def _note_new(self, pairs: dict[tuple[int, int], list[float]], time: float, duration: float) -> None:
        reporting = {c for pair in pairs for c in pair if c in self._sides and self._sides[c].reports}
        details = {}
        for collision in reporting:
            for contact in ContactsMessage.FromString(self._door.take(collision)).contact:
                details[frozenset((contact.collision1.id, contact.collision2.id))] = contact
        for (first, second), normal in pairs.items():
            if first in self._sides and second in self._sides:
                actors = self._touching[first, second] = self._sides[first].actor, self._sides[second].actor
                contact = details.get(frozenset((first, second)))
                summary = _summary(contact, np.array(normal), duration) if contact else ()
                self.touches.append(Touch(time, *actors, True, *summary))


def _summary(contact: Any, side: np.ndarray, duration: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the mean point, the mean normal on the same side as `side`, and the impulse along it."""
    vectors = contact.position, contact.normal, [wrench.body_1_wrench.force for wrench in contact.wrench]
    points, normals, forces = (np.array([(v.x, v.y, v.z) for v in column]) for column in vectors)
    # The message gives both shapes the same normal and force, whichever of them is named first.
    normal = np.copysign(1, normals @ side) @ normals
    impulse = abs(np.einsum("ij,ij->i", normals, forces)).sum() * duration
    return points.mean(axis=0), normal / np.linalg.norm(normal), float(impulse)
