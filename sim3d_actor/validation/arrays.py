"""Checked, read-only arrays from what a user passes."""

from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError

Vector = tuple[float, float, float]


def frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def numbers(what: str, value: Any, shape: tuple[int | None, ...], dtype: type | None = float) -> np.ndarray:
    """Return `value` read-only and unshared. It must be finite and of `shape` (None: any length)."""
    try:
        array = np.asarray(value)
    except ValueError:  # rows of different lengths
        array = np.asarray(None)
    if array.size == 0:
        raise Sim3dError(f"{what} must not be empty")
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    if array.dtype.kind not in "biuf" or not fits:
        layout = " × ".join(str(n or "N") for n in shape)
        raise Sim3dError(f"{what} must be {layout} numbers" if shape else f"{what} must be a number")
    largest = max(abs(float(array.min())), abs(float(array.max())))
    if not np.isfinite(largest):
        raise Sim3dError(f"{what} must be finite, without NaN")
    limits.check(f"magnitude of {what}", largest, limits.MAGNITUDE)
    is_frozen = array.flags.owndata and not array.flags.writeable
    return frozen(array.astype(dtype or array.dtype, order="C", copy=not is_frozen))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A zero row points up."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    result = np.zeros(vectors.shape)
    result[..., 2] = 1
    return np.divide(vectors, lengths, out=result, where=lengths > 0)
