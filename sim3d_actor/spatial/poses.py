"""Arrays of poses with scale, and how they pass down a tree."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.spatial import rotations


class Poses(NamedTuple):
    """Where things are within a frame, one row each, in ROS axes.

    Attributes:
        position: n × 3, in metres.
        quaternion: n × 4, as (x, y, z, w).
        scale: n × 3. It acts along a thing's own axes, so nothing is ever sheared.
    """

    position: np.ndarray
    quaternion: np.ndarray
    scale: np.ndarray

    def at(self, rows: np.ndarray) -> "Poses":
        """Return a copy of the rows with these indices."""
        return Poses(self.position.take(rows, 0), self.quaternion.take(rows, 0), self.scale.take(rows, 0))

    def placed_in(self, frame: "Poses") -> "Poses":
        """Return these poses, which are relative to `frame`, in the frame that `frame` is given in."""
        offset = rotations.rotate(frame.quaternion, frame.scale * self.position)
        return Poses(
            frame.position + offset,
            rotations.multiply(frame.quaternion, self.quaternion),
            frame.scale * self.scale,
        )

    def seen_from(self, frame: "Poses") -> "Poses":
        """Return these poses relative to `frame`, which is given in the same frame as they are."""
        back = rotations.inverse(frame.quaternion)
        offset = rotations.rotate(back, self.position - frame.position)
        return Poses(
            offset / frame.scale,
            rotations.multiply(back, self.quaternion),
            self.scale / frame.scale,
        )


class Forest:
    """Trees of rows, along which values accumulate from the roots down.

    It works by pointer jumping: each pass over the arrays doubles the number of ancestors that a row
    has taken in, so a tree takes log₂(depth) passes.
    """

    def __init__(self, parents: np.ndarray) -> None:
        """`parents` holds each row's parent row, or -1 for a root."""
        # Each pass has the rows that are not done yet, and the ancestor that each takes in.
        self._passes: list[tuple[np.ndarray, np.ndarray]] = []
        ancestors = parents.copy()
        rows = np.flatnonzero(ancestors >= 0)
        while len(rows):
            reached = ancestors[rows]
            self._passes.append((rows, reached))
            ancestors[rows] = ancestors[reached]
            rows = np.flatnonzero(ancestors >= 0)

    @property
    def is_flat(self) -> bool:
        """Whether every row is a root."""
        return not self._passes

    def accumulate(
        self, values: np.ndarray, combine: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Fold `values` in place along each path from a root, and return them.

        `combine(of_ancestors, of_rows)` must be associative.
        """
        for rows, ancestors in self._passes:
            values[rows] = combine(values.take(ancestors, axis=0), values.take(rows, axis=0))
        return values

    def world_poses(self, position: np.ndarray, quaternion: np.ndarray, world_scale: np.ndarray) -> Poses:
        """Return poses in the world, given each row's within its parent and its accumulated scale."""
        world_quaternion = self.accumulate(quaternion.copy(), rotations.multiply)

        # Once every offset from a parent is in the world's axes, positions are plain sums.
        offsets = position.copy()
        if self._passes:
            rows, parents = self._passes[0]
            scaled = world_scale.take(parents, axis=0) * position.take(rows, axis=0)
            offsets[rows] = rotations.rotate(world_quaternion.take(parents, axis=0), scaled)
        return Poses(self.accumulate(offsets, np.add), world_quaternion, world_scale)


def check_world_scale(scale: np.ndarray) -> None:
    """Refuse accumulated scales past the limit, before they reach infinity or 0 and make poses NaN."""
    low = 1 / limits.WORLD_SCALE
    high = limits.WORLD_SCALE
    if not (low <= scale.min() and scale.max() <= high):
        raise Sim3dError(f"the scales down a tree must multiply to between {low:g} and {high:g}")


def world_bounds(poses: Poses, local_bounds: np.ndarray) -> np.ndarray:
    """Return the boxes along the world's axes around boxes that are given in each pose's own axes.

    Both are n × 2 × 3: the lowest and the highest corner, in metres.
    """
    matrix = rotations.to_matrix(poses.quaternion)
    low = local_bounds[:, 0] * poses.scale
    high = local_bounds[:, 1] * poses.scale
    centre = poses.position + np.einsum("nij,nj->ni", matrix, (low + high) / 2)
    half_size = np.einsum("nij,nj->ni", abs(matrix), (high - low) / 2)
    return np.stack([centre - half_size, centre + half_size], axis=1)
