"""Hits that physics misses: a shape that goes right through another between two of its iterations."""

import numpy as np

from sim3d_actor.events.bounces import Bounce
from sim3d_actor.events.crossing import Track, changes
from sim3d_actor.events.encounter import Encounter
from sim3d_actor.scene import tree
from sim3d_actor.scene.extents import reach
from sim3d_actor.scene.motion import Motion
from sim3d_actor.scene.scene import Entity
from sim3d_actor.spatial.vectors import as_vector, lengths


class Passages:
    """Follows pairs of shapes through a step, unless physics has had them in contact during it."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._touching: set[frozenset[Entity]] = set()

    def find(
        self, pairs: list[tuple[Entity, Entity]], contacts: list[Encounter], bounces: dict[int, Bounce]
    ) -> list[Encounter]:
        """Return the start and end of each passage among `pairs`. Call it with every step's `contacts`."""
        scene = self._motion.scene
        seen = set()
        for contact in contacts:
            owners = frozenset((contact.first, contact.second))
            seen.add(owners)
            if contact.began:
                self._touching.add(owners)
            else:
                self._touching.discard(owners)
        found = []
        for pair in pairs:
            if all(entity.scene is scene for entity in pair):
                first, second = (tree.owner(scene, entity.row) for entity in pair)
                owners = frozenset((first, second))
                if owners not in seen and owners not in self._touching:
                    found += [
                        each._replace(first=first, second=second) for each in self._follow(pair, bounces)
                    ]
        return found

    def _follow(self, pair: tuple[Entity, Entity], bounces: dict[int, Bounce]) -> list[Encounter]:
        motion = self._motion
        scene = motion.scene
        rows = scene.rows_of(pair)
        sweep = motion.sweep(rows)
        starts = np.hstack(sweep.start[:2]).tolist()
        ends = np.hstack(sweep.after(motion.sample_time)[:2]).tolist()
        first, second = (
            self._track(row, start, end, bounces) for row, start, end in zip(rows, starts, ends, strict=True)
        )
        speed = np.linalg.norm(sweep.linear[0] - sweep.linear[1]) + reach(scene, rows) @ lengths(
            sweep.angular
        )
        travel = speed * motion.sample_time + sum(bounces[row].detour for row in rows if row in bounces)
        flips = [
            Encounter(
                scene.time + motion.sample_time * fraction, *pair, True, *first.volume.contact(second.volume)
            )
            for fraction in changes(first, second, float(travel), is_inside=False)
        ]
        if len(flips) < 2:  # if they still overlap, physics will see that next
            return []
        return [flips[0], flips[1]._replace(began=False)]

    def _track(self, row: int, start: list[float], end: list[float], bounces: dict[int, Bounce]) -> Track:
        from sim3d_actor.events.volumes import Volume  # FCL loads only once it is needed

        scene = self._motion.scene
        table = scene.table
        is_precise = bool(table.precise_contacts[row] or table.is_foreign[row])
        volume = Volume(table.shape[row], as_vector(scene.world_scale[row]), is_precise)
        return Track(volume, start, end, bounces.get(row))
