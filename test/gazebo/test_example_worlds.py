"""Gazebo's own example worlds run with us exactly as they do without."""

import os
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import box, engine_of, gazebo_node
from lxml import etree
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend.bindings import gz_sim, native
from sim3d_actor.gazebo.backend.messages import Double, Twist

[FOLDER] = Path(sys.prefix).glob("share/gz/gz-sim*/worlds")
COMMANDS = {
    "conveyor": ("/model/conveyor/link/base_link/track_cmd_vel", Double(data=0.5)),
    "tracked_vehicle_simple": ("/model/simple_tracked/cmd_vel", Twist(linear={"x": 0.5})),
    "diff_drive": ("/model/vehicle_blue/cmd_vel", Twist(linear={"x": 0.5}, angular={"z": 0.3})),
}
# In these, a system sets something of its own at each contact. Each gives a model that must then move.
MOVERS = {
    "conveyor": "box",
    "tracked_vehicle_simple": "simple_tracked",
    "trisphere_cycle_wheel_slip": "trisphere_cycle0",
}
LEFT_OUT = {
    "3k_shapes": "takes minutes",
    "actors_population": "has only animated actors",
    "mimic_fast_slow_pendulums_world": "does not use DART",
    "collada_world_exporter": "has no physics in stock Harmonic",
    "lookup_wheel_slip": "needs images that are not installed",
    "python_system_loader": "needs a module that is not installed",
    "log_record_dbl_pendulum": "writes a log into the home folder",
    "log_record_keyboard": "writes a log into the home folder",
    "log_record_shapes": "writes a log into the home folder",
}
EXAMPLES = sorted(
    path.stem
    for path in FOLDER.glob("*.sdf")
    if path.stem not in LEFT_OUT and (path.stem in MOVERS or "//fuel." not in path.read_text())
)


def offline_copy(name, folder, without=()):
    """Return the example with no download, no rendering and no wait for real time."""
    text = re.sub(rb"<!--.*?-->", b"", (FOLDER / f"{name}.sdf").read_bytes(), flags=re.DOTALL)
    tree = etree.fromstring(text, etree.XMLParser(recover=True)).getroottree()
    unwanted = ["//include[contains(uri, '//fuel.')]", "//plugin[contains(@filename, 'sensors-system')]"]
    for element in tree.xpath(" | ".join([*unwanted, "//plugin[contains(@name, 'Video')]", *without])):
        element.getparent().remove(element)
    for factor in tree.xpath("//real_time_factor"):
        factor.text = "1000"
    tree.write(path := folder / f"{name}.sdf")
    return path


def send_command(name):
    if name in COMMANDS:
        topic, message = COMMANDS[name]
        node = gazebo_node()
        node.advertise(topic, type(message))(message)


def link_positions(model, ecm, scope=""):
    name = scope + model.name(ecm)
    for link in map(gz_sim.Link, model.links(ecm)):
        pose = link.world_pose(ecm)
        yield f"{name}::{link.name(ecm)}", [pose.x(), pose.y(), pose.z()]
    for nested in map(gz_sim.Model, model.models(ecm)):
        yield from link_positions(nested, ecm, f"{name}::")


def run_stock(name, path, iterations):
    """Return where each link is after a run that has none of our code in it."""
    positions = {}

    def look(info, ecm):
        if info.iterations == iterations + 1:  # the paused one counts
            for model in gz_sim.World(gz_sim.world_entity(ecm)).models(ecm):
                positions.update(link_positions(gz_sim.Model(model), ecm))

    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    fixture = gz_sim.TestFixture(str(path))
    fixture.on_post_update(look)
    fixture.finalize()
    native.iterate_paused(fixture.server())  # `gz sim` starts paused too
    send_command(name)
    fixture.server().run(True, iterations, False)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    return positions


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_world_runs_as_in_stock_gazebo(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(FOLDER))
    monkeypatch.setenv("GZ_PARTITION", f"{os.getpid()}_{name}")
    path = offline_copy(name, tmp_path)
    with sim3d.World(world_file=path) as world:
        start = {model.name: model.translation for model in world.models}
        send_command(name)
        world.run(2 if name in MOVERS else 0.2)
        ours = {link.name: link.world_translation for model in world.models for link in model.children}
        iterations = round(world.time / engine_of(world).stepper.host.physics_step)
        if name in MOVERS:
            assert abs(world[MOVERS[name]].translation - start[MOVERS[name]])[0] > 0.2
    stock = run_stock(name, path, iterations)
    assert ours.keys() == stock.keys()
    for link, position in stock.items():
        assert ours[link] == approx(position, abs=1e-6), link


def test_a_parcel_rides_their_conveyor_as_their_box_does(tmp_path):
    with sim3d.World(world_file=offline_copy("conveyor", tmp_path)) as world:
        theirs = world["box"]
        parcel = box(world, theirs.translation + [1, 0, 0], 0.1, physics=True)
        starts = np.array([theirs.translation, parcel.translation])
        send_command("conveyor")
        world.run(2)
        travelled = np.array([theirs.translation, parcel.translation]) - starts
        assert abs(travelled[0, 0]) > 0.7
        assert travelled[1] == approx(travelled[0], abs=0.01)


@pytest.mark.parametrize(("surface", "belt"), [("ground", 0), ("road", 0), ("ground", 0.3)])
def test_a_tracked_robot_drives_on_actors(tmp_path, surface, belt):
    name = "tracked_vehicle_simple"
    path = offline_copy(name, tmp_path, without=["//world/model[@name != 'simple_tracked']"])
    with sim3d.World(world_file=path, ground=False) as world:
        if surface == "road":
            scenario = sim3d.DrivingScenario()
            scenario.road([[-20, 0], [20, 0]])
            world.add(scenario)
        else:
            box(world, [0, 0, -0.5], [40, 40, 1], linear_velocity=[belt, belt, 0], location_locked=True)
        robot = world["simple_tracked"]
        for _ in range(2):  # a reset loads the tracks' systems anew, after ours
            send_command(name)
            world.run(0.5)
            start = robot.translation
            world.run(0.5)
            assert (robot.translation - start) / 0.5 == approx([0.5 + belt, belt, 0], abs=0.02)
            world.reset()
