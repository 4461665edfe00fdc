"""The temporary folder for the meshes and images that Gazebo and RViz read."""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim3d_actor.gazebo.server.signals import in_main_thread

_folders: set[tuple[int, str]] = set()  # each with the process that owns it


@contextmanager
def asset_folder(embedded: bool) -> Iterator[Path]:
    """Give a folder that goes even if SIGTERM kills the program. `gz sim` handles that signal itself."""
    if embedded and in_main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _clean_up_and_die)
    with tempfile.TemporaryDirectory(prefix="sim3d-") as name:
        _folders.add((os.getpid(), name))
        try:
            yield Path(name)
        finally:
            _folders.discard((os.getpid(), name))


def _clean_up_and_die(number: int, _: object) -> None:
    for owner, name in _folders:
        if owner == os.getpid():  # and not the parent of a fork
            shutil.rmtree(name, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
