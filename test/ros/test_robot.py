"""The robot example, and what its models offer over ROS 2 in both hosts."""

import os
import re
import runpy
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import gazebo_node, record, wait_for
from pytest import approx
from sim3d_actor.msg import States
from tf2_msgs.msg import TFMessage

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend.messages import Entity, EntityFactory, LaserScan, Twist, WorldControl
from sim3d_actor.ros.process import running, running_node

EXAMPLES = Path(__file__).parents[2] / "examples"
CRATE = """<sdf version="1.11"><model name="crate"><pose>3.6 0 0.6 0 0 0</pose><link name="body">
<collision name="c"><geometry><box><size>0.2 0.2 0.2</size></box></geometry></collision>
</link></model></sdf>"""


def test_the_robot_waits_for_the_pedestrian_has_the_door_opened_and_pushes_the_box():
    with sim3d.World(world_file=EXAMPLES / "robot.sdf") as world:
        world.load(EXAMPLES / "robot.yaml")
        mishaps = record(world["pedestrian"], world["door"])
        sightings = runpy.run_path(str(EXAMPLES / "robot.py"))["run"](world)

        time, distance = sightings[0]
        assert abs(-1.2 + 0.7 * time) < 0.6  # the pedestrian is crossing
        assert 0.8 < distance < 1.2
        assert world["door"].translation[1] == approx(1.2, abs=0.05)
        assert world["box"].translation[0] > 6.5
        assert world["box"].translation[0] - world["robot"].translation[0] == approx(0.4, abs=0.02)
        assert not mishaps


@contextmanager
def start_warehouse(host, scene=EXAMPLES / "robot.yaml", world=EXAMPLES / "robot.sdf"):
    name = f"test_{uuid.uuid4().hex[:8]}"
    environment = os.environ | {"GZ_PARTITION": name, "SIM3D_ROS_ARGS": f"-r __ns:=/{name}"}
    if host == "embedded":
        started = running_node(scene, "--world", world, environment=environment)
    else:
        command = ["gz", "sim", "-s", "--headless-rendering", "-z", "1000000", world]
        started = running(command, f"/{name}/sim3d", environment)
    with started as client:
        client.gazebo = gazebo_node(name)
        yield client


@pytest.fixture(scope="module", params=["embedded", "plugin"])
def warehouse(request):
    with start_warehouse(request.param) as client:
        yield client


@pytest.fixture
def node(warehouse):
    yield warehouse
    warehouse.reset()
    warehouse.find()
    warehouse.events.clear()


def ask(node, service, message):
    assert node.gazebo.request(f"/world/warehouse/{service}", message, timeout=20).data


def drive(node, seconds):
    publish = node.gazebo.advertise("/cmd_vel", Twist)

    def nudge():
        publish(Twist(linear={"x": 1}))
        node.step(1)

    wait_for(lambda: node.get("robot", "linear_velocity")["linear_velocity"][0] > 0.01, nudge)
    node.step(round(seconds / 0.02))


def test_their_models_are_found_and_read_but_not_written(node):
    assert node.find(value="o", match="contains") == ["zone", "door", "box", "robot"]
    translation = node.get_transforms("robot", "SAE", with_parts=True).translation
    assert translation[0] == approx([0, 0, -0.1])
    assert any(part == approx([0, -0.24, 0]) for part in translation)
    for attempt in (
        lambda: node.set_transforms("robot", translation=[1, 0, 0]),
        lambda: node.set("robot::chassis", mass=3),
        lambda: node.delete(["box", "building"]),
    ):
        with pytest.raises(sim3d.Sim3dError, match="Gazebo"):
            attempt()
    assert "box" in node.find()


def test_a_teleport_places_the_robot_and_an_actor_and_fires_no_trigger_between(node):
    node.step()
    node.set_transforms(["robot", "box"], [[4.2, 0, -0.1], [8, 1, -0.5]], (), (), "SAE", teleport=True)
    node.step(5)
    assert node.get_transforms(["robot", "box"]).translation[:, :2].ravel() == approx(
        [4.2, 0, 8, -1], abs=0.01
    )
    with pytest.raises(sim3d.Sim3dError, match="scale is Gazebo's to decide"):
        node.set_transforms("robot", [0, 0, 0.1], scale=[2, 2, 2], teleport=True)
    node.set_transforms("robot", [0, 0, 0.1], teleport=True)
    node.step(5)
    node.events.clear()
    node.set_transforms("robot", [6, 0, 0.1], teleport=True)  # past the zone and through the door
    node.step(5)
    assert node.get_transforms("robot").translation[0, 0] == approx(6, abs=0.01)
    assert not [event for event in node.events if event.actor_name in ("zone", "door")]


def test_the_robot_carries_triggers_and_hits_before_and_after_each_kind_of_reset(node):
    for reset in (
        node.reset,
        lambda: ask(node, "control", WorldControl(pause=True, reset={"all": True})),
        None,
    ):
        node.delete("pedestrian")
        drive(node, 5)
        assert node.wait_for_event(actor_name="zone", other_name="robot").begin
        assert node.wait_for_event(actor_name="door", other_name="robot").impulse > 0
        assert node.get_transforms("robot").translation[0, 0] == approx(4.62 - 0.2, abs=0.03)
        assert node.get("flag", "world_translation")["world_translation"][0] == approx(4.42 - 0.3, abs=0.05)
        if reset:
            reset()
            node.wait_for(lambda: "pedestrian" in node.find())
            assert node.get_transforms("robot").translation[0] == approx([0, 0, 0.1])
            node.events.clear()


def test_a_model_that_is_spawned_and_removed_is_seen_by_a_trigger(node):
    ask(node, "create", EntityFactory(sdf=CRATE))
    node.wait_for(lambda: node.find(value="crate"))
    node.step(30)
    node.wait_for_event(actor_name="zone", other_name="crate", begin=True)
    ask(node, "remove", Entity(name="crate", type="MODEL"))
    node.wait_for(lambda: not node.find(value="crate"))
    node.step(1)
    node.wait_for_event(actor_name="zone", other_name="crate", begin=False)


def test_their_models_have_tf_only_on_request(node):
    tf = node.listen(TFMessage, "/tf")

    def parents():
        return {t.child_frame_id: t.header.frame_id for t in tf[-1].transforms} if tf else {}

    assert node.wait_for(parents) == dict.fromkeys(["pedestrian", "zone", "door", "box", "flag"], "world")
    node.set_parameters(model_tf=True)
    node.wait_for(lambda: "robot" in parents())
    assert (parents()["flag"], parents()["robot::chassis"]) == ("robot::chassis", "robot")
    node.set_parameters(model_tf=False)


def test_the_lidar_sees_the_last_of_many_changes_made_in_a_pause(node):
    def range_ahead():
        time = node.step(5)
        node.wait_for(lambda: scans and scans[-1].header.stamp.nsec == approx(time % 1 * 1e9))
        distance = scans[-1].ranges[90]
        scans.clear()
        return distance

    scans = []
    node.gazebo.subscribe("/scan", LaserScan, scans.append)
    try:
        node.wait_for(lambda: node.step(5) and scans)
        range_ahead()
        node.reset()
        for _ in range(2):
            node.delete(node.create({"name": "post", "shape": "box", "translation": [1, 0, 0.5]}))
            node.create({"name": "post", "shape": "sphere", "translation": [3, 0, 0.5]})
            for size in 3, 2, 0.5:
                node.set("post", scale=[size] * 3)
            assert range_ahead() == approx(2.75, abs=0.02)
            node.set("post", scale=[1, 1, 1])
            ask(node, "control", WorldControl(pause=True, reset={"all": True}))
            node.wait_for(lambda: "post" not in node.find())
            assert range_ahead() == approx(4.62, abs=0.02)  # the door
    finally:
        node.gazebo.unsubscribe("/scan")


@pytest.mark.parametrize("host", ["embedded", "plugin"])
def test_a_robot_that_is_spawned_late_is_a_parent_has_states_and_survives_a_reset(host, tmp_path):
    text = (EXAMPLES / "robot.sdf").read_text()
    robot = re.search('<model name="robot">.*</model>', text, re.DOTALL).group()
    (world := tmp_path / "robot.sdf").write_text(text.replace(robot, ""))
    (scene := tmp_path / "robot.yaml").write_text((EXAMPLES / "robot.yaml").read_text())
    with start_warehouse(host, scene, world) as node:
        states, scans = node.listen(States, "~/states"), []
        node.gazebo.subscribe("/scan", LaserScan, scans.append)
        node.step(5)
        assert not node.find(value="flag")
        place = {"position": {"x": -1, "z": 0.2}, "orientation": {"w": 1}}
        ask(node, "create", EntityFactory(sdf=f'<sdf version="1.11">{robot}</sdf>', pose=place))
        node.wait_for(lambda: node.find(value="flag"))
        for _ in range(3):
            assert node.get_transforms("robot").translation[0] == approx([-1, 0, 0.2])
            node.create({"name": "wall", "shape": "box", "translation": [3, 0, 0.5]})
            scans.clear()
            wait_for(lambda: scans and scans[-1].ranges[90] < 4, lambda: node.step(5))
            drive(node, 1)
            x = node.get_transforms("robot").translation[0, 0]
            assert -0.7 < x < 0.1
            assert node.get("flag", "world_translation")["world_translation"][0] == approx(x - 0.3, abs=0.05)
            node.wait_for(lambda x=x: states[-1].names[-1] == "robot" and states[-1].position[-3] == x)
            assert states[-1].linear_velocity[-3] == approx(1, abs=0.05)
            assert 0.5 < states[-1].size[-3] < 0.8
            node.reset()
        node.gazebo.unsubscribe("/scan")
