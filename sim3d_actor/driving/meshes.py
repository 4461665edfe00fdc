"""The built-in bodies. Each fills a unit box that stands on the origin, and is stretched to its actor."""

from functools import cache, lru_cache

import numpy as np

from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.meshing import faceted
from sim3d_actor.geometry.shape import Shape, make_shape

_GROUND_CLEARANCE = 0.14  # of a car's height


@lru_cache(maxsize=256)
def fitted(mesh: Mesh | str, size: tuple[float, float, float], forward: float) -> Shape:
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
    upright = [[1, 0, 0], [0, 0, -1], [0, 1, 0]]
    tyre = make_shape("cylinder", (2 * radius, 2 * radius, 0.9 * width), segments=20).mesh
    spoke = make_shape("box", (1.3 * radius, 0.3 * radius, width)).mesh
    parts = [
        part.replace(vertex_colors=np.full_like(part.vertices, grey))
        for part, grey in ((tyre, 0.08), (spoke, 0.8))
    ]
    return Shape.from_mesh(Mesh.join(parts).transformed(upright))


def _stack(*layers: tuple[float, float, float, float]) -> Mesh:
    """Join level rectangles, each given as its height, rear x, front x and half width."""
    vertices = [
        (x, y, z)
        for z, rear, front, half in layers
        for x, y in ((rear, -half), (front, -half), (front, half), (rear, half))
    ]
    top = len(vertices) - 4
    walls = [(a, a - a % 4 + (a + 1) % 4) for a in range(top)]
    quads = np.array([(3, 2, 1, 0), *((a, b, b + 4, a + 4) for a, b in walls), range(top, top + 4)])
    return faceted(vertices, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def _wall(*profile: tuple[float, float]) -> Mesh:
    return _stack(*((z, -0.5, 0.5, half) for z, half in profile))


@cache
def _car() -> Mesh:
    return _stack(
        (_GROUND_CLEARANCE, -0.5, 0.5, 0.45),
        (0.5, -0.5, 0.5, 0.48),
        (0.54, -0.5, 0.5, 0.5),
        (0.64, -0.49, 0.44, 0.48),
        (0.66, -0.38, 0.22, 0.47),
        (1.0, -0.26, 0.06, 0.38),
    )


@cache
def _guardrail() -> Mesh:
    rail = _wall((0.56, 0.1), (0.66, 0.5), (0.78, 0.15), (0.9, 0.5), (1.0, 0.1))
    posts = [
        _stack((0, x - 0.012, x + 0.012, 0.14), (0.6, x - 0.012, x + 0.012, 0.14)) for x in (-0.25, 0.25)
    ]
    return Mesh.join([rail, *posts])


BUILT_IN = {
    "cuboid": cache(lambda: _wall((0, 0.5), (1, 0.5))),
    "car": _car,
    "jersey_barrier": cache(lambda: _wall((0, 0.5), (0.09, 0.5), (0.41, 0.21), (1, 0.125))),
    "guardrail": _guardrail,
}
