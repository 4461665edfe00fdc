"""YAML text as plain data, whose mappings are `Section`s that know their lines.

Scalars follow YAML 1.2: `1e-3` is a number and `no` is text. Keys are always text.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from sim3d_actor import limits
from sim3d_actor.errors import LocatedError, Sim3dError, located
from sim3d_actor.formats.section import Section

# The group matches if it is an integer.
NUMBER = re.compile(r"([-+]?[0-9]{1,4000})$|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?$")
_WORDS: dict[str, object] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"], None),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
    **dict.fromkeys([".inf", ".Inf", ".INF"], math.inf),
    **dict.fromkeys(["-.inf", "-.Inf", "-.INF"], -math.inf),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
}

_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
_IGNORED_TAGS = [f"tag:yaml.org,2002:{kind}" for kind in ("int", "float", "bool", "null", "seq", "map")]
_ALLOWED_TAGS = {None, *_TEXT_TAGS, *_IGNORED_TAGS}
_TAG_REFUSAL = "YAML tags are not read; put text that starts with '!' in quotes"

_CHARACTERS_PER_VALUE = 64  # long text counts as several values, so that aliases cannot multiply it either


def parse_yaml(
    text: str | bytes,
    source: str,
    folder: Path = Path(),
    may_quote: Callable[[object], bool] = lambda top: True,
) -> object:
    """Return the value of the one document in `text`, or None if there is none.

    Args:
        text: As bytes, it is in UTF-8, or in UTF-16 with a byte-order mark.
        source: What errors call the text.
        folder: Where the relative paths in it start from.
        may_quote: Given the document as far as it has been read, says whether an error may repeat a key.

    Raises:
        LocatedError: The text is not valid, or is past a limit.
    """
    with located(source):
        limits.check("bytes", len(text), limits.SCENE_FILE_BYTES)
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    try:
        values = _Builder(source, folder, may_quote).build(data)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source) from None
    except (yaml.YAMLError, UnicodeError):
        raise LocatedError("not YAML text in UTF-8", source) from None

    documents = [value for value in values if value is not None]
    if len(documents) > 1:
        raise LocatedError("there are several YAML documents; remove the '---' between them", source)
    return documents[0] if documents else None


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end is still to come."""

    value: list[object] | Section
    anchor: str | None = None
    values_before: int = 0
    depth: int = 0  # of its deepest member
    key: str | None = None  # whose value comes next


class _Anchored(NamedTuple):
    """What an alias stands for, and how much each use of it counts towards the limits."""

    value: object
    typed: str | None  # the spelling of a scalar
    value_count: int
    depth: int


class _Builder:
    """Builds values from libyaml's events, because its own tree builder recurses without a limit."""

    def __init__(self, source: str, folder: Path, may_quote: Callable[[object], bool]) -> None:
        self._source = source
        self._folder = folder
        self._may_quote = may_quote
        self._documents: list[object] = []
        self._open = [_Open(self._documents)]  # the innermost is last
        self._anchors: dict[str | None, _Anchored] = {}
        self._value_count = 0  # with every alias expanded

    def build(self, data: bytes) -> list[object]:
        """Return the value of each document."""
        handlers: dict[type, Callable[..., None]] = {
            yaml.ScalarEvent: self._scalar,
            yaml.SequenceStartEvent: self._start,
            yaml.MappingStartEvent: self._start,
            yaml.SequenceEndEvent: self._end,
            yaml.MappingEndEvent: self._end,
            yaml.AliasEvent: self._alias,
        }
        for event in iter(yaml.CSafeLoader(data).get_event, None):
            handler = handlers.get(type(event))
            if handler is None:  # the start or the end of a document, or of the text
                continue
            try:
                handler(event)
            except Sim3dError as error:
                raise LocatedError(str(error), self._source, _line(event)) from None
        return self._documents

    def _scalar(self, event: yaml.ScalarEvent) -> None:
        if event.tag not in _ALLOWED_TAGS:
            raise Sim3dError(_TAG_REFUSAL)
        typed = event.value
        is_text = event.style or event.tag in _TEXT_TAGS  # a style is quotes, or a block
        value = typed if is_text else _plain_scalar(typed)
        value_count = 1 + len(typed) // _CHARACTERS_PER_VALUE
        self._value_count += value_count
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, typed, value_count, depth=0)
        self._place(event, value, typed, 0)

    def _start(self, event: yaml.CollectionStartEvent) -> None:
        if event.tag not in _ALLOWED_TAGS:
            raise Sim3dError(_TAG_REFUSAL)
        limits.check("nesting", len(self._open), limits.SCENE_FILE_NESTING)
        value: list[object] | Section = []
        if isinstance(event, yaml.MappingStartEvent):
            value = Section(self._source, self._folder, _line(event))
        self._open.append(_Open(value, event.anchor, self._value_count))
        self._value_count += 1

    def _end(self, event: yaml.CollectionEndEvent) -> None:
        ended = self._open.pop()
        depth = ended.depth + 1
        if ended.anchor:
            value_count = self._value_count - ended.values_before
            self._anchors[ended.anchor] = _Anchored(ended.value, None, value_count, depth)
        self._place(event, ended.value, None, depth)

    def _alias(self, event: yaml.AliasEvent) -> None:
        if event.anchor not in self._anchors:
            raise Sim3dError("this alias has no anchor that ends before it")
        anchored = self._anchors[event.anchor]
        limits.check("nesting", len(self._open) - 1 + anchored.depth, limits.SCENE_FILE_NESTING)
        self._value_count += anchored.value_count
        self._place(event, anchored.value, anchored.typed, anchored.depth)

    def _place(self, event: yaml.Event, value: object, typed: str | None, depth: int) -> None:
        """Put a finished value into the innermost list or mapping: as an item, a key or a key's value."""
        limits.check("values, with aliases expanded", self._value_count, limits.SCENE_FILE_VALUES)
        outer = self._open[-1]
        if depth > outer.depth:
            outer.depth = depth

        container = outer.value
        if isinstance(container, list):
            container.append(value)
            return
        key = outer.key
        if key is None:
            outer.key = self._new_key(container, typed, _line(event))
            return
        outer.key = None
        if key == "<<":
            container.merge(value)
            return
        container[key] = value
        if typed is not None and typed is not value:
            container.typed[key] = typed

    def _new_key(self, section: Section, key: str | None, line: int) -> str:
        if key is None:
            raise Sim3dError("a key must be text, not a list or a mapping")
        if key in section.inherited:
            section.inherited.remove(key)
            section.typed.pop(key, None)
        elif key in section.lines:
            top = self._open[1].value
            shown = f" {key[:80]!r}" if self._may_quote(top) else ""
            raise Sim3dError(f"repeated key{shown}; it is on line {section.lines[key]} too")
        section.lines[key] = line
        return key


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 0


def _plain_scalar(text: str) -> object:
    """Return the number, boolean or None that unquoted text stands for, or else the text itself."""
    number = NUMBER.match(text)
    if number is None:
        return _WORDS.get(text, text)
    return int(text) if number[1] else float(text)


def _syntax_error(error: yaml.MarkedYAMLError, source: str) -> LocatedError:
    """Pass on libyaml's message, which quotes nothing of the text."""
    problem = error.problem_mark
    context = error.context_mark
    message = f"not valid YAML: {error.problem}"
    if problem and context:
        is_first_character = isinstance(error, yaml.scanner.ScannerError) and problem.index == context.index
        if is_first_character:  # of a token, so no token can start with it
            message += "; indent with spaces, not tabs, and quote text that starts with @, % or `"
        else:
            message += f" {error.context} from line {context.line + 1}"
    return LocatedError(message, source, problem.line + 1 if problem else 0)
