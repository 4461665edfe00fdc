"""Checks of the options that several kinds of shape share. Lists in options arrive as tuples."""

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.validation.numbers import frozen_numbers, whole_number

DEFAULT_SEGMENTS = 48
_MOST_SEGMENTS = 2_000

Points = tuple[tuple[float, float], ...]
Cells = int | tuple[int, int]


def segment_count(segments: object) -> int:
    """Return the number of sides that stand for a circle."""
    return whole_number("segments", segments, 3, _MOST_SEGMENTS)


def fraction(name: str, value: object, *, closed: bool = False) -> float:
    """Return a number between 0 and 1. `closed` allows those two as well."""
    number = float(frozen_numbers(name, value, ()))
    is_inside = 0 <= number <= 1 if closed else 0 < number < 1
    if not is_inside:
        raise Sim3dError(f"{name} must lie between 0 and 1, not {number:g}")
    return number


def cell_counts(cells: Cells, triangles_per_cell: int = 2) -> tuple[int, int]:
    """Return the number of cells along x and along y, given both or one for both."""
    pair = frozen_numbers("cells", cells if isinstance(cells, tuple) else (cells, cells), (2,))
    along_x = whole_number("cells", pair[0], 1, limits.TRIANGLES)
    along_y = whole_number("cells", pair[1], 1, limits.TRIANGLES)
    limits.check("triangles", along_x * along_y * triangles_per_cell, limits.TRIANGLES)
    return along_x, along_y
