"""Free bodies. Each is a solid whose frame is at the centre of mass, with the colliders of all it carries."""

import numpy as np

from sim3d_actor.gazebo.backend.bindings import gz_sim
from sim3d_actor.gazebo.backend.components import (
    Components,
    numerals,
    pose_values,
    poses_as_text,
    rows_as_text,
    vector_values,
    xyz,
)
from sim3d_actor.gazebo.backend.messages import Inertial, Wrench
from sim3d_actor.gazebo.solids import REACH, Solid, Solids
from sim3d_actor.scene import placement, rotations
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.inertia import inertia_per_kilogram
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.poses import Poses
from sim3d_actor.scene.roles import Roles
from sim3d_actor.scene.scene import Scene

# The columns of a body's state are position, quaternion, linear and angular velocity.
_SANE = np.repeat([REACH, 2, 1e6, 1e5], [3, 4, 3, 3])


class Bodies:
    def __init__(self, scene: Scene, components: Components, solids: Solids) -> None:
        self._scene, self._components, self._solids = scene, components, solids
        self._bodies: dict[Actor, Solid] = {}
        self._carrier: dict[Actor, Actor] = {}
        self._carried = self._rows = np.zeros(0, dtype=int)
        self._carried_poses = np.zeros((0, 7))
        self._wrenches: dict[int, bytes] = {}
        self._suspects: list[Actor] = []
        self._commanded: list[int] = []
        self.blown_up: list[Actor] = []  # the world takes them at the end of each step

    def __len__(self) -> int:
        return len(self._bodies)

    def begin_step(self, motion: Motion, roles: Roles, changed: set[Actor]) -> None:
        scene = self._scene
        if len(self._carried):  # a collider cannot move within its body
            moved = (self._local_poses() != self._carried_poses).any(axis=1)
            changed = changed.union(scene.at(self._carried[moved]))
        if changed:
            self._rebuild(roles, changed)
        if not self._bodies:
            return
        rows = self._rows
        if len(set_by_user := rows[motion.written[rows] | motion.pushed[rows]]):
            actors = self._sane(scene.at(set_by_user))
            frames = self._centres(scene.rows_of(actors))
            self._solids.teleport([self._bodies[a].model for a in actors], poses_as_text(*frames[:2]))
            self._push(actors)  # also after a teleport, which would turn the velocity with the body
        self._prepare_loads()

    def _prepare_loads(self) -> None:
        scene, table, rows = self._scene, self._scene.table, self._rows
        force, torque = table["force"][rows], table["torque"][rows]
        twisted = torque.any(axis=1)
        loaded = np.flatnonzero(force.any(axis=1) | twisted)
        self._wrenches = {
            self._bodies[actor].link: Wrench(force=xyz(force[i]), torque=xyz(torque[i])).SerializeToString()
            for i, actor in zip(loaded, scene.at(rows[loaded]), strict=True)
        }
        speed, spin = (
            rotations.lengths(table[name][rows]) for name in ("linear_velocity", "angular_velocity")
        )
        acceleration = rotations.lengths(force) / table["mass"][rows]
        self._suspects = scene.at(rows[twisted | (speed > 1e4) | (acceleration > 1e4) | (spin > 200)])

    def before_physics(self) -> None:
        if self._suspects:  # within one step, these could get far enough to abort the engine
            self._suspects = self._keep_sane(self._suspects, self._states(self._suspects))
        if self._wrenches:  # a force lasts for one physics step
            links, wrenches = list(self._wrenches), list(self._wrenches.values())
            self._components.write("ExternalWorldWrenchCmd", links, wrenches, urgent=False)

    def read_back(self) -> None:
        """Copy what physics did into the scene."""
        scene, table, rows = self._scene, self._scene.table, self._rows
        if not self._bodies:
            return
        states = self._states(list(self._bodies))
        sane = (abs(states) < _SANE).all(axis=1)
        for actor in scene.at(rows[~sane]):
            self._stop(actor)
        # In a pause in mid-step, the user may have got in first.
        kept = sane & table["free"][rows] & ~table["written"][rows] & ~table["pushed"][rows]
        rows, (centre, quaternion, linear, angular) = rows[kept], np.split(states[kept], [3, 7, 10], axis=1)
        models = [solid.model for solid, is_kept in zip(self._bodies.values(), kept, strict=True) if is_kept]
        self._components.write("Pose", models, poses_as_text(centre, quaternion), urgent=False)
        scale = scene.poses.scale[rows]
        arm = rotations.rotate(quaternion, table["center_of_mass"][rows] * scale)
        placement.store_world(scene, rows, Poses(centre - arm, quaternion, scale))
        table["linear_velocity"][rows] = linear - np.cross(angular, arm)
        table["angular_velocity"][rows] = angular

    def _rebuild(self, roles: Roles, changed: set[Actor]) -> None:
        scene, table = self._scene, self._scene.table
        ours = roles.dynamic & table["present"] & (table["foreign"] == 0)
        rows = scene.rows_of(actor for actor in changed if not actor.removed)
        roots = roles.root[rows[ours[rows] & (roles.solid[rows] | table["free"][rows])]]
        stale = {self._carrier[actor] for actor in changed if actor in self._carrier}.union(scene.at(roots))
        ordered = sorted(stale, key=lambda actor: actor._id)
        self._drop([actor for actor in ordered if actor in self._bodies])
        actors = self._sane([a for a in ordered if not a.removed and ours[a._row] and table["free"][a._row]])
        if actors:
            self._create(actors, roles)
        self._rows = scene.rows_of(self._bodies)
        self._carried = np.flatnonzero(ours & roles.solid & ~table["free"])
        self._carried_poses = self._local_poses()

    def _create(self, actors: list[Actor], roles: Roles) -> None:
        scene, table = self._scene, self._scene.table
        rows = scene.rows_of(actors)
        index_of_row = np.full(len(table), -1)
        index_of_row[rows] = range(len(rows))
        has_inertia = roles.solid | (table["free"] & table["has_shape"])
        parts = np.flatnonzero(has_inertia & (index_of_row[roles.root] >= 0))
        body_of_part = index_of_row[roles.root[parts]]
        frames = self._centres(rows)
        offsets = scene.poses.at(parts).seen_from(frames.at(body_of_part))
        inertias = inertia_per_kilogram(table["shape"][parts], offsets, body_of_part, len(rows))
        solids = self._solids.create(
            actors,
            frames,
            scripted=False,
            Inertial=list(map(_inertial, table["mass"][rows], inertias)),
            GravityEnabled=numerals(table["gravity"][rows].tolist()),
        )
        self._bodies.update(zip(actors, solids, strict=True))
        self._carrier.update(zip(actors, actors, strict=True))
        self._carrier.update(zip(scene.at(parts), scene.at(roles.root[parts]), strict=True))
        self._push(actors)
        solid = np.flatnonzero(roles.solid[parts])
        self._solids.add_collisions([solids[i] for i in body_of_part[solid]], parts[solid], offsets.at(solid))

    def _drop(self, actors: list[Actor]) -> None:
        solids = [self._bodies.pop(actor) for actor in actors]
        self._solids.remove(solids)
        self._suspects = [actor for actor in self._suspects if actor in self._bodies]
        for actor, solid in zip(actors, solids, strict=True):
            self._wrenches.pop(solid.link, None)
            for part in {actor, *solid.collisions.values()}:
                del self._carrier[part]

    def _centres(self, rows: np.ndarray) -> Poses:
        origin = self._scene.poses.at(rows)
        arm = rotations.rotate(origin.quaternion, self._scene.table["center_of_mass"][rows] * origin.scale)
        return Poses(origin.position + arm, origin.quaternion, np.ones_like(arm))

    def _wanted_states(self, rows: np.ndarray) -> np.ndarray:
        table, (centre, quaternion, _) = self._scene.table, self._centres(rows)
        angular = table["angular_velocity"][rows]
        linear = table["linear_velocity"][rows] + np.cross(angular, centre - self._scene.poses.position[rows])
        return np.concatenate([centre, quaternion, linear, angular], axis=1)

    def _push(self, actors: list[Actor]) -> None:
        states = self._wanted_states(self._scene.rows_of(actors))
        solids = [self._bodies[actor] for actor in actors]
        models, turn = [solid.model for solid in solids], states[:, 3:7]
        # gz-sim 8 has no World*VelocityReset. A command is in the axes of the model's Pose component.
        self._components.write("Pose", models, poses_as_text(states[:, :3], turn), urgent=False)
        for name, values in (("LinearVelocity", states[:, 7:10]), ("AngularVelocity", states[:, 10:])):
            in_own_axes = rotations.rotate(rotations.inverse(turn), values)
            self._components.write(f"{name}Cmd", models, rows_as_text(in_own_axes), urgent=False)
            self._components.write(f"World{name}", [solid.probe for solid in solids], rows_as_text(values))
        self._commanded += models

    def after_physics(self) -> None:
        """gz-sim 8 sets an obeyed command to zero and then obeys that, even in a pause."""
        if self._commanded:
            self._components.erase("LinearVelocityCmd", self._commanded)
            self._components.erase("AngularVelocityCmd", self._commanded)
            self._commanded = []

    def _states(self, actors: list[Actor]) -> np.ndarray:
        ecm, states = self._components.ecm, list[float]()
        for actor in actors:
            probe = gz_sim.Link(self._bodies[actor].probe)
            states += pose_values(probe.world_pose(ecm))
            states += vector_values(probe.world_linear_velocity(ecm))
            states += vector_values(probe.world_angular_velocity(ecm))
        return np.array(states).reshape(-1, 13)

    def _local_poses(self) -> np.ndarray:
        table = self._scene.table
        return np.concatenate([table["position"][self._carried], table["quaternion"][self._carried]], axis=1)

    def _sane(self, actors: list[Actor]) -> list[Actor]:
        return self._keep_sane(actors, self._wanted_states(self._scene.rows_of(actors)))

    def _keep_sane(self, actors: list[Actor], states: np.ndarray) -> list[Actor]:
        """Take bodies that have blown up out of the engine, and return the rest."""
        sane = list(map(all, (abs(states) < _SANE).tolist()))
        if not all(sane):
            mad = [actor for actor, is_sane in zip(actors, sane, strict=True) if not is_sane]
            self._drop([actor for actor in mad if actor in self._bodies])
            self._rows = np.array([actor._row for actor in self._bodies], dtype=int)
            for actor in mad:
                self._stop(actor)
        return [actor for actor, is_sane in zip(actors, sane, strict=True) if is_sane]

    def _stop(self, actor: Actor) -> None:
        if not actor.removed:
            still = dict.fromkeys(("linear_velocity", "angular_velocity", "force", "torque"), (0, 0, 0))
            actor.set(physics=False, **still)
            self.blown_up.append(actor)


def _inertial(mass: float, per_kilogram: np.ndarray) -> bytes:
    moments = {f"i{'xyz'[i]}{'xyz'[j]}": mass * per_kilogram[i, j] for i in range(3) for j in range(i, 3)}
    return Inertial(mass=mass, pose={"orientation": {"w": 1}}, **moments).SerializeToString()
