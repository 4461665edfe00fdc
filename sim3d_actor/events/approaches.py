"""Which pairs of shapes may meet in a step: first by spheres, and then by boxes, all as array work."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.events.bounces import Bounce
from sim3d_actor.events.separating_axes import SKIN, separation
from sim3d_actor.scene.extents import reach
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.roles import find_roles
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial.broad_phase import Neighbours
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import lengths

Pair = tuple[Entity, Entity]


class Approach(NamedTuple):
    """Two shapes that may meet in this step."""

    is_hit: bool  # both collide; otherwise one is a trigger
    is_still: bool
    stays_inside: bool
    travel: float  # m, the most that a point of one moves relative to the other
    paths: list[list[float]]  # of each: position and quaternion at the start, then at the end


class Candidates:
    """The rows that can have an overlap, or a hit that physics does not see. Valid until a flag changes."""

    def __init__(self, scene: Scene, motion: Motion) -> None:
        self._scene = scene
        self._motion = motion
        table = scene.table
        searches = _searches(scene)
        takes_part = np.zeros(len(table), dtype=bool)
        for first, second in searches:
            takes_part |= first | second
        rows = np.flatnonzero(takes_part)
        self._rows = rows[np.argsort(table.id[rows])]  # the arrays below follow this one
        if not len(rows):
            return

        self._bounds = table.local_bounds[self._rows] * scene.world_scale[self._rows, None]
        self._is_box = np.array([shape.kind == "box" for shape in table.shape[self._rows]], dtype=bool)
        self._reach = reach(scene, self._rows)
        self._neighbours = Neighbours([self._as_indices(*search) for search in searches])
        self._last_poses: Poses | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def approaches(self, bounces: dict[int, Bounce]) -> dict[Pair, Approach]:
        """Return the pairs, older actor first, whose boxes may meet in this step."""
        scene = self._scene
        now = self._motion.end_poses
        before = self._last_poses
        self._last_poses = now
        detours = np.zeros(len(scene.table))
        detours[list(bounces)] = [bounce.detour for bounce in bounces.values()]
        radii = self._reach + self._motion.furthest_travel(self._rows) + detours[self._rows]
        pairs = np.sort(self._neighbours.intersecting(now.position.take(self._rows, axis=0), radii), axis=0)
        if not pairs.size:
            return {}

        sides = pairs.ravel()  # every first side, and then every second
        rows = self._rows[sides]
        sweep = self._motion.sweep(rows)
        end = now.at(rows)
        stays_apart, depth = separation(sweep, end.quaternion, self._bounds[sides], self._motion.sample_time)
        detour = detours[rows].reshape(2, -1).sum(axis=0)
        kept = np.flatnonzero(~stays_apart | (detour > 0))
        if not len(kept):
            return {}

        both = np.array([kept, kept + len(stays_apart)])  # the arrays from here on are [side, pair]
        rows = rows[both]
        sides = sides[both]
        travel = self._relative_travel(sides, sweep.linear[both], sweep.angular[both]) + detour[kept]
        paths = _paths(sweep.start.at(both), end.at(both))
        columns = (
            scene.table.collisions[rows].all(axis=0),
            _are_still(before, rows, paths) & (detour[kept] == 0),
            self._is_box[sides].all(axis=0) & (depth[kept] > travel + 4 * SKIN),
            travel,
            paths.transpose(1, 0, 2),
        )
        entities = zip(scene.at(rows[0]), scene.at(rows[1]), strict=True)
        return dict(zip(entities, map(Approach, *(column.tolist() for column in columns)), strict=True))

    def _as_indices(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        indices = np.flatnonzero(first[self._rows])
        return indices, indices if second is first else np.flatnonzero(second[self._rows])

    def _relative_travel(self, sides: np.ndarray, linear: np.ndarray, angular: np.ndarray) -> np.ndarray:
        by_turning = (self._reach[sides] * np.linalg.norm(angular, axis=2)).sum(axis=0)
        return (lengths(linear[0] - linear[1]) + by_turning) * self._motion.sample_time


def _searches(scene: Scene) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return who can meet whom, as pairs of masks, by the two truth tables of hits and overlaps."""
    table = scene.table
    is_there = table.has_stepped & table.has_shape
    may_overlap = is_there & table.overlap_event_enabled
    is_trigger = may_overlap & ~table.collisions
    is_scripted = is_there & table.collisions & ~find_roles(scene).is_dynamic
    wants_hits = is_scripted & table.hit_event_enabled
    searches = [
        (is_trigger, is_trigger),
        (is_trigger, may_overlap & table.collisions),
        (wants_hits, wants_hits),
        (wants_hits, is_scripted & ~wants_hits),
    ]
    return [
        (first, second) for first, second in searches if first.any() and np.count_nonzero(first | second) > 1
    ]


def _paths(start: Poses, end: Poses) -> np.ndarray:
    """Return 14 numbers for each side of each pair, with quaternions that blend the short way round."""
    same_way = np.copysign(1, (start.quaternion * end.quaternion).sum(axis=2, keepdims=True))
    return np.concatenate([start.position, start.quaternion * same_way, end.position, end.quaternion], axis=2)


def _are_still(before: Poses | None, rows: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """Tell which pairs end this step exactly where they ended the last."""
    if before is None:
        return np.zeros(rows.shape[1], dtype=bool)
    position, quaternion, _ = before.at(rows)
    return (np.concatenate([position, quaternion], axis=2) == paths[:, :, 7:]).all(axis=(0, 2))
