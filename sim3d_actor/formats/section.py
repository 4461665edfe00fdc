"""A mapping from a scene file, which can say where each of its keys stands."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.files import as_path

_FLAG_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Section(dict[str, Any]):
    """Use `matched` first, then `text`, `flag`, `path`, `section` and `sections` for such values."""

    __slots__ = ("folder", "inherited", "line", "lines", "source", "typed")

    def __init__(self, source: str = "", folder: Path = Path(), line: int = 0) -> None:
        self.source, self.folder, self.line = source, folder, line
        self.lines: dict[str, int] = {}
        self.typed: dict[str, str] = {}  # the spelling of each value that was not read as text
        self.inherited: set[str] = set()  # the keys that came through `<<`

    def beside(self, values: Mapping[Any, Any], key: str | None = None) -> Section:
        """Return `values` as a section, which stands at `key` unless it has a place of its own."""
        if isinstance(values, Section):
            return values
        section = Section(self.source, self.folder, self.lines.get(key or "", self.line))
        section.update((str(name), value) for name, value in values.items())
        return section

    def error(self, message: object, key: str | None = None) -> Sim3dError:
        """Return an error that starts with the file and the line of `key`, or of the whole mapping."""
        line = self.lines.get(key or "", self.line)
        place = f"{self.source}:{line}" if line else self.source
        return Sim3dError(f"{place}: {message}" if place else str(message))

    @contextmanager
    def located(self, key: str | None = None) -> Iterator[None]:
        """Put file and line on an error in the block, unless it has them."""
        try:
            yield
        except Sim3dError as error:
            if str(error).startswith(f"{self.source}:"):
                raise
            raise self.error(error, key) from None

    def matched(self, valid: Collection[str], what: str = "key") -> Section:
        """Return a copy whose keys are spelt as in `valid`. Any other key is an error."""
        result = Section(self.source, self.folder, self.line)
        for key in sorted(self, key=self.inherited.__contains__) if self.inherited else self:
            name = key
            if key not in valid:
                with self.located(key):
                    name = match_key(key, valid, what)
            if name not in result:
                result._take(self, key, name)
            elif key not in self.inherited:
                raise self.error(f"repeated {what} {name!r}; it is on line {result.lines[name]} too", key)
        return result

    def merge(self, value: Any) -> None:
        """Take the keys that are missing here from a mapping, or from each of a list of them."""
        for other in value if isinstance(value, list) else [value]:
            if not isinstance(other, Section):
                raise Sim3dError("'<<' takes a mapping or a list of mappings")
            for key in other:
                if key not in self:
                    self._take(other, key, key)
                    self.inherited.add(key)

    def _take(self, other: Section, key: str, name: str) -> None:
        self[name], self.lines[name] = other[key], other.lines.get(key, other.line)
        if key in other.typed:
            self.typed[name] = other.typed[key]

    def text(self, key: str) -> str:
        """Return a value as it was typed: `007` is not 7."""
        if not isinstance(text := self.typed.get(key, self.get(key)), str):
            raise self.error(f"{key} must be text", key)
        return text

    def flag(self, key: str) -> Any:
        """Return a value, with yes, no, on and off as booleans."""
        value = self[key]
        return _FLAG_WORDS.get(value.lower(), value) if isinstance(value, str) else value

    def path(self, key: str) -> Path:
        """Return the file that a value names, from the scene file's folder."""
        if not (text := self.text(key)) or not text.isprintable():
            raise self.error(f"{key} must be the path of a file", key)
        return self.folder / as_path(text)

    def section(self, key: str) -> Section:
        if not isinstance(value := self.get(key), Mapping):
            raise self.error(f"{key} must be a mapping", key)
        return self.beside(value, key)

    def sections(self, key: str) -> list[Section]:
        """Return a list of mappings. It is empty if the key or its value is left out."""
        items = [] if self.get(key) is None else self[key]
        if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
            raise self.error(f"{key} must be a list of mappings, each starting with '- '", key)
        return [self.beside(item, key) for item in items]


def fold(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def match_key(key: str, valid: Collection[str], what: str = "key") -> str:
    """Return the name in `valid` that `key` spells: `ClassID` is `class_id`, and `ActorName` is `name`."""
    names, folded = _by_folded(tuple(valid)), fold(key)
    if name := names.get(folded) or names.get(folded.removeprefix("actor")):
        return name
    raise unknown(what, key, valid)


@lru_cache(maxsize=64)
def _by_folded(valid: tuple[str, ...]) -> dict[str, str]:
    return {fold(name): name for name in valid}
