"""Starting ROS 2, for the command, the plugin, the client and launch files."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import rclpy
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from sim3d_actor.errors import Sim3dError

NODE_NAME = "sim3d"
ARGUMENTS_VARIABLE = "SIM3D_ROS_ARGS"  # `gz sim` takes no ROS arguments, so they are passed here

_BAD_ARGUMENTS = (
    RuntimeError,
    rclpy_implementation.RCLError,
    rclpy_implementation.RCLInvalidROSArgsError,
    rclpy_implementation.UnknownROSArgsError,
)


def start_ros(arguments: Sequence[str] = ()) -> rclpy.Context:
    """Return a ROS context of its own, which leaves signals alone. `arguments` follow `--ros-args`."""
    return _start(["--ros-args", *arguments])


@contextmanager
def open_node(arguments: Sequence[str], overrides: Mapping[str, Any], namespace: str = "") -> Iterator[Node]:
    """Give our node in a context of its own. `arguments` follow `--ros-args`."""
    with _node_in(start_ros(arguments), overrides, namespace) as node:
        yield node


@contextmanager
def command_line_node(overrides: Mapping[str, Any]) -> Iterator[Node]:
    """Give our node, with the ROS arguments of this process."""
    with _node_in(_start(sys.argv), overrides, "") as node:
        yield node


def own_arguments() -> list[str]:
    """Return the arguments of this process that are not for ROS."""
    with _refusing_bad_arguments():
        return remove_ros_args(sys.argv)[1:]


def _start(arguments: Sequence[str]) -> rclpy.Context:
    context = rclpy.Context()
    with _refusing_bad_arguments():
        rclpy.init(args=list(arguments), context=context, signal_handler_options=SignalHandlerOptions.NO)
    return context


@contextmanager
def _node_in(context: rclpy.Context, overrides: Mapping[str, Any], namespace: str) -> Iterator[Node]:
    with ExitStack() as cleanup:
        cleanup.callback(context.shutdown)
        parameters = [Parameter(name, value=value) for name, value in overrides.items()]
        with _refusing_bad_arguments():
            node = Node(NODE_NAME, context=context, namespace=namespace, parameter_overrides=parameters)
        cleanup.callback(node.destroy_node)
        yield node


@contextmanager
def _refusing_bad_arguments() -> Iterator[None]:
    try:
        yield
    except _BAD_ARGUMENTS as error:
        raise Sim3dError(f"bad ROS arguments: {str(error).splitlines()[0]}") from None
