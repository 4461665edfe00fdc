"""Picks a file's reader, and remembers what it read."""

import dataclasses
import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.arrays import numbers
from sim3d_actor.geometry.files import as_path
from sim3d_actor.geometry.importers.sources import Sources, Stamp, stamp
from sim3d_actor.geometry.importers.tree import Group, ModelNode, merged, settle
from sim3d_actor.geometry.mesh import Mesh

# Each module has `read(path, sources) -> Group`, and is imported when it is first needed.
_MESH_READERS = {
    **dict.fromkeys([".stl", ".ply"], "scans"),
    **dict.fromkeys([".gltf", ".glb"], "gltf"),
    **{".obj": "obj", ".dae": "collada", ".fbx": "fbx"},
    **dict.fromkeys([".x3d", ".x3dv", ".wrl", ".vrml"], "x3d"),
}
_READERS = _MESH_READERS | {".urdf": "urdf", ".sdf": "sdf"}
SUFFIXES = tuple(_READERS)
_REMEMBERED_BYTES = 256 << 20  # of files, besides the last

_remembered: dict[tuple, tuple[ModelNode, dict[Path, Stamp]]] = {}


def read_model(path: Any, scale: Any = None) -> ModelNode:
    """Return a file's tree, in metres with z up. `scale` is one factor, or one for each of those axes.

    While the files stay unchanged, every call returns the same tree, which must not be modified.
    """
    path = as_path(path).absolute()
    scale = 1 if scale is None else scale
    factors = numbers("scale", [scale] * 3 if np.isscalar(scale) else scale, (3,))
    if not factors.all():
        raise Sim3dError("scale must not be zero")
    key = (path, *factors)
    model, stamps = _remembered.pop(key, (None, {}))
    if model is None or any(stamp(file) != known for file, known in stamps.items()):
        sources = Sources()
        group = _read(path, sources, _READERS)
        with _blaming(path):
            model, stamps = settle(group, np.diag([*factors, 1])), sources.stamps
    while (
        sum(known.size for _, files in _remembered.values() for known in files.values()) > _REMEMBERED_BYTES
    ):
        del _remembered[next(iter(_remembered))]
    _remembered[key] = model, stamps
    return model


def read_as_gazebo_does(path: Any) -> Mesh:
    """Return all of a mesh file as one mesh, in metres but in the file's own axes."""
    group = _read(as_path(path).absolute(), Sources(), _MESH_READERS)
    return merged(dataclasses.replace(group, up=None))


def read_mesh_file(uri: str, referrer: Path, sources: Sources) -> Group:
    """Return the mesh file that a robot description names."""
    path = sources.find(uri, referrer)
    if path not in sources.groups:
        sources.groups[path] = _read(path, sources, _MESH_READERS)
    return sources.groups[path]


def _read(path: Path, sources: Sources, readers: dict[str, str]) -> Group:
    with _blaming(path):
        suffix = path.suffix.lower()
        if suffix not in readers:
            raise unknown("model file type", suffix, readers)
        group = importlib.import_module(f"{__package__}.{readers[suffix]}").read(path, sources)
        pieces = group.pieces()
        if not pieces:
            raise Sim3dError("the file holds no triangles")
        if suffix in _MESH_READERS:
            group.prune(keep_names=len(pieces) > 1)
        return group


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Name the file in an error. A library's own message may quote the file, so it is left out."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Sim3dError as error:
        message = str(error)
        raise Sim3dError(message if message.startswith(f"{path}:") else f"{path}: {message}") from None
    except ImportError as error:
        raise Sim3dError(f"{path}: reading it needs the Python package {error.name}") from None
    except Exception as error:  # parsers raise all kinds on bad input
        raise Sim3dError(
            f"{path}: the file is truncated, or is not valid {path.suffix[1:].upper()}"
        ) from error
