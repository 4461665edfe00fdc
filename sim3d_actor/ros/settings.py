# ruff: noqa: E501
"""The node's parameters, declared once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.ros.context import open_node
from sim3d_actor.spatial.coordinates import ALIASES
from sim3d_actor.validation.numbers import positive_number

PARTITION_PARAMETER = "gz_partition"


def _setting(default: Any, doc: str, live: bool = False) -> Any:
    return field(default=default, metadata={"doc": doc, "live": live})


@dataclass
class Settings:
    """A live one can be changed while the node runs."""

    # fmt: off
    scene: str = _setting("", "A scene file to load. A reset returns to it.")
    world: str = _setting("", "An SDF world to run instead of the built-in one.")
    gui: bool = _setting(False, "Open Gazebo's window.")
    paused: bool = _setting(False, "Start paused.")
    rate: float = _setting(1.0, "Simulated seconds per real second; 0 is flat out.", live=True)
    duration: float = _setting(0.0, "Exit at this simulation time in s; 0 is never.")
    sample_time: float = _setting(0.02, "The length of a step in s.")
    physics_step: float = _setting(0.0, "The length of a physics sub-step in s; 0 leaves the choice to the world.")
    ground: bool = _setting(True, "Add the actor `ground`, unless the world has static scenery of its own.")
    coordinate_system: str = _setting("ROS", "Of actors and requests that name none.")
    frame_prefix: str = _setting("", "Put before every TF frame, as in `sim_a/`. With one, the clock is on `clock` in the node's namespace.")
    publish_clock: bool = _setting(True, "Publish /clock. Turn it off where a bridge does.", live=True)
    tf_rate: float = _setting(0.0, "Most TF messages per simulated second; 0 is one each step.", live=True)
    states_rate: float = _setting(0.0, "Most ~/states messages per simulated second; 0 is one each step.", live=True)
    tf_aliases: str = _setting("", "TF aliases that every actor gets besides that of its own system, as in `sae, vrml`.", live=True)
    model_tf: bool = _setting(False, "Publish TF for Gazebo's other models and their links too.", live=True)
    # fmt: on

    @property
    def aliases(self) -> list[str]:
        """Those in `tf_aliases`."""
        return _alias_list(self.tf_aliases)

    @property
    def clock_topic(self) -> str:
        """Instances that share /tf under a prefix each have a clock of their own."""
        return "clock" if self.frame_prefix else "/clock"


def declare_settings(node: Node) -> Settings:
    """Return the node's parameters as settings, which follow later changes."""
    settings = Settings()
    for entry in fields(Settings):
        # Typing is checked here instead, so that `rate:=2` is as good as `rate:=2.0`.
        about = ParameterDescriptor(
            description=entry.metadata["doc"], read_only=not entry.metadata["live"], dynamic_typing=True
        )
        setattr(settings, entry.name, _checked(node.declare_parameter(entry.name, entry.default, about)))

    def update(parameters: list[Parameter]) -> SetParametersResult:
        try:
            ours = [parameter for parameter in parameters if parameter.name in vars(settings)]
            vars(settings).update({parameter.name: _checked(parameter) for parameter in ours})
        except Sim3dError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(update)
    return settings


def declare_partition(node: Node, partition: str) -> None:
    """Tell the world's Gazebo partition in a parameter. It is a report, so nothing can set it."""
    about = ParameterDescriptor(description="The GZ_PARTITION that reaches this world.", read_only=True)
    node.declare_parameter(PARTITION_PARAMETER, partition, about, ignore_override=True)


def read_settings(namespace: str, files: Sequence[str], overrides: Mapping[str, Any]) -> Settings:
    """Return what the node would make of these parameter files. Only a node can tell which sections apply."""
    for file in files:
        if not Path(file).is_file():
            raise Sim3dError(f"there is no parameter file {file}")
    arguments = [word for file in files for word in ("--params-file", file)]
    with open_node(arguments, overrides, namespace) as node:
        return declare_settings(node)


def _checked(parameter: Parameter) -> Any:
    name = parameter.name
    value = parameter.value
    kind = type(getattr(Settings, name))
    if kind is float:
        return positive_number(name, value, zero=True)
    if not isinstance(value, kind):
        raise Sim3dError(f"{name} must be {'true or false' if kind is bool else 'text'}, not {value!r}")
    if name == "tf_aliases":
        for alias in set(_alias_list(str(value))) - ALIASES.keys():
            raise unknown("TF alias", alias, ALIASES)
    return value


def _alias_list(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()
