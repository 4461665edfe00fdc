"""Many functions of time, evaluated together at every step."""

from collections.abc import Sequence

import numpy as np

from sim3d_actor.paths.polynomial_pieces import Pieces, concatenate, evaluate


class Playback:
    """Plays functions with the same channels on one clock. Time may jump, and run backwards."""

    def __init__(self, functions: Sequence[Pieces], start_times: Sequence[float]) -> None:
        """Each function waits at its first value until its own start time (s)."""
        self._start_times = np.array(start_times)
        self._pieces = concatenate(functions)
        self._piece_ends = np.where(self._pieces.rate > 0, np.roll(self._pieces.begin, -1), np.inf)

        # Complex numbers sort by their real part first, so one search finds a function and a time in it.
        count = len(functions)
        piece_counts = [len(function.begin) for function in functions]
        owners = np.repeat(np.arange(count), piece_counts)
        self._keys = owners + 1j * self._pieces.begin

        # Each function's piece of the moment, which most steps can use again.
        _, terms, channels = self._pieces.coefficients.shape
        self._begin = np.zeros(count)
        self._end = np.zeros(count)
        self._rate = np.zeros(count)
        self._coefficients = np.zeros((terms, channels, count))

    def at(self, time: float) -> np.ndarray:
        """Return the values at `time` (s), as channel × function."""
        times = np.maximum(time - self._start_times, 0)
        is_stale = (times < self._begin) | (times >= self._end)
        stale = is_stale.nonzero()[0]
        if len(stale):
            self._load_pieces(stale, times[stale])
        return evaluate(self._coefficients, (times - self._begin) * self._rate)

    def _load_pieces(self, functions: np.ndarray, times: np.ndarray) -> None:
        piece = self._keys.searchsorted(functions + 1j * times, side="right") - 1
        self._begin[functions] = self._pieces.begin[piece]
        self._end[functions] = self._piece_ends[piece]
        self._rate[functions] = self._pieces.rate[piece]
        self._coefficients[..., functions] = self._pieces.coefficients[piece].transpose(1, 2, 0)
