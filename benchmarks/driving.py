"""Driving scenarios"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from pyclothoids import Clothoid

import sim3d_actor as sim3d
from benchmarks import scenes
from benchmarks.insides import engine_of
from benchmarks.stock import bare_server
from benchmarks.timing import Row, costs, faster, figure, median, medians
from sim3d_actor.driving import DrivingScenario, Trajectory


def winding(count: int, lane: int = 0) -> np.ndarray:
    x = 40.0 * np.arange(count) + lane % 37
    return np.column_stack([x, 4 * lane + 5 * np.sin(x / 50)])


def traffic(count: int) -> DrivingScenario:
    scenario = DrivingScenario()
    for lane in range(count):
        scenario.vehicle().trajectory(winding(16, lane), speed=10 + lane % 11)
    return scenario


def clothoid_loop(scenario: DrivingScenario, with_wheels: bool) -> Callable[[float], np.ndarray]:
    """Return a function of time that works out each vehicle's state in turn, with pyclothoids."""
    fleet = []
    for car in scenario.actors:
        route = scenario.trajectory_of(car)
        starts = zip(route.waypoints, *route.path.segments, strict=False)
        curves = [Clothoid.StandardParams(x, y, *shape) for (x, y, _), *shape in starts]
        wheels = [wheel.translation.tolist() for wheel in car.wheels] if with_wheels else []
        fleet.append((curves, route.path.knots.tolist(), float(route.speed[0]), wheels))

    def states(time: float) -> np.ndarray:
        rows = []
        for curves, knots, speed, wheels in fleet:
            index = bisect_right(knots, distance := speed * time) - 1
            curve, run = curves[index], distance - knots[index]
            yaw, curvature = curve.Theta(run), curve.ThetaD(run)
            row = [
                curve.X(run),
                curve.Y(run),
                yaw,
                speed * math.cos(yaw),
                speed * math.sin(yaw),
                speed * curvature,
            ]
            for x, y, radius in wheels:
                row += (
                    math.remainder(distance / radius, math.tau),
                    math.atan2(x * curvature, 1 - y * curvature),
                )
            rows.append(row)
        return np.array(rows)

    return states


def measure() -> Iterator[Row]:
    scenario = traffic(1000)
    scenario.advance()
    loop, bare_loop = (clothoid_loop(scenario, with_wheels) for with_wheels in (True, False))
    now = scenario.simulation_time
    np.testing.assert_allclose(loop(now)[:, :2], [car.position[:2] for car in scenario.actors], atol=1e-7)
    advance, looped, wheelless = medians(
        scenario.advance, lambda: loop(now), lambda: bare_loop(now), seconds=0.5
    )
    yield faster("`advance`, 1,000 vehicles", advance, "a pyclothoids loop", looped, 20)
    yield faster("`advance`, 1,000 vehicles", advance, "that loop without the wheels", wheelless)

    for count in 100, 1000, 10_000:
        fitting = median(partial(Trajectory, winding(count)))
        yield figure(f"Fitting {count:,} waypoints", 1000 * fitting / count, "µs each")

    with sim3d.World() as world:
        world.add(traffic(200))
        world.step(10)
        bare = bare_server(scenes.world_sdf(scenes.boxes_sdf(world.actors[1:].world_translation)))
        moving, floor = medians(world.step, lambda: bare(1))
        engine = engine_of(world)
        engine.stepper.host.listen(None)
        idle = median(lambda: engine.server.run(1))
    work = "A step with 200 vehicles, which are 1,000 models"
    yield costs(work, moving, "bare Gazebo with 1,000 still colliders", floor, 3)
    yield costs(work, moving, "its idle step with our models, which have none", idle, 3)
