"""OBJ, through Assimp. It has neither units nor an up axis."""

import re
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from sim3d_actor.errors import Sim3dError, Sim3dWarning
from sim3d_actor.importers.assimp_scene import TextureFinder, read_scene
from sim3d_actor.importers.file_tree import FileNode
from sim3d_actor.importers.sources import Sources, stamp

_LIBRARY = re.compile(rb"mtllib[ \t]+([^\r\n]+)")
_LINES_AND_POINTS = re.compile(rb"(?m)^([lp][ \t].*|f([ \t]+\S+){1,2}[ \t\r]*$)")
_TEXTURE_COORDINATE = re.compile(rb"(?m)^\s?vt")
_TEXTURE_INDEX = re.compile(rb"(?<=\d)/\d+/(?=\d)")


def read(path: Path, sources: Sources) -> FileNode:
    """Return a node with the file's objects. Assimp gets a copy, with all material libraries in one."""
    text = _as_utf8(sources.read(path))
    _refuse_truncated(text)

    head = _up_to_last_library(text)
    found = [_find_library(name, path, sources) for name in set(_LIBRARY.findall(head))]
    libraries = [library for library in found if library]
    text = text.replace(head, _LIBRARY.sub(b"mtllib model.mtl", head), 1)
    materials = b"\n".join(_as_utf8(sources.read(library)) for library in libraries)

    referrer = libraries[0] if libraries else path
    with TemporaryDirectory() as folder:
        Path(folder, "model.mtl").write_bytes(materials)
        root = _parse(text, Path(folder, "model.obj"), lambda uri: sources.texture(uri, referrer))
    if not libraries:
        for shape in root.shapes():
            shape.properties.pop("color", None)  # Assimp's own grey
    return root


def _parse(text: bytes, copy: Path, find_texture: TextureFinder) -> FileNode:
    """Repair the text only if Assimp refuses it, since that is slow on a large file."""
    copy.write_bytes(text)
    try:
        return read_scene(copy, find_texture)
    except Sim3dError:
        repaired = _repaired(text)
        if repaired == text:
            raise
    copy.write_bytes(repaired)
    return read_scene(copy, find_texture)


def _refuse_truncated(text: bytes) -> None:
    """OBJ has no end mark, so only a cut within a vertex or a face shows."""
    words = text[text.rfind(b"\n") + 1 :].split()
    if words and words[0] in (b"v", b"vn", b"f") and len(words) < 4:
        raise Sim3dError("the file is truncated")


def _up_to_last_library(text: bytes) -> bytes:
    """Return the part that names libraries. A pattern is slow over all of a large file."""
    last_library = max(text.rfind(b"mtllib"), 0)
    end_of_line = text.find(b"\n", last_library)
    return text if end_of_line < 0 else text[:end_of_line]


def _find_library(name: bytes, path: Path, sources: Sources) -> Path | None:
    """Return the library of this name, or else the one that is named like the file."""
    as_written = path.parent / name.decode().strip().replace("\\", "/")
    for library in (as_written, path.with_suffix(".mtl")):
        sources.stamps[library] = stamp(library)  # so that it is noticed if it appears later
        if sources.stamps[library].size:
            return library
    warnings.warn(f"{path}: its material library is missing", Sim3dWarning, stacklevel=2)
    return None


def _as_utf8(text: bytes) -> bytes:
    """Assimp misses a vertex that follows a byte-order mark, and its bindings need UTF-8."""
    return text if text.isascii() else text.decode("utf-8-sig", "replace").encode()


def _repaired(text: bytes) -> bytes:
    """Drop what Assimp refuses: loose lines and points, and texture indices with nothing to index."""
    text = _LINES_AND_POINTS.sub(b"", text)
    if _TEXTURE_COORDINATE.search(text):
        return text
    return _TEXTURE_INDEX.sub(b"//", text)
