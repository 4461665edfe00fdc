"""Which visible actor lies along a ray, or at a point. Everything is in the world, in ROS axes."""

import numpy as np

from sim3d_actor.events.rays import crossings
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.scene.looks import is_visible
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations

POINT_TOLERANCE = 0.1  # m; a viewer works out a clicked point from its depth buffer, so only roughly


def pick_along(scene: Scene, origin: np.ndarray, direction: np.ndarray) -> tuple[int, np.ndarray] | None:
    """Return the row of the nearest thing that the ray meets, and where."""
    rows = _visible_rows(scene)
    position, quaternion, scale = scene.poses.at(rows)
    to_local = rotations.to_matrix(quaternion).transpose(0, 2, 1) / scale[:, :, None]
    origins, directions = np.einsum("nij,nj->ni", to_local, origin - position), to_local @ direction
    with np.errstate(divide="ignore", invalid="ignore"):
        slabs = (scene.table["local_bounds"][rows] + [[-1e-9], [1e-9]] - origins[:, None]) / directions[
            :, None
        ]
    enter, leave = np.nanmax(slabs.min(axis=1), axis=1), np.nanmin(slabs.max(axis=1), axis=1)
    hits = [
        (distance, int(rows[index]))
        for index in np.flatnonzero((enter <= leave) & (leave > 0))
        for distance in _distances(scene.table["shape"][rows[index]], origins[index], directions[index])
    ]
    return (min(hits)[1], origin + min(hits)[0] * direction) if hits else None


def pick_at(scene: Scene, point: np.ndarray) -> tuple[int, np.ndarray] | None:
    """Return the row of the thing whose surface is nearest to `point`, and the point."""
    from trimesh.triangles import closest_point

    rows = _visible_rows(scene)
    low, high = scene.bounds(rows).transpose(1, 0, 2)
    gaps = []
    for row in rows[
        ((low - POINT_TOLERANCE <= point) & (point <= high + POINT_TOLERANCE)).all(axis=1)
    ].tolist():
        position, quaternion, scale = scene.poses.at(np.array([row]))
        local = rotations.rotate(rotations.inverse(quaternion), point - position)
        mesh = scene.table["shape"][row].mesh
        nearest = closest_point(mesh.vertices[mesh.faces] * scale, local.repeat(len(mesh.faces), axis=0))
        gaps.append((round(np.nanmin(rotations.lengths(nearest - local)), 6), -scene.table["id"][row], row))
    return (min(gaps)[2], point) if gaps and min(gaps)[0] <= POINT_TOLERANCE else None


def _visible_rows(scene: Scene) -> np.ndarray:
    return np.flatnonzero(is_visible(scene) & (scene.table["transparency"] < 1))


def _distances(shape: Shape, origin: np.ndarray, direction: np.ndarray) -> list[float]:
    if shape.kind != "sphere" or shape.options:
        return crossings(shape.mesh.vertices[shape.mesh.faces], origin, direction).tolist()
    origin, direction = origin / shape.bounds[1], direction / shape.bounds[1]  # now it is the unit sphere
    roots = np.roots([direction @ direction, 2 * origin @ direction, origin @ origin - 1])
    return [float(root.real) for root in roots if root.imag == 0 and root.real > 0]
