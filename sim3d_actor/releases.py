"""What differs from one release of Gazebo to another."""

import importlib.util

# Jetty's, Ionic's and Harmonic's.
_SDFORMAT_MODULES = ("sdformat", "sdformat15", "sdformat14")


def sdformat_module() -> str:
    """Return the name under which libsdformat's Python bindings are installed, without loading them.

    If there are none, this is the newest name, so that importing it says what is missing.
    """
    for name in _SDFORMAT_MODULES:
        if importlib.util.find_spec(name) is not None:
            return name
    return _SDFORMAT_MODULES[0]
