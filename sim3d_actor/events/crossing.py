"""When, within one step, two moving shapes begin or cease to overlap."""

import math
from collections.abc import Iterator
from operator import add
from typing import TYPE_CHECKING, NamedTuple

from sim3d_actor.events.bounces import Bounce

if TYPE_CHECKING:
    from sim3d_actor.events.volumes import Volume

_RESOLUTION = 0.005  # m of relative travel; a shorter graze may be missed
_MOST_SAMPLES = 1000
_TIMING = 1 / 32  # of a step


class Track(NamedTuple):
    """A volume with its position and quaternion, as seven numbers, at the start and the end of a step."""

    volume: "Volume"
    start: list[float]
    end: list[float]
    bounce: Bounce | None

    def place(self, fraction: float) -> None:
        """Put the volume where it is at a fraction of the step."""
        pose = self.end
        if fraction < 1:
            pose = [start + (end - start) * fraction for start, end in zip(self.start, self.end, strict=True)]
            if self.bounce:
                pose[:3] = map(add, pose, self.bounce.offset_at(fraction))
        norm = math.hypot(*pose[3:])
        self.volume.place(pose[:3], [value / norm for value in pose[3:]])


def changes(first: Track, second: Track, travel: float, is_inside: bool) -> Iterator[float]:
    """Yield each fraction of the step at which the overlap flips, with both volumes placed just inside it.

    No point of one moves more than `travel` (m) relative to the other. `is_inside` is how the step starts.
    """
    shortest_stride = max(_RESOLUTION, travel / _MOST_SAMPLES)
    stride_inside = max(shortest_stride, min(first.volume.thickness, second.volume.thickness) / 2)
    is_one_stride = travel <= (stride_inside if is_inside else shortest_stride)
    before = 0.0
    fraction = 1.0 if is_one_stride else 0.0
    while True:
        if _overlap_at(first, second, fraction) != is_inside:
            low, high = _narrow_down(first, second, before, fraction, is_inside)
            _overlap_at(first, second, low if is_inside else high)
            yield high if is_inside and low else low
            is_inside = not is_inside
            _overlap_at(first, second, fraction)
        if fraction == 1:
            return
        # Shapes that are apart cannot meet before one has travelled the distance between them.
        stride = stride_inside if is_inside else max(shortest_stride, first.volume.distance(second.volume))
        before = fraction
        fraction = min(1.0, fraction + stride / travel)


def _overlap_at(first: Track, second: Track, fraction: float) -> bool:
    first.place(fraction)
    second.place(fraction)
    return first.volume.overlaps(second.volume)


def _narrow_down(first: Track, second: Track, low: float, high: float, at_low: bool) -> tuple[float, float]:
    """Return two close fractions between which the overlap ceases to be what it is at `low`."""
    while high - low > _TIMING:
        middle = (low + high) / 2
        if _overlap_at(first, second, middle) == at_low:
            low = middle
        else:
            high = middle
    return low, high
