"""The meshes, textures and arrays that a file's entries refer to."""

import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.mesh_arrays import mesh_shape, read_arrays
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.mesh import MESH_ARRAYS, Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.geometry.texture import Texture

_INLINE_NUMBERS = 64  # a larger array of user data gets a file
_MESH_KEYS = ("type", *MESH_ARRAYS, "arrays", "vertex_count", "face_count", "digest")


class AssetReader:
    """Reads each file once, however many entries name it."""

    def __init__(self) -> None:
        self._textures: dict[Path, Texture] = {}
        self._shapes: dict[Path, Shape] = {}

    def texture(self, path: Path) -> Texture:
        """Return the image in a file."""
        if path not in self._textures:
            self._textures[path] = Texture.read(path)
        return self._textures[path]

    def mesh(self, section: Section, current: Shape | None) -> Shape | Section:
        """Return the shape that a mapping refers to, or the mapping itself if it holds the arrays.

        A mere summary, as `MeshSummaries` gives, can only stand for the `current` shape.
        """
        mesh = section.matched(_MESH_KEYS)
        if "digest" in mesh:
            if current is None or current.mesh.digest != mesh["digest"]:
                raise Sim3dError("this is only the summary of a mesh; give vertices and faces")
            return current
        if "arrays" not in mesh:
            return mesh
        path = mesh.matched(("type", "arrays")).path("arrays")
        if path not in self._shapes:
            self._shapes[path] = mesh_shape(Section(str(path)).beside(read_arrays(path)))
        return self._shapes[path]


class AssetWriter(Protocol):
    """Decides what stands in an entry for something large."""

    def mesh(self, mesh: Mesh) -> object:
        """Return what stands for a mesh."""

    def texture(self, texture: Texture) -> object:
        """Return what stands for an image."""

    def array(self, array: np.ndarray) -> object:
        """Return what stands for an array's numbers, or None to have them written out."""


class MeshSummaries:
    """Keeps nothing, for a reply to a caller who only wants to look."""

    def mesh(self, mesh: Mesh) -> object:
        """Return counts and a digest."""
        counts = {"vertex_count": len(mesh.vertices), "face_count": len(mesh.faces)}
        return {"type": "mesh", **counts, "digest": mesh.digest}

    def texture(self, texture: Texture) -> object:
        """Return the path that it was read from."""
        return texture.name

    def array(self, array: np.ndarray) -> None:
        """Have every array written out."""


class FolderAssets:
    """Gathers files for a folder beside a YAML file.

    They are named by their content, so a new save never changes what an earlier one refers to.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.files: dict[str, bytes] = {}

    def mesh(self, mesh: Mesh) -> object:
        """Return a mapping with the path of its arrays."""
        return {"type": "mesh", "arrays": self._add_arrays(mesh.digest, mesh.arrays)}

    def texture(self, texture: Texture) -> str:
        """Return the path of a copy of the image's file."""
        path = self._path(texture.digest + texture.suffix)
        self.files[path] = texture.data
        return path

    def array(self, array: np.ndarray) -> str | None:
        """Return the path of a large array."""
        if array.size <= _INLINE_NUMBERS:
            return None
        content = f"{array.dtype.str}{array.shape}".encode() + array.tobytes()
        return self._add_arrays(hashlib.sha256(content).hexdigest()[:32], {"data": array})

    def _add_arrays(self, digest: str, arrays: Mapping[str, np.ndarray | None]) -> str:
        path = self._path(f"{digest}.npz")
        if path not in self.files:
            file = io.BytesIO()
            given = {name: array for name, array in arrays.items() if array is not None}
            np.savez(file, **given)  # type: ignore[arg-type]
            limits.check("bytes of one mesh or array", file.tell(), limits.MODEL_FILE_BYTES)
            self.files[path] = file.getvalue()
        return path

    def _path(self, file_name: str) -> str:
        return f"./{self._folder}/{file_name}"
