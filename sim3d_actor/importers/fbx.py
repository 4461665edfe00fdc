"""FBX, through Assimp. A file states its own unit and up axis."""

import re
from pathlib import Path
from typing import NamedTuple

from sim3d_actor.geometry.texture import Texture
from sim3d_actor.importers.assimp_scene import read_scene, with_up_axis
from sim3d_actor.importers.file_tree import FileNode
from sim3d_actor.importers.materials import embedded_texture
from sim3d_actor.importers.sources import Sources

_CONTENT_RECORD = re.compile(rb"(?s)\x07ContentR(.{4})")  # ends with the size of its raw data
# The most bytes between an image's name and its record, if the name comes first and if it comes after.
_GAP_BEFORE = 25
_GAP_AFTER = 1000


class _Content(NamedTuple):
    """Where an image lies in a binary file, as offsets in bytes."""

    record: int
    start: int
    end: int


def read(path: Path, sources: Sources) -> FileNode:
    """Return the file's scene, in metres. An image inside the file wins over one beside it."""
    data = sources.read(path)

    def find_texture(uri: str) -> Texture:
        image = _embedded_image(data, uri.encode())
        return embedded_texture(image, path, uri) if image else sources.texture(uri, path)

    return with_up_axis(read_scene(path, find_texture))


def _embedded_image(data: bytes, name: bytes) -> bytes | None:
    """Find an image in a binary file, since the bindings do not pass them on."""
    name_record = b"RelativeFilenameS" + len(name).to_bytes(4, "little") + name
    contents = _contents(data)
    for content in contents:
        before = data[content.record - _GAP_BEFORE - len(name_record) : content.record]
        if name_record in before:
            return data[content.start : content.end]
    for content in contents:
        after = data[content.end : content.end + _GAP_AFTER]
        if name_record in after:
            return data[content.start : content.end]
    return None


def _contents(data: bytes) -> list[_Content]:
    contents = []
    for found in _CONTENT_RECORD.finditer(data):
        size = int.from_bytes(found[1], "little")
        if size:
            contents.append(_Content(found.start(), found.end(), found.end() + size))
    return contents
