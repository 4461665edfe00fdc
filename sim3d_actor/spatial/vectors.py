"""Lengths and directions of many vectors at once."""

import numpy as np

Vector = tuple[float, float, float]  # one vector, where it must be hashable


def dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the dot product of each row of `first` with the same row of `second`."""
    return np.einsum("ni,ni->n", first, second)


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Return the Euclidean length of each row."""
    return np.sqrt(np.einsum("ni,ni->n", vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each three-vector along the last axis to length 1. A zero vector comes to point up."""
    sizes = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    result = np.zeros(vectors.shape)
    result[..., 2] = 1
    return np.divide(vectors, sizes, out=result, where=sizes > 0)


def as_vector(values: np.ndarray) -> Vector:
    """Return an array of three numbers as a tuple of Python's own."""
    x, y, z = values.tolist()
    return x, y, z
