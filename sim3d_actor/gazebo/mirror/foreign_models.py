"""Gazebo's other models, such as the user's robot, as read-only rows: model, links and collisions."""

import itertools
import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim3d_actor.actors.properties import Properties
from sim3d_actor.gazebo.backend.bindings import gz_sim, native
from sim3d_actor.gazebo.backend.components import OUR_PREFIX, Components
from sim3d_actor.gazebo.backend.messages import Geometry
from sim3d_actor.gazebo.backend.values import pose_values, poses_as_text, vector_values
from sim3d_actor.gazebo.mirror.contacts import Contacts
from sim3d_actor.gazebo.mirror.geometry_messages import box_to_shape, to_shape
from sim3d_actor.scene import placement, tree
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.names import SCOPE
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.stand_ins import add_stand_in
from sim3d_actor.scene.velocities import Velocities
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import dots, lengths

_STATIC_PER_STEP = 64  # static models seldom move, so in a large world they are looked at in turns
_STRAY = 0.05  # m or rad in a step, beyond twice what a velocity explains, which no physics has done


class ForeignModels:
    """Keeps a row for each of them, and reads their poses and velocities after every step."""

    def __init__(
        self, scene: Scene, components: Components, contacts: Contacts, retired: dict[str, Entity]
    ) -> None:
        """A model or a link that comes back after a reset gets its old entity from `retired`, by its name."""
        self._scene = scene
        self._components = components
        self._contacts = contacts
        self._retired = retired
        self._ids: dict[Entity, int] = {}  # Gazebo's
        self._links: dict[Entity, list[Entity]] = {}  # by model; first is the link that it moves with
        self._unloaded: dict[Entity, Any] = {}  # the geometry of collisions that have no shape yet
        self._static: list[Entity] = []
        self._dynamic: list[Entity] = []
        self._line_up()

    def __len__(self) -> int:
        return len(self._ids)

    def gazebo_id(self, entity: Entity) -> int:
        """Return the id of the model, link or collision that an entity stands for."""
        return self._ids[entity]

    def by_name(self) -> dict[str, Entity]:
        """Return all that stand for something now."""
        return {entity.name: entity for entity in self._ids}

    def scan(self, removed: list[int]) -> None:
        """Match the scene to Gazebo's models, leaving out those about to be `removed`."""
        components = self._components
        theirs = set(gz_sim.World(components.world).models(components.ecm)) - components.our_models
        names = {model: gz_sim.Model(model).name(components.ecm) for model in sorted(theirs - set(removed))}
        names = {model: name for model, name in names.items() if not name.startswith(OUR_PREFIX)}
        self._drop_all_but(names)
        known = set(self._ids.values())
        self._add({model: name for model, name in names.items() if model not in known})
        self._line_up()

    def load_scenery(self) -> None:
        """Read the mesh files of static models, which only events and clicks need."""
        if self._unloaded:
            self._load(list(self._unloaded))

    def teleports(self, motion: Motion) -> tuple[list[int], list[bytes]]:
        """Show the models that the user has teleported for this step. Return their ids and poses."""
        models = list(self._links)
        rows = self._scene.rows_of(models)
        is_written = motion.was_written(rows)
        poses = self._scene.poses.at(rows[is_written])
        ids = [self._ids[model] for model in itertools.compress(models, is_written)]
        texts = poses_as_text(poses.position, poses.quaternion)
        # Physics reports no pose that equals the last one it reported, even if a reset has come between.
        self._components.write("Pose", ids, texts)
        return ids, texts

    def read_back(self, seconds: float) -> list[int]:
        """Copy their poses and velocities into the scene, after a step of this length.

        Return the rows that someone has put elsewhere, as with Gazebo's `set_pose`.
        """
        placed: list[int] = []
        if self._static:
            turn = self._static[:_STATIC_PER_STEP]
            self._static = self._static[_STATIC_PER_STEP:] + turn
            for index in np.flatnonzero(self._have_moved(self._scene.rows_of(turn), self._poses(turn))):
                frames = [turn[index], *self._links[turn[index]]]
                self._place(frames)
                placed += [frame.row for frame in frames]
        if self._dynamic:
            placed += self._read_dynamic(seconds)
        return placed

    def _read_dynamic(self, seconds: float) -> list[int]:
        ecm = self._components.ecm
        rows = self._dynamic_rows
        poses = self._poses(self._dynamic)
        numbers: list[float] = []
        for link in self._dynamic_links:
            numbers += vector_values(link.world_linear_velocity(ecm))
            numbers += vector_values(link.world_angular_velocity(ecm))
        # Gazebo stops updating the velocity of a link that stands still.
        velocities = np.reshape(numbers, (-1, 6))[self._carriers] * self._have_moved(rows, poses)[:, None]
        linear, angular = np.hsplit(velocities, 2)
        arms = poses.position - poses.position[self._carriers]
        linear = linear + np.cross(angular, arms)
        placed = rows[self._have_strayed(rows, poses, Velocities(linear, angular), seconds)]
        self._scene.table.linear_velocity[rows] = linear
        self._scene.table.angular_velocity[rows] = angular
        self._store(rows, poses)
        return placed.tolist()

    def _have_strayed(
        self, rows: np.ndarray, now: Poses, velocities: Velocities, seconds: float
    ) -> np.ndarray:
        """Tell which rows have gone much further in a step than their velocities at both its ends explain."""
        table = self._scene.table
        travel = lengths(now.position - table.position[rows])
        angle = 2 * np.arccos(np.minimum(abs(dots(now.quaternion, table.quaternion[rows])), 1))
        if max(travel.max(), angle.max()) < _STRAY:
            return np.zeros(len(rows), dtype=bool)
        travel -= 2 * seconds * np.maximum(lengths(velocities.linear), lengths(table.linear_velocity[rows]))
        angle -= 2 * seconds * np.maximum(lengths(velocities.angular), lengths(table.angular_velocity[rows]))
        return np.maximum(travel, angle) > _STRAY

    def _store(self, rows: np.ndarray, poses: Poses) -> None:
        """Store Gazebo's poses, except where a teleport is waiting for the next step."""
        [taken] = (~self._scene.table.was_teleported[rows]).nonzero()
        placement.store_world(self._scene, rows[taken], poses.at(taken))

    def _line_up(self) -> None:
        """List what moves, links first, each with the index of the link whose velocity it has."""
        is_static = self._scene.table.is_static
        self._static = [model for model in self._links if is_static[model.row]]
        models = [model for model in self._links if not is_static[model.row]]
        links = [link for model in models for link in self._links[model]]
        index_of_link = {link: index for index, link in enumerate(links)}
        self._dynamic = [*links, *models]
        self._dynamic_rows = self._scene.rows_of(self._dynamic)
        self._dynamic_links = [gz_sim.Link(self._ids[link]) for link in links]
        carriers = [*links, *(self._links[model][0] for model in models)]
        self._carriers = np.array([index_of_link[link] for link in carriers], dtype=int)

    def _drop_all_but(self, names: dict[int, str]) -> None:
        scene = self._scene
        tree.remove(scene, [model for model in self._links if self._ids[model] not in names])
        # After a reset the scene holds models that are not yet known here. They wait to be matched by name.
        unknown = [model for model in scene.at(scene.rows_of_kind(Kind.MODEL)) if model not in self._ids]
        missing = [model for model in unknown if model.name not in names.values()]
        tree.set_present(scene, scene.rows_of(missing), False)
        for entity in [entity for entity in self._ids if entity.removed]:
            self._contacts.forget(self._ids.pop(entity))
            self._unloaded.pop(entity, None)
            self._links.pop(entity, None)

    def _add(self, names: dict[int, str]) -> None:
        canonical_links = self._components.read("ModelCanonicalLink", names)
        frames: list[Entity] = []
        collisions: list[Entity] = []
        for model_id, name in names.items():
            model = self._add_model(model_id, name, int(canonical_links.get(model_id, 0)), collisions)
            frames += [model, *self._links[model]]
        self._scene.structure_changed()
        # Collisions are placed within their links, so those must be where Gazebo has them for a moment.
        rows = self._scene.rows_of(frames)
        teleported = rows[self._scene.table.was_teleported[rows]]
        wanted = self._scene.poses.at(teleported)
        placement.store_world(self._scene, rows, self._poses(frames))
        self._place(collisions)
        placement.store_world(self._scene, teleported, wanted)

        serialized = self._components.read("Geometry", map(self.gazebo_id, collisions))
        geometries = {each: Geometry.FromString(serialized[self._ids[each]]) for each in collisions}
        self._unloaded |= geometries
        is_static = self._scene.table.is_static
        self._load(
            [each for each in collisions if not (is_static[each.row] and geometries[each].HasField("mesh"))]
        )

    def _add_model(self, model_id: int, name: str, canonical_link: int, collisions: list[Entity]) -> Entity:
        """Return the model's entity, and append those of its collisions."""
        ecm = self._components.ecm
        gazebo_links = list(_links_below(gz_sim.Model(model_id), ecm))
        is_static = gz_sim.Model(model_id).static(ecm) or not gazebo_links
        model = self._stand_in(model_id, name, Kind.MODEL, None, is_static)
        links = self._links[model] = []
        for scoped_name, gazebo_link in gazebo_links:
            link_id = gazebo_link.entity()
            link = self._stand_in(link_id, model.name + scoped_name, Kind.LINK, model, is_static)
            links.insert(0 if link_id == canonical_link else len(links), link)
            if not is_static:
                gazebo_link.enable_velocity_checks(ecm, True)
            for index, collision in enumerate(gazebo_link.collisions(ecm)):
                self._contacts.describe_foreign(collision, model, family=model_id)
                collision_name = f"{link.name}{SCOPE}{index}"
                collisions.append(self._stand_in(collision, collision_name, Kind.COLLISION, link, is_static))
        self._welcome(model)
        return model

    def _stand_in(
        self, gazebo_id: int, name: str, kind: Kind, parent: Entity | None, is_static: bool
    ) -> Entity:
        """Return the entity that has waited under this name, or else a new one."""
        scene = self._scene
        entity = scene.by_name.get(name)
        if entity is None or entity in self._ids or not scene.table.is_foreign[entity.row]:
            free_name = name if entity is None else f"{name}{SCOPE}{gazebo_id}"
            retired = self._retired.pop(name, None)
            entity = add_stand_in(
                scene, retired if retired and retired.removed else Entity(), free_name, kind, parent
            )
        scene.table.is_static[entity.row] = is_static
        self._ids[entity] = gazebo_id
        return entity

    def _welcome(self, model: Entity) -> None:
        """Let what has waited for a model appear, unless it waits for a link that the model lacks."""
        scene = self._scene
        tree.set_present(scene, model.rows, True)
        for part in scene.at(tree.branch(scene, model.row)):
            if part.removed or part in self._ids or not scene.table.is_foreign[part.row]:
                continue
            orphans = scene.table.name[tree.children(scene, part.row, ~Kind.FOREIGN)]
            if len(orphans):
                listed = ", ".join(map(repr, orphans))
                logging.getLogger(__name__).error("There is no link %r, so %s is left out", part.name, listed)
            tree.remove(scene, [part])

    def _poses(self, entities: list[Entity]) -> Poses:
        # `Link.world_pose` trusts the component WorldPose, which ros_gz sets to zero until the link moves.
        ecm = self._components.ecm
        numbers = np.reshape(
            [pose_values(native.world_pose(ecm, self._ids[each])) for each in entities], (-1, 7)
        )
        return Poses(numbers[:, :3], numbers[:, 3:], np.ones((len(entities), 3)))

    def _place(self, entities: list[Entity]) -> None:
        self._store(self._scene.rows_of(entities), self._poses(entities))

    def _have_moved(self, rows: np.ndarray, now: Poses) -> np.ndarray:
        table = self._scene.table
        has_shifted = (now.position != table.position[rows]).any(axis=1)
        return has_shifted | (now.quaternion != table.quaternion[rows]).any(axis=1)

    def _load(self, collisions: list[Entity]) -> None:
        scene = self._scene
        table = scene.table
        for collision in collisions:
            geometry = self._unloaded.pop(collision)
            shape = to_shape(geometry)
            if shape is None and not table.is_static[collision.row]:
                # With no shape at all, it would wake no actor's collider, and so pass through them.
                link = gz_sim.Link(self._ids[scene.in_row(table.parent[collision.row])])
                shape = box_to_shape(link.compute_axis_aligned_box(self._components.ecm))
                placement.store(scene, collision.rows, np.zeros((1, 3)), np.zeros((1, 3)))
            Properties.shape.write(scene, collision.rows, Properties.shape.parse(shape, None))
            # Every trigger that stands on a ground plane would otherwise report it.
            table.overlap_event_enabled[collision.row] = not geometry.HasField("plane")
            scene.mark_changed(collision.rows, Change.SURFACE)


def _links_below(model: Any, ecm: Any) -> Iterator[tuple[str, Any]]:
    """Yield every link below a model, with its name as `::nested::link`."""
    for link in map(gz_sim.Link, model.links(ecm)):
        yield SCOPE + link.name(ecm), link
    for nested in map(gz_sim.Model, model.models(ecm)):
        for name, link in _links_below(nested, ecm):
            yield SCOPE + nested.name(ecm) + name, link
