"""The node inside the user's own `gz sim`."""

import os
import shlex
from contextlib import ExitStack, closing
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.formats.yaml_parser import parse_yaml
from sim3d_actor.gazebo.server.host import Host
from sim3d_actor.gazebo.server.window import Window
from sim3d_actor.ros.context import ARGUMENTS_VARIABLE, open_node
from sim3d_actor.ros.node import SimulationNode, open_engine
from sim3d_actor.ros.settings import Settings, declare_settings

_GAZEBOS_OWN = {"world", "gui", "paused", "rate"}


class HostedNode(Host):
    """Starts the node once the world has loaded, and ends it with the server."""

    def __init__(self) -> None:
        super().__init__()
        self._cleanup = ExitStack()

    def start(self) -> None:
        """Start the node. A `-p` argument wins over the plugin's elements, and they over a parameter file."""
        elements = self.plugin_elements()
        namespace = elements.pop("namespace", "")
        arguments = shlex.split(os.environ.get(ARGUMENTS_VARIABLE, ""))
        overrides = {name: self._value_of_element(name, text) for name, text in elements.items()}
        for option, rule in pairwise(arguments):
            if option in ("-p", "--param"):
                name, _, text = rule.partition(":=")
                overrides[name] = parse_yaml(text, name)

        node = self._cleanup.enter_context(open_node(arguments, overrides, namespace))
        settings = declare_settings(node)
        settings.gui = False
        engine = self._cleanup.enter_context(closing(open_engine(node, settings, self)))
        self._cleanup.enter_context(closing(SimulationNode(node, engine, settings, sets_pace=False)))
        if overrides.get("gui"):  # not from a parameter file, since `gz sim` may have its own window
            self._cleanup.enter_context(closing(Window()))

    def update(self, info: object, ecm: object) -> None:
        """Go on after physics. An error in starting reaches the plugin, which prints it and ends `gz sim`."""
        super().update(info, ecm)
        if self.error:
            self.shutdown()
            raise self.error if isinstance(self.error, Sim3dError) else Sim3dError(repr(self.error))

    def shutdown(self) -> None:
        """End the node."""
        self.listen(None)
        self._cleanup.close()

    def _value_of_element(self, name: str, text: str) -> object:
        valid = [entry.name for entry in fields(Settings) if entry.name not in _GAZEBOS_OWN]
        if name not in valid:
            raise unknown("plugin element", name, [*valid, "namespace"])
        if name == "scene":  # beside the world's file
            return str(Path(self.element.get_first_element().file_path()).parent / text)
        return text if isinstance(getattr(Settings, name), str) else parse_yaml(text, name)
