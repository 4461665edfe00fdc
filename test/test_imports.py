"""Who may import whom. Imports inside functions and under TYPE_CHECKING count like any other."""

import ast
import graphlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = "sim3d_actor"
# Each part imports only from itself and from those before it.
LAYERS = [
    "errors",
    "limits",
    "validation",
    "spatial",
    "geometry",
    "importers",
    "formats",
    "paths",
    "scene",
    "actors",
    "events",
    "behaviours",
    "roads",
    "driving",
    "scene_file",
    "gazebo",
    "stepping",
    "engine",
    "world",
    "__init__",
    "ros",
    "cli",
    "__main__",
]
GAZEBO_LIBRARIES = ("gz", f"{PACKAGE}._native")
ROS_LIBRARIES = (
    "rclpy",
    "launch",
    "launch_ros",
    "ament_index_python",
    "tf2_ros",
    f"{PACKAGE}.msg",
    f"{PACKAGE}.srv",
)
ROS_INTERFACES = ("_msgs", "_srvs", "_interfaces")
HEAVY_LIBRARIES = {
    "assimp_py",
    "fcl",
    "gz",
    "matplotlib",
    "PIL",
    "pyclothoids",
    "rclpy",
    "scipy",
    "shapely",
    "trimesh",
    "yourdfpy",
}


def module_name(path: Path) -> str:
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imported_names(path: Path) -> Iterator[str]:
    """Yield all that a file imports, in full: `from a import b` gives `a.b`."""
    folders = path.relative_to(ROOT).parent.parts
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = folders[: len(folders) - node.level + 1] if node.level else ()
            source = ".".join(filter(None, [*start, node.module]))
            yield from (f"{source}.{alias.name}" for alias in node.names)


IMPORTS = {module_name(path): set(imported_names(path)) for path in (ROOT / PACKAGE).rglob("*.py")}


def is_within(name: str, packages: tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def is_of_gazebo(name: str) -> bool:
    return is_within(name, GAZEBO_LIBRARIES)


def is_of_ros(name: str) -> bool:
    return is_within(name, ROS_LIBRARIES) or name.split(".")[0].endswith(ROS_INTERFACES)


def own_imports(module: str) -> set[str]:
    """Return the files of the package that a file imports from."""
    found = set()
    for name in IMPORTS[module]:
        if is_within(name, (PACKAGE,)) and not is_of_gazebo(name) and not is_of_ros(name):
            source = name if name in IMPORTS else name.rpartition(".")[0]
            assert source in IMPORTS, f"{module} imports {name}, which does not exist"
            found.add(source)
    return found


def layer_of(module: str) -> str:
    return "__init__" if module == PACKAGE else module.split(".")[1]


def test_no_files_import_each_other_in_a_circle():
    try:
        graphlib.TopologicalSorter({module: own_imports(module) for module in IMPORTS}).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_every_part_has_a_layer():
    assert set(map(layer_of, IMPORTS)) == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_none_that_comes_after_it(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    wrong = [
        f"{module} imports {source}"
        for module in IMPORTS
        if layer_of(module) == layer
        for source in own_imports(module)
        if layer_of(source) in later
    ]
    assert not wrong


@pytest.mark.parametrize(
    ("is_of_library", "layers"), [(is_of_gazebo, {"gazebo"}), (is_of_ros, {"ros", "cli"})], ids=["gz", "ROS"]
)
def test_only_its_own_layers_import_a_library(is_of_library, layers):
    users = [module for module, names in IMPORTS.items() if any(map(is_of_library, names))]
    assert not [module for module in users if layer_of(module) not in layers]


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, sim3d_actor; sim3d_actor.Actor(shape='box'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not HEAVY_LIBRARIES.intersection(done.stdout.split())
