"""What a TF listener and a viewer make of a node's messages."""

import numpy as np
from pytest import approx
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from visualization_msgs.msg import Marker

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def next_message(node, messages, time):
    """Return a message of the paused node at `time`."""
    node.find()
    messages.clear()
    node.wait_for(lambda: len(messages) > 1 and seconds(stamp_of(messages[-1])) == approx(time))
    return messages[-1]


def stamp_of(message):
    return getattr(message, "transforms", [message])[0].header.stamp


def lookup(messages, target, source):
    """Return the 4 × 4 matrix that takes points in `source` to `target`."""
    links = {link.child_frame_id: link for message in messages for link in message.transforms}

    def in_root(frame):
        if frame not in links:
            return np.eye(4)
        shift, turn = links[frame].transform.translation, links[frame].transform.rotation
        local = np.eye(4)
        local[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
        local[:3, 3] = shift.x, shift.y, shift.z
        return in_root(links[frame].header.frame_id) @ local

    return np.linalg.inv(in_root(target)) @ in_root(source)


def on_screen(messages):
    markers = {}
    for marker in (marker for message in messages for marker in message.markers):
        if marker.action == Marker.DELETEALL:
            markers.clear()
        elif marker.action == Marker.DELETE:
            markers.pop(marker.id, None)
        else:
            markers[marker.id] = marker
    return {marker.header.frame_id: marker for marker in markers.values()}
