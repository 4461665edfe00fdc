"""An actor's geometry: a named kind with a size, or a mesh."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry import collision_meshes, moments
from sim3d_actor.geometry.built_in.catalog import FLAT_KINDS, KINDS, build, option_names
from sim3d_actor.geometry.convex_hull import SLAB_THICKNESS
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.spatial.vectors import Vector, as_vector
from sim3d_actor.validation.arrays import frozen
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import frozen_numbers

_PRIMITIVE_KINDS = ("box", "sphere", "cylinder", "capsule")
_DEEPEST_OPTION = 3  # lists within lists

Option = int | float | str | tuple["Option", ...]  # hashable, so that equal shapes are made once


class Primitive(NamedTuple):
    """A form that Gazebo knows, centred, with its axis along z. `size` holds its full extents (m)."""

    kind: str
    size: Vector


class MassProperties(NamedTuple):
    """Of a shape with one density throughout, in its own axes.

    Attributes:
        volume: In m³.
        centroid: In metres.
        inertia: About the centroid and per kilogram, 3 × 3, in m².
    """

    volume: float
    centroid: np.ndarray
    inertia: np.ndarray


class Shape:
    """Immutable geometry in ROS axes, made by `make_shape` or `Shape.from_mesh`.

    Equal content gives equal shapes. Whatever is costly is worked out once, on first use.

    Attributes:
        kind: One of the built-in kinds, or "mesh".
        options: Those that were given for a built-in kind.
    """

    def __init__(self, kind: str, options: Mapping[str, Option], content: Vector | Mesh) -> None:
        """`content` is the size of a built-in kind, or else the mesh."""
        self.kind = kind
        self.options = MappingProxyType(dict(options))
        self._content = content
        self._key = (kind, tuple(options.items()), content)
        # With `segments`, a cylinder is the prism that was asked for, not Gazebo's round one.
        self._is_primitive = kind in _PRIMITIVE_KINDS and not options

    @staticmethod
    def from_mesh(mesh: Mesh) -> "Shape":
        """Return the shape of the kind "mesh" that has these triangles, where they are."""
        return Shape("mesh", {}, mesh)

    @cached_property
    def size(self) -> Vector:
        """Its full extent along each axis, in metres."""
        if isinstance(self._content, Mesh):
            return as_vector(np.ptp(self.bounds, axis=0))
        return self._content

    @cached_property
    def mesh(self) -> Mesh:
        """Its surface as triangles, which for a round kind only come close to it."""
        if isinstance(self._content, Mesh):
            return self._content
        return build(self.kind, self.size, self.options)

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner of the box around it, 2 × 3, in metres."""
        if isinstance(self._content, Mesh):
            return self._content.bounds
        return frozen(np.outer([-0.5, 0.5], self.size))

    @property
    def is_flat(self) -> bool:
        """Whether it lies in one plane, and so has no volume."""
        return not self._is_primitive and self.mesh.is_flat

    def primitive(self, scale: Sequence[float] | np.ndarray) -> Primitive | None:
        """Return the primitive that this shape is exactly at `scale`, if there is one."""
        if not self._is_primitive:
            return None
        x, y, z = (abs(float(extent * factor)) for extent, factor in zip(self.size, scale, strict=True))
        if self.kind == "box":
            return Primitive("box", (x, y, z))
        if not math.isclose(x, y):
            return None
        if self.kind == "cylinder":
            return Primitive("cylinder", (x, y, z))
        has_round_ends = math.isclose(z, x * self._elongation)
        if not has_round_ends:
            return None
        return Primitive("sphere" if self._elongation == 1 else "capsule", (x, y, z))

    def collision_mesh(self, precise: bool) -> Mesh:
        """Return the true surface, or a convex hull that is quick to collide. Neither is ever flat."""
        return self._true_collider if precise else self._convex_collider

    def mass_properties(self, scale: npt.ArrayLike) -> MassProperties:
        """Return those at `scale`. A mesh that is not closed counts as its convex hull."""
        volume, centroid, covariance = self._moments
        factors = np.asarray(scale, float)
        covariance = covariance * factors * factors[:, None]
        inertia = covariance.trace() * np.eye(3) - covariance
        return MassProperties(volume * abs(float(factors.prod())), centroid * factors, inertia)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Shape) and self._key == other._key)

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"<Shape {self.kind} of size {self.size}>"

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    @cached_property
    def _elongation(self) -> float:
        """A capsule's length in diameters, and 1 for any other kind."""
        if self.kind != "capsule":
            return 1.0
        x, y, z = self.size
        return max(1.0, z / min(x, y))

    @cached_property
    def _true_collider(self) -> Mesh:
        return collision_meshes.thickened(self.mesh)

    @cached_property
    def _convex_collider(self) -> Mesh:
        return collision_meshes.coarse_hull(self.mesh)

    @cached_property
    def _moments(self) -> moments.Moments:
        size = np.array(self.size)
        if not self._is_primitive:
            enclosed = moments.enclosed_moments(self.mesh) or moments.enclosed_moments(self._convex_collider)
            if enclosed:
                return enclosed
            size = np.maximum(size, SLAB_THICKNESS)  # a sliver

        centre = self.bounds.mean(axis=0)
        if self.kind in ("sphere", "capsule"):
            return moments.capsule_moments(size, centre, self._elongation)
        if self.kind == "cylinder":
            return moments.cylinder_moments(size, centre)
        return moments.box_moments(size, centre)


def make_shape(kind: str, size: npt.ArrayLike = (1, 1, 1), **options: object) -> Shape:
    """Return a built-in shape, centred on the origin.

    Args:
        kind: One of `KINDS`, in any letter case.
        size: Its extent along each axis in metres, or one number for all. A flat kind needs only two.
        **options: Those of the kind's function.
    """
    known_kind = choice("shape", kind, KINDS)
    plain_options = [(name, _hashable(name, value)) for name, value in sorted(options.items())]
    return _checked_shape(known_kind, _hashable("size", size), tuple(plain_options))


@lru_cache(maxsize=64)  # few, since each may hold a mesh
def _checked_shape(kind: str, size: Option, options: tuple[tuple[str, Option], ...]) -> Shape:
    shape = Shape(kind, dict(options), _checked_size(kind, size))
    for name in shape.options:
        if name not in option_names(kind):
            raise unknown(f"{kind} option", name, option_names(kind))
    if options:
        shape.mesh  # noqa: B018 - building it checks the options' values
    return shape


def _checked_size(kind: str, size: Option) -> Vector:
    is_flat = kind in FLAT_KINDS
    if not isinstance(size, tuple):
        size = (size, size, size)
    elif is_flat and len(size) == 2:
        size = (*size, 0)
    x, y, z = as_vector(frozen_numbers("size", size, (3,)))
    if min(x, y) <= 0 or z < 0 or (z == 0 and not is_flat):
        raise Sim3dError(f"the size of a {kind} must be positive, not {[x, y, z]}")
    return x, y, 0.0 if is_flat else z


def _hashable(name: str, value: object, depth: int = 0) -> Option:
    """Return `value` with tuples for its lists and arrays, and Python's numbers for NumPy's."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, int | float | str):
        return value
    if isinstance(value, list | tuple | range) and depth < _DEEPEST_OPTION:
        return tuple([_hashable(name, item, depth + 1) for item in value])
    raise Sim3dError(f"{name} must be made of numbers or text")
