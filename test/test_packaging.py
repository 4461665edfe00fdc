"""What an install must hold, and what rosdep is asked for."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sim3d_actor.msg

ROOT = Path(__file__).parents[1]
# rosdep has no key for these, or one that leads to pip on Ubuntu 24.04 or 26.04.
FROM_PIP = {"assimp-py", "google-re2", "mapbox-earcut", "orjson", "python-fcl", "trimesh", "yourdfpy"}
APT_NAMES = {"pillow": "pil", "pyyaml": "yaml"}
DATA_FILES = ["sim3d_actor/py.typed", "sim3d_actor/gazebo/server/built_in.sdf"]

# What a user's editor shows for each expression, with module paths left out.
USER_PROGRAM = """
import sim3d_actor as sim3d

world = sim3d.World()
actor = sim3d.Actor("box")
group = world.select([actor])
scenario = sim3d.DrivingScenario()
vehicle = scenario.vehicle()
road = scenario.road([[0, 0], [9, 0]])
"""
TYPES = {
    "actor.name": "str",
    "actor.mass": "float",
    "actor.physics": "bool",
    "actor.label": "int",
    "actor.translation": "ndarray",
    "actor.world_linear_velocity": "ndarray",
    "actor.parent": "Actor | None",
    "actor.followed_trajectory": "Trajectory | None",
    "actor.children['lid']": "Actor",
    "actor.create_shape('box')": "Actor",
    "group.mass": "ndarray",
    "group[0]": "Actor",
    "world['box']": "Actor",
    "world.add(actor)": "Actor",
    "world.add(vehicle)": "Vehicle",
    "world.add(scenario)": "DrivingScenario",
    "world.find_by('mass', 1)": "Group",
    "vehicle.length": "float",
    "vehicle.yaw": "float",
    "vehicle.position": "ndarray",
    "vehicle.wheels[0]": "Wheel",
    "vehicle.target_poses()[0]": "ActorPose",
    "road.road_width": "float",
}


def test_the_installed_package_has_our_init_and_not_the_empty_one_of_the_messages():
    installed = Path(sim3d_actor.msg.__file__).parents[1]
    assert "World" in (installed / "__init__.py").read_text()


def test_the_install_rule_takes_the_data_files_along(tmp_path):
    """Colcon and setup.py both install by this rule. Running it alone saves compiling the C++."""
    [rule] = re.findall(r"install\(DIRECTORY sim3d_actor .*", (ROOT / "CMakeLists.txt").read_text())
    shutil.copytree(ROOT / "sim3d_actor", tmp_path / "sim3d_actor")
    lines = ["cmake_minimum_required(VERSION 3.22)", "project(rule NONE)", "set(python_dir python)", rule]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    subprocess.run(["cmake", "-B", "build"], cwd=tmp_path, check=True)
    subprocess.run(["cmake", "--install", "build", "--prefix", "install"], cwd=tmp_path, check=True)
    assert [name for name in DATA_FILES if (tmp_path / "install/python" / name).is_file()] == DATA_FILES


def test_a_source_distribution_holds_the_data_files(tmp_path):
    subprocess.run([sys.executable, "setup.py", "-q", "egg_info", "-e", tmp_path], cwd=ROOT, check=True)
    listed = (tmp_path / "sim3d_actor.egg-info/SOURCES.txt").read_text().splitlines()
    assert set(DATA_FILES) <= set(listed)


def test_a_users_program_gets_real_types(tmp_path, pytestconfig):
    pytest.importorskip("mypy")
    program = tmp_path / "program.py"
    program.write_text(USER_PROGRAM + "".join(f"reveal_type({expression})\n" for expression in TYPES))
    options = ["--config-file=", "--follow-imports=silent", "--cache-dir", pytestconfig.cache.mkdir("mypy")]
    done = subprocess.run(
        [sys.executable, "-m", "mypy", *options, program], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    revealed = re.findall(r'Revealed type is "(.*)"', done.stdout)
    short = [re.sub(r"\w+\.|\[.*\]", "", each) for each in revealed]
    assert dict(zip(TYPES, short, strict=True)) == TYPES


def test_rosdep_is_asked_for_the_requirements_that_apt_has_and_for_nothing_from_pip():
    package = ElementTree.parse(ROOT / "package.xml").getroot()
    required = set(re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    asked = {key.text for key in package.iter("exec_depend") if key.text.startswith("python")}
    assert asked == {f"python3-{APT_NAMES.get(name, name)}" for name in required - FROM_PIP}
    assert not [key.text for key in package if key.tag.endswith("depend") and key.text.endswith("-pip")]
