"""How far along its path an actor is at each time."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError


class Phases(NamedTuple):
    """Spans of time with constant jerk, one per row, with values at their start. Speed has no sign."""

    duration: np.ndarray
    segment: np.ndarray
    distance: np.ndarray  # into the segment
    speed: np.ndarray
    acceleration: np.ndarray
    jerk: np.ndarray

    def after(self, phase: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the distance and speed `time` seconds into a phase."""
        _, _, distance, speed, acceleration, jerk = (values[phase] for values in self)
        distance = distance + time * (speed + time * (acceleration / 2 + time * jerk / 6))
        return distance, speed + time * (acceleration + time * jerk / 2)


def directions(speeds: np.ndarray, waits: np.ndarray) -> np.ndarray:
    """Return 1 for each segment that is driven forwards and -1 for the others."""
    if len(still := np.flatnonzero((speeds[:-1] == 0) & (speeds[1:] == 0))):
        raise Sim3dError(
            f"speed is zero at waypoints {still[0]} and {still[0] + 1} in a row, so the second is never "
            "reached; use wait_time to pause"
        )
    if len(flips := np.flatnonzero(speeds[:-1] * speeds[1:] < 0)):
        raise Sim3dError(
            f"speed changes sign between waypoints {flips[0]} and {flips[0] + 1}; "
            "reversing needs a waypoint with zero speed"
        )
    if len(moving := np.flatnonzero(waits * speeds)):
        raise Sim3dError(f"wait_time at waypoint {moving[0]} needs zero speed there")
    return np.sign(speeds[:-1] + speeds[1:])


def plan(lengths: np.ndarray, speeds: np.ndarray, waits: np.ndarray, jerk: float | None) -> Phases:
    """In each segment, acceleration ramps up, holds and ramps down. With no `jerk`, ramps take no time."""
    before, after = abs(speeds[:-1]), abs(speeds[1:])
    duration, gain, zero = 2 * lengths / (before + after), after - before, np.zeros_like(lengths)
    ramp = rate = zero
    if jerk is not None:
        needed = 4 * abs(gain) / duration**2
        if needed[worst := needed.argmax()] > jerk * (1 + 1e-12):
            raise Sim3dError(
                f"going from {before[worst]:g} to {after[worst]:g} m/s in the {lengths[worst]:.4g} m after "
                f"waypoint {worst} needs a jerk of {needed[worst]:.4g} m/s³, over the limit of {jerk:g}; "
                "move the waypoints apart, bring the speeds closer or raise jerk"
            )
        ramp, rate = duration / 2 * (1 - np.sqrt((1 - needed / jerk).clip(0))), np.sign(gain) * jerk
    peak, segment = gain / (duration - ramp), np.arange(len(lengths))
    ramp_gain, ramp_lead = peak * ramp / 2, peak * ramp**2 / 6
    kinds = [
        (ramp, segment, zero, before, zero, rate),
        (duration - 2 * ramp, segment, before * ramp + ramp_lead, before + ramp_gain, peak, zero),
        (ramp, segment, lengths - after * ramp + ramp_lead, after - ramp_gain, peak, -rate),
        (waits[1:], segment, lengths, zero, zero, zero),
    ]
    table = np.vstack([[waits[0], 0, 0, 0, 0, 0], np.transpose(kinds, (2, 0, 1)).reshape(-1, 6)])
    durations, segments, *motion = table[table[:, 0] > 0].T
    return Phases(durations, segments.astype(int), *motion)
