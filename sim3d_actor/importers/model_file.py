"""Reads a model file of any type, and remembers what it read."""

from pathlib import Path
from typing import NamedTuple

import numpy.typing as npt

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.importers import matrices
from sim3d_actor.importers.model_tree import ModelNode, build_model, merged_mesh
from sim3d_actor.importers.readers import MESH_READERS, blaming, read_file
from sim3d_actor.importers.sources import Sources, Stamp, stamp
from sim3d_actor.spatial.vectors import Vector, as_vector
from sim3d_actor.validation.numbers import per_axis
from sim3d_actor.validation.paths import PathLike, as_path

_READERS = MESH_READERS | {".urdf": "urdf", ".sdf": "sdf"}
SUFFIXES = tuple(_READERS)
_REMEMBERED_BYTES = 256 << 20  # of files, besides those of the last model


class _Remembered(NamedTuple):
    """A model, and the stamps of all files that it was read from."""

    model: ModelNode
    stamps: dict[Path, Stamp]

    def is_current(self) -> bool:
        return all(stamp(path) == known for path, known in self.stamps.items())

    def file_bytes(self) -> int:
        return sum(known.size for known in self.stamps.values())


_remembered: dict[tuple[Path, Vector], _Remembered] = {}  # by path and scale, the most recently used last


def read_model(path: PathLike, scale: npt.ArrayLike | None = None) -> ModelNode:
    """Return a file's tree, in metres with z up. `scale` is one factor, or one for each of those axes.

    While the files stay unchanged, every call returns the same tree, which must not be modified.
    """
    file = as_path(path).absolute()
    factors = as_vector(per_axis("scale", 1 if scale is None else scale))
    if not all(factors):
        raise Sim3dError("scale must not be zero")

    entry = _remembered.pop((file, factors), None)
    if entry is None or not entry.is_current():
        entry = _read(file, factors)
    _forget_the_oldest()
    _remembered[file, factors] = entry
    return entry.model


def read_as_gazebo_does(path: PathLike) -> Mesh:
    """Return all of a mesh file as one mesh, in metres but in the file's own axes."""
    root = read_file(as_path(path).absolute(), Sources(), MESH_READERS)
    return merged_mesh(root.in_own_axes())


def _read(path: Path, scale: Vector) -> _Remembered:
    sources = Sources()
    root = read_file(path, sources, _READERS)
    with blaming(path):
        return _Remembered(build_model(root, matrices.scaling(scale)), sources.stamps)


def _forget_the_oldest() -> None:
    while sum(entry.file_bytes() for entry in _remembered.values()) > _REMEMBERED_BYTES:
        del _remembered[next(iter(_remembered))]
