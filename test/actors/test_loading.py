import math

import numpy as np
import pytest
import trimesh
from scenes import actors_in, describe, empty_scene, put

from sim3d_actor import Actor, Sim3dError
from sim3d_actor.actors.building import apply_entry
from sim3d_actor.spatial.coordinates import NAMES

ARM = """<robot name="arm">
  <link name="base">
    <inertial><origin xyz="0 0.1 0.2"/><mass value="3"/></inertial>
    <visual><geometry><box size="1 1 1"/></geometry></visual>
  </link>
  <link name="/left::hand"><visual><geometry><box size="1 2 3"/></geometry></visual></link>
  <joint name="wrist" type="fixed">
    <parent link="base"/><child link="/left::hand"/><origin xyz="0 4 5" rpy="0 0 1.5707963267948966"/>
  </joint>
</robot>"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "my models").mkdir()
    (folder / "arm.URDF").write_text(ARM)
    trimesh.creation.box([1000, 2000, 3000]).export(folder / "block.stl")
    return folder


def in_scene(system="ROS", **properties):
    return put(empty_scene(system), Actor(**properties))


def scene_of(folder, text):
    (folder / "scene.yaml").write_text(text)
    return actors_in(folder / "scene.yaml")


def test_a_model_leaves_name_and_pose_alone(folder):
    actor = Actor("mine", translation=[10, 0, 0]).load(folder / "block.stl", scale=0.001)
    assert (actor.name, actor.children) == ("mine", ())
    np.testing.assert_allclose(actor.bounds, [[9.5, -1, -1.5], [10.5, 1, 1.5]])


@pytest.mark.parametrize("system", NAMES)
@pytest.mark.parametrize("added_first", [True, False])
def test_a_model_stands_alike_in_every_world(folder, system, added_first):
    arm = (in_scene(system) if added_first else Actor()).load(folder / "arm.URDF")
    if not added_first:
        put(empty_scene(system), arm)
    arm.coordinate_system = "ROS"
    hand = arm.branch()[-1]
    assert (hand.name, hand.rotation[2]) == ("left_hand", pytest.approx(math.pi / 2))
    np.testing.assert_allclose(arm.bounds, [[-1, -0.5, -0.5], [1, 4.5, 6.5]], atol=1e-12)
    np.testing.assert_allclose(arm.find_by("mass", 3)[0].center_of_mass, [0, 0.1, 0.2])


def test_a_saved_actor_replaces_every_property_but_a_given_name_and_callbacks(tmp_path):
    Actor("saved", mass=2, shape="plane").save(tmp_path / "a.yaml")
    actor = Actor("mine", color="red", translation=[1, 2, 3], shape="box", physics=True, on_hit=print)
    actor.load(tmp_path / "a.yaml")
    assert describe(actor) == describe(Actor("mine", mass=2, shape="plane"))
    assert (actor.on_hit, Actor().load(tmp_path / "a.yaml").name) == (print, "saved")


def test_scale_multiplies_a_saved_actors_own(tmp_path):
    Actor(shape="box", scale=[1, 2, 3]).save(tmp_path / "a.mat")
    assert Actor().load(tmp_path / "a.mat", scale=2).bounds[1].tolist() == [1, 2, 3]


def test_several_actors_in_a_file_become_children(tmp_path):
    (tmp_path / "two.yaml").write_text("actors: [{name: a}, {name: b}, {name: c, parent: a}]")
    assert Actor("both").load(tmp_path / "two.yaml").gather("name") == ["both", "a", "c", "b"]


def test_an_entrys_properties_win_over_its_file(folder):
    Actor("saved", mass=2, friction=0.1).save(folder / "saved.mat")
    block, saved, _, tool = scene_of(
        folder,
        """actors:
        - {file: {path: block.stl, scale: 1e-3}, translation: [0, 0, 1.5]}
        - {file: saved.mat, mass: 4}
        - {file: arm.URDF}
        - {parent: left_hand}""",
    )
    assert block.bounds[:, 2].tolist() == [0, 3]
    assert (saved.name, saved.mass, saved.friction) == ("saved", 4, 0.1)
    assert tool.world_translation.tolist() == [0, 4, 5]


def test_a_file_is_found_in_a_package(folder, monkeypatch):
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(folder.parent))
    actor = Actor("mine")
    apply_entry(actor.entity, {"file": "package://my models/block.stl"})
    assert (actor.name, len(actor.faces)) == ("mine", 12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actors: [{name: new, mass: 9, children: [{name: ok}, {friction: 2}]}]", "friction"),
        ("actors: [{mass: 9, parent: elsewhere}]", "no earlier actor of this file"),
        ("actors: [{mass: 9}]\nscenario: {}", "a scenario cannot be part of an actor"),
        ("actors: [{children: [{file: ./bad.yaml}]}]", "includes itself"),
        ("actors: [{file: gone.obj}]", "gone.obj: no such file"),
        ("actors: [{file: notes.txt}]", r"unknown file type '\.txt'"),
        ("actors: [{shape: {type: mesh, arrays: gone.npz}}]", "gone.npz: no such file"),
        ("actors: []", "no actors"),
    ],
)
def test_a_failed_load_changes_nothing(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    actor = in_scene(color="red", shape="box")
    before = describe(actor)
    with pytest.raises(Sim3dError, match=rf"bad\.yaml:\d: .*{message}"):
        actor.load(tmp_path / "bad.yaml")
    assert (describe(actor), list(actor.entity.home.by_name)) == (before, [actor.name])


def test_pickled_arrays_are_not_read(tmp_path):
    np.savez(tmp_path / "mesh.npz", vertices=np.array([print]), faces=[[0, 1, 2]])
    with pytest.raises(Sim3dError, match="not a file of NumPy arrays"):
        scene_of(tmp_path, "actors: [{shape: {type: mesh, arrays: mesh.npz}}]")


def test_files_that_multiply_each_other_are_refused(tmp_path):
    (tmp_path / "0.yaml").write_text("actors: [{}]")
    for level in range(12):
        (tmp_path / f"{level + 1}.yaml").write_text("actors:\n" + f"- file: {level}.yaml\n" * 10)
    with pytest.raises(Sim3dError, match="number of actors is over the limit"):
        Actor().load(tmp_path / "12.yaml")


def test_a_bad_name_in_a_loaded_file_has_its_line(tmp_path):
    (tmp_path / "a.yaml").write_text("actors:\n- mass: 2\n  name: a::b")
    with pytest.raises(Sim3dError, match=r"a\.yaml:3: .*name must be"):
        Actor().load(tmp_path / "a.yaml")
