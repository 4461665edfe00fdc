"""Turns the touches of single shapes into one event for each meeting of two actors."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from sim3d_actor.events.types import Event, HitEvent, OverlapEvent, Vector
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.touch import Touch
from sim3d_actor.spatial.coordinates import Quantity

_FLICKER = 0.015  # s; a contact that is back this soon never ended, or its body was rebuilt
_CHATTER = 0.1  # s; nor is one that is back this soon a new hit, if it is gentle
_GENTLE = 0.25  # m/s

Pair = tuple[Actor, Actor]


class Ledger:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._contacts: Counter[Pair] = Counter()
        self._overlaps: Counter[Pair] = Counter()
        self._parted: dict[Pair, float] = {}

    def events(self, contacts: list[Touch], overlaps: list[Touch], handed_over: list[Actor]) -> list[Event]:
        """Return one step's events, in an order that depends only on times and on which actors are older."""
        events = [*self._hits(contacts, set(handed_over)), *self._crossings(overlaps)]
        return sorted(events, key=lambda event: (event.time, event.actor._id, event.other_id))

    def _hits(self, touches: list[Touch], handed_over: set[Actor]) -> Iterator[Event]:
        if touches:
            horizon = min(touch.time for touch in touches) - _CHATTER
            self._parted = {pair: time for pair, time in self._parted.items() if time > horizon}
        for pair, touch in _first_and_last(self._contacts, touches):
            if not touch.began:
                self._parted[pair] = touch.time
                continue
            apart = touch.time - self._parted.get(pair, -np.inf)
            # An actor that rests on another as its physics is switched on or off has not hit it either.
            may_be_resting = apart < _CHATTER or not handed_over.isdisjoint(pair)
            resting = may_be_resting and _is_gentle(touch, handed_over)
            if touch.normal is not None and apart > _FLICKER and not resting:
                for actor, other, sign in self._listeners(touch):
                    if not actor.hit_event_enabled:
                        continue
                    vectors = in_axes_of(actor, touch.location), in_axes_of(actor, sign * touch.normal)
                    yield HitEvent(
                        round(touch.time, 9), actor, other._name, other._id, *vectors, touch.impulse
                    )

    def _crossings(self, touches: list[Touch]) -> Iterator[Event]:
        for _, touch in _first_and_last(self._overlaps, touches):
            for actor, other, _ in self._listeners(touch):
                location = in_axes_of(actor, touch.location)
                yield OverlapEvent(round(touch.time, 9), actor, other._name, other._id, location, touch.began)

    def _listeners(self, touch: Touch) -> Iterator[tuple[Actor, Actor, int]]:
        table = self._scene.table
        for actor, other, sign in (touch.first, touch.second, 1), (touch.second, touch.first, -1):
            if not actor.removed:
                record = table[actor._row]
                if record["present"] and not record["foreign"]:
                    yield actor, other, sign


def _is_gentle(touch: Touch, handed_over: set[Actor]) -> bool:
    sides = [actor for actor in (touch.first, touch.second) if not actor.removed]
    masses = [actor.mass for actor in sides if actor.physics or actor in handed_over]
    return bool(masses) and touch.impulse < _GENTLE * min(masses)


def _first_and_last(open_touches: Counter[Pair], touches: Iterable[Touch]) -> Iterator[tuple[Pair, Touch]]:
    """Yield each touch that is the first to begin, or the last to end, between its two actors."""
    for touch in sorted(touches, key=lambda touch: (round(touch.time, 9), not touch.began)):
        first, second = touch.first, touch.second
        pair = (first, second) if first._id < second._id else (second, first)
        open_touches[pair] += 1 if touch.began else -1
        if open_touches[pair] == touch.began:
            yield pair, touch
        if not open_touches[pair]:
            del open_touches[pair]


def in_axes_of(actor: Actor, vector: np.ndarray | None) -> Vector:
    scene, rows = actor._locate()
    system = int(scene.table["coordinate_system"][rows[0]])
    x, y, z = Quantity.LINEAR.from_ros(np.asarray(vector), system).tolist()
    return x, y, z
