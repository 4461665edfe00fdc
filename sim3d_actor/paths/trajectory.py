"""Motion through waypoints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.paths import polynomial_pieces, speed_profiles
from sim3d_actor.paths.clothoid_path import ClothoidPath
from sim3d_actor.paths.waypoints import route
from sim3d_actor.spatial.angles import wrapped_degrees
from sim3d_actor.validation.arrays import read_only
from sim3d_actor.validation.numbers import TINY, number, numbers, one_each

DEFAULT_SPEED = 30.0  # m/s
DEFAULT_JERK = 0.6  # m/s³

# The channels of a trajectory's pieces, in world axes, metres, radians and seconds.
POSITION = slice(0, 3)
ANGLES = slice(3, 6)
VELOCITY = slice(6, 9)
ANGULAR_VELOCITY = slice(9, 12)
# These two are as the wheels see them: reversing winds the odometer back.
ODOMETER = 12
CURVATURE = 13

# After the end, all but the velocities keep their values.
_LASTING = np.ones(CURVATURE + 1, bool)
_LASTING[VELOCITY] = False
_LASTING[ANGULAR_VELOCITY] = False

_SLOWEST = 1e-12  # m/s; anything slower, such as sin(π), is meant as a stop

Yaws = npt.ArrayLike | Sequence[float | None] | None


class TrajectoryArguments(TypedDict):
    """The arguments of `Trajectory` as plain values. Each list has an entry for every waypoint."""

    waypoints: list[list[float]]
    speed: list[float]
    wait_time: list[float]
    yaw: list[float | None]
    bank_angle: list[float]
    jerk: float | None


@dataclass(frozen=True, eq=False)
class TrajectorySamples:
    """The motion at some times, one row each, in world axes.

    Attributes:
        position: N × 3, in metres.
        velocity: N × 3, in m/s.
        roll: In degrees, from -180 to 180.
        pitch: In degrees, positive with the nose down.
        yaw: In degrees, from -180 to 180.
        angular_velocity: N × 3, in degrees per second.
        curvature: In 1/m, positive with the wheels turned left.
    """

    position: np.ndarray
    velocity: np.ndarray
    roll: np.ndarray
    pitch: np.ndarray
    yaw: np.ndarray
    angular_velocity: np.ndarray
    curvature: np.ndarray


class Trajectory:
    """One clothoid from each waypoint to the next, closed if the first and last agree.

    Attributes:
        waypoints: N × 3, in metres and world axes.
        speed: At each waypoint, in m/s.
        wait_time: At each waypoint, in seconds.
        path: The curve, without the timing.
        length: In metres, along the slopes.
        duration: In seconds, waits included.
        pieces: The whole motion as a function of time, with the channels named in this module.
    """

    def __init__(
        self,
        waypoints: npt.ArrayLike,
        speed: npt.ArrayLike = DEFAULT_SPEED,
        wait_time: npt.ArrayLike = 0.0,
        yaw: Yaws = None,
        bank_angle: npt.ArrayLike = 0.0,
        jerk: float | None = None,
    ) -> None:
        """Plan the motion. `speed`, `wait_time`, `yaw` and `bank_angle` are one value, or one per waypoint.

        Args:
            waypoints: Rows of [x, y] or [x, y, z], in metres.
            speed: In m/s, negative in reverse.
            wait_time: In seconds, where the speed is zero.
            yaw: In degrees, with NaN or None where the curve may choose.
            bank_angle: The actor's roll, in degrees.
            jerk: How fast the acceleration may change, in m/s³. With None, the acceleration is
                constant between waypoints.
        """
        self.waypoints = route("waypoints", waypoints)
        count = len(self.waypoints)
        speeds = one_each("speed", speed, count, "waypoint")
        self.speed = read_only(speeds * (abs(speeds) > _SLOWEST))
        self.wait_time = one_each("wait_time", wait_time, count, "waypoint", low=0)
        self._bank_angle = one_each("bank_angle", bank_angle, count, "waypoint", -180, 180)
        self._jerk = None if jerk is None else number("jerk", jerk, low=TINY)
        directions = speed_profiles.directions(self.speed, self.wait_time)
        self._yaw = _checked_yaws(yaw, count)

        banks = np.radians(self._bank_angle)
        self.path = ClothoidPath(self.waypoints, banks, np.radians(self._yaw), directions)
        lengths = self.path.distance(np.arange(count - 1), self.path.segments.length)
        self.length = float(lengths.sum())
        self._odometer = np.append(0, np.cumsum(lengths * directions))  # at each waypoint

        self._phases = speed_profiles.plan(lengths, self.speed, self.wait_time, self._jerk)
        self.duration = float(self._phases.duration.sum())
        limits.check("a trajectory's seconds", self.duration, limits.MAGNITUDE)
        self.pieces = polynomial_pieces.approximate(self._channels, self._phases.duration, _LASTING)

    def __repr__(self) -> str:
        count = len(self.waypoints)
        return f"<Trajectory of {count} waypoints, {self.length:.6g} m in {self.duration:.6g} s>"

    def arguments(self) -> TrajectoryArguments:
        """Return plain values, fit for a file, with which `Trajectory(**values)` is exactly this one."""
        return TrajectoryArguments(
            waypoints=self.waypoints.tolist(),
            speed=self.speed.tolist(),
            wait_time=self.wait_time.tolist(),
            yaw=[None if np.isnan(yaw) else yaw for yaw in self._yaw.tolist()],
            bank_angle=self._bank_angle.tolist(),
            jerk=self._jerk,
        )

    def sample(self, times: npt.ArrayLike) -> TrajectorySamples:
        """Return the motion at `times`, in seconds from the start. After the end, it stands still."""
        values = self.pieces.at(numbers("times", times, low=0).ravel())
        roll, pitch, yaw = wrapped_degrees(np.degrees(values[ANGLES]))
        return TrajectorySamples(
            position=values[POSITION].T,
            velocity=values[VELOCITY].T,
            roll=roll,
            pitch=pitch,
            yaw=yaw,
            angular_velocity=np.degrees(values[ANGULAR_VELOCITY].T),
            curvature=values[CURVATURE],
        )

    def _channels(self, phase: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Return the exact motion `time` seconds into each `phase`, with the channels along a last axis."""
        segment = self._phases.segment[phase]
        direction = self.path.directions[segment]
        distance, speed = self._phases.after(phase, time)
        point = self.path.within(segment, self.path.run(segment, distance))

        pitch = -np.arctan(point.slope * direction) + 0.0  # no negative zeros
        level = np.cos(pitch)  # metres seen from above, per metre driven
        cos_yaw = np.cos(point.heading)
        sin_yaw = np.sin(point.heading)
        forward = np.array([cos_yaw * level, sin_yaw * level, -np.sin(pitch)])

        # Per metre seen from above, it rolls about `forward`, pitches about its level left and yaws about z.
        pitch_rate = -direction * point.slope_rate * level**2
        pitching_and_yawing = [-sin_yaw * pitch_rate, cos_yaw * pitch_rate, point.curvature]
        turning = point.bank_rate * forward + pitching_and_yawing

        position = np.moveaxis(point.position, -1, 0)
        angles = (point.bank, pitch, point.heading)
        velocity = forward * speed * direction
        angular_velocity = turning * speed * level
        odometer = self._odometer[segment] + distance * direction
        curvature = point.curvature * direction
        return np.stack([*position, *angles, *velocity, *angular_velocity, odometer, curvature], axis=-1)


def _checked_yaws(yaw: Yaws, count: int) -> np.ndarray:
    """Return degrees for each of `count` waypoints, with NaN where the yaw is free."""
    try:
        degrees = np.array(yaw, dtype=float)  # None becomes NaN
    except (TypeError, ValueError):
        raise Sim3dError("yaw must hold numbers, with NaN or None where it is free").about("yaw") from None
    is_free = np.isnan(degrees)
    given = one_each("yaw", np.where(is_free, 0, degrees), count, "waypoint")
    return np.where(is_free.ravel(), np.nan, given)
