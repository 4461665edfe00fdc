"""Pose streams through the node, in lockstep, so that the machine's speed has no say."""

import numpy as np
import pytest
from helpers import G
from listening import seconds
from pytest import approx
from sim3d_actor.msg import States, Transforms

from sim3d_actor.ros.messages import packed

DURATION = 4  # s
STARTS = {"pusher": [0, 0, 0.6], "deck": [0, 5, 0.6]}


def box(name, translation, size=1, **properties):
    return {"name": name, "translation": translation, "shape": {"type": "box", "size": size}, **properties}


def set_up(node, speed, crate_at):
    node.create(
        box("pusher", STARTS["pusher"], overlap_event_enabled=True),
        box("deck", STARTS["deck"], [30, 3, 0.2]),
        box("crate", [crate_at, 0, 0.5], physics=True),
        box("rider", [0, 5, 0.9], 0.4, physics=True),
        box("gate", [0.6 + 2 * speed, 0, 1], [0.01, 1, 1], collisions=False, overlap_event_enabled=True),
    )


def sender(node, way):
    """Return a function that sends both actors to an x: in one request, or in a message for each."""
    if way == "service":
        return lambda x: node.set_transforms(list(STARTS), np.add(list(STARTS.values()), [x, 0, 0]))
    publisher = node.node.create_publisher(Transforms, f"{node.target}/cmd_transforms", 100)
    node.wait_for(publisher.get_subscription_count)

    def publish(x):
        for name, start in STARTS.items():
            publisher.publish(Transforms(names=[name], translation=packed(np.add(start, [x, 0, 0]))))

    return publish


def along_x(states, field, name):
    return getattr(states, field)[3 * states.names.index(name)]


@pytest.mark.parametrize("host", ["embedded"], indirect=True)
@pytest.mark.parametrize("way", ["service", "topic"])
@pytest.mark.parametrize(
    ("rate", "jitter", "speed"), [(5, 0.01, 1.4), (10, 0.01, 8), (50, 0.002, 0.1), (200, 0.002, 1.4)]
)
def test_a_stream_pushes_carries_reads_true_and_misses_no_trigger(node, way, rate, jitter, speed):
    crate_at = 1 + speed / rate  # one pose cannot tell a fast stream from a jump
    set_up(node, speed, crate_at)
    send = sender(node, way)
    states = node.listen(States, "~/states", 1000)
    node.wait_for(lambda: states)
    due = np.arange((DURATION + 1) * rate) / rate
    arrivals = np.sort(due + np.random.default_rng(rate).uniform(-jitter, jitter, len(due)))
    for step in range(50 * DURATION):
        places = speed * due[np.ceil(arrivals / 0.02).clip(0) == step]
        for x in places:
            send(x)
        if len(places):
            node.wait_for(lambda x=places[-1]: node.get_transforms("deck").translation[0, 0] == x)
        node.step()
    node.wait_for(lambda: seconds(states[-1].header.stamp) == DURATION)
    for publisher in list(node.node.publishers)[1:]:
        node.node.destroy_publisher(publisher)

    readings = [along_x(each, "linear_velocity", "pusher") for each in states if each.header.stamp.sec]
    assert readings == approx([speed] * len(readings), rel=0.1)
    travel = speed * DURATION
    assert along_x(states[-1], "position", "rider") == approx(travel - speed**2 / (1.4 * G), rel=0.1)
    assert along_x(states[-1], "position", "crate") - crate_at == approx(travel + 1 - crate_at, rel=0.1)
    assert node.wait_for_event(actor_name="gate", other_name="pusher").begin
