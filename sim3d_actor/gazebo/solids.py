"""Models in the physics engine. They have collisions but no visuals, and are named `<actor>::solid<n>`."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sim3d_actor.gazebo.backend.components import ORIGIN, TAG, Column, Components, poses_as_text
from sim3d_actor.gazebo.backend.messages import Collision
from sim3d_actor.gazebo.backend.releases import SDF_VERSION
from sim3d_actor.gazebo.contacts import Contacts
from sim3d_actor.gazebo.geometry import to_geometry
from sim3d_actor.geometry.assets import Assets
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.poses import Poses
from sim3d_actor.scene.scene import Scene

REACH = 1e7  # m from the origin; further out, the collision library aborts the process
# The physics system takes `static` only from a model's SDF.
_STATIC_SDF = f"<sdf version='{SDF_VERSION}'><model name='solid'><static>true</static></model></sdf>".encode()
_serial = itertools.count(1)  # it runs on through a reset, after which the renderer still knows the old names


@dataclass(slots=True)
class Solid:
    model: int
    link: int
    probe: int  # holds its pose in the world, and the velocities of its origin
    scripted: bool
    family: int = 0
    collisions: dict[int, Actor] = field(default_factory=dict)


class Solids:
    """Creates and removes them. Call it only before the physics system's update."""

    def __init__(self, scene: Scene, components: Components, contacts: Contacts, assets: Assets) -> None:
        self._scene, self._components, self._contacts, self._assets = scene, components, contacts, assets
        self._of_part: dict[Actor, tuple[Solid, int]] = {}
        self._teleported: list[int] = []

    def create(self, actors: Sequence[Actor], poses: Poses, scripted: bool, **link: Column) -> list[Solid]:
        """Return solids without collisions. `link` holds further components of their links."""
        components = self._components
        placements = poses_as_text(poses.position, poses.quaternion)
        models = components.create(
            [components.world] * len(actors),
            Name=[f"{actor._name}::solid{next(_serial)}".encode() for actor in actors],
            Pose=placements,
            Static=b"1" if scripted else b"0",
            Model=TAG,
        )
        # No model is told its canonical link. With one, the physics system would update the model's pose at
        # every sub-step, and search all models and links of the world each time.
        links = components.create(models, Name=b"link", Pose=ORIGIN, CanonicalLink=TAG, Link=TAG, **link)
        if scripted:
            components.write("ModelSdf", models, _STATIC_SDF)
            return [Solid(model, link, model, True) for model, link in zip(models, links, strict=True)]
        # Gazebo updates a link's own pose and velocity only while it moves, so they go stale when it stops
        # dead, and stay zero once ros_gz has written that. Those of an entity on the link are always true.
        probes = components.create(links, Pose=ORIGIN, WorldPose=placements)
        return [Solid(*ids, False) for ids in zip(models, links, probes, strict=True)]

    def add_collisions(self, solids: Sequence[Solid], rows: np.ndarray, offsets: Poses) -> None:
        """Give each of `solids` the shape of the matching row, at a pose in the solid's frame."""
        table, geometries = self._scene.table, {}
        scales = map(tuple, offsets.scale.tolist())
        keys = list(zip(table["shape"][rows], scales, table["precise_contacts"][rows], strict=True))
        for shape, scale, precise in set(keys):
            form = shape.primitive(scale) or shape.collision_mesh(precise)
            geometries[shape, scale, precise] = to_geometry(form, scale, self._assets)
        names = [f"collision{index}" for index in range(len(rows))]
        collisions = self._components.create(
            [solid.link for solid in solids],
            Name=[name.encode() for name in names],
            Pose=poses_as_text(offsets.position, offsets.quaternion),
            Geometry=[geometries[key].SerializeToString() for key in keys],
            CollisionElement=[
                Collision(name=name, geometry=geometries[key]).SerializeToString()
                for name, key in zip(names, keys, strict=True)
            ],
            EnableContactSurfaceCustomization=b"1",
            Collision=TAG,
        )
        for solid, collision, part in zip(solids, collisions, self._scene.at(rows), strict=True):
            solid.collisions[collision] = part
            self._of_part[part] = solid, collision
            self.describe(part)

    def describe(self, part: Actor) -> None:
        """Tell the contacts of an actor's surface, if the actor is in the physics engine."""
        if part in self._of_part and not part.removed:
            solid, collision = self._of_part[part]
            self._contacts.describe_ours(collision, part, solid.probe, solid.scripted, solid.family)

    def teleport(self, models: list[int], poses: Sequence[bytes]) -> None:
        self._components.write("WorldPoseCmd", models, poses, urgent=False)
        self._teleported += models

    def remove(self, solids: Sequence[Solid]) -> None:
        """The engine drops a model only after one more step, so each is first put out of the way."""
        models = [solid.model for solid in solids]
        places = [
            f"{i % 300 * 1e4} {i // 300 * 1e4} -5e6 0 0 0".encode()
            for i in range(len(self._teleported), len(self._teleported) + len(models))
        ]
        self.teleport(models, places)
        self._components.remove(models)
        for solid in solids:
            for collision, part in solid.collisions.items():
                self._contacts.forget(collision)
                del self._of_part[part]

    def after_physics(self) -> None:
        # Left alone, Gazebo would obey each pose command a second time.
        if self._teleported:
            self._components.erase("WorldPoseCmd", self._teleported)
            self._teleported = []
