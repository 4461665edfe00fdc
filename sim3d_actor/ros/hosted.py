"""The node inside the user's own `gz sim`."""

import os
import shlex
from contextlib import ExitStack
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.parameter import Parameter

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.gazebo.system import System
from sim3d_actor.gazebo.window import Window, check_display
from sim3d_actor.ros.node import Bridge, open_world
from sim3d_actor.ros.settings import ARGUMENTS_VARIABLE, NODE_NAME, Settings, declare_settings, start_ros
from sim3d_actor.scene.description import parse_value

_GAZEBOS_OWN = {"world", "gui", "paused", "rate"}


class HostedNode(System):
    def start(self) -> None:
        """A `-p` argument wins over the plugin's elements, and they over a parameter file."""
        self._cleanup = ExitStack()
        elements = self.plugin_elements()
        namespace = elements.pop("namespace", "")
        arguments = shlex.split(os.environ.get(ARGUMENTS_VARIABLE, ""))
        context = start_ros(arguments)
        self._cleanup.callback(context.shutdown)
        values = {name: self._value(name, text) for name, text in elements.items()}
        rules = [rule.split(":=", 1) for flag, rule in pairwise(arguments) if flag in ("-p", "--param")]
        values |= {name: parse_value(text) for name, text in rules}
        overrides = [Parameter(name, value=value) for name, value in values.items()]
        node = Node(NODE_NAME, context=context, namespace=namespace, parameter_overrides=overrides)
        self._cleanup.callback(node.destroy_node)
        settings = declare_settings(node)
        settings.gui = False
        world = self._cleanup.enter_context(open_world(settings, self))
        self._cleanup.callback(Bridge(node, world, settings, sets_pace=False).inbox.close)
        if values.get("gui"):  # not from a parameter file, since `gz sim` may have its own window
            check_display()
            self._cleanup.callback(Window().close)

    def _value(self, name: str, text: str) -> Any:
        valid = [entry.name for entry in fields(Settings) if entry.name not in _GAZEBOS_OWN]
        if name not in valid:
            raise unknown("plugin element", name, [*valid, "namespace"])
        if name == "scene":  # beside the world's file
            text = str(Path(self.element.get_first_element().file_path()).parent / text)
        return text if isinstance(getattr(Settings, name), str) else parse_value(text)

    def fail(self, error: BaseException) -> None:
        """Until the node takes over reporting, an error means that the world cannot run as meant."""
        self.shutdown()
        # The host prints it, stops Gazebo and sets the exit code.
        raise error if isinstance(error, Sim3dError) else Sim3dError(repr(error))

    def shutdown(self) -> None:
        self.listener = None
        getattr(self, "_cleanup", ExitStack()).close()
