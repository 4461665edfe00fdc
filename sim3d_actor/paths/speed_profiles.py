"""How far along its path an actor is at each time.

`speeds` (m/s, negative in reverse) and `waits` (s) have a value for each waypoint.
A segment leads from one waypoint to the next.
"""

from typing import NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError


class Phases(NamedTuple):
    """Spans of time with constant jerk, one per row, with values at their start.

    Attributes:
        duration: In seconds.
        segment: The index of the segment that the actor is on.
        distance: Into that segment, in metres.
        speed: In m/s, without a sign.
        acceleration: In m/s², positive while the speed grows.
        jerk: In m/s³.
    """

    duration: np.ndarray
    segment: np.ndarray
    distance: np.ndarray
    speed: np.ndarray
    acceleration: np.ndarray
    jerk: np.ndarray

    def after(self, phase: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the distance into the segment and the speed, `time` seconds into each `phase`."""
        speed = self.speed[phase]
        acceleration = self.acceleration[phase]
        jerk = self.jerk[phase]
        covered = time * (speed + time * (acceleration / 2 + time * jerk / 6))
        gained = time * (acceleration + time * jerk / 2)
        return self.distance[phase] + covered, speed + gained


def directions(speeds: np.ndarray, waits: np.ndarray) -> np.ndarray:
    """Return 1 for each segment that is driven forwards and -1 for the others. Refuse what cannot be."""
    before = speeds[:-1]
    after = speeds[1:]

    still = np.flatnonzero((before == 0) & (after == 0))
    if len(still):
        raise Sim3dError(
            f"speed is zero at waypoints {still[0]} and {still[0] + 1} in a row, so the second is never "
            "reached; use wait_time to pause"
        ).about("speed")
    flips = np.flatnonzero(before * after < 0)
    if len(flips):
        raise Sim3dError(
            f"speed changes sign between waypoints {flips[0]} and {flips[0] + 1}; "
            "reversing needs a waypoint with zero speed"
        ).about("speed")
    moving_waits = np.flatnonzero(waits * speeds)
    if len(moving_waits):
        raise Sim3dError(f"wait_time at waypoint {moving_waits[0]} needs zero speed there").about("wait_time")
    return np.sign(before + after)


def plan(lengths: np.ndarray, speeds: np.ndarray, waits: np.ndarray, jerk: float | None) -> Phases:
    """Return the phases of a journey over segments of these `lengths` (m), in the order of time.

    In each segment the acceleration ramps up, holds and ramps down, and then the actor waits.
    The ramps have the given `jerk` (m/s³); with None they take no time.
    """
    before = abs(speeds[:-1])
    after = abs(speeds[1:])
    duration = 2 * lengths / (before + after)
    gain = after - before
    zero = np.zeros_like(lengths)

    if jerk is None:
        ramp_time = zero
        ramp_jerk = zero
    else:
        least_jerk = 4 * abs(gain) / duration**2  # with which the two ramps fill the segment
        _check_jerk(least_jerk, jerk, lengths, speeds)
        ramp_time = duration / 2 * (1 - np.sqrt((1 - least_jerk / jerk).clip(0)))
        ramp_jerk = np.sign(gain) * jerk

    peak = gain / (duration - ramp_time)  # the acceleration between the ramps
    ramp_gain = peak * ramp_time / 2
    ramp_lead = peak * ramp_time**2 / 6  # the distance that a ramp adds to that at a steady speed
    segment = np.arange(len(lengths))

    ramp_up = Phases(ramp_time, segment, distance=zero, speed=before, acceleration=zero, jerk=ramp_jerk)
    hold = Phases(
        duration - 2 * ramp_time,
        segment,
        distance=before * ramp_time + ramp_lead,
        speed=before + ramp_gain,
        acceleration=peak,
        jerk=zero,
    )
    ramp_down = Phases(
        ramp_time,
        segment,
        distance=lengths - after * ramp_time + ramp_lead,
        speed=after - ramp_gain,
        acceleration=peak,
        jerk=-ramp_jerk,
    )
    wait = Phases(waits[1:], segment, distance=lengths, speed=zero, acceleration=zero, jerk=zero)
    return _in_order(waits[0], [ramp_up, hold, ramp_down, wait])


def _check_jerk(least_jerk: np.ndarray, jerk: float, lengths: np.ndarray, speeds: np.ndarray) -> None:
    worst = least_jerk.argmax()
    if least_jerk[worst] > jerk * (1 + 1e-12):
        before, after = abs(speeds[worst : worst + 2])
        raise Sim3dError(
            f"going from {before:g} to {after:g} m/s in the {lengths[worst]:.4g} m after "
            f"waypoint {worst} needs a jerk of {least_jerk[worst]:.4g} m/s³, over the limit of {jerk:g}; "
            "move the waypoints apart, bring the speeds closer or raise jerk"
        ).about("jerk")


def _in_order(first_wait: float, kinds: list[Phases]) -> Phases:
    """Interleave kinds of phase, each with a row per segment, and drop the phases that take no time."""
    by_segment = np.array(kinds).transpose(2, 0, 1)  # segment × kind × field
    waiting_to_start = [first_wait, 0, 0, 0, 0, 0]
    table = np.vstack([waiting_to_start, by_segment.reshape(-1, len(Phases._fields))])
    duration, segment, *motion = table[table[:, 0] > 0].T
    return Phases(duration, segment.astype(int), *motion)
