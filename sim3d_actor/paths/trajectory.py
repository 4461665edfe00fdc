"""Motion through waypoints."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.driving import checks, pieces, timing
from sim3d_actor.driving.path import Path
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene.fields import read_only

DEFAULT_SPEED = 30.0  # m/s
DEFAULT_JERK = 0.6  # m/s³
# The channels of a trajectory's pieces, in world axes and radians.
POSITION, ANGLES, VELOCITY, ANGULAR_VELOCITY = (slice(start, start + 3) for start in range(0, 12, 3))
ODOMETER, CURVATURE = 12, 13  # both as the wheels see them: reversing winds the odometer back
_LASTING = np.repeat([True, False, True], [6, 6, 2])


@dataclass(frozen=True, eq=False)
class TrajectorySamples:
    """One row per time, in world axes, with angles in degrees."""

    position: np.ndarray
    velocity: np.ndarray
    roll: np.ndarray
    pitch: np.ndarray
    yaw: np.ndarray
    angular_velocity: np.ndarray
    curvature: np.ndarray  # 1/m, positive with the wheels turned left


class Trajectory:
    """One clothoid from each waypoint to the next, closed if the first and last agree.

    Each of these is one value, or one per waypoint:
    `speed` in m/s, negative in reverse; `wait_time` in s, where the speed is zero; `yaw` in degrees,
    with NaN or None where the curve may choose; `bank_angle`, the actor's roll in degrees.
    Acceleration is constant between waypoints or, given a `jerk` in m/s³, changes no faster than that.
    """

    def __init__(
        self,
        waypoints: Any,
        speed: Any = DEFAULT_SPEED,
        wait_time: Any = 0.0,
        yaw: Any = None,
        bank_angle: Any = 0.0,
        jerk: float | None = None,
    ) -> None:
        self.waypoints = checks.route("waypoints", waypoints)
        count = len(self.waypoints)
        speed = checks.one_each("speed", speed, count, "waypoint")
        self.speed = read_only(speed * (abs(speed) > 1e-12))  # sin(π) is meant as a stop
        self.wait_time = checks.one_each("wait_time", wait_time, count, "waypoint", 0)
        banks = np.radians(checks.one_each("bank_angle", bank_angle, count, "waypoint", -180, 180))
        jerk = None if jerk is None else checks.number("jerk", jerk, checks.TINY)
        directions = timing.directions(self.speed, self.wait_time)
        self.path = Path(self.waypoints, banks, _headings(yaw, count), directions)
        lengths = self.path.distance(np.arange(count - 1), self.path.segments.length)
        self._odometer = np.append(0, np.cumsum(lengths * directions))
        self._phases = timing.plan(lengths, self.speed, self.wait_time, jerk)
        self.length, self.duration = float(lengths.sum()), float(self._phases.duration.sum())
        limits.check("a trajectory's seconds", self.duration, limits.MAGNITUDE)
        self.pieces = pieces.approximate(self._channels, self._phases.duration, _LASTING)

    def __repr__(self) -> str:
        return (
            f"<Trajectory of {len(self.waypoints)} waypoints, {self.length:.6g} m in {self.duration:.6g} s>"
        )

    def sample(self, times: Any) -> TrajectorySamples:
        """Return the motion at `times`, in seconds from the start. After the end, it stands still."""
        values = self.pieces.at(checks.numbers("times", times, 0).ravel())
        roll, pitch, yaw = checks.wrapped(np.degrees(values[ANGLES]))
        spin = np.degrees(values[ANGULAR_VELOCITY].T)
        return TrajectorySamples(
            values[POSITION].T, values[VELOCITY].T, roll, pitch, yaw, spin, values[CURVATURE]
        )

    def _channels(self, phase: np.ndarray, time: np.ndarray) -> np.ndarray:
        segment = self._phases.segment[phase]
        distance, speed = self._phases.after(phase, time)
        point = self.path.within(segment, self.path.run(segment, distance))
        direction = self.path.directions[segment]
        pitch = -np.arctan(point.slope * direction) + 0.0
        level, cos, sin = np.cos(pitch), np.cos(point.heading), np.sin(point.heading)
        forward = np.array([cos * level, sin * level, -np.sin(pitch)])
        pitch_rate = -direction * point.slope_rate * level**2
        turning = point.bank_rate * forward + [-sin * pitch_rate, cos * pitch_rate, point.curvature]
        channels = [
            *np.moveaxis(point.position, -1, 0),
            *(point.bank, pitch, point.heading),
            *(forward * speed * direction),
            *(turning * speed * level),
            self._odometer[segment] + distance * direction,
            point.curvature * direction,
        ]
        return np.stack(channels, axis=-1)


def _headings(yaw: Any, count: int) -> np.ndarray:
    try:
        degrees = np.array(yaw, dtype=float)  # None becomes NaN
    except (TypeError, ValueError):
        raise Sim3dError("yaw must hold numbers, with NaN or None where it is free") from None
    free = np.isnan(degrees)
    given = checks.one_each("yaw", np.where(free, 0, degrees), count, "waypoint")
    return np.where(free.ravel(), np.nan, np.radians(given))
