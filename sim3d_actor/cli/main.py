"""The `sim3d` command: the node, with a Gazebo server inside it."""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import fields

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.server.signals import SIGNALS
from sim3d_actor.ros.context import command_line_node, own_arguments
from sim3d_actor.ros.node import SimulationNode, open_engine
from sim3d_actor.ros.settings import Settings, declare_settings


class _Stop:
    """Ctrl-C and SIGTERM end the node: by an exception while the world loads, else between two steps."""

    def __init__(self) -> None:
        self.is_asked = False
        self.node: SimulationNode | None = None
        self._raises = False
        for number in SIGNALS:
            signal.signal(number, self._ask)

    @contextmanager
    def at_once(self) -> Iterator[None]:
        self._raises = True
        try:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)  # `__main__` has blocked them
            yield
        finally:
            self._raises = False

    def _ask(self, *_: object) -> None:
        self.is_asked = True
        if self.node:
            self.node.is_stopping = True
        elif self._raises:
            self._raises = False
            raise KeyboardInterrupt


def main() -> int:
    """Run the command, and return its exit code."""
    stop = _Stop()
    try:
        arguments = vars(_parser().parse_args(own_arguments()))
        _run({name: value for name, value in arguments.items() if value is not None}, stop)
    except KeyboardInterrupt:
        pass
    except Sim3dError as error:
        if not stop.is_asked:  # an interrupted import, for one, looks like a missing library
            print(f"sim3d: {error}", file=sys.stderr)
            return 1
    for number in SIGNALS:  # or Python, as it ends, would let them kill it again
        signal.signal(number, signal.SIG_IGN)
    return 0


def _run(overrides: dict[str, object], stop: _Stop) -> None:
    with ExitStack() as cleanup:
        node = cleanup.enter_context(command_line_node(overrides))
        settings = declare_settings(node)
        with stop.at_once():
            engine = cleanup.enter_context(closing(open_engine(node, settings)))
        stop.node = cleanup.enter_context(closing(SimulationNode(node, engine, settings, sets_pace=True)))
        if not stop.is_asked:
            state = "paused" if settings.paused else "running"
            node.get_logger().info(f"Gazebo is {state} with {len(engine.scene.own_rows())} actors")
            engine.server.run_until_stopped(settings.paused)


def _parser() -> argparse.ArgumentParser:
    docs = {entry.name: entry.metadata["doc"] for entry in fields(Settings)}
    parser = argparse.ArgumentParser(
        "sim3d",
        description="Run actors in Gazebo as a ROS 2 node.",
        epilog="Other settings are ROS parameters: --ros-args -p sample_time:=0.01",
    )
    parser.add_argument("scene", nargs="?", metavar="SCENE.yaml", help=docs["scene"])
    parser.add_argument("--world", metavar="FILE.sdf", help=docs["world"])
    parser.add_argument("--gui", action="store_true", default=None, help=docs["gui"])
    parser.add_argument("--paused", action="store_true", default=None, help=docs["paused"])
    parser.add_argument("--rate", type=float, metavar="R", help=docs["rate"])
    parser.add_argument("--duration", type=float, metavar="S", help=docs["duration"])
    return parser
