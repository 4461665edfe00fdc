"""Finds which shapes meet in a step: for overlap events, and for hits that physics does not see."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sim3d_actor.events.bounces import Bounce
from sim3d_actor.events.boxes import SKIN, separation
from sim3d_actor.events.crossing import Track, changes
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.roles import roles
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.touch import Touch
from sim3d_actor.spatial.broad_phase import Neighbours
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import lengths

if TYPE_CHECKING:
    from sim3d_actor.events.volumes import Volume


Pair = tuple[Actor, Actor]


class _Approach(NamedTuple):
    """Two shapes that may meet in this step."""

    is_hit: bool
    is_still: bool
    stays_inside: bool
    travel: float  # m, the most that a point of one moves relative to the other
    paths: list[list[float]]  # of each: position and quaternion at the start, then at the end


class _Meeting(NamedTuple):
    """Two shapes that overlap now."""

    is_hit: bool
    touch: Touch


class OverlapTracker:
    def __init__(self, scene: Scene, motion: Motion) -> None:
        self._scene, self._motion = scene, motion
        self._changed = scene.watch(Change.BODY | Change.SURFACE)
        self._volumes: dict[Actor, Volume] = {}
        self._meetings: dict[Pair, _Meeting] = {}
        self._rows = np.zeros(0, dtype=int)  # of the actors that can take part; other arrays follow this one
        self._last_poses: Poses | None = None

    @property
    def is_wanted(self) -> bool:
        table = self._scene.table
        if not self._changed:
            return bool(len(self._rows))
        listening = table["overlap_event_enabled"] | table["hit_event_enabled"]
        return bool(listening[table["foreign"] == 0].any())

    def clear(self) -> None:
        self._meetings.clear()

    def track(self, start: float, bounces: dict[int, Bounce]) -> tuple[list[Touch], list[Touch]]:
        """Return the contacts and the overlaps that began or ended in the step from `start`."""
        if changed := bool(self._changed):
            self._enlist()
        contacts: list[Touch] = []
        overlaps: list[Touch] = []
        self._bounces = bounces
        near = self._near_pairs() if len(self._rows) else {}
        for pair, meeting in list(self._meetings.items()):
            # Removed, teleported, ruled out, or one has been attached to the other.
            if pair not in near or near[pair].is_hit != meeting.is_hit or (changed and self._related(*pair)):
                del self._meetings[pair]
                (contacts if meeting.is_hit else overlaps).append(
                    meeting.touch._replace(time=start, began=False)
                )
        for pair, approach in near.items():
            settled = approach.is_still or (approach.stays_inside and pair in self._meetings)
            if not settled and not self._related(*pair):
                (contacts if approach.is_hit else overlaps).extend(self._follow(pair, approach, start))
        return contacts, overlaps

    def _follow(self, pair: Pair, approach: _Approach, start: float) -> Iterator[Touch]:
        first, second = (
            Track(self._volume(actor), path[:7], path[7:], self._bounces.get(actor._row))
            for actor, path in zip(pair, approach.paths, strict=True)
        )
        was_there = self._motion.arrived.isdisjoint(pair)
        for fraction in changes(first, second, approach.travel, pair in self._meetings):
            time = start + self._motion.sample_time * (fraction if was_there else 1)
            owners = self._scene.owner(pair[0]._row), self._scene.owner(pair[1]._row)
            began = self._meetings.pop(pair, None) is None
            touch = Touch(time, *owners, began, *first.volume.contact(second.volume))
            if began:
                self._meetings[pair] = _Meeting(approach.is_hit, touch)
            yield touch

    def _enlist(self) -> None:
        """Work out who can meet whom, by the two truth tables of hits and overlaps."""
        scene, table = self._scene, self._scene.table
        for actor in self._changed:
            self._volumes.pop(actor, None)
        self._changed.clear()
        there = table["settled"] & table["has_shape"]
        overlapping = there & table["overlap_event_enabled"]
        scripted = there & table["collisions"] & ~roles(scene).dynamic
        triggers, hitters = overlapping & ~table["collisions"], scripted & table["hit_event_enabled"]
        searches = [
            (triggers, triggers),
            (triggers, overlapping & table["collisions"]),
            (hitters, hitters),
            (hitters, scripted & ~hitters),
        ]
        searches = [(a, b) for a, b in searches if a.any() and np.count_nonzero(a | b) > 1]
        rows = np.flatnonzero(np.any([a | b for a, b in searches], axis=0)) if searches else self._rows[:0]
        self._rows = rows = rows[np.argsort(table["id"][rows])]
        indices = [
            (i := np.flatnonzero(a[rows]), i if a is b else np.flatnonzero(b[rows])) for a, b in searches
        ]
        self._bounds = table["local_bounds"][rows] * scene.poses.scale[rows, None]
        self._is_box = np.array([shape.kind == "box" for shape in table["shape"][rows]], dtype=bool)
        self._reach = self._motion.reach(rows)
        self._neighbours = Neighbours(indices)
        self._last_poses = None

    def _near_pairs(self) -> dict[Pair, _Approach]:
        """Return the pairs, older actor first, whose boxes may meet in this step."""
        scene, seconds = self._scene, self._motion.sample_time
        now, before, self._last_poses = scene.poses, self._last_poses, scene.poses
        detours = np.zeros(len(scene.table))
        detours[list(self._bounces)] = [bounce.detour for bounce in self._bounces.values()]
        radii = self._reach + self._motion.furthest_travel(self._rows) + detours[self._rows]
        pairs = np.sort(self._neighbours.intersecting(now.position.take(self._rows, axis=0), radii), axis=0)
        if not pairs.size:
            return {}
        sides = pairs.ravel()  # every first side, then every second
        rows = self._rows[sides]
        sweep, end = self._motion.sweep(rows), now.at(rows)
        apart, depth = separation(sweep, end.quaternion, self._bounds[sides], seconds)
        detour = detours[rows].reshape(2, -1).sum(axis=0)
        if not len(kept := np.flatnonzero(~apart | (detour > 0))):
            return {}

        both = np.array([kept, kept + len(apart)])  # arrays below are [side, pair]
        start, end, rows, sides = sweep.start.at(both), end.at(both), rows[both], sides[both]
        linear, spin = sweep.linear[both], np.linalg.norm(sweep.angular[both], axis=2)
        travel = (lengths(linear[0] - linear[1]) + (self._reach[sides] * spin).sum(axis=0)) * seconds
        travel += detour[kept]
        same_way = np.copysign(1, (start.quaternion * end.quaternion).sum(axis=2, keepdims=True))
        paths = np.concatenate([start.position, start.quaternion * same_way, *end[:2]], axis=2)
        is_still = np.zeros(len(kept), dtype=bool)
        if before is not None:
            is_still = (np.concatenate(before.at(rows)[:2], axis=2) == paths[:, :, 7:]).all(axis=(0, 2))
        columns = (
            scene.table["collisions"][rows].all(axis=0),
            is_still & (detour[kept] == 0),
            self._is_box[sides].all(axis=0) & (depth[kept] > travel + 4 * SKIN),
            travel,
            paths.transpose(1, 0, 2),
        )
        actors = zip(scene.at(rows[0]), scene.at(rows[1]), strict=True)
        return dict(zip(actors, map(_Approach, *(column.tolist() for column in columns)), strict=True))

    def _related(self, first: Actor, second: Actor) -> bool:
        """An actor never meets what it is attached to, nor any part of the robot that it rides on."""
        scene, table = self._scene, self._scene.table
        for actor, other in (first, second), (second, first):
            if actor._never_meets(other) and table["collisions"][other._row]:
                return True
            row = actor._row
            while not table["free"][row] and (parent := table["parent"][row]) >= 0:
                row = parent
                if row == other._row:
                    return True
            if (
                table["foreign"][row]
                and table["foreign"][other._row]
                and scene.owner(row) is scene.owner(other._row)
            ):
                return True
        return False

    def _volume(self, actor: Actor) -> "Volume":
        if actor not in self._volumes:
            from sim3d_actor.events.volumes import Volume

            record, scale = self._scene.table[actor._row], self._scene.poses.scale[actor._row]
            # Gazebo collides its own models on their true meshes.
            precise = bool(record["precise_contacts"] or record["foreign"])
            self._volumes[actor] = Volume(record["shape"], tuple(scale.tolist()), precise)
        return self._volumes[actor]
