"""`ros2 launch` as a user runs it: with a bridge, and with something missing."""

import json
import os
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

pytest.importorskip("ros2launch", reason="ros2launch is not installed; a full ROS 2 has it")

from helpers import wait_for
from rcl_interfaces.srv import GetParameters
from two_worlds import write_files

from sim3d_actor.ros.process import running

ROBOT_BRIDGE = Path(__file__).parents[2] / "config" / "robot_bridge.yaml"
CLOCK_BRIDGE = """- topic_name: clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS
"""
# Takes the bridge's place, to show what launch gives it.
RECORDER = """#!/usr/bin/env python3
import json, os, pathlib, signal, sys, yaml
signal.signal(signal.SIGINT, lambda *_: sys.exit())
[(node, section)] = yaml.full_load(open(sys.argv[sys.argv.index("--params-file") + 1])).items()
[namespace] = [word.removeprefix("__ns:=/") for word in sys.argv if word.startswith("__ns:=")]
given = section["ros__parameters"] | {"partition": os.environ["GZ_PARTITION"], "pid": os.getpid()}
draft = pathlib.Path(os.environ["TEST_FOLDER"], namespace)
draft.write_text(json.dumps(given))
draft.rename(draft.with_suffix(".json"))
signal.pause()
"""
OURS = '<group><include file="$(find-pkg-share sim3d_actor)/launch/sim3d.launch.py">{}</include></group>'


@pytest.fixture
def environment(tmp_path):
    """Has a partition of its own, and packages with no executable that hide any real RViz and bridge."""
    index = tmp_path / "share" / "ament_index" / "resource_index" / "packages"
    index.mkdir(parents=True)
    for package in "rviz2", "ros_gz_bridge":
        (index / package).touch()
    yield os.environ | {
        "AMENT_PREFIX_PATH": f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}",
        "GZ_PARTITION": uuid.uuid4().hex,
        "TEST_FOLDER": str(tmp_path),
    }
    for process in processes_of(tmp_path):
        process.kill()


@pytest.fixture
def recorder(tmp_path):
    """Installs the recorder, and gives a function that returns what the one in a namespace was given."""
    executable = tmp_path / "lib" / "ros_gz_bridge" / "parameter_bridge"
    executable.parent.mkdir(parents=True)
    executable.write_text(RECORDER)
    executable.chmod(0o755)

    def given_to(namespace):
        record = tmp_path / f"{namespace}.json"
        wait_for(record.exists)
        return json.loads(record.read_text())

    return given_to


def processes_of(folder):
    """Return the processes that the test with this folder has started."""
    everyone = psutil.process_iter(["environ"], ad_value={})
    return [p for p in everyone if (p.info["environ"] or {}).get("TEST_FOLDER") == str(folder)]


def launch_command(**arguments):
    return ["ros2", "launch", "sim3d_actor", "sim3d.launch.py", *(f"{n}:={v}" for n, v in arguments.items())]


def refusal(command, environment):
    """Return the errors of a launch that must fail and leave no process behind."""
    folder = Path(environment["TEST_FOLDER"])
    with (folder / "output").open("w") as output:  # a pipe would wait for a process that was left behind
        ended = subprocess.run(command, env=environment, stdout=output, stderr=output, timeout=60)
    assert (ended.returncode, processes_of(folder)) == (1, [])
    return [line for line in (folder / "output").read_text().splitlines() if "[ERROR]" in line]


def publishes_clock(node):
    return node.request("get_parameters", GetParameters, names=["publish_clock"]).values[0].bool_value


@pytest.mark.parametrize("hosts", [("sim3d", "gz sim"), ("gz sim", "sim3d")], ids=" then ".join)
def test_each_of_two_launches_has_its_bridge_in_its_own_partition(hosts, environment, recorder, tmp_path):
    scene, _, world = write_files(tmp_path)
    (tmp_path / "clock.yaml").write_text(CLOCK_BRIDGE)
    nodes = []
    with ExitStack() as launches:
        for host, config in zip(hosts, (ROBOT_BRIDGE, tmp_path / "clock.yaml"), strict=True):
            name = f"test_{uuid.uuid4().hex[:8]}"
            command = launch_command(
                namespace=name,
                frame_prefix=f"{name}/",
                scene=scene,
                world=world,
                paused=True,
                use_gz_sim=host == "gz sim",
                bridge_config=config,
            )
            node = launches.enter_context(running(command, f"/{name}/sim3d", environment))
            bridge = recorder(name)
            assert (bridge["partition"], bridge["config_file"]) == (node.gz_partition, str(config))
            nodes.append(node)
        first, second = nodes
        assert first.gz_partition == environment["GZ_PARTITION"] != second.gz_partition
        assert publishes_clock(first) and not publishes_clock(second)
    wait_for(lambda: not processes_of(tmp_path))


def test_the_bridge_ends_with_its_world(environment, recorder, tmp_path):
    (tmp_path / "brief.yaml").write_text("/**/sim3d: {ros__parameters: {duration: 0.1}}")
    name = f"test_{uuid.uuid4().hex[:8]}"
    command = launch_command(namespace=name, params_file=tmp_path / "brief.yaml", bridge_config=ROBOT_BRIDGE)
    subprocess.run(command, env=environment, timeout=60, check=True)
    assert not psutil.pid_exists(recorder(name)["pid"])


@pytest.mark.parametrize(
    ("arguments", "package"),
    [({"use_rviz": True}, "rviz2"), ({"bridge_config": ROBOT_BRIDGE}, "ros_gz_bridge")],
)
@pytest.mark.parametrize("use_gz_sim", [False, True])
def test_a_missing_package_is_named(arguments, package, use_gz_sim, environment, tmp_path):
    *_, world = write_files(tmp_path)
    [error] = refusal(launch_command(world=world, use_gz_sim=use_gz_sim, **arguments), environment)
    assert f"needs the ROS 2 package {package}" in error


@pytest.mark.parametrize(
    ("text", "named"), [(None, "cannot read"), ("- [", "not YAML"), ("scan: 1", "must be a list")]
)
@pytest.mark.usefixtures("recorder")
def test_a_bad_bridge_config_is_named(text, named, environment, tmp_path):
    if text:
        (tmp_path / "bad.yaml").write_text(text)
    [error] = refusal(launch_command(bridge_config=tmp_path / "bad.yaml"), environment)
    assert named in error and "bad.yaml" in error


@pytest.mark.parametrize(
    "failing",
    [OURS.format('<arg name="use_rviz" value="true"/>'), '<node pkg="rviz2" exec="rviz2"/>'],
    ids=["ours", "theirs"],
)
@pytest.mark.parametrize("use_gz_sim", ["false", "true"])
def test_a_later_failure_in_the_including_file_ends_our_world(failing, use_gz_sim, environment, tmp_path):
    scene, _, world = write_files(tmp_path)
    arguments = {"scene": scene, "world": world, "use_gz_sim": use_gz_sim}
    first = OURS.format("".join(f'<arg name="{name}" value="{value}"/>' for name, value in arguments.items()))
    (tmp_path / "stack.launch.xml").write_text(f"<launch>{first}{failing}</launch>")
    assert "rviz2" in refusal(["ros2", "launch", tmp_path / "stack.launch.xml"], environment)[0]
