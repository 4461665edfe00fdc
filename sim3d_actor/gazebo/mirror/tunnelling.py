"""How far a body may move in one iteration. Physics sees only where shapes overlap after each."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.extents import reach
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.roles import find_roles
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.velocities import world_velocities
from sim3d_actor.spatial.broad_phase import intersecting_spheres
from sim3d_actor.spatial.vectors import lengths

_SAFE_DEPTH = 0.4  # of two shapes' thicknesses together; past a half, they are pushed out on the far side
_LEAST_THICKNESS = 0.0025  # m that a body is taken to have, or a foil at rest would ask for short iterations
_ACCELERATION = 20.0  # m/s² allowed for gravity and for a robot's drive


class _Risks(NamedTuple):
    """Pairs of shapes that may meet."""

    bodies: np.ndarray  # the rows of shapes that physics moves
    others: np.ndarray
    seconds: np.ndarray  # the longest iteration in which physics sees each meeting


_NO_RISKS = _Risks(np.zeros(0, dtype=int), np.zeros(0, dtype=int), np.zeros(0))


class Tunnelling:
    """Finds the shapes that may meet in the next step, and how fast."""

    def __init__(self, scene: Scene, sample_time: float) -> None:
        self._scene = scene
        self._sample_time = sample_time
        self._changed = scene.watch(Change.BODY)
        self._dynamic = np.zeros(0, dtype=int)  # places among the shapes that collide

    def longest_iteration(self, usual: float) -> float:
        """Return the seconds in which nothing can pass through anything else, up to the `usual` length."""
        return float(self._risks(usual).seconds.min(initial=usual))

    def unreliable_hits(self, seconds: float) -> list[tuple[Entity, Entity]]:
        """Return the pairs of shapes whose hit is wanted, and may be missed in iterations of this length."""
        scene = self._scene
        reports = scene.table.hit_event_enabled
        if not reports.any():
            return []
        bodies, others, longest = self._risks(seconds)
        pairs = np.column_stack([bodies, others])[(longest < seconds) & (reports[bodies] | reports[others])]
        return [(scene.in_row(one), scene.in_row(other)) for one, other in np.unique(np.sort(pairs), axis=0)]

    def _risks(self, usual: float) -> _Risks:
        """Return at least those pairs for which the `usual` iteration is too long."""
        if self._changed:
            self._take_changes()
        if not len(self._dynamic):
            return _NO_RISKS
        table = self._scene.table
        linear, angular = world_velocities(self._scene, self._rows)
        # The speed that a point of each shape may have beyond that of its origin
        extra = lengths(angular) * self._levers
        roots = self._roots[self._dynamic]
        pull = lengths(table.force[roots]) / table.mass[roots]
        extra[self._dynamic] += (_ACCELERATION + pull) * self._sample_time
        speed = lengths(linear) + extra
        if 4 * speed.max() * usual <= _SAFE_DEPTH * self._thickness[self._dynamic].min():
            return _NO_RISKS

        bodies, others = self._pairs(speed)
        closing = lengths(linear[bodies] - linear[others]) + extra[bodies] + extra[others]
        is_struck = speed[others] > speed[bodies]
        if is_struck.any():  # a body leaves at up to twice the speed of the blow, and may meet a third
            kick = np.zeros(len(speed))
            np.maximum.at(kick, bodies[is_struck], 2 * closing[is_struck])
            bodies, others = self._pairs(speed + kick)
            closing = lengths(linear[bodies] - linear[others]) + extra[bodies] + extra[others]
            closing = np.maximum(closing, kick[bodies])
        depth = _SAFE_DEPTH * (self._thickness[bodies] + self._solid_thickness[others])
        return _Risks(self._rows[bodies], self._rows[others], depth / closing)

    def _pairs(self, speed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the places of shapes that physics moves, and of others that they can reach in a step."""
        scene = self._scene
        centres = scene.poses.position[self._rows]
        travel = speed * self._sample_time
        radii = self._reach + travel
        bodies, others = intersecting_spheres(centres, radii, self._dynamic, np.arange(len(radii)))
        # A box is far tighter than a sphere round a wall or a terrain.
        bounds = scene.bounds(self._rows[others])
        gaps = lengths(centres[bodies] - np.clip(centres[bodies], bounds[:, 0], bounds[:, 1]))
        is_foreign = scene.table.is_foreign[self._rows]
        can_meet = (self._owners[bodies] != self._owners[others]) & ~(is_foreign[bodies] & is_foreign[others])
        can_meet &= gaps <= radii[bodies] + travel[others]
        return bodies[can_meet], others[can_meet]

    def _take_changes(self) -> None:
        scene = self._scene
        table = scene.table
        self._changed.clear()
        roles = find_roles(scene)
        self._rows = rows = np.flatnonzero(roles.collides)
        self._roots = roles.root[rows]
        is_link = table.kind[self._roots] == Kind.LINK
        self._owners = np.where(is_link, table.parent[self._roots], self._roots)  # a robot counts as one
        # Inside `gz sim`, the length is chosen before the step hands new bodies to physics.
        is_dynamic = roles.is_dynamic[rows] | table.physics[rows] | table.physics[self._roots]
        self._dynamic = np.flatnonzero(is_dynamic)
        self._reach = reach(scene, rows)
        scales = scene.world_scale[rows]
        thickness = (np.ptp(table.local_bounds[rows], axis=1) * scales).min(axis=1)
        self._thickness = np.maximum(thickness, _LEAST_THICKNESS)
        keys = list(zip(table.shape[rows], map(tuple, scales.tolist()), strict=True))
        primitives = {(shape, scale): shape.primitive(scale) for shape, scale in set(keys)}
        kinds = np.array([getattr(primitives[key], "kind", "mesh") for key in keys], dtype=str)
        self._solid_thickness = thickness * (kinds != "mesh")  # to physics, a mesh is only its surface
        self._levers = self._reach * (kinds != "sphere")
