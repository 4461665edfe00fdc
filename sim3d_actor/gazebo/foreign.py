"""Gazebo's other models, such as the user's robot, as read-only actors: model, links and collisions."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim3d_actor.gazebo.backend.bindings import gz_sim, native
from sim3d_actor.gazebo.backend.components import Components, pose_values, vector_values
from sim3d_actor.gazebo.backend.messages import Geometry
from sim3d_actor.gazebo.contacts import Contacts
from sim3d_actor.gazebo.geometry import box_to_shape, to_shape
from sim3d_actor.scene import placement
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.names import SCOPE
from sim3d_actor.scene.poses import Poses
from sim3d_actor.scene.properties import Properties
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.table import FOREIGN_COLLISION, FOREIGN_LINK, FOREIGN_MODEL

OUR_PREFIX = f"sim3d{SCOPE}"  # of helper models, such as the snapshot camera
_STATIC_PER_STEP = 64  # static models seldom move, so in a large world they are looked at in turns


class ForeignModels:
    def __init__(
        self, scene: Scene, components: Components, contacts: Contacts, retired: dict[str, Actor]
    ) -> None:
        """A model or link that comes back after a reset gets its handle from `retired`, by its name."""
        self._retired = retired
        self._scene, self._components, self._contacts = scene, components, contacts
        self._entities: dict[Actor, int] = {}
        self._links: dict[Actor, list[Actor]] = {}  # by model; first is the link that it moves with
        self._unloaded: dict[Actor, Geometry] = {}
        self._line_up()

    def __len__(self) -> int:
        return len(self._entities)

    def entity(self, actor: Actor) -> int:
        return self._entities[actor]

    def handles(self) -> dict[str, Actor]:
        return {actor.name: actor for actor in self._entities}

    def scan(self, removed: list[int]) -> None:
        """Match the scene to Gazebo's models, leaving out those about to be `removed`."""
        components = self._components
        theirs = set(gz_sim.World(components.world).models(components.ecm)) - components.our_models
        names = {
            entity: gz_sim.Model(entity).name(components.ecm) for entity in sorted(theirs - set(removed))
        }
        names = {entity: name for entity, name in names.items() if not name.startswith(OUR_PREFIX)}
        self._drop_all_but(names)
        known = set(self._entities.values())
        self._add({entity: name for entity, name in names.items() if entity not in known})
        self._line_up()

    def _line_up(self) -> None:
        """List what moves, links first, each with the index of the link whose velocity it has."""
        self._static = [model for model in self._links if model.mobility == "static"]
        models = [model for model in self._links if model.mobility == "movable"]
        index = {link: i for i, link in enumerate(link for model in models for link in self._links[model])}
        self._dynamic = [*index, *models]
        self._dynamic_rows = self._scene.rows_of(self._dynamic)
        self._dynamic_links = [gz_sim.Link(self._entities[link]) for link in index]
        self._carriers = np.array([*index.values(), *(index[self._links[model][0]] for model in models)], int)

    def load_scenery(self) -> None:
        """Read the mesh files of static models, which only events and clicks need."""
        if self._unloaded:
            self._load(list(self._unloaded))

    def read_back(self) -> None:
        if self._static:
            turn = self._static[:_STATIC_PER_STEP]
            self._static = self._static[_STATIC_PER_STEP:] + turn
            now = self._poses(turn)
            for index in np.flatnonzero(self._has_moved(self._scene.rows_of(turn), now)):
                self._place([turn[index], *self._links[turn[index]]])
        if not self._dynamic:
            return
        ecm, table, rows = self._components.ecm, self._scene.table, self._dynamic_rows
        poses, values = self._poses(self._dynamic), list[float]()
        for link in self._dynamic_links:
            values += vector_values(link.world_linear_velocity(ecm))
            values += vector_values(link.world_angular_velocity(ecm))
        # Gazebo stops updating the velocity of a link that stands still.
        velocities = np.reshape(values, (-1, 6))[self._carriers] * self._has_moved(rows, poses)[:, None]
        linear, angular = velocities[:, :3], velocities[:, 3:]
        table["linear_velocity"][rows] = linear + np.cross(
            angular, poses.position - poses.position[self._carriers]
        )
        table["angular_velocity"][rows] = angular
        placement.store_world(self._scene, rows, poses)

    def _drop_all_but(self, names: dict[int, str]) -> None:
        scene, kept = self._scene, set(names.values())
        scene.remove(model for model in self._links if self._entities[model] not in names)
        # After a reset the scene holds models that are not yet known here. They wait to be matched by name.
        models = scene.at(np.flatnonzero(scene.table["foreign"] == FOREIGN_MODEL))
        missing = [model for model in models if model not in self._entities and model.name not in kept]
        scene.set_present(scene.rows_of(missing), False)
        for actor in [actor for actor in self._entities if actor.removed]:
            self._contacts.forget(self._entities.pop(actor))
            self._unloaded.pop(actor, None)
            self._links.pop(actor, None)

    def _add(self, names: dict[int, str]) -> None:
        ecm, frames, collisions = self._components.ecm, [], []
        canonical = self._components.read("ModelCanonicalLink", names)
        for entity, name in names.items():
            links = list(_links(gz_sim.Model(entity), ecm))
            static = gz_sim.Model(entity).static(ecm) or not links
            model = self._stand_in(entity, name, FOREIGN_MODEL, None, static)
            parts = self._links[model] = []
            for link_name, link in links:
                part = self._stand_in(link.entity(), model.name + link_name, FOREIGN_LINK, model, static)
                parts.insert(0 if link.entity() == int(canonical.get(entity, 0)) else len(parts), part)
                if not static:
                    link.enable_velocity_checks(ecm, True)
                for index, collision in enumerate(link.collisions(ecm)):
                    self._contacts.describe_foreign(collision, model, link.entity(), family=entity)
                    name = f"{part.name}{SCOPE}{index}"
                    collisions.append(self._stand_in(collision, name, FOREIGN_COLLISION, part, static))
            frames += [model, *parts]
            self._welcome(model)
        self._scene.restructured()
        self._place(frames)
        self._place(collisions)
        geometries = self._components.read("Geometry", map(self.entity, collisions))
        new = {collision: Geometry.FromString(geometries[self.entity(collision)]) for collision in collisions}
        self._unloaded |= new
        self._load(
            [c for c, geometry in new.items() if c.mobility == "movable" or not geometry.HasField("mesh")]
        )

    def _welcome(self, model: Actor) -> None:
        """Let what has waited for a model appear, unless it waits for a link that the model lacks."""
        scene = self._scene
        scene.set_present(model._rows, True)
        for part in scene.at(scene.branch(model._row)):
            if part.removed or part in self._entities or not scene.table["foreign"][part._row]:
                continue
            if part.children:
                orphans = ", ".join(repr(child.name) for child in part.children)
                logging.getLogger(__name__).error(
                    "There is no link %r, so %s is left out", part.name, orphans
                )
            scene.remove([part])

    def _stand_in(self, entity: int, name: str, kind: int, parent: Actor | None, static: bool) -> Actor:
        scene = self._scene
        actor = scene.by_name.get(name)
        if actor is None or actor in self._entities or not scene.table["foreign"][actor._row]:
            clash, actor = actor, self._retired.pop(name, None)
            if actor is None or not actor.removed:
                actor = Actor()
            else:
                Scene().create(actor, "model")
            scene.add_foreign(actor, name if clash is None else f"{name}{SCOPE}{entity}", kind, parent)
        scene.table["mobility"][actor._row] = static
        self._entities[actor] = entity
        return actor

    def _poses(self, actors: list[Actor]) -> Poses:
        ecm, entities = self._components.ecm, self._entities
        # `Link.world_pose` trusts the component WorldPose, which ros_gz sets to zero until the link moves.
        values = np.reshape([pose_values(native.world_pose(ecm, entities[a])) for a in actors], (-1, 7))
        return Poses(values[:, :3], values[:, 3:], np.ones((len(actors), 3)))

    def _place(self, actors: list[Actor]) -> None:
        placement.store_world(self._scene, self._scene.rows_of(actors), self._poses(actors))

    def _has_moved(self, rows: np.ndarray, now: Poses) -> np.ndarray:
        table = self._scene.table
        return (now.position != table["position"][rows]).any(1) | (
            now.quaternion != table["quaternion"][rows]
        ).any(1)

    def _load(self, collisions: list[Actor]) -> None:
        scene = self._scene
        for collision in collisions:
            geometry = self._unloaded.pop(collision)
            shape = to_shape(geometry)
            if shape is None and collision.mobility == "movable":
                # With no shape at all, it would wake no actor's collider, and so pass through them.
                link = gz_sim.Link(self._entities[collision.parent])
                shape = box_to_shape(link.compute_axis_aligned_box(self._components.ecm))
                placement.store(scene, collision._rows, np.zeros((1, 3)), np.zeros((1, 3)))
            Properties.shape.write(scene, collision._rows, (shape, False))
            # Every trigger that stands on a ground plane would otherwise report it.
            scene.table["overlap_event_enabled"][collision._row] = not geometry.HasField("plane")
            scene.touch(collision._rows, Change.SURFACE)


def _links(model: Any, ecm: Any) -> Iterator[tuple[str, Any]]:
    """Yield every link below a model, with its name as `::nested::link`."""
    for link in map(gz_sim.Link, model.links(ecm)):
        yield SCOPE + link.name(ecm), link
    for nested in map(gz_sim.Model, model.models(ecm)):
        yield from ((SCOPE + nested.name(ecm) + name, link) for name, link in _links(nested, ecm))
