"""Which visible actor lies along a ray, or at a point. Everything is in the world, in ROS axes."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.events.rays import crossings
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.scene.drawings import is_visible
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations, single_rotation
from sim3d_actor.spatial.vectors import lengths

POINT_TOLERANCE = 0.1  # m; a viewer works out a clicked point from its depth buffer, so only roughly
_PADDING = np.array([[-1e-9], [1e-9]])  # m, so that a flat shape's box has an inside


class Pick(NamedTuple):
    """What has been picked, and where."""

    row: int
    point: np.ndarray


def pick_along(scene: Scene, origin: np.ndarray, direction: np.ndarray) -> Pick | None:
    """Return the nearest thing that the ray meets."""
    rows = _visible_rows(scene)
    position, quaternion, scale = scene.poses.at(rows)
    to_local = rotations.to_matrix(quaternion).transpose(0, 2, 1) / scale[:, :, None]
    origins = np.einsum("nij,nj->ni", to_local, origin - position)
    directions = to_local @ direction
    meets_box = _meets_boxes(scene.table.local_bounds[rows] + _PADDING, origins, directions)

    hits: list[tuple[float, int]] = []
    for index in np.flatnonzero(meets_box):
        row = int(rows[index])
        distances = _distances(scene.table.shape[row], origins[index], directions[index])
        hits += [(distance, row) for distance in distances]
    if not hits:
        return None
    distance, row = min(hits)
    return Pick(row, origin + distance * direction)


def pick_at(scene: Scene, point: np.ndarray) -> Pick | None:
    """Return the thing whose surface is nearest to `point`. Of two that are as near, the newer wins."""
    rows = _visible_rows(scene)
    low, high = scene.bounds(rows).transpose(1, 0, 2)
    is_near = ((low - POINT_TOLERANCE <= point) & (point <= high + POINT_TOLERANCE)).all(axis=1)
    ranked = [(_gap(scene, row, point), -scene.table.id[row], row) for row in rows[is_near].tolist()]
    if not ranked:
        return None
    gap, _, row = min(ranked)
    return Pick(row, point) if gap <= POINT_TOLERANCE else None


def _visible_rows(scene: Scene) -> np.ndarray:
    return np.flatnonzero(is_visible(scene) & (scene.table.transparency < 1))


def _meets_boxes(boxes: np.ndarray, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        to_planes = (boxes - origins[:, None]) / directions[:, None]
    entry = np.nanmax(to_planes.min(axis=1), axis=1)
    exit_ = np.nanmin(to_planes.max(axis=1), axis=1)
    return (entry <= exit_) & (exit_ > 0)


def _distances(shape: Shape, origin: np.ndarray, direction: np.ndarray) -> list[float]:
    """Return where a ray in the shape's own axes crosses its surface. A sphere counts as truly round."""
    if shape.kind != "sphere" or shape.options:
        return crossings(shape.mesh.vertices[shape.mesh.faces], origin, direction).tolist()
    radii = shape.bounds[1]
    origin = origin / radii
    direction = direction / radii
    roots = np.roots([direction @ direction, 2 * origin @ direction, origin @ origin - 1])
    return [float(root.real) for root in roots if root.imag == 0 and root.real > 0]


def _gap(scene: Scene, row: int, point: np.ndarray) -> float:
    """Return the distance from a point to a row's surface, to the micrometre."""
    from trimesh.triangles import closest_point

    poses = scene.poses
    local = (point - poses.position[row]) @ single_rotation.to_matrix(poses.quaternion[row])
    mesh = scene.table.shape[row].mesh
    nearest = closest_point(
        mesh.vertices[mesh.faces] * poses.scale[row], np.tile(local, (len(mesh.faces), 1))
    )
    return round(float(np.nanmin(lengths(nearest - local))), 6)
