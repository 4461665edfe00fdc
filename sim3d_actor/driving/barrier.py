"""Jersey barriers and guardrails: rows of segments, each of them an actor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.driving.actor import DrivingActor
from sim3d_actor.driving.road import Road, fixed_path
from sim3d_actor.errors import Sim3dError
from sim3d_actor.paths.clothoid_path import ClothoidPath
from sim3d_actor.paths.waypoints import route
from sim3d_actor.roads.pavement import SAG
from sim3d_actor.scene.actor import Actor
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import TINY, number, one_each

if TYPE_CHECKING:
    from sim3d_actor.driving.scenario import DrivingScenario

KINDS: dict[str, dict[str, Any]] = {
    "jersey_barrier": {"class_id": 5, "width": 0.61, "height": 0.81, "plot_color": (0.65, 0.65, 0.65)},
    "guardrail": {"class_id": 6, "width": 0.433, "height": 0.75, "plot_color": (0.55, 0.55, 0.55)},
}
_SIDES = {"left": 1, "right": -1}


class BarrierSegment(DrivingActor):
    __slots__ = ()

    @property
    def actor_id(self) -> int:
        """Segments are numbered after all other actors, so that the first vehicle is always 1."""
        return len(self._scenario._actors) + self._number

    def _never_meets(self, other: Actor) -> bool:
        return isinstance(other, BarrierSegment) or super()._never_meets(other)


@dataclass(frozen=True)
class Barrier:
    barrier_id: int
    segments: tuple[BarrierSegment, ...]


def build_barrier(
    scenario: DrivingScenario,
    along: Any,
    edge: str | None,
    offset: float,
    bank_angle: Any,
    kind: str | None,
    segment_length: float,
    segment_gap: float,
    properties: dict[str, Any],
) -> Barrier:
    if kind is None:
        kind = "guardrail" if np.array_equal(properties.get("class_id", 0), 6) else "jersey_barrier"
    kind = choice("kind of barrier", "jersey_barrier" if str(kind).lower() == "jersey" else kind, KINDS)
    defaults = {"mesh": kind, "mobility": "movable" if "physics" in properties else "static", **KINDS[kind]}
    if "color" in properties:
        del defaults["plot_color"]
    properties = defaults | properties
    if placed := properties.keys() & {"length", "position", "roll", "pitch", "yaw"}:
        raise Sim3dError(f"a barrier takes no {placed.pop()}: its road or centers place its segments")
    offset = number("offset", offset)
    if isinstance(along, Road):
        if bank_angle is not None:
            raise Sim3dError("a barrier along a road takes that road's bank_angle")
        path, side = along.pavement.path, _SIDES[choice("edge", edge or "right", _SIDES)]
        offset = side * ((along.road_width + number("width", properties["width"])) / 2 + offset)
    elif edge is not None:
        raise Sim3dError("edge is for a barrier along a road, not one through centers")
    else:
        centers = route("centers", along)
        banks = one_each(
            "bank_angle", 0 if bank_angle is None else bank_angle, len(centers), "centre", -89, 89
        )
        path = fixed_path(centers, banks)
    segment_length = number("segment_length", segment_length, 0.01)
    placements = _placements(path, offset, segment_length, number("segment_gap", segment_gap, 0))
    barrier_id, count = len(scenario._barriers) + 1, sum(len(other.segments) for other in scenario._barriers)
    name = properties.pop("name", None) or f"barrier{barrier_id}"
    segments = [
        BarrierSegment(scenario, count + number, name=f"{name}_{number}", **placement, **properties)
        for number, placement in enumerate(placements, 1)
    ]
    return Barrier(barrier_id, tuple(segments))


def _placements(path: ClothoidPath, offset: float, length: float, gap: float) -> list[dict[str, Any]]:
    """Cut the line `offset` to the left of `path` into straight segments. The last may be shorter."""
    stations = path.stations(abs(offset), SAG / 10, length)
    steps = np.linalg.norm(np.diff(path.at(stations).beside(offset), axis=0), axis=1)
    distances = np.append(0, np.cumsum(steps))
    limits.check("barrier segments", int(distances[-1] / (length + gap)), limits.BARRIER_SEGMENTS)
    starts = np.arange(0, max(distances[-1] - 0.005, TINY), length + gap)
    ends = path.at(np.interp([starts, starts + length], distances, stations))
    rear, front = ends.beside(offset)
    x, y, z = (front - rear).T
    angles = np.degrees([ends.bank.mean(axis=0), -np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T
    # Whole millimetres let most segments share a mesh.
    lengths = np.linalg.norm(front - rear, axis=1).round(3)
    return [
        {"position": position, "length": size, "roll": roll, "pitch": pitch, "yaw": yaw}
        for position, size, (roll, pitch, yaw) in zip((rear + front) / 2, lengths, angles, strict=True)
    ]
