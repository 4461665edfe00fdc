"""What written poses mean: steady motion, a placement, or a jump.

The scene always has exactly the pose that was written. The actor's collider follows that pose at the speed
of the stream, so that poses which come slowly or unevenly still push and carry as steady motion does.
A shift is six numbers relative to the parent: a translation, and a rotation vector.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from sim3d_actor.scene.even_streams import EvenStreams
from sim3d_actor.scene.extents import Extents
from sim3d_actor.scene.rhythm import MESSAGES, Messages, Rhythm, find_rhythm
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.spatial.vectors import dots

NEAR = 0.3  # m; a pose that is no further than this from the last is never a jump
TOP_SPEED = 100.0  # m/s; a stream cannot be faster,
_SUDDEN_SPEED = 5.0  # nor gain more m/s than this on 1.5 times its speed before
_PLAUSIBLE_SPEED = 45.0  # m/s; two poses are too few to show that a stream is faster
_LONGEST_GAP = 0.35  # s between the poses of one stream
_SLOWEST_PERIOD = 0.2  # s; a lone pose is reached in this time,
_GENTLE_SPEED = 0.5  # but at no more m/s than this, which throws nothing
_CATCH_UP = 0.09  # the share by which a collider may be faster than its stream,
_LEEWAY = 0.05  # and faster or slower if that stream's speed is only an estimate
_SETTLING_TIME = 0.5  # s in which it makes up for jitter
_PATIENCE = 1.25  # of the longest gap, after which a stream is over; with jitter, one gap more
_MEMORY = 1.2  # s of writes that are kept for when someone asks
_MOST_PENDING = 64

_STREAM = np.dtype(
    [
        ("times", float, MESSAGES),
        ("distances", float, MESSAGES),
        ("writes", int, MESSAGES),
        ("shift", float, 6),  # of the last message
        ("lead", float),  # s between the last message and the write before, even if that moved nothing
        ("is_regular", bool),
        ("speed", float),
        ("pace", float),  # m/s of the collider
        ("velocity", float, 6),
        ("expiry", float),  # the time from which that velocity is over
        ("lag_before", float, 6),  # of the collider behind the scene, before the last message
        ("lag", float, 6),  # and with it
        ("closing_rate", float),  # the share of that lag which goes in a second
        ("has_jumped", bool),  # with the last message,
        ("collider_has_jumped", bool),  # which a collider may do alone, since a mistake would throw things
    ],
    align=True,
)
_RAW = np.dtype((np.void, _STREAM.itemsize))
_NO_STREAM = np.zeros((), _STREAM)
_NO_STREAM["times"] = np.nan


class Writes(NamedTuple):
    """What one step has found in the table."""

    counts: np.ndarray  # of writes to each row; 0 also for one that is placed
    before: Poses  # relative to the parents
    after: Poses
    corrected: np.ndarray  # the rows that have a velocity of their own, which a pose only corrects


class PoseStreams:
    """Keeps each step's writes, and works out what they mean only when asked, which most steps never do."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._extents = Extents(scene)
        self._time = 0.0  # at the end of the present step; a reset does not turn it back
        self._sample_time = 0.0
        self._pending: deque[tuple[float, Writes | np.ndarray]] = deque()
        self._is_outdated = False  # writes have been dropped since the last that were taken
        self._even = EvenStreams()
        self._streams = np.zeros(0, _STREAM)  # by row; out of date for those that are even
        self._written_at = np.zeros(0)  # by row, or when it was placed

    def begin_step(self, sample_time: float) -> None:
        """Move on to a step of this length."""
        self._sample_time = sample_time
        self._time += sample_time

    def note(self, writes: Writes) -> None:
        """Keep this step's writes."""
        pending = self._pending
        pending.append((self._time, writes))
        while pending[0][0] < self._time - _MEMORY and len(pending) > MESSAGES:
            pending.popleft()
            self._is_outdated = True
        while len(pending) > _MOST_PENDING:
            self._take(*pending.popleft())

    def end(self, rows: np.ndarray) -> None:
        """Let rows that are new or teleported start afresh, with their colliders in place."""
        if self._pending:
            self._pending.append((self._time, rows))
        else:
            self._take(self._time, rows)

    def velocities(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices in `rows` of those that a stream is moving, and their shifts per second."""
        if not self._catch_up():
            return rows[:0], np.zeros((0, 6))
        even = self._even
        place_among_even = np.full(len(self._streams), -1)
        place_among_even[even.rows] = np.arange(len(even.rows))
        places = place_among_even[rows]
        [of_even] = (places >= 0).nonzero()
        [others] = ((places < 0) & (self._streams["expiry"][rows] > self._time)).nonzero()
        velocities = even.shifts.take(places[of_even], 0) / self._sample_time
        if not len(others):
            return of_even, velocities
        return np.append(of_even, others), np.concatenate(
            [velocities, self._streams["velocity"][rows[others]]]
        )

    def jumps(self, of_colliders: bool = False) -> np.ndarray:
        """Tell for each row whether it jumps in this step."""
        if not self._catch_up():
            return np.zeros(0, dtype=bool)
        has_jumped = self._streams["collider_has_jumped" if of_colliders else "has_jumped"]
        return has_jumped & (self._streams["times"][:, -1] == self._time)

    def lags(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the rows whose colliders are behind, and by what shifts at both ends of the step."""
        self._catch_up()
        streams = self._streams
        age = self._time - streams["times"][:, -1]
        closed = streams["closing_rate"] * age
        rows = np.flatnonzero(closed < 1)
        rows = rows[(age[rows] > 0) | ~self._is_in_step(streams.take(rows))]
        streams = streams.take(rows)
        age = age[rows]
        at_start = np.where(age[:, None] == 0, streams["lag_before"], _lag_after(streams, age))
        return rows, at_start, _lag_after(streams, age + self._sample_time)

    def _catch_up(self) -> bool:
        """Take all pending writes, and tell whether there may be any stream."""
        while self._pending:
            self._take(*self._pending.popleft())
        if len(self._even.rows) and self._even.time != self._time:
            self._release(np.ones(len(self._even.rows), dtype=bool))
        if len(self._streams):
            self._fit_table()
        return bool(len(self._streams))

    def _fit_table(self) -> None:
        missing = len(self._scene.table) - len(self._streams)
        if missing > 0:
            self._streams = np.concatenate([self._streams, _NO_STREAM.repeat(missing)])

    def _take(self, time: float, writes: Writes | np.ndarray) -> None:
        if self._is_outdated:
            self._is_outdated = False
            self._even = EvenStreams()
            self._streams = self._streams[:0]
        missing = len(self._scene.table) - len(self._written_at)
        if missing > 0:
            self._written_at = np.append(self._written_at, np.full(missing, np.nan))
        if not isinstance(writes, Writes):
            if len(self._even.rows):
                self._release(np.isin(self._even.rows, writes))
            self._written_at[writes] = time
            _put(self._streams, writes[writes < len(self._streams)], _NO_STREAM)
            return

        # An actor that is absent may be newer than the last step, and have no pose before.
        counts = writes.counts[: len(writes.before.position)]
        if len(self._even.rows):
            counts = self._take_even(time, writes, counts)
        if np.count_nonzero(counts):
            self._fit_table()
            self._take_messages(time, writes, np.flatnonzero(counts))

    def _take_even(self, time: float, writes: Writes, counts: np.ndarray) -> np.ndarray:
        """Move the even streams on, and return the counts of the writes that are left."""
        even = self._even
        step = self._sample_time
        shift = _shifts(writes, even.rows)
        distance = self._extents.travel(even.rows, shift)
        stays = even.stay_even(distance, counts[even.rows], _GENTLE_SPEED * step, TOP_SPEED * step)
        if abs(time - even.time - step) > step / 2:
            stays[:] = False
        if len(writes.corrected):
            stays &= ~np.isin(even.rows, writes.corrected)
        if not stays.all():
            self._release(~stays)
            shift, distance = shift[stays], distance[stays]
        even.advance(time, shift, distance)
        counts = counts.copy()
        counts[even.rows] = 0
        return counts

    def _release(self, is_leaving: np.ndarray) -> None:
        """Bring the records of even streams up to date, and go on with those."""
        step = self._sample_time
        time = self._even.time
        rows, messages, shifts = self._even.release(is_leaving, step)
        streams = self._streams.take(rows)
        streams["times"], streams["distances"], streams["writes"] = messages
        streams["shift"] = streams["lag"] = shifts
        streams["speed"] = streams["pace"] = messages.distances[:, -1] / step
        streams["velocity"] = shifts / step
        streams["expiry"] = time + _PATIENCE * step
        _put(self._streams, rows, streams)
        self._written_at[rows] = time

    def _admit_even(self, rows: np.ndarray, streams: np.ndarray) -> None:
        times = streams["times"]
        has_every_step = times[:, -1] - times[:, -3] < 2.5 * self._sample_time
        is_even = has_every_step & streams["is_regular"] & self._is_in_step(streams)
        if is_even.any():
            streams = streams.compress(is_even)
            messages = Messages(streams["times"], streams["distances"], streams["writes"])
            self._even.admit(rows[is_even], messages, streams["shift"])

    def _is_in_step(self, streams: np.ndarray) -> np.ndarray:
        """Tell which colliders started the step of their last message with no lag, and ended it so."""
        return (streams["closing_rate"] * self._sample_time >= 1) & ~streams["lag_before"].any(axis=1)

    def _take_messages(self, time: float, writes: Writes, rows: np.ndarray) -> None:
        shift = _shifts(writes, rows)
        distance = self._extents.travel(rows, shift)
        lead = time - self._written_at[rows]
        self._written_at[rows] = time
        is_moved = distance > 1e-12
        if not is_moved.all():
            self._halt(rows[~is_moved], time)
            rows, shift, distance, lead = (each[is_moved] for each in (rows, shift, distance, lead))
            if not len(rows):
                return

        streams = self._streams.take(rows)
        gap = time - streams["times"][:, -1]
        streams["lag_before"] = _lag_after(streams, gap)
        is_first = self._starts_anew(streams, gap, distance)
        if len(writes.corrected):
            is_first |= np.isin(rows, writes.corrected)
        for name, value in ("times", time), ("distances", distance), ("writes", writes.counts[rows]):
            streams[name][:, :-1] = streams[name][:, 1:]
            streams[name][:, -1] = value
        streams["lag"] = streams["lag_before"] + shift
        backlog = self._extents.travel(rows, streams["lag"])

        [later] = (~is_first).nonzero()
        if len(later):
            going_on = streams.take(later)
            is_first[later] = self._go_on(going_on, shift[later], backlog[later])
            _put(streams, later, going_on)
        [first] = is_first.nonzero()
        if len(first):
            _put(streams, first, self._started(streams.take(first), backlog[first]))
        streams["shift"] = shift
        streams["lead"] = lead
        closing_rate = streams["pace"] / np.maximum(backlog, 1e-15) * (1 + 1e-9)
        streams["closing_rate"] = np.where(streams["collider_has_jumped"], 1e30, closing_rate)
        _put(self._streams, rows, streams)
        self._admit_even(rows, streams)

    def _halt(self, rows: np.ndarray, time: float) -> None:
        """A script that has written a new pose for every step, and now writes the same again, has stopped."""
        times = self._streams["times"][rows, -3]
        self._streams["expiry"][rows[time - times < 3.5 * self._sample_time]] = 0

    def _starts_anew(self, streams: np.ndarray, gap: np.ndarray, distance: np.ndarray) -> np.ndarray:
        is_on_time = gap < max(_LONGEST_GAP, 1.5 * self._sample_time)
        was_overdue = streams["times"][:, -1] + gap > streams["expiry"] + 2 * self._sample_time
        # Messages that were only held up have the distance to show for it.
        has_rested = was_overdue & (distance < streams["speed"] * gap / 2)
        return ~is_on_time | has_rested

    def _started(self, streams: np.ndarray, backlog: np.ndarray) -> np.ndarray:
        """Take the last message for a placement, until another shows it to be the first of a stream."""
        streams["times"][:, :-1] = np.nan
        streams["speed"] = streams["expiry"] = 0
        streams["pace"] = self._gentle_pace(backlog)
        streams["has_jumped"] = streams["collider_has_jumped"] = self._is_far(streams["distances"][:, -1])
        return streams

    def _go_on(self, streams: np.ndarray, shift: np.ndarray, backlog: np.ndarray) -> np.ndarray:
        """Take the last message for steady motion. Return for which streams it is a jump after all."""
        times = streams["times"]
        distances = streams["distances"]
        rhythm = find_rhythm(Messages(times, distances, streams["writes"]), self._sample_time)
        speed = rhythm.speed
        is_second = np.isnan(times[:, -3])
        speed_before = np.where(is_second, distances[:, -2] / rhythm.period, streams["speed"])

        # Two jumps in a row look like the start of a fast stream. Only a third pose can tell, which may be
        # the one from which the first jump started.
        is_unproven = is_second & streams["has_jumped"] & (speed > _SUDDEN_SPEED)
        is_implausible = (speed > _PLAUSIBLE_SPEED) | (dots(shift, streams["shift"]) <= 0)
        is_far = self._is_far(distances[:, -1])
        streams["has_jumped"] = is_far & is_unproven & is_implausible
        has_rhythm = abs(streams["lead"] - rhythm.period) < rhythm.period / 4 + 1.5 * self._sample_time
        streams["collider_has_jumped"] = is_far & is_unproven & (is_implausible | ~has_rhythm)
        is_sudden = (speed > _SUDDEN_SPEED + 1.5 * speed_before) | (speed > TOP_SPEED)
        has_turned_back = is_unproven & (dots(shift, streams["shift"]) <= 0)

        believed_speed = np.minimum(speed, _GENTLE_SPEED + 1.5 * speed_before)
        streams["pace"] = self._steady_pace(rhythm, believed_speed, backlog, streams["pace"] * ~is_second)
        streams["is_regular"] = rhythm.is_regular
        streams["speed"] = speed
        streams["velocity"] = shift * (speed / distances[:, -1])[:, None]
        streams["expiry"] = times[:, -1] + rhythm.longest_gap * (_PATIENCE + ~rhythm.is_regular)
        return is_far & (is_sudden | has_turned_back)

    def _steady_pace(
        self, rhythm: Rhythm, speed: np.ndarray, backlog: np.ndarray, pace_before: np.ndarray
    ) -> np.ndarray:
        """Return the speed that gets a collider there as the next pose is due; with jitter, a step later."""
        excess = backlog - speed * (rhythm.period + self._sample_time)
        with_reserve = np.maximum(speed + excess / _SETTLING_TIME, speed * (1 - _LEEWAY))
        wanted = np.where(rhythm.is_regular, backlog / rhythm.period, with_reserve)
        # A collider need not slow down with its stream before it has caught up.
        fastest = np.maximum(speed * (1 + np.where(rhythm.is_regular, _CATCH_UP, _LEEWAY)), pace_before)
        return np.minimum(wanted, fastest)

    def _gentle_pace(self, backlog: np.ndarray) -> np.ndarray:
        return np.minimum(backlog / max(_SLOWEST_PERIOD, self._sample_time), _GENTLE_SPEED)

    def _is_far(self, distance: np.ndarray) -> np.ndarray:
        return distance > max(NEAR, _GENTLE_SPEED * self._sample_time)


def _put(streams: np.ndarray, indices: np.ndarray, values: np.ndarray) -> None:
    """Do `streams[indices] = values`. As raw bytes, that is eight times as fast."""
    streams.view(_RAW)[indices] = values.view(_RAW)


def _shifts(writes: Writes, rows: np.ndarray) -> np.ndarray:
    shift = np.zeros((len(rows), 6))
    shift[:, :3] = writes.after.position.take(rows, 0) - writes.before.position.take(rows, 0)
    after = writes.after.quaternion.take(rows, 0)
    before = writes.before.quaternion.take(rows, 0)
    if np.count_nonzero(after != before):
        shift[:, 3:] = rotations.to_rotation_vector(rotations.multiply(after, rotations.inverse(before)))
    return shift


def _lag_after(streams: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Return the colliders' lags at a time from the start of the step that took their last message."""
    return streams["lag"] * np.fmax(1 - streams["closing_rate"] * seconds, 0)[:, None]
