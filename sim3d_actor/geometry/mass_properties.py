"""The inertia of bodies that are made of several shapes."""

import numpy as np

from sim3d_actor.scene import rotations
from sim3d_actor.scene.poses import Poses

_OF_AN_EMPTY_ACTOR = np.eye(3) / 10  # m², that of a ball 1 m across
# Times the distance from the centre of mass to the centroid. With less, DART's contact solver aborts.
_LEAST_GYRATION = 0.01


def inertia_per_kilogram(
    shapes: np.ndarray, poses: Poses, body_of_shape: np.ndarray, count: int
) -> np.ndarray:
    """Return each body's inertia (m², 3×3) about its centroid, with the same density throughout."""
    result = np.tile(_OF_AN_EMPTY_ACTOR, (count, 1, 1))
    if not len(shapes):
        return result
    properties = [shape.mass_properties(scale) for shape, scale in zip(shapes, poses.scale, strict=True)]
    volumes, centroids, inertias = map(np.array, zip(*properties, strict=True))
    turns = rotations.to_matrix(poses.quaternion)
    centroids = poses.position + rotations.rotate(poses.quaternion, centroids)
    shares = volumes / np.bincount(body_of_shape, volumes, count)[body_of_shape]
    centres = np.zeros((count, 3))
    np.add.at(centres, body_of_shape, shares[:, None] * centroids)
    arms = centroids - centres[body_of_shape]
    parallel_axes = (arms**2).sum(axis=1)[:, None, None] * np.eye(3) - arms[:, :, None] * arms[:, None, :]
    result[body_of_shape] = 0
    np.add.at(
        result,
        body_of_shape,
        shares[:, None, None] * (turns @ inertias @ turns.transpose(0, 2, 1) + parallel_axes),
    )
    lack = _LEAST_GYRATION**2 * (centres**2).sum(axis=1) - np.linalg.eigvalsh(result)[:, 0]
    return result + np.maximum(lack, 0)[:, None, None] * np.eye(3)
