"""Lanes and their markings, listed from left to right as the road's centres run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.color import ColorLike, parse_color
from sim3d_actor.spatial.vectors import Vector
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import TINY, number, numbers, one_each

# Each type's lines from left to right: whether the line is dashed.
LINES = {
    "unmarked": (),
    "solid": (False,),
    "dashed": (True,),
    "double_solid": (False, False),
    "double_dashed": (True, True),
    "solid_dashed": (False, True),
    "dashed_solid": (True, False),
}
YELLOW = (0.98, 0.86, 0.36)
_SHORTEST_DASH = 0.1  # m, and the shortest space too


@dataclass(frozen=True, init=False)
class LaneMarking:
    """The paint between two lanes, or along the edge of a road.

    Attributes:
        type: One of `LINES`.
        width: Of a line, in metres. The two lines of a double marking are also this far apart.
        color: Red, green and blue.
        strength: From 0, which is worn down to the asphalt, to 1.
        length: Of a dash, in metres.
        space: Between dashes, in metres.
    """

    type: str
    width: float
    color: Vector
    strength: float
    length: float
    space: float

    def __init__(
        self,
        type: str = "solid",
        width: float = 0.15,
        color: ColorLike = (1.0, 1.0, 1.0),
        strength: float = 1.0,
        length: float = 3.0,
        space: float = 9.0,
    ) -> None:
        vars(self).update(  # it is frozen, so plain assignment is refused
            type=choice("marking type", type, LINES),
            width=number("a marking's width", width, low=TINY),
            color=parse_color(color),
            strength=number("strength", strength, 0, 1),
            length=number("a dash's length", length, low=_SHORTEST_DASH),
            space=number("space", space, low=_SHORTEST_DASH),
        )

    @property
    def lines(self) -> list[tuple[float, bool]]:
        """Each line's offset (m) to the left of the marking's middle, and whether it is dashed."""
        dashed = LINES[self.type]
        lines = []
        for index, is_dashed in enumerate(dashed):
            offset = self.width * (len(dashed) - 1 - 2 * index)
            lines.append((offset, is_dashed))
        return lines


MarkingLike = LaneMarking | str  # a marking, or just its type


@dataclass(frozen=True, init=False)
class LaneSpec:
    """The lanes across a road.

    Attributes:
        num_lanes: A count for a one-way road, or (left, right) for a two-way road.
        width: Of each lane, in metres, between the middles of its markings.
        marking: One more than there are lanes.
    """

    num_lanes: int | tuple[int, int]
    width: tuple[float, ...]
    marking: tuple[LaneMarking, ...]

    def __init__(
        self,
        num_lanes: npt.ArrayLike,
        width: npt.ArrayLike = 3.6,
        marking: MarkingLike | Sequence[MarkingLike] | None = None,
    ) -> None:
        """One `width` or one `marking` stands for all. With no `marking`, the road gets the usual ones."""
        counts = _checked_counts(num_lanes)
        total = sum(counts)
        markings = _checked_markings(_usual_markings(counts) if marking is None else marking, total + 1)
        widths = one_each("the lanes' width", width, total, "lane", low=TINY)
        vars(self).update(  # it is frozen, so plain assignment is refused
            num_lanes=counts[0] if len(counts) == 1 else tuple(counts),
            width=tuple(widths.tolist()),
            marking=markings,
        )

    @property
    def count(self) -> int:
        """The number of lanes in both directions together."""
        return len(self.width)

    @property
    def road_width(self) -> float:
        """In metres: the lanes, and the half of each outer marking that lies outside them."""
        outer_markings = self.marking[0].width + self.marking[-1].width
        return round(sum(self.width) + outer_markings / 2, 12)

    @property
    def offsets(self) -> np.ndarray:
        """How far the middle of each marking lies to the left of the road's centre, in metres."""
        leftmost = (self.road_width - self.marking[0].width) / 2
        return leftmost - np.cumsum([0, *self.width])


def _checked_counts(num_lanes: npt.ArrayLike) -> list[int]:
    """Return the number of lanes in each direction that the road has."""
    counts = numbers("num_lanes", num_lanes, 1, limits.LANES).ravel()
    if len(counts) not in (1, 2) or (counts % 1).any():
        raise Sim3dError("num_lanes must be a whole number, or two of them: [left, right]")
    return counts.astype(int).tolist()


def _checked_markings(marking: MarkingLike | Sequence[MarkingLike], count: int) -> tuple[LaneMarking, ...]:
    if isinstance(marking, str) or not isinstance(marking, Sequence):
        marking = [marking] * count
    if len(marking) != count:
        raise Sim3dError(f"marking needs {count} entries, one more than the lanes, not {len(marking)}")
    return tuple(item if isinstance(item, LaneMarking) else LaneMarking(item) for item in marking)


def _usual_markings(counts: list[int]) -> list[MarkingLike]:
    """Yellow marks the left edge of a one-way road, and the middle of a two-way road."""
    left = ["dashed"] * (counts[0] - 1)
    if len(counts) == 1:
        return [LaneMarking("solid", color=YELLOW), *left, "solid"]
    right = ["dashed"] * (counts[1] - 1)
    return ["solid", *left, LaneMarking("double_solid", color=YELLOW), *right, "solid"]
