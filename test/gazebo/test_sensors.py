"""A camera and a lidar in the user's world agree with the scene, however it came to be."""

import random

import numpy as np
import pytest
from helpers import add, engine_of, gazebo_node, wait_for
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend.messages import Image, LaserScan

WORLD = """<sdf version="1.11"><world name="studio">
  <physics type="dart"><max_step_size>0.01</max_step_size></physics>
  <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors"/>
  <scene><ambient>1 1 1</ambient><background>0 0 0</background></scene>
  <model name="rig"><static>true</static><link name="link">
    <sensor name="camera" type="camera"><topic>image</topic><update_rate>5</update_rate><camera>
      <horizontal_fov>1.5708</horizontal_fov><image><width>100</width><height>20</height></image>
    </camera></sensor>
    <sensor name="lidar" type="gpu_lidar"><topic>scan</topic><update_rate>5</update_rate><lidar>
      <scan><horizontal>
        <samples>121</samples><min_angle>-0.6</min_angle><max_angle>0.6</max_angle>
      </horizontal></scan>
      <range><min>0.1</min><max>20</max></range>
    </lidar></sensor>
  </link></model>
</world></sdf>"""
BEARINGS = -0.5, 0.0, 0.5  # of the places at which actors stand, each facing the sensors
DISTANCE, FRAME = 5.0, 10  # m; steps from one frame to the next
COLORS = "red", "green", "blue"


class Studio:
    def __init__(self, world):
        self.world, self.images, self.scans = world, [], []

    def put(self, place, color="red", distance=DISTANCE):
        bearing = BEARINGS[place]
        at = [distance * np.cos(bearing), distance * np.sin(bearing), 0]
        return add(self.world, "box", 1, at, f"place{place}", color=color, rotation=[0, 0, bearing])

    def next_frame(self):
        """Step to the next frame, and return the colour and the range that it has at each place."""
        world = self.world
        world.step(FRAME - round(world.time / world.sample_time) % FRAME)

        def taken_now(messages):
            stamp = messages[-1].header.stamp if messages else None
            return stamp and stamp.sec + stamp.nsec / 1e9 == approx(world.time) and messages.pop()

        image, scan = (wait_for(lambda m=m: taken_now(m), seconds=20) for m in (self.images, self.scans))
        row = np.frombuffer(image.data, np.uint8).reshape(20, 100, 3)[10]
        pixels = [row[round(50 - 50 * np.tan(bearing))] for bearing in BEARINGS]
        colors = [COLORS[pixel.argmax()] if pixel.any() else None for pixel in pixels]
        return colors, [scan.ranges[60 + round(100 * bearing)] for bearing in BEARINGS]

    def check(self, story=""):
        colors, ranges = [None] * 3, [np.inf] * 3
        for actor in self.world.actors:
            if not actor.hidden and np.linalg.norm(actor.translation) < 20:
                place, depth = int(actor.name[-1]), actor.shape.size[0] * actor.scale[0]
                colors[place], ranges[place] = COLORS[np.argmax(actor.color)], DISTANCE - depth / 2
        assert self.next_frame() == (colors, approx(ranges, abs=0.03)), story

    def reset_through_gazebo(self):
        engine_of(self.world).stepper.host.control.reset(paused=True)
        self.world.sync()
        self.world.sync()


@pytest.fixture
def studio(tmp_path):
    (tmp_path / "studio.sdf").write_text(WORLD)
    with sim3d.World(world_file=tmp_path / "studio.sdf", ground=False) as world:
        studio, node = Studio(world), gazebo_node()
        node.subscribe("/image", Image, studio.images.append)
        node.subscribe("/scan", LaserScan, studio.scans.append)
        try:
            wait_for(lambda: studio.images and studio.scans, world.sync)
            yield studio
        finally:
            node.unsubscribe("/image")
            node.unsubscribe("/scan")


def test_what_was_far_away_a_step_ago_is_seen(studio):
    visitor = studio.put(1, "green", distance=5000)
    studio.world.step(FRAME - 1)
    visitor.translation = [DISTANCE, 0, 0]
    assert studio.next_frame() == ([None, "green", None], approx([np.inf, 4.5, np.inf], abs=0.03))
    studio.world.step(FRAME - 1)
    studio.put(0, "blue")
    studio.world.remove(visitor)
    assert studio.next_frame() == (["blue", None, None], approx([4.5, np.inf, np.inf], abs=0.03))
    studio.world.step(FRAME - 1)
    studio.world["place0"].color = "red"
    assert studio.next_frame()[0] == ["red", None, None]


@pytest.mark.parametrize("seed", range(3))
def test_every_frame_shows_the_scene_whatever_happened_since_the_last(studio, seed):
    world, choose = studio.world, random.Random(seed).choice
    changes = {
        "recolor": lambda actor: actor.set(color=choose(COLORS)),
        "rescale": lambda actor: actor.set(scale=[choose([0.5, 1, 1.5])] * 3),
        "reshape": lambda actor: actor.create_shape(choose(["box", "sphere"]), [choose([0.8, 1.2])] * 3),
        "hide": lambda actor: actor.set(hidden=choose([True, False, False])),
        "remove": world.remove,
    }
    waits = {"step": world.step, "pause": world.sync, "go on": lambda: None}
    resets = {"reset": world.reset, "Gazebo's reset": studio.reset_through_gazebo}
    for place in range(3):
        studio.put(place, COLORS[place])
    studio.check()
    for _ in range(25):
        story = []
        for _ in range(choose(range(1, FRAME))):
            place, change = choose(range(3)), choose([*changes, *changes, "recolor", *resets])
            if change in resets:
                resets[change]()
            elif f"place{place}" in world:
                changes[change](world[f"place{place}"])
            else:
                change = "create"
                studio.put(place, choose(COLORS))
            waits[wait := choose(list(waits))]()
            story.append(f"{change} {place}, {wait}")
        studio.check(story)
