"""The inertia of bodies that are made of several shapes."""

import numpy as np

from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses

_OF_AN_EMPTY_BODY = np.eye(3) / 10  # m², that of a ball 1 m across
# Times the distance from the centre of mass to the centroid. With less, DART's contact solver aborts.
_LEAST_GYRATION = 0.01


def inertia_per_kilogram(
    shapes: np.ndarray, poses: Poses, body_of_shape: np.ndarray, count: int
) -> np.ndarray:
    """Return each body's inertia about its centroid (count × 3 × 3, m²), with one density throughout.

    Args:
        shapes: The `Shape`s of all bodies together.
        poses: Each shape's pose in its body's axes, from that body's centre of mass.
        body_of_shape: The index of the body that each shape belongs to.
        count: The number of bodies. One that has no shape gets the inertia of a ball.
    """
    result = np.tile(_OF_AN_EMPTY_BODY, (count, 1, 1))
    if not len(shapes):
        return result
    volumes, centroids, inertias = _in_body_axes(shapes, poses)

    body_volumes = np.bincount(body_of_shape, volumes, count)
    shares = volumes / body_volumes[body_of_shape]
    body_centroids = np.zeros((count, 3))
    np.add.at(body_centroids, body_of_shape, shares[:, None] * centroids)

    about_body = inertias + _of_point_masses(centroids - body_centroids[body_of_shape])
    result[body_of_shape] = 0
    np.add.at(result, body_of_shape, shares[:, None, None] * about_body)

    least_allowed = _LEAST_GYRATION**2 * (body_centroids**2).sum(axis=1)
    lack = np.maximum(least_allowed - np.linalg.eigvalsh(result)[:, 0], 0)
    return result + lack[:, None, None] * np.eye(3)


def _in_body_axes(shapes: np.ndarray, poses: Poses) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each shape's volume, its centroid, and its inertia per kilogram about that."""
    own = [shape.mass_properties(scale) for shape, scale in zip(shapes, poses.scale, strict=True)]
    volumes = np.array([properties.volume for properties in own])
    centroids = np.array([properties.centroid for properties in own])
    inertias = np.array([properties.inertia for properties in own])

    turns = rotations.to_matrix(poses.quaternion)
    centroids = poses.position + rotations.rotate(poses.quaternion, centroids)
    return volumes, centroids, turns @ inertias @ turns.transpose(0, 2, 1)


def _of_point_masses(arms: np.ndarray) -> np.ndarray:
    """Return the inertia of a kilogram at the end of each arm, which the parallel axis theorem adds."""
    squared_lengths = (arms**2).sum(axis=1)
    outer_products = arms[:, :, None] * arms[:, None, :]
    return squared_lengths[:, None, None] * np.eye(3) - outer_products
