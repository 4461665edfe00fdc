"""The docs' `ros2` lines and ROS examples, against a real node. The lines run without ros2cli."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from array import array
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from sim3d_actor.ros.services.table import SERVICE_TYPES
from sim3d_actor.ros.settings import Settings

ROOT = Path(__file__).parents[2]
REFERENCE, GUIDE = ROOT / "docs" / "ros.md", ROOT / "docs" / "launch-and-test.md"
CALL = "ros2 service call"
PAGES = [
    page for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]) if CALL in page.read_text()
]


def commands(page, start):
    """Return the words after `start` of each line that begins with it."""
    lines = re.findall(
        rf"^\s*(?:\$ |\./run )?{start} (.*)", page.read_text().replace("\\\n", ""), re.MULTILINE
    )
    return [shlex.split(line, comments=True) for line in lines]


def interface(name, folder="msg"):
    package, *_, kind = name.split("/")
    return getattr(import_module(f"{package}.{folder}"), kind)


def converted(kind, values):
    """Return the fields of a message from their YAML, cast as ros2cli casts them."""
    blank, types, result = kind(), kind.get_fields_and_field_types(), {}
    for name, value in values.items():
        default, item = getattr(blank, name), types[name].removeprefix("sequence<").removesuffix(">")
        assert isinstance(value, list) == isinstance(default, list | array), name
        if "/" in item:
            inner = interface(item)
            items = [inner(**converted(inner, v)) for v in (value if isinstance(value, list) else [value])]
            result[name] = items if isinstance(value, list) else items[0]
        else:
            assert isinstance(value, str) or not isinstance(default, str), f"{name} needs quotes"
            result[name] = (
                array(default.typecode, value) if isinstance(default, array) else type(default)(value)
            )
    return result


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_service_call_succeeds(page, start_sim3d):
    """A page's calls run in order, on the first of the repository's scenes that it starts `sim3d` with."""
    scenes = [ROOT / words[0] for words in commands(page, "sim3d") if (ROOT / words[0]).is_file()]
    node = start_sim3d(*scenes[:1])
    for name, type_name, *text in commands(page, CALL):
        service, kind = name.removeprefix("/sim3d/"), interface(type_name, "srv")
        assert SERVICE_TYPES[service] is kind
        node.call(service, **converted(kind.Request, yaml.safe_load(text[0]) if text else {}))


def test_the_reference_has_every_service_and_parameter():
    assert {words[0] for words in commands(REFERENCE, CALL)} == {f"/sim3d/{name}" for name in SERVICE_TYPES}
    for entry in fields(Settings):
        live, doc = "yes" if entry.metadata["live"] else "no", entry.metadata["doc"]
        assert f"| `{entry.name}` | `{json.dumps(entry.default)}` | {live} | {doc} |" in REFERENCE.read_text()


def test_the_reference_has_every_topic_and_its_messages_work(sim3d):
    def topics():
        namespace, _, name = sim3d.target.rpartition("/")
        graph = sim3d.node.get_publisher_names_and_types_by_node(name, namespace)
        graph += sim3d.node.get_subscriber_names_and_types_by_node(name, namespace)
        own = {topic.replace(sim3d.target, "~"): kind for topic, (kind,) in graph}
        return {topic: kind for topic, kind in own.items() if not kind.startswith("rcl_interfaces")}

    listed = dict(re.findall(r"^\| `([~/]\S+)` \| `(\S+)` \|", REFERENCE.read_text(), re.MULTILINE))
    sim3d.wait_for(lambda: topics() == listed, "the topics of the reference")
    sim3d.create({"name": "cart", "shape": {"type": "box", "size": [0.5, 0.5, 0.5]}})
    for topic, type_name, text in commands(REFERENCE, "ros2 topic pub --once"):
        kind = interface(type_name)
        publisher = sim3d.node.create_publisher(kind, topic.replace("/sim3d", sim3d.target), 1)
        message = kind(**converted(kind, yaml.safe_load(text)))
        sim3d.wait_for(lambda p=publisher, m=message: p.publish(m) or has_arrived(sim3d, m))


def has_arrived(node, message):
    if hasattr(message, "point"):
        return any(event.actor_name == "cart" for event in node.events)
    return node.get("cart", "translation")["translation"] == list(message.translation)


def guide_example(number, folder):
    examples = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    assert len(examples) == 3 and "```python" not in REFERENCE.read_text()
    (path := folder / "test_example.py").write_text(examples[number])
    return path


def test_the_clients_example(tmp_path):
    assert runpy.run_path(str(guide_example(0, tmp_path)))["states"]


@pytest.mark.parametrize("number", [1, 2], ids=["fixtures", "launch"])
def test_the_example_tests_pass(number, tmp_path):
    if number == 2:
        pytest.importorskip("launch_testing", reason="launch_testing is not installed; a full ROS 2 has it")
    subprocess.run(
        [sys.executable, "-m", "pytest", guide_example(number, tmp_path)], cwd=tmp_path, check=True
    )
