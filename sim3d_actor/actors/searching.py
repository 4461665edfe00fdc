"""Finding the actors whose property matches a value."""

from collections.abc import Callable

import numpy as np

from sim3d_actor.actors.lookup import read_property
from sim3d_actor.actors.property_types import Choice, Flag, InSystem, Number
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene.scene import Scene
from sim3d_actor.validation.choices import choice

_MATCHES = ("exact", "contains", "prefix", "regex")


def matching(scene: Scene, rows: np.ndarray, name: str, value: object, match: str) -> list[bool]:
    """Tell for each row whether its property equals `value` or, as text, matches it in another way."""
    field, items = read_property(scene, rows, name)
    match = choice("match", match, _MATCHES)
    if match != "exact":
        search = _searcher(str(value), match)
        return [bool(search(str(getattr(item, "name", item)))) for item in items]
    if isinstance(field, Number):
        parsed = field.parse(value, None)
        wanted = parsed.values if isinstance(parsed, InSystem) else parsed
        return [item is not None and np.allclose(item, wanted, rtol=1e-12, atol=1e-12) for item in items]
    if isinstance(field, Flag):
        return (items == field.parse(value, None)).tolist()
    if isinstance(field, Choice):
        return [item.lower() == str(value).lower() for item in items]
    return [_equals(item, value) for item in items]


def _searcher(pattern: str, match: str) -> Callable[[str], object]:
    if match == "prefix":
        return lambda text: text.startswith(pattern)
    if match == "contains":
        return lambda text: pattern in text
    import re2  # unlike `re`, it cannot be given a pattern that takes for ever

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern.encode(errors="replace"), options)
    except re2.error:
        raise Sim3dError(f"{pattern[:80]!r} is no regular expression in RE2's syntax") from None
    return lambda text: compiled.search(text.encode(errors="replace"))


def _equals(item: object, value: object) -> bool:
    """Let a name stand for a parent or a texture, and a kind for a shape."""
    if isinstance(value, str):
        return value in (getattr(item, "name", None), getattr(item, "kind", None)) or str(item) == value
    if isinstance(item, np.ndarray | np.generic):
        return np.array_equal(item, value)  # type: ignore[arg-type]
    return bool(item == value)
