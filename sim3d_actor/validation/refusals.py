"""The wording with which a value is refused."""

import numpy as np

_LONGEST_VALUE = 60  # characters
_MOST_NUMBERS_SHOWN = 8


def refusal(name: str, expected: str, value: object) -> str:
    """Return "`name` must be `expected`, not `value`". An empty `name` leaves the subject to the caller."""
    return f"{name} must be {expected}, not {_shown(value)}".lstrip()


def _shown(value: object) -> str:
    """Describe a value briefly. Text is never quoted: it may be from a file that is no scene at all."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= _MOST_NUMBERS_SHOWN:
        value = value.tolist()
    if isinstance(value, str | bytes):
        return "text"
    if _is_short_and_numeric(value):
        written = repr(value).replace("nan", "NaN")
        if len(written) < _LONGEST_VALUE:
            return written
    return type(value).__name__


def _is_short_and_numeric(value: object, depth: int = 0) -> bool:
    if isinstance(value, list | tuple):
        if depth > 2 or len(value) > _MOST_NUMBERS_SHOWN:
            return False
        return all(_is_short_and_numeric(item, depth + 1) for item in value)
    if isinstance(value, int):
        return abs(value) < 10**_LONGEST_VALUE  # Python refuses to print a very long one
    return value is None or isinstance(value, float | complex | np.number)
