"""What differs between releases of Gazebo gives one result."""

import subprocess

import pytest
from helpers import G, ball, record
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend import components
from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.gazebo.backend.releases import as_text, release_of


def test_the_version_is_that_of_the_gz_command(world):
    listed = subprocess.run(["gz", "sim", "--versions"], capture_output=True, text=True, check=True)
    assert as_text(world.gazebo_version) in listed.stdout.split()


@pytest.mark.parametrize("version", [(7, 9, 0), (8, 9, 0), (9, 1, 0), (11, 0, 0)])
def test_an_unsupported_version_is_one_message(version):
    with pytest.raises(
        sim3d.Sim3dError, match=r"is not supported.*Harmonic from 8\.10, Ionic from 9\.2, Jetty"
    ):
        release_of(version)


def test_a_component_that_gazebo_does_not_know_stops_start_up(monkeypatch):
    monkeypatch.setitem(components.TYPE_IDS, "Levitation", 1)
    with pytest.raises(sim3d.Sim3dError, match="does not know the component Levitation"):
        sim3d.World()


def test_a_server_that_refuses_to_run_is_an_error_and_no_interrupt(monkeypatch):
    """From 10.1.1, this is all that Gazebo says of an error in the world's file."""
    monkeypatch.setattr(native, "iterate_paused", lambda server: False)
    with pytest.raises(sim3d.Sim3dError, match="could not load the world"):
        sim3d.World()


def test_a_ball_bounces_at_the_same_times_on_every_release(world):
    bouncer = ball(world, [0, 0, 2], restitution=0.8, hit_event_enabled=True)
    hits = record(bouncer)
    world.run(2)
    assert hits[0].time == approx((2 * 1.75 / G) ** 0.5, abs=0.002)
    assert [hit.time for hit in hits] == approx([0.598, 1.078, 1.27, 1.346])
