import sys

import numpy as np
import pytest
import yourdfpy
from importers import model_files as files
from importers.model_files import BOUNDS, placed, png, tree_bounds, write

from sim3d_actor.errors import Sim3dError
from sim3d_actor.importers import sdf as sdf_importer
from sim3d_actor.importers.model_file import read_as_gazebo_does, read_model

ARM = """<robot name="arm">
  <material name="steel"><color rgba="0 0 1 0.5"/></material>
  <link name="base">
    <inertial><origin xyz="0 0 0.1"/><mass value="4"/></inertial>
    <visual><geometry><cylinder radius="0.5" length="0.2"/></geometry><material name="steel"/></visual>
  </link>
  <link name="upper arm">
    <visual name="bar">
      <origin xyz="1 0 0" rpy="0.1 0.2 0.3"/><geometry><box size="2 0.2 0.1"/></geometry>
    </visual>
    <visual name="cover">
      <origin rpy="1 0 0"/><geometry><mesh filename="binary.stl" scale="1 -2 3"/></geometry>
    </visual>
  </link>
  <link name="tool"/>
  <joint name="wrist" type="fixed"><parent link="upper arm"/><child link="tool"/><origin xyz="2 0 0"/></joint>
  <joint name="shoulder" type="continuous">
    <parent link="base"/><child link="upper arm"/><origin xyz="0 0 1" rpy="0.5 -0.4 1"/>
  </joint>
</robot>"""
BALL = "<visual name='v'><geometry><sphere><radius>0.5</radius></sphere></geometry>{}</visual>"


def urdf(uri):
    visual = f'<visual><geometry><mesh filename="{uri}"/></geometry></visual>'
    return f'<robot name="r"><link name="a">{visual}</link></robot>'


def sdf(content, name="m"):
    return f'<sdf version="1.9"><model name="{name}">{content}</model></sdf>'


def test_urdf_links_become_a_tree_that_lies_where_yourdfpy_draws_it(tmp_path):
    write(tmp_path / "binary.stl")
    model = read_model(path := write(tmp_path / "arm.urdf", ARM))
    [base] = model.children
    [upper_arm] = base.children
    assert {child.name for child in upper_arm.children} == {"bar", "cover", "tool"}
    assert (base.shape.kind, base.shape.size) == ("cylinder", (1, 1, 0.2))
    assert base.properties == {
        "mass": 4,
        "center_of_mass": (0, 0, 0.1),
        "color": (0, 0, 1),
        "transparency": 0.5,
    }
    assert tree_bounds(model) == pytest.approx(yourdfpy.URDF.load(str(path)).scene.bounds)


@pytest.mark.parametrize(
    ("uri", "folder", "variable"),
    [
        ("../meshes/binary.stl", "src/checkout/meshes", None),
        ("file://{}/else where/binary.stl", "else where", None),
        ("package://robot/meshes/binary.stl", "src/checkout/meshes", None),
        ("package://parts/binary.stl", "src/parts", None),
        ("package://parts/binary.stl", "opt/share/parts", "AMENT_PREFIX_PATH"),
        ("package://parts/binary.stl", "opt/parts", "ROS_PACKAGE_PATH"),
        ("model://parts/binary.stl", "opt/parts", "GZ_SIM_RESOURCE_PATH"),
    ],
)
def test_a_mesh_is_found_by_every_kind_of_address(tmp_path, monkeypatch, uri, folder, variable):
    if variable:
        monkeypatch.setenv(variable, f"{tmp_path}/nothing:{tmp_path}/opt")
    write(tmp_path / folder / "binary.stl")
    write(tmp_path / "src/checkout/package.xml", "<package><name>robot</name></package>")
    model = read_model(write(tmp_path / "src/checkout/urdf/r.urdf", urdf(uri.format(tmp_path))))
    assert model.shape.bounds == pytest.approx(BOUNDS)


def test_a_robots_collada_mesh_keeps_its_unit_but_not_its_up_axis_as_in_rviz_and_gazebo(tmp_path):
    write(tmp_path / "a.dae", files.collada(files.VERTICES * 100, 0.01, "Y_UP"))
    assert read_model(write(tmp_path / "r.urdf", urdf("a.dae"))).shape.bounds == pytest.approx(BOUNDS)
    assert read_as_gazebo_does(tmp_path / "a.dae").bounds == pytest.approx(BOUNDS)


@pytest.mark.parametrize("name", ["block.urdf", "block.sdf"])
def test_xml_may_be_as_lax_as_gazebo_allows(tmp_path, name):
    lax = '<!-- gz sim --headless --><gz:note>a</gz:note><link gz:kind="b" name='
    text = files.FILES[name].replace("<link name=", lax).replace("<robot ", '<robot xmlns="urn:a" ')
    assert tree_bounds(read_model(write(tmp_path / name, text))) == pytest.approx(BOUNDS)


def test_a_robot_is_read_again_when_its_mesh_changes(tmp_path):
    mesh, robot = write(tmp_path / "binary.stl"), write(tmp_path / "r.urdf", urdf("binary.stl"))
    read_model(robot)
    write(mesh, files.exported("stl", files.VERTICES * 2))
    assert read_model(robot).shape.bounds == pytest.approx(BOUNDS * 2)


def test_sdf_frames_joints_includes_and_materials_are_followed(tmp_path):
    write(tmp_path / "lamp/model.config", "<model><name>lamp</name><sdf version='1.9'>lamp.sdf</sdf></model>")
    write(tmp_path / "lamp/shade/binary.stl")
    write(tmp_path / "lamp/shade/red.png", red := png([[[255, 0, 0]]]))
    shade = """<link name="shade"><visual name="v">
      <geometry><mesh><uri>shade/binary.stl</uri></mesh></geometry>
      <material><pbr><metal><albedo_map>shade/red.png</albedo_map></metal></pbr></material>
    </visual></link>"""
    write(tmp_path / "lamp/lamp.sdf", sdf(shade, "lamp"))
    green = "<material><diffuse>0 1 0 1</diffuse></material><transparency>0.5</transparency>"
    content = f"""
      <link name="base"><pose degrees="true">1 0 0 0 0 90</pose>{BALL.format(green)}</link>
      <frame name="top"><pose relative_to="base">0 0 2 0 0 0</pose></frame>
      <link name="head"><pose relative_to="top">1 0 0 0 0 0</pose>{BALL.format("")}</link>
      <joint name="neck" type="fixed"><parent>base</parent><child>head</child></joint>
      <include><uri>model://lamp</uri><name>light</name><pose>0 0 5 0 0 0</pose></include>"""
    model = read_model(write(tmp_path / "robot/robot.sdf", sdf(content)))
    base, light = model.children
    assert (base.name, base.children[0].name, light.name) == ("base", "head", "light")
    assert base.children[0].translation == pytest.approx((1, 0, 2))
    assert base.properties == {"mass": 1, "color": (0, 1, 0), "transparency": 0.5}
    assert light.children[0].properties["texture"].data == red
    meshes = dict(placed(model))
    assert meshes["head"].bounds.mean(axis=0) == pytest.approx((1, 1, 2))
    assert meshes["shade"].bounds == pytest.approx(np.add(BOUNDS, (0, 0, 5)))


@pytest.mark.parametrize(
    ("geometry", "kind", "size"),
    [
        ("<capsule><radius>1</radius><length>3</length></capsule>", "capsule", (2, 2, 5)),
        ("<ellipsoid><radii>1 2 3</radii></ellipsoid>", "sphere", (2, 4, 6)),
        ("<plane><normal>0 0 1</normal><size>4 5</size></plane>", "plane", (4, 5, 0)),
    ],
)
def test_an_sdf_link_with_only_a_collision_is_a_hidden_primitive(tmp_path, geometry, kind, size):
    link = f"<link name='a'><collision name='c'><geometry>{geometry}</geometry></collision></link>"
    model = read_model(write(tmp_path / "a.sdf", sdf(link)))
    assert (model.shape.kind, model.shape.size, model.properties["hidden"]) == (kind, size, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "a.urdf",
            urdf("package://gone/a.stl"),
            "cannot find the file 'package://gone/a.stl'.*AMENT_PREFIX_PATH",
        ),
        ("a.urdf", urdf("http://localhost/a.stl"), "not fetched"),
        ("a.urdf", urdf("a.urdf"), "unknown model file type"),
        ("a.urdf", '<robot xmlns:xacro="x">\n<xacro:wheel/></robot>', "line 2 is a macro"),
        ("a.urdf", ARM.replace('<parent link="base"/>', '<parent link="tool"/>'), "form a loop"),
        ("a.urdf", ARM.replace('<link name="tool"/>', ""), "joint 'wrist' names a link that is missing"),
        ("a.sdf", sdf("<include><uri>a.sdf</uri></include>"), "includes itself"),
        ("a.sdf", sdf("<include><uri>https://localhost/models/cone</uri></include>"), "not fetched"),
        ("a.sdf", sdf("<link name='a'><pose relative_to='b'/></link>"), "not valid SDF.*relative to"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_robot_is_refused_with_its_file_and_the_cause(tmp_path, name, content, cause):
    write(tmp_path / "binary.stl")
    with pytest.raises(Sim3dError, match=f"{name}.*{cause}"):
        read_model(write(tmp_path / name, content))


def test_libsdformat_is_imported_under_the_name_that_is_installed(tmp_path, monkeypatch):
    write(tmp_path / "bindings/sdformat14.py", "raise ImportError(name='what_sdformat14_needs')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "bindings"))
    monkeypatch.setattr(sys, "path", [str(tmp_path / "bindings")])
    uncached = vars(sdf_importer)["_sdformat_module"].__wrapped__
    monkeypatch.setattr(sdf_importer, "_sdformat_module", uncached)
    with pytest.raises(Sim3dError, match="needs the Python package what_sdformat14_needs"):
        read_model(write(tmp_path / "block.sdf"))
