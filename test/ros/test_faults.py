"""The node stops cleanly when it must, and lives through what its callers do."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import wait_for
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from sim3d_actor import Sim3dError, srv
from sim3d_actor.gazebo.backend.bindings import RELEASE
from sim3d_actor.ros.process import running, running_node

PLUGIN = '<plugin filename="sim3d-actor-system" name="sim3d::Actors"/>'
PHYSICS = '<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>'
NO_ENGINE = """<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics">
  <engine><filename>missing</filename></engine></plugin>"""
HOSTS = {"embedded": ["sim3d", "--world"], "plugin": ["gz", "sim", "-s", "-r"]}
SIGNALS = [signal.SIGINT, signal.SIGTERM]


def last_words(tmp_path, host, content=PHYSICS, missing=None, plugin=PLUGIN):
    """Return all that a host prints, which must end by itself."""
    (world := tmp_path / "w.sdf").write_text(
        f'<sdf version="1.11"><world name="w">{content}{plugin}</world></sdf>'
    )
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules[{missing!r}] = None" * bool(missing))
    paths = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": paths, "GZ_PARTITION": tmp_path.name}
    result = subprocess.run(
        [*HOSTS[host], world], env=environment, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize("host", HOSTS)
def test_without_physics_start_up_stops_with_one_message(tmp_path, host):
    assert last_words(tmp_path, host, NO_ENGINE).count("DART must be installed") == 1


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("module", [RELEASE.bindings[-1], "sim3d_actor._native", "rclpy"])
def test_without_a_library_start_up_stops_with_one_message(tmp_path, host, module):
    words = last_words(tmp_path, host, missing=module)
    assert module in words and words.count("start through ./run") == 1


def test_a_bad_scene_ends_gz_sim_with_1(tmp_path):
    (tmp_path / "scene.yaml").write_text("actors: [{colour: red}]")
    plugin = PLUGIN.replace("/>", "><scene>scene.yaml</scene></plugin>")
    assert last_words(tmp_path, "plugin", plugin=plugin).count("scene.yaml:1: unknown property 'colour'") == 1


def test_a_broken_world_ends_sim3d_with_1(tmp_path):
    assert "could not load the world" in last_words(tmp_path, "embedded", "<model name='no links'/>")


@pytest.mark.skipif(RELEASE.completes_plugins, reason="this Gazebo adds the systems itself")
def test_gz_sim_says_which_systems_the_world_must_list(tmp_path):
    assert "list gz-sim-physics-system" in last_words(tmp_path, "plugin", content="")


def test_gz_sim_records_a_log(tmp_path):
    (world := tmp_path / "w.sdf").write_text(f'<sdf version="1.11"><world name="w">{PHYSICS}</world></sdf>')
    command = ["gz", "sim", "-s", "-r", "--iterations", "100", "--record-path", tmp_path / "log", world]
    subprocess.run(command, env=os.environ | {"GZ_PARTITION": tmp_path.name}, check=True, timeout=60)
    with closing(sqlite3.connect(tmp_path / "log" / "state.tlog")) as log:
        assert log.execute("select count(*) from messages").fetchone()[0] > 0


def test_bad_ros_arguments_give_no_traceback():
    result = subprocess.run(["sim3d", "--ros-args", "--nonsense"], capture_output=True, text=True)
    assert result.returncode == 1 and "--nonsense" in result.stderr and "Traceback" not in result.stderr


def has_loaded(process, library):
    return any(library in area.path for area in psutil.Process(process.pid).memory_maps())


def wait_for_gazebos_signal_thread(process, temporary):
    """It is the first to start once the world has its folder. A sleep here would miss the moment."""
    threads = Path(f"/proc/{process.pid}/task")
    while not any(temporary.iterdir()) and process.poll() is None:
        pass
    before = set(threads.iterdir())
    while set(threads.iterdir()) <= before and process.poll() is None:
        pass


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("library", ["numpy", "librmw_fastrtps", "libdart", None])
def test_a_signal_during_start_up_exits_0_and_leaves_nothing(tmp_path, library, number):
    (temporary := tmp_path / "tmp").mkdir()
    (scene := tmp_path / "big.yaml").write_text("actors:\n" + "- {shape: box}\n" * 50_000)
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(["sim3d", scene], env=environment, stderr=subprocess.PIPE, text=True) as process:
        if library:
            wait_for(lambda: has_loaded(process, library))
        else:
            wait_for_gazebos_signal_thread(process, temporary)
        process.send_signal(number)
        try:
            errors = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in errors and "Gazebo is running" not in errors
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_ends_gz_sim_with_our_plugin_and_leaves_no_file(tmp_path, number):
    (temporary := tmp_path / "tmp").mkdir()
    plugin = PLUGIN.replace("/>", f"><namespace>/test_{os.getpid()}_{number}</namespace></plugin>")
    (world := tmp_path / "w.sdf").write_text(
        f'<sdf version="1.11"><world name="w">{PHYSICS}{plugin}</world></sdf>'
    )
    environment = os.environ | {"TMPDIR": str(temporary), "GZ_PARTITION": tmp_path.name}
    with running([*HOSTS["plugin"], world], f"/test_{os.getpid()}_{number}/sim3d", environment) as node:
        node.create({"shape": "torus", "physics": True})
        processes = [parent := psutil.Process(node.process.pid), *parent.children(recursive=True)]
        os.killpg(node.process.pid, number)
        assert not psutil.wait_procs(processes, timeout=30)[1]
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_during_a_long_step_tells_the_caller_and_exits_0(tmp_path, number):
    with running_node(environment=os.environ | {"TMPDIR": str(tmp_path)}) as node:
        node.create({"shape": "torus", "physics": True})
        step = node.node.create_client(srv.Step, f"{node.target}/step")
        node.wait_for(step.service_is_ready)
        reply = step.call_async(srv.Step.Request(steps=1_000_000))
        node.wait_for(lambda: node.call("get_transforms").transforms.header.stamp.nanosec)
        process, node.process = node.process, None
        process.send_signal(number)
        assert process.wait(30) == 0
        node.wait_for(reply.done)
        assert "steps did not run: the node is stopping" in reply.result().message
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    assert not list(tmp_path.iterdir())


def test_a_body_that_blows_up_is_named_and_tf_stays_finite(node):
    messages = []
    listener = node.node.create_subscription(TFMessage, "/tf", messages.append, 100)
    node.wait_for(lambda: listener.get_publisher_count() and messages)
    node.create({"name": "top", "shape": "box", "physics": True, "mass": 1e-6, "torque": [1e9, 1e8, 0]})
    with pytest.raises(Sim3dError, match="blew up for 'top'"):
        node.step(10)
    end = round(node.step(2) * 1e9)
    node.wait_for(lambda: any(t.header.stamp.nanosec == end for t in messages[-1].transforms))
    for found in (transform.transform for message in messages for transform in message.transforms):
        place, turn = found.translation, found.rotation
        assert np.isfinite([place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]).all()


def test_awkward_names_are_frames_of_their_own(node):
    names = ['a<b>&"c"', "../x", "left wheel", "left_wheel", "箱", "a/b", "a", "a_sae", "world"]
    frames, markers = set(), set()
    node.node.create_subscription(
        TFMessage, "/tf", lambda m: frames.update(t.child_frame_id for t in m.transforms), 9
    )
    node.node.create_subscription(
        MarkerArray,
        f"{node.target}/markers",
        lambda m: markers.update(k.header.frame_id for k in m.markers),
        9,
    )
    final = node.create(*({"name": name, "shape": "box"} for name in names))
    assert final == [*names[:-2], "a_sae_1", "world_1"]
    node.wait_for(lambda: frames >= set(final) and markers >= set(final))
    with pytest.raises(Sim3dError, match="no '/' at the start and no '::'"):
        node.create({"name": "a::b"})


def test_a_caller_can_neither_write_a_file_nor_read_one_through_an_error(node, tmp_path):
    target = tmp_path / "new.yaml"
    for entry in {"save": target}, {"on_hit": "print"}, {"file": target}, {"texture": target}:
        with pytest.raises(Sim3dError):
            node.create(entry)
    with pytest.raises(Sim3dError):
        node.call("create_actors", scene=f"actors: !!python/object/apply:open [{target}, w]")
    assert not list(tmp_path.iterdir())
    for name in "secret.yaml", "secret.obj", "secret.png", "secret":
        (path := tmp_path / name).write_text("password: hunter2\n")
        for entry in {"file": path}, {"texture": path}, {"shape": {"type": "mesh", "arrays": path}}:
            with pytest.raises(Sim3dError) as error:
                node.create(entry)
            assert "hunter2" not in str(error.value)


LISTENER = """
import sys
from sim3d_actor import msg, srv
from sim3d_actor.ros.client import Client
from tf2_msgs.msg import TFMessage
client, heard = Client(sys.argv[1]), set()
for kind, topic in (TFMessage, "/tf"), (msg.States, client.target + "/states"):
    client.node.create_subscription(kind, topic, lambda message: heard.add(type(message)), 1000)
client.wait_for(lambda: len(heard) == 2)
client.step(0)
print(flush=True)
client.step(100)
input()
"""


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL])
def test_a_frozen_or_dead_client_does_not_hold_up_the_simulation(sim3d, number):
    wall = {"shape": "box", "collisions": False, "overlap_event_enabled": True}
    runner = wall | {"translation": [-2, 0, 1], "linear_velocity": [20, 0, 0]}
    sim3d.create(*[wall | {"translation": [2 * i, 0, 1]} for i in range(200)], runner)
    command = [sys.executable, "-c", LISTENER, sim3d.target]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as listener:
        try:
            listener.stdout.readline()
            wait_for(lambda: sim3d.call("get_transforms").transforms.header.stamp.nanosec)
            listener.send_signal(number)
            # Blocking on each message, for the 0.1 s that DDS allows, would overrun the client's patience.
            assert sim3d.step(1000) == 22
        finally:
            listener.kill()
    sim3d.wait_for(lambda: len(sim3d.events) == 800)
