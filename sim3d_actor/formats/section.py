"""A mapping from a scene file, which can say where each of its keys stands."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sim3d_actor.errors import LocatedError, Sim3dError, located
from sim3d_actor.formats.keys import match_key
from sim3d_actor.validation.flags import from_word
from sim3d_actor.validation.paths import as_path


class Section(dict[str, Any]):
    """A mapping whose values are whatever the file held, so that whoever takes one must check it.

    Call `matched` first, then `text`, `flag`, `path`, `section` and `sections` for such values.

    Attributes:
        source: The file's path, or a name for text that came from no file. Errors start with it.
        folder: Where relative paths start from.
        line: Where the mapping starts, counted from 1, or 0 if that is not known.
        lines: The line of each key.
        typed: The spelling of each value that was not read as text, such as "007".
        inherited: The keys that came through YAML's merge key, `<<`.
    """

    __slots__ = ("folder", "inherited", "line", "lines", "source", "typed")

    def __init__(self, source: str = "", folder: Path = Path(), line: int = 0) -> None:
        self.source = source
        self.folder = folder
        self.line = line
        self.lines: dict[str, int] = {}
        self.typed: dict[str, str] = {}
        self.inherited: set[str] = set()

    def line_of(self, key: str | None) -> int:
        """Return the line of `key`. For None, or a key that has no line, it is the mapping's own."""
        return self.lines.get(key or "", self.line)

    def error(self, message: object, key: str | None = None) -> LocatedError:
        """Return an error that starts with the file and the line of `key`, or of the whole mapping."""
        return LocatedError(str(message), self.source, self.line_of(key))

    def located(self, key: str | None = None) -> AbstractContextManager[None]:
        """Put the file and the line of `key` on an error in the block, unless it has a place in this file."""
        return located(self.source, self.line_of(key))

    @contextmanager
    def located_by_subject(self) -> Iterator[None]:
        """Do as `located` does, for the key that the error names as its subject."""
        try:
            yield
        except Sim3dError as error:
            with self.located(error.subject):
                raise

    def beside(self, values: Mapping[str, object], key: str | None = None) -> Section:
        """Return `values` as a section, which stands at `key` unless it has a place of its own."""
        if isinstance(values, Section):
            return values
        section = Section(self.source, self.folder, self.line_of(key))
        for name, value in values.items():
            section[str(name)] = value
        return section

    def matched(self, valid: Collection[str], what: str = "key") -> Section:
        """Return a copy whose keys are spelt as in `valid`. Any other key is an unknown `what`."""
        keys = list(self)
        if self.inherited:  # they go last, so that a key written here wins in any spelling
            keys.sort(key=lambda key: key in self.inherited)

        result = Section(self.source, self.folder, self.line)
        for key in keys:
            name = key
            if key not in valid:
                with self.located(key):
                    name = match_key(key, valid, what)
            if name not in result:
                result.copy_entry(self, key, name)
            elif key not in self.inherited:
                raise self.error(f"repeated {what} {name!r}; it is on line {result.lines[name]} too", key)
        return result

    def merge(self, value: object) -> None:
        """Take the keys that are missing here from a mapping, or from each of a list of them."""
        others = value if isinstance(value, list) else [value]
        for other in others:
            if not isinstance(other, Section):
                raise Sim3dError("'<<' takes a mapping or a list of mappings")
            for key in other:
                if key not in self:
                    self.copy_entry(other, key, key)
                    self.inherited.add(key)

    def copy_entry(self, other: Section, key: str, name: str) -> None:
        """Store `other[key]` here as `name`, with its line and its spelling."""
        self[name] = other[key]
        self.lines[name] = other.lines.get(key, other.line)
        if key in other.typed:
            self.typed[name] = other.typed[key]

    def text(self, key: str) -> str:
        """Return a value as it was typed: `007` is not 7."""
        text = self.typed.get(key, self.get(key))
        if not isinstance(text, str):
            raise self.error(f"{key} must be text", key)
        return text

    def flag(self, key: str) -> object:
        """Return a value with yes, no, on and off as booleans. Any other is left for its taker to check."""
        return from_word(self[key])

    def path(self, key: str) -> Path:
        """Return the file that a value names, from the scene file's folder."""
        text = self.text(key)
        if not text or not text.isprintable():
            raise self.error(f"{key} must be the path of a file", key)
        return self.folder / as_path(text)

    def section(self, key: str) -> Section:
        """Return a value that must be a mapping."""
        value = self.get(key)
        if not isinstance(value, Mapping):
            raise self.error(f"{key} must be a mapping", key)
        return self.beside(value, key)

    def sections(self, key: str) -> list[Section]:
        """Return a list of mappings. It is empty if the key or its value is left out."""
        items = self.get(key)
        if items is None:
            return []
        if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
            raise self.error(f"{key} must be a list of mappings, each starting with '- '", key)
        return [self.beside(item, key) for item in items]
