"""Which module reads which type of file, and what becomes of the errors that it raises."""

import importlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sim3d_actor.errors import LocatedError, Sim3dError, located, unknown
from sim3d_actor.importers.file_tree import FileNode
from sim3d_actor.importers.sources import Sources

# Each module is imported when it is first needed, since most of them load a large library.
MESH_READERS = {
    ".stl": "stl",
    ".ply": "ply",
    ".gltf": "gltf",
    ".glb": "gltf",
    ".obj": "obj",
    ".dae": "collada",
    ".fbx": "fbx",
    ".x3d": "x3d",
    ".x3dv": "x3d",
    ".wrl": "x3d",
    ".vrml": "x3d",
}


def read_file(path: Path, sources: Sources, readers: Mapping[str, str]) -> FileNode:
    """Return the tree of a file that shows something. `readers` has a module for each suffix allowed."""
    with blaming(path):
        suffix = path.suffix.lower()
        if suffix not in readers:
            raise unknown("model file type", suffix, readers)
        reader = importlib.import_module(f"{__package__}.{readers[suffix]}")
        root: FileNode = reader.read(path, sources)
        shapes = root.shapes()
        if not shapes:
            raise Sim3dError("the file holds no triangles")
        if suffix in MESH_READERS:  # a robot keeps its empty links, which are frames to attach things to
            root.prune(keep_names=len(shapes) > 1)
        return root


def read_named_mesh(uri: str, referrer: Path, sources: Sources) -> FileNode:
    """Return the mesh file that the robot file `referrer` names as `uri`. Each is read only once."""
    path = sources.find(uri, referrer)
    if path not in sources.mesh_files:
        sources.mesh_files[path] = read_file(path, sources, MESH_READERS)
    return sources.mesh_files[path]


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn any error in the block into a `LocatedError` of `path`.

    A library's own message may quote the file, so it is left out.
    """
    with located(path):
        try:
            with np.errstate(all="ignore"):
                yield
        except Sim3dError:
            raise
        except ImportError as error:
            raise Sim3dError(f"reading it needs the Python package {error.name}") from None
        except Exception as error:  # parsers raise all kinds on bad input
            file_type = path.suffix[1:].upper()
            raise LocatedError(f"the file is truncated, or is not valid {file_type}", path) from error
