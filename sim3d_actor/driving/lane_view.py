"""The lanes round an ego."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from sim3d_actor.driving.ego_frame import EgoFrame
from sim3d_actor.roads.lanes import LINES, LaneMarking
from sim3d_actor.roads.locating import Place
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


def lane_boundaries(
    frame: EgoFrame, place: Place | None, x_distance: npt.ArrayLike, location_type: str, all_boundaries: bool
) -> list[LaneBoundary]:
    """Return the boundaries of the lane at `place` or of all lanes, left first as the ego sees them."""
    distances = numbers("x_distance", x_distance).ravel()
    is_inner = choice("location_type", location_type, ("center", "inner")) == "inner"
    if place is None or place.road.lanes is None or place.lane is None:
        return []
    lanes = place.road.lanes
    path = place.road.pavement.path
    sense = 1 if np.cos(place.turn) >= 0 else -1  # whether the ego faces the way of the road's centres
    stations = place.station + sense * distances
    if not path.closed:
        stations[abs(stations - path.length / 2) > path.length / 2 + TINY] = np.nan
    centre = path.at(stations)
    heading = float(np.degrees(np.angle(sense * np.exp(1j * place.turn))))

    boundaries = []
    wanted_lanes = range(lanes.count) if all_boundaries else range(place.lane - 1, place.lane)
    for index, side in _edges(wanted_lanes, is_inner)[::sense]:
        marking = lanes.marking[index]
        offset = lanes.offsets[index] + side * marking.width * max(len(marking.lines) - 0.5, 0)
        stretch = 1 - centre.curvature * offset * np.cos(centre.bank)
        boundary = LaneBoundary(
            coordinates=frame.points(centre.beside(offset)),
            curvature=sense * centre.curvature / stretch,
            curvature_derivative=centre.sharpness / stretch**3,
            heading_angle=heading,
            lateral_offset=float(sense * (offset - place.offset)),
            boundary_type=_type_as_seen(marking, sense),
            strength=marking.strength,
            width=marking.width,
            length=marking.length,
            space=marking.space,
        )
        boundaries.append(boundary)
    return boundaries


def _edges(lanes: range, is_inner: bool) -> list[tuple[int, int]]:
    """Return each marking's index once for each wanted side of it: 1 is left, -1 right and 0 its middle."""
    side = int(is_inner)
    edges = [edge for lane in lanes for edge in ((lane, -side), (lane + 1, side))]
    return list(dict.fromkeys(edges))


def _type_as_seen(marking: LaneMarking, sense: int) -> str:
    """Driving the other way, a solid line beside a dashed one is a dashed one beside a solid one."""
    lines = LINES[marking.type][::sense]
    return next(name for name, each in LINES.items() if each == lines)
