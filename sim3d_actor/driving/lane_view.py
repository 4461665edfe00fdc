"""The lanes round an ego."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.driving.poses import ActorPose, EgoFrame
from sim3d_actor.driving.road import Road
from sim3d_actor.roads.lanes import LINES
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import TINY, numbers


@dataclass(frozen=True, eq=False)
class LaneBoundary:
    """In the ego's axes. Arrays have a row for each distance, which is NaN past an end of the road."""

    coordinates: np.ndarray
    curvature: np.ndarray  # 1/m, positive to the left
    curvature_derivative: np.ndarray  # 1/m²
    heading_angle: float  # degrees from the ego's heading, beside the ego
    lateral_offset: float  # m to the left of the ego
    boundary_type: str
    strength: float
    width: float
    length: float
    space: float


class Place(NamedTuple):
    """Where on a road an actor is."""

    road: Road
    station: float
    offset: float  # m to the left of the centre
    turn: float  # rad from the actor's heading to the road's

    @property
    def lane(self) -> int | None:
        lanes = self.road.lanes
        return None if lanes is None else 1 + int(np.count_nonzero(lanes.offsets[1:-1] > self.offset))


def place_of(pose: ActorPose, roads: Sequence[Road]) -> Place | None:
    """Where roads overlap, prefer one with lanes, and then the one that runs most nearly the actor's way."""
    places = [
        Place(road, station, offset, heading - np.radians(pose.yaw))
        for road in roads
        for station, offset, heading in road.pavement.locate(pose.position)
    ]
    return min(places, key=lambda place: (place.lane is None, abs(np.sin(place.turn))), default=None)


def lane_boundaries(
    pose: ActorPose, roads: Sequence[Road], x_distance: Any, location_type: str, all_boundaries: bool
) -> list[LaneBoundary]:
    distances = numbers("x_distance", x_distance).ravel()
    inner = choice("location_type", location_type, ("center", "inner")) == "inner"
    if (place := place_of(pose, roads)) is None or place.lane is None:
        return []
    lanes, path, frame = place.road.lanes, place.road.pavement.path, EgoFrame(pose)
    sense = 1 if np.cos(place.turn) >= 0 else -1
    stations = place.station + sense * distances
    off_road = (abs(stations - path.length / 2) > path.length / 2 + TINY) & (not path.closed)
    centre = path.at(np.where(off_road, np.nan, stations))
    heading = float(np.degrees(np.angle(sense * np.exp(1j * place.turn))))

    # Each boundary is a marking, and the side of it (left is 1) that is wanted.
    wanted = range(lanes.count) if all_boundaries else [place.lane - 1]
    edges = dict.fromkeys(edge for lane in wanted for edge in ((lane, -inner), (lane + 1, +inner)))
    boundaries = []
    for index, side in list(edges)[::sense]:
        marking = lanes.marking[index]
        offset = lanes.offsets[index] + side * marking.width * max(len(marking.lines) - 0.5, 0)
        stretch = 1 - centre.curvature * offset * np.cos(centre.bank)
        seen = next(name for name, lines in LINES.items() if lines == LINES[marking.type][::sense])
        boundaries.append(
            LaneBoundary(
                coordinates=frame.points(centre.beside(offset)),
                curvature=sense * centre.curvature / stretch,
                curvature_derivative=centre.sharpness / stretch**3,
                heading_angle=heading,
                lateral_offset=float(sense * (offset - place.offset)),
                boundary_type=seen,
                **{name: getattr(marking, name) for name in ("strength", "width", "length", "space")},
            )
        )
    return boundaries
