"""Checks of values that are true or false."""

import numpy as np

from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.validation.refusals import refusal

_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def flag(name: str, value: object, *, words: bool = False) -> bool:
    """Return a boolean, given one or the number 0 or 1.

    Args:
        name: What errors call the value. If it is empty, they start with "must".
        value: What the user gave.
        words: Also take the text true, false, yes, no, on and off, in any letter case.
    """
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if words:
        value = from_word(value)
    if not (np.isscalar(value) and value in (0, 1)):
        raise Sim3dError(refusal(name, "true or false", value)).about(name)
    return bool(value)


def flags(name: str, value: object, count: int, *, words: bool = False) -> np.ndarray:
    """Return booleans of shape () or (count,), given one `flag` for all rows or one for each.

    Raises:
        RowError: The value for one row is no flag.
        Sim3dError: Anything else is wrong.
    """
    items = np.asarray(value, dtype=object)
    if items.shape != (count,):
        return np.array(flag(name, value, words=words))
    if all(type(item) is bool for item in items):
        return items.astype(bool)

    result = np.empty(count, bool)
    for index, item in enumerate(items):
        try:
            result[index] = flag(name, item, words=words)
        except Sim3dError as error:
            raise RowError(index, str(error)) from None
    return result


def from_word(value: object) -> object:
    """Return the boolean that a word such as "yes" or "Off" stands for, and any other value as it is."""
    if isinstance(value, str):
        return _WORDS.get(value.lower(), value)
    return value
