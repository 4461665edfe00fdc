"""Actors' poses and velocities, in the scenario or as an ego sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import numpy.typing as npt

from sim3d_actor.errors import Sim3dError
from sim3d_actor.spatial import rotations, single_rotation
from sim3d_actor.spatial.angles import wrapped_degrees
from sim3d_actor.spatial.vectors import Vector
from sim3d_actor.validation.numbers import numbers

_ZERO = (0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class ActorPose:
    """Where an actor is and how it moves, in ISO 8855 axes, with metres, seconds and degrees."""

    actor_id: int = 0
    position: np.ndarray | Vector = _ZERO
    velocity: np.ndarray | Vector = _ZERO
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0
    angular_velocity: np.ndarray | Vector = _ZERO
    class_id: int = 0
    name: str = ""


class HasPose(Protocol):
    """A driving actor."""

    @property
    def pose(self) -> ActorPose:
        """Its pose now."""


class Identity(NamedTuple):
    """Whose a pose is."""

    actor_id: int
    class_id: int
    name: str


class States(NamedTuple):
    """The numbers of many poses: one row each, in radians."""

    position: np.ndarray
    velocity: np.ndarray
    angles: np.ndarray
    angular_velocity: np.ndarray

    def as_poses(self, owners: Sequence[Identity | ActorPose]) -> list[ActorPose]:
        """Return a pose for each row, with the ids and the name of its owner."""
        angles = wrapped_degrees(np.degrees(self.angles).round(12) + 0.0).tolist()
        rows = zip(
            owners, self.position, self.velocity, angles, np.degrees(self.angular_velocity), strict=True
        )
        return [
            ActorPose(owner.actor_id, position, velocity, roll, pitch, yaw, spin, owner.class_id, owner.name)
            for owner, position, velocity, (roll, pitch, yaw), spin in rows
        ]


class EgoFrame:
    """An actor's own axes, which move and turn with it."""

    def __init__(self, ego: HasPose | ActorPose) -> None:
        self._ego = _states([_pose(ego)])
        self._quaternion = single_rotation.from_euler(self._ego.angles[0])
        self._axes = single_rotation.to_matrix(self._quaternion)

    def points(self, in_scenario: np.ndarray) -> np.ndarray:
        """Return points of the scenario in these axes."""
        return (in_scenario - self._ego.position) @ self._axes

    def from_scenario(self, states: States) -> States:
        """Return states as the ego sees them."""
        return States(
            self.points(states.position),
            (states.velocity - self._velocity_at(states.position)) @ self._axes,
            _turned(single_rotation.inverse(self._quaternion), states.angles),
            (states.angular_velocity - self._ego.angular_velocity) @ self._axes,
        )

    def to_scenario(self, states: States) -> States:
        """Undo `from_scenario`."""
        position = states.position @ self._axes.T + self._ego.position
        return States(
            position,
            states.velocity @ self._axes.T + self._velocity_at(position),
            _turned(self._quaternion, states.angles),
            states.angular_velocity @ self._axes.T + self._ego.angular_velocity,
        )

    def _velocity_at(self, position: np.ndarray) -> np.ndarray:
        return self._ego.velocity + np.cross(self._ego.angular_velocity, position - self._ego.position)


def targets_to_ego(poses: Iterable[ActorPose | HasPose], ego: HasPose | ActorPose) -> list[ActorPose]:
    """Return poses in the scenario as `ego` sees them. Velocities are relative to its turning axes."""
    listed = list(map(_pose, poses))
    return EgoFrame(ego).from_scenario(_states(listed)).as_poses(listed) if listed else []


def targets_to_scenario(poses: Iterable[ActorPose], ego: HasPose | ActorPose) -> list[ActorPose]:
    """Undo `targets_to_ego`."""
    listed = list(map(_pose, poses))
    return EgoFrame(ego).to_scenario(_states(listed)).as_poses(listed) if listed else []


def road_boundaries_to_ego(boundaries: Iterable[npt.ArrayLike], ego: HasPose | ActorPose) -> list[np.ndarray]:
    """Return lines in the scenario, N×3 each, in the axes of `ego`."""
    lines = [numbers("a boundary", line) for line in boundaries]
    if any(line.shape[1:] != (3,) for line in lines):
        raise Sim3dError("boundaries must be a list of N×3 arrays")
    return list(map(EgoFrame(ego).points, lines))


def _pose(given: object) -> ActorPose:
    pose = getattr(given, "pose", given)
    if not isinstance(pose, ActorPose):
        raise Sim3dError("a pose must be an ActorPose or a driving actor")
    return pose


def _states(poses: Sequence[ActorPose]) -> States:
    rows = [
        (each.position, each.velocity, (each.roll, each.pitch, each.yaw), each.angular_velocity)
        for each in poses
    ]
    values = numbers("a pose's vectors", rows)
    if values.shape[1:] != (4, 3):
        raise Sim3dError("a pose's vectors must have 3 numbers each")
    position, velocity, angles, angular_velocity = np.array(values).swapaxes(0, 1)
    return States(position, velocity, np.radians(angles), np.radians(angular_velocity))


def _turned(quaternion: npt.ArrayLike, angles: np.ndarray) -> np.ndarray:
    turns = np.tile(quaternion, (len(angles), 1))
    return rotations.to_euler(rotations.multiply(turns, rotations.from_euler(angles)))
