"""Checks of numbers. `check_numbers` does the checking, and the rest are its common uses.

Each takes first the `name` by which its errors call the value.
"""

import math

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.validation.arrays import frozen, read_only
from sim3d_actor.validation.refusals import refusal

ArrayShape = tuple[int | None, ...]  # None stands for any length

TINY = 1e-6  # m or s: the smallest size, and the distance at which two points count as one

# These skip the Python wrappers of `ndarray.min` and `max`, which matters in writes at every step.
_lowest = np.minimum.reduce
_highest = np.maximum.reduce


def check_numbers(
    name: str,
    value: object,
    shape: ArrayShape | None = None,
    low: float = -limits.MAGNITUDE,
    high: float = limits.MAGNITUDE,
    *,
    count: int | None = None,
    whole: bool = False,
    booleans: bool = False,
    expected: str = "",
) -> np.ndarray:
    """Return `value` as an array, or raise. An array comes back as it is, with no copy or conversion.

    Args:
        name: What errors call the value. With a `shape` it may be empty, and they start with "must".
        value: A number, nested sequences of numbers, or an array.
        shape: The shape that it must have, or None for any.
        low: The lowest number allowed. NaN is never allowed.
        high: The highest number allowed.
        count: Also allow this many rows of `shape`, such as one for each actor of a group.
        whole: Allow no fractions.
        booleans: Let true and false pass as 1 and 0.
        expected: What errors say that it must be, in place of the shape and the range.

    Raises:
        RowError: `count` is given, and a row has a number that is not allowed.
        Sim3dError: Anything else is wrong.
    """
    try:
        array = np.asarray(value)
    except ValueError:
        if shape is None:
            raise Sim3dError(f"{name} must have rows of equal length").about(name) from None
        array = np.asarray(None)  # which is refused below

    is_numeric = array.dtype.kind in ("biuf" if booleans else "iuf")
    if shape is None:
        if not is_numeric:
            raise Sim3dError(f"{name} must hold numbers only").about(name)
    else:
        fits = array.shape == shape or array.shape == (count, *shape) or _matches(array.shape, shape)
        if not (is_numeric and fits):
            raise Sim3dError(refusal(name, expected or _described(shape, low, high, whole), value)).about(
                name
            )

    if array.size == 0:
        return array
    is_in_range = low <= _lowest(array, None) and _highest(array, None) <= high
    if is_in_range and not (whole and (array % 1).any()):
        return array

    index, row = _first_bad_row(array, shape, low, high, whole)
    expected = expected or _described(shape, low, high, whole)
    message = f"{name} must be {expected}, not {row:g}" if shape is None else refusal(name, expected, row)
    if high == limits.MAGNITUDE and np.abs(row).max() > high:
        message += ", which is over the limit"
    error = Sim3dError(message) if count is None else RowError(index, message)
    raise error.about(name)


def numbers(
    name: str, value: object, low: float = -limits.MAGNITUDE, high: float = limits.MAGNITUDE
) -> np.ndarray:
    """Return a read-only copy of `value` as floats, in whatever shape it has."""
    array = check_numbers(name, value, None, low, high)
    return read_only(array.astype(float))


def number(name: str, value: object, low: float = -limits.MAGNITUDE, high: float = limits.MAGNITUDE) -> float:
    """Return one number, which may come in a list or an array of its own."""
    array = check_numbers(name, value, None, low, high)
    if array.size != 1:
        raise Sim3dError(f"{name} must be one number, not {array.size}").about(name)
    return float(array.item())


def whole_number(name: str, value: object, low: int, high: float) -> int:
    """Return an integer from `low` to `high`, which may be written as a float."""
    expected = f"a whole number from {low} to {high:,.0f}"
    return int(check_numbers(name, value, (), low, high, whole=True, booleans=True, expected=expected))


def positive_number(name: str, value: object, *, zero: bool = False) -> float:
    """Return a finite number above 0, such as a duration or a rate. `zero` allows 0 too."""
    expected = "a number of 0 or more" if zero else "a number above 0"
    result = float(check_numbers(name, value, (), 0, math.inf, booleans=True, expected=expected))
    if result == math.inf or (result == 0 and not zero):
        raise Sim3dError(refusal(name, expected, value)).about(name)
    return result


def one_each(
    name: str,
    value: object,
    count: int,
    what: str,
    low: float = -limits.MAGNITUDE,
    high: float = limits.MAGNITUDE,
) -> np.ndarray:
    """Return `count` read-only numbers, given one for each `what` or one for all."""
    array = numbers(name, value, low, high).ravel()
    if array.size not in (1, count):
        raise Sim3dError(f"{name} must be one number, or one per {what} ({count}), not {array.size}").about(
            name
        )
    return read_only(np.resize(array, count))


def frozen_numbers(
    name: str, value: object, shape: ArrayShape, dtype: npt.DTypeLike | None = float
) -> np.ndarray:
    """Return a contiguous array that is not empty and that nobody can change, for an immutable object.

    An array that is frozen already is shared, not copied. A `dtype` of None keeps the type given.
    """
    is_empty_list = isinstance(value, list | tuple) and not value  # which has the wrong shape too
    array = np.empty(0) if is_empty_list else check_numbers(name, value, shape, booleans=True)
    if array.size == 0:
        raise Sim3dError(f"{name} must not be empty").about(name)
    is_frozen = array.flags.owndata and not array.flags.writeable
    return frozen(array.astype(dtype or array.dtype, order="C", copy=not is_frozen))


def per_axis(name: str, value: object, axes: int = 3) -> np.ndarray:
    """Return a frozen number for each of `axes`, given that many or a bare one for all."""
    values = [value] * axes if np.isscalar(value) else value
    return frozen_numbers(name, values, (axes,))


def _matches(actual: tuple[int, ...], shape: ArrayShape) -> bool:
    if len(actual) != len(shape):
        return False
    return all(wanted in (None, length) for wanted, length in zip(shape, actual, strict=True))


def _described(shape: ArrayShape | None, low: float, high: float, whole: bool) -> str:
    """Return such words as "N × 3 numbers in [0, 1]"."""
    noun = "whole number" if whole else "number"
    interval = f"in [{low:g}, {high:g}]"
    if shape is None:
        return f"whole and {interval}" if whole else interval
    if not shape:
        return f"a {noun} {interval}"
    layout = " × ".join(str(length or "N") for length in shape)
    return f"{layout} {noun}s {interval}"


def _first_bad_row(
    array: np.ndarray, shape: ArrayShape | None, low: float, high: float, whole: bool
) -> tuple[int, np.ndarray]:
    """Return the place and the content of the first row that has a number which is not allowed."""
    if shape is None:
        rows = array.ravel()
    elif array.ndim > len(shape) or shape[:1] == (None,):
        rows = array
    else:
        rows = array[np.newaxis]

    is_allowed = (low <= rows) & (rows <= high)
    if whole:
        is_allowed &= np.floor(rows) == rows
    index = int(is_allowed.reshape(len(rows), -1).all(axis=1).argmin())
    return index, rows[index]
