"""Lanes and their markings, listed from left to right as the road's centres run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.driving import checks
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.color import parse_color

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


@dataclass(frozen=True)
class LaneMarking:
    """Lengths are in metres. The two lines of a double marking are each `width` wide and `width` apart."""

    type: str = "solid"
    width: float = 0.15
    color: Any = (1.0, 1.0, 1.0)
    strength: float = 1.0  # 0 is worn down to the asphalt
    length: float = 3.0  # of a dash
    space: float = 9.0  # between dashes

    def __post_init__(self) -> None:
        vars(self).update(
            type=checks.choice("marking type", self.type, LINES),
            width=checks.number("a marking's width", self.width, checks.TINY),
            color=parse_color(self.color),
            strength=checks.number("strength", self.strength, 0, 1),
            length=checks.number("a dash's length", self.length, 0.1),
            space=checks.number("space", self.space, 0.1),
        )

    @property
    def lines(self) -> list[tuple[float, bool]]:
        """Each line's offset to the left of the marking's middle, and whether it is dashed."""
        dashed = LINES[self.type]
        return [(self.width * (len(dashed) - 1 - 2 * index), flag) for index, flag in enumerate(dashed)]


@dataclass(frozen=True)
class LaneSpec:
    """`num_lanes` is a count for a one-way road, or [left, right] for a two-way road.

    `width` is one value in metres or one per lane. `marking` has one more entry than there are lanes,
    each a `LaneMarking` or just its type.
    """

    num_lanes: Any
    width: Any = 3.6
    marking: Any = None

    def __post_init__(self) -> None:
        sides = checks.numbers("num_lanes", self.num_lanes, 1, limits.LANES).ravel()
        if len(sides) not in (1, 2) or (sides % 1).any():
            raise Sim3dError("num_lanes must be a whole number, or two of them: [left, right]")
        counts = sides.astype(int).tolist()
        marking = _usual_markings(counts) if self.marking is None else self.marking
        if isinstance(marking, str) or not isinstance(marking, Sequence):
            marking = [marking] * (sum(counts) + 1)
        if len(marking) != sum(counts) + 1:
            raise Sim3dError(
                f"marking needs {sum(counts) + 1} entries, one more than the lanes, not {len(marking)}"
            )
        widths = checks.one_each("the lanes' width", self.width, sum(counts), "lane", checks.TINY)
        vars(self).update(
            num_lanes=counts[0] if len(counts) == 1 else tuple(counts),
            width=tuple(widths.tolist()),
            marking=tuple(item if isinstance(item, LaneMarking) else LaneMarking(item) for item in marking),
        )

    @property
    def count(self) -> int:
        return len(self.width)

    @property
    def road_width(self) -> float:
        """Lanes are measured between the middles of markings, so half of each outer marking comes on top."""
        return round(sum(self.width) + (self.marking[0].width + self.marking[-1].width) / 2, 12)

    @property
    def offsets(self) -> np.ndarray:
        """How far the middle of each marking lies to the left of the road's centre."""
        return (self.road_width - self.marking[0].width) / 2 - np.cumsum([0, *self.width])


def _usual_markings(counts: list[int]) -> list[Any]:
    left, *right = (["dashed"] * (count - 1) for count in counts)
    if not right:
        return [LaneMarking("solid", color=YELLOW), *left, "solid"]
    return ["solid", *left, LaneMarking("double_solid", color=YELLOW), *right[0], "solid"]
