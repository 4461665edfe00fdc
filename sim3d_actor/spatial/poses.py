"""Arrays of poses with scale, and how they pass down a tree."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene import rotations


class Poses(NamedTuple):
    """One row each, in ROS axes. Scale acts along an actor's own axes, so nothing is ever sheared."""

    position: np.ndarray
    quaternion: np.ndarray
    scale: np.ndarray

    def at(self, rows: np.ndarray) -> "Poses":
        return Poses(self.position.take(rows, 0), self.quaternion.take(rows, 0), self.scale.take(rows, 0))

    def placed_in(self, frame: "Poses") -> "Poses":
        """Return these poses, which are relative to `frame`, in the frame that `frame` is given in."""
        return Poses(
            frame.position + rotations.rotate(frame.quaternion, frame.scale * self.position),
            rotations.multiply(frame.quaternion, self.quaternion),
            frame.scale * self.scale,
        )

    def seen_from(self, frame: "Poses") -> "Poses":
        """Undo `placed_in`."""
        back = rotations.inverse(frame.quaternion)
        return Poses(
            rotations.rotate(back, self.position - frame.position) / frame.scale,
            rotations.multiply(back, self.quaternion),
            self.scale / frame.scale,
        )


class Forest:
    """Accumulates values from the roots down, in log₂(depth) array passes, by pointer jumping."""

    def __init__(self, parents: np.ndarray) -> None:
        """`parents` holds each row's parent row, or -1."""
        self.passes: list[tuple[np.ndarray, np.ndarray]] = []
        ancestors = parents.copy()
        while len(rows := np.flatnonzero(ancestors >= 0)):
            self.passes.append((rows, ancestors[rows]))
            ancestors[rows] = ancestors[ancestors[rows]]

    def accumulate(
        self, values: np.ndarray, combine: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Fold `values` in place along each path from a root, as `combine(ancestor, row)`."""
        for rows, ancestors in self.passes:
            values[rows] = combine(values.take(ancestors, axis=0), values.take(rows, axis=0))
        return values

    def world_poses(self, position: np.ndarray, quaternion: np.ndarray, world_scale: np.ndarray) -> Poses:
        position, quaternion = position.copy(), self.accumulate(quaternion.copy(), rotations.multiply)
        if self.passes:
            rows, parents = self.passes[0]
            offsets = world_scale.take(parents, axis=0) * position.take(rows, axis=0)
            position[rows] = rotations.rotate(quaternion.take(parents, axis=0), offsets)
        return Poses(self.accumulate(position, np.add), quaternion, world_scale)


def check_world_scale(scale: np.ndarray) -> None:
    """Unchecked, scales that multiply down a tree would reach infinity or 0, and poses NaN."""
    low, high = 1 / limits.WORLD_SCALE, limits.WORLD_SCALE
    if not (low <= scale.min() and scale.max() <= high):
        raise Sim3dError(f"the scales down a tree must multiply to between {low:g} and {high:g}")


def world_bounds(poses: Poses, local_bounds: np.ndarray) -> np.ndarray:
    """Return the world-axis boxes (n×2×3) around boxes that are given in each pose's own axes."""
    matrix = rotations.to_matrix(poses.quaternion)
    low, high = local_bounds[:, 0] * poses.scale, local_bounds[:, 1] * poses.scale
    centre = poses.position + np.einsum("nij,nj->ni", matrix, (low + high) / 2)
    half = np.einsum("nij,nj->ni", abs(matrix), (high - low) / 2)
    return np.stack([centre - half, centre + half], axis=1)
