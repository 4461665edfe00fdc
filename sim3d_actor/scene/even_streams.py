"""A short cut for the commonest stream: a script's, with a pose for every step and no sudden change."""

import numpy as np

from sim3d_actor.scene.rhythm import MESSAGES, NOISE, Messages


class EvenStreams:
    """Follows such rows with little work. Their colliders have no lag, and their velocities are exact.

    Attributes:
        rows: In ascending order.
        shifts: Of each one's last message.
        time: Of that message.
    """

    def __init__(self) -> None:
        self.rows = np.zeros(0, dtype=int)
        self.shifts = np.zeros((0, 6))
        self.time = 0.0
        self._writes = self.rows
        self._first_times = np.zeros(0)  # of the oldest message that each row came with
        self._distances = [np.zeros(0)] * MESSAGES  # oldest first

    def stay_even(
        self, distances: np.ndarray, writes: np.ndarray, most_gain: float, longest: float
    ) -> np.ndarray:
        """Tell which rows do with this message, which may add `most_gain` to 1.5 times the last distance."""
        last = self._distances[-1]
        flicker = (last - distances) * (last - self._distances[-2])
        is_smooth = flicker <= (NOISE**2 / MESSAGES) * distances * distances
        is_in_range = (distances > 1e-12) & (distances <= np.minimum(1.5 * last + most_gain, longest))
        return is_smooth & is_in_range & (writes == self._writes)

    def advance(self, time: float, shifts: np.ndarray, distances: np.ndarray) -> None:
        """Take the next message of every row."""
        self.time = time
        self.shifts = shifts
        self._distances = [*self._distances[1:], distances]

    def admit(self, rows: np.ndarray, messages: Messages, shifts: np.ndarray) -> None:
        """Take over rows whose last message came at the same time as that of the others."""
        self.time = messages.times[0, -1]
        self._distances = list(np.hstack([self._distances, messages.distances.T]))
        self._writes = np.append(self._writes, messages.writes[:, -1])
        self._first_times = np.append(self._first_times, np.fmin.reduce(messages.times, axis=1))
        self.shifts = np.concatenate([self.shifts, shifts])
        self.rows = np.append(self.rows, rows)
        self._keep(np.argsort(self.rows))

    def release(self, is_leaving: np.ndarray, sample_time: float) -> tuple[np.ndarray, Messages, np.ndarray]:
        """Give rows back, with their messages and their last shifts."""
        distances = np.array(self._distances).T[is_leaving]
        times = self.time - sample_time * np.arange(MESSAGES)[::-1]
        times = np.where(times > self._first_times[is_leaving, None] - sample_time / 2, times, np.nan)
        messages = Messages(times, distances, self._writes[is_leaving, None])
        released = self.rows[is_leaving], messages, self.shifts[is_leaving]
        self._keep(np.flatnonzero(~is_leaving))
        return released

    def _keep(self, indices: np.ndarray) -> None:
        self.rows = self.rows[indices]
        self.shifts = self.shifts[indices]
        self._writes = self._writes[indices]
        self._first_times = self._first_times[indices]
        self._distances = [each[indices] for each in self._distances]
