"""Where on a road something is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim3d_actor.roads.road import Road


class Place(NamedTuple):
    """A place on a road, and a heading there."""

    road: Road
    station: float  # m along the road's centre
    offset: float  # m to the left of it
    turn: float  # rad from the heading to the road's

    @property
    def lane(self) -> int | None:
        """Counted from 1 on the left, as the road's centres run. None if the road has no lanes."""
        lanes = self.road.lanes
        if lanes is None:
            return None
        return 1 + int(np.count_nonzero(lanes.offsets[1:-1] > self.offset))


def place_of(position: np.ndarray, heading: float, roads: Sequence[Road]) -> Place | None:
    """Return None off the road. Where roads overlap, prefer one with lanes, and then the best aligned."""
    places = []
    for road in roads:
        for station, offset, road_heading in road.pavement.locate(position):
            places.append(Place(road, station, offset, road_heading - heading))
    return min(places, key=lambda place: (place.lane is None, abs(np.sin(place.turn))), default=None)
