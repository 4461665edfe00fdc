"""What the readers share in making a `Piece`."""

from typing import Any

import numpy as np

from sim3d_actor.geometry.arrays import numbers
from sim3d_actor.geometry.importers.tree import Piece
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape


def mesh_piece(
    name: str, properties: dict[str, Any], normals: Any = None, colors: Any = None, **arrays: Any
) -> Piece:
    """Return a mesh as a file gives it: `colors` are per vertex, of any number type, perhaps with alpha."""
    if normals is not None and not (np.isfinite(normals).all() and normals.any()):
        normals = None  # exporters write NaN at faces without area, or zero everywhere
    if colors is not None:
        colors = colors[:, :3] / (np.iinfo(colors.dtype).max if colors.dtype.kind in "iu" else 1)
        if "texture" not in properties and colors.min() < 1:  # white ones stand for none
            properties = properties | {"vertex_blend": 1.0}
    return Piece(Shape.from_mesh(Mesh(normals=normals, vertex_colors=colors, **arrays)), properties, name)


def colored(rgba: Any) -> dict[str, Any]:
    """Return the properties for red, green, blue and perhaps opacity."""
    values = numbers("a material's color", rgba, (None,)).clip(0, 1).tolist()
    red, green, blue, opacity = [*values, 1][:4]
    return {"color": (red, green, blue)} | ({"transparency": 1 - opacity} if opacity < 1 else {})


def fraction(value: Any) -> float:
    return float(numbers("a material's value", value, ()).clip(0, 1))
