"""Meshes"""

import itertools
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import assimp_py
import trimesh

import sim3d_actor as sim3d
from benchmarks import scenes
from benchmarks.insides import engine_of
from benchmarks.timing import Row, costs, figure, medians, once

TRIMESH = "`trimesh.load_mesh`, unchecked", partial(trimesh.load_mesh, process=False)
ASSIMP = "Assimp", lambda path: assimp_py.import_file(path, assimp_py.Process_Triangulate)


def torus(segments: int) -> trimesh.Trimesh:
    return trimesh.creation.torus(0.4, 0.1, segments, segments // 2)


def loading(path: Path, importer: str, read: Callable[[str], object]) -> Row:
    stamps = itertools.count()

    def load() -> None:
        os.utime(path, (0, next(stamps)))  # or it would not be read again
        sim3d.Actor().load(path)

    ours, theirs = medians(load, partial(read, str(path)), burst=1)
    return costs(f"Loading a million triangles of {path.suffix[1:].upper()}", ours, importer, theirs, 2)


def sharing(path: Path) -> Iterator[Row]:
    torus(100).export(path)
    with sim3d.World() as world:

        def add() -> None:
            for position in scenes.scatter(1000):
                world.add(sim3d.Actor(translation=position).load(path))
            world.step()

        yield figure("Loading and adding 1,000 actors from one file", once(add), "ms")
        yield figure(
            "Meshes that they hold", len({id(actor.shape.mesh) for actor in world.actors[1:]}), "", 1
        )
        yield figure(
            "Mesh files that Gazebo gets", len(list(engine_of(world).asset_folder.glob("[!.]*"))), "", 1
        )


def recolouring() -> Iterator[Row]:
    with sim3d.World() as world:
        body = world.add(sim3d.Actor(physics=True, gravity=False, translation=[0, 0, 5], shape="torus"))
        values = itertools.cycle([0.5, 1.0])
        plain, recoloured, rebuilt = medians(
            world.step,
            lambda: (setattr(body, "color", [next(values), 0, 0]), world.step()),
            lambda: (setattr(body, "mass", next(values)), world.step()),
        )
    yield costs("A step in which a body is recoloured, and kept", recoloured, "a plain step", plain)
    yield costs("A step in which it gets a new mass, and is rebuilt", rebuilt, "a plain step", plain)


def measure() -> Iterator[Row]:
    million = torus(1000)
    with tempfile.TemporaryDirectory() as folder:
        for suffix, importer in {"stl": TRIMESH, "ply": TRIMESH, "glb": TRIMESH, "obj": ASSIMP}.items():
            million.export(path := Path(folder, f"million.{suffix}"))
            yield loading(path, *importer)
        yield from sharing(Path(folder, "ring.stl"))
    yield from recolouring()
