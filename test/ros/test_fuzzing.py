"""No request crashes the node or gets an internal error, and one that fails changes nothing.

For a long run, set SIM3D_EXAMPLES=10000.
"""

import json
import math
import os

import pytest
from geometry_msgs.msg import Point, Vector3
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sim3d_actor import Sim3dError, msg
from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.geometry.built_in.catalog import KINDS, option_names
from sim3d_actor.ros.process import running_node
from sim3d_actor.ros.services.table import ACTOR_SERVICES
from sim3d_actor.spatial.coordinates import NAMES

SCENE = """version: 1
actors:
  - {name: ball, shape: sphere, physics: true, translation: [0, 0, 1], hit_event_enabled: true,
     overlap_event_enabled: true, children: [{name: hat, shape: cone, children: [{name: tip, shape: box}]}]}
  - {name: gate, shape: torus, collisions: false, overlap_event_enabled: true}
  - {name: wall, shape: box, mobility: static, hit_event_enabled: true, translation: [0.9, 0, 0.4]}
scenario:
  actors: [{name: car, type: vehicle}]
"""


def mostly(usual, rare):
    return st.sampled_from([usual] * 7 + [rare]).flatmap(lambda strategy: strategy)


def one(*values):
    return st.sampled_from(values)


ODD = one(-1.0, 0.0, 5e-324, 1e300, math.nan, math.inf)
NUMBER = mostly(one(0.0, 1.0, 0.5, 2.0, 1e-6, 1e4, 1e9), ODD)
TRIPLE = mostly(st.lists(NUMBER, min_size=3, max_size=3), st.lists(NUMBER, max_size=7))
TEXT = st.text(max_size=8) | one("/dev/zero", "/", "~nobody/x.stl", "x" * 5000 + ".obj", "{", "&a [*a]", "(")
NAME = mostly(one("ball", "hat", "tip", "gate", "wall", "car", "ground"), TEXT)
PROPERTY = mostly(one(*PROPERTIES), one("file", "children", "position", "speed", "trajectory", "length"))
SCALAR = NUMBER | st.booleans() | st.none() | NAME | one("\ud800", "a\0.png", 10**30, 3, *KINDS, *NAMES)
KEY = one("type", "size", "vertices", "faces", "scale", "velocity", "waypoints", "speed", "$type") | TEXT
ANYTHING = TRIPLE | st.recursive(
    SCALAR, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEY, inner, max_size=3), max_leaves=6
)
SHAPE = one(*KINDS).flatmap(
    lambda kind: st.fixed_dictionaries(
        {"type": st.just(kind), "size": TRIPLE}, optional=dict.fromkeys(option_names(kind), ANYTHING)
    )
) | st.fixed_dictionaries(
    {
        "type": st.just("mesh"),
        "vertices": st.lists(TRIPLE, min_size=4, max_size=4),
        "faces": st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), max_size=4),
    }
)


def value_of(name):
    default = getattr(PROPERTIES.get(name), "default", None)
    fitting = {bool: st.booleans(), float: NUMBER, tuple: TRIPLE}.get(type(default), ANYTHING)
    return mostly({"shape": SHAPE, "parent": NAME}.get(name, fitting), ANYTHING)


PAIR = (PROPERTY | one("shape", "scale", "physics", "parent")).flatmap(
    lambda name: st.tuples(st.just(name), value_of(name))
)
ENTRY = st.lists(PAIR, min_size=1, max_size=3).map(dict)


def as_yaml(value):
    return json.dumps(value).replace("NaN", ".nan").replace("Infinity", ".inf")


TEXT_FIELDS = {
    "coordinate_system": one("", *NAMES),
    "properties": ENTRY.map(as_yaml),
    "scene": ENTRY.map(lambda entry: as_yaml({"actors": [entry]})),
    "property": PROPERTY,
    "value": ANYTHING.map(as_yaml),
    "match": one("", "contains", "prefix", "regex"),
    "shape": one(*KINDS),
    "file": TEXT,
}


def field(name, kind):
    if kind == "string":
        return mostly(TEXT_FIELDS.get(name, NAME), TEXT)
    if kind == "sequence<string>":
        return mostly(st.lists(NAME if name == "names" else PROPERTY, min_size=1, max_size=1), st.lists(NAME))
    if kind == "sequence<double>":
        return st.lists(NUMBER, max_size=1) if name in ("mass", "friction", "restitution") else TRIPLE
    if kind.startswith("sequence<"):
        return st.lists(field(name, kind[9:-1]), min_size=1, max_size=1 if "boolean" in kind else 2)
    if kind.startswith("sim3d_actor/"):
        inner = getattr(msg, kind.split("/")[1])
        return fields(inner).map(lambda values: inner(**values))
    vector = {"geometry_msgs/Point": Point, "geometry_msgs/Vector3": Vector3}.get(kind)
    return st.builds(vector, x=NUMBER, y=NUMBER, z=NUMBER) if vector else st.booleans()


def fields(message):
    kinds = {name: kind for name, kind in message.get_fields_and_field_types().items() if name != "header"}
    strategies = {name: field(name, kind) for name, kind in kinds.items()}
    usual = [name for name in kinds if name in ("names", "properties", "transforms") or len(kinds) == 1]
    chosen = st.lists(one(*kinds), max_size=3)
    return chosen.flatmap(lambda more: st.fixed_dictionaries({n: strategies[n] for n in usual + more}))


WRITERS = [name for name in ACTOR_SERVICES if name.startswith(("create", "set"))]
REQUEST = one(*WRITERS * 3, *ACTOR_SERVICES).flatmap(
    lambda name: st.tuples(st.just(name), fields(ACTOR_SERVICES[name].type.Request))
)


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    (scene := tmp_path_factory.mktemp("fuzz") / "scene.yaml").write_text(SCENE)
    with running_node(scene) as client:
        client.timeout = 30
        yield client


def state(node):
    return node.call("get_properties").values


def call(node, service, **request):
    """Return why the request failed, if it did."""
    before = state(node)
    try:
        node.call(service, **request)
    except Sim3dError as error:
        assert "internal error" not in str(error) and "gave up" not in str(error)
        assert service == "step" or state(node) == before
        return str(error)
    return ""


@settings(max_examples=int(os.environ.get("SIM3D_EXAMPLES", 60)), suppress_health_check=list(HealthCheck))
@given(st.lists(REQUEST, min_size=3, max_size=6))
def test_any_request(node, requests):
    node.reset()
    for service, request in requests:
        call(node, service, **request)
        started = node.step(0)
        assert "blew up" in call(node, "step", steps=2) or node.step(0) > started
    assert all(map(math.isfinite, node.get_transforms().translation.flat))
