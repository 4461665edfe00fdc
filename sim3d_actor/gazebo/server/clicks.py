"""The clicks in any window of a server."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from sim3d_actor.gazebo.backend.bindings import LIBRARY_FOLDER
from sim3d_actor.gazebo.backend.components import TAG
from sim3d_actor.gazebo.backend.messages import Double_V, Plugin_V
from sim3d_actor.gazebo.server.host import Host
from sim3d_actor.scene.behaviour import Behaviour, Step
from sim3d_actor.scene.scene import Scene

CLICK_PLUGIN = LIBRARY_FOLDER / "libsim3d_clicks.so"


class Clicks(Behaviour):
    """Has each window load our plugin, and passes on what that reports.

    Attributes:
        windows: How many have said that they are ready.
    """

    def __init__(
        self,
        host: Host,
        on_click: Callable[[np.ndarray, np.ndarray], object],
        on_new_window: Callable[[], None],
    ) -> None:
        """`on_click` gets the origin and the direction of a ray, in ROS axes."""
        self.windows = 0
        self._components = host.components
        self._node = host.control.node
        self._topic = f"{host.control.prefix}/sim3d/click"
        self._on_click = on_click
        self._on_new_window = on_new_window
        self._messages: deque[Any] = deque(maxlen=100)  # another thread puts them by

    def attach(self, scene: Scene) -> None:
        """Start to listen."""
        self._node.subscribe(self._topic, Double_V, self._messages.append)
        self.reset()

    def after_step(self, step: Step, events: Sequence[object]) -> None:
        """Pass on what has come."""
        if self._messages:
            self.in_pause(())

    def in_pause(self, events: Sequence[object]) -> None:
        """Pass on what has come. An empty message says that a window is ready."""
        while self._messages:
            ray = self._messages.popleft().data
            if ray:
                self._on_click(np.array(ray[:3]), np.array(ray[3:]))
            else:
                self.windows += 1
                self._on_new_window()

    def reset(self) -> None:
        """Offer the plugin. A window loads the plugins of all visuals, even of one with nothing to draw."""
        if CLICK_PLUGIN.exists():
            settings = f"<topic>{escape(self._topic)}</topic>"
            plugin = {"name": "Sim3dClicks", "filename": str(CLICK_PLUGIN), "innerxml": settings}
            plugins = Plugin_V(plugins=[plugin]).SerializeToString()
            self._components.create([self._components.world], SystemPluginInfo=plugins, Visual=TAG)

    def detach(self) -> None:
        """Stop listening."""
        self._node.unsubscribe(self._topic)
