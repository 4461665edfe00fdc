"""Starting, creating, deleting and idling

Creating and deleting are timed until Gazebo has run a step with the result, as the best of three.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import yaml

import sim3d_actor as sim3d
from benchmarks import scenes
from benchmarks.frames import python_frame
from benchmarks.ros import box_specs
from benchmarks.stock import creation_message, stock_gazebo, world_file
from benchmarks.timing import SIZES, Row, costs, faster, figure, once
from sim3d_actor.gazebo.backend.bindings import RELEASE
from sim3d_actor.ros.process import running_node

# Each prints its resident memory after its first step.
REPORT = "import psutil; print(psutil.Process().memory_info().rss / 1e6, flush=True)"
BARE = (
    f"import {RELEASE.bindings[-1]} as s; c = s.ServerConfig(); "
    "c.set_sdf_file('{}'); v = s.Server(c); v.run(True, 1, False); "
)
OURS = "import sim3d_actor as s; w = s.World(); w.load('{}'); w.step(); "


def scene_file(folder: str, positions: np.ndarray) -> Path:
    pairs = zip(scenes.names(len(positions)), positions.tolist(), strict=True)
    actors = [{"name": name, "shape": "box", "translation": position} for name, position in pairs]
    (path := Path(folder, "scene.yaml")).write_text(yaml.dump({"version": 1, "actors": actors}))
    return path


def round_trips(
    create: Callable[[], object], delete: Callable[[], object], settle: Callable[[], object]
) -> list[float]:
    """Return the best of three times for each, up to the end of the step that follows."""
    settle()
    rounds = [
        [once(lambda action=action: (action(), settle())) for action in (create, delete)] for _ in range(3)
    ]
    return list(map(min, zip(*rounds, strict=True)))


def our_times(positions: np.ndarray) -> dict[tuple[str, str], float]:
    times, names, specs = {}, scenes.names(len(positions)), box_specs(positions)
    with sim3d.World() as world, tempfile.TemporaryDirectory() as folder:
        add, remove = partial(scenes.add_boxes, world, positions), partial(world.remove, names)
        times["Creating", "from Python"], times["Deleting", "from Python"] = round_trips(
            add, remove, world.step
        )
        load = partial(world.load, scene_file(folder, positions))
        times["Creating", "from a scene file"], _ = round_trips(load, remove, world.step)
    with running_node() as client:
        add, remove = partial(client.call, "create_actors", actors=specs), partial(client.delete, names)
        times["Creating", "by service"], times["Deleting", "by service"] = round_trips(
            add, remove, client.step
        )
    return dict(sorted(times.items(), key=lambda item: item[0][0]))


def stock_times(positions: np.ndarray) -> dict[str, tuple[str, float]]:
    with stock_gazebo() as gazebo:
        add = partial(gazebo.call, "create_multiple/blocking", creation_message(positions))
        creating, deleting = round_trips(
            add, partial(gazebo.remove, scenes.names(len(positions))), gazebo.finish
        )
    return {
        "Creating": ("`create_multiple/blocking`", creating),
        "Deleting": ("`remove`, all queued", deleting),
    }


def first_step(code: str) -> tuple[float, float]:
    """Return the milliseconds that a new process takes to its first step, and its megabytes then."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", code + REPORT], stdout=subprocess.PIPE) as process:
        megabytes = float(process.stdout.readline())
        return 1000 * (time.perf_counter() - start), megabytes


def growth() -> Iterator[Row]:
    def megabytes_after(action, repeats: int) -> float:
        for _ in range(repeats):
            action()
        return psutil.Process().memory_info().rss / 1e6

    def cycle() -> None:
        actors = scenes.add_boxes(world, scenes.scatter(20), hit_event_enabled=True)
        actors[::4].physics = True
        world.step()
        world.remove(actors)
        world.step()

    with sim3d.World() as world:
        before = megabytes_after(cycle, 100)
        yield figure(
            "Memory gained in 500 cycles of creating and deleting 20",
            megabytes_after(cycle, 500) - before,
            "MB",
        )
        frame = python_frame(world, scenes.scatter(1000))
        before = megabytes_after(frame, 100)
        yield figure("Memory gained in 10,000 frames of 1,000", megabytes_after(frame, 10_000) - before, "MB")


def measure() -> Iterator[Row]:
    ours = {}
    for count in SIZES:
        ours[count], stock = our_times(scenes.scatter(count)), stock_times(scenes.scatter(count))
        for (verb, way), taken in ours[count].items():
            yield faster(f"{verb} {count:,} {way}", taken, *stock[verb], 2 if count == 1000 else None)
    for (verb, way), taken in ours[3000].items():
        yield costs(f"{verb} 3,000 {way}", taken, "the same for 1,000", ours[1000][verb, way], 4)

    for positions in scenes.scatter(1)[:0], scenes.scatter(1000):
        with world_file(scenes.world_sdf(scenes.boxes_sdf(positions))) as path:
            our_start, our_memory = first_step(OURS.format(scene_file(path.parent, positions)))
            bare_start, bare_memory = first_step(BARE.format(path))
        yield costs(
            f"A new process to its first step, with {len(positions):,}",
            our_start,
            "bare Gazebo",
            bare_start,
            1.5,
        )
    yield figure("Memory above bare Gazebo's, with 1,000", our_memory - bare_memory, "MB", 150)
    yield from growth()

    with running_node() as client:
        for count in 0, 1000:
            client.call("create_actors", actors=box_specs(scenes.scatter(1000)[:count]))
            time.sleep(1)
            load = psutil.Process(client.process.pid).cpu_percent(interval=4)
            yield figure(f"A paused node with {count:,}", load, "% of a core", 5)
