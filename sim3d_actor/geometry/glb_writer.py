"""A mesh as binary glTF, in the form that Gazebo reads.

Gazebo takes glTF's axes as they are, so z stays up. It needs normals, and texture coordinates for
any texture, so both are always written.
"""

import json
import struct

import numpy as np

from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.spatial.vectors import unit

# glTF's codes for the types of number.
_FLOAT = 5126
_UNSIGNED_INT = 5125
# Of the positions, normals, texture coordinates and indices, in that order.
_LAYOUTS = [("VEC3", _FLOAT), ("VEC3", _FLOAT), ("VEC2", _FLOAT), ("SCALAR", _UNSIGNED_INT)]
_PRIMITIVE = {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}

_FILE_HEADER = struct.Struct("<4sII")  # magic, version, size
_CHUNK_HEADER = struct.Struct("<I4s")  # size, type


def glb_bytes(mesh: Mesh) -> bytes:
    """Return the content of a `.glb` file with this one mesh, and no material."""
    arrays = _buffer_arrays(mesh)
    buffer_size = sum(array.nbytes for array in arrays)
    text = json.dumps(_document(arrays, mesh.bounds)).encode()
    text += b" " * (-len(text) % 4)  # chunks are aligned

    file_size = _FILE_HEADER.size + 2 * _CHUNK_HEADER.size + len(text) + buffer_size
    return b"".join(
        [
            _FILE_HEADER.pack(b"glTF", 2, file_size),
            _CHUNK_HEADER.pack(len(text), b"JSON"),
            text,
            _CHUNK_HEADER.pack(buffer_size, b"BIN"),
            *(array.data for array in arrays),
        ]
    )


def _buffer_arrays(mesh: Mesh) -> list[np.ndarray]:
    uv = mesh.texture_coordinates
    if uv is None:
        uv = np.zeros((len(mesh.vertices), 2))
    downward_uv = uv * (1, -1) + (0, 1)  # glTF's v runs from the top
    return [
        mesh.vertices.astype("<f4"),
        unit(mesh.normals).astype("<f4"),
        downward_uv.astype("<f4"),
        mesh.faces.astype("<u4").ravel(),
    ]


def _document(arrays: list[np.ndarray], bounds: np.ndarray) -> dict[str, object]:
    """Describe `arrays`, which lie one after another in the buffer."""
    accessors: list[dict[str, object]] = []
    views = []
    offset = 0
    for index, array in enumerate(arrays):
        layout, number = _LAYOUTS[index]
        accessors.append({"bufferView": index, "count": len(array), "type": layout, "componentType": number})
        views.append({"buffer": 0, "byteOffset": offset, "byteLength": array.nbytes})
        offset += array.nbytes
    lowest, highest = bounds.tolist()
    accessors[0] |= {"min": lowest, "max": highest}
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [_PRIMITIVE]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": offset}],
    }
