"""A saved actor as the plain structs of a MAT file."""

import io
import math
import re
import struct
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, savemat

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.files import read_bytes
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.scene.document import VERSION, top_level
from sim3d_actor.scene.section import Section
from sim3d_actor.scene.user_data import TYPE
from sim3d_actor.scene.values import mesh_shape

_FIELD_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
_HEADER_BYTES = 128
# From the MAT-file format, level 5: the types of element, and the classes of matrix that hold plain data.
_MATRIX, _COMPRESSED, _DATA_TYPES = 14, 15, {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _DATA_CLASSES, _IS_COMPLEX = 1, 2, {4, *range(6, 16)}, 0x800


class MatAssets:
    """Gathers what entries refer to by its place, from 1, in `meshes` and `textures`."""

    def __init__(self) -> None:
        self.meshes: dict[Mesh, int] = {}
        self.textures: dict[Texture, int] = {}

    def mesh(self, mesh: Mesh) -> dict[str, Any]:
        return {"type": "mesh", "index": self.meshes.setdefault(mesh, len(self.meshes) + 1)}

    def texture(self, texture: Texture) -> int:
        return self.textures.setdefault(texture, len(self.textures) + 1)

    def array(self, array: np.ndarray) -> np.ndarray | None:
        return array if array.size and array.dtype.kind != "c" else None


def mat_bytes(entries: list[dict[str, Any]], assets: MatAssets) -> bytes:
    """Every entry has the same keys."""
    rows = [tuple(map(_to_matlab, entry.values())) for entry in entries]
    variables = {
        "version": float(VERSION),
        "actors": np.array(rows, [(key, object) for key in entries[0]]),
        "meshes": _to_matlab([mesh.arrays for mesh in assets.meshes]),
        "textures": _to_matlab(
            [{"name": Path(t.name).name, "data": np.frombuffer(t.data, np.uint8)} for t in assets.textures]
        ),
    }
    savemat(file := io.BytesIO(), variables, long_field_names=True, do_compression=True, oned_as="column")
    _check(file.getvalue())
    return file.getvalue()


def read_mat(path: Path) -> Section:
    """Return the file as the top level of a scene file, with its meshes and textures in place."""
    data, place = read_bytes(path), Section(str(path))
    with place.located():
        try:
            _check(data)
            with warnings.catch_warnings(action="ignore"):
                variables = loadmat(io.BytesIO(data), mat_dtype=True)
            top = {key: _from_matlab(variables[key]) for key in ("version", "actors") if key in variables}
            if isinstance(top.get("actors"), dict):  # MATLAB has no array of one
                top["actors"] = [top["actors"]]
            checked = top_level(place.beside(top), str(path))
            _resolve(checked["actors"], variables, place)
        except Sim3dError:
            raise
        except Exception:  # SciPy raises many kinds, and may quote the file
            raise Sim3dError("truncated, or not a saved actor in a MAT file of version 5 to 7") from None
    return checked


def _resolve(entries: list[dict[str, Any]], variables: dict[str, Any], place: Section) -> None:
    meshes = [{key: cell[key].item() for key in cell.dtype.names} for cell in variables["meshes"].flat]
    shapes = [mesh_shape(place.beside({key: a for key, a in mesh.items() if a.size})) for mesh in meshes]
    images = [
        (cell["data"].item().tobytes(), cell["name"].item().item()) for cell in variables["textures"].flat
    ]
    shape_at = dict(enumerate(shapes, 1))
    texture_at = {
        index: Texture(data, f"{place.source}#{name}") for index, (data, name) in enumerate(images, 1)
    }
    for entry in entries:
        if isinstance(shape := entry.get("shape"), dict) and "index" in shape:
            entry["shape"] = shape_at[shape["index"]]
        if isinstance(entry.get("texture"), int | float):
            entry["texture"] = texture_at[entry["texture"]]


def _to_matlab(value: Any) -> Any:
    if value is None:
        return np.zeros((0, 0))
    if isinstance(value, dict):
        if not all(map(_FIELD_NAME.fullmatch, value)):
            value = {TYPE: "dict", "items": [list(pair) for pair in value.items()]}
        return {key: _to_matlab(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    if len(value) > 1 and all(type(item) is float for item in value):
        return np.array([value])
    return np.fromiter(map(_to_matlab, value), object, len(value)).reshape(1, -1)


def _from_matlab(array: np.ndarray) -> Any:
    if names := array.dtype.names:
        structs = [{name: _from_matlab(record[name]) for name in names} for record in array.flat]
        return structs[0] if len(structs) == 1 else structs
    if array.dtype == object:  # a cell array, or SciPy's way to show a struct without fields
        return {} if array.size and array.flat[0] is None else [_from_matlab(cell) for cell in array.flat]
    if array.dtype.kind == "U":
        return "\n".join(array.ravel().tolist())
    if array.size < 2:
        return array.item() if array.size else None
    return array[0].tolist() if array.shape == (1, array.size) else array.squeeze()


def _check(data: bytes) -> None:
    """Walk the file's elements first: SciPy trusts their types and sizes, and crashes if they are wrong."""
    if data[_HEADER_BYTES - 4 : _HEADER_BYTES] != b"\0\1IM":
        raise ValueError
    room, waiting = limits.MODEL_FILE_BYTES, []
    for kind, body in _elements(memoryview(data)[_HEADER_BYTES:]):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            body = memoryview(stream.decompress(body, room + 1))
            room -= len(body)
            limits.check("bytes", limits.MODEL_FILE_BYTES - room, limits.MODEL_FILE_BYTES)
            [(kind, body)] = _elements(body) if stream.eof else []
        waiting.append((kind, body, 0))
    while waiting:
        kind, body, depth = waiting.pop()
        limits.check("nesting", depth, limits.SCENE_FILE_NESTING)
        if kind != _MATRIX:
            raise ValueError
        if not body:
            continue
        (_, flags), (_, sizes), _, *content = _elements(body)
        bits, count = struct.unpack("<II", flags)[0], math.prod(sizes.cast("I"))
        if (family := bits & 0xFF) in _DATA_CLASSES:
            fits = len(content) == 1 + bool(bits & _IS_COMPLEX) and {k for k, _ in content} <= _DATA_TYPES
        else:
            fields = 1
            if family == _STRUCT:
                (_, name_length), (_, names), *content = content
                fields = len(names) // name_length.cast("I")[0]
            fits = family in (_CELL, _STRUCT) and len(content) == count * fields
            waiting += [(kind, body, depth + 1) for kind, body in content]
        if not fits or count > len(body):
            raise ValueError


def _elements(data: memoryview) -> list[tuple[int, memoryview]]:
    elements, start = [], 0
    while start < len(data):
        kind, size = struct.unpack_from("<II", data, start)
        head = 8
        if kind >> 16:  # a small element keeps its size in its type's word
            kind, size, head = kind & 0xFFFF, kind >> 16, 4
        if start + head + size > len(data):
            raise ValueError
        elements.append((kind, data[start + head : start + head + size]))
        start += head + size + (0 if kind == _COMPRESSED else -(head + size) % 8)
    return elements
