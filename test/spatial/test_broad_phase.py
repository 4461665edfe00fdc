import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from sim3d_actor.spatial.broad_phase import intersecting_spheres


@given(st.integers(0, 10**6), st.booleans())
def test_the_broad_phase_finds_exactly_the_spheres_that_meet(seed, same):
    random = np.random.default_rng(seed)
    centres, radii = random.uniform(0, 40, (500, 3)), random.pareto(1.5, 500)
    a = np.arange(300)
    b = a if same else np.arange(300, 500)
    first, second = np.nonzero(cdist(centres[a], centres[b]) <= radii[a, None] + radii[b])
    expected = sorted(
        {tuple(sorted(pair)) for pair in zip(a[first], b[second], strict=True) if pair[0] != pair[1]}
    )
    assert sorted(map(tuple, np.sort(intersecting_spheres(centres, radii, a, b), axis=0).T)) == expected
