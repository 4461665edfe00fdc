"""An immutable triangle mesh."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.convex_hull import convex_hull
from sim3d_actor.spatial.vectors import unit
from sim3d_actor.validation.arrays import frozen
from sim3d_actor.validation.numbers import frozen_numbers

MESH_ARRAYS = ("vertices", "faces", "normals", "texture_coordinates", "vertex_colors")
_FLATNESS = 1e-6  # thickness per size; it allows for files that store 32-bit floats


class Mesh:
    """Triangles that wind anticlockwise seen from outside. Meshes with equal arrays are equal.

    Attributes:
        vertices: N × 3, in metres.
        faces: M × 3 rows of `vertices`, counted from 0.
        given_normals: N × 3, or None if the mesh was made without.
        texture_coordinates: N × 2 or None. (0, 0) is an image's bottom left, and (1, 1) its top right.
        vertex_colors: N × 3 of linear red, green and blue, or None.
    """

    def __init__(
        self,
        vertices: npt.ArrayLike,
        faces: npt.ArrayLike,
        normals: npt.ArrayLike | None = None,
        texture_coordinates: npt.ArrayLike | None = None,
        vertex_colors: npt.ArrayLike | None = None,
    ) -> None:
        if isinstance(faces, list | tuple) or np.ndim(faces):  # before anything is copied
            limits.check("triangles", len(faces), limits.TRIANGLES)  # type: ignore[arg-type]
        self.vertices = frozen_numbers("vertices", vertices, (None, 3))
        self.faces = self._checked_faces(faces)
        self.given_normals = self._checked_per_vertex("normals", normals, 3)
        self.texture_coordinates = self._checked_per_vertex("texture_coordinates", texture_coordinates, 2)
        self.vertex_colors = self._checked_per_vertex("vertex_colors", vertex_colors, 3)
        if self.vertex_colors is not None and self.vertex_colors.min() < 0:
            raise Sim3dError("vertex_colors must not be negative")
        # The first few faces nearly always settle it.
        if not self.area_vectors(slice(64)).any() and not self.area_vectors().any():
            raise Sim3dError("the mesh has no area: every face is a point or a line")

    @property
    def arrays(self) -> dict[str, np.ndarray | None]:
        """The constructor's arguments, by the names in `MESH_ARRAYS`."""
        return {
            "vertices": self.vertices,
            "faces": self.faces,
            "normals": self.given_normals,
            "texture_coordinates": self.texture_coordinates,
            "vertex_colors": self.vertex_colors,
        }

    @property
    def vertex_arrays(self) -> dict[str, np.ndarray]:
        """Those of `arrays` that were given, and that have a row for each vertex."""
        return {name: array for name, array in self.arrays.items() if array is not None and name != "faces"}

    def area_vectors(self, faces: slice = slice(None)) -> np.ndarray:
        """Return each face's outward normal times its area (m²)."""
        first, second, third = (self.vertices.take(corner, axis=0) for corner in self.faces[faces].T)
        return np.cross(second - first, third - first) / 2

    @cached_property
    def normals(self) -> np.ndarray:
        """As given, or else the mean over the faces round each vertex, weighted by area."""
        if self.given_normals is not None:
            return self.given_normals
        corners = self.faces.ravel()
        count = len(self.vertices)
        sums = [np.bincount(corners, component.repeat(3), count) for component in self.area_vectors().T]
        return frozen(unit(np.column_stack(sums)))

    @property
    def used_vertices(self) -> np.ndarray:
        """The vertices that belong to a face."""
        is_used = np.zeros(len(self.vertices), bool)
        is_used[self.faces] = True
        return self.vertices if is_used.all() else self.vertices[is_used]

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner of the box around the faces, 2 × 3, in metres."""
        ranges = [(component.min(), component.max()) for component in self.used_vertices.T]
        return frozen(np.array(ranges).T)

    @cached_property
    def plane_normal(self) -> np.ndarray | None:
        """The unit normal of the plane in which the whole mesh lies, if there is one."""
        points = self.used_vertices
        offsets = points - points[0]
        thinnest_axis = np.linalg.eigh(offsets.T @ offsets).eigenvectors[:, 0]
        thickness = np.ptp(offsets @ thinnest_axis)
        return frozen(thinnest_axis) if thickness <= _FLATNESS * np.ptp(offsets) else None

    @property
    def is_flat(self) -> bool:
        """Whether it lies in one plane, and so has no volume."""
        return self.plane_normal is not None

    @cached_property
    def hull(self) -> "Mesh":
        """The convex hull; for a flat mesh, a thin slab."""
        return Mesh(*convex_hull(self.used_vertices, self.plane_normal))

    @cached_property
    def digest(self) -> str:
        """A hash of all arrays, in 32 hex digits. Files are named by it."""
        content = hashlib.sha256()
        for name, array in self.arrays.items():
            if array is not None:
                content.update(f"{name}{len(array)}".encode())
                content.update(array.data)
        return content.hexdigest()[:32]

    def replace(self, **arrays: npt.ArrayLike | None) -> "Mesh":
        """Return a mesh with some of `arrays` changed. None removes an optional one."""
        for name in arrays:
            if name not in MESH_ARRAYS:
                raise unknown("mesh array", name, MESH_ARRAYS)
        construct: Callable[..., Mesh] = Mesh  # it refuses None for a required array itself
        return construct(**{**self.arrays, **arrays})

    def derived(self, **arrays: np.ndarray | None) -> "Mesh":
        """Like `replace`, but unchecked, for arrays that we made: a drawing must not fail during a step."""
        mesh = object.__new__(Mesh)
        for name, array in (self.arrays | arrays).items():
            attribute = "given_normals" if name == "normals" else name
            setattr(mesh, attribute, None if array is None else frozen(np.ascontiguousarray(array)))
        return mesh

    def transformed(self, matrix: npt.ArrayLike, offset: npt.ArrayLike = 0) -> "Mesh":
        """Return the mesh with each vertex at `matrix @ vertex + offset`, its faces still outward."""
        linear = np.asarray(matrix, float)
        mirrors = bool(np.linalg.det(linear) < 0)
        normals = self.given_normals
        if normals is not None:
            normals = frozen(_transformed_normals(normals, linear, mirrors))
        vertices = self.vertices @ linear.T
        if np.any(offset):
            vertices += np.asarray(offset)
        faces = self.faces[:, ::-1] if mirrors else self.faces
        return self.replace(vertices=frozen(vertices), faces=faces, normals=normals)

    def unshared(self) -> "Mesh":
        """Return the same surface with three vertices of its own for each face, in order."""
        corners = self.faces.ravel()
        arrays = {name: array[corners] for name, array in self.vertex_arrays.items()}
        faces = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
        return self.derived(faces=faces, **arrays)

    @staticmethod
    def join(meshes: Iterable["Mesh"]) -> "Mesh":
        """Return one mesh. Where only some have them, missing colours are white and coordinates zero."""
        parts = list(meshes)
        if len(parts) == 1:
            return parts[0]
        limits.check("triangles", sum(len(part.faces) for part in parts), limits.TRIANGLES)

        counts = [len(part.vertices) for part in parts]
        starts = np.cumsum([0, *counts[:-1]])
        faces = [part.faces + start for part, start in zip(parts, starts, strict=True)]
        normals = None
        if any(part.given_normals is not None for part in parts):
            normals = np.vstack([part.normals for part in parts])
        return Mesh(
            np.vstack([part.vertices for part in parts]),
            np.vstack(faces),
            normals,
            _stacked([part.texture_coordinates for part in parts], counts, filler=(0, 0)),
            _stacked([part.vertex_colors for part in parts], counts, filler=(1, 1, 1)),
        )

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Mesh) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.vertices):,} vertices and {len(self.faces):,} faces>"

    def _checked_faces(self, value: npt.ArrayLike) -> np.ndarray:
        faces = frozen_numbers("faces", value, (None, 3), dtype=None)
        if faces.dtype.kind == "f" and (faces % 1).any():
            raise Sim3dError("faces must be whole numbers")
        for index in (faces.min(), faces.max()):
            if not 0 <= index < len(self.vertices):
                raise Sim3dError(
                    f"face index {int(index)} is out of range: "
                    f"there are {len(self.vertices)} vertices, counted from 0"
                )
        return frozen(faces.astype(np.int32, copy=False))

    def _checked_per_vertex(self, name: str, value: npt.ArrayLike | None, width: int) -> np.ndarray | None:
        if value is None:
            return None
        array = frozen_numbers(name, value, (None, width))
        if len(array) != len(self.vertices):
            raise Sim3dError(f"{name} has {len(array)} rows, but there are {len(self.vertices)} vertices")
        return array


def _transformed_normals(normals: np.ndarray, matrix: np.ndarray, mirrors: bool) -> np.ndarray:
    # The cofactors are the inverse transpose but for a factor, and exist for a flattening matrix too.
    cofactors = np.cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]])
    if mirrors:
        cofactors = -cofactors
    turned = normals @ cofactors.T
    keeps_lengths = np.allclose(matrix @ matrix.T, np.eye(3))
    return turned if keeps_lengths else unit(turned)


def _stacked(
    arrays: list[np.ndarray | None], counts: list[int], filler: tuple[int, ...]
) -> np.ndarray | None:
    """Stack optional arrays of `counts` rows, with rows of `filler` for any that is missing."""
    if all(array is None for array in arrays):
        return None
    filled = []
    for array, count in zip(arrays, counts, strict=True):
        filled.append(np.tile(filler, (count, 1)) if array is None else array)
    return np.vstack(filled)
