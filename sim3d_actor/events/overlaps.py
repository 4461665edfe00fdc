"""Follows which shapes meet, step by step: for overlap events, and for hits that physics does not see."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sim3d_actor.events.approaches import Approach, Candidates, Pair
from sim3d_actor.events.bounces import Bounce
from sim3d_actor.events.crossing import Track, changes
from sim3d_actor.events.encounter import Encounter
from sim3d_actor.scene import tree
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.kinds import never_hit
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.velocities import world_velocities
from sim3d_actor.spatial.vectors import as_vector

if TYPE_CHECKING:
    from sim3d_actor.events.volumes import Volume

_STILL = 0.005  # m/s


class Encounters(NamedTuple):
    """What began or ended in one step."""

    contacts: list[Encounter]
    overlaps: list[Encounter]

    def of_kind(self, is_hit: bool) -> list[Encounter]:
        """Return one of the two lists."""
        return self.contacts if is_hit else self.overlaps


class _Ongoing(NamedTuple):
    """Two shapes that overlap now."""

    is_hit: bool
    beginning: Encounter


class OverlapTracker:
    """Tests the pairs that come near each other exactly, and remembers which of them overlap."""

    def __init__(self, scene: Scene, motion: Motion) -> None:
        self._scene = scene
        self._motion = motion
        self._changed = scene.watch(Change.BODY | Change.SURFACE)
        self._candidates: Candidates | None = None
        self._volumes: dict[Entity, Volume] = {}
        self._ongoing: dict[Pair, _Ongoing] = {}

    @property
    def is_wanted(self) -> bool:
        """Whether any actor may get an event from it in the next step."""
        if not self._changed:
            return bool(self._candidates)
        table = self._scene.table
        listens = table.overlap_event_enabled | table.hit_event_enabled
        return bool(listens[~table.is_foreign].any())

    def clear(self) -> None:
        """Forget all overlaps, without ending them."""
        self._ongoing.clear()

    def track(self, start: float, bounces: dict[int, Bounce]) -> Encounters:
        """Return what began or ended in the step from `start`."""
        has_changed = bool(self._changed)
        if has_changed:
            for entity in self._changed:
                self._volumes.pop(entity, None)
            self._changed.clear()
            self._candidates = Candidates(self._scene, self._motion)
        near = self._candidates.approaches(bounces) if self._candidates else {}

        found = Encounters([], [])
        for pair, ongoing in list(self._ongoing.items()):
            # Removed, teleported, ruled out, or one has been attached to the other.
            is_over = pair not in near or near[pair].is_hit != ongoing.is_hit
            if is_over or (has_changed and self._never_meet(*pair)):
                del self._ongoing[pair]
                found.of_kind(ongoing.is_hit).append(ongoing.beginning._replace(time=start, began=False))
        for pair, approach in near.items():
            is_unchanged = approach.is_still or (approach.stays_inside and pair in self._ongoing)
            if not is_unchanged and not self._never_meet(*pair):
                found.of_kind(approach.is_hit).extend(self._follow(pair, approach, start, bounces))
        return found

    def _follow(
        self, pair: Pair, approach: Approach, start: float, bounces: dict[int, Bounce]
    ) -> Iterator[Encounter]:
        first, second = (
            Track(self._volume(entity), path[:7], path[7:], bounces.get(entity.row))
            for entity, path in zip(pair, approach.paths, strict=True)
        )
        were_both_there = self._motion.arrived.isdisjoint(pair)
        for fraction in changes(first, second, approach.travel, pair in self._ongoing):
            time = start + self._motion.sample_time * (fraction if were_both_there else 1)
            began = self._ongoing.pop(pair, None) is None
            owners = [tree.owner(self._scene, entity.row) for entity in pair]
            location, normal = first.volume.contact(second.volume)
            encounter = Encounter(time, owners[0], owners[1], began, location, normal)
            if began and approach.is_hit:
                encounter = encounter._replace(closing_speed=self._closing_speed(pair, location, normal))
            yield encounter
            if began and approach.is_hit and self._is_further_place(encounter):
                yield encounter._replace(is_further=True)
            if began:
                self._ongoing[pair] = _Ongoing(approach.is_hit, encounter)

    def _closing_speed(self, pair: Pair, location: np.ndarray, normal: np.ndarray) -> float:
        """Return how fast the second's surface comes towards the first's. What is teleported has no speed."""
        rows = self._scene.rows_of(pair)
        linear, angular = world_velocities(self._scene, rows)
        first, second = linear + np.cross(angular, location - self._scene.poses.position[rows])
        return max(0.0, float((second - first) @ normal))

    def _is_further_place(self, hit: Encounter) -> bool:
        """Tell whether two that are in contact already, by other shapes, have met from another side."""
        if hit.closing_speed < _STILL:
            return False
        sides = {hit.first, hit.second}
        contacts = [each.beginning for each in self._ongoing.values() if each.is_hit]
        earlier = [each for each in contacts if {each.first, each.second} == sides]
        return bool(earlier) and not any(map(hit.faces_like, earlier))

    def _never_meet(self, first: Entity, second: Entity) -> bool:
        table = self._scene.table
        both_collide = table.collisions[first.row] and table.collisions[second.row]
        if both_collide and never_hit(table.kind.item(first.row), table.kind.item(second.row)):
            return True
        return self._rides_on(first.row, second.row) or self._rides_on(second.row, first.row)

    def _rides_on(self, row: int, other: int) -> bool:
        """An actor never meets what it is attached to, nor any part of the robot that carries it."""
        scene = self._scene
        table = scene.table
        while not table.is_free[row] and table.parent[row] != tree.NO_PARENT:
            row = table.parent[row]
            if row == other:
                return True
        are_foreign = table.is_foreign[row] and table.is_foreign[other]
        return bool(are_foreign) and tree.owner(scene, row) is tree.owner(scene, other)

    def _volume(self, entity: Entity) -> "Volume":
        if entity not in self._volumes:
            from sim3d_actor.events.volumes import Volume  # FCL loads only once it is needed

            table = self._scene.table
            row = entity.row
            # Gazebo collides its own models on their true meshes.
            is_precise = bool(table.precise_contacts[row] or table.is_foreign[row])
            scale = as_vector(self._scene.world_scale[row])
            self._volumes[entity] = Volume(table.shape[row], scale, is_precise)
        return self._volumes[entity]
