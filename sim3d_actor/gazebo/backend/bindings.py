"""Gazebo's own Python bindings under names without a version, and ours for what those cannot reach."""

from importlib import import_module
from pathlib import Path
from typing import Any

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.releases import Version, release_of


def _load(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise Sim3dError(
            f"Gazebo cannot be loaded ({error}). Install gz-sim 8, 9 or 10 with its Python bindings and "
            "build sim3d_actor against it, or start through ./run, which does both."
        ) from None


_load("google.protobuf")
native = _load("sim3d_actor._native")
LIBRARY_FOLDER = Path(native.__file__).parent

VERSION: Version = native.GAZEBO_VERSION
RELEASE = release_of(VERSION)
gz_math, sdformat, gz_sim = map(_load, RELEASE.bindings)
