"""How strongly an actor reflects radar."""

import numpy as np
import numpy.typing as npt

from sim3d_actor.driving.design import Design
from sim3d_actor.errors import Sim3dError
from sim3d_actor.spatial.angles import wrapped_degrees
from sim3d_actor.validation.numbers import numbers


def cross_section(design: Design, azimuth: npt.ArrayLike, elevation: npt.ArrayLike) -> np.ndarray | float:
    """Return dBsm in directions given in degrees. It is linear in dBsm, and constant past the edges."""
    from scipy.ndimage import map_coordinates

    columns = _fractional_index(wrapped_degrees(numbers("azimuth", azimuth)), design.rcs_azimuth_angles)
    rows = _fractional_index(numbers("elevation", elevation, -90, 90), design.rcs_elevation_angles)
    try:
        rows, columns = np.broadcast_arrays(rows, columns)
    except ValueError:
        raise Sim3dError("azimuth and elevation must have shapes that broadcast together") from None
    values = map_coordinates(design.rcs_table, [rows.ravel(), columns.ravel()], order=1, mode="nearest")
    return values.reshape(rows.shape)[()]


def _fractional_index(angles: np.ndarray, known: np.ndarray) -> np.ndarray:
    return np.interp(angles, known, range(len(known)))
