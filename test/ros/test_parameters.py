import subprocess
import time
from dataclasses import asdict, fields
from pathlib import Path

import pytest
import yaml
from listening import LATCHED, lookup, next_message, seconds
from pytest import approx
from rcl_interfaces.srv import DescribeParameters
from rosgraph_msgs.msg import Clock
from sim3d_actor.msg import States
from tf2_msgs.msg import TFMessage

from sim3d_actor import Sim3dError
from sim3d_actor.ros.settings import Settings, read_settings

CONFIG = Path(__file__).parents[2] / "config" / "sim3d.yaml"
LIVE = {entry.name: entry.default for entry in fields(Settings) if entry.metadata["live"]}


@pytest.fixture
def node(host, node):  # pytest 7 finds its parameters only through `host`
    yield node
    node.set_parameters(**LIVE)


def test_the_parameter_file_has_every_default_and_description():
    text = CONFIG.read_text()
    assert yaml.safe_load(text)["/**/sim3d"]["ros__parameters"] == asdict(Settings())
    for entry in fields(Settings):
        live = " Live." if entry.metadata["live"] else ""
        assert f"{entry.metadata['doc']}{live} {entry.name}:" in " ".join(text.replace("#", "").split())


@pytest.mark.parametrize("namespace", ["/", "/robot", "/fleet/robot"])
def test_the_parameter_file_works_under_any_namespace(namespace, tmp_path):
    (copy := tmp_path / "copy.yaml").write_text(CONFIG.read_text().replace("tf_rate: 0.0", "tf_rate: 5"))
    assert read_settings(namespace, [str(copy)], {"gui": True}) == Settings(tf_rate=5.0, gui=True)


@pytest.mark.parametrize(("text", "named"), [(None, "no parameter file"), ("rate: [", "copy.yaml")])
def test_a_bad_parameter_file_is_named(text, named, tmp_path):
    if text:
        (tmp_path / "copy.yaml").write_text(text)
    with pytest.raises(Sim3dError, match=named):
        read_settings("/", [str(tmp_path / "copy.yaml")], {})


def test_every_parameter_is_described(node):
    names = list(asdict(Settings()))
    described = node.request("describe_parameters", DescribeParameters, names=names).descriptors
    assert [about.name for about in described if about.description] == names
    assert {about.name for about in described if not about.read_only} == LIVE.keys()


def test_a_bad_change_is_named_and_changes_nothing(node):
    for name, value in {"tf_rate": -1, "tf_aliases": "enu", "publish_clock": 1, "sample_time": 0.1}.items():
        with pytest.raises(Sim3dError, match="enu" if value == "enu" else name):
            node.set_parameters(states_rate=1, **{name: value})
    states = node.listen(States, "~/states")
    node.wait_for(lambda: states)
    node.step(3)
    node.wait_for(lambda: len({seconds(message.header.stamp) for message in states}) == 4)


def test_rates_count_simulated_time_and_a_pause_shows_the_last_step(node):
    tf, states = node.listen(TFMessage, "/tf"), node.listen(States, "~/states")
    node.wait_for(lambda: tf and states)
    node.set_parameters(tf_rate=10, states_rate=4.0)
    node.step(27)
    node.wait_for(
        lambda: seconds(tf[-1].transforms[0].header.stamp) == seconds(states[-1].header.stamp) == 0.54
    )
    assert sorted({seconds(m.transforms[0].header.stamp) for m in tf}) == [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.54]
    assert sorted({seconds(m.header.stamp) for m in states}) == [0, 0.26, 0.5, 0.54]


def test_tf_aliases_can_be_added_while_it_runs(node):
    static = node.listen(TFMessage, "/tf_static", LATCHED)
    node.set("post", translation=[1, 2, 3])
    node.set_parameters(tf_aliases="NED, vrml")
    node.wait_for(lambda: static and any(t.child_frame_id == "post_ned" for t in static[-1].transforms))
    tf = [static[-1], next_message(node, node.listen(TFMessage, "/tf"), 0)]
    assert lookup(tf, "world_ned", "post_ned")[:3, 3] == approx([2, 1, -3])
    assert lookup(tf, "world_vrml", "post_vrml")[:3, 3] == approx([1, 3, -2])


def test_parameters_that_are_set_at_the_start(start_sim3d):
    node = start_sim3d(coordinate_system="SAE", publish_clock=False, ground=False, frame_prefix="7/")
    assert node.create({"name": "car", "translation": [1, 2, 3]}) == node.find()
    assert node.get_transforms("car").translation[0] == approx([1, 2, 3])
    tf = next_message(node, node.listen(TFMessage, "/tf"), node.step(2))
    assert lookup([tf], "7/world", "7/car")[:3, 3] == approx([1, -2, -3])

    ticks = node.listen(Clock, clock := node.target.replace("sim3d", "clock"))
    assert node.node.count_publishers(clock) == 0
    node.set_parameters(publish_clock=True)
    assert seconds(node.wait_for(lambda: ticks)[0].clock) == 0.04


def test_time_is_never_ahead_of_the_rate_and_the_rate_is_live(start_sim3d):
    """A busy machine only makes simulated time later."""
    sim3d = start_sim3d(frame_prefix="own/")
    ticks = sim3d.listen(Clock, sim3d.target.replace("sim3d", "clock"))
    sim3d.set_parameters(rate=0.5)
    start = time.monotonic()
    sim3d.set_paused(False)
    sim3d.wait_for(lambda: ticks and seconds(ticks[-1].clock) >= 0.4)
    assert sim3d.step(0) <= 0.5 * (time.monotonic() - start + 0.2) + 0.04
    sim3d.set_parameters(rate=0)
    sim3d.set_paused(False)
    sim3d.wait_for(lambda: seconds(ticks[-1].clock) > sim3d.timeout)  # out of reach in real time


def test_duration_ends_the_node_at_that_time(start_sim3d):
    node = start_sim3d("--duration", 0.1, "--rate", 0)
    assert node.step(4) == 0.08
    assert node.step(1) == 0.1
    with pytest.raises(Sim3dError, match="the node exited with 0"):
        node.wait_for(lambda: False)


def test_a_bad_parameter_at_the_start_gives_one_line():
    ended = subprocess.run(["sim3d", "--ros-args", "-p", "tf_rate:=fast"], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1) and "tf_rate" in ended.stderr
