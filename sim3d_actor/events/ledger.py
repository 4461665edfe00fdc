"""Turns the encounters of single shapes into one event for each place where two actors meet."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from sim3d_actor.actors.kind_rules import handle_of
from sim3d_actor.events.encounter import Encounter
from sim3d_actor.events.event_types import Event, HitEvent, OverlapEvent, in_axes_of
from sim3d_actor.scene.scene import Entity, Scene

_FLICKER = 0.015  # s; a contact that is back this soon never ended, or its body was rebuilt
_CHATTER = 0.1  # s; nor is one that is back this soon a new hit, if it is gentle
_GENTLE = 0.25  # m/s
_REMEMBERED = 16  # hits of one pair

Pair = tuple[Entity, Entity]


class Ledger:
    """Knows which pairs of actors are in contact and which overlap, however many shapes take part."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._contacts: Counter[Pair] = Counter()
        self._overlaps: Counter[Pair] = Counter()
        self._parted_at: dict[Pair, float] = {}
        self._recent_hits: dict[Pair, list[Encounter]] = {}

    def events(
        self, contacts: list[Encounter], overlaps: list[Encounter], handed_over: list[Entity]
    ) -> list[Event]:
        """Return one step's events, in an order that depends only on times and on which actors are older.

        `handed_over` went to physics in this step, or came back from it.
        """
        events = [*self._hits(contacts, set(handed_over)), *self._crossings(overlaps)]
        return sorted(events, key=lambda event: (event.time, event.actor.entity.id, event.other_id))

    def _hits(self, contacts: list[Encounter], handed_over: set[Entity]) -> Iterator[Event]:
        if contacts:
            horizon = min(contact.time for contact in contacts) - _CHATTER
            self._parted_at = {pair: time for pair, time in self._parted_at.items() if time > horizon}
            self._recent_hits = {
                pair: hits for pair, hits in self._recent_hits.items() if hits[-1].time > horizon
            }
        for pair, contact in _first_and_last(self._contacts, contacts):
            if not contact.began:
                self._parted_at[pair] = contact.time
            elif contact.normal is not None and self._is_new(pair, contact, handed_over):
                self._recent_hits[pair] = [*self._recent_hits.get(pair, [])[-_REMEMBERED:], contact]
                yield from self._hit_events(contact, contact.normal)

    def _is_echo(self, pair: Pair, contact: Encounter) -> bool:
        """Tell whether a new place belongs to a hit just reported, as when wheels land one after another."""
        return any(
            contact.time - hit.time < _CHATTER and hit.faces_like(contact)
            for hit in self._recent_hits.get(pair, [])
        )

    def _is_new(self, pair: Pair, contact: Encounter, handed_over: set[Entity]) -> bool:
        if contact.is_further:
            return not self._is_echo(pair, contact)
        seconds_apart = contact.time - self._parted_at.get(pair, -np.inf)
        if seconds_apart <= _FLICKER:
            return False
        # An actor that rests on another as its physics is switched on or off has not hit it either.
        may_be_resting = seconds_apart < _CHATTER or not handed_over.isdisjoint(pair)
        return not (may_be_resting and self._is_gentle(contact, handed_over))

    def _is_gentle(self, contact: Encounter, handed_over: set[Entity]) -> bool:
        table = self._scene.table
        sides = [side for side in (contact.first, contact.second) if side.scene is self._scene]
        masses = [table.mass[side.row] for side in sides if table.physics[side.row] or side in handed_over]
        return bool(masses) and contact.impulse < _GENTLE * min(masses)

    def _hit_events(self, contact: Encounter, normal: np.ndarray) -> Iterator[Event]:
        for entity, other in self._listeners(contact):
            if self._scene.table.hit_event_enabled[entity.row]:
                yield HitEvent(
                    time=round(contact.time, 9),
                    actor=handle_of(entity),
                    other_name=other.name,
                    other_id=other.id,
                    location=in_axes_of(entity, contact.location),
                    normal=in_axes_of(entity, normal if entity is contact.first else -normal),
                    impulse=contact.impulse,
                    closing_speed=contact.closing_speed,
                )

    def _crossings(self, overlaps: list[Encounter]) -> Iterator[Event]:
        for _, overlap in _first_and_last(self._overlaps, overlaps):
            time = round(overlap.time, 9)
            for entity, other in self._listeners(overlap):
                location = in_axes_of(entity, overlap.location)
                yield OverlapEvent(time, handle_of(entity), other.name, other.id, location, overlap.began)

    def _listeners(self, encounter: Encounter) -> Iterator[Pair]:
        """Yield each side that is ours and present, with the other side."""
        table = self._scene.table
        for entity, other in (encounter.first, encounter.second), (encounter.second, encounter.first):
            if (
                entity.scene is self._scene
                and table.is_present[entity.row]
                and not table.is_foreign[entity.row]
            ):
                yield entity, other


def _first_and_last(
    open_counts: Counter[Pair], encounters: Iterable[Encounter]
) -> Iterator[tuple[Pair, Encounter]]:
    """Yield each encounter that is the first to begin, or the last to end, between its two actors.

    Those that tell of a further place are all yielded.
    """
    for encounter in sorted(encounters, key=lambda each: (round(each.time, 9), not each.began)):
        first = encounter.first
        second = encounter.second
        pair = (first, second) if first.id < second.id else (second, first)
        if encounter.is_further:
            yield pair, encounter
            continue
        open_counts[pair] += 1 if encounter.began else -1
        if open_counts[pair] == (1 if encounter.began else 0):
            yield pair, encounter
        if not open_counts[pair]:
            del open_counts[pair]
