"""The spellings that a key may have: `hit_event_enabled` is also MATLAB's `HitEventEnabled`."""

from collections.abc import Collection
from functools import lru_cache

from sim3d_actor.errors import unknown


def fold(key: str) -> str:
    """Return what all spellings of a key share: lower case, without underscores, hyphens or spaces."""
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def match_key(key: str, valid: Collection[str], what: str = "key") -> str:
    """Return the name in `valid` that `key` spells: `ClassID` is `class_id`, and `ActorName` is `name`.

    Errors call it an unknown `what`.
    """
    names = _by_folded(tuple(valid))
    folded = fold(key)
    name = names.get(folded) or names.get(folded.removeprefix("actor"))
    if not name:
        raise unknown(what, key, valid)
    return name


@lru_cache(maxsize=64)
def _by_folded(valid: tuple[str, ...]) -> dict[str, str]:
    return {fold(name): name for name in valid}
