"""Everything that Gazebo holds for a scene, and when in an iteration each part is written or read."""

from pathlib import Path

from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.gazebo.bodies import Bodies
from sim3d_actor.gazebo.colliders import Colliders
from sim3d_actor.gazebo.contacts import Contacts
from sim3d_actor.gazebo.foreign import ForeignModels
from sim3d_actor.gazebo.models import Models
from sim3d_actor.gazebo.solids import Solids
from sim3d_actor.gazebo.spawned import SpawnedModels
from sim3d_actor.gazebo.system import System
from sim3d_actor.geometry.assets import Assets
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.roles import roles
from sim3d_actor.scene.scene import Scene


class Mirror:
    def __init__(self, scene: Scene, motion: Motion, system: System, asset_folder: Path) -> None:
        self._scene, self._motion, self._system = scene, motion, system
        self.asset_folder = asset_folder
        self._components, self._assets = system.components, Assets(asset_folder)
        self._changed, self._resurfaced = scene.watch(Change.BODY), scene.watch(Change.SURFACE)
        self._roles = roles(scene)
        self.models = Models(scene, self._components, self._assets)
        self.floor: Actor | None = None
        self.spawned = SpawnedModels(self._components, system.events)
        self._retired: dict[str, Actor] = {}
        self._start_physics()

    def _start_physics(self) -> None:
        scene, components = self._scene, self._components
        self.contacts = Contacts(components.ecm, self._system.events)
        self._solids = Solids(scene, components, self.contacts, self._assets)
        self.foreign = ForeignModels(scene, components, self.contacts, self._retired)
        self.bodies = Bodies(scene, components, self._solids)
        self._colliders = Colliders(scene, components, self._solids, self.foreign)
        self.foreign.scan(native.model_changes(components.ecm)[1])

    @property
    def needs_substeps(self) -> bool:
        """Whether physics has anything to do, or will have in the next step."""
        if len(self.bodies) or len(self.foreign):
            return True
        return bool(self._changed) and bool(self._scene.table["physics"].any())

    def begin_step(self, substeps: int) -> None:
        changed = self._changed.copy()
        self._changed.clear()
        if changed:
            self._roles = roles(self._scene)
        # A collider that turns into part of a body must be gone before the body is made.
        self._colliders.release(changed)
        self.bodies.begin_step(self._motion, self._roles, changed)
        self._colliders.begin_step(self._motion, self._roles, bool(changed), self.floor, substeps)
        while self._resurfaced:
            self._solids.describe(self._resurfaced.pop())

    def before_iteration(self, iteration: int, is_resetting: bool) -> None:
        """Keep track of the models that others spawn, and carry them over our reset."""
        if self.spawned.are_withdrawn and not is_resetting:
            self.spawned.bring_back()
        if created := native.model_changes(self._components.ecm)[0]:
            if self.models.ghosts.has_window:
                self.models.ghosts.turn_back_returners(created, iteration)
            self.spawned.note(created)
        if is_resetting and self.spawned.are_present:
            self._retired |= self.foreign.handles()
            self.spawned.withdraw()

    def before_physics(self, substep: int) -> None:
        self.bodies.before_physics()
        self._colliders.before_physics(substep)

    def after_physics(self, start: float, duration: float) -> None:
        """`duration` is 0 in a paused iteration."""
        self.bodies.after_physics()
        if duration:
            self._solids.after_physics()
            self.contacts.collect(start, duration)
        created, removed = native.model_changes(self._components.ecm)
        if created or removed:
            ours = self._components.our_models
            if not ours.issuperset(created + removed):
                self.foreign.scan(removed)
                self.spawned.forget(removed)
            self.models.lost(removed)
            ours.difference_update(removed)
        self.models.renew(self.models.ghosts.banish_from_window())

    def read_back(self) -> None:
        self.bodies.read_back()
        self.foreign.read_back()

    def after_reset(self) -> None:
        """Gazebo has dropped all our entities, and the scene is back at its start."""
        self._components.after_reset()
        self.models.forget()
        self.spawned.after_reset()
        self.close()
        self._start_physics()

    def close(self) -> None:
        self.contacts.close()
