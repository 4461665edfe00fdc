"""The smallest convex polyhedron around some points."""

import numpy as np

from sim3d_actor.spatial.vectors import dots

SLAB_THICKNESS = 1e-3  # m, of the solid that stands in for a flat mesh


def convex_hull(points: np.ndarray, plane_normal: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and the outward faces of the hull of `points` (N × 3, m).

    If the points lie in a plane, its unit normal must be given, and thickens them to a slab.
    """
    from scipy.spatial import ConvexHull, QhullError

    if plane_normal is not None:
        half_thickness = plane_normal * SLAB_THICKNESS / 2
        points = np.vstack([points + half_thickness, points - half_thickness])
    try:
        hull = ConvexHull(points - points[0])
    except QhullError:  # a sliver; joggling the points always gives an answer
        hull = ConvexHull(points - points[0], qhull_options="QJ")

    # Qhull winds its triangles either way, but its planes face outward.
    first, second, third = points[hull.simplices.T]
    is_inward = dots(np.cross(second - first, third - first), hull.equations[:, :3]) < 0
    faces = np.where(is_inward[:, None], hull.simplices[:, ::-1], hull.simplices)
    used, renumbered = np.unique(faces, return_inverse=True)
    return points[used], renumbered.reshape(-1, 3)
