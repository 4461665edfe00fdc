"""Jersey barriers and guardrails: rows of segments, each of them an actor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.actors.kind_rules import handles
from sim3d_actor.driving.actor import DrivingActor, give_design
from sim3d_actor.errors import Sim3dError
from sim3d_actor.paths.clothoid_path import ClothoidPath
from sim3d_actor.paths.waypoints import route
from sim3d_actor.roads.layout import bank_angles, fixed_path
from sim3d_actor.roads.pavement import SAG
from sim3d_actor.roads.road import Road
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import TINY, number

KINDS: dict[str, dict[str, Any]] = {
    "jersey_barrier": {"class_id": 5, "width": 0.61, "height": 0.81, "plot_color": (0.65, 0.65, 0.65)},
    "guardrail": {"class_id": 6, "width": 0.433, "height": 0.75, "plot_color": (0.55, 0.55, 0.55)},
}
_SIDES = {"left": 1, "right": -1}
_PLACING = ("length", "position", "roll", "pitch", "yaw")
_SHORTEST_REST = 0.005  # m; what is left after the last whole segment gets none if it is shorter


@handles(Kind.BARRIER, file_type="driving_actor", prepare=give_design)
class BarrierSegment(DrivingActor):
    """One straight piece of a barrier."""

    __slots__ = ()


@dataclass(frozen=True)
class Barrier:
    """Made by `DrivingScenario.barrier`."""

    barrier_id: int
    segments: tuple[BarrierSegment, ...]


def segment_properties(kind: str | None, given: dict[str, Any]) -> dict[str, Any]:
    """Return what all segments have in common: the properties given, and those of the kind of barrier."""
    if kind is None:
        is_guardrail = np.array_equal(given.get("class_id", 0), KINDS["guardrail"]["class_id"])
        kind = "guardrail" if is_guardrail else "jersey_barrier"
    kind = choice("kind of barrier", "jersey_barrier" if str(kind).lower() == "jersey" else kind, KINDS)
    for name in _PLACING:
        if name in given:
            raise Sim3dError(f"a barrier takes no {name}: its road or centers place its segments").about(name)
    defaults = {"mesh": kind, "mobility": "movable" if "physics" in given else "static", **KINDS[kind]}
    for name, alias in ("color", "plot_color"), ("label", "class_id"):
        if name in given:
            del defaults[alias]
    return defaults | given


def course(
    along: Road | npt.ArrayLike,
    edge: str | None,
    offset: float,
    bank_angle: npt.ArrayLike | None,
    width: float,
) -> tuple[ClothoidPath, float]:
    """Return a path, and how many metres to its left the middle of a barrier of this width runs."""
    offset = number("offset", offset)
    if isinstance(along, Road):
        if bank_angle is not None:
            raise Sim3dError("a barrier along a road takes that road's bank_angle").about("bank_angle")
        side = _SIDES[choice("edge", edge or "right", _SIDES)]
        return along.pavement.path, side * ((along.road_width + number("width", width)) / 2 + offset)
    if edge is not None:
        raise Sim3dError("edge is for a barrier along a road, not one through centers").about("edge")
    centers = route("centers", along)
    return fixed_path(centers, bank_angles(0 if bank_angle is None else bank_angle, len(centers))), offset


def placements(path: ClothoidPath, offset: float, length: float, gap: float) -> list[dict[str, Any]]:
    """Cut the line `offset` to the left of `path` into straight segments. The last may be shorter."""
    length = number("segment_length", length, 0.01)
    pitch = length + number("segment_gap", gap, 0)
    stations = path.stations(abs(offset), SAG / 10, length)
    strides = np.linalg.norm(np.diff(path.at(stations).beside(offset), axis=0), axis=1)
    distances = np.append(0, np.cumsum(strides))
    limits.check("barrier segments", int(distances[-1] / pitch), limits.BARRIER_SEGMENTS)

    starts = np.arange(0, max(distances[-1] - _SHORTEST_REST, TINY), pitch)
    ends = path.at(np.interp([starts, starts + length], distances, stations))
    rear, front = ends.beside(offset)
    x, y, z = (front - rear).T
    angles = np.degrees([ends.bank.mean(axis=0), -np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T
    lengths = np.linalg.norm(front - rear, axis=1).round(3)  # whole millimetres let most share a mesh
    rows = zip(lengths, (rear + front) / 2, *angles.T, strict=True)
    return [dict(zip(_PLACING, row, strict=True)) for row in rows]
