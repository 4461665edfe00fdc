"""Gazebo's window, as a process of its own."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.server.clicks import CLICK_PLUGIN, Clicks

# The window is three processes. All end when it closes, or when our pipe does, even if we are killed.
_COMMAND = "exec 3<&0; { read _ <&3; kill -KILL 0; } & gz sim -g; kill -KILL 0"
_PATIENCE = 60.0  # s; a window without a 3D view never loads our plugin


class Window:
    """`gz sim -g`, attached to the server whose partition is in the environment."""

    def __init__(self) -> None:
        if not shutil.which("gz"):
            raise Sim3dError("Gazebo's window needs the command `gz`, which is not on the PATH")
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise Sim3dError("Gazebo's window needs a display, and DISPLAY is not set")
        self._process = subprocess.Popen(_COMMAND, shell=True, stdin=subprocess.PIPE, start_new_session=True)
        self._due = 0.0

    @property
    def is_open(self) -> bool:
        """Whether the user has not closed it."""
        return self._process.poll() is None

    def wait_until_shown(self, clicks: Clicks, iterate: Callable[[], object]) -> None:
        """Return when it shows the world. The server must iterate meanwhile, or it would get no scene."""
        deadline = time.monotonic() + _PATIENCE
        while CLICK_PLUGIN.exists() and not clicks.windows and time.monotonic() < deadline:
            if not self.is_open:
                raise Sim3dError("Gazebo's window did not open; its own error is above. Check DISPLAY.")
            iterate()
            time.sleep(0.02)

    def keep_pace(self, seconds: float) -> None:
        """Return no sooner than `seconds` after the last call did, for as long as the window is open."""
        now = time.monotonic()
        self._due = max(self._due + seconds, now)
        if self.is_open:
            time.sleep(self._due - now)

    def close(self) -> None:
        """End it, and wait for that."""
        self._process.communicate()
