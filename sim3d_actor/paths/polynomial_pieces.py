"""Functions of time as polynomial pieces, so that a thousand of them are evaluated in one product."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

TERMS = 8
MOMENT = 1e-9  # s: times this close count as equal, since steps of 0.1 s do not add up exactly
_NODES = (1 - np.cos(np.linspace(0, np.pi, TERMS))) / 2
_TO_POWERS = np.linalg.inv(np.vander(_NODES, increasing=True))[1:, 1:]
# The last two Chebyshev terms bound the error, which is about a hundredth of them.
_TO_TAIL = np.linalg.inv(chebyshev.chebvander(2 * _NODES - 1, TERMS - 1))[-2:, 1:]
_LARGEST_TAIL = 1e-7
_MOST_PIECES = 200_000


class Pieces(NamedTuple):
    """The last piece holds for ever."""

    begin: np.ndarray  # s
    rate: np.ndarray  # 1/s: each polynomial's argument runs from 0 to 1
    coefficients: np.ndarray  # piece × power × channel

    def at(self, times: np.ndarray) -> np.ndarray:
        """Return channel × time."""
        piece = np.searchsorted(self.begin[1:], times, side="right")
        fraction = (times - self.begin[piece]) * self.rate[piece]
        return _evaluate(self.coefficients[piece].transpose(1, 2, 0), fraction)


def approximate(
    function: Callable[[np.ndarray, np.ndarray], np.ndarray], durations: np.ndarray, lasting: np.ndarray
) -> Pieces:
    """Follow `function(phase, time in it)`, which is smooth in each phase, to about 1e-9.

    After the last phase, the channels flagged in `lasting` keep their value and the others are zero.
    """
    starts = np.append(0, np.cumsum(durations))
    phase, offset, span = np.arange(len(durations)), np.zeros_like(durations), durations
    found = []
    for tries_left in reversed(range(8)):
        values = function(phase[:, None].repeat(TERMS, axis=1), offset[:, None] + span[:, None] * _NODES)
        changes = values[:, 1:] - values[:, :1]
        excess = (abs(_TO_TAIL @ changes) / (_LARGEST_TAIL + 1e-12 * abs(values[:, :1]))).max(axis=(1, 2))
        parts = np.ceil(1.2 * excess ** (1 / (TERMS - 2))).clip(2, 16).astype(int) * (excess > 1)
        if not tries_left or parts.sum() > _MOST_PIECES:
            parts[:] = 0
        coefficients = np.concatenate([values[:, :1], _TO_POWERS @ changes], axis=1)
        found.append([column[parts == 0] for column in (starts[phase] + offset, 1 / span, coefficients)])
        if not parts.any():
            break
        phase, offset, span = (
            phase.repeat(parts),
            offset.repeat(parts),
            span.repeat(parts) / parts.repeat(parts),
        )
        offset += span * (np.arange(len(span)) - (np.cumsum(parts) - parts).repeat(parts))
    rest = np.zeros_like(coefficients[:1])
    rest[0, 0] = function(np.array([len(durations) - 1]), durations[-1:])[0] * lasting + 0.0
    found.append([starts[-1:] + MOMENT, np.zeros(1), rest])
    begin, rate, coefficients = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(begin, kind="stable")
    return Pieces(begin[order], rate[order], coefficients[order])


class Playback:
    """Many functions at one time. Each waits at its first value until its own start time."""

    def __init__(self, functions: Sequence[Pieces], start_times: Sequence[float]) -> None:
        begin, self._rates, self._coefficients = map(np.concatenate, zip(*functions, strict=True))
        owners = np.repeat(np.arange(len(functions)), [len(pieces.begin) for pieces in functions])
        self._keys = owners + 1j * begin  # complex numbers sort by their real part first
        self._ends = np.where(self._rates > 0, np.roll(begin, -1), np.inf)
        self._start_times = np.array(start_times)
        # Each function's piece of the moment, which most steps can use again.
        self._begin, self._end, self._rate = np.zeros((3, len(functions)))
        self._current = np.zeros((*self._coefficients.shape[1:], len(functions)))

    def at(self, time: float) -> np.ndarray:
        """Return channel × function."""
        times = np.maximum(time - self._start_times, 0)
        if len(stale := ((times < self._begin) | (times >= self._end)).nonzero()[0]):
            piece = self._keys.searchsorted(stale + 1j * times[stale], side="right") - 1
            self._begin[stale], self._end[stale] = self._keys[piece].imag, self._ends[piece]
            self._rate[stale] = self._rates[piece]
            self._current[..., stale] = self._coefficients[piece].transpose(1, 2, 0)
        return _evaluate(self._current, (times - self._begin) * self._rate)


def _evaluate(coefficients: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    powers = np.ones((TERMS, len(fraction)))
    for power in range(1, TERMS):
        np.multiply(powers[power - 1], fraction, out=powers[power])
    return np.einsum("pcn,pn->cn", coefficients, powers)
