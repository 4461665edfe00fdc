import json

import numpy as np
import pytest
from helpers import G, poses_in_gazebo
from pytest import approx
from scipy.spatial.transform import Rotation
from sim3d_actor.msg import ActorSpec, HitEvent, OverlapEvent, PhysicalProperties, Transforms

from sim3d_actor import Sim3dError

BALL = {"name": "ball", "shape": {"type": "sphere", "size": [0.5, 0.5, 0.5]}, "physics": True}


def in_gazebo(node):
    return poses_in_gazebo(partition=node.gz_partition)


def test_a_thousand_boxes_are_in_gazebo_when_the_reply_comes(node):
    specs = [ActorSpec(name="box", shape="box", translation=[2.0 * i, 0.0, 1.0]) for i in range(1000)]
    reply = node.call("create_actors", actors=specs)
    poses = in_gazebo(node)
    assert len(set(reply.names)) == len(set(reply.ids)) == 1000
    assert [poses[name][0] for name in reply.names] == [2 * i for i in range(1000)]
    node.delete(reply.names)
    assert set(in_gazebo(node)) == {"ground", "post"}


def test_a_hundred_steps_take_exactly_that_long_and_leave_that_steps_poses(node):
    node.create(BALL | {"translation": [0, 0, 30]}, {"name": "cart", "linear_velocity": [1, 0, 0]})
    assert node.step(100) == 2
    reply = node.call("get_transforms", names=["ball", "cart"]).transforms
    assert (reply.header.stamp.sec, reply.header.stamp.nanosec) == (2, 0)
    assert reply.translation == approx([0, 0, 30 - 2 * G, 2, 0, 0], abs=0.02)
    poses = in_gazebo(node)
    assert [*poses["ball"][:3], *poses["cart"][:3]] == approx(reply.translation)
    assert node.step(0) == 2


def test_transforms_in_any_system_reach_gazebo_while_paused(node):
    node.create({"name": "car", "children": [{"name": "wheel", "translation": [1, 0, 0]}]})
    node.set_transforms("car", [1, 2, 3], [10, 20, 30], [2, 2, 2], "iso8855")
    translation, rotation, scale = node.get_transforms("car", "SAE", with_parts=True)
    assert translation.tolist() == [[1, -2, -3], [1, 0, 0]]
    assert rotation[0] == approx(np.radians([10, -20, -30]))
    assert scale.tolist() == [[2, 2, 2], [1, 1, 1]]
    turn, wheel = Rotation.from_euler("xyz", [10, 20, 30], degrees=True), in_gazebo(node)["wheel"]
    assert wheel == approx([*(turn.apply([2, 0, 0]) + [1, 2, 3]), *turn.as_quat()])
    node.set_transforms("car", rotation=[0, 0, 0])
    assert node.get_transforms("car").translation.tolist() == [[1, 2, 3]]


def test_the_topic_moves_actors_too_and_survives_bad_messages(node):
    publisher = node.node.create_publisher(Transforms, f"{node.target}/cmd_transforms", 10)
    node.wait_for(publisher.get_subscription_count)
    publisher.publish(Transforms(names=["nobody"], translation=[1.0, 1.0, 1.0]))
    publisher.publish(Transforms(names=["post"], translation=[7.0, 0.0, 0.0]))
    node.wait_for(lambda: node.get_transforms("post").translation[0, 0] == 7)
    node.wait_for(lambda: in_gazebo(node)["post"][0] == 7)
    node.node.destroy_publisher(publisher)


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ({"names": ["post", "ghost"], "translation": np.ones(6)}, "ghost"),
        ({"names": ["post"], "translation": np.ones(3), "rotation": np.ones(4)}, "rotation has 4 values"),
        ({"names": ["post", "ground"], "translation": [1, 1, 1, 1, np.nan, 1]}, "'ground'.*NaN"),
        ({"names": ["post"], "translation": np.ones(3), "scale": np.zeros(3)}, "scale"),
        ({"names": ["post"], "translation": np.ones(3), "coordinate_system": "ENU"}, "ENU"),
    ],
)
def test_a_bad_request_names_its_fault_and_changes_nothing(node, request_, named):
    before = node.get_transforms()
    with pytest.raises(Sim3dError, match=named):
        node.set_transforms(**request_)
    assert np.array_equal(node.get_transforms(), before)


def test_batches_are_all_or_nothing(node):
    with pytest.raises(Sim3dError, match="blob"):
        node.call("create_actors", actors=[ActorSpec(name="fine"), ActorSpec(shape="blob")])
    with pytest.raises(Sim3dError, match="ghost"):
        node.delete(["post", "ghost"])
    with pytest.raises(Sim3dError, match="cycle"):
        node.set(["ground", "post"], parent="post", mass=5)
    with pytest.raises(Sim3dError, match="'ground': friction"):
        values = PhysicalProperties(names=["post", "ground"], mass=[2.0, 2.0], friction=[0.5, 2.0])
        node.call("set_physical_properties", properties=values)
    assert node.find() == ["ground", "post"]
    assert node.get("ground", "mass", "parent") == {"mass": 1, "parent": None}


def test_typed_physical_properties(node):
    values = PhysicalProperties(names=["post"], coordinate_system="SAE", physics=[True], gravity=[False])
    values.mass, values.force = [4.0], [0.0, 0.0, -8.0]
    node.call("set_physical_properties", properties=values)
    node.step(50)
    found = node.call("get_physical_properties", names=["post"]).properties
    assert found.linear_velocity == approx([0, 0, 2], abs=1e-2)
    assert (list(found.mass), list(found.friction), list(found.physics)) == ([4], [0.7], [True])


def test_everything_that_python_can_do_to_an_actor(node, tmp_path):
    (tmp_path / "part.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    )
    specs = [
        ActorSpec(name="cart", shape="cone", size=[1.0, 1.0, 2.0], properties="{Mass: 3, user_data: {a: 1}}"),
        ActorSpec(name="part", parent="cart", file=str(tmp_path / "part.obj"), translation=[0.0, 0.0, 1.0]),
        ActorSpec(name="twin", copy_of="cart", translation=[5.0, 0.0, 0.0]),
    ]
    assert node.call("create_actors", actors=specs).names == ["cart", "part", "twin"]
    assert node.get("twin", "mass", "user_data", "bounds") == {
        "mass": 3,
        "user_data": {"a": 1},
        "bounds": [[4.5, -0.5, -1], [6, 2, 4]],
    }
    node.call("set_properties", names=["twin"], properties="{color: red}", with_children=True)
    gathered = node.call("get_properties", names=["twin"], properties=["color"], with_children=True)
    assert [json.loads(value)["color"] for value in gathered.values] == [[1, 0, 0]] * 2
    assert node.find("color", "red") == ["twin", "part_1"]
    assert node.find("name", "^pa", "regex") == ["part", "part_1"]
    node.set("part", parent="twin", name="moved", add_mesh={"vertices": np.eye(3), "faces": [[0, 1, 2]]})
    assert node.get("moved", "translation")["translation"] == [-5, 0, 1]
    assert len(node.get("moved", "faces")["faces"]) == 5
    assert sorted(node.call("delete_actors", names=["twin"]).names) == ["moved", "part_1", "twin"]


def test_a_warning_comes_back_with_the_reply(node):
    reply = node.call("set_properties", names=["post"], properties="{mobility: static, physics: true}")
    assert "mobility 'static'" in reply.message


def test_events_arrive_with_their_simulation_time(node):
    zone = {"name": "zone", "shape": "box", "translation": [0, 0, 3], "collisions": False}
    watched = {"overlap_event_enabled": True}
    node.create(BALL | watched | {"translation": [0, 0, 5.25], "hit_event_enabled": True}, zone | watched)
    node.step(75)
    hit = node.wait_for_event(HitEvent)
    assert (hit.actor_name, hit.other_name, hit.normal.z) == ("ball", "ground", 1)
    assert hit.header.stamp.sec + hit.header.stamp.nanosec / 1e9 == approx(np.sqrt(10 / G), abs=0.003)
    assert hit.impulse == approx(np.sqrt(10 * G), rel=0.01)
    assert node.wait_for_event(OverlapEvent, actor_name="zone", begin=True).location.z == approx(
        3.5, abs=0.01
    )
    assert node.wait_for_event(OverlapEvent, actor_name="ball", begin=False).other_name == "zone"


def test_a_ray_and_rvizs_point_both_click(node):
    from geometry_msgs.msg import Point, PointStamped
    from std_msgs.msg import Header

    assert node.click([0, 50, 9], [0, 0, -1]).location.z == approx(1)
    assert node.click([0, 50, 9], [0, 0, 1]) is None
    rviz = node.node.create_publisher(PointStamped, "/clicked_point", 1)
    node.wait_for(rviz.get_subscription_count)
    rviz.publish(PointStamped(header=Header(frame_id="world_sae"), point=Point(x=0.5, y=-50.0, z=-0.5)))
    node.wait_for(lambda: len(node.events) == 2)
    assert [(e.actor_name, round(e.location.x, 6), round(e.location.y, 6)) for e in node.events] == [
        ("post", 0, 50),
        ("post", 0.5, 50),
    ]
    node.node.destroy_publisher(rviz)


def test_reset_brings_back_the_scene_file(node):
    first_id = node.get("post", "id")
    node.create(BALL)
    node.step(10)
    node.delete("post")
    node.reset()
    assert (node.step(0), node.find(), node.get("post", "id")) == (0, ["ground", "post"], first_id)
    assert set(in_gazebo(node)) == {"ground", "post"}


def test_pausing_stops_time_and_stepping_pauses(node):
    def now():
        return node.call("get_transforms").transforms.header.stamp

    node.set_paused(False)
    node.wait_for(lambda: now().nanosec > 1e8)
    node.set_paused(True)
    paused_at = now()
    in_gazebo(node)
    assert now() == paused_at
    node.set_paused(False)
    stepped_to = node.step(5)
    in_gazebo(node)
    assert node.step(0) == stepped_to
    with pytest.raises(Sim3dError, match="limit"):
        node.step(2_000_000)


def test_a_driving_scenario_gives_profiles_and_targets(node):
    scene = """
    scenario:
      roads: [{centers: [[0, 0], [90, 0]]}]
      actors:
        - {type: vehicle, name: ego, class_id: 1, trajectory: {waypoints: [[0, 0], [80, 0]], speed: 10}}
        - {name: bike, class_id: 3, length: 2, position: [30, 2, 0], yaw: 90}
    """
    node.call("create_actors", scene=scene)
    node.step(50)
    ego, bike = node.call("get_actor_profiles").profiles
    assert (ego.actor_id, ego.length, bike.class_id, bike.length) == (1, 4.7, 3, 2)
    [target] = node.call("get_target_poses", ego="ego").targets
    assert [*target.position, *target.velocity, target.yaw] == approx([20, 2, 0, -10, 0, 0, 90])
    assert len(node.get_transforms("ego", with_parts=True).translation) == 5
    node.set("bike", width=0.5, trajectory={"waypoints": [[30, 2], [30, 22]], "speed": 5})
    node.step(50)
    assert node.get("bike", "velocity", "width") == {"velocity": approx([0, 5, 0]), "width": 0.5}
    with pytest.raises(Sim3dError, match="not of a driving scenario"):
        node.call("get_target_poses", ego="post")
