"""The docs' code and the examples run. Pages about ROS 2 have their own test, in ros/."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_CODE = [page for page in PAGES if "```python" in page.read_text() and page.stem != "launch-and-test"]


def run(*arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.name)
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path):
    text = page.read_text()
    for name, content in re.findall(r"Save this as `(\S+)`:\s*```\w+\n(.*?)```", text, re.DOTALL):
        (tmp_path / name).write_text(content)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    run("-c", "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), folder=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_property_page_is_what_the_declarations_give():
    page = runpy.run_path(str(ROOT / "docs/generate.py"))["property_page"]()
    assert (ROOT / "docs/properties.md").read_text() == page, "run docs/generate.py"


def test_the_demo_hears_events_and_saves_a_picture(tmp_path):
    printed = run(ROOT / "examples/demo.py", folder=tmp_path)
    assert "parcel entered gate" in printed and "parcel hit ground" in printed
    red, _, blue = np.asarray(Image.open(tmp_path / "demo.png"), dtype=int).T
    assert (blue - red > 100).mean() > 0.01  # the turntable
