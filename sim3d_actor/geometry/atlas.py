"""Gazebo draws no vertex colours, so each triangle gets a cell of its own in an image."""

import math

import numpy as np

from sim3d_actor.geometry.mesh import Mesh

_SIDE = 2048  # pixels, unless the triangles need more
# Pixels along the side of a cell.
_PLAIN_CELL = 2
_STEEP_CELL = 16
_TEXTURED_CELL = 256


class Atlas:
    """A square image's layout, with a square cell for each face of a mesh.

    A face's corners lie at the top left, the top right and the bottom left of its cell.

    Attributes:
        source: The mesh that was given.
        vertex_colors: Those of `source`.
        mesh: The same surface, with texture coordinates that point into the cells.
    """

    def __init__(self, source: Mesh, is_textured: bool) -> None:
        """`source` must have vertex colours. `is_textured` makes room for a texture's detail too."""
        assert source.vertex_colors is not None
        self.source = source
        self.vertex_colors = source.vertex_colors
        corner_colors = self.vertex_colors[source.faces.T].clip(0, 1)  # corner × face × channel

        self._cells_across = math.isqrt(len(source.faces) - 1) + 1
        wanted = _TEXTURED_CELL if is_textured else _cell_side_for(corner_colors)
        self._cell_side = max(_PLAIN_CELL, min(wanted, _SIDE // self._cells_across))
        self._margin = self._cell_side // 8  # pixels round the triangle, against bleeding
        self._span = self._cell_side - 1 - 2 * self._margin  # pixels from one corner to the next
        self._face_of_cell = _like_beside_like(corner_colors.sum(axis=0), self._cells_across)

        unshared = source.derived(normals=source.normals).unshared()
        self.mesh = unshared.derived(texture_coordinates=self._texture_coordinates())

    def spread(self, per_vertex: np.ndarray) -> np.ndarray:
        """Return the image (rows × columns × values) of values interpolated across each triangle."""
        across = self._cells_across
        side = self._cell_side
        spare_cells = across**2 - len(self.source.faces)
        faces = np.pad(self.source.faces[self._face_of_cell], ((0, spare_cells), (0, 0)), "edge")
        cells = self._corner_weights() @ per_vertex.astype(np.float32)[faces]
        by_pixel_row = cells.reshape(across, across, side, side, -1).swapaxes(1, 2)
        return by_pixel_row.reshape(across * side, across * side, -1)

    def _corner_weights(self) -> np.ndarray:
        """Return the share of each of the three corners in each pixel of a cell."""
        pixels = np.indices((self._cell_side, self._cell_side), np.float32).reshape(2, -1)
        down, right = (pixels - self._margin) / self._span
        return np.column_stack([1 - right - down, right, down])

    def _texture_coordinates(self) -> np.ndarray:
        """Return the middles of the pixels at which each face has its corners."""
        cell_of_face = np.argsort(self._face_of_cell)
        row, column = np.divmod(cell_of_face, self._cells_across)
        top_left = np.column_stack([column, row]) * self._cell_side + self._margin + 0.5
        pixels = top_left[:, None] + [(0, 0), (self._span, 0), (0, self._span)]
        from_the_top = pixels.reshape(-1, 2) / (self._cells_across * self._cell_side)
        return from_the_top * (1, -1) + (0, 1)


def _cell_side_for(corner_colors: np.ndarray) -> int:
    """Return the pixels along a cell that these colours need.

    The smallest cell does not blur into its neighbours from afar, and is exact unless the colour that it
    needs at its fourth corner is out of range.
    """
    first, second, third = corner_colors
    fourth = second + third - first
    is_steep = np.abs(fourth - 0.5).max() > 0.6
    return _STEEP_CELL if is_steep else _PLAIN_CELL


def _like_beside_like(colors: np.ndarray, cells_across: int) -> np.ndarray:
    """Order cells so that the colour which bleeds in from a neighbour, at an edge or from afar, is close.

    Rows follow the direction in which the colours vary most, and columns the next one.
    """
    deviations = colors - colors.mean(axis=0)
    principal_axes = np.linalg.eigh(deviations.T @ deviations).eigenvectors
    _, lesser, main = principal_axes.T @ deviations.T
    order = np.argsort(main)
    row = np.arange(len(order)) // cells_across
    return order[np.lexsort([lesser[order], row])]
