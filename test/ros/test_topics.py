import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from listening import LATCHED, lookup, next_message, on_screen, seconds
from pytest import approx
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation
from sim3d_actor.msg import States
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from sim3d_actor.ros.publishers.tf_messages import PackedTransforms


@given(
    st.lists(
        st.tuples(*[st.text(st.characters(codec="utf-8", min_codepoint=32), max_size=12)] * 2),
        min_size=1,
        max_size=5,
    )
)
def test_packed_transforms_are_what_ros_reads(frames):
    values = np.arange(7.0 * len(frames)).reshape(-1, 7)
    packed = PackedTransforms(*map(list, zip(*frames, strict=True))).serialized(3.25, values)
    links = deserialize_message(packed, TFMessage).transforms
    assert [(link.header.frame_id, link.child_frame_id) for link in links] == frames
    assert [(seconds(link.header.stamp), link.transform.rotation.w) for link in links] == [
        (3.25, w) for w in values[:, 6]
    ]


@pytest.mark.parametrize("system", ["SAE", "AERO", "ISO8855"])
def test_a_lookup_between_aliases_equals_the_transform_in_that_system(node, system):
    node.create(
        {"name": "car", "coordinate_system": system, "translation": [1, 2, 3], "rotation": [0.1, 0.2, 0.3]}
    )
    dynamic, static = node.listen(TFMessage, "/tf"), node.listen(TFMessage, "/tf_static", LATCHED)
    tf = [next_message(node, dynamic, 0), node.wait_for(lambda: static)[-1]]
    found = lookup(tf, f"world_{system.lower()}", f"car_{system.lower()}")
    assert found[:3, 3] == approx([1, 2, 3])
    assert Rotation.from_matrix(found[:3, :3]).as_euler("xyz", degrees=system == "ISO8855") == approx(
        [0.1, 0.2, 0.3]
    )
    for alias, point in {"sae": [1, -2, -3], "ned": [2, 1, -3], "vrml": [1, 3, -2]}.items():
        assert lookup(tf, f"world_{alias}", "world")[:3] @ [1, 2, 3, 1] == approx(point)


def test_tf_follows_scale_reparenting_deleting_and_reset(node):
    def parents(time):
        return {t.child_frame_id: t.header.frame_id for t in next_message(node, tf, time).transforms}

    tf = node.listen(TFMessage, "/tf")
    node.create(
        {"name": "cart", "scale": [2, 2, 2], "children": [{"name": "left wheel", "translation": [0, 1, 0]}]}
    )
    node.step(2)
    assert parents(0.04)["left wheel"] == "cart"
    node.set("left wheel", parent="post")
    node.delete("cart")
    assert parents(0.04) == {"ground": "world", "post": "world", "left wheel": "post"}
    assert lookup(tf[-1:], "world", "left wheel")[:3, 3] == approx([0, 2, 0])
    node.reset()
    assert parents(0) == {"ground": "world", "post": "world"}


def test_the_clock_ticks_once_a_step(node):
    ticks = node.listen(Clock, "/clock")
    node.wait_for(lambda: ticks)
    node.step(5)
    node.wait_for(lambda: seconds(ticks[-1].clock) == 0.1)
    assert sorted({seconds(tick.clock) for tick in ticks}) == [0, 0.02, 0.04, 0.06, 0.08, 0.1]


def test_states_hold_true_velocity_size_and_class(node):
    arm = {"name": "arm", "shape": {"type": "box", "size": [1, 2, 3]}, "translation": [2, 0, 0], "label": 4}
    belt = {"name": "belt", "linear_velocity": [1, 0, 0], "location_locked": True}
    node.create({"name": "hub", "angular_velocity": [0, 0, 1], "scale": [2, 2, 2], "children": [arm]}, belt)
    node.step(10)
    states = next_message(node, node.listen(States, "~/states"), 0.2)
    assert (states.names[2:], list(states.labels[2:])) == (["hub", "arm", "belt"], [0, 4, 0])
    assert states.position[9:12] == approx([4 * np.cos(0.2), 4 * np.sin(0.2), 0])
    assert states.linear_velocity[9:] == approx([-4 * np.sin(0.2), 4 * np.cos(0.2), 0, 0, 0, 0], abs=0.05)
    assert [*states.angular_velocity[9:12], *states.size[9:12]] == approx([0, 0, 1, 2, 4, 6])


def test_markers_are_sent_on_change_and_in_full_to_a_late_viewer(node):
    early = node.listen(MarkerArray, "~/markers")
    node.wait_for(lambda: "post" in on_screen(early))
    cone = {"name": "cone", "shape": {"type": "cone", "size": [1, 1, 2]}, "scale": [1, 1, 3], "color": "red"}
    node.create(
        cone | {"transparency": 0.25, "linear_velocity": [1, 0, 0]},
        {"name": "unseen", "shape": "box", "hidden": True},
    )
    node.delete("post")
    node.wait_for(lambda: set(on_screen(early)) == {"ground", "cone"})
    marker, count = on_screen(early)["cone"], len(early)
    assert (marker.frame_locked, marker.color.r, marker.color.g, marker.color.a) == (True, 1, 0, 0.75)
    assert max(point.z for point in marker.points) * marker.scale.z == approx(3)
    node.step(20)
    next_message(node, node.listen(TFMessage, "/tf"), 0.4)
    assert len(early) == count
    for qos in 100, LATCHED:
        late = node.listen(MarkerArray, "~/markers", qos)
        node.wait_for(lambda late=late: set(on_screen(late)) == {"ground", "cone"})
