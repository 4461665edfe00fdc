"""A file's colours and material values as an actor's properties, and meshes that carry them."""

from pathlib import Path

import numpy as np
import numpy.typing as npt

from sim3d_actor.errors import LocatedError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.importers.file_tree import FileShape, Properties
from sim3d_actor.validation.numbers import frozen_numbers


def color_properties(rgba: npt.ArrayLike) -> Properties:
    """Return `color`, and `transparency` if there is any, for red, green, blue and perhaps opacity."""
    values = frozen_numbers("a material's color", rgba, (None,)).clip(0, 1).tolist()
    red, green, blue, *rest = values
    properties: Properties = {"color": (red, green, blue)}
    opacity = rest[0] if rest else 1
    if opacity < 1:
        properties["transparency"] = 1 - opacity
    return properties


def clamped(value: object) -> float:
    """Return a material's number, brought within 0 to 1."""
    return float(frozen_numbers("a material's value", value, ()).clip(0, 1))


def embedded_texture(data: bytes, path: Path, label: str) -> Texture:
    """Return an image that lies within the model file `path`. `label` tells it from the others there."""
    try:
        return Texture(data, f"{path}: {label}")
    except LocatedError as error:
        raise LocatedError(f"{label}: {error.message}", path) from None


def file_mesh(
    name: str,
    properties: Properties,
    *,
    vertices: np.ndarray,
    faces: np.ndarray,
    normals: np.ndarray | None = None,
    colors: np.ndarray | None = None,
    texture_coordinates: np.ndarray | None = None,
) -> FileShape:
    """Return a mesh as a file gives it: `colors` are per vertex, of any number type, perhaps with alpha."""
    if normals is not None and not (np.isfinite(normals).all() and normals.any()):
        normals = None  # exporters write NaN at faces without area, or zero everywhere
    if colors is not None:
        brightest = np.iinfo(colors.dtype).max if colors.dtype.kind in "iu" else 1
        colors = colors[:, :3] / brightest
        if "texture" not in properties and colors.min() < 1:  # white ones stand for none
            properties = properties | {"vertex_blend": 1.0}
    mesh = Mesh(vertices, faces, normals, texture_coordinates, colors)
    return FileShape(Shape.from_mesh(mesh), properties, name)
