"""What the readers of scene files share: the top level, and YAML text as plain data that knows its lines.

Scalars follow YAML 1.2: `1e-3` is a number and `no` is text. Keys are always text.
"""

import difflib
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.files import as_path, read_bytes
from sim3d_actor.scene.section import Section, fold

VERSION = 1
_CONTENT = ("actors", "scenario")
NUMBER = re.compile(r"([-+]?[0-9]{1,4000})$|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?$")
_WORDS = {
    spelling: value
    for word, value in {
        **{"": None, "~": None, "null": None, "true": True, "false": False},
        **{".inf": float("inf"), "-.inf": -float("inf"), ".nan": float("nan")},
    }.items()
    for spelling in (word, word.title().replace("Nan", "NaN"), word.upper())
}
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
_TAGS = {
    None,
    *_TEXT_TAGS,
    *(f"tag:yaml.org,2002:{t}" for t in ("int", "float", "bool", "null", "seq", "map")),
}


def read_document(path: Any) -> Section:
    """Return a scene file's top level, with `actors` and `scenario` if it has them."""
    path = as_path(path)
    with suppress(OSError, ValueError):  # reading says what is wrong
        limits.check(f"{path}: bytes", path.stat().st_size, limits.SCENE_FILE_BYTES)
    return parse_document(read_bytes(path), str(path), path.parent)


def parse_document(text: str | bytes, source: str, folder: Path = Path()) -> Section:
    """Likewise for text. `source` names it in errors, and its paths start from `folder`."""
    return top_level(_Parser(source, folder, discreet=True).parse(text), source)


def parse_yaml(text: str, source: str) -> Any:
    """Return the value in `text`. Its mappings are `Section`s."""
    return _Parser(source, Path(), discreet=False).parse(text)


def top_level(top: Any, source: str, extra: tuple[str, ...] = ()) -> Section:
    """Check a file's version and its outermost keys. No word of a file that is no scene is repeated."""
    if not isinstance(top, Section):
        raise Sim3dError(f"{source}: not a scene file, which is a mapping with 'actors' or 'scenario'")
    key = next((key for key in top if fold(key) == "version"), "version")
    version = top.get(key, VERSION)
    if isinstance(version, int | float) and version > VERSION:
        raise top.error(f"the file has a later format version; this release reads version {VERSION}", key)
    if not _is_scene(top) and top.keys() != {key}:
        for other in top:
            for nearest in difflib.get_close_matches(fold(other)[:80], _CONTENT, n=1):
                raise top.error(f"unknown key; did you mean {nearest!r}?", other)
        raise top.error("not a scene file: it has neither 'actors' nor 'scenario'")
    if version not in (VERSION, str(VERSION)):
        raise top.error(f"version must be {VERSION}", key)
    return top.matched(("version", *_CONTENT, *extra))


def _is_scene(top: Any) -> bool:
    return isinstance(top, Section) and any(fold(key) in _CONTENT for key in (*top, *top.lines))


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end is still to come."""

    value: Any
    anchor: str | None = None
    start: int = 0  # the count of values before it
    height: int = 0  # of its deepest member
    key: str | None = None  # whose value comes next


class _Parser:
    """Builds on libyaml's events, because its own tree builder recurses without a limit."""

    def __init__(self, source: str, folder: Path, discreet: bool) -> None:
        self.source, self.folder, self.discreet = source, folder, discreet
        self.documents: list[Any] = []
        self.stack = [_Open(self.documents)]
        self.anchors: dict[str, tuple[Any, str | None, int, int]] = {}  # value, as typed, count, height
        self.count = 0

    def parse(self, text: str | bytes) -> Any:
        limits.check(f"{self.source}: bytes", len(text), limits.SCENE_FILE_BYTES)
        loader = yaml.CSafeLoader(text.encode(errors="surrogatepass") if isinstance(text, str) else text)
        event: Any
        try:
            while event := loader.get_event():
                self._take(event)
        except yaml.MarkedYAMLError as error:  # libyaml's messages quote nothing
            line, start = (mark and mark.line + 1 for mark in (error.problem_mark, error.context_mark))
            context = f" {error.context} from line {start}" if start else ""
            if "cannot start any token" in str(error.problem):
                context = "; indent with spaces, not tabs, and quote text that starts with @, % or `"
            raise Sim3dError(f"{self.source}:{line}: not valid YAML: {error.problem}{context}") from None
        except (yaml.YAMLError, UnicodeError):
            raise Sim3dError(f"{self.source}: not YAML text in UTF-8") from None
        except Sim3dError as error:
            raise Sim3dError(f"{self.source}:{event.start_mark.line + 1}: {error}") from None
        documents = [document for document in self.documents if document is not None]
        if len(documents) > 1:
            raise Sim3dError(
                f"{self.source}: there are several YAML documents; remove the '---' between them"
            )
        return documents[0] if documents else None

    def _take(self, event: Any) -> None:
        kind = type(event)
        if getattr(event, "tag", None) not in _TAGS:
            raise Sim3dError("YAML tags are not read; put text that starts with '!' in quotes")
        if kind is yaml.ScalarEvent:
            typed = event.value
            value = typed if event.style or event.tag in _TEXT_TAGS else _scalar(typed)
            count = 1 + len(typed) // 64  # so that aliases cannot multiply a long text either
            self.count += count
            self._place(event, event.anchor, value, typed, count, 0)
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            limits.check("nesting", len(self.stack), limits.SCENE_FILE_NESTING)
            line = event.start_mark.line + 1
            value = [] if kind is yaml.SequenceStartEvent else Section(self.source, self.folder, line)
            self.stack.append(_Open(value, event.anchor, self.count))
            self.count += 1
        elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
            done = self.stack.pop()
            self._place(event, done.anchor, done.value, None, self.count - done.start, done.height + 1)
        elif kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                raise Sim3dError("this alias has no anchor that ends before it")
            value, typed, count, height = self.anchors[event.anchor]
            limits.check("nesting", len(self.stack) - 1 + height, limits.SCENE_FILE_NESTING)
            self.count += count
            self._place(event, None, value, typed, count, height)

    def _place(self, event: Any, anchor: Any, value: Any, typed: str | None, count: int, height: int) -> None:
        limits.check("values, with aliases expanded", self.count, limits.SCENE_FILE_VALUES)
        if anchor:
            self.anchors[anchor] = value, typed, count, height
        outer = self.stack[-1]
        if height > outer.height:
            outer.height = height
        section, key = outer.value, outer.key
        if type(section) is list:
            section.append(value)
        elif key is None:
            outer.key = self._key(section, typed, event.start_mark.line + 1)
        else:
            outer.key = None
            if key == "<<":
                section.merge(value)
            else:
                section[key] = value
                if typed is not None and typed is not value:
                    section.typed[key] = typed

    def _key(self, section: Section, key: str | None, line: int) -> str:
        if key is None:
            raise Sim3dError("a key must be text, not a list or a mapping")
        if key in section.inherited:
            section.inherited.remove(key)
            section.typed.pop(key, None)
        elif key in section.lines:
            shown = "" if self.discreet and not _is_scene(self.stack[1].value) else f" {key[:80]!r}"
            raise Sim3dError(f"repeated key{shown}; it is on line {section.lines[key]} too")
        section.lines[key] = line
        return key


def _scalar(text: str) -> Any:
    if number := NUMBER.match(text):
        return int(text) if number[1] else float(text)
    return _WORDS.get(text, text)
