"""The baselines: a separate `gz sim` driven by its services, and a bare server that only steps."""

import os
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from benchmarks import scenes
from sim3d_actor.gazebo.backend.bindings import gz_sim
from sim3d_actor.gazebo.backend.messages import Entity, EntityFactory_V, Pose_V
from sim3d_actor.gazebo.backend.transport import Node


@contextmanager
def world_file(sdf: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "world.sdf")).write_text(sdf)
        yield path


def bare_server(sdf: str) -> Callable[[int], object]:
    """Return a function that runs iterations of a server in this process, with Gazebo's default systems."""
    with world_file(sdf) as path, mock.patch.dict(os.environ, GZ_PARTITION=uuid.uuid4().hex):
        config = gz_sim.ServerConfig()
        config.set_sdf_file(str(path))
        server = gz_sim.Server(config)
        server.run(True, 1, False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return lambda iterations: server.run(True, iterations, False)


class Stock:
    """Each call returns when Gazebo has carried it out. Messages are built beforehand, off the clock."""

    def __init__(self, partition: str) -> None:
        self._node = Node(partition)
        self.finish()

    def call(self, service: str, message: Any) -> None:
        assert self._node.request(f"/world/stock/{service}", message, timeout=120) is not None, service

    def finish(self) -> None:
        """Wait for the end of the last command's iteration: physics does its part after the reply."""
        self.call("set_pose_vector/blocking", Pose_V())

    def remove(self, names: list[str]) -> None:
        """There is no batch removal. This queues all the commands without waiting for each."""
        for name in names:
            self.call("remove", Entity(name=name, type="MODEL"))
        self.finish()


@contextmanager
def stock_gazebo(models: str = "") -> Iterator[Stock]:
    partition = uuid.uuid4().hex
    with world_file(scenes.world_sdf(models)) as path:
        environment = os.environ | {"GZ_PARTITION": partition}
        process = subprocess.Popen(["gz", "sim", "-s", "-r", path], env=environment, process_group=0)
        try:
            yield Stock(partition)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def pose_messages(positions: np.ndarray, count: int = 4) -> list[Any]:
    frames, messages = scenes.frames(positions), []
    for _ in range(count):
        translation, rotation = next(frames)
        messages.append(Pose_V())
        for name, (x, y, z), yaw in zip(
            scenes.names(len(positions)), translation, rotation[:, 2], strict=True
        ):
            turn = {"z": np.sin(yaw / 2), "w": np.cos(yaw / 2)}
            messages[-1].pose.add(name=name, position={"x": x, "y": y, "z": z}, orientation=turn)
    return messages


def creation_message(positions: np.ndarray) -> Any:
    pairs = zip(scenes.names(len(positions)), positions, strict=True)
    return EntityFactory_V(
        data=[{"sdf": f"<sdf version='1.11'>{scenes.box_sdf(*pair)}</sdf>"} for pair in pairs]
    )
