"""The built-in bodies. Each fills a unit box that stands on the origin, and is stretched to its actor."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.meshing import faceted
from sim3d_actor.geometry.shape import Shape, make_shape
from sim3d_actor.spatial.vectors import Vector

_GROUND_CLEARANCE = 0.14  # of a car's height
_Z_TO_Y = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


class _Layer(NamedTuple):
    """A level rectangle, which is symmetric about the x axis."""

    height: float
    rear: float
    front: float
    half_width: float


@lru_cache(maxsize=256)
def fitted(mesh: Mesh | str, size: Vector, forward: float) -> Shape:
    """Stretch a mesh, or the built-in one of that name, to `size`, its bottom centre at x = `forward`."""
    if isinstance(mesh, str):
        return Shape.from_mesh(BUILT_IN[mesh]().transformed(np.diag(size), (forward, 0, 0)))
    low, high = mesh.bounds
    factors = np.divide(size, high - low, out=np.ones(3), where=high > low)
    bottom_centre = np.append((low + high)[:2] / 2, low[2])
    return Shape.from_mesh(mesh.transformed(np.diag(factors), (forward, 0, 0) - factors * bottom_centre))


@lru_cache(maxsize=256)
def wheel(radius: float, width: float) -> Shape:
    """Return a tyre round the y axis, with a bright spoke that shows it turn."""
    tyre = make_shape("cylinder", (2 * radius, 2 * radius, 0.9 * width), segments=20).mesh
    spoke = make_shape("box", (1.3 * radius, 0.3 * radius, width)).mesh
    return Shape.from_mesh(Mesh.join([_grey(tyre, 0.08), _grey(spoke, 0.8)]).transformed(_Z_TO_Y))


def _grey(mesh: Mesh, shade: float) -> Mesh:
    return mesh.replace(vertex_colors=np.full_like(mesh.vertices, shade))


def _stack(*layers: _Layer) -> Mesh:
    """Join rectangles, from the bottom up, into a closed mesh."""
    vertices = []
    for height, rear, front, half in layers:
        vertices += [
            (rear, -half, height),
            (front, -half, height),
            (front, half, height),
            (rear, half, height),
        ]
    top = len(vertices) - 4
    quads = [(3, 2, 1, 0)]
    for corner in range(top):
        neighbour = corner - corner % 4 + (corner + 1) % 4
        quads.append((corner, neighbour, neighbour + 4, corner + 4))
    quads.append((top, top + 1, top + 2, top + 3))
    return faceted(vertices, np.array(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def _wall(*profile: tuple[float, float]) -> Mesh:
    """Return a mesh of full length, given the half width at each height."""
    return _stack(*(_Layer(height, -0.5, 0.5, half_width) for height, half_width in profile))


@cache
def _cuboid() -> Mesh:
    return _wall((0, 0.5), (1, 0.5))


@cache
def _car() -> Mesh:
    return _stack(
        _Layer(_GROUND_CLEARANCE, -0.5, 0.5, 0.45),
        _Layer(0.5, -0.5, 0.5, 0.48),
        _Layer(0.54, -0.5, 0.5, 0.5),
        _Layer(0.64, -0.49, 0.44, 0.48),
        _Layer(0.66, -0.38, 0.22, 0.47),
        _Layer(1.0, -0.26, 0.06, 0.38),
    )


@cache
def _jersey_barrier() -> Mesh:
    return _wall((0, 0.5), (0.09, 0.5), (0.41, 0.21), (1, 0.125))


@cache
def _guardrail() -> Mesh:
    rail = _wall((0.56, 0.1), (0.66, 0.5), (0.78, 0.15), (0.9, 0.5), (1.0, 0.1))
    return Mesh.join([rail, _post(-0.25), _post(0.25)])


def _post(x: float) -> Mesh:
    return _stack(_Layer(0, x - 0.012, x + 0.012, 0.14), _Layer(0.6, x - 0.012, x + 0.012, 0.14))


BUILT_IN = {"cuboid": _cuboid, "car": _car, "jersey_barrier": _jersey_barrier, "guardrail": _guardrail}
