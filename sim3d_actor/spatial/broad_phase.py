"""Which spheres are near which: the broad phase of collider culling and of overlap events."""

import numpy as np

from sim3d_actor.scene.rotations import lengths

_FEW_PAIRS = 20_000  # below this, trying every pair beats building trees


def touching_spheres(centres: np.ndarray, radii: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the pairs (2×n) of an index from `a` and one from `b` whose spheres meet.

    If `a is b`, each pair comes once and no sphere meets itself.
    """
    return _meeting(centres, radii, _candidates(centres, radii, a, b))


class Neighbours:
    """`touching_spheres` at every step. It searches with a margin, and again only when that is used up."""

    def __init__(self, searches: list[tuple[np.ndarray, np.ndarray]]) -> None:
        self._searches = searches
        self._searched: tuple[np.ndarray, np.ndarray] | None = None

    def touching(self, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
        if self._searched is None or (lengths(centres - self._searched[0]) + radii > self._searched[1]).any():
            self._searched = centres, radii + np.median(radii) / 2
            self._pairs = np.concatenate(
                [touching_spheres(*self._searched, *sides) for sides in self._searches], 1
            )
        return _meeting(centres, radii, self._pairs)


def _meeting(centres: np.ndarray, radii: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    first, second = pairs
    meet = lengths(centres.take(first, 0) - centres.take(second, 0)) <= radii[first] + radii[second]
    return pairs.compress(meet, axis=1)


def _candidates(centres: np.ndarray, radii: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if len(a) * len(b) <= _FEW_PAIRS or min(len(a), len(b)) <= 4:
        pairs = np.array([a.repeat(len(b)), np.tile(b, len(a))])
        return pairs[:, pairs[0] < pairs[1]] if a is b else pairs

    # A tree is searched with one radius, so a few large spheres, such as the ground's, go apart.
    same = a is b
    if radii[b].max() > radii[a].max():
        return _candidates(centres, radii, b, a)[::-1]
    if (large := radii[a] > 2 * np.median(radii[a])).any():
        small, rest = a[~large], a[large]
        groups = [(small, small), (rest, small), (rest, rest)] if same else [(small, b), (rest, b)]
        return np.concatenate([_candidates(centres, radii, *group) for group in groups], axis=1)

    from scipy.spatial import KDTree

    reach = radii[a].max() + radii[b].max()
    tree = KDTree(centres[a], balanced_tree=False, compact_nodes=False)
    if same:
        return a[tree.query_pairs(reach, output_type="ndarray").T]
    other = KDTree(centres[b], balanced_tree=False, compact_nodes=False)
    found = tree.sparse_distance_matrix(other, reach, output_type="ndarray")
    return np.array([a[found["i"]], b[found["j"]]])
