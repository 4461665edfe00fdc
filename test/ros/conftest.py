"""A test that takes `node` runs twice: against the `sim3d` command, and the plugin in `gz sim`."""

import os
import uuid

import pytest

from sim3d_actor.ros.process import running, running_node

PLUGIN_WORLD = """<sdf version="1.11"><world name="sim3d">
  <physics type="dart"><max_step_size>0.002</max_step_size><real_time_factor>0</real_time_factor></physics>
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  <plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
  <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
  <plugin filename="sim3d-actor-system" name="sim3d::Actors">
    <namespace>{namespace}</namespace>
    <scene>scene.yaml</scene>
  </plugin>
</world></sdf>"""
SCENE = """version: 1
actors:
  - {name: post, shape: cylinder, translation: [0, 50, 0.5]}
"""


@pytest.fixture(scope="module", params=["embedded", "plugin"])
def host(request, tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("host"), f"test_{uuid.uuid4().hex[:8]}"
    (folder / "scene.yaml").write_text(SCENE)
    (folder / "world.sdf").write_text(PLUGIN_WORLD.format(namespace=f"/{name}"))
    environment = os.environ | {"GZ_PARTITION": name, "ROS_PYTHON_CHECK_FIELDS": "1"}
    if request.param == "embedded":
        started = running_node(folder / "scene.yaml", environment=environment)
    else:
        started = running(["gz", "sim", "-s", folder / "world.sdf"], f"/{name}/sim3d", environment)
    with started as client:
        client.timeout = 30
        yield client


@pytest.fixture
def node(host):
    """A client of a paused node at time 0, with the ground and a post."""
    yield host
    for subscription in list(host.node.subscriptions)[3:]:
        host.node.destroy_subscription(subscription)
    host.set_paused(True)
    host.reset()
    host.find()
    host.events.clear()
