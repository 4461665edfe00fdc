"""A saved actor as the plain structs of a MAT file.

The file has four variables: `version`; `actors`, a struct array with the entries of a scene file; and the
cell arrays `meshes` and `textures`, which entries refer to by their places, counted from 1.
"""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.io import loadmat, savemat

from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.mat_structure import check_structure
from sim3d_actor.formats.mesh_arrays import mesh_shape
from sim3d_actor.formats.section import Section
from sim3d_actor.formats.top_level import VERSION, checked_top_level
from sim3d_actor.formats.user_data import TYPE
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.validation.paths import read_bytes

_FIELD_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")  # what MATLAB allows


class MatAssets:
    """Gathers the meshes and textures of the entries that are being saved, each only once.

    Attributes:
        meshes: The place of each in the file, from 1.
        textures: Likewise.
    """

    def __init__(self) -> None:
        self.meshes: dict[Mesh, int] = {}
        self.textures: dict[Texture, int] = {}

    def mesh(self, mesh: Mesh) -> dict[str, object]:
        """Return what an entry has as its `shape`, to refer to `mesh`."""
        return {"type": "mesh", "index": self.meshes.setdefault(mesh, len(self.meshes) + 1)}

    def texture(self, texture: Texture) -> int:
        """Return what an entry has as its `texture`, to refer to this one."""
        return self.textures.setdefault(texture, len(self.textures) + 1)

    def array(self, array: np.ndarray) -> np.ndarray | None:
        """Return an array of user data to store as a matrix, or None if it would not come back the same."""
        return array if array.size and array.dtype.kind != "c" else None


def mat_bytes(entries: Sequence[Mapping[str, object]], assets: MatAssets) -> bytes:
    """Return the content of a MAT file. Every entry must have the same keys, in the same order."""
    records = [tuple(map(_to_matlab, entry.values())) for entry in entries]
    record_type = [(key, object) for key in entries[0]]
    textures = [
        {"name": Path(texture.name).name, "data": np.frombuffer(texture.data, np.uint8)}
        for texture in assets.textures
    ]
    variables = {
        "version": float(VERSION),
        "actors": np.array(records, record_type),
        "meshes": _to_matlab([mesh.arrays for mesh in assets.meshes]),
        "textures": _to_matlab(textures),
    }
    file = io.BytesIO()
    savemat(file, variables, long_field_names=True, do_compression=True, oned_as="column")
    data = file.getvalue()
    check_structure(data)  # what is past a limit could never be loaded
    return data


def read_mat(path: Path) -> Section:
    """Return the file as the top level of a scene file, with its meshes and textures in place."""
    data = read_bytes(path)
    place = Section(str(path))
    with place.located():
        try:
            check_structure(data)
            with warnings.catch_warnings(action="ignore"):
                variables = loadmat(io.BytesIO(data), mat_dtype=True)
            return _top_level(variables, place)
        except Sim3dError:
            raise
        except Exception:  # SciPy raises many kinds, and may quote the file
            raise Sim3dError("truncated, or not a saved actor in a MAT file of version 5 to 7") from None


def _top_level(variables: dict[str, np.ndarray], place: Section) -> Section:
    values: dict[str, object] = {
        key: _from_matlab(variables[key]) for key in ("version", "actors") if key in variables
    }
    if isinstance(values.get("actors"), dict):  # MATLAB has no array of one
        values["actors"] = [values["actors"]]
    top = checked_top_level(place.beside(values), place.source)

    shapes = _shapes(variables["meshes"], place)
    textures = _textures(variables["textures"], place.source)
    for entry in top["actors"]:
        for key in "shape", "mesh":
            if isinstance(entry.get(key), dict) and "index" in entry[key]:
                entry[key] = shapes[entry[key]["index"]]
        if isinstance(entry.get("texture"), int | float):
            entry["texture"] = textures[entry["texture"]]
    return top


def _shapes(cells: np.ndarray, place: Section) -> dict[int, Shape]:
    """Return the meshes by their places."""
    shapes = {}
    for index, cell in enumerate(cells.flat, start=1):
        arrays = {name: cell[name].item() for name in cell.dtype.names}
        given = {name: array for name, array in arrays.items() if array.size}
        shapes[index] = mesh_shape(place.beside(given))
    return shapes


def _textures(cells: np.ndarray, source: str) -> dict[int, Texture]:
    """Return the textures by their places."""
    textures = {}
    for index, cell in enumerate(cells.flat, start=1):
        data = cell["data"].item().tobytes()
        name = cell["name"].item().item()
        textures[index] = Texture(data, f"{source}#{name}")
    return textures


def _to_matlab(value: object) -> object:
    """Return a plain value as SciPy must get it: a list is a row of numbers, or else a row of cells."""
    if value is None:
        return np.zeros((0, 0))
    if isinstance(value, dict):
        fields = value
        if not all(_FIELD_NAME.fullmatch(key) for key in value):
            fields = {TYPE: "dict", "items": [list(pair) for pair in value.items()]}
        return {key: _to_matlab(item) for key, item in fields.items()}
    if not isinstance(value, list):
        return value
    if len(value) > 1 and all(type(item) is float for item in value):
        return np.array([value])
    cells = np.fromiter(map(_to_matlab, value), object, len(value))
    return cells.reshape(1, -1)


def _from_matlab(array: np.ndarray) -> object:
    """Undo `_to_matlab`, given a variable as SciPy reads it."""
    if array.dtype.names:
        structs = [_from_struct(record, array.dtype.names) for record in array.flat]
        return structs[0] if len(structs) == 1 else structs
    if array.dtype == object:
        is_struct_without_fields = array.size and array.flat[0] is None
        return {} if is_struct_without_fields else [_from_matlab(cell) for cell in array.flat]
    if array.dtype.kind == "U":
        return "\n".join(array.ravel().tolist())
    if array.size == 0:
        return None
    if array.size == 1:
        return array.item()
    is_row = array.shape == (1, array.size)
    return array[0].tolist() if is_row else array.squeeze()


def _from_struct(record: np.void, fields: tuple[str, ...]) -> dict[str, object]:
    return {field: _from_matlab(record[field]) for field in fields}
