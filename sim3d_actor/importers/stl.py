"""STL, through trimesh. It has neither units nor an up axis."""

import io
from pathlib import Path

from trimesh.exchange.stl import load_stl

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.importers.file_tree import FileNode
from sim3d_actor.importers.materials import file_mesh
from sim3d_actor.importers.sources import Sources

# Of a binary file. Its header ends with the number of triangles.
_HEADER_BYTES = 84
_TRIANGLE_BYTES = 50
_BYTES_SAMPLED = 1000  # at either end, to tell what a file is


def read(path: Path, sources: Sources) -> FileNode:
    """Return a node with the file's mesh, or with each of several in a text file."""
    loaded = load_stl(io.BytesIO(_complete(sources.read(path))))
    meshes = loaded.get("geometry", {"": loaded})
    root = FileNode()
    for name, mesh in meshes.items():
        root.children.append(file_mesh(name, {}, vertices=mesh["vertices"], faces=mesh["faces"]))
    return root


def _complete(data: bytes) -> bytes:
    """Refuse a file that is cut short, and drop the padding that some exporters put after a binary one."""
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    binary_size = _HEADER_BYTES + count * _TRIANGLE_BYTES
    is_binary = b"\0" in data[:_BYTES_SAMPLED] or binary_size == len(data)
    if not is_binary:
        if b"endsolid" not in data[-_BYTES_SAMPLED:].lower():
            raise Sim3dError("the file is truncated, or is not STL: it does not end with endsolid")
        return data
    if len(data) < binary_size:
        raise Sim3dError("the file is truncated, or is not STL")
    limits.check("triangles", count, limits.TRIANGLES)
    return data[:binary_size]
