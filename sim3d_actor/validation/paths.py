"""Reading the files that users name."""

import os
from pathlib import Path

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise Sim3dError(f"a file is named by its path, not by a {type(path).__name__}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def read_bytes(path: Path) -> bytes:
    """Return a regular file's content; a pipe or a device could block for ever."""
    try:
        if not path.is_file():
            raise Sim3dError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        limits.check(f"{path}: bytes", path.stat().st_size, limits.MODEL_FILE_BYTES)
        return path.read_bytes()
    except OSError as error:
        raise Sim3dError(f"{path}: {error.strerror}") from None
