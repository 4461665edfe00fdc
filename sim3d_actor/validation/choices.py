"""Checks of a word that must be one of a few."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from sim3d_actor.errors import unknown


def choice(what: str, value: object, choices: Collection[str]) -> str:
    """Return the one of `choices` that `value` spells. Errors call it an unknown `what`.

    Only letters and digits count, in any case, so `DoubleSolid` spells `double_solid`.
    """
    if isinstance(value, str):
        text = str(value)  # NumPy has a subclass
        found = text if text in choices else _by_spelling(tuple(choices)).get(_spelling(text))
        if found is not None:
            return found
    raise unknown(what, value, choices)


def choice_index(what: str, value: object, choices: Sequence[str]) -> int:
    """Return the place in `choices` of the one that `value` spells."""
    return choices.index(choice(what, value, choices))


def _spelling(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


@lru_cache(maxsize=64)
def _by_spelling(choices: tuple[str, ...]) -> dict[str, str]:
    return {_spelling(known): known for known in choices}
