"""Gazebo's window, and the clicks in it."""

import os
import shutil
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator
from xml.sax.saxutils import escape

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import LIBRARY_FOLDER
from sim3d_actor.gazebo.backend.components import TAG
from sim3d_actor.gazebo.backend.messages import Double_V, Plugin_V
from sim3d_actor.gazebo.system import System

CLICK_PLUGIN = LIBRARY_FOLDER / "libsim3d_clicks.so"
# The window is three processes. All end when it closes, or when our pipe does, even if we are killed.
_COMMAND = "exec 3<&0; { read _ <&3; kill -KILL 0; } & gz sim -g; kill -KILL 0"
_PATIENCE = 60.0  # s; a window without a 3D view never loads our plugin


class Clicks:
    """Gathers the clicks in any window of this server."""

    def __init__(self, system: System) -> None:
        self._components, self._node = system.components, system.control.node
        self._topic = f"{system.control.prefix}/sim3d/click"
        self._messages: deque[Double_V] = deque(maxlen=100)
        self.windows = 0  # that have reported
        self._node.subscribe(self._topic, Double_V, self._messages.append)
        self.offer_plugin()

    def offer_plugin(self) -> None:
        """A window loads the plugins of all visuals, even of one with nothing to draw."""
        if CLICK_PLUGIN.exists():
            settings = f"<topic>{escape(self._topic)}</topic>"
            plugin = {"name": "Sim3dClicks", "filename": str(CLICK_PLUGIN), "innerxml": settings}
            info = Plugin_V(plugins=[plugin]).SerializeToString()
            self._components.create([self._components.world], SystemPluginInfo=info, Visual=TAG)

    def take(self, on_new_window: Callable[[], None]) -> Iterator[np.ndarray]:
        """Yield each click's origin and direction, in ROS axes. Another thread has put them by."""
        while self._messages:
            if ray := self._messages.popleft().data:
                yield np.reshape(ray, (2, 3))
            else:
                self.windows += 1
                on_new_window()

    def close(self) -> None:
        self._node.unsubscribe(self._topic)


def check_display() -> None:
    if not shutil.which("gz"):
        raise Sim3dError("Gazebo's window needs the command `gz`, which is not on the PATH")
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise Sim3dError("Gazebo's window needs a display, and DISPLAY is not set")


class Window:
    """`gz sim -g`, attached to the server whose partition is in the environment."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(_COMMAND, shell=True, stdin=subprocess.PIPE, start_new_session=True)
        self._due = 0.0

    @property
    def is_open(self) -> bool:
        return self._process.poll() is None

    def wait_until_shown(self, clicks: Clicks, iterate: Callable[[], None]) -> None:
        """The server must iterate meanwhile, or the window would get no scene."""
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
        self._process.communicate()
