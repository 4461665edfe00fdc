"""Builds a wheel with the same CMake project that colcon builds. ROS 2 and Gazebo must be installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
PACKAGE = ElementTree.parse(ROOT / "package.xml").getroot()


class BuildWithCMake(build_ext):
    def run(self):
        build, prefix = (Path(self.build_temp, name).resolve() for name in ("cmake", "install"))
        shutil.rmtree(prefix, ignore_errors=True)
        configure = [f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DPython3_EXECUTABLE={sys.executable}"]
        cmake("-S", ROOT, "-B", build, "-DPYTHON_INSTALL_DIR=python", *configure)
        cmake("--build", build, "--target", "install", "--parallel", str(os.cpu_count()))
        clutter = shutil.ignore_patterns("__pycache__", "*.egg-info", "*.c")
        shutil.copytree(prefix / "python", self.build_lib, ignore=clutter, dirs_exist_ok=True)
        # The rest goes below the environment's prefix, where ROS 2 looks for it.
        self.distribution.data_files = [
            (str(path.parent.relative_to(prefix)), [str(path)])
            for folder in ("include", "lib", "share")
            for path in (prefix / folder).rglob("*")
            if path.is_file()
        ]


def cmake(*arguments):
    def joined(name, *more):
        # ROS 2's generators are Python packages, which pip's isolated build would hide.
        entries = [entry for entry in os.environ.get(name, "").split(":") if "pip-build-env" not in entry]
        return ":".join(filter(None, [*entries, *more]))

    paths = {
        name: joined(name, sys.prefix, sys.base_prefix) for name in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH")
    }
    subprocess.run(
        ["cmake", *arguments], env=os.environ | paths | {"PYTHONPATH": joined("PYTHONPATH")}, check=True
    )


setup(
    **{field: PACKAGE.findtext(field) for field in ("name", "version", "description", "license")},
    python_requires=">=3.11",
    install_requires=(ROOT / "requirements.txt").read_text().split(),
    packages=[],
    scripts=["scripts/sim3d"],
    ext_modules=[Extension("sim3d_actor._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
)
