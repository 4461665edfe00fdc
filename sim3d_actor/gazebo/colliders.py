"""Colliders of scripted actors: static solids, moved at every physics step, with a surface velocity.

An actor has one only while something that physics moves can reach it.
"""

from dataclasses import dataclass

import numpy as np

from sim3d_actor.gazebo.backend.components import Components, poses_as_text, rows_as_text
from sim3d_actor.gazebo.foreign import ForeignModels
from sim3d_actor.gazebo.solids import REACH, Solid, Solids
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.motion import TOP_SPEED, Motion, Sweep
from sim3d_actor.scene.poses import Poses
from sim3d_actor.scene.proximity import touching_spheres
from sim3d_actor.scene.roles import Roles
from sim3d_actor.scene.rotations import IDENTITY, lengths
from sim3d_actor.scene.scene import Scene

_MARGIN = 0.25  # m around a body, beyond where its speed can take it
_ACCELERATION = 20.0  # m/s² allowed for gravity and for a robot's drive, which tell over a long step
_STRUCK_SPEED = 50.0  # m/s allowed at most for a body that is struck
_LINGER = 1.0  # s that a collider stays after it was last within reach, since making one is slow


@dataclass(slots=True)
class _Collider:
    solid: Solid
    pose: bytes
    velocities: tuple[bytes, bytes] = (b"", b"")
    idle: float = 0.0  # s


class Colliders:
    def __init__(self, scene: Scene, components: Components, solids: Solids, foreign: ForeignModels) -> None:
        self._scene, self._components, self._solids, self._foreign = scene, components, solids, foreign
        self._colliders: dict[Actor, _Collider] = {}
        self._movers = self._scripted = np.zeros(0, dtype=int)
        self._moving: list[int] = []
        self._paths: list[list[bytes]] = []  # the poses of `_moving` at each physics step

    def release(self, changed: set[Actor]) -> None:
        if changed:
            self._drop([actor for actor in self._colliders if actor in changed])

    def begin_step(
        self, motion: Motion, roles: Roles, changed: bool, floor: Actor | None, substeps: int
    ) -> None:
        """`floor` keeps its collider at all times, for a robot that is spawned without warning."""
        scene = self._scene
        self._moving = []
        if changed:
            self._movers = np.flatnonzero(roles.solid & roles.dynamic)
            self._scripted = np.flatnonzero(roles.solid & ~roles.dynamic & (scene.table["foreign"] == 0))
        elif not len(self._movers):
            return

        rows = self._scripted
        sweep = motion.sweep(rows)
        if len(riders := np.flatnonzero(roles.riding[rows])):
            # The robot has yet to move in this step, so it is expected to go on as it did.
            linear, angular = motion.velocities_before(rows[riders])
            steady = (lengths(linear) < TOP_SPEED)[:, None]
            sweep.linear[riders] += linear * steady
            sweep.angular[riders] += angular * steady
        near = self._within_reach(motion, roles, sweep)
        if floor is not None and not floor.removed:
            near |= rows == floor._row
        in_range = lengths(sweep.start.position) + motion.reach(rows) < REACH

        needed = np.flatnonzero(near & in_range)
        wanted = dict(zip(scene.at(rows[needed]), needed.tolist(), strict=True))
        index = np.searchsorted(rows, scene.rows_of(self._colliders))
        expired = []
        for (actor, collider), usable in zip(self._colliders.items(), in_range[index], strict=True):
            collider.idle = 0.0 if wanted.pop(actor, None) is not None else collider.idle + motion.sample_time
            if collider.idle > _LINGER or not usable or (collider.idle and not len(self._movers)):
                expired.append(actor)
        self._drop(expired)
        if wanted:
            self._create(list(wanted), sweep.start.at(np.array(list(wanted.values()))), roles)
        if self._colliders:
            live = scene.rows_of(self._colliders)
            self._follow(live, sweep.at(np.searchsorted(rows, live)), motion.sample_time, substeps)

    def before_physics(self, substep: int) -> None:
        if self._moving and 0 < substep <= len(self._paths):
            self._solids.teleport(self._moving, self._paths[substep - 1])

    def _within_reach(self, motion: Motion, roles: Roles, sweep: Sweep) -> np.ndarray:
        table, movers, seconds = self._scene.table, self._movers, motion.sample_time
        near = np.zeros(len(self._scripted), dtype=bool)
        if not len(movers) or not len(near):
            return near
        roots, position = roles.root[movers], self._scene.poses.position
        size = motion.reach(movers)
        lever = size + lengths(position[movers] - position[roots])
        speed = lengths(table["linear_velocity"][roots]) + lever * lengths(table["angular_velocity"][roots])
        speed += (_ACCELERATION + lengths(table["force"][roots]) / table["mass"][roots]) * seconds
        travel = lengths(sweep.linear) * seconds
        # A body that is struck in this step leaves at up to twice the speed of what struck it.
        struck = min(2 * max(speed.max() * seconds, travel.max()), _STRUCK_SPEED * seconds)
        centres = np.concatenate([sweep.start.position, position[movers]])
        ranges = size + speed * seconds + struck + _MARGIN
        radii = np.concatenate([motion.reach(self._scripted) + travel, ranges])
        reached, _ = touching_spheres(centres, radii, np.arange(len(near)), np.arange(len(near), len(radii)))
        near[reached] = True
        return near

    def _create(self, actors: list[Actor], poses: Poses, roles: Roles) -> None:
        rows = self._scene.rows_of(actors)
        solids = self._solids.create(actors, poses, scripted=True)
        for actor, solid, pose in zip(actors, solids, poses_as_text(*poses[:2]), strict=True):
            self._colliders[actor] = _Collider(solid, pose)
            if roles.riding[actor._row]:  # or it would block the robot that it rides on
                solid.family = self._foreign.entity(self._scene.owner(roles.root[actor._row]))
        in_place = Poses(np.zeros((len(rows), 3)), np.tile(IDENTITY, (len(rows), 1)), poses.scale)
        self._solids.add_collisions(solids, rows, in_place)

    def _drop(self, actors: list[Actor]) -> None:
        if actors:
            self._solids.remove([self._colliders.pop(actor).solid for actor in actors])

    def _follow(self, rows: np.ndarray, sweep: Sweep, seconds: float, substeps: int) -> None:
        table, colliders = self._scene.table, list(self._colliders.values())
        linear = sweep.linear + table["linear_velocity"][rows] * table["location_locked"][rows, None]
        angular = sweep.angular + table["angular_velocity"][rows] * table["rotation_locked"][rows, None]
        poses = poses_as_text(*sweep.start[:2])
        velocities = list(zip(rows_as_text(linear), rows_as_text(angular), strict=True))
        displaced = {c.solid.model: pose for c, pose in zip(colliders, poses, strict=True) if c.pose != pose}
        self._solids.teleport(list(displaced), list(displaced.values()))
        resurfaced = {
            c.solid.model: v for c, v in zip(colliders, velocities, strict=True) if c.velocities != v
        }
        for column, name in enumerate(("WorldLinearVelocity", "WorldAngularVelocity")):
            values = [velocity[column] for velocity in resurfaced.values()]
            self._components.write(name, list(resurfaced), values, urgent=False)
        for collider, pose, velocity in zip(colliders, poses, velocities, strict=True):
            collider.pose, collider.velocities = pose, velocity

        moving = np.flatnonzero(lengths(sweep.linear) + lengths(sweep.angular) > 1e-9)
        if len(moving) and substeps > 1:
            times = np.arange(1, substeps).repeat(len(moving)) * (seconds / substeps)
            texts = poses_as_text(*sweep.at(np.tile(moving, substeps - 1)).after(times)[:2])
            self._paths = [texts[start : start + len(moving)] for start in range(0, len(texts), len(moving))]
            for index in moving.tolist():
                self._moving.append(colliders[index].solid.model)
                colliders[index].pose = b""
