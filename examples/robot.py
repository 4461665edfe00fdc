"""A robot with Gazebo's own drive and lidar waits for a pedestrian, has a door opened, and pushes a box.

Add --gui to watch, or the name of a picture to save.
"""

import sys
from pathlib import Path
from time import monotonic

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend.messages import LaserScan, Twist
from sim3d_actor.gazebo.backend.transport import Node

HERE = Path(__file__).parent
SPEED = 0.8  # m/s
SCAN_PERIOD = 0.1  # s, as in robot.sdf
CLEARANCE = 1.2  # m that the robot wants free ahead


def latest_scan(world, scans):
    """Wait for the scan that is due. Gazebo renders in another thread, which would make each run differ."""
    deadline = monotonic() + 120
    while not scans or world.time - seconds(scans[-1].header.stamp) > SCAN_PERIOD - 1e-6:
        if monotonic() > deadline:
            sys.exit("The lidar gave no scan. It needs EGL: install libegl1 and Mesa's drivers.")
        world.sync()
    return scans[-1]


def seconds(stamp):
    return stamp.sec + stamp.nsec / 1e9


def run(world):
    """Drive the robot for 10 s. Return when and how far away its lidar saw something in its way."""
    door, sightings, scans = world["door"], [], []

    def open_door(event):
        if event.other_name == "robot":
            print(f"{event.time:5.2f} s  robot entered the zone, so the door opens")
            door.linear_velocity = [0, 1.5, 0]

    def report(hit):
        if hit.other_name == "robot":
            print(f"{hit.time:5.2f} s  robot hit the box")

    world["zone"].on_begin_overlap, world["box"].on_hit = open_door, report

    # The robot's side of things knows only Gazebo's topics.
    node = Node()
    drive = node.advertise("/cmd_vel", Twist)
    node.subscribe("/scan", LaserScan, scans.append)
    try:
        while world.time < 10:
            ahead = min(latest_scan(world, scans).ranges[70:111])
            if ahead < CLEARANCE:
                sightings.append((world.time, ahead))
            drive(Twist(linear={"x": SPEED if ahead >= CLEARANCE else 0}))
            if door.translation[1] > 1.2:
                door.linear_velocity = [0, 0, 0]
            world.step()
    finally:
        node.unsubscribe("/scan")
    return sightings


if __name__ == "__main__":
    with sim3d.World(world_file=HERE / "robot.sdf", gui="--gui" in sys.argv) as world:
        world.load(HERE / "robot.yaml")
        time, distance = run(world)[0]
        print(f"The lidar first saw the pedestrian in the way at {time:.2f} s, {distance:.2f} m ahead")
        print(f"The box has been pushed to x = {world['box'].translation[0]:.2f} m")
        for picture in set(sys.argv[1:]) - {"--gui"}:
            world.snapshot(picture, eye=[10.5, -5, 3.8], target=[4.8, 0.8, 0.3])
