"""The outermost mapping of a scene file: its format version, and the keys that it may have.

A user can name any file as a scene, also from another process. So no error repeats a word of a file
until that file has shown itself to be one.
"""

import difflib
from pathlib import Path

from sim3d_actor import limits
from sim3d_actor.errors import LocatedError
from sim3d_actor.formats.keys import fold
from sim3d_actor.formats.section import Section
from sim3d_actor.formats.yaml_parser import parse_yaml
from sim3d_actor.validation.paths import PathLike, as_path, read_bytes

VERSION = 1
# The valid keys besides `version`. Any one of them makes a file a scene file.
CONTENT_KEYS = (
    "actors",
    "scenario",
)


def read_document(path: PathLike) -> Section:
    """Return the checked top level of a YAML scene file."""
    file = as_path(path)
    data = read_bytes(file, limits.SCENE_FILE_BYTES)
    return parse_document(data, str(file), file.parent)


def parse_document(text: str | bytes, source: str, folder: Path = Path()) -> Section:
    """Return the checked top level of YAML text. Errors call it `source`, and paths start from `folder`."""
    top = parse_yaml(text, source, folder, may_quote=_is_scene)
    return checked_top_level(top, source)


def checked_top_level(top: object, source: str) -> Section:
    """Return `top` with its keys spelt as in `CONTENT_KEYS`, if it is a scene that this release reads."""
    if not isinstance(top, Section):
        raise LocatedError(f"not a scene file, which is a mapping with {_content_keys(' or ')}", source)

    version_key = next((key for key in top if fold(key) == "version"), "version")
    version = top.get(version_key, VERSION)
    # This comes first, since a later version may have other keys.
    if isinstance(version, int | float) and version > VERSION:
        message = f"the file has a later format version; this release reads version {VERSION}"
        raise top.error(message, version_key)
    is_empty_scene = top.keys() == {version_key}
    if not (_is_scene(top) or is_empty_scene):
        raise _not_a_scene(top)
    if version not in (VERSION, str(VERSION)):
        raise top.error(f"version must be {VERSION}", version_key)
    return top.matched(("version", *CONTENT_KEYS))


def _is_scene(top: object) -> bool:
    if not isinstance(top, Section):
        return False
    content = {fold(key) for key in CONTENT_KEYS}
    keys = [*top, *top.lines]  # while a file is being read, its last key has a line but no value yet
    return any(fold(key) in content for key in keys)


def _not_a_scene(top: Section) -> LocatedError:
    for key in top:
        nearest = difflib.get_close_matches(fold(key)[:80], CONTENT_KEYS, n=1)
        if nearest:
            return top.error(f"unknown key; did you mean {nearest[0]!r}?", key)
    return top.error(f"not a scene file: it has neither {_content_keys(' nor ')}")


def _content_keys(conjunction: str) -> str:
    return conjunction.join(repr(key) for key in CONTENT_KEYS)
