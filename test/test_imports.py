import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "sim3d_actor"
LAYERS = [
    {"errors", "limits", "releases"},
    {"validation"},
    {"spatial"},
    {"geometry"},
    {"importers"},
    {"formats"},
    {"paths"},
    {"scene", "roads"},
    {"gazebo", "events", "driving"},
    {"stepping"},
    {"engine"},
    {"world"},
    {"ros"},
    {"plugin", "__main__", "__init__"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
GENERATED = {"msg": "ros", "srv": "ros", "_native": "gazebo"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


@pytest.mark.parametrize(
    "part", sorted(path.stem for path in PACKAGE.iterdir() if path.stem != "__pycache__")
)
def test_imports_point_one_way(part):
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for top, *rest in imports(path):
            if top == "sim3d_actor":
                target = GENERATED.get(rest[0], rest[0])
                assert target in (part, "errors") or LEVEL[target] < LEVEL[part], f"{path} imports {target}"
            elif top == "gz":
                assert part == "gazebo", path
            elif top == "rclpy" or top.endswith(("_msgs", "_srvs", "_interfaces")):
                assert part == "ros", path


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, sim3d_actor; sim3d_actor.Actor(shape='box'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    heavy = {
        "gz",
        "rclpy",
        "matplotlib",
        "PIL",
        "trimesh",
        "assimp_py",
        "fcl",
        "scipy",
        "shapely",
        "pyclothoids",
    }
    assert not heavy.intersection(loaded)
