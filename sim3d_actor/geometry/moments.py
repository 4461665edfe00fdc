"""What physics needs of a mesh: its distribution of mass and a quick collider."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.geometry.arrays import unit
from sim3d_actor.geometry.mesh import SLAB_THICKNESS, Mesh, convex_hull

HULL_VERTICES = 130  # so at most 256 triangles


class Moments(NamedTuple):
    """Of a uniform solid: volume (m³), centroid (m) and the covariance of its points (m²)."""

    volume: float
    centroid: np.ndarray
    covariance: np.ndarray


def enclosed_moments(mesh: Mesh) -> Moments | None:
    """Return the moments of the solid inside `mesh`, or None if it encloses none."""
    centre, extent = mesh.bounds.mean(axis=0), np.ptp(mesh.bounds, axis=0)
    corners = (mesh.vertices - centre)[mesh.faces.T]
    sums, areas = corners.sum(axis=0), mesh.area_vectors()
    # By the divergence theorem, a closed surface gives the same volume along every axis.
    # Unlike counting edges, this needs no welding of the vertices that files split at creases.
    flux = sums.T @ areas / 3
    volume = np.trace(flux) / 3
    if mesh.is_flat or abs(volume) < 1e-9 * extent.prod():
        return None
    leaks = (flux / volume - np.eye(3)) * extent / extent[:, None], areas.sum(axis=0) * extent / volume
    if max(np.abs(leak).max() for leak in leaks) > 1e-4:
        return None
    shares = np.einsum("ij,ij->i", sums, areas) / (9 * volume)  # of each face's tetrahedron with the centre
    centroid = shares @ sums / 4
    second = sum((points.T * shares) @ points for points in (*corners, sums)) / 20
    covariance = second - np.outer(centroid, centroid)
    if np.linalg.eigvalsh(covariance)[0] <= 0:
        return None
    return Moments(abs(float(volume)), centroid + centre, covariance)


def coarse_hull(mesh: Mesh) -> Mesh:
    """Return the convex hull, or one with few of its vertices and the same bounds."""
    if len(mesh.vertices) <= 20_000:
        mesh_hull = mesh.hull
        if len(mesh_hull.vertices) <= HULL_VERTICES:
            return mesh_hull
        points, plane_normal = mesh_hull.vertices, None
    else:
        points, plane_normal = mesh.used_vertices, mesh.plane_normal
    extent = np.maximum(np.ptp(mesh.bounds, axis=0), SLAB_THICKNESS)
    rounded = np.ascontiguousarray(((points - points[0]) / extent).T)
    count = HULL_VERTICES if plane_normal is None else HULL_VERTICES // 2
    outermost = np.unique([np.argmax(direction @ rounded) for direction in _directions(count)])
    return convex_hull(points[outermost], plane_normal)


def thickened(mesh: Mesh) -> Mesh:
    """Return the two sides of a slab round a flat mesh, and any other mesh as it is."""
    if mesh.plane_normal is None:
        return mesh
    half = mesh.plane_normal * SLAB_THICKNESS / 2
    upward = np.where((mesh.area_vectors() @ half < 0)[:, None], mesh.faces[:, ::-1], mesh.faces)
    return Mesh.join([Mesh(mesh.vertices + half, upward), Mesh(mesh.vertices - half, upward[:, ::-1])])


def _directions(count: int) -> np.ndarray:
    """The six along the axes, then a Fibonacci spiral over the sphere."""
    steps = np.arange(count - 6) + 0.5
    z, angle = 1 - 2 * steps / len(steps), steps * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - z**2)
    spiral = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])
    return unit(np.vstack([np.eye(3), -np.eye(3), spiral]))
