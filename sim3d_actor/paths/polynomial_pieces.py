"""Functions of time as polynomial pieces, so that a thousand of them are evaluated in one product.

A function has several values at each time, its *channels*.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

TERMS = 8  # of each polynomial
MOMENT = 1e-9  # s: times this close count as equal, since steps of 0.1 s do not add up exactly

# Each piece takes the function's values at these fractions of its span, which are Chebyshev's points.
_NODES = (1 - np.cos(np.linspace(0, np.pi, TERMS))) / 2
# Both of these take the changes from the value at the first node.
_TO_POWERS = np.linalg.inv(np.vander(_NODES, increasing=True))[1:, 1:]
_TO_TAIL = np.linalg.inv(chebyshev.chebvander(2 * _NODES - 1, TERMS - 1))[-2:, 1:]
# The tail, the last two Chebyshev terms, bounds the error, which is about a hundredth of it.
_LARGEST_TAIL = 1e-7
_MOST_PIECES = 200_000
_MOST_SPLITS = 7  # one within another

# Takes indices of phases and seconds into them, and returns the channels along a new last axis.
PhasedFunction = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Pieces(NamedTuple):
    """One function of time. Its last piece holds for ever.

    Attributes:
        begin: The time at which each piece begins, in seconds and ascending.
        rate: One over each piece's duration, so that its polynomial's argument runs from 0 to 1.
        coefficients: Piece × power × channel, with the lowest power first.
    """

    begin: np.ndarray
    rate: np.ndarray
    coefficients: np.ndarray

    def at(self, times: np.ndarray) -> np.ndarray:
        """Return the values at `times` (s), as channel × time."""
        piece = np.searchsorted(self.begin[1:], times, side="right")
        fraction = (times - self.begin[piece]) * self.rate[piece]
        return evaluate(self.coefficients[piece].transpose(1, 2, 0), fraction)


def evaluate(coefficients: np.ndarray, fraction: np.ndarray) -> np.ndarray:
    """Return channel × n values of n polynomials (power × channel × n), each at its own `fraction`."""
    powers = np.ones((TERMS, len(fraction)))
    for power in range(1, TERMS):
        np.multiply(powers[power - 1], fraction, out=powers[power])
    return np.einsum("pcn,pn->cn", coefficients, powers)


def concatenate(parts: Sequence[Pieces]) -> Pieces:
    """Return the rows of all `parts`, one after another."""
    return Pieces(
        np.concatenate([part.begin for part in parts]),
        np.concatenate([part.rate for part in parts]),
        np.concatenate([part.coefficients for part in parts]),
    )


def approximate(function: PhasedFunction, durations: np.ndarray, lasting: np.ndarray) -> Pieces:
    """Return pieces that follow a function to about 1e-9.

    Args:
        function: It must be smooth within each phase.
        durations: Of the phases, in seconds. The first begins at 0.
        lasting: Which channels keep their value after the last phase. The others become zero.
    """
    phase_starts = np.append(0, np.cumsum(durations))
    spans = _Spans(np.arange(len(durations)), np.zeros_like(durations), durations)
    found = []
    for splits in range(_MOST_SPLITS + 1):
        coefficients, parts = _fit(function, spans)
        if splits == _MOST_SPLITS or parts.sum() > _MOST_PIECES:
            parts[:] = 0
        is_done = parts == 0
        begin = phase_starts[spans.phase] + spans.offset
        found.append(Pieces(begin[is_done], 1 / spans.duration[is_done], coefficients[is_done]))
        if is_done.all():
            break
        spans = spans.split(parts)

    last_values = function(np.array([len(durations) - 1]), durations[-1:])[0]
    found.append(_constant(phase_starts[-1] + MOMENT, last_values * lasting + 0.0))

    pieces = concatenate(found)
    order = np.argsort(pieces.begin, kind="stable")
    return Pieces(pieces.begin[order], pieces.rate[order], pieces.coefficients[order])


class _Spans(NamedTuple):
    """Stretches of time, each within one phase, that still need a polynomial."""

    phase: np.ndarray
    offset: np.ndarray  # s into the phase
    duration: np.ndarray  # s

    def split(self, parts: np.ndarray) -> "_Spans":
        """Cut each span into its number of equal parts. With 0 it is dropped."""
        duration = self.duration.repeat(parts) / parts.repeat(parts)
        first_part = (np.cumsum(parts) - parts).repeat(parts)
        part_in_span = np.arange(len(duration)) - first_part
        offset = self.offset.repeat(parts) + duration * part_in_span
        return _Spans(self.phase.repeat(parts), offset, duration)


def _fit(function: PhasedFunction, spans: _Spans) -> tuple[np.ndarray, np.ndarray]:
    """Return each span's coefficients, and into how many parts to cut it: 0 if they are good enough."""
    phases = spans.phase[:, None].repeat(TERMS, axis=1)
    times = spans.offset[:, None] + spans.duration[:, None] * _NODES
    values = function(phases, times)

    # Fitting the changes keeps the precision of large values, such as map coordinates.
    first = values[:, :1]
    changes = values[:, 1:] - first
    coefficients = np.concatenate([first, _TO_POWERS @ changes], axis=1)

    tolerance = _LARGEST_TAIL + 1e-12 * abs(first)
    excess = (abs(_TO_TAIL @ changes) / tolerance).max(axis=(1, 2))
    # The tail shrinks with the span to the power of its lower term.
    parts = np.ceil(1.2 * excess ** (1 / (TERMS - 2))).clip(2, 16).astype(int)
    return coefficients, parts * (excess > 1)


def _constant(begin: float, values: np.ndarray) -> Pieces:
    coefficients = np.zeros((1, TERMS, len(values)))
    coefficients[0, 0] = values
    return Pieces(np.array([begin]), np.zeros(1), coefficients)
