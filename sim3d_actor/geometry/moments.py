"""How the volume of one solid is spread: the source of its centre of mass and its inertia."""

import math
from typing import NamedTuple

import numpy as np

from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.spatial.vectors import dots

_LEAST_VOLUME = 1e-9  # of that of the bounding box
_LARGEST_LEAK = 1e-4  # relative to the volume


class Moments(NamedTuple):
    """Of a uniform solid, in its own axes.

    Attributes:
        volume: In m³.
        centroid: In metres.
        covariance: Of its points about the centroid, 3 × 3, in m².
    """

    volume: float
    centroid: np.ndarray
    covariance: np.ndarray


def enclosed_moments(mesh: Mesh) -> Moments | None:
    """Return the moments of the solid inside `mesh`, or None if it encloses none."""
    centre = mesh.bounds.mean(axis=0)
    corners = (mesh.vertices - centre)[mesh.faces.T]  # corner × face × axis
    corner_sums = corners.sum(axis=0)
    areas = mesh.area_vectors()
    volume = _signed_volume(mesh, corner_sums, areas)
    if volume is None:
        return None

    # The solid is a signed sum of tetrahedra, each from the centre to one face.
    shares = dots(corner_sums, areas) / (9 * volume)
    centroid = shares @ corner_sums / 4
    second_moment = sum((points.T * shares) @ points for points in (*corners, corner_sums)) / 20
    covariance = second_moment - np.outer(centroid, centroid)
    if np.linalg.eigvalsh(covariance)[0] <= 0:  # some of it is inside out
        return None
    return Moments(abs(volume), centroid + centre, covariance)


def box_moments(size: np.ndarray, centre: np.ndarray) -> Moments:
    """Return the moments of a box with the full extents `size` (m)."""
    return _stretched(size, centre, volume=1, across=1 / 12, along=1 / 12)


def cylinder_moments(size: np.ndarray, centre: np.ndarray) -> Moments:
    """Return the moments of a cylinder along z that fills a box of `size` (m)."""
    return _stretched(size, centre, volume=math.pi / 4, across=1 / 16, along=1 / 12)


def capsule_moments(size: np.ndarray, centre: np.ndarray, elongation: float) -> Moments:
    """Return the moments of a capsule along z that fills a box of `size` (m).

    `elongation` is its length in diameters, so 1 gives a ball.
    """
    # First for a diameter of 1, from the barrel and the two caps.
    length = elongation - 1
    barrel = math.pi / 4 * length
    caps = math.pi / 6
    volume = barrel + caps
    across = barrel / 16 + caps / 20
    along = barrel * length**2 / 12 + caps * (1 / 20 + 3 * length / 16 + length**2 / 4)
    return _stretched(size, centre, volume / elongation, across / volume, along / volume / elongation**2)


def _stretched(size: np.ndarray, centre: np.ndarray, volume: float, across: float, along: float) -> Moments:
    """Stretch a solid in the unit cube, given its volume and its variances across and along z."""
    covariance = np.diag(size**2 * (across, across, along))
    return Moments(volume * float(size.prod()), centre, covariance)


def _signed_volume(mesh: Mesh, corner_sums: np.ndarray, areas: np.ndarray) -> float | None:
    """Return the volume inside `mesh`, negative if it faces inward, or None if it is not closed.

    By the divergence theorem, a closed surface gives the same volume along every axis. Unlike counting
    edges, that test needs no welding of the vertices that files split at creases.
    """
    extent = np.ptp(mesh.bounds, axis=0)
    flux = corner_sums.T @ areas / 3
    volume = float(np.trace(flux) / 3)
    if mesh.is_flat or abs(volume) < _LEAST_VOLUME * extent.prod():
        return None
    uneven_flux = (flux / volume - np.eye(3)) * extent / extent[:, None]
    unbalanced_area = areas.sum(axis=0) * extent / volume
    leak = max(np.abs(uneven_flux).max(), np.abs(unbalanced_area).max())
    return None if leak > _LARGEST_LEAK else volume
