"""How fast a stream of written poses really goes. Its poses are exact, but their times are not."""

from typing import NamedTuple

import numpy as np

MESSAGES = 16  # that are remembered of each stream
_WINDOW = 0.5  # s over which jitter is averaged out,
_FEWEST = 3  # or this many intervals, if they take longer
_LEAST_JITTER = 0.005  # s that any message may be early or late, beyond the step that it waits for
NOISE = 0.01  # a speed that flickers by more than this share is taken for jitter
_SIGNIFICANCE = 5.0  # standard errors that an acceleration needs to be believed


class Messages(NamedTuple):
    """The latest messages of some streams: a row for each stream, newest last, with NaN before its first."""

    times: np.ndarray  # s, of the step that took it
    distances: np.ndarray  # m from the pose before
    writes: np.ndarray  # how many that step took as this one


class Rhythm(NamedTuple):
    """One value for each stream."""

    speed: np.ndarray  # m/s, between its last two messages
    period: np.ndarray  # s between messages, on average
    longest_gap: np.ndarray  # s
    is_regular: np.ndarray  # it has no jitter, as when a script writes it, so its speed is exact


def find_rhythm(messages: Messages, sample_time: float) -> Rhythm:
    """Work it out for streams that have at least two messages."""
    gaps = np.diff(messages.times)
    speeds = messages.distances[:, 1:] / gaps
    writes = messages.writes[:, 1:]
    is_uneven = (abs(gaps - gaps[:, -1:]) > sample_time / 2) | ((writes != writes[:, -1:]) & (gaps > 0))
    # Jitter gives one interval what it takes from the next. Real changes of speed do not alternate so.
    changes = np.diff(speeds)
    flicker = -np.nansum(changes[:, 1:] * changes[:, :-1], axis=1)
    is_regular = ~is_uneven.any(axis=1) & (flicker <= (NOISE * speeds[:, -1]) ** 2)

    rhythm = Rhythm(speeds[:, -1], gaps[:, -1].copy(), np.fmax.reduce(gaps, axis=1), is_regular)
    [jittery] = (~is_regular).nonzero()
    if len(jittery):
        period = np.nanmean(gaps[jittery], axis=1)
        slack = sample_time + _LEAST_JITTER + period / 2
        distance = messages.distances[jittery, -1]
        slowest = distance / (gaps[jittery, -1] + slack)
        fastest = distance / np.maximum(gaps[jittery, -1] - slack, 1e-9)
        fitted = _fitted_speed(messages.times[jittery], messages.distances[jittery])
        rhythm.speed[jittery] = np.clip(fitted, slowest, fastest)
        rhythm.period[jittery] = period
    return rhythm


def _fitted_speed(times: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Fit a line to distance over time, or a parabola if that is clearly better. Return its last slope."""
    ages = times - times[:, -1:]
    is_used = ages >= -_WINDOW
    is_used[:, -_FEWEST - 1 :] = ~np.isnan(ages[:, -_FEWEST - 1 :])
    count = is_used.sum(axis=1)

    def centred(values: np.ndarray) -> np.ndarray:
        used = np.where(is_used, values, 0)
        return (used - used.sum(axis=1, keepdims=True) / count[:, None]) * is_used

    def along(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
        return (values * basis).sum(axis=1) / np.maximum((basis**2).sum(axis=1), 1e-30)

    # These two are orthogonal, so each coefficient is found on its own.
    line = centred(ages)
    tilt = along(line**2, line)
    parabola = centred(line**2 - tilt[:, None] * line)

    travelled = centred(np.nancumsum(distances, axis=1))
    speed = along(travelled, line)
    bend = along(travelled, parabola)
    explained = bend[:, None] * parabola
    residual = ((travelled - speed[:, None] * line - explained) ** 2).sum(axis=1)
    is_clear = (count > 5) & ((explained**2).sum(axis=1) * (count - 3) > _SIGNIFICANCE**2 * residual)
    return speed + is_clear * bend * (line[:, -1] + line[:, -2] - tilt)
