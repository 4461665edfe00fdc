"""PLY, through trimesh. It has neither units nor an up axis."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange.ply import load_ply
from trimesh.geometry import triangulate_quads

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.importers.file_tree import FileNode, Properties
from sim3d_actor.importers.materials import file_mesh
from sim3d_actor.importers.sources import Sources

_FACE_COUNT = re.compile(rb"element\s+face\s+(\d+)")
_TEXTURE_FILE = re.compile(rb"(?im)^comment\s+TextureFile\s+(.+)")

_Loaded = dict[str, Any]  # what trimesh returns


def read(path: Path, sources: Sources) -> FileNode:
    """Return a node with the file's mesh, or an empty one for a cloud of points."""
    data = sources.read(path)
    header = data[: data.index(b"end_header")]
    face_count = _FACE_COUNT.search(header)
    if face_count:
        limits.check("triangles", int(face_count[1]), limits.TRIANGLES)

    loaded = load_ply(io.BytesIO(data), skip_materials=True)
    if loaded.get("faces") is None:
        return FileNode()
    _refuse_truncated(loaded)
    arrays = _mesh_arrays(loaded)

    properties: Properties = {}
    texture_file = _TEXTURE_FILE.search(header)
    if texture_file:
        properties["texture"] = sources.texture(texture_file[1].decode(), path)
    return FileNode(children=[file_mesh("", properties, **arrays)])


def _refuse_truncated(loaded: _Loaded) -> None:
    """Compare the rows that were read with those that the header promises, which trimesh does not do."""
    for element in loaded["metadata"]["_ply_raw"].values():
        data = element.get("data", ())
        columns = data.values() if isinstance(data, dict) else [data]
        if any(len(column) < element["length"] for column in columns):
            raise Sim3dError("the file is truncated")


def _mesh_arrays(loaded: _Loaded) -> dict[str, np.ndarray]:
    """Return the keyword arguments of `file_mesh`."""
    vertices = loaded["vertices"]
    faces = loaded["faces"]
    if faces.shape[1:] != (3,):
        faces = triangulate_quads(faces)

    arrays = {"vertices": vertices}
    for name, key in {"normals": "vertex_normals", "colors": "vertex_colors"}.items():
        if loaded.get(key) is not None and len(loaded[key]) == len(vertices):
            arrays[name] = loaded[key]
    if "visual" in loaded:
        arrays["texture_coordinates"] = loaded["visual"].uv

    if loaded.get("face_colors") is not None:  # then each face needs vertices of its own
        arrays = {name: array[faces.ravel()] for name, array in arrays.items()}
        arrays["colors"] = loaded["face_colors"].repeat(3, axis=0)
        faces = np.arange(faces.size).reshape(-1, 3)
    return arrays | {"faces": faces}
