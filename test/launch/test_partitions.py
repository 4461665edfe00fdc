"""What the launch files and the bridge rely on, without launch."""

import os
import subprocess
import uuid
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from sim3d_actor import Sim3dError
from sim3d_actor.gazebo.server.partition import Reservation, current_partition

ROOT = Path(__file__).parents[2]


def gazebo_topics(partition):
    environment = os.environ | {"GZ_PARTITION": partition}
    return subprocess.check_output(["gz", "topic", "--list"], env=environment, text=True).split()


def test_each_client_tells_the_partition_that_reaches_its_world(start_sim3d, tmp_path):
    """Gazebo names its default partition after the user, so a made-up user has it free."""
    environment = {name: value for name, value in os.environ.items() if name != "GZ_PARTITION"}
    environment["USER"] = uuid.uuid4().hex
    (tmp_path / "yard.sdf").write_text('<sdf version="1.11"><world name="yard"/></sdf>')
    first = start_sim3d(environment=environment)
    assert first.gz_partition.endswith(environment["USER"])
    # Spelled out, the default partition is still the one that is taken.
    environment["GZ_PARTITION"] = first.gz_partition
    second = start_sim3d("--world", tmp_path / "yard.sdf", environment=environment)
    for node, world in (first, "sim3d"), (second, "yard"):
        topics = gazebo_topics(node.gz_partition)
        assert {topic.split("/")[2] for topic in topics if topic.startswith("/world/")} == {world}


def test_a_node_runs_in_the_partition_that_was_reserved_for_it(start_sim3d):
    reservation = Reservation(uuid.uuid4().hex)
    node = start_sim3d(environment=os.environ | reservation.environment, gz_partition="ignored")
    assert node.gz_partition == reservation.name
    with pytest.raises(Sim3dError, match="read-only"):
        node.set_parameters(gz_partition="other")
    reservation.release()


def test_a_partition_is_taken_until_it_is_released():
    wanted = uuid.uuid4().hex
    first = Reservation(wanted)
    second = Reservation(wanted)
    first.release()
    third = Reservation(wanted)
    assert first.name == third.name == wanted != second.name
    second.release()
    third.release()


@pytest.mark.parametrize("name", ["two words", "a@b", "/", "a//b"])
def test_a_name_that_gazebo_refuses_means_its_default(name, monkeypatch):
    monkeypatch.delenv("GZ_PARTITION", raising=False)
    default = current_partition()
    monkeypatch.setenv("GZ_PARTITION", name)
    assert current_partition() == default


def test_the_example_bridge_has_the_robots_topics():
    entries = yaml.safe_load((ROOT / "config" / "robot_bridge.yaml").read_text())
    topics = ElementTree.parse(ROOT / "examples" / "robot.sdf").iter("topic")
    assert {entry["gz_topic_name"] for entry in entries} == {f"/{topic.text}" for topic in topics}
