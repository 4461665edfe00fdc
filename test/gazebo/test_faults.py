"""A fault, a signal or absurd input gives one clear error, and leaves nothing behind."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import G, ball, box, poses_in_gazebo, record
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor import Sim3dError, limits
from sim3d_actor.gazebo.backend.bindings import RELEASE
from sim3d_actor.importers.model_file import SUFFIXES

AWKWARD_NAMES = ['a<b>&"c"', "../x", "left wheel", "left_wheel", "箱", "a/b", "%s{0}", "__model__", "link"]


def python(code, **options):
    command = [sys.executable, "-c", f"import sim3d_actor as sim3d\n{code}"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("module", [*RELEASE.bindings, "google.protobuf", "sim3d_actor._native"])
def test_missing_bindings_give_one_message(module):
    code = f"import sys; sys.modules[{module!r}] = None; sim3d.World()"
    errors = python(code, stderr=subprocess.PIPE).communicate()[1]
    assert errors.count("Traceback") == 1
    assert re.search(f"Sim3dError: Gazebo cannot be loaded .*{module}.* Install gz-sim", errors)


def test_a_world_never_runs_without_physics(tmp_path):
    (path := tmp_path / "world.sdf").write_text("""<sdf version="1.11"><world name="w">
      <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics">
        <engine><filename>missing</filename></engine>
      </plugin></world></sdf>""")
    with pytest.raises(Sim3dError, match=r"physics did not run.*DART must be installed"):
        sim3d.World(world_file=path)


@pytest.mark.parametrize(
    "content", ["secret: 1", "<secret/>", "<sdf>&secret;</sdf>", "<?xml encoding='secret'?>"]
)
@pytest.mark.parametrize("suffix", [".yaml", ".mat", *SUFFIXES])
def test_an_error_never_echoes_a_file(tmp_path, suffix, content):
    (path := tmp_path / f"file{suffix}").write_text(f"{content} hunter2\n")
    for read in sim3d.Actor().load, lambda p: sim3d.Actor(texture=p), lambda p: sim3d.World(world_file=p):
        with pytest.raises(Sim3dError) as error:
            read(path)
        assert "hunter2" not in str(error.value) and path.name in str(error.value)


@pytest.mark.parametrize("name", ["pipe.yaml", "pipe.mat", "pipe.obj", "pipe.fbx", "pipe.sdf", "pipe.png"])
def test_a_pipe_is_refused_and_not_waited_for(world, tmp_path, name):
    os.mkfifo(path := tmp_path / name)
    for read in (
        world.load,
        sim3d.Actor().load,
        lambda p: sim3d.Actor(texture=p),
        lambda p: sim3d.World(world_file=p),
    ):
        with pytest.raises(Sim3dError, match=name):
            read(path)


# Signals


def test_wherever_ctrl_c_strikes_the_step_ends_whole_and_the_world_goes_on(world):
    stone = ball(world, [0, 0, 1000])
    cart = box(world, [5, 0, 0.5], linear_velocity=[1, 0, 0])

    def interrupt_at_call(count):
        calls = iter(range(count, -(10**9), -1))
        sys.setprofile(lambda _, event, __: event == "call" and not next(calls) and signal.raise_signal(2))

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for count in range(10, 700, 7):
            with pytest.raises(KeyboardInterrupt):
                interrupt_at_call(count)
                world.run(1000)
            sys.setprofile(None)
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGINT, previous)
    world.step()
    assert cart.translation[0] == approx(5 + world.time)
    assert stone.linear_velocity[2] == approx(-G * world.time)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_long_run_and_leaves_no_file(tmp_path, number):
    code = """import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
world = sim3d.World(); sim3d.World().close()
world.add(sim3d.Actor(shape="torus", physics=True)); world.step(); print(flush=True); world.run(10_000)"""
    with python(code, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        process.stdout.readline()
        assert list(tmp_path.iterdir())
        process.send_signal(number)
        assert process.wait(30) == -number
    assert not list(tmp_path.iterdir())


def test_a_world_in_another_thread_leaves_ctrl_c_alone():
    code = """import signal, threading; signal.signal(signal.SIGINT, lambda *_: print("mine"))
thread = threading.Thread(target=lambda: sim3d.World().close()); thread.start(); thread.join()
signal.raise_signal(signal.SIGINT)"""
    assert python(code).communicate()[0] == "mine\n"


# Several worlds


def test_two_worlds_in_one_process_never_hear_each_other():
    before, worlds = os.environ.get("GZ_PARTITION"), [sim3d.World(), sim3d.World()]
    balls = [
        ball(w, [0, 0, z], name="b", hit_event_enabled=True) for w, z in zip(worlds, (1, 99), strict=True)
    ]
    logs = [record(actor) for actor in balls]
    for _ in range(25):
        for world in worlds:
            world.step()
    assert [len(log) for log in logs] == [1, 0]
    worlds[0].reset()
    worlds[1].step()
    assert [world.time for world in worlds] == [0, 0.52]
    with pytest.raises(Sim3dError, match="another world"):
        worlds[1].add(balls[0])
    worlds[0].close()
    with sim3d.World() as third:
        assert poses_in_gazebo(meanwhile=third.sync).keys() == {"ground"}
        worlds[1].reset()
        assert balls[1].translation[2] == 99
    worlds[1].close()
    assert os.environ.get("GZ_PARTITION") == before


def test_worlds_in_two_processes_never_hear_each_other(world):
    code = """w = sim3d.World(); w.add(sim3d.Actor("theirs", shape="box")); print(flush=True)
for _ in range(30): w.step(); w.reset()
w.step(5); print(w.time)"""
    box(world, [0, 0, 1], name="ours")
    with python(code) as other:
        other.stdout.readline()
        steps = 0
        while other.poll() is None:
            assert poses_in_gazebo(meanwhile=world.sync).keys() >= {"ground", "ours"}
            world.step()
            steps += 1
        assert other.stdout.read() == "0.1\n"
    assert world.time == approx(steps * 0.02) and not world.models


# What has gone, or was undone


def test_a_removed_actor_says_so(world, tmp_path):
    gone, other = box(world, [0, 0, 1], name="gone"), box(world, [3, 0, 1])
    group = world.select([other, gone])
    world.remove(gone)
    box(world, [6, 0, 1])
    for use in (
        lambda: gone.translation,
        lambda: gone.set(mass=2),
        lambda: gone.children,
        lambda: gone.copy(),
        lambda: gone.save(tmp_path / "gone.yaml"),
        lambda: group.translation,
        lambda: other.set(parent=gone),
        lambda: world.add(gone),
        lambda: world.remove(gone),
        lambda: world.get_transform(gone),
    ):
        with pytest.raises(Sim3dError, match="'gone' was removed"):
            use()


def test_the_last_body_can_be_removed_while_a_torque_acts_on_it(world):
    top = ball(world, [0, 0, 5], torque=[0, 0, 1])
    world.step()
    world.remove(top)
    world.step()
    assert poses_in_gazebo(meanwhile=world.sync).keys().isdisjoint([top.name])


def test_a_failed_batch_leaves_no_trace_for_the_next_step(world, tmp_path):
    body = ball(world, [0, 0, 5])
    arm = box(world, [1, 0, 0], parent=body, linear_velocity=[1, 0, 0])
    world.step(2)
    (path := tmp_path / "bad.yaml").write_text("actors: [{name: a}, {name: b, parent: nobody}]")
    with pytest.raises(Sim3dError, match="nobody"):
        world.load(path)
    world.step(3)
    assert arm.translation[0] == approx(1.1)


def test_attaching_an_actor_to_what_it_overlaps_ends_the_overlap(world):
    gate = box(world, [0, 0, 2], collisions=False, overlap_event_enabled=True)
    cube, log = box(world, [0.5, 0, 2], overlap_event_enabled=True), record(gate)
    for parent in None, gate, None:
        cube.parent = parent
        world.step()
    assert [event.begin for event in log] == [True, False, True]


def test_a_closed_world_says_so(world):
    actor = box(world, [0, 0, 1])
    world.close()
    for use in (
        *(world.step, world.reset, world.sync, actor.branch),
        lambda: world.run(1),
        lambda: world.time,
        lambda: world["ground"],
        lambda: world.add(sim3d.Actor()),
        lambda: world.click([0, 0, 5], [0, 0, -1]),
        lambda: world.snapshot(None, [1, 1, 1], [0, 0, 0]),
    ):
        with pytest.raises(Sim3dError, match="closed"):
            use()


def test_a_callback_cannot_close_its_world(world):
    world.on_step = sim3d.World.close
    with pytest.raises(Sim3dError, match="cannot close"):
        world.step()
    world.on_step = None
    world.step()
    assert world.time == 0.02


# Absurd input


def test_awkward_names_stay_text_in_gazebo_and_in_saved_files(world, tmp_path):
    root = world.add(sim3d.Actor("../../root"))
    for index, name in enumerate(AWKWARD_NAMES):
        child = world.add(sim3d.Actor(name, translation=[2 * index, 0, 2], physics=True), root)
        child.create_mesh(np.eye(4, 3) * (1 + index / 10), [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    (folder := tmp_path / "a" / "b").mkdir(parents=True)
    root.save(folder / "saved.yaml")
    assert all(folder in path.parents for path in tmp_path.rglob("*") if path.is_file())
    assert sim3d.Actor().load(folder / "saved.yaml").gather("name")[1:] == AWKWARD_NAMES
    world.step(5)
    poses = poses_in_gazebo(meanwhile=world.sync)
    for name in set(AWKWARD_NAMES) - {"link"}:
        assert poses[name][:3] == approx(world[name].translation) and poses[name][2] < 2


@pytest.mark.parametrize("factor", [1e9, 1e-6])
def test_scales_cannot_multiply_to_infinity_or_zero(world, factor):
    chain = [world.add(sim3d.Actor(shape="box"))]
    for _ in range(80):
        chain.append(world.add(sim3d.Actor(translation=[1, 0, 0]), chain[-1]))
    with pytest.raises(Sim3dError, match="must multiply to between"):
        world.select(chain).scale = [factor] * 3
    assert (world.select(chain).scale == 1).all()
    with pytest.raises(Sim3dError, match="must multiply to between"):
        for _ in range(80):
            chain.append(world.add(sim3d.Actor(scale=[factor] * 3), chain[-1]))
    world.step()
    assert np.isfinite(world.actors.world_translation).all()


def test_a_centre_of_mass_far_outside_the_body_does_not_abort_the_engine(world):
    body = box(world, [0, 0, 0.45], physics=True, center_of_mass=[1e4, 2, 0])
    world.step(6)
    assert np.isfinite(body.translation).all()


def test_a_regular_expression_cannot_run_for_ever(world):
    world.add(sim3d.Actor("a" * 199 + "!"))
    assert not world.find_by("name", "^(a|a?)+$", "regex")
    with pytest.raises(Sim3dError, match="regular expression"):
        world.find_by("name", "((a{1000}){1000}){1000}", "regex")


@pytest.mark.parametrize(("limit", "named"), [("TREE_DEPTH", "tree depth"), ("ACTORS", "actors")])
def test_a_tree_cannot_grow_past_its_limits(world, monkeypatch, limit, named):
    monkeypatch.setattr(limits, limit, 5)
    last = world["ground"]
    with pytest.raises(Sim3dError, match=f"{named}: 6 is over the limit of 5"):
        for _ in range(10):
            last = world.add(sim3d.Actor(), last)
    assert world.actors[-1] is last


OVER_THE_LIMIT = """
import pathlib, resource, struct, zlib, numpy as np, psutil, scipy.spatial, trimesh
world = sim3d.World()
cap = psutil.Process().memory_info().vms + (400 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

def file(name, content, size=None):
    with open(name, "wb") as opened:
        opened.write(content)
        opened.truncate(size)
    return name

def chunk(data):
    return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

def doubling(first, later, count):
    return (first + "".join(later.format(i + 1, i, i) for i in range(count))).encode()

header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 12000, 12000, 8, 6, 0, 0, 0))
png = b"\\x89PNG\\r\\n\\x1a\\n" + header + chunk(b"IDAT")
aliases = doubling("actors:\\n- user_data:\\n  - &a0 [0]\\n", "  - &a{} [*a{}, *a{}]\\n", 35)
actors = doubling("actors:\\n- &a0 {}\\n", "- &a{} {{children: [*a{}, *a{}]}}\\n", 17)
for attempt in (
    lambda: world.step(10**9),
    lambda: world.run(1e6),
    lambda: sim3d.Actor().create_shape("sphere", segments=10**6),
    lambda: sim3d.Actor().create_shape("plane", cells=[10**5, 10**5]),
    lambda: sim3d.Actor().create_shape("icosphere", subdivisions=20),
    lambda: sim3d.Actor().create_shape("text", text="x" * 10**6),
    lambda: sim3d.Actor().load(file("huge.stl", b"", 1 << 33)),
    lambda: sim3d.Actor(texture=file("huge.png", png)),
    lambda: world.load(file("huge.yaml", b"", 1 << 29)),
    lambda: world.load(file("aliases.yaml", aliases)),
    lambda: world.load(file("actors.yaml", actors)),
    lambda: world.load(file("deep.yaml", b"actors: " + b"[" * 10**6)),
    lambda: world.load(file("loop.yaml", b"actors: [{file: loop.yaml}]")),
    lambda: sim3d.DrivingScenario().road([[0, 0, 0], [1e8, 0, 0]]),
):
    try:
        attempt()
        print("accepted")
    except sim3d.Sim3dError as error:
        print("refused", error)
"""


def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    lines = python(OVER_THE_LIMIT, cwd=tmp_path).communicate()[0].splitlines()
    assert [line.split()[0] for line in lines] == ["refused"] * OVER_THE_LIMIT.count("lambda")


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
    stated = {n: float(v.replace(",", "")) for n, v in re.findall(r"\| `([A-Z_]+)` \| ([\d,e]+) ", page)}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
