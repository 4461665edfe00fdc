"""Overlap tracking without Gazebo, against brute force."""

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import empty_scene, put
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from sim3d_actor import Actor
from sim3d_actor.events.overlaps import OverlapTracker
from sim3d_actor.events.separating_axes import separation
from sim3d_actor.scene.motion import Motion, Sweep
from sim3d_actor.spatial.poses import Poses

seeds = st.integers(0, 10**6)


def shared_depth(boxes):
    """Return how far inside all these (position, rotation, half size) boxes one point can be."""
    normals = np.concatenate([sign * turn.as_matrix().T for _, turn, _ in boxes for sign in (1, -1)])
    offsets = [sign * turn.as_matrix().T @ at + half for at, turn, half in boxes for sign in (1, -1)]
    found = linprog(
        [0, 0, 0, -1], np.column_stack([normals, np.ones(12)]), np.concatenate(offsets), bounds=(None, None)
    )
    return found.x[3]


@settings(max_examples=30)
@given(seeds)
def test_boxes_that_are_called_apart_never_share_a_point(seed):
    random = np.random.default_rng(seed)
    start = Poses(
        random.uniform(-1, 1, (2, 3)), Rotation.random(2, random_state=random).as_quat(), np.ones((2, 3))
    )
    sweep, half = Sweep(start, *random.normal(0, 0.6, (2, 2, 3))), random.uniform(0.05, 1, (2, 3))
    [apart], [depth] = separation(sweep, sweep.after(1).quaternion, np.stack([-half, half], axis=1), 1)
    poses = map(sweep.after, np.linspace(0, 1, 9))
    depths = [
        shared_depth(list(zip(p.position, Rotation.from_quat(p.quaternion), half, strict=True)))
        for p in poses
    ]
    assert (depth > 0) == (depths[0] > 0)
    assert not apart or max(depths) < 1e-5


@settings(max_examples=4)
@given(seeds)
def test_after_each_step_the_open_overlaps_are_those_of_the_true_shapes(seed):
    random, scene = np.random.default_rng(seed), empty_scene()
    motion = Motion(scene, 0.02)
    tracker, halves, open_pairs = OverlapTracker(scene, motion), random.uniform(0.2, 0.8, (6, 3)), set()
    actors = [
        Actor(collisions=False, overlap_event_enabled=True).create_shape("box", 2 * half) for half in halves
    ]
    for actor in actors:
        put(scene, actor)
        actor.set(
            translation=random.uniform(-1, 1, 3),
            linear_velocity=random.normal(0, 3, 3),
            angular_velocity=random.normal(0, 4, 3),
        )
    for step in range(12):
        actors[step % 6].translation = random.uniform(-1, 1, 3)
        motion.begin()
        for encounter in tracker.track(step * 0.02, {}).overlaps:
            pair = encounter.first.handle, encounter.second.handle
            assert (pair in open_pairs) != encounter.began
            open_pairs ^= {pair}
        boxes = {
            a: (a.translation, Rotation.from_euler("xyz", np.array(a.rotation)), h)
            for a, h in zip(actors, halves, strict=True)
        }
        assert open_pairs == {
            pair
            for pair in itertools.combinations(actors, 2)
            if shared_depth([boxes[a] for a in pair]) > 1e-5
        }
