"""Which spheres are near which: the broad phase of collider culling and of overlap events.

Spheres are the rows of `centres` (n × 3) and `radii` (n), in metres and in one frame.
Pairs are the columns of a 2 × m array of such rows.
"""

import numpy as np

from sim3d_actor.spatial.vectors import lengths

# Up to either of these, trying every pair beats building trees.
_FEW_PAIRS = 20_000
_FEW_SPHERES = 4


def intersecting_spheres(
    centres: np.ndarray, radii: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Return the pairs of a row from `first` and a row from `second` whose spheres share a point.

    If `first is second`, each pair comes once and no sphere is paired with itself.
    """
    candidates = _candidates(centres, radii, first, second)
    return _intersecting(centres, radii, candidates)


class Neighbours:
    """`intersecting_spheres` for spheres that move a little at every step.

    It searches with a margin round each sphere, and again only when one has left its margin.
    """

    def __init__(self, searches: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """Each of `searches` is the `first` and the `second` of `intersecting_spheres`."""
        self._searches = searches
        self._searched_centres = np.empty((0, 3))
        self._searched_radii = np.empty(0)
        self._candidates: np.ndarray | None = None

    def intersecting(self, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """Return the pairs of all searches. `centres` is kept, so it must not be changed afterwards."""
        if self._candidates is None or self._has_left_margin(centres, radii):
            self._candidates = self._search(centres, radii)
        return _intersecting(centres, radii, self._candidates)

    def _has_left_margin(self, centres: np.ndarray, radii: np.ndarray) -> bool:
        reach = lengths(centres - self._searched_centres) + radii
        return bool((reach > self._searched_radii).any())

    def _search(self, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
        widened = radii + np.median(radii) / 2
        self._searched_centres = centres
        self._searched_radii = widened
        found = [intersecting_spheres(centres, widened, first, second) for first, second in self._searches]
        return np.concatenate(found, axis=1)


def _intersecting(centres: np.ndarray, radii: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    first, second = pairs
    distances = lengths(centres.take(first, axis=0) - centres.take(second, axis=0))
    return pairs.compress(distances <= radii[first] + radii[second], axis=1)


def _candidates(centres: np.ndarray, radii: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return pairs among which are all that intersect."""
    if len(first) * len(second) <= _FEW_PAIRS or min(len(first), len(second)) <= _FEW_SPHERES:
        return _all_pairs(first, second)
    if radii[second].max() > radii[first].max():
        return _candidates(centres, radii, second, first)[::-1]

    # A tree is searched with one radius, so a few large spheres, such as the ground's, go apart.
    is_large = radii[first] > 2 * np.median(radii[first])
    if not is_large.any():
        return _pairs_in_reach(centres, radii, first, second)
    small = first[~is_large]
    large = first[is_large]
    if first is second:
        searches = [(small, small), (large, small), (large, large)]
    else:
        searches = [(small, second), (large, second)]
    found = [_candidates(centres, radii, *search) for search in searches]
    return np.concatenate(found, axis=1)


def _all_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    pairs = np.array([first.repeat(len(second)), np.tile(second, len(first))])
    if first is second:
        return pairs[:, pairs[0] < pairs[1]]
    return pairs


def _pairs_in_reach(
    centres: np.ndarray, radii: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Return the pairs that would intersect if every sphere were as large as the largest on its side."""
    from scipy.spatial import KDTree

    reach = radii[first].max() + radii[second].max()
    # A tree serves one search, so it is built the quick way.
    tree = KDTree(centres[first], balanced_tree=False, compact_nodes=False)
    if first is second:
        return first[tree.query_pairs(reach, output_type="ndarray").T]
    other = KDTree(centres[second], balanced_tree=False, compact_nodes=False)
    found = tree.sparse_distance_matrix(other, reach, output_type="ndarray")
    return np.array([first[found["i"]], second[found["j"]]])
