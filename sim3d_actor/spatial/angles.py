"""Angles as users read them."""

import numpy as np


def wrapped_degrees(degrees: np.ndarray) -> np.ndarray:
    """Return angles in [-180°, 180°]. Those that are there already stay exactly as they are."""
    is_outside = np.abs(degrees) > 180 + 1e-12
    return np.where(is_outside, (degrees + 180) % 360 - 180, degrees)
