"""How far actors reach from their origins, and so how far a turn moves their furthest corners."""

import numpy as np

from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial.vectors import lengths

_LEAST_ARM = 0.01  # m, so that an actor with no shape is seen to turn


def reach(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return the radius around each origin that holds the actor's own shape."""
    bounds = scene.table.local_bounds[rows]
    furthest_corner = np.maximum(-bounds[:, 0], bounds[:, 1])
    return lengths(furthest_corner * scene.world_scale[rows])


class Extents:
    """Measures moves of whole branches. It looks at them anew whenever the tree or a size changes."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._sizes_version = -1
        self._arms = np.zeros(0)

    def travel(self, rows: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """Return the most metres that a point moves, given each row's translation and rotation vector."""
        scene = self._scene
        translation = shifts[:, :3]
        if not scene.forest.is_flat:
            translation = translation * scene.world_scale[rows] / scene.table.scale[rows]
        travel = lengths(translation)
        turn = lengths(shifts[:, 3:])
        if np.count_nonzero(turn):
            self._refresh()
            travel += turn * self._arms[rows]
        return travel

    def _refresh(self) -> None:
        scene = self._scene
        if self._sizes_version == scene.sizes_version:
            return
        self._sizes_version = scene.sizes_version
        table = scene.table
        self._arms = np.maximum(reach(scene, np.arange(len(table))), _LEAST_ARM)
        carried = np.flatnonzero((table.parent >= 0) & ~table.is_free)
        for depth in np.unique(table.depth[carried])[::-1]:
            rows = carried[table.depth[carried] == depth]
            parents = table.parent[rows]
            arm = lengths(table.position[rows] * scene.world_scale[parents])
            np.maximum.at(self._arms, parents, arm + self._arms[rows])
