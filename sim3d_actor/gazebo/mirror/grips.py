"""Loads that are welded to links and to free bodies by Gazebo's joints, or towed by scripted actors.

Gazebo makes a joint between links where they are, and undoes one only after one more iteration. So no joint
is ever changed: whenever a grip or one of its sides changes, all our bodies that hang together are made anew.
"""

from dataclasses import replace

import numpy as np

from sim3d_actor.gazebo.backend.bindings import RELEASE, native
from sim3d_actor.gazebo.backend.components import Components
from sim3d_actor.gazebo.backend.values import pose_values
from sim3d_actor.gazebo.mirror.assemblies import join
from sim3d_actor.gazebo.mirror.body_states import BodyStates
from sim3d_actor.gazebo.mirror.contacts import Contacts
from sim3d_actor.gazebo.mirror.foreign_models import ForeignModels
from sim3d_actor.gazebo.mirror.holds import Hold, Holds, family_of
from sim3d_actor.gazebo.mirror.physics_models import PhysicsModel, PhysicsModels
from sim3d_actor.gazebo.mirror.towing import Towing
from sim3d_actor.scene import placement
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.roles import Roles
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import lengths

_SLIP = 1e-7  # m, or of a quaternion: a holder that moves less on its carrier has not moved
_STRAY = 0.05  # m in a step, beyond twice what its velocity explains, when a load is taken to have jumped


class Grips:
    """Keeps the joints equal to `attached_to`. The methods are in the order of a step.

    Attributes:
        towing: The paths of the loads whose holders are scripted.
        failures: What could not be attached, and why. The stepper takes them at the step's end.
    """

    def __init__(
        self, motion: Motion, components: Components, contacts: Contacts, foreign: ForeignModels
    ) -> None:
        self._scene: Scene = motion.scene
        self._motion = motion
        self._components = components
        self._contacts = contacts
        self._foreign = foreign
        self._finder = Holds(self._scene, components, foreign)
        self._holds: dict[Entity, Hold] = {}
        self._former = self._holds  # those of the step before
        self._joints: dict[Entity, int] = {}  # by load
        self._seats: dict[Entity, np.ndarray] = {}  # by load, where its holder was on its carrier
        self._newly_held: set[Entity] = set()
        self._leaving: dict[Entity, PhysicsModel] = {}
        self._lingering: list[int] = []  # their collisions
        self._joined: set[int] = set()  # our models that a joint was made for
        self._spared: list[PhysicsModel] = []  # removed, but for their joints
        self._unjoined: list[PhysicsModel] = []  # those, an iteration later
        self.towing = Towing(motion)
        self.failures = self._finder.failures

    def begin_iteration(self, models: PhysicsModels, is_resetting: bool) -> None:
        """Remove the models that have waited for their joints to go. Before a reset, all joints go."""
        if self._unjoined:
            self._components.spared.difference_update(each.model for each in self._unjoined)
            models.remove(self._unjoined)
            self._unjoined = []
        if is_resetting and self._joints:
            self._components.remove(list(self._joints.values()))
            self._joints.clear()

    def review(self, roles: Roles, has_changed: bool) -> set[Entity]:
        """Return the bodies whose grip has changed since the last step."""
        self._former = former = self._holds
        if has_changed:
            self._holds = self._finder.find(roles)
            self.towing.take({load: hold.holder for load, hold in self._holds.items() if not hold.carrier})
        holds = self._holds
        if not holds and not former:
            return set()
        scene = self._scene
        rows = scene.rows_of(holds)
        regripped = rows[self._motion.pose_written[rows]]
        scene.table.grip[regripped] = np.nan
        stale = set(scene.at(regripped))
        stale.update(load for load in holds.keys() | former.keys() if holds.get(load) != former.get(load))
        for load in self._seats.keys() - stale:
            if abs(self._seat(holds[load]) - self._seats[load]).max() > _SLIP:
                stale.add(load)
        return stale

    def with_assemblies(self, bodies: set[Entity]) -> set[Entity]:
        """Return these bodies and all of ours that hang together with them, or did in the step before."""
        neighbours: dict[Entity, list[Entity]] = {}
        for load, hold in [*self._holds.items(), *self._former.items()]:
            if hold.carrier and not self._is_link(hold.carrier):
                neighbours.setdefault(load, []).append(hold.carrier)
                neighbours.setdefault(hold.carrier, []).append(load)
        found = set(bodies)
        pending = list(bodies & neighbours.keys())
        while pending:
            reached = set(neighbours[pending.pop()]) - found
            found |= reached
            pending += reached
        return found

    def release(self, load: Entity, model: PhysicsModel) -> None:
        """Undo the joint of a body whose model is about to be removed."""
        if model.model in self._joined and not RELEASE.undoes_joints_first:
            self._components.spared.add(model.model)
            self._spared.append(replace(model, collisions={}))
        self._joined.discard(model.model)
        self._seats.pop(load, None)
        if load in self._joints:
            self._components.remove([self._joints.pop(load)])
            self._leaving[load] = model

    def place(self, bodies: list[Entity]) -> None:
        """Put the loads among bodies that are about to be made where their grips are."""
        scene = self._scene
        self._newly_held = set()
        chosen = set(bodies)
        holds = {load: hold for load, hold in self._holds.items() if load in chosen}
        for load, hold in holds.items():
            if hold.holder is not load and np.isnan(scene.table.grip[load.row, 0]):
                self._newly_held.add(load)
                holder = self._frame(hold.holder) if hold.carrier else self._start_of(hold.holder)
                scene.table.grip[load.row] = _numbers(self._frame(load).seen_from(holder))
        for load, hold in holds.items():
            if hold.carrier:
                holder = _pose(self._seat(hold)).placed_in(self._in_physics(hold.carrier))
                placement.store_world(scene, load.rows, _pose(scene.table.grip[load.row]).placed_in(holder))

    def weld(self, models: dict[Entity, PhysicsModel], states: BodyStates) -> None:
        """Join bodies that have just been made. `states` are theirs, and get the velocities that result."""
        scene = self._scene
        if not self._holds and not self._leaving:
            return
        places = {body: index for index, body in enumerate(models)}
        tops: dict[Entity, Entity] = {}
        members: dict[Entity, list[Entity]] = {}  # by the body or the link at the top, which comes first
        for load, hold in self._holds.items():
            if load not in models:
                continue
            models[load].family = hold.family
            if hold.carrier and (hold.carrier in models or self._is_link(hold.carrier)):
                self._add_joint(load, hold, models)
                top = tops[load] = tops.get(hold.carrier, hold.carrier)
                members.setdefault(top, [top]).append(load)
        for top, assembly in members.items():
            if top in models and top not in self._holds:
                collides = not (
                    self._newly_held.isdisjoint(assembly) or self._motion.velocity_written[top.row]
                )
                join(scene, scene.rows_of(assembly), states, [places[each] for each in assembly], collides)
        # A load cannot tumble by itself, and with the same inertia about every axis, none is expected to.
        scene.table.assembly_inertia[scene.rows_of(models.keys() & self._holds.keys())] = np.eye(3)
        for load in self._leaving.keys() & models.keys():
            models[load].family = models[load].family or family_of(scene, self._foreign, load.row)

    def see_off(self, roles: Roles) -> None:
        """Let each released model pass through its successor, be that a body or a collider.

        One that is welded to a robot cannot be parked, and so stays for one more iteration.
        """
        for load, old in self._leaving.items():
            if load.scene is self._scene:
                hold = self._holds.get(load)
                family = hold.family if hold else family_of(self._scene, self._foreign, roles.root[load.row])
                for collision in old.collisions:
                    self._contacts.describe_leaving(collision, old.probe, family)
                self._lingering += old.collisions
        self._leaving.clear()

    def after_physics(self) -> None:
        """Forget the models that have now left."""
        self._leaving.clear()
        self._unjoined += self._spared
        self._spared.clear()
        while self._lingering:
            self._contacts.forget(self._lingering.pop())

    def jumped(self, rows: np.ndarray, states: BodyStates) -> list[int]:
        """Return the loads among all bodies that have gone along with a teleport, given their new states."""
        if not self._holds:
            return []
        is_load = self._scene.table.attached_to[rows].astype(bool)
        before = BodyStates.in_scene(self._scene, rows[is_load])
        after = states.at(is_load)
        explained = 2 * self._motion.sample_time * np.maximum(lengths(before.linear), lengths(after.linear))
        return list(rows[is_load][lengths(after.centre - before.centre) > explained + _STRAY])

    def _add_joint(self, load: Entity, hold: Hold, models: dict[Entity, PhysicsModel]) -> None:
        carrier = hold.carrier
        assert carrier is not None
        link = models[carrier].link if carrier in models else self._foreign.gazebo_id(carrier)
        # Under that link, the joint goes with a removed robot, which would else take the load's link along.
        joint = b"%d %d fixed" % (link, models[load].link)
        [self._joints[load]] = self._components.create([link], DetachableJoint=joint)
        self._joined.update(models[body].model for body in (load, carrier) if body in models)
        if hold.holder is not carrier:
            self._seats[load] = self._seat(hold)

    def _is_link(self, entity: Entity) -> bool:
        return not entity.removed and bool(self._scene.table.is_foreign[entity.row])

    def _seat(self, hold: Hold) -> np.ndarray:
        assert hold.carrier is not None
        return _numbers(self._frame(hold.holder).seen_from(self._frame(hold.carrier)))

    def _frame(self, entity: Entity) -> Poses:
        return _pose(_numbers(self._scene.poses.at(entity.rows)))

    def _start_of(self, scripted: Entity) -> Poses:
        """The scene has already moved it on to the end of the step."""
        return _pose(_numbers(self._motion.sweep(scripted.rows).start))

    def _in_physics(self, carrier: Entity) -> Poses:
        """A robot that has been teleported for this step is moved only after joints are made."""
        if not self._is_link(carrier):
            return self._frame(carrier)
        pose = native.world_pose(self._components.ecm, self._foreign.gazebo_id(carrier))
        return _pose(np.array(pose_values(pose)))


def _numbers(pose: Poses) -> np.ndarray:
    return np.concatenate([pose.position[0], pose.quaternion[0]])


def _pose(numbers: np.ndarray) -> Poses:
    return Poses(numbers[None, :3], numbers[None, 3:], np.ones((1, 3)))
