"""Poses from outside: streams act as steady motion, and placements and teleports throw nothing."""

from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from helpers import G, ball, box, record
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.scene.even_streams import EvenStreams

STREAMS = [(5, 0.01), (10, 0), (10, 0.01), (25, 0.004), (30, 0.002), (50, 0.002), (200, 0.002)]  # Hz, and s
streams = pytest.mark.parametrize(("rate", "jitter"), STREAMS)
stampings = pytest.mark.parametrize("is_sampled_late", [False, True])


def send(world, actors, position_at, rate, jitter, is_sampled_late=False):
    """Write positions as a node with a timer would. Jitter delays each message, and perhaps its sampling."""
    group = world.select(actors)
    starts = group.translation
    due = np.arange(30 * rate) / rate
    arrivals = np.sort(due + np.random.default_rng(rate).uniform(-jitter, jitter, len(due)))
    waiting = list(zip(arrivals, arrivals if is_sampled_late else due, strict=True))[::-1]

    def on_step(world):
        while waiting[-1][0] <= world.time + 1e-9:
            group.translation = starts + position_at(max(waiting.pop()[1], 0))

    world.on_step = on_step


def along_x(speed):
    return lambda time: [speed * time, 0, 0]


@streams
@stampings
@pytest.mark.parametrize("speed", [0.1, 1.4, 30])
def test_a_stream_reads_as_its_speed_strikes_at_it_and_misses_no_trigger(
    world, rate, jitter, speed, is_sampled_late
):
    walker = box(world, [0, 0, 5], 0.4, overlap_event_enabled=True)
    struck = ball(world, [0.45 + 1.5 * speed, 0, 5], gravity=False)
    trigger = box(
        world, [0.3 + 1.13 * speed, 0, 5], [0.01, 1, 1], collisions=False, overlap_event_enabled=True
    )
    events = record(trigger)
    send(world, [walker], along_x(speed), rate, jitter, is_sampled_late)
    world.run(1)
    readings = []
    for _ in range(100):
        world.step()
        readings.append(walker.world_linear_velocity[0])
    assert readings == approx([speed] * 100, rel=0.1)
    assert struck.linear_velocity[0] == approx(speed, rel=0.1)
    assert [event.begin for event in events][:1] == [True]


@streams
@pytest.mark.parametrize("speed", [0.1, 1.4, 8])
def test_a_stream_pushes_and_carries_as_far_as_a_velocity_does(world, rate, jitter, speed):
    pusher = box(world, [0, 0, 0.6])
    deck = box(world, [0, 5, 0.6], [30, 3, 0.2])
    start = 1 + speed / rate  # one pose cannot tell a fast stream from a jump
    crate = box(world, [start, 0, 0.5], physics=True)
    rider = box(world, [0, 5, 0.9], 0.4, physics=True)
    send(world, [pusher, deck], along_x(speed), rate, jitter)
    world.run(6)
    slip = speed**2 / (2 * 0.7 * G)
    assert rider.translation[0] == approx(6 * speed - slip, rel=0.1)
    assert rider.linear_velocity[0] == approx(speed, rel=0.1)
    assert crate.translation[0] - start == approx(6 * speed + 1 - start, rel=0.1)


@streams
def test_a_stream_that_curves_and_gathers_speed_reads_true(world, rate, jitter):
    actor = box(world, [0, 0, 1])

    def angle(time):
        return 0.1 * time + 0.03 * time**2

    send(
        world,
        [actor],
        lambda time: 20 * np.array([np.sin(angle(time)), 1 - np.cos(angle(time)), 0]),
        rate,
        jitter,
    )
    world.run(2)
    for _ in range(100):
        world.step()
        heading = angle(world.time)
        true = 20 * (0.1 + 0.06 * world.time) * np.array([np.cos(heading), np.sin(heading), 0])
        assert np.linalg.norm(actor.world_linear_velocity - true) < (0.08 + 0.6 / rate) * np.linalg.norm(true)


@pytest.mark.parametrize("sample_time", [0.002, 1 / 60, 0.05])
@pytest.mark.parametrize("rate", [10, 60])
def test_a_stream_to_a_parent_within_a_moving_frame_carries_at_any_sample_time(sample_time, rate):
    with sim3d.World(sample_time) as world:
        frame = world.add(
            sim3d.Actor(rotation=[0, 0, np.pi / 2], scale=[2, 2, 2], linear_velocity=[0.5, 0, 0])
        )
        cart = world.add(sim3d.Actor(), frame)
        deck = box(world, [0, 0, 0.3], [2, 2, 0.1], parent=cart)
        rider = box(world, [0, 0, 0.9], 0.4, physics=True)
        send(world, [cart], along_x(0.7), rate, 0.002)
        world.run(3)
        assert deck.world_linear_velocity == approx([0.5, 1.4, 0], rel=0.1, abs=1e-9)
        assert rider.linear_velocity == approx([0.5, 1.4, 0], rel=0.1, abs=1e-3)


def test_a_walker_at_10_hz_pushes_a_robot():
    with sim3d.World(world_file=Path(__file__).parents[2] / "examples" / "robot.sdf") as world:
        walker = box(world, [0, -1.5, 0.9], [0.4, 0.3, 1.7], hit_event_enabled=True)
        hits = record(walker)
        send(world, [walker], lambda time: [0, 1.4 * time, 0], 10, 0.005)
        world.run(1.6)
        assert hits[0].other_name == "robot"
        assert world["robot"].linear_velocity[1] == approx(1.4, rel=0.1)


def test_a_stream_that_starts_over_jumps_back_and_goes_on(world):
    slab = box(world, [0, 0, 5], 0.2)
    send(world, [slab], lambda time: [2 * (time % 2), 0, 0], 20, 0.002)
    world.run(1.8)
    bystander = ball(world, [1.6, 0, 5], 0.2, gravity=False)
    world.run(0.7)
    assert bystander.linear_velocity.tolist() == [0, 0, 0]
    world.run(0.5)
    assert bystander.linear_velocity[0] == approx(2, rel=0.1)


def test_a_stream_of_turns_carries_a_rider_round(world):
    table = box(world, [0, 0, 0.5], [4, 4, 1])
    cup = box(world, [1, 0, 1.1], 0.2, physics=True)
    for message in range(40):
        table.rotation = [0, 0, 0.05 * message]
        world.run(0.1)
    assert table.world_angular_velocity == approx([0, 0, 0.5])
    world.run(1)
    assert np.arctan2(cup.translation[1], cup.translation[0]) == approx(1.95, rel=0.05)
    assert table.world_angular_velocity.tolist() == [0, 0, 0]


def test_the_collider_of_a_stream_that_has_ended_is_where_its_actor_is(world):
    wall = box(world, [0, 0, 5], name="wall", hit_event_enabled=True)
    send(world, [wall], along_x(3), 10, 0.01)
    world.run(1)
    world.on_step = None
    hits = record(wall)
    ball(world, [wall.translation[0] + 2, 0, 5], gravity=False, linear_velocity=[-1, 0, 0])
    world.run(2)
    assert hits[0].location[0] == approx(wall.translation[0] + 0.5, abs=0.003)


@pytest.mark.parametrize("lift", [0.01, 0.09, 0.11, 0.29, -0.2])
@pytest.mark.parametrize("is_held", [False, True])
def test_a_table_that_is_raised_keeps_its_cup(world, lift, is_held):
    table = box(world, [0, 0, 1], [1, 1, 0.04])
    cup = box(world, [0, 0, 1.06], 0.08, physics=True)
    if is_held:
        world.on_step = lambda _: table.set(translation=table.translation)
    world.run(0.5)
    table.translation = [0, 0, 1 + lift]
    heights = []
    for _ in range(75):
        world.step()
        heights.append(cup.translation[2] - 1.06)
    assert max(heights) < max(lift, 0) + 0.02
    assert heights[-1] == approx(lift, abs=1e-3)


@pytest.mark.parametrize("steps_between", [1, 5])
@pytest.mark.parametrize("places", [(1.8, 3.6), (0.8, 1.6), (3, 0, 3, 0)])
def test_jumps_in_a_row_launch_nothing(world, places, steps_between):
    slab = box(world, [0, 0, 5], [0.1, 1, 1])
    bystander = ball(world, [0.75 * max(places), 0, 5], 0.2, gravity=False)
    world.run(0.5)
    for x in places:
        slab.translation = [x, 0, 5]
        world.step(steps_between)
    world.run(0.5)
    assert bystander.linear_velocity == approx([0, 0, 0])


def test_teleports_touch_nothing_even_when_they_look_like_a_stream(world):
    slab = box(world, [0, 0, 5], [0.02, 1, 1], overlap_event_enabled=True, hit_event_enabled=True)
    bystander = ball(world, [0.9, 0, 5], 0.1, gravity=False)
    box(world, [1.3, 0, 5], [0.02, 1, 1], collisions=False, overlap_event_enabled=True)
    events = record(slab)
    for step in range(10):
        slab.teleport([0.2 * step, 0, 5])
        world.step()
        assert slab.world_linear_velocity.tolist() == [0, 0, 0]
    assert (events, bystander.linear_velocity.tolist(), slab.translation[0]) == ([], [0, 0, 0], 1.8)


def test_a_fast_actor_hits_in_its_first_step(world):
    box(world, [0.3, 0, 5], [0.02, 1, 1], name="pane")
    world.step()
    bullet = box(world, [0, 0, 5], 0.05, linear_velocity=[30, 0, 0], hit_event_enabled=True)
    hits = record(bullet)
    world.step()
    assert [hit.other_name for hit in hits] == ["pane"]


@pytest.mark.parametrize("how", ["physics", "together", "parent first"])
def test_an_item_that_is_let_go_keeps_its_carriers_velocity(world, how):
    carrier = world.add(
        sim3d.Actor(translation=[0, 0, 5], linear_velocity=[2, 0, 0], angular_velocity=[0, 0, 1])
    )
    item = box(world, [1, 0, 0], 0.2, parent=carrier, gravity=False)
    world.run(0.5)
    if how == "parent first":
        item.parent = None
    item.set(physics=True, **({"parent": None} if how == "together" else {}))
    world.run(0.5)
    assert item.linear_velocity == approx([2 - np.sin(0.5), np.cos(0.5), 0], abs=1e-6)
    assert item.angular_velocity == approx([0, 0, 1], abs=1e-6)


def test_an_item_that_is_thrown_has_the_velocity_that_it_is_given(world):
    carrier = world.add(sim3d.Actor(translation=[0, 0, 5], linear_velocity=[2, 0, 0]))
    item = box(world, [1, 0, 0], 0.2, parent=carrier, gravity=False)
    world.step()
    item.set(physics=True, linear_velocity=[0, 3, 0])
    world.step()
    assert item.linear_velocity == approx([0, 3, 0])


@pytest.mark.parametrize("steps_between", [0, 1])
def test_an_item_that_is_picked_up_stops_falling(world, steps_between):
    hand = world.add(sim3d.Actor())
    item = box(world, [0, 0, 5], 0.2, physics=True)
    world.run(0.3)
    item.physics = False
    world.step(steps_between)
    item.parent = hand
    caught_at = item.world_translation
    world.run(1)
    assert item.world_translation == approx(caught_at)


@given(
    st.lists(st.tuples(st.integers(1, 25), st.sampled_from([0, 0.01, 0.02, 0.05, 0.5, 3, None])), max_size=6)
)
def test_the_short_cut_for_even_streams_changes_no_velocity_and_no_collider(legs):
    def readings():
        scenario = sim3d.DrivingScenario(0.02, stop_time=99)
        uneven, even = scenario.actor(), scenario.actor()
        streams = even.entity.home.streams
        found = []
        for steps, stride in legs:
            for _ in range(steps):
                even.position = even.position + [0, 0.03, 0]
                if stride is not None:
                    uneven.position = uneven.position + [stride, 0, 0]
                scenario.advance()
                _, _, lags = streams.lags()
                found.append([*uneven.velocity, *even.velocity, *lags.sum(axis=0), streams.jumps().any()])
        return np.array(found)

    with_short_cut = readings()
    with mock.patch.object(EvenStreams, "admit"):
        np.testing.assert_allclose(with_short_cut, readings(), atol=1e-7)
