"""Shapes that are turned about the z axis. `segments` is the number of sides that stand for a circle."""

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.built_in.options import DEFAULT_SEGMENTS, Points, fraction, segment_count
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.meshing import lathe
from sim3d_actor.spatial.vectors import Vector
from sim3d_actor.validation.numbers import frozen_numbers

_VASE = ((0.6, 0), (0.9, 0.4), (1, 0.8), (0.85, 1.2), (0.5, 1.5), (0.4, 1.75), (0.5, 2))


def arrow(segments: int = DEFAULT_SEGMENTS, head: float = 0.35, shaft: float = 0.4) -> Mesh:
    """Point up. `head` is the head's share of the length, and `shaft` the shaft's share of the width."""
    length = 4
    neck = (1 - fraction("head", head)) * length
    radius = fraction("shaft", shaft)
    profile = [(0, 0), (radius, 0), (radius, neck), (1, neck), (0, length)]
    return lathe(profile, segment_count(segments))


def capsule(size: Vector, segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """Put half a ball on either end of a barrel, so long that they stay round when stretched to `size`."""
    count = segment_count(segments)
    half_barrel = max(size[2] / min(size[:2]) - 1, 0)  # in radii
    top = _arc(0, np.pi / 2, count / 4) + np.array([0, half_barrel])
    bottom = top[::-1] * (1, -1)
    return lathe(np.vstack([bottom, top]), count)


def cone(segments: int = DEFAULT_SEGMENTS, top: float = 0.0) -> Mesh:
    """Narrow upward, to `top` times the width of the base."""
    radius = fraction("top", top, closed=True)
    return lathe([(0, 0), (1, 0), (radius, 2), (0, 2)], segment_count(segments))


def cylinder(segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """Stand upright, closed at both ends."""
    return cone(segments, top=1)


def revolution(profile: Points = _VASE, segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """Turn (radius, z) points. A profile that is not a closed loop gets a flat cap at either end."""
    points = frozen_numbers("profile", profile, (None, 2))
    radius, z = points.T
    if radius.min() < 0 or radius.max() == 0 or np.ptp(z) == 0:
        raise Sim3dError("profile must be (radius, z) points with some height and no negative radius")
    if (points[0] != points[-1]).any():
        points = np.vstack([(0, z[0]), points, (0, z[-1])])
        radius, z = points.T
    runs_upward = (radius[:-1] + radius[1:]) @ np.diff(z) > 0
    return lathe(points if runs_upward else points[::-1], segment_count(segments))


def sphere(segments: int = DEFAULT_SEGMENTS) -> Mesh:
    """Mesh a ball by latitude and longitude, with its poles on z."""
    return capsule((1, 1, 1), segments)


def torus(segments: int = DEFAULT_SEGMENTS, inner: float = 0.5) -> Mesh:
    """Lie flat, with a hole that is `inner` times the whole width."""
    radius = (1 - fraction("inner", inner)) / 2
    count = segment_count(segments)
    ring = _arc(-np.pi, np.pi, count / 2) * radius + (1 - radius, 0)
    return lathe(ring, count)


def triad(segments: int = 16) -> Mesh:
    """Point a red, a green and a blue arrow along x, y and z."""
    upward = arrow(segments, head=0.25).transformed(np.diag([0.4, 0.4, 1]))
    arrows = []
    for axis in range(3):
        z_to_axis = np.roll(np.eye(3), axis + 1, axis=0)
        arrows.append(upward.transformed(z_to_axis))
    colors = np.eye(3).repeat(len(upward.vertices), axis=0)
    return Mesh.join(arrows).replace(vertex_colors=colors)


def tube(segments: int = DEFAULT_SEGMENTS, inner: float = 0.7) -> Mesh:
    """Stand upright, with a bore that is `inner` times the whole width."""
    radius = fraction("inner", inner)
    profile = [(radius, 0), (1, 0), (1, 2), (radius, 2), (radius, 0)]
    return lathe(profile, segment_count(segments))


def _arc(start: float, stop: float, legs: float) -> np.ndarray:
    """Return points of the unit circle between two angles (rad), with a leg or more per quarter turn."""
    quarters = round((stop - start) / (np.pi / 2))
    angles = np.linspace(start, stop, max(round(legs), quarters) + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)]).round(15)
