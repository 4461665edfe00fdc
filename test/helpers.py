"""Short ways to set up actors, and to see what Gazebo itself holds."""

import time

import numpy as np

import sim3d_actor as sim3d

G = 9.8


def engine_of(world):
    """Return the insides of a world: its scene, runner, server and stepper."""
    return world._engine  # noqa: SLF001


def add(world, kind, size, at, name=None, parent=None, **properties):
    actor = sim3d.Actor(name, translation=at, **properties).create_shape(kind, np.ones(3) * size)
    return world.add(actor, parent)


def ball(world, at, size=0.5, **properties):
    return add(world, "sphere", size, at, **{"physics": True, **properties})


def box(world, at, size=1.0, **properties):
    return add(world, "box", size, at, **properties)


def record(*actors):
    """Return a list that gets all events of `actors`."""
    log = []
    for actor in actors:
        actor.on_hit = actor.on_begin_overlap = actor.on_end_overlap = actor.on_click = log.append
    return log


def gazebo_node(partition=None):
    from sim3d_actor.gazebo.backend.transport import Node

    return Node(partition or "")


def poses_in_gazebo(world_name="sim3d", meanwhile=lambda: time.sleep(0.01), partition=None):
    """Return {name: position and quaternion} from the topic on which Gazebo publishes its own state."""
    from sim3d_actor.gazebo.backend.messages import Pose_V

    node, topic, messages = gazebo_node(partition), f"/world/{world_name}/pose/info", []
    node.subscribe(topic, Pose_V, messages.append)
    try:
        wait_for(lambda: messages, meanwhile)
    finally:
        node.unsubscribe(topic)
    return {
        pose.name: np.array(
            [*(getattr(pose.position, c) for c in "xyz"), *(getattr(pose.orientation, c) for c in "xyzw")]
        )
        for pose in messages[-1].pose
        if pose.name not in ("sun", "sunVisual", "link") and not pose.name.startswith("visual")
    }


def solids_in_gazebo(world):
    """Return the names of the actors that are in the physics engine."""
    return {name.split("::")[0] for name in poses_in_gazebo(meanwhile=world.sync) if "::solid" in name}


def wait_for(condition, meanwhile=lambda: time.sleep(0.01), seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        meanwhile()
    return result
