"""Free bodies. Each is a physics model framed at its centre of mass, with the shapes of all it carries."""

import itertools

import numpy as np

from sim3d_actor.actors.writing import write_one
from sim3d_actor.gazebo.backend.bindings import gz_sim
from sim3d_actor.gazebo.backend.components import Components
from sim3d_actor.gazebo.backend.messages import Inertial
from sim3d_actor.gazebo.backend.values import (
    flags_as_text,
    pose_values,
    poses_as_text,
    rows_as_text,
    vector_values,
)
from sim3d_actor.gazebo.mirror.body_states import BodyStates
from sim3d_actor.gazebo.mirror.grips import Grips
from sim3d_actor.gazebo.mirror.physics_models import PhysicsModel, PhysicsModels
from sim3d_actor.gazebo.mirror.towing import TOWED_MASS
from sim3d_actor.gazebo.mirror.wrenches import Wrenches
from sim3d_actor.geometry.mass_properties import inertia_per_kilogram
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.roles import Roles
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.vectors import lengths

# Within one step, a body past one of these could get far enough to abort the engine.
_SUSPECT_SPEED = 1e4  # m/s, and m/s² of acceleration
_SUSPECT_SPIN = 200  # rad/s
_AT_REST = dict.fromkeys(("linear_velocity", "angular_velocity", "force", "torque"), (0, 0, 0))


class Bodies:
    """Keeps one physics model for each free body.

    Attributes:
        blown_up: Those that physics has lost control of. The stepper takes them at the step's end.
    """

    def __init__(self, scene: Scene, components: Components, models: PhysicsModels, grips: Grips) -> None:
        self.blown_up: list[Entity] = []
        self._scene = scene
        self._components = components
        self._models = models
        self._grips = grips
        self._towed: list[Entity] = []
        self._bodies: dict[Entity, PhysicsModel] = {}
        self._rows = np.zeros(0, dtype=int)  # of those, in the same order
        self._body_of_part: dict[Entity, Entity] = {}
        self._carried = self._rows
        self._carried_poses = np.zeros((0, 7))
        self._wrenches = Wrenches(scene, components, lambda each: self._bodies[each].link, self._in_physics)
        self._suspects: list[Entity] = []
        self._commanded: list[int] = []

    def __len__(self) -> int:
        return len(self._bodies)

    def begin_step(self, motion: Motion, roles: Roles, changed: set[Entity], iterations: int) -> None:
        """Rebuild the bodies that have changed, and pass on the user's poses, velocities and loads."""
        scene = self._scene
        changed = changed | self._grips.review(roles, bool(changed))
        if len(self._carried):  # a shape cannot move within its body
            has_moved = (self._poses_of_carried() != self._carried_poses).any(axis=1)
            changed = changed.union(scene.at(self._carried[has_moved]))
        if changed:
            self._rebuild(roles, changed)
        self._towed = self._grips.towing.begin_step()
        if not self._bodies:
            return
        written = self._rows[motion.pose_written[self._rows] | motion.velocity_written[self._rows]]
        if len(written):
            self._put(*self._sound_in_scene(scene.at(written)))
        self._wrenches.begin_step(self._rows, motion.sample_time / iterations)
        self._find_suspects()

    def before_physics(self, iteration: int, seconds: float) -> None:
        """Write what lasts for one iteration of this length. Those of a step are counted from 0."""
        if self._towed:
            self._tow(iteration * seconds)
        if self._suspects:
            self._suspects = self._keep_sound(self._suspects, self._in_physics(self._suspects))
        self._wrenches.before_physics(seconds)

    def after_physics(self) -> None:
        """Take the velocity commands back. gz-sim 8 would set them to zero and obey that, even in a pause."""
        self._grips.after_physics()
        if self._commanded:
            self._components.erase("LinearVelocityCmd", self._commanded)
            self._components.erase("AngularVelocityCmd", self._commanded)
            self._commanded = []

    def read_back(self, seconds: float) -> list[int]:
        """Copy what physics did in a step of this length into the scene. Return the rows that have jumped."""
        if not self._bodies:
            return []
        scene = self._scene
        table = scene.table
        rows = self._rows
        states = self._in_physics(list(self._bodies))
        if self._towed:
            self._overrule_towed(states, seconds)
        is_sound = states.are_sound()
        for entity in scene.at(rows[~is_sound]):
            self._stop(entity)
        # In a pause in mid-step, the user may have got in first.
        is_written = (table.pose_writes[rows] > 0) | table.velocity_written[rows]
        is_taken = is_sound & table.is_free[rows] & ~is_written
        states = states.at(is_taken)
        models = [body.model for body in itertools.compress(self._bodies.values(), is_taken)]
        self._components.write("Pose", models, poses_as_text(states.centre, states.quaternion), urgent=False)
        jumped = self._grips.jumped(rows[is_taken], states)
        states.store(scene, rows[is_taken])
        return jumped

    def _put(self, entities: list[Entity], states: BodyStates) -> None:
        models = [self._bodies[entity].model for entity in entities]
        self._models.teleport(models, poses_as_text(states.centre, states.quaternion))
        self._set_velocities(entities, states)  # a teleport would turn the velocity with the body

    def _tow(self, seconds: float) -> None:
        states = self._grips.towing.after(seconds)
        is_there = np.array([entity in self._bodies for entity in self._towed])
        states = states.at(is_there)
        entities = self._keep_sound(list(itertools.compress(self._towed, is_there)), states)
        self._put(entities, states.at(states.are_sound()))

    def _overrule_towed(self, states: BodyStates, seconds: float) -> None:
        """A wall stops such a load for one iteration at a time, while its holder goes on."""
        places = {entity: index for index, entity in enumerate(self._bodies)}
        is_there = np.array([entity in places for entity in self._towed])
        towed = [places[entity] for entity in itertools.compress(self._towed, is_there)]
        for column, planned in zip(states, self._grips.towing.after(seconds).at(is_there), strict=True):
            column[towed] = planned

    def _find_suspects(self) -> None:
        scene = self._scene
        table = scene.table
        rows = self._rows
        force = table.force[rows]
        has_torque = table.torque[rows].any(axis=1)
        is_fast = (
            np.maximum(lengths(table.linear_velocity[rows]), lengths(force) / table.mass[rows])
            > _SUSPECT_SPEED
        )
        self._suspects = scene.at(
            rows[has_torque | is_fast | (lengths(table.angular_velocity[rows]) > _SUSPECT_SPIN)]
        )

    def _rebuild(self, roles: Roles, changed: set[Entity]) -> None:
        scene = self._scene
        table = scene.table
        is_ours = roles.is_dynamic & table.is_present & ~table.is_foreign
        rows = scene.rows_of(entity for entity in changed if entity.scene is scene)
        new_owners = scene.at(roles.root[rows[is_ours[rows] & (roles.collides[rows] | table.is_free[rows])]])
        old_owners = [self._body_of_part[entity] for entity in changed if entity in self._body_of_part]
        stale = sorted(self._grips.with_assemblies({*new_owners, *old_owners}), key=lambda entity: entity.id)

        self._drop([entity for entity in stale if entity in self._bodies])
        is_body = is_ours & table.is_free
        wanted = [each for each in stale if each.scene is scene and is_body[each.row]]
        self._grips.place(wanted)
        entities, states = self._sound_in_scene(wanted)
        if entities:
            self._create(entities, states, roles)
        self._grips.see_off(roles)
        self._rows = scene.rows_of(self._bodies)
        self._carried = np.flatnonzero(is_ours & roles.collides & ~table.is_free)
        self._carried_poses = self._poses_of_carried()

    def _create(self, entities: list[Entity], states: BodyStates, roles: Roles) -> None:
        scene = self._scene
        table = scene.table
        rows = scene.rows_of(entities)
        index_of_row = np.full(len(table), -1)
        index_of_row[rows] = range(len(rows))
        has_inertia = roles.collides | (table.is_free & table.has_shape)
        parts = np.flatnonzero(has_inertia & (index_of_row[roles.root] >= 0))
        body_of_part = index_of_row[roles.root[parts]]
        offsets = scene.poses.at(parts).seen_from(states.frames.at(body_of_part))
        inertias = inertia_per_kilogram(table.shape[parts], offsets, body_of_part, len(rows))
        table.inertia[rows] = table.assembly_inertia[rows] = inertias * table.mass[rows, None, None]

        is_towed = np.array([entity in self._grips.towing for entity in entities])
        models = self._models.create_free(
            entities,
            states.frames,
            Inertial=list(map(_inertial, table.mass[rows] + is_towed * TOWED_MASS, inertias)),
            GravityEnabled=flags_as_text(table.gravity[rows] & ~is_towed),
        )
        self._bodies.update(zip(entities, models, strict=True))
        self._body_of_part.update(zip(entities, entities, strict=True))
        self._body_of_part.update(zip(scene.at(parts), scene.at(roles.root[parts]), strict=True))
        self._grips.weld(dict(zip(entities, models, strict=True)), states)
        self._set_velocities(entities, states)
        colliding = np.flatnonzero(roles.collides[parts])
        owners = [models[index] for index in body_of_part[colliding]]
        self._models.add_collisions(owners, parts[colliding], offsets.at(colliding))

    def _drop(self, entities: list[Entity]) -> None:
        for entity in entities:
            self._wrenches.forget(entity)
            self._grips.release(entity, self._bodies[entity])
        models = [self._bodies.pop(entity) for entity in entities]
        self._models.remove(models)
        self._suspects = [entity for entity in self._suspects if entity in self._bodies]
        for entity, model in zip(entities, models, strict=True):
            for part in {entity, *model.collisions.values()}:
                del self._body_of_part[part]

    def _set_velocities(self, entities: list[Entity], states: BodyStates) -> None:
        """gz-sim 8 has no World*VelocityReset. A command is in the axes of the model's Pose component."""
        components = self._components
        models = [self._bodies[entity].model for entity in entities]
        probes = [self._bodies[entity].probe for entity in entities]
        components.write("Pose", models, poses_as_text(states.centre, states.quaternion), urgent=False)
        for name, velocity in ("LinearVelocity", states.linear), ("AngularVelocity", states.angular):
            in_own_axes = rotations.rotate(rotations.inverse(states.quaternion), velocity)
            components.write(f"{name}Cmd", models, rows_as_text(in_own_axes), urgent=False)
            components.write(f"World{name}", probes, rows_as_text(velocity))
        self._commanded += models

    def _in_physics(self, entities: list[Entity]) -> BodyStates:
        ecm = self._components.ecm
        numbers: list[float] = []
        for entity in entities:
            probe = gz_sim.Link(self._bodies[entity].probe)
            numbers += pose_values(probe.world_pose(ecm))
            numbers += vector_values(probe.world_linear_velocity(ecm))
            numbers += vector_values(probe.world_angular_velocity(ecm))
        return BodyStates.from_numbers(numbers)

    def _poses_of_carried(self) -> np.ndarray:
        table = self._scene.table
        return np.concatenate([table.position[self._carried], table.quaternion[self._carried]], axis=1)

    def _sound_in_scene(self, entities: list[Entity]) -> tuple[list[Entity], BodyStates]:
        """Return those of `entities` whose state in the scene physics can take, with those states."""
        states = BodyStates.in_scene(self._scene, self._scene.rows_of(entities))
        return self._keep_sound(entities, states), states.at(states.are_sound())

    def _keep_sound(self, entities: list[Entity], states: BodyStates) -> list[Entity]:
        """Take bodies that have blown up out of the engine, and return the rest."""
        is_sound = states.are_sound()
        if is_sound.all():
            return entities
        lost = list(itertools.compress(entities, ~is_sound))
        self._drop([entity for entity in lost if entity in self._bodies])
        self._rows = np.array([entity.row for entity in self._bodies], dtype=int)
        for entity in lost:
            self._stop(entity)
        return list(itertools.compress(entities, is_sound))

    def _stop(self, entity: Entity) -> None:
        if entity.scene is self._scene:
            write_one(entity, {"physics": False, **_AT_REST})
            self.blown_up.append(entity)


def _inertial(mass: float, per_kilogram: np.ndarray) -> bytes:
    pairs = itertools.combinations_with_replacement(enumerate("xyz"), 2)
    moments = {
        f"i{first}{second}": mass * per_kilogram[row, column] for (row, first), (column, second) in pairs
    }
    return Inertial(mass=mass, pose={"orientation": {"w": 1}}, **moments).SerializeToString()
