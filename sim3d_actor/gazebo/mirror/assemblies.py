"""Free bodies that are welded together, taken as the one rigid body that they are."""

import numpy as np

from sim3d_actor.gazebo.mirror.body_states import BodyStates
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations


def join(scene: Scene, rows: np.ndarray, states: BodyStates, places: list[int], collides: bool) -> None:
    """Give the first of the bodies, which holds the rest, the inertia of all.

    Args:
        scene: Where they are.
        rows: The bodies.
        states: Those of some bodies, among which these are at `places`.
        places: One for each row.
        collides: Whether they have moved apart until now. The first then gets, here and in the scene, the
            velocities that keep the momentum of all.
    """
    table = scene.table
    own = states.at(np.array(places))
    mass = table.mass[rows]
    turns = rotations.to_matrix(own.quaternion)
    inertias = turns @ table.inertia[rows] @ turns.transpose(0, 2, 1)
    arms = own.centre - mass @ own.centre / mass.sum()
    second_moment = (arms.T * mass) @ arms
    inertia = inertias.sum(axis=0) + second_moment.trace() * np.eye(3) - second_moment
    table.assembly_inertia[rows[0]] = turns[0].T @ inertia @ turns[0]
    if collides:
        momentum = np.einsum("nij,nj->i", inertias, own.angular) + mass @ np.cross(arms, own.linear)
        spin = np.linalg.solve(inertia, momentum)
        states.angular[places[0]] = spin
        states.linear[places[0]] = mass @ own.linear / mass.sum() + np.cross(spin, arms[0])
        states.at(np.array(places[:1])).store(scene, rows[:1])
