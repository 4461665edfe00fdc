"""The forces and torques that Gazebo is given for free bodies: the user's, damping, and one for tumbling."""

from collections.abc import Callable

import numpy as np

from sim3d_actor.gazebo.backend.components import Components
from sim3d_actor.gazebo.backend.messages import Wrench
from sim3d_actor.gazebo.backend.values import xyz
from sim3d_actor.gazebo.mirror.body_states import BodyStates
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.vectors import dots, lengths

_TOLERATED_GAIN = 1e-3  # of a tumbling body's energy in a second, up to which it is left to DART
_LEAST_SPIN = 0.3  # rad/s, about any axis; no body gains that much below it
_MOST_REFINEMENTS = 8  # of the spin at the end of an iteration
_SETTLED = 1e-5  # of the spin; a refinement that changes less is the last


class Wrenches:
    """Gazebo keeps a wrench for one iteration, so these are written before each."""

    def __init__(
        self,
        scene: Scene,
        components: Components,
        link_of: Callable[[Entity], int],
        read: Callable[[list[Entity]], BodyStates],
    ) -> None:
        """`read` tells how bodies move in physics at this moment."""
        self._scene = scene
        self._components = components
        self._link_of = link_of
        self._read = read
        self._steady: dict[int, bytes] = {}  # by link
        self._varying: list[Entity] = []  # bodies whose wrench depends on how they move
        self._values = scene.table.records[:0]  # theirs, as the step began

    def begin_step(self, rows: np.ndarray, seconds: float) -> None:
        """Sort all bodies by what they need, for iterations of this length."""
        scene = self._scene
        table = scene.table
        varies = (table.linear_damping[rows] > 0) | (table.angular_damping[rows] > 0)
        varies |= self._would_gain_energy(rows, seconds)
        self._varying = scene.at(rows[varies])
        if self._varying:
            self._values = table.records[rows[varies]]

        loaded = rows[~varies & (table.force[rows].any(axis=1) | table.torque[rows].any(axis=1))]
        links = map(self._link_of, scene.at(loaded))
        self._steady = dict(zip(links, _serialized(table.force[loaded], table.torque[loaded]), strict=True))

    def forget(self, entity: Entity) -> None:
        """Leave out a body that is about to leave physics."""
        self._steady.pop(self._link_of(entity), None)
        if entity in self._varying:
            self._values = np.delete(self._values, self._varying.index(entity))
            self._varying.remove(entity)

    def before_physics(self, seconds: float) -> None:
        """Write them for an iteration of this length."""
        wrenches = self._steady
        if self._varying:
            links = map(self._link_of, self._varying)
            wrenches = wrenches | dict(zip(links, self._of_varying(seconds), strict=True))
        if wrenches:
            values = list(wrenches.values())
            self._components.write("ExternalWorldWrenchCmd", list(wrenches), values, urgent=False)

    def _would_gain_energy(self, rows: np.ndarray, seconds: float) -> np.ndarray:
        """DART holds the gyroscopic torque constant through an iteration, which always adds energy."""
        table = self._scene.table
        gains: np.ndarray = (abs(table.angular_velocity[rows]) > _LEAST_SPIN).any(axis=1)
        if gains.any():
            rows = rows[gains]
            inertia = table.assembly_inertia[rows]
            spin = rotations.rotate(rotations.inverse(table.quaternion[rows]), table.angular_velocity[rows])
            momentum = _times(inertia, spin)
            torque = np.cross(momentum, spin)
            gain = seconds * dots(torque, _times(np.linalg.inv(inertia), torque))
            gains[gains.copy()] = gain > _TOLERATED_GAIN * dots(momentum, spin)
        return gains

    def _of_varying(self, seconds: float) -> list[bytes]:
        values = self._values
        states = self._read(self._varying)
        turn = rotations.to_matrix(states.quaternion)
        spin = _times(turn.transpose(0, 2, 1), states.angular)
        # As a share of the velocity that is lost in one iteration, no damping can overshoot.
        linear_loss = -np.expm1(-values["linear_damping"] * seconds)[:, None]
        angular_loss = -np.expm1(-values["angular_damping"] * seconds)[:, None]
        impulse = -linear_loss * values["mass"][:, None] * states.linear

        inertia = values["assembly_inertia"]
        momentum = _times(inertia, spin)
        free_change = _tumbled(inertia, spin, seconds) - momentum
        missed_by_dart = free_change - np.cross(momentum, spin) * seconds
        angular_impulse = missed_by_dart - angular_loss * (_times(values["inertia"], spin) + free_change)
        force = values["force"] + impulse / seconds
        torque = values["torque"] + _times(turn, angular_impulse) / seconds
        return _serialized(np.nan_to_num(force), np.nan_to_num(torque))


def _tumbled(inertia: np.ndarray, spin: np.ndarray, seconds: float) -> np.ndarray:
    """Return the angular momentum, in a body's own axes, once it has turned freely for a short time."""
    inverse = np.linalg.inv(inertia)
    momentum = _times(inertia, spin)
    later = spin
    for _ in range(_MOST_REFINEMENTS):
        # The momentum stands still in the world, so the body sees it turn backwards.
        turned = rotations.rotate(rotations.from_rotation_vector((spin + later) * (-seconds / 2)), momentum)
        guess = later
        later = _times(inverse, turned)
        if (lengths(later - guess) <= _SETTLED * lengths(spin)).all():
            break
    # What has settled has the energy that it had. A spin too fast to settle must not gain any either.
    energy_ratio = dots(momentum, spin) / np.maximum(dots(turned, later), np.finfo(float).tiny)
    return np.asarray(turned * np.sqrt(energy_ratio)[:, None])


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.asarray((matrices @ vectors[:, :, None])[:, :, 0])


def _serialized(forces: np.ndarray, torques: np.ndarray) -> list[bytes]:
    pairs = zip(forces.tolist(), torques.tolist(), strict=True)
    return [Wrench(force=xyz(force), torque=xyz(torque)).SerializeToString() for force, torque in pairs]
