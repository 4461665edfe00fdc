import itertools

import numpy as np
import pytest
from helpers import G, add, ball, box, record
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.driving import DrivingScenario

TRIGGER = {"collisions": False, "overlap_event_enabled": True}
FLAGS = list(itertools.product([False, True], repeat=4))


def summary(log):
    return [(event.kind, event.actor.name, event.other_name) for event in log]


def test_a_ball_created_late_hits_the_ground_once(world):
    world.run(1)
    dropped = ball(world, [1, 2, 1.25], name="ball", hit_event_enabled=True)
    log, ground = record(dropped), world["ground"]
    world.run(0.44)
    assert not dropped.hit_event
    world.step()
    [hit] = log
    assert hit.time == approx(1 + np.sqrt(2 / G), abs=0.002)
    assert (hit.actor, hit.other_name, hit.other_id) == (dropped, "ground", ground.id)
    assert hit.location == approx([1, 2, 0], abs=0.01)
    assert hit.normal == approx([0, 0, 1])
    assert hit.impulse == approx(np.sqrt(2 * G), rel=0.01)
    assert (dropped.hit_event, dropped.hit_self_id, dropped.hit_other_id) == (True, dropped.id, ground.id)
    assert (dropped.hit_other_actor_name, dropped.hit_location) == ("ground", hit.location)
    world.run(5)
    assert (len(log), dropped.hit_event) == (1, False)


@pytest.mark.parametrize("physics", [True, False])
def test_every_row_of_the_hit_table(world, physics):
    pairs = []
    for row, (hits_a, hits_b, solid_a, solid_b) in enumerate(FLAGS):
        moving = {"physics": physics, "gravity": False, "linear_velocity": [2, 0, 0]}
        a = box(world, [0, 3 * row, 5], hit_event_enabled=hits_a, collisions=solid_a, **moving)
        b = box(world, [2.01, 3 * row, 5], hit_event_enabled=hits_b, collisions=solid_b)
        pairs.append((record(a), record(b)))
    world.run(2)
    for (hits_a, hits_b, solid_a, solid_b), (log_a, log_b) in zip(FLAGS, pairs, strict=True):
        assert (len(log_a), len(log_b)) == (hits_a and solid_a and solid_b, hits_b and solid_a and solid_b)
        for log, normal in (log_a, -1), (log_b, 1):
            for hit in log:
                assert hit.time == approx(0.505, abs=0.002)
                assert hit.normal == approx([normal, 0, 0], abs=1e-6)
                assert hit.location[0] == approx(1.51, abs=0.01)


@pytest.mark.parametrize("physics", [True, False])
def test_every_row_of_the_overlap_table(world, physics):
    logs = []
    for row, (on_a, on_b, solid_a, solid_b) in enumerate(FLAGS):
        moving = {"physics": physics, "gravity": False, "linear_velocity": [2, 0, 0]}
        a = box(world, [0, 3 * row, 5], overlap_event_enabled=on_a, collisions=solid_a, **moving)
        b = box(world, [2, 3 * row, 5], overlap_event_enabled=on_b, collisions=solid_b)
        logs.append((record(a), record(b)))
    world.run(2)
    for (on_a, on_b, solid_a, solid_b), sides in zip(FLAGS, logs, strict=True):
        expected = ["begin_overlap", "end_overlap"] if on_a and on_b and not (solid_a and solid_b) else []
        assert [[event.kind for event in log] for log in sides] == [expected, expected]


@pytest.mark.parametrize("physics", [True, False])
def test_a_cube_crosses_a_trigger_and_keeps_its_speed(world, physics):
    zone = box(world, [0, 0, 5], 2, name="zone", **TRIGGER)
    moving = {"physics": physics, "gravity": False, "linear_velocity": [1, 0, 0]}
    cube = box(world, [-5, 0, 5], name="cube", overlap_event_enabled=True, **moving)
    log = record(zone)
    world.run(3.52)
    assert (zone.begin_overlap_event, zone.begin_overlap_self_id) == (True, zone.id)
    assert (zone.begin_overlap_other_id, cube.begin_overlap_other_actor_name) == (cube.id, "zone")
    world.run(2.98)
    assert (zone.end_overlap_event, zone.end_overlap_self_id) == (True, zone.id)
    assert (zone.end_overlap_other_id, cube.end_overlap_other_actor_name) == (cube.id, "zone")
    world.run(1.5)
    assert [(event.begin, event.time) for event in log] == [(True, 3.5), (False, 6.5)]
    assert [event.location[0] for event in log] == approx([-1, 1], abs=0.01)
    assert cube.translation == approx([3, 0, 5])


@pytest.mark.parametrize("kind", ["sphere", "cylinder", "cone", "capsule"])
def test_overlap_is_judged_on_real_shapes_and_counts_being_inside(world, kind):
    zone = add(world, kind, [4, 4, 5], [0, 0, 5], **TRIGGER)
    box(world, [1.8, 1.8, 5], 0.2, name="in a corner of its box", overlap_event_enabled=True)
    box(world, [0, 0, 5], 0.2, name="inside", overlap_event_enabled=True)
    log = record(zone)
    world.run(0.1)
    assert [(event.kind, event.other_name) for event in log] == [("begin_overlap", "inside")]


def test_a_precise_ring_sees_what_is_in_its_body_and_not_in_its_hole(world):
    ring = add(world, "torus", [6, 6, 2], [0, 0, 5], precise_contacts=True, **TRIGGER)
    ball(world, [0, 0, 5], 0.2, name="hole", physics=False, overlap_event_enabled=True)
    ball(world, [2.2, 0, 5], 0.2, name="body", physics=False, overlap_event_enabled=True)
    log = record(ring)
    world.step()
    assert [event.other_name for event in log] == ["body"]


@pytest.mark.parametrize("by", ["physics", "velocity", "writing poses"])
def test_a_fast_ball_does_not_slip_through_a_thin_gate(world, by):
    gate = box(world, [5.5, 0, 5], [0.01, 2, 2], **TRIGGER)
    bullet = ball(world, [0, 0, 5], 0.1, physics=by == "physics", gravity=False, overlap_event_enabled=True)
    if by == "writing poses":
        world.on_step = lambda _: setattr(bullet, "translation", [50 * (world.time + 0.02), 0, 5])
    else:
        bullet.linear_velocity = [50, 0, 0]
    log = record(gate)
    world.run(0.2)
    assert [event.begin for event in log] == [True, False]
    assert [event.time for event in log] == approx([5.445 / 50, 5.555 / 50], abs=1e-3)


def test_a_fast_bounce_is_one_hit(world):
    world["ground"].restitution = 1
    fast = ball(
        world, [0, 0, 0.75], gravity=False, restitution=1, linear_velocity=[0, 0, -20], hit_event_enabled=True
    )
    log = record(fast)
    world.run(0.2)
    assert [hit.impulse for hit in log] == [approx(40, rel=1e-3)]


def test_a_trigger_that_is_entered_and_bounced_out_of_within_one_step_is_not_missed(world):
    world["ground"].restitution = 1
    pad = box(world, [0, 0, 0.025], [1, 1, 0.05], **TRIGGER)
    moving = {"gravity": False, "restitution": 1, "linear_velocity": [0, 0, -20]}
    ball(world, [0, 0, 0.249], 0.1, overlap_event_enabled=True, **moving)
    log = record(pad)
    world.step(3)
    assert [event.begin for event in log] == [True, False]
    assert [event.time for event in log] == approx([0.0075, 0.0125], abs=1e-3)


def test_a_teleport_fires_only_where_it_lands(world):
    zones = [box(world, [x, 0, 5], name=f"at {x}", **TRIGGER) for x in (0, 3, 6)]
    visitor = box(world, [0, 0, 5], name="visitor", overlap_event_enabled=True)
    world.step()
    log = record(*zones)
    visitor.translation = [6, 0, 5]
    world.step()
    assert summary(log) == [("end_overlap", "at 0", "visitor"), ("begin_overlap", "at 6", "visitor")]


def test_removing_an_actor_ends_its_overlaps_and_changing_it_does_not(world):
    zone = box(world, [0, 0, 5], 3, name="zone", **TRIGGER)
    guest = box(world, [0, 0, 5], name="guest", overlap_event_enabled=True)
    log = record(zone)
    world.step()
    guest.set(shape="sphere", scale=[2, 2, 2], physics=True, gravity=False)
    world.step(2)
    world.remove(guest)
    world.step()
    assert summary(log) == [("begin_overlap", "zone", "guest"), ("end_overlap", "zone", "guest")]
    assert log[1].other_id == guest.id


def test_a_scripted_actor_sliding_on_the_ground_hits_nothing(world):
    sliders = [
        add(world, kind, 1, [0, 3 * i, 0.5], hit_event_enabled=True)
        for i, kind in enumerate(["box", "cylinder", "sphere", "cone"])
    ]
    world.select(sliders).linear_velocity = [1, 0, 0]
    log = record(*sliders)
    world.run(1)
    assert log == []


def test_event_vectors_are_in_the_actors_system(world):
    log = record(ball(world, [1, 2, -1], coordinate_system="SAE", hit_event_enabled=True))
    world.run(1)
    assert (*log[0].location, *log[0].normal) == approx([1, 2, 0, 0, 0, -1], abs=0.01)


def test_callbacks_may_add_change_and_remove_actors(world):
    def split(hit):
        world.remove(hit.actor)
        if hit.actor.name == "first":
            ball(world, [0, 0, 1], name="second", hit_event_enabled=True, on_hit=split)
            world["ground"].color = "red"

    ball(world, [0, 0, 1], name="first", hit_event_enabled=True, on_hit=split)
    world.run(2)
    assert world.actors.name.tolist() == ["ground"]
    assert world["ground"].color.tolist() == [1, 0, 0]


def test_a_callback_that_raises_reaches_the_caller_and_loses_nothing(world):
    def faulty_callback(_):
        raise KeyError("mine")

    ball(world, [0, 0, 1], hit_event_enabled=True, on_hit=faulty_callback)
    log = record(ball(world, [3, 0, 1], hit_event_enabled=True))
    with pytest.raises(KeyError, match="mine") as caught:
        world.run(2)
    assert caught.traceback[-1].name == "faulty_callback"
    assert (len(log), world.time) == (1, 0.4)
    world.run(1)
    assert world.time == 1.4


def test_ten_reset_and_run_cycles_give_the_same_log(world):
    random = np.random.default_rng(1)
    both = {"hit_event_enabled": True, "overlap_event_enabled": True, "restitution": 0.6}
    actors = [ball(world, [*random.uniform(-1, 1, 2), 1 + i * 0.6], **both) for i in range(6)]
    actors += [
        box(world, [0, 0, 1], [3, 3, 0.3], **TRIGGER),
        box(world, [-3, 0, 0.6], linear_velocity=[2, 0, 0], **both),
    ]
    log, logs = record(*actors), []
    for _ in range(10):
        world.run(1.5)
        logs.append([(e.time, e.kind, e.actor.id, e.other_id, *np.round(e.location, 5)) for e in log])
        log.clear()
        world.reset()
    assert len(logs[0]) > 30
    assert all(other == logs[0] for other in logs)


def test_a_click_goes_to_the_nearest_visible_actor(world):
    box(world, [1, 0, 1], hidden=True)
    box(world, [2, 0, 1], transparency=1)
    near, far = ball(world, [5, 0, 1], 2, physics=False), box(world, [9, 0, 1], 4, rotation=[0, 0, np.pi / 4])
    log = record(near, far)
    assert world.click([0, 0, 1], [3, 0, 0]).location == approx([4, 0, 1])
    assert (near.click_event, near.click_actor_id, near.click_actor_name) == (True, near.id, near.name)
    assert near.click_location == approx([4, 0, 1])
    assert world.click([0, 0.9, 1.9], [1, 0, 0]).location == approx([9.9 - np.sqrt(8), 0.9, 1.9])
    assert world.click([0, 0, 9], [0, 0, 1]) is None
    assert world.click_at([5, 0, 2.03]).actor is near
    assert world.click_at([0, 9, 5]) is None
    assert [event.actor for event in log] == [near, far, near]
    with pytest.raises(sim3d.Sim3dError, match="direction"):
        world.click([0, 0, 0], [0, 0, 0])


def test_a_wall_that_is_named_ground_is_hit_like_any_other():
    with sim3d.World(ground=False) as world:
        box(world, [5, 0, 0.5], name="ground")
        car = world.add(DrivingScenario()).vehicle(velocity=[10, 0, 0], hit_event_enabled=True)
        log = record(car)
        world.run(0.2)
        assert [event.other_name for event in log] == ["ground"]
