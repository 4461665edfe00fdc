"""Arrays that cannot be changed in place."""

import numpy as np
import numpy.typing as npt


class Values(np.ndarray):
    """A read-only array, so that `actor.translation[0] = 1` fails instead of doing nothing.

    Arithmetic on it gives ordinary arrays. `actor.translation += offset` works too: it makes a new
    array, which Python then assigns.
    """

    def __array_wrap__(  # type: ignore[override]
        self, array: np.ndarray, context: object = None, return_scalar: bool = False
    ) -> np.ndarray:
        return array[()] if return_scalar else array.view(np.ndarray)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __iadd__(self, other: npt.ArrayLike) -> np.ndarray:  # type: ignore[override, misc]
        return np.add(self, other)

    def __isub__(self, other: npt.ArrayLike) -> np.ndarray:  # type: ignore[override, misc]
        return np.subtract(self, other)

    def __imul__(self, other: npt.ArrayLike) -> np.ndarray:  # type: ignore[override, misc]
        return np.multiply(self, other)

    def __itruediv__(self, other: npt.ArrayLike) -> np.ndarray:  # type: ignore[override, misc]
        return np.divide(self, other)


def read_only(array: np.ndarray) -> np.ndarray:
    """Return a view of `array` as `Values`, to hand to a user. `array` itself stays writable."""
    view = array.view(Values)
    view.flags.writeable = False
    return view


def frozen(array: np.ndarray) -> np.ndarray:
    """Forbid writes to `array` itself and return it, so that immutable objects can share it."""
    array.flags.writeable = False
    return array
