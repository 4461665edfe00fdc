"""Everything that Gazebo holds for a scene, and when in an iteration each part is written or read."""

from collections.abc import Callable
from pathlib import Path

from sim3d_actor import limits
from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.gazebo.mirror.bodies import Bodies
from sim3d_actor.gazebo.mirror.colliders import Colliders
from sim3d_actor.gazebo.mirror.collision_files import CollisionFiles
from sim3d_actor.gazebo.mirror.contacts import Contacts
from sim3d_actor.gazebo.mirror.foreign_models import ForeignModels
from sim3d_actor.gazebo.mirror.grips import Grips
from sim3d_actor.gazebo.mirror.physics_models import PhysicsModels
from sim3d_actor.gazebo.mirror.spawned_models import SpawnedModels
from sim3d_actor.gazebo.mirror.visible_models import VisibleModels
from sim3d_actor.gazebo.server.host import Host
from sim3d_actor.geometry.assets import Assets
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.roles import find_roles
from sim3d_actor.scene.scene import Entity


class Mirror:
    """Calls each part at its moment. The methods are in the order of a step."""

    def __init__(self, motion: Motion, host: Host, asset_folder: Path) -> None:
        self.assets = Assets(asset_folder)
        self.collision_files = CollisionFiles(motion.scene, self.assets)
        self._scene = motion.scene
        self._motion = motion
        self._host = host
        self._components = host.components
        self._changed = self._scene.watch(Change.BODY)
        self._resurfaced = self._scene.watch(Change.SURFACE)
        self._roles = find_roles(self._scene)
        self._retired: dict[str, Entity] = {}
        self.visible = VisibleModels(self._scene, self._components, self.assets)
        self.spawned = SpawnedModels(self._components, host.events)
        self._has_lost_contacts = False
        self._start_physics()

    @property
    def has_physics_to_do(self) -> bool:
        """Whether physics has anything to move, or will have in the next step."""
        if len(self.bodies) or len(self.foreign):
            return True
        return bool(self._changed) and bool(self._scene.table.physics.any())

    def begin_iteration(self, iteration: int, is_resetting: bool) -> None:
        """Keep track of the models that others spawn, and carry them over our reset."""
        self.grips.begin_iteration(self._physics_models, is_resetting)
        if self.spawned.are_withdrawn and not is_resetting:
            self.spawned.bring_back()
        created, _ = native.model_changes(self._components.ecm)
        if created:
            if self.visible.stale.has_window:
                self.visible.stale.turn_back_returners(created, iteration)
            self.spawned.note(created)
        if is_resetting and self.spawned.are_present:
            self._retired |= self.foreign.by_name()
            self.spawned.withdraw()

    def begin_step(self, iterations: int) -> None:
        """Give physics all that has changed in the scene, for a step of this many iterations."""
        changed = self._changed.copy()
        if changed:
            self._changed.clear()
            self._roles = find_roles(self._scene)
        # A collider that turns into part of a body must be gone before the body is made.
        self._colliders.release(changed)
        self.bodies.begin_step(self._motion, self._roles, changed, iterations)
        self._colliders.begin_step(self._roles, bool(changed), iterations)
        # This comes after the bodies, since a load is welded to a robot where that was before.
        if len(self.foreign) and self._motion.pose_written.any():
            self._physics_models.teleport(*self.foreign.teleports(self._motion))
        while self._resurfaced:
            self._physics_models.describe(self._resurfaced.pop())

    def before_physics(self, iteration_in_step: int, seconds: float) -> None:
        """Write what lasts for one iteration of this length."""
        self.bodies.before_physics(iteration_in_step, seconds)
        self._colliders.before_physics(iteration_in_step)

    def after_physics(self, start: float, duration: float) -> None:
        """Take in contacts, and models that have come or gone. `duration` is 0 in a paused iteration."""
        self.bodies.after_physics()
        if duration:
            self._physics_models.after_physics()
            self.contacts.collect(start, duration)
            self._has_lost_contacts |= self._count_contacts() > limits.CONTACTS
        created, removed = native.model_changes(self._components.ecm)
        if created or removed:
            ours = self._components.our_models
            if not ours.issuperset(created + removed):
                self.foreign.scan(removed)
                self.spawned.forget(removed)
            self.visible.lost(removed)
            ours.difference_update(removed)
        self.visible.renew(self.visible.stale.clear_from_window())

    def read_back(self) -> None:
        """Copy what physics has done in the step into the scene."""
        placed = self.bodies.read_back(self._motion.sample_time)
        placed += self.foreign.read_back(self._motion.sample_time)
        if placed:
            self._motion.take_for_jumps(placed)

    def take_failures(self) -> list[str]:
        """Return what has gone wrong in physics since the last call."""
        failures = self.grips.failures.copy()
        self.grips.failures.clear()
        if self.bodies.blown_up:
            names = ", ".join(repr(entity.name) for entity in self.bodies.blown_up)
            self.bodies.blown_up.clear()
            failures.append(f"physics blew up for {names}; it is now off, at the last sound pose")
        if self._has_lost_contacts:
            self._has_lost_contacts = False
            failures.append(
                f"points of contact are over the limit of {limits.CONTACTS:,}, past which Gazebo lets bodies "
                "fall through; remove some bodies, or turn their physics off"
            )
        return failures

    def after_reset(self) -> None:
        """Start anew. Gazebo has dropped all our entities, and the scene is back at its start."""
        self._components.after_reset()
        self.visible.after_reset()
        self.spawned.after_reset()
        self.close()
        self._start_physics()

    def close(self) -> None:
        """Let go of Gazebo, which must happen before the server goes."""
        self.contacts.close()
        self._count_contacts: Callable[[], int] = int  # which lets go of the counter, and gives 0

    def _start_physics(self) -> None:
        scene = self._scene
        components = self._components
        self.contacts = Contacts(components.ecm, self._host.events)
        self._count_contacts = native.contact_counter(self._host.events)
        self._physics_models = PhysicsModels(scene, components, self.contacts, self.collision_files)
        self.foreign = ForeignModels(scene, components, self.contacts, self._retired)
        self.grips: Grips = Grips(self._motion, components, self.contacts, self.foreign)
        self.bodies: Bodies = Bodies(scene, components, self._physics_models, self.grips)
        self._colliders = Colliders(self._motion, components, self._physics_models, self.foreign)
        _, removed = native.model_changes(components.ecm)
        self.foreign.scan(removed)
