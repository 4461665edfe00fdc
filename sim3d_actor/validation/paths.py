"""Checks of the files that users name."""

import os
from pathlib import Path

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, located

PathLike = str | os.PathLike[str]


def as_path(path: object) -> Path:
    """Return text or a path as a `Path`, with a leading `~` expanded. The file need not exist."""
    if not isinstance(path, str | os.PathLike):
        raise Sim3dError(f"a file is named by its path, not by a {type(path).__name__}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """Return the content of a regular file. A pipe or a device is refused, as it could block for ever.

    Args:
        path: The file.
        limit: The most bytes that it may have. The default is the limit for model files.

    Raises:
        LocatedError: The file is missing, unreadable or too large.
    """
    with located(path):
        try:
            if not path.is_file():
                raise Sim3dError("not a file" if path.exists() else "no such file")
            limits.check("bytes", path.stat().st_size, limit or limits.MODEL_FILE_BYTES)
            return path.read_bytes()
        except OSError as error:
            raise Sim3dError(error.strerror) from None
