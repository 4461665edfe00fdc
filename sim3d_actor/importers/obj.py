"""OBJ, through Assimp. It has neither units nor an up axis."""

import re
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from sim3d_actor.errors import Sim3dError, Sim3dWarning
from sim3d_actor.geometry.importers.assimp import read_scene
from sim3d_actor.geometry.importers.sources import Sources, stamp
from sim3d_actor.geometry.importers.tree import Group

_LIBRARY = re.compile(rb"mtllib[ \t]+([^\r\n]+)")


def read(path: Path, sources: Sources) -> Group:
    text = _plain(sources.read(path))
    last_line = text[text.rfind(b"\n") + 1 :].split()
    if last_line[:1] in ([b"v"], [b"vn"], [b"f"]) and len(last_line) < 4:
        raise Sim3dError("the file is truncated")
    end_of_last = text.find(b"\n", max(text.rfind(b"mtllib"), 0))
    head = text if end_of_last < 0 else text[:end_of_last]  # a pattern is slow over all of a large file
    libraries = [file for name in set(_LIBRARY.findall(head)) if (file := _library(name, path, sources))]
    text = text.replace(head, _LIBRARY.sub(b"mtllib model.mtl", head), 1)

    with TemporaryDirectory() as folder:
        copy, referrer = Path(folder, "model.obj"), next(iter(libraries), path)
        copy.with_suffix(".mtl").write_bytes(b"\n".join(_plain(sources.read(file)) for file in libraries))

        def parse(text: bytes) -> Group:
            copy.write_bytes(text)
            return read_scene(copy, lambda uri: sources.texture(uri, referrer))

        try:
            root = parse(text)
        except Sim3dError:
            if (repaired := _repaired(text)) == text:
                raise
            root = parse(repaired)
    if not libraries:
        for piece in root.pieces():
            piece.properties.pop("color", None)  # Assimp's own grey
    return root


def _library(name: bytes, path: Path, sources: Sources) -> Path | None:
    for file in path.parent / name.decode().strip().replace("\\", "/"), path.with_suffix(".mtl"):
        sources.stamps[file] = stamp(file)
        if sources.stamps[file].size:
            return file
    warnings.warn(f"{path}: its material library is missing", Sim3dWarning, stacklevel=2)
    return None


def _plain(text: bytes) -> bytes:
    """Assimp misses a vertex that follows a byte-order mark, and its bindings need UTF-8."""
    return text if text.isascii() else text.decode("utf-8-sig", "replace").encode()


def _repaired(text: bytes) -> bytes:
    """Drop what Assimp refuses: loose lines and points, and texture indices with nothing to index."""
    text = re.sub(rb"(?m)^([lp][ \t].*|f([ \t]+\S+){1,2}[ \t\r]*$)", b"", text)
    return text if re.search(rb"(?m)^\s?vt", text) else re.sub(rb"(?<=\d)/\d+/(?=\d)", b"//", text)
