"""STL and PLY, through trimesh. Neither has units or an up axis."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange.ply import load_ply
from trimesh.exchange.stl import load_stl
from trimesh.geometry import triangulate_quads

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.importers.pieces import mesh_piece
from sim3d_actor.geometry.importers.sources import Sources
from sim3d_actor.geometry.importers.tree import Group, Piece

_STL_HEADER, _STL_TRIANGLE = 84, 50  # bytes


def read(path: Path, sources: Sources) -> Group:
    data = sources.read(path)
    return Group(children=[*(_stl(data) if path.suffix.lower() == ".stl" else _ply(data, path, sources))])


def _stl(data: bytes) -> list[Piece]:
    count = int.from_bytes(data[_STL_HEADER - 4 : _STL_HEADER], "little")
    size = _STL_HEADER + count * _STL_TRIANGLE
    if b"\0" in data[:1000] or size == len(data):
        if len(data) < size:
            raise Sim3dError("the file is truncated, or is not STL")
        limits.check("triangles", count, limits.TRIANGLES)
        data = data[:size]  # some exporters pad the end
    elif b"endsolid" not in data[-1000:].lower():
        raise Sim3dError("the file is truncated, or is not STL: it does not end with endsolid")
    loaded = load_stl(io.BytesIO(data))
    solids = loaded.get("geometry", {"": loaded})
    return [mesh_piece(name, {}, vertices=s["vertices"], faces=s["faces"]) for name, s in solids.items()]


def _ply(data: bytes, path: Path, sources: Sources) -> list[Piece]:
    header = data[: data.index(b"end_header")]
    if count := re.search(rb"element\s+face\s+(\d+)", header):
        limits.check("triangles", int(count[1]), limits.TRIANGLES)
    loaded = load_ply(io.BytesIO(data), skip_materials=True)
    if loaded.get("faces") is None:
        return []
    for element in loaded["metadata"]["_ply_raw"].values():
        rows = element.get("data", ())
        if any(
            len(column) < element["length"]
            for column in (rows.values() if isinstance(rows, dict) else [rows])
        ):
            raise Sim3dError("the file is truncated")
    vertices, faces = loaded["vertices"], loaded["faces"]
    faces = faces if faces.shape[1:] == (3,) else triangulate_quads(faces)
    arrays: dict[str, Any] = {"vertices": vertices}
    for name, key in ("normals", "vertex_normals"), ("colors", "vertex_colors"):
        if loaded.get(key) is not None and len(loaded[key]) == len(vertices):
            arrays[name] = loaded[key]
    if "visual" in loaded:
        arrays["texture_coordinates"] = loaded["visual"].uv
    if loaded.get("face_colors") is not None:
        arrays = {name: array[faces.ravel()] for name, array in arrays.items()}
        arrays["colors"] = loaded["face_colors"].repeat(3, axis=0)
        faces = np.arange(faces.size).reshape(-1, 3)
    image = re.search(rb"(?im)^comment\s+TextureFile\s+(.+)", header)
    properties = {"texture": sources.texture(image[1].decode(), path)} if image else {}
    return [mesh_piece("", properties, faces=faces, **arrays)]
