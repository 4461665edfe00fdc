"""Gazebo's real window on a virtual display, worked with a real mouse."""

import os
import shutil
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
from helpers import box, engine_of, gazebo_node, record, wait_for
from PIL import ImageGrab
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend.messages import StringMsg
from sim3d_actor.gazebo.server.clicks import CLICK_PLUGIN
from sim3d_actor.ros.process import running, running_node

PLAY, STEP, RESET, CONFIRM = (25, 954), (83, 954), (134, 954), (810, 546)  # in Gazebo's usual layout
WORLD = """<sdf version="1.11"><world name="theirs">
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  <plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
  <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
  <plugin filename="sim3d-actor-system" name="sim3d::Actors"><scene>scene.yaml</scene></plugin>
  <light name="sun" type="directional"><direction>0.3 0 -1</direction></light>
</world></sdf>"""
SCENE = """version: 1
actors:
  - {name: crate, shape: {type: box, size: [0.6, 0.6, 0.6]}, translation: [0, 0, 0.3], color: red}
  - {name: runner, shape: sphere, translation: [2, -2, 0.5], color: blue, linear_velocity: [0, 0.1, 0]}
"""


class Screen:
    is_full = False

    def where(self, color):
        """Return the middle of what is of this colour in the 3D view, or None."""
        # Releases open the window at different sizes.
        resize = ["xdotool", "search", "--name", "^Gazebo Sim$", "windowsize", "1200", "1000"]
        if not self.is_full and subprocess.run(resize, capture_output=True).returncode == 0:
            self.is_full = True
            time.sleep(1)
        view = np.array(ImageGrab.grab((0, 150, 770, 900), xdisplay=os.environ["DISPLAY"]), dtype=int)
        channel = ["red", "green", "blue"].index(color)
        others = np.delete(view, channel, axis=2).max(axis=2)
        rows, columns = np.nonzero(view[:, :, channel] > 2 * others + 40)
        return (round(columns.mean()), round(rows.mean()) + 150) if len(rows) > 20 else None

    def mouse(self, *commands):
        subprocess.run(["xdotool", *map(str, commands)], check=True)

    def click(self, pixel):
        self.mouse("mousemove", *pixel, "sleep", 0.1, "click", 1)


@pytest.fixture
def screen(monkeypatch, tmp_path):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("it needs Xvfb and xdotool: sudo apt install xvfb xdotool")
    if not CLICK_PLUGIN.exists():
        pytest.skip("the window's plugin was not built, since headers were missing")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1200x1000x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.setenv("HOME", str(tmp_path))  # so that the layout is the usual one
        monkeypatch.setenv("GZ_PARTITION", uuid.uuid4().hex)
        yield Screen()
        server.terminate()


def processes_in_partition():
    """Return the processes that this test has started: only they have its partition."""
    mine = os.environ["GZ_PARTITION"]
    everyone = psutil.process_iter(["environ"], ad_value={})
    return [p for p in everyone if p.info["environ"].get("GZ_PARTITION") == mine]


def windows():
    """Return the processes that have drawn a window."""
    return [p for p in processes_in_partition() if any("libqxcb" in area.path for area in p.memory_maps())]


def test_the_window_shows_the_scene_and_gives_clicks_to_python(screen):
    with sim3d.World(gui=True, coordinate_system="SAE") as world:

        def sees(color, meanwhile=world.step):
            return wait_for(lambda: screen.where(color), meanwhile)

        def misses(color, meanwhile=world.step):
            wait_for(lambda: not screen.where(color), meanwhile)

        crate = box(world, [0, -1, -0.2], 0.4, color="red")  # so small that Gazebo's own point is behind it
        clicks = record(crate, world["ground"])
        start = sees("red")
        screen.mouse(
            "mousemove", *start, "mousedown", 1, "mousemove_relative", 0, 25, "sleep", 0.5, "mouseup", 1
        )
        world.run(1)
        assert not clicks  # a drag only moves the view

        start = sees("red")
        screen.click(start)
        [click] = wait_for(lambda: clicks, world.step)
        assert click.actor is crate
        assert abs(np.array(click.location) - crate.translation).max() == approx(0.2)

        crate.linear_velocity = [0, 1, 0]
        wait_for(lambda: sees("red")[0] > start[0] + 50, world.step)
        crate.set(linear_velocity=[0, 0, 0], color="green")
        sees("green")
        misses("red")

        crate.set(color="blue", scale=[2, 2, 2])  # from here on, no time passes
        sees("blue", world.sync)
        misses("green", world.sync)
        world.remove(crate)
        misses("blue", world.sync)
        world.reset()
        assert sees("red", world.sync) == approx(start, abs=2)
        screen.click(start)
        wait_for(lambda: len(clicks) > 1, world.sync)
        world.run(0.5)
        assert [(click.actor, click.time) for click in clicks[1:]] == [(crate, 0)]
        assert windows()
    wait_for(lambda: not processes_in_partition())


@contextmanager
def started(host, folder):
    """Give a client. Afterwards, kill the node or, in `gz sim`, the window: the other must end too."""
    (folder / "scene.yaml").write_text(SCENE)
    (folder / "world.sdf").write_text(WORLD)
    if host == "embedded":
        with running_node(folder / "scene.yaml", "--gui", paused=False) as node:
            yield node
            node.process.kill()
            wait_for(lambda: not processes_in_partition())
        return
    namespace = f"/test_{uuid.uuid4().hex[:8]}"
    environment = os.environ | {"SIM3D_ROS_ARGS": f"-r __ns:={namespace}"}
    with (
        reminding_gazebo_of(folder / "world.sdf"),
        running(["gz", "sim", "-r", folder / "world.sdf"], f"{namespace}/sim3d", environment) as node,
    ):
        yield node
        windows()[0].kill()
        assert node.process.wait() == 0


@contextmanager
def reminding_gazebo_of(world):
    """`gz sim` waits for one message from its window, which on a busy machine is sometimes lost."""
    publish, done = gazebo_node().advertise("/gazebo/starting_world", StringMsg), threading.Event()

    def remind():
        while not done.wait(1):
            publish(StringMsg(data=str(world)))

    threading.Thread(target=remind).start()
    try:
        yield
    finally:
        done.set()


def settled_time(node):
    """Wait until the clock stands still, and return it."""

    def now():
        stamp = node.call("get_transforms", names=["runner"]).transforms.header.stamp
        return round(stamp.sec + stamp.nanosec / 1e9, 9)

    def still():
        before = now()
        time.sleep(0.5)
        return now() == before and [before]

    return wait_for(still)[0]


@pytest.mark.parametrize("host", ["embedded", "plugin"])
def test_clicks_and_buttons_work_while_actors_move(screen, host, tmp_path):
    def runner():
        return node.get("runner", "translation")["translation"][1]

    with started(host, tmp_path) as node:
        node.create(
            {"name": "ball", "shape": "sphere", "physics": True, "translation": [1, 2, 0.5], "color": "green"}
        )
        wait_for(lambda: screen.where("green"))
        screen.click(wait_for(lambda: screen.where("blue")))
        node.wait_for_event(actor_name="runner")

        screen.click(PLAY)
        paused_at = settled_time(node)
        screen.click(screen.where("red"))
        assert node.wait_for_event(actor_name="crate").location.z == approx(0.5, abs=0.11)
        node.delete("crate")
        wait_for(lambda: not screen.where("red"))
        for _ in range(3):  # all of it before the window's next frame
            node.create({"name": "brief", "shape": "box", "translation": [0, 0, 0.5], "color": "red"})
            node.set("ball", scale=[0.5, 0.5, 0.5], color="red")
            node.set("ball", scale=[1, 1, 1], color="green")
            node.delete("brief")
        time.sleep(1.5)
        wait_for(lambda: screen.where("green") and not screen.where("red"))
        for _ in range(20):  # each is a physics step
            screen.click(STEP)
        assert 0.02 <= settled_time(node) - paused_at + 1e-9 < 0.05

        screen.click(PLAY)
        wait_for(lambda: runner() > -2 + 0.1 * (paused_at + 1))
        assert node.get("ball", "translation")["translation"] == approx([1, 2, 0.5], abs=1e-3)
        assert not screen.where("red")

        screen.click(RESET)
        wait_for(lambda: "crate" in node.find(), lambda: screen.click(CONFIRM))
        wait_for(lambda: screen.where("red") and not screen.where("green"))
        assert settled_time(node) == 0
        screen.click(PLAY)  # with it, the window sends the server all that it believes
        wait_for(lambda: runner() > -1.95)
        assert node.find() == ["ground", "crate", "runner"]
        assert screen.where("red") and not screen.where("green")
        assert [event.actor_name for event in node.events][:2] == ["runner", "crate"]


def test_the_buttons_hold_and_reset_a_python_world(screen):
    with sim3d.World(gui=True) as world:
        runner = box(world, [0, 0, 0.5], color="red", linear_velocity=[0, 0.1, 0])
        clicks = record(runner)
        pixel = wait_for(lambda: screen.where("red"), world.step)
        world.run(0.5)

        def pause_click_and_reset():
            screen.click(PLAY)
            wait_for(lambda: engine_of(world).stepper.host.paused)
            screen.click(pixel)
            wait_for(lambda: clicks)
            screen.click(RESET)
            wait_for(lambda: world.time == 0, lambda: screen.click(CONFIRM))
            windows()[0].kill()  # which lets the world go on

        (user := threading.Thread(target=pause_click_and_reset)).start()
        wait_for(lambda: not user.is_alive(), world.step)
        assert world.time < clicks[0].time
        assert runner.translation[1] == approx(0.1 * world.time)


def test_a_window_that_cannot_open_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(sim3d.Sim3dError, match="DISPLAY is not set"):
        sim3d.World(gui=True)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(sim3d.Sim3dError, match="`gz`"):
        sim3d.World(gui=True)


def test_a_window_that_fails_to_start_is_a_clear_error(screen, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "none")
    with pytest.raises(sim3d.Sim3dError, match="window did not open"):
        sim3d.World(gui=True)
