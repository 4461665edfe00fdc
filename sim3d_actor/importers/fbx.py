"""FBX, through Assimp."""

import re
from pathlib import Path

from sim3d_actor.geometry.importers.assimp import read_scene, with_up_axis
from sim3d_actor.geometry.importers.sources import Sources
from sim3d_actor.geometry.importers.tree import Group
from sim3d_actor.geometry.texture import Texture

_RECORD_HEADER, _RECORD_REST = 25, 1000  # bytes, at most


def read(path: Path, sources: Sources) -> Group:
    data = sources.read(path)

    def find_texture(uri: str) -> Texture:
        image = _embedded(data, uri.encode())
        return Texture(image, f"{path}: {uri}") if image else sources.texture(uri, path)

    return with_up_axis(read_scene(path, find_texture))


def _embedded(data: bytes, name: bytes) -> bytes | None:
    """The bindings do not pass on a binary file's images. Each lies right after its name, or else before."""
    spans = [
        (found.start(), found.end(), found.end() + size)
        for found in re.finditer(rb"(?s)\x07ContentR(.{4})", data)
        if (size := int.from_bytes(found[1], "little"))
    ]
    name = b"RelativeFilenameS" + len(name).to_bytes(4, "little") + name
    for record, start, end in spans:
        if name in data[record - _RECORD_HEADER - len(name) : record]:
            return data[start:end]
    return next((data[start:end] for _, start, end in spans if name in data[end : end + _RECORD_REST]), None)
