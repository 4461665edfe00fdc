"""What there is to see of actors, for Gazebo's visuals and RViz's markers alike."""

import numpy as np

from sim3d_actor.geometry.drawing import Drawing, Look, draw
from sim3d_actor.scene.scene import Scene


def is_visible(scene: Scene) -> np.ndarray:
    """Return for each row whether it is present, has a shape and is not hidden."""
    table = scene.table
    return table.is_present & table.has_shape & ~table.hidden


def is_animated(scene: Scene, row: int) -> bool:
    """Tell whether a row's texture scrolls."""
    return scene.table.texture[row] is not None and any(scene.table.texture_transform[row].velocity)


def drawings(scene: Scene, rows: np.ndarray, time: float) -> list[Drawing | None]:
    """Return how each row looks at a time, or None for one that is not visible."""
    table = scene.table
    colors = map(tuple, table.color[rows].tolist())
    other_fields = [table.column(name)[rows].tolist() for name in Look._fields[1:]]
    looks = map(Look, colors, *other_fields)
    scales = scene.world_scale[rows].tolist()
    return [
        draw(shape, look, tuple(scale), time if look.texture else 0.0) if shows else None
        for shows, shape, look, scale in zip(
            is_visible(scene)[rows], table.shape[rows], looks, scales, strict=True
        )
    ]
