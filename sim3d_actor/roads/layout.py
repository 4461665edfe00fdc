"""The course and the cross-section of a road."""

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.paths.clothoid_path import ClothoidPath
from sim3d_actor.paths.waypoints import route
from sim3d_actor.roads.lanes import LaneSpec
from sim3d_actor.roads.pavement import Pavement
from sim3d_actor.validation.numbers import number, one_each

DEFAULT_WIDTH = 6.0  # m
STEEPEST_BANK = 89  # degrees


class RoadLayout:
    """All that decides where a road is. It does not change.

    Attributes:
        centers: N×3, in metres.
        lanes: None if it has no lanes.
        width: In metres, along the banked surface.
        bank_angle: Degrees at each centre; positive lifts the left.
    """

    def __init__(
        self,
        centers: npt.ArrayLike,
        width: float | None,
        lanes: LaneSpec | npt.ArrayLike | None,
        bank_angle: npt.ArrayLike,
    ) -> None:
        if width is not None and lanes is not None:
            raise Sim3dError("a road takes width or lanes, not both: lanes decide its width").about("width")
        self.centers = route("centers", centers)
        self.lanes = lanes if lanes is None or isinstance(lanes, LaneSpec) else LaneSpec(lanes)
        if self.lanes:
            width = self.lanes.road_width
        self.width = number("width", DEFAULT_WIDTH if width is None else width, 0.01, limits.ROAD_LENGTH)
        self.bank_angle = bank_angles(bank_angle, len(self.centers))
        self.pavement = Pavement(fixed_path(self.centers, self.bank_angle), self.width)
        # Where another road covers one of this one's lines: stations, by the line's offset and that road.
        self.gaps: dict[tuple[float, Pavement], np.ndarray] = {}


def bank_angles(value: npt.ArrayLike, count: int) -> np.ndarray:
    """Return the degrees of bank at each of `count` centres."""
    return one_each("bank_angle", value, count, "centre", -STEEPEST_BANK, STEEPEST_BANK)


def fixed_path(centers: np.ndarray, bank_angle: np.ndarray) -> ClothoidPath:
    """Return the path of a road or a barrier."""
    path = ClothoidPath(centers, np.radians(bank_angle))
    limits.check("metres of road or barrier", round(path.length), limits.ROAD_LENGTH)
    return path
