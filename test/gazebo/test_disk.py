"""The temporary folder: a full disk is one clear error, and what is unused or abandoned is freed."""

import gc
import os
import resource
import subprocess
import sys
import tempfile
import weakref
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from helpers import add, ball, box, engine_of
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.gazebo.server.asset_folder import asset_folder

NO_ROOM = "cannot write meshes and images to .*: File too large. Make room"
MEGABYTE = 1 << 20


@contextmanager
def full_disk():
    """Every file is cut off after its first bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def bytes_on_disk(world):
    return sum(path.stat().st_size for path in engine_of(world).asset_folder.iterdir())


def labels_seen(world):
    return set(np.unique(world.snapshot(None, [0, -9, 3], [0, 0, 1], (160, 100), labels=True)).tolist()) - {0}


@pytest.mark.parametrize("call", ["step", "sync"])
def test_a_full_disk_is_one_error_and_all_is_seen_once_there_is_room(world, call):
    changed = box(world, [-3, 0, 1], label=1)
    removed = box(world, [0, 0, 3], label=9)
    world.step()
    changed.create_shape("cone")
    world.remove(removed)
    add(world, "torus", 1, [0, 0, 1], label=2)
    box(world, [3, 0, 1], label=3, linear_velocity=[0, 0, 0.1])
    with full_disk():
        with pytest.raises(sim3d.Sim3dError, match=NO_ROOM):
            getattr(world, call)()
        world.step(5)
        assert bytes_on_disk(world) == 0
    world.step()
    assert labels_seen(world) == {1, 2, 3}


def test_time_stands_while_a_collision_mesh_has_no_room(world):
    add(world, "cone", 1, [3, 0, 0.5], physics=True, name="cone")
    table = sim3d.Actor(translation=[0, 0, 0.5]).create_shape("cylinder", [2, 2, 1], segments=8)
    world.add(table)
    rider = ball(world, [0, 0, 1.25])
    with full_disk():
        for _ in range(30):
            with pytest.raises(sim3d.Sim3dError, match=NO_ROOM):
                world.step()
    assert world.time == 0.02
    world.run(1)
    assert (world["cone"].translation[2], rider.translation[2]) == approx((0.5, 1.25), abs=0.01)


def test_removing_what_has_no_room_lets_the_world_go_on(world):
    cone = add(world, "cone", 1, [3, 0, 0.5], physics=True)
    dropped = ball(world, [0, 0, 1])
    with full_disk():
        with pytest.raises(sim3d.Sim3dError, match=NO_ROOM):
            world.step()
        world.remove(cone)
        world.run(1)
    assert dropped.translation[2] == approx(0.25, abs=0.01)


def test_a_changing_text_costs_bounded_disk_and_memory_and_an_old_one_can_return(world):
    add(world, "torus", 1, [3, 0, 1], label=1)
    sign = box(world, [0, 0, 1], label=2)
    meshes = weakref.WeakSet()
    for count in [*range(150), 0]:
        sign.create_shape("text", [3, 1, 0.5], text=f"Parcel {count:06}")
        meshes.add(sign.shape.mesh)
        world.step()
    gc.collect()
    assert bytes_on_disk(world) < 5 * MEGABYTE
    assert len(meshes) < 70
    assert labels_seen(world) == {1, 2}


def test_the_files_of_removed_actors_go(world):
    signs = [world.add(sim3d.Actor().create_shape("text", text=f"Parcel {count:06}")) for count in range(60)]
    world.step()
    assert bytes_on_disk(world) > 6 * MEGABYTE
    world.remove(signs)
    world.step()
    assert bytes_on_disk(world) <= 4 * MEGABYTE


HOLDER = """
from sim3d_actor.gazebo.server.asset_folder import asset_folder
with asset_folder(embedded=True) as folder:
    (folder / "mesh.glb").write_text("mesh")
    print(folder, flush=True)
    input()
"""


def test_the_next_start_clears_a_killed_processs_folder_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    users_own = tmp_path / "sim3d-notes"
    users_own.mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER], env=environment, **pipes) as other:
        theirs = Path(other.stdout.readline().strip())
        with asset_folder(embedded=False) as first, asset_folder(embedded=False) as second:
            assert set(tmp_path.iterdir()) == {users_own, theirs, first, second}
        other.kill()
    with sim3d.World():
        assert not theirs.exists()
    assert list(tmp_path.iterdir()) == [users_own]
