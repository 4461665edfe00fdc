"""The meshes that stand for a shape in collisions."""

import numpy as np

from sim3d_actor.geometry.convex_hull import SLAB_THICKNESS, convex_hull
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.spatial.vectors import unit

HULL_VERTICES = 130  # so at most 256 triangles
_MOST_VERTICES_FOR_EXACT_HULL = 20_000


def coarse_hull(mesh: Mesh) -> Mesh:
    """Return the convex hull, or one with at most `HULL_VERTICES` of its vertices and the same bounds."""
    if len(mesh.vertices) > _MOST_VERTICES_FOR_EXACT_HULL:
        points = mesh.used_vertices
        plane_normal = mesh.plane_normal
    elif len(mesh.hull.vertices) > HULL_VERTICES:
        points = mesh.hull.vertices
        plane_normal = None  # a hull is never flat
    else:
        return mesh.hull

    # Squeezed into a cube, a long or thin mesh has its outermost points spread evenly.
    extent = np.maximum(np.ptp(mesh.bounds, axis=0), SLAB_THICKNESS)
    squeezed = np.ascontiguousarray(((points - points[0]) / extent).T)
    count = HULL_VERTICES if plane_normal is None else HULL_VERTICES // 2  # a slab has each point twice
    outermost = [np.argmax(direction @ squeezed) for direction in _directions(count)]
    return Mesh(*convex_hull(points[np.unique(outermost)], plane_normal))


def thickened(mesh: Mesh) -> Mesh:
    """Return the two sides of a slab round a flat mesh, and any other mesh as it is."""
    if mesh.plane_normal is None:
        return mesh
    half_thickness = mesh.plane_normal * SLAB_THICKNESS / 2
    faces_down = mesh.area_vectors() @ half_thickness < 0
    upward_faces = np.where(faces_down[:, None], mesh.faces[:, ::-1], mesh.faces)
    top = Mesh(mesh.vertices + half_thickness, upward_faces)
    bottom = Mesh(mesh.vertices - half_thickness, upward_faces[:, ::-1])
    return Mesh.join([top, bottom])


def _directions(count: int) -> np.ndarray:
    """Return unit vectors: the six along the axes, then a Fibonacci spiral over the sphere."""
    places = np.arange(count - 6) + 0.5
    z = 1 - 2 * places / len(places)
    angle = places * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - z**2)
    spiral = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])
    return unit(np.vstack([np.eye(3), -np.eye(3), spiral]))
