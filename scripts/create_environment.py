"""`create_environment.py FILE.yml FOLDER` creates a conda environment, without needing a conda tool."""

import asyncio
import subprocess
import sys
from pathlib import Path

import rattler
import yaml


async def create(file: Path, prefix: Path) -> None:
    description = yaml.safe_load(file.read_text())
    *packages, from_pypi = description["dependencies"]
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(description["channels"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())
    print("Installing ROS 2 and the Python libraries", file=sys.stderr)
    arguments = [word for line in from_pypi["pip"] for word in line.split()]
    pip = [prefix / "bin/python", "-I", "-m", "pip", "install", "--root-user-action=ignore"]
    subprocess.run([*pip, *arguments], cwd=file.parent, check=True)


asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2])))
