"""What an install must hold, and what rosdep is asked for."""

import re
from pathlib import Path
from xml.etree import ElementTree

import sim3d_actor.msg

ROOT = Path(__file__).parents[1]
# rosdep has no key for these, or one that leads to pip on Ubuntu 24.04 or 26.04.
FROM_PIP = {"assimp-py", "google-re2", "mapbox-earcut", "orjson", "python-fcl", "trimesh", "yourdfpy"}
APT_NAMES = {"pillow": "pil", "pyyaml": "yaml"}


def test_the_installed_package_has_our_init_and_not_the_empty_one_of_the_messages():
    installed = Path(sim3d_actor.msg.__file__).parents[1]
    assert "World" in (installed / "__init__.py").read_text()


def test_rosdep_is_asked_for_the_requirements_that_apt_has_and_for_nothing_from_pip():
    package = ElementTree.parse(ROOT / "package.xml").getroot()
    required = set(re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    asked = {key.text for key in package.iter("exec_depend") if key.text.startswith("python")}
    assert asked == {f"python3-{APT_NAMES.get(name, name)}" for name in required - FROM_PIP}
    assert not [key.text for key in package if key.tag.endswith("depend") and key.text.endswith("-pip")]
