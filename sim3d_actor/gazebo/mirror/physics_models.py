"""Our models in the physics engine. They have collisions, no visuals, and names like `<actor>::solid<n>`."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.gazebo.backend.components import ORIGIN, TAG, Components, Values
from sim3d_actor.gazebo.backend.messages import Collision
from sim3d_actor.gazebo.backend.releases import SDF_VERSION
from sim3d_actor.gazebo.backend.values import poses_as_text
from sim3d_actor.gazebo.mirror.collision_files import CollisionFiles
from sim3d_actor.gazebo.mirror.contacts import Contacts
from sim3d_actor.geometry.true_surface import BodySurface, TrueSurface, true_surface
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import Vector, as_vector

REACH = 1e7  # m from the origin; further out, the collision library aborts the process
# Physics takes `static` only from a model's SDF.
_STATIC_SDF = f"<sdf version='{SDF_VERSION}'><model name='solid'><static>true</static></model></sdf>".encode()
_PARKING_ROW = 300  # places, 10 km apart and far underground, for models that are being removed
_serial = itertools.count(1)  # it runs on through a reset, after which the renderer still knows the old names


@dataclass(slots=True)
class PhysicsModel:
    """Gazebo's ids of one such model."""

    model: int
    link: int
    probe: int  # holds its pose in the world, and the velocities of its origin
    is_scripted: bool
    family: int = 0  # the model that it passes through, if any
    collisions: dict[int, Entity] = field(default_factory=dict)


class _Part(NamedTuple):
    """An actor's shape in one such model."""

    owner: PhysicsModel
    collision: int
    centre: Vector  # in the model's frame
    surface: TrueSurface | BodySurface | None


class PhysicsModels:
    """Creates, moves and removes them. That must happen before physics runs in an iteration."""

    def __init__(
        self, scene: Scene, components: Components, contacts: Contacts, files: CollisionFiles
    ) -> None:
        self._scene = scene
        self._components = components
        self._contacts = contacts
        self._files = files
        self._of_part: dict[Entity, _Part] = {}
        self._teleported: list[int] = []

    def create_scripted(self, entities: Sequence[Entity], poses: Poses) -> list[PhysicsModel]:
        """Return static models, as yet without collisions."""
        models, links = self._create(entities, poses, is_static=True)
        self._components.write("ModelSdf", models, _STATIC_SDF)
        return [PhysicsModel(model, link, model, True) for model, link in zip(models, links, strict=True)]

    def create_free(self, entities: Sequence[Entity], poses: Poses, **of_links: Values) -> list[PhysicsModel]:
        """Return models that physics moves, as yet without collisions. Keywords are link components."""
        models, links = self._create(entities, poses, is_static=False, **of_links)
        # Gazebo updates a link's own pose and velocity only while it moves, so they go stale when it stops
        # dead, and stay zero once ros_gz has written that. Those of an entity on the link are always true.
        probes = self._components.create(links, Pose=ORIGIN, WorldPose=poses_as_text(*poses[:2]))
        return [PhysicsModel(*ids, False) for ids in zip(models, links, probes, strict=True)]

    def add_collisions(self, owners: Sequence[PhysicsModel], rows: np.ndarray, offsets: Poses) -> None:
        """Give each of `owners` the shape of the matching row, at a pose in the owner's frame."""
        geometries = self._geometries(rows, offsets.scale)
        names = [f"collision{index}" for index in range(len(rows))]
        elements = [Collision(name=name, geometry=each) for name, each in zip(names, geometries, strict=True)]
        collisions = self._components.create(
            [owner.link for owner in owners],
            Name=[name.encode() for name in names],
            Pose=poses_as_text(offsets.position, offsets.quaternion),
            Geometry=[geometry.SerializeToString() for geometry in geometries],
            CollisionElement=[element.SerializeToString() for element in elements],
            EnableContactSurfaceCustomization=b"1",
            Collision=TAG,
        )
        middles = self._scene.table.local_bounds[rows].mean(axis=1) * offsets.scale
        centres = offsets.position + rotations.rotate(offsets.quaternion, middles)
        for index, part in enumerate(self._scene.at(rows)):
            owner = owners[index]
            surface = self._surface(part, offsets, index, owner.is_scripted)
            owner.collisions[collisions[index]] = part
            self._of_part[part] = _Part(owner, collisions[index], as_vector(centres[index]), surface)
            self.describe(part)

    def describe(self, part: Entity) -> None:
        """Tell the contacts of an actor's surface, if the actor is in the physics engine."""
        if part in self._of_part and part.scene is self._scene:
            owner, collision, centre, surface = self._of_part[part]
            self._contacts.describe_ours(
                collision, part, owner.probe, owner.is_scripted, owner.family, centre, surface
            )

    def teleport(self, models: list[int], poses: Sequence[bytes]) -> None:
        """Put models at poses for this iteration."""
        self._components.write("WorldPoseCmd", models, poses, urgent=False)
        self._teleported += models

    def remove(self, removed: Sequence[PhysicsModel]) -> None:
        """Remove models. The engine drops one only after one more iteration, so each is first parked."""
        models = [each.model for each in removed]
        places = [divmod(len(self._teleported) + index, _PARKING_ROW) for index in range(len(models))]
        self.teleport(models, [f"{x * 1e4} {y * 1e4} -5e6 0 0 0".encode() for y, x in places])
        self._components.remove(models)
        for each in removed:
            for collision, part in each.collisions.items():
                self._contacts.forget(collision)
                del self._of_part[part]

    def after_physics(self) -> None:
        """Take the pose commands back. Left alone, Gazebo would obey each a second time."""
        if self._teleported:
            self._components.erase("WorldPoseCmd", self._teleported)
            self._teleported = []

    def _create(
        self, entities: Sequence[Entity], poses: Poses, is_static: bool, **of_links: Values
    ) -> tuple[list[int], list[int]]:
        components = self._components
        models = components.create(
            [components.world] * len(entities),
            Name=[f"{entity.name}::solid{next(_serial)}".encode() for entity in entities],
            Pose=poses_as_text(poses.position, poses.quaternion),
            Static=b"1" if is_static else b"0",
            Model=TAG,
        )
        # No model is told its canonical link. With one, physics would update the model's pose in every
        # iteration, and search all models and links of the world each time.
        links = components.create(models, Name=b"link", Pose=ORIGIN, CanonicalLink=TAG, Link=TAG, **of_links)
        return models, links

    def _surface(
        self, part: Entity, offsets: Poses, index: int, is_scripted: bool
    ) -> TrueSurface | BodySurface | None:
        """Return what knows the seams of an actor's shape, if that collides as a mesh."""
        table = self._scene.table
        shape = table.shape[part.row]
        scale = as_vector(offsets.scale[index])
        if shape.primitive(scale):
            return None
        mesh = shape.mesh if table.precise_contacts[part.row] else shape.collision_mesh(False)
        surface = true_surface(mesh, scale, is_flush=bool(table.kind[part.row] == Kind.ROAD))
        if is_scripted:
            return surface
        if table.precise_contacts[part.row]:  # a true mesh that a body carries
            return None
        axes = rotations.to_matrix(offsets.quaternion[index, None])[0]
        return BodySurface(surface, offsets.position[index], axes)

    def _geometries(self, rows: np.ndarray, scales: np.ndarray) -> list[Any]:
        """Return a message for each row. Rows that are alike share one."""
        table = self._scene.table
        keys = list(
            zip(table.shape[rows], map(tuple, scales.tolist()), table.precise_contacts[rows], strict=True)
        )
        messages = {}
        for shape, scale, is_precise in set(keys):
            form = shape.primitive(scale) or shape.collision_mesh(is_precise)
            messages[shape, scale, is_precise] = self._files.geometry(shape, form, scale)
        return [messages[key] for key in keys]
