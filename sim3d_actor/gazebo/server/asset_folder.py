"""The temporary folder for the meshes and images that Gazebo and RViz read."""

import fcntl
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sim3d_actor.gazebo.server.signals import in_main_thread
from sim3d_actor.geometry.assets import NoRoomError

_PREFIX = "sim3d-"
_MARK = ".sim3d-assets"  # made once the folder is locked, so that no other folder is ever taken for abandoned
_folders: set[tuple[int, str]] = set()  # each with the process that owns it


@contextmanager
def asset_folder(embedded: bool) -> Iterator[Path]:
    """Give a folder that goes even if SIGTERM kills the program. `gz sim` handles that signal itself."""
    if embedded and in_main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _clean_up_and_die)
    with ExitStack() as cleanup:
        try:
            _clear_abandoned()
            name = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX))
            with suppress(OSError):  # on a disk that has no locks, it is never cleared
                cleanup.enter_context(_locked(name))
                Path(name, _MARK).touch()
        except OSError as error:
            raise NoRoomError.caused_by(error, tempfile.tempdir or "a temporary folder") from None
        _folders.add((os.getpid(), name))
        try:
            yield Path(name)
        finally:
            _folders.discard((os.getpid(), name))


def _clear_abandoned() -> None:
    """Delete this user's folders whose processes have been killed, which has ended their locks."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid() and (folder / _MARK).exists():
                with _locked(folder):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path | str) -> Iterator[None]:
    """Hold a folder's lock, or raise `OSError` if another has it."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _clean_up_and_die(number: int, _: object) -> None:
    for owner, name in _folders:
        if owner == os.getpid():  # and not the parent of a fork
            shutil.rmtree(name, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
