"""Where a ray meets triangles."""

import numpy as np

from sim3d_actor.spatial.vectors import dots


def crossings(triangles: np.ndarray, origin: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Return each multiple of `direction`, above 0, at which the ray crosses one of n × 3 × 3 triangles."""
    a, b, c = (triangles - origin).transpose(1, 0, 2)
    # The ray passes through a triangle if it lies on the same side of all three edges.
    sides = np.array([np.cross(b, c) @ direction, np.cross(c, a) @ direction, np.cross(a, b) @ direction])
    total = sides.sum(axis=0)
    is_crossed = ((sides >= 0).all(axis=0) | (sides <= 0).all(axis=0)) & (total != 0)
    volumes = dots(a[is_crossed], np.cross(b[is_crossed], c[is_crossed]))
    distances = volumes / total[is_crossed]
    return distances[distances > 0]
