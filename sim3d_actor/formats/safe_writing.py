"""Writing files so that a failure leaves what was there before whole."""

import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sim3d_actor.errors import Sim3dError


def write_with_assets(path: Path, data: bytes, assets: Mapping[Path, bytes]) -> None:
    """Write the assets, and then the file that refers to them. After a failure the folder is as it was."""
    created: list[Path] = []
    try:
        for asset, content in assets.items():
            created += [new for new in (asset.parent, asset) if not new.exists()]
            asset.parent.mkdir(exist_ok=True)
            _replace(asset, content)
        _replace(path, data)
    except (OSError, ValueError) as error:
        for new in reversed(created):
            _delete(new)
        raise Sim3dError(f"cannot save {path}: {getattr(error, 'strerror', None) or error}") from None


def _replace(path: Path, data: bytes) -> None:
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError("it is read-only, or no regular file")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _delete(path: Path) -> None:
    with suppress(OSError, ValueError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
