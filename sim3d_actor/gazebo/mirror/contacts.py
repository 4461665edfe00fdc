"""Tells the physics engine what each surface is like, and hears from it who begins to touch."""

from collections import defaultdict
from typing import Any

import numpy as np

from sim3d_actor.events.encounter import Encounter
from sim3d_actor.events.places import Points, encounters_at
from sim3d_actor.gazebo.backend import messages
from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.gazebo.mirror.scenery_surfaces import ScenerySurface
from sim3d_actor.geometry.true_surface import BodySurface, TrueSurface
from sim3d_actor.scene.scene import Entity
from sim3d_actor.spatial.vectors import Vector

IdPair = tuple[int, int]
PointKey = tuple[float, ...]


class Contacts:
    """Our end of the contact hook in plugins/contacts.hh. Collisions are named by Gazebo's ids.

    Attributes:
        found: What has begun and ended in this step. The stepper takes it at the step's end.
    """

    def __init__(self, ecm: Any, events: Any) -> None:
        self.found: list[Encounter] = []
        self._ecm = ecm
        self._hook = native.Contacts(ecm, events)
        self._owners: dict[int, Entity] = {}  # by collision
        self._by_id: dict[int, Entity] = {}
        self._touching: dict[IdPair, tuple[Entity, Entity]] = {}

    def describe_ours(
        self,
        collision: int,
        part: Entity,
        probe: int,
        is_scripted: bool,
        family: int,
        centre: Vector = (0, 0, 0),
        surface: TrueSurface | BodySurface | None = None,
    ) -> None:
        """Describe an actor's collision. `probe` holds its model's pose and velocities.

        Collisions of one `family`, unless that is 0, pass through each other. `centre` is the middle of
        the shape in the model's frame. A mesh's `surface` tells its true contacts from those at its seams.
        """
        table = part.home.table
        self._owners[collision] = self._by_id[part.id] = part
        self._hook.describe(
            collision,
            part.id,
            probe,
            ours=True,
            scripted=is_scripted,
            reports=bool(table.hit_event_enabled[part.row]),
            friction=table.friction[part.row],
            restitution=table.restitution[part.row],
            family=family,
            centre=centre,
            judge=surface.bears if surface else None,
        )

    def describe_foreign(self, collision: int, model: Entity, family: int) -> None:
        """Describe a collision of one of Gazebo's other models, whose id is `family`."""
        self._owners[collision] = self._by_id[model.id] = model
        if model.home.table.is_static[model.row]:
            judge = ScenerySurface(self._ecm, collision, family).bears
            self._hook.describe(collision, model.id, family, scripted=True, family=family, judge=judge)
        else:  # a link's velocity goes stale when it stops dead, but that of its collision is always true
            self._hook.describe(collision, model.id, collision, family=family)

    def describe_leaving(self, collision: int, probe: int, family: int) -> None:
        """Describe a forgotten collision that lingers. It is nobody's, and passes through `family`."""
        self._hook.describe(collision, 0, probe, family=family)

    def forget(self, collision: int) -> None:
        """Drop a collision that is being removed."""
        self._hook.forget(collision)
        owner = self._owners.pop(collision, None)
        if owner:  # an actor has one collision, and those of a model all go together
            self._by_id.pop(owner.id, None)

    def close(self) -> None:
        """Leave Gazebo's event, which must happen before the server goes."""
        self._hook = None

    def collect(self, time: float, duration: float) -> None:
        """Note what changed in the iteration that began at `time`."""
        points, began, ended, forces = self._hook.changes(duration)
        for pair in began:
            if pair[0] in self._by_id and pair[1] in self._by_id:
                self._touching[pair] = self._by_id[pair[0]], self._by_id[pair[1]]
                if pair not in points:
                    self.found.append(Encounter(time, *self._touching[pair], began=True))
        if points:
            self._note_places(points, set(began), _forces_by_point(forces), time, duration)
        for pair in ended:
            if pair in self._touching:
                self.found.append(Encounter(time, *self._touching.pop(pair), began=False))

    def _note_places(
        self,
        points: dict[IdPair, list[list[float]]],
        began: set[IdPair],
        forces: dict[PointKey, float],
        time: float,
        duration: float,
    ) -> None:
        for pair, rows in points.items():
            if pair in self._touching:
                # Each row has a position, a normal, a closing speed, and whether the place is new.
                values = np.array(rows)
                normals = values[:, 3:6]
                keys = [_key(*row[:6]) for row in rows]
                impulses = np.array([forces.get(key, 0.0) / keys.count(key) for key in keys]) * duration
                touched = Points(values[:, :3], normals, impulses, values[:, 6], values[:, 7] > 0)
                self.found += encounters_at(touched, time, *self._touching[pair], pair in began)


def _forces_by_point(serialized: list[bytes]) -> dict[PointKey, float]:
    """Return the force along the normal at each point of some `gz.msgs.Contacts`."""
    forces = {}
    for message in serialized:
        for contact in messages.Contacts.FromString(message).contact:
            here: dict[PointKey, float] = defaultdict(float)
            for point, normal, wrench in zip(contact.position, contact.normal, contact.wrench, strict=True):
                force = wrench.body_1_wrench.force
                key = _key(point.x, point.y, point.z, normal.x, normal.y, normal.z)
                here[key] += abs(force.x * normal.x + force.y * normal.y + force.z * normal.z)
            forces.update(here)  # both sides may have told of it
    return forces


def _key(x: float, y: float, z: float, *normal: float) -> PointKey:
    """The message gives both shapes the same normal, whichever of them is named first."""
    return x, y, z, *map(abs, normal)
