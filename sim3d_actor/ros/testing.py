"""Pytest fixtures that run a real node. In conftest.py: `pytest_plugins = ["sim3d_actor.ros.testing"]`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import pytest

from sim3d_actor.ros.client import Client
from sim3d_actor.ros.process import running_node


@pytest.fixture
def start_sim3d() -> Iterator[Callable[..., Client]]:
    """Gives a function that starts a node, with the arguments of `running_node`. It stops after the test."""
    with ExitStack() as nodes:
        yield lambda *arguments, **parameters: nodes.enter_context(running_node(*arguments, **parameters))


@pytest.fixture
def sim3d(start_sim3d: Callable[..., Client]) -> Client:
    """Gives a client of a paused node that has only the ground. Its `gz_partition` reaches that Gazebo."""
    return start_sim3d()
