"""Shapes that are one open surface, which faces up. `cells` counts along x and y, or is one for both."""

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.built_in.options import Cells, cell_counts, fraction
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.meshing import sheet, squares
from sim3d_actor.validation.numbers import frozen_numbers, whole_number

_DARK_SQUARE = 0.05
_HILL_POINTS = 49  # along each side


def checker(cells: Cells = (8, 8)) -> Mesh:
    """Lay out dark and light squares, by vertex colours."""
    counts = cell_counts(cells)
    centres = np.indices((*counts, 1)).reshape(3, -1).T
    mesh = squares(centres, np.array([0, 0, 1]))
    shade = np.where(centres.sum(axis=1) % 2, 1.0, _DARK_SQUARE)
    colors = shade.repeat(4 * 3).reshape(-1, 3)  # four corners of three channels
    uv = (mesh.vertices[:, :2] + 0.5) / counts
    return mesh.replace(texture_coordinates=uv, vertex_colors=colors)


def grid(cells: Cells = (10, 10), line_width: float = 0.1) -> Mesh:
    """Lay out lines with holes between them. `line_width` is their share of a cell."""
    width = fraction("line_width", line_width)
    along_x, along_y = cell_counts(cells, triangles_per_cell=8)
    x = _line_edges(along_x, width)
    y = _line_edges(along_y, width)
    mesh = sheet(x, y[:, None], 0)

    row, column = np.indices((len(y) - 1, len(x) - 1))
    is_line = (row % 2 == 0) | (column % 2 == 0)
    faces = mesh.faces[is_line.repeat(2)]
    return mesh.replace(faces=faces, texture_coordinates=mesh.vertices[:, :2] / (x[-1], y[-1]))


def plane(cells: Cells = (1, 1)) -> Mesh:
    """Lay out a level rectangle, with two triangles in each cell."""
    along_x, along_y = cell_counts(cells)
    return sheet(np.arange(along_x + 1), np.arange(along_y + 1)[:, None], 0)


def surf(
    heights: npt.ArrayLike | None = None, x: npt.ArrayLike | None = None, y: npt.ArrayLike | None = None
) -> Mesh:
    """Mesh a table of heights, as MATLAB's `surf` does. The default is a ripple.

    `x` has a value for each column and `y` for each row, or either has one for every point.
    By default they are evenly spaced.
    """
    if heights is None:
        side = np.linspace(-2.5, 2.5, 41)
        heights = np.sinc(np.hypot(side[:, None], side))
    z = frozen_numbers("heights", heights, (None, None))
    if min(z.shape) < 2:
        raise Sim3dError("heights must have at least 2 rows and 2 columns")

    indices = np.indices(z.shape)
    mesh = sheet(_coordinate("x", x, indices[1]), _coordinate("y", y, indices[0]), z)
    faces_up = mesh.area_vectors()[:, 2].sum() >= 0
    return mesh if faces_up else mesh.replace(faces=mesh.faces[:, ::-1])


def terrain(heights: npt.ArrayLike | None = None, seed: int = 0) -> Mesh:
    """Mesh a table of evenly spaced heights, or else random hills that `seed` picks."""
    if heights is None:
        heights = _hills(whole_number("seed", seed, 0, limits.MAGNITUDE))
    return surf(heights)


def _line_edges(cells: int, width: float) -> np.ndarray:
    """Return both edges of each line, for cells of width 1."""
    return (np.arange(cells + 1)[:, None] + (0, width)).ravel()


def _coordinate(name: str, value: npt.ArrayLike | None, index: np.ndarray) -> np.ndarray:
    """Return a coordinate of every point of a table, given the `index` of each along that axis."""
    if value is None:
        return index
    is_table = isinstance(value, tuple) and len(value) > 0 and isinstance(value[0], tuple)
    if is_table:
        return frozen_numbers(name, value, index.shape)
    return frozen_numbers(name, value, (index.max() + 1,))[index]


def _hills(seed: int) -> np.ndarray:
    """Return noise that fades with frequency."""
    noise = np.random.default_rng(seed).normal(size=(_HILL_POINTS, _HILL_POINTS))
    waves = np.fft.fftfreq(_HILL_POINTS, 1 / _HILL_POINTS)
    frequency = np.hypot(waves, waves[:, None])
    spectrum = np.fft.fft2(noise) / (6 + frequency**2) ** 2.2
    return np.fft.ifft2(spectrum).real
