"""Meshes as files hold them: named arrays, written out in a mapping or kept in a NumPy `.npz` file."""

import io
import zipfile
from pathlib import Path

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, located
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.mesh import MESH_ARRAYS, Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.validation.paths import read_bytes


def mesh_arrays(section: Section) -> Section:
    """Return the keyword arguments of `Mesh`. Their keys are checked here, and their values by `Mesh`."""
    arrays = section.matched(MESH_ARRAYS, "mesh array")
    if "vertices" not in arrays or "faces" not in arrays:
        raise section.error("a mesh needs vertices and faces")
    return arrays


def mesh_shape(section: Section) -> Shape:
    """Return the shape of arrays that are in metres and ROS axes, as saved ones are."""
    with section.located():
        return Shape.from_mesh(Mesh(**mesh_arrays(section)))


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Return the arrays in a NumPy `.npz` file, by name. Pickled objects are refused."""
    file = io.BytesIO(read_bytes(path))
    with located(path):
        try:
            unpacked_size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            limits.check("bytes", unpacked_size, limits.MODEL_FILE_BYTES)
            file.seek(0)
            return dict(np.load(file, allow_pickle=False))
        except Sim3dError:
            raise
        except Exception:  # zipfile and NumPy raise many kinds, and may quote the file
            raise Sim3dError("truncated, or not a file of NumPy arrays") from None
