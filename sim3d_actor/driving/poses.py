"""Actors' poses and velocities, in the scenario or as an ego sees them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene import placement
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.angles import wrapped_degrees
from sim3d_actor.validation.numbers import numbers

if TYPE_CHECKING:
    from sim3d_actor.driving.actor import DrivingActor


@dataclass(frozen=True, eq=False)
class ActorPose:
    """In ISO 8855 axes, with metres, seconds and degrees."""

    actor_id: int = 0
    position: Any = (0.0, 0.0, 0.0)
    velocity: Any = (0.0, 0.0, 0.0)
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0
    angular_velocity: Any = (0.0, 0.0, 0.0)
    class_id: int = 0
    name: str = ""


class States(NamedTuple):
    """One row per actor, in radians."""

    position: np.ndarray
    velocity: np.ndarray
    angles: np.ndarray
    angular_velocity: np.ndarray

    @staticmethod
    def of_actors(actors: Sequence[DrivingActor]) -> States:
        scene = actors[0]._locate()[0]
        rows, table = scene.rows_of(actors), scene.table
        angles = placement.local_angles(scene, rows)
        if (carried := table["parent"][rows] >= 0).any():
            angles[carried] = rotations.to_euler(scene.poses.quaternion[rows[carried]])
        return States(
            scene.poses.position[rows],
            table["linear_velocity"][rows],
            angles,
            table["angular_velocity"][rows],
        )

    @staticmethod
    def of_poses(poses: Sequence[Any]) -> States:
        """Read anything that has an `ActorPose`'s fields."""
        try:
            rows = [(p.position, p.velocity, (p.roll, p.pitch, p.yaw), p.angular_velocity) for p in poses]
        except AttributeError:
            raise Sim3dError("a pose must be an ActorPose or a driving actor") from None
        if (values := numbers("a pose's vectors", rows)).shape[1:] != (4, 3):
            raise Sim3dError("a pose's vectors must have 3 numbers each")
        position, velocity, angles, angular_velocity = np.array(values).swapaxes(0, 1)
        return States(position, velocity, np.radians(angles), np.radians(angular_velocity))

    def as_poses(self, owners: Sequence[Any]) -> list[ActorPose]:
        """`owners` gives each row's ids and name."""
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

    def __init__(self, ego: DrivingActor | ActorPose) -> None:
        self._ego = States.of_poses([getattr(ego, "pose", ego)])
        self._quaternion = rotations.from_euler(self._ego.angles)
        self._axes = rotations.to_matrix(self._quaternion)[0]

    def points(self, in_scenario: np.ndarray) -> np.ndarray:
        return (in_scenario - self._ego.position) @ self._axes

    def from_scenario(self, states: States) -> States:
        return States(
            self.points(states.position),
            (states.velocity - self._velocity_at(states.position)) @ self._axes,
            _turned(rotations.inverse(self._quaternion), states.angles),
            (states.angular_velocity - self._ego.angular_velocity) @ self._axes,
        )

    def to_scenario(self, states: States) -> States:
        position = states.position @ self._axes.T + self._ego.position
        return States(
            position,
            states.velocity @ self._axes.T + self._velocity_at(position),
            _turned(self._quaternion, states.angles),
            states.angular_velocity @ self._axes.T + self._ego.angular_velocity,
        )

    def _velocity_at(self, position: np.ndarray) -> np.ndarray:
        return self._ego.velocity + np.cross(self._ego.angular_velocity, position - self._ego.position)


def _turned(quaternion: np.ndarray, angles: np.ndarray) -> np.ndarray:
    return rotations.to_euler(
        rotations.multiply(quaternion.repeat(len(angles), 0), rotations.from_euler(angles))
    )


def poses_of(actors: Sequence[DrivingActor]) -> list[ActorPose]:
    return States.of_actors(actors).as_poses(actors) if actors else []


def targets_to_ego(poses: Iterable[ActorPose], ego: DrivingActor | ActorPose) -> list[ActorPose]:
    """Return poses in the scenario as `ego` sees them. Velocities are relative to its turning axes."""
    poses = list(poses)
    return EgoFrame(ego).from_scenario(States.of_poses(poses)).as_poses(poses) if poses else []


def targets_to_scenario(poses: Iterable[ActorPose], ego: DrivingActor | ActorPose) -> list[ActorPose]:
    """Undo `targets_to_ego`."""
    poses = list(poses)
    return EgoFrame(ego).to_scenario(States.of_poses(poses)).as_poses(poses) if poses else []


def road_boundaries_to_ego(boundaries: Iterable[Any], ego: DrivingActor | ActorPose) -> list[np.ndarray]:
    """Return lines in the scenario, N×3 each, in the axes of `ego`."""
    lines = [numbers("a boundary", line) for line in boundaries]
    if any(line.shape[1:] != (3,) for line in lines):
        raise Sim3dError("boundaries must be a list of N×3 arrays")
    return list(map(EgoFrame(ego).points, lines))
