"""Colliders of scripted actors: static physics models, moved in every iteration, with a surface velocity.

An actor has one only while something that physics moves can reach it.
"""

from dataclasses import dataclass

import numpy as np

from sim3d_actor.gazebo.backend.components import Components
from sim3d_actor.gazebo.backend.values import poses_as_text, rows_as_text
from sim3d_actor.gazebo.mirror.foreign_models import ForeignModels
from sim3d_actor.gazebo.mirror.holds import family_of
from sim3d_actor.gazebo.mirror.physics_models import REACH, PhysicsModel, PhysicsModels
from sim3d_actor.scene.extents import reach
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.motion import Motion, Sweep
from sim3d_actor.scene.roles import Roles
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial.broad_phase import intersecting_spheres
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.rotations import IDENTITY
from sim3d_actor.spatial.vectors import lengths

GROUND_SIZE = (4000, 4000, 1)  # m, of the ground that a world is given
_MARGIN = 0.25  # m around a body, beyond where its speed can take it
_ACCELERATION = 20.0  # m/s² allowed for gravity and for a robot's drive, which tell over a long step
_STRUCK_SPEED = 50.0  # m/s allowed at most for a body that is struck
_RANGE = 2 * REACH  # m along each axis, so that what is only partly where bodies can be has a collider too
_LINGER = 1.0  # s that a collider stays after it was last within reach, since making one is slow


@dataclass(slots=True)
class _Collider:
    """A scripted actor's physics model, with what it was last told."""

    model: PhysicsModel
    pose: bytes  # as last commanded; empty if it has been moved on since
    velocities: tuple[bytes, bytes] = (b"", b"")
    idle: float = 0.0  # s


class Colliders:
    """Decides at each step which scripted actors need a collider, and moves those along their sweeps."""

    def __init__(
        self, motion: Motion, components: Components, models: PhysicsModels, foreign: ForeignModels
    ) -> None:
        self._scene: Scene = motion.scene
        self._motion = motion
        self._components = components
        self._models = models
        self._foreign = foreign
        self._colliders: dict[Entity, _Collider] = {}
        self._dynamic = np.zeros(0, dtype=int)  # the rows of all shapes that physics moves
        self._scripted = self._dynamic
        self._moving: list[int] = []
        self._paths: list[list[bytes]] = []  # the poses of `_moving` in each later iteration of the step

    def release(self, changed: set[Entity]) -> None:
        """Remove the colliders that no longer fit their actors."""
        if changed:
            self._drop([entity for entity in self._colliders if entity in changed])

    def begin_step(self, roles: Roles, has_changed: bool, iterations: int) -> None:
        """Create and remove colliders, and plan their paths through a step of this many iterations."""
        scene = self._scene
        self._moving = []
        if has_changed:
            self._dynamic = np.flatnonzero(roles.collides & roles.is_dynamic)
            self._scripted = np.flatnonzero(roles.collides & ~roles.is_dynamic & ~scene.table.is_foreign)
        elif not len(self._dynamic):
            return

        sweep = self._expected_sweep(roles)
        # The ground keeps its collider at all times, for a robot that is spawned without warning.
        is_needed = self._within_reach(roles, sweep) | (scene.table.kind[self._scripted] == Kind.GROUND)
        is_in_range = abs(sweep.start.position).max(axis=1) + reach(self._scene, self._scripted) < _RANGE
        missing = self._drop_idle(is_needed & is_in_range, is_in_range)
        if len(missing):
            self._create(self._scripted[missing], sweep.start.at(missing), roles)
        if self._colliders:
            rows = scene.rows_of(self._colliders)
            self._follow(rows, sweep.at(np.searchsorted(self._scripted, rows)), iterations)

    def before_physics(self, iteration: int) -> None:
        """Move the colliders on, for an iteration of the step counted from 0."""
        if self._moving and 0 < iteration <= len(self._paths):
            self._models.teleport(self._moving, self._paths[iteration - 1])

    def _expected_sweep(self, roles: Roles) -> Sweep:
        """A robot has yet to move in this step, so what rides on it is expected to keep its velocity."""
        sweep = self._motion.collider_sweep(self._scripted)
        riders = np.flatnonzero(roles.is_riding[self._scripted])
        if len(riders):
            table = self._scene.table
            links = roles.root[self._scripted[riders]]
            arms = sweep.start.position[riders] - table.position[links]
            sweep.linear[riders] += table.linear_velocity[links] + np.cross(
                table.angular_velocity[links], arms
            )
            sweep.angular[riders] += table.angular_velocity[links]
        return sweep

    def _within_reach(self, roles: Roles, sweep: Sweep) -> np.ndarray:
        """Tell which scripted shapes something that physics moves could touch in this step."""
        is_reached = np.zeros(len(self._scripted), dtype=bool)
        if not len(self._dynamic) or not len(is_reached):
            return is_reached
        table = self._scene.table
        seconds = self._motion.sample_time
        position = self._scene.poses.position
        roots = roles.root[self._dynamic]
        size = reach(self._scene, self._dynamic)
        lever = size + lengths(position[self._dynamic] - position[roots])
        speed = lengths(table.linear_velocity[roots]) + lever * lengths(table.angular_velocity[roots])
        speed += (_ACCELERATION + lengths(table.force[roots]) / table.mass[roots]) * seconds
        travel = lengths(sweep.linear) * seconds
        # A body that is struck in this step leaves at up to twice the speed of what struck it.
        if_struck = min(2 * max(speed.max() * seconds, travel.max()), _STRUCK_SPEED * seconds)

        centres = np.concatenate([sweep.start.position, position[self._dynamic]])
        ranges = size + speed * seconds + if_struck + _MARGIN
        radii = np.concatenate([reach(self._scene, self._scripted) + travel, ranges])
        scripted, dynamic = np.split(np.arange(len(radii)), [len(is_reached)])
        reached, _ = intersecting_spheres(centres, radii, scripted, dynamic)
        is_reached[reached] = True
        return is_reached

    def _drop_idle(self, is_needed: np.ndarray, is_in_range: np.ndarray) -> np.ndarray:
        """Remove the colliders that have long been unused. Return the indices of those that are missing."""
        indices = np.searchsorted(self._scripted, self._scene.rows_of(self._colliders))
        flags = zip(is_needed[indices].tolist(), is_in_range[indices].tolist(), strict=True)
        expired = []
        for (entity, collider), (is_used, is_usable) in zip(self._colliders.items(), flags, strict=True):
            collider.idle = 0.0 if is_used else collider.idle + self._motion.sample_time
            if collider.idle > _LINGER or not is_usable or (collider.idle and not len(self._dynamic)):
                expired.append(entity)
        self._drop(expired)
        is_missing = is_needed.copy()
        is_missing[indices] = False
        return np.flatnonzero(is_missing)

    def _create(self, rows: np.ndarray, poses: Poses, roles: Roles) -> None:
        entities = self._scene.at(rows)
        models = self._models.create_scripted(entities, poses)
        for entity, model, pose in zip(entities, models, poses_as_text(*poses[:2]), strict=True):
            self._colliders[entity] = _Collider(model, pose)
            # Or it would block the robot that it rides on, and the load that it holds.
            model.family = family_of(self._scene, self._foreign, roles.root[entity.row])
        in_place = Poses(
            np.zeros((len(rows), 3)), np.tile(IDENTITY, (len(rows), 1)), self._scales(rows, poses)
        )
        self._models.add_collisions(models, rows, in_place)

    def _scales(self, rows: np.ndarray, poses: Poses) -> np.ndarray:
        """The ground is drawn only so far, but until it is resized it holds a body wherever one can be."""
        table = self._scene.table
        scales = poses.scale.copy()
        for index in np.flatnonzero(table.kind[rows] == Kind.GROUND):
            if table.shape[rows[index]].primitive(scales[index]) == ("box", GROUND_SIZE):
                scales[index, :2] *= 2 * REACH / GROUND_SIZE[0]
        return scales

    def _drop(self, entities: list[Entity]) -> None:
        if entities:
            self._models.remove([self._colliders.pop(entity).model for entity in entities])

    def _follow(self, rows: np.ndarray, sweep: Sweep, iterations: int) -> None:
        """Put the colliders at the start of their sweeps, with their surfaces' velocities."""
        table = self._scene.table
        linear = sweep.linear + table.linear_velocity[rows] * table.location_locked[rows, None]
        angular = sweep.angular + table.angular_velocity[rows] * table.rotation_locked[rows, None]
        velocities = zip(rows_as_text(linear), rows_as_text(angular), strict=True)
        displaced: dict[int, bytes] = {}
        resurfaced: dict[int, tuple[bytes, bytes]] = {}
        colliders = list(self._colliders.values())
        for collider, pose, velocity in zip(
            colliders, poses_as_text(*sweep.start[:2]), velocities, strict=True
        ):
            if collider.pose != pose:
                displaced[collider.model.model] = collider.pose = pose
            if collider.velocities != velocity:
                resurfaced[collider.model.model] = collider.velocities = velocity
        self._models.teleport(list(displaced), list(displaced.values()))
        for place, name in enumerate(("WorldLinearVelocity", "WorldAngularVelocity")):
            values = [velocity[place] for velocity in resurfaced.values()]
            self._components.write(name, list(resurfaced), values, urgent=False)
        if iterations > 1:
            self._plan_paths(colliders, sweep, iterations)

    def _plan_paths(self, colliders: list[_Collider], sweep: Sweep, iterations: int) -> None:
        moving = np.flatnonzero(lengths(sweep.linear) + lengths(sweep.angular) > 1e-9)
        if not len(moving):
            return
        times = np.arange(1, iterations).repeat(len(moving)) * (self._motion.sample_time / iterations)
        poses = sweep.at(np.tile(moving, iterations - 1)).after(times)
        texts = poses_as_text(poses.position, poses.quaternion)
        self._paths = [texts[start : start + len(moving)] for start in range(0, len(texts), len(moving))]
        for index in moving.tolist():
            self._moving.append(colliders[index].model.model)
            colliders[index].pose = b""
