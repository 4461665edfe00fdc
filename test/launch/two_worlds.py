"""Two nodes side by side, and what must hold for them, whether or not launch started them."""

from contextlib import ExitStack
from pathlib import Path

from listening import LATCHED, on_screen, seconds
from pytest import approx
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from sim3d_actor.gazebo.backend.bindings import RELEASE
from sim3d_actor.ros.client import Client

# Harmonic adds none of its default systems to a world that names a plugin.
SYSTEMS = """
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  <plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
  <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
"""
FILES = {
    "ball scene.yaml": """actors:
  - {name: ball, shape: sphere, translation: [0, 0, 1.5], physics: true, hit_event_enabled: true}
""",
    # Arguments must win over `scene`, and leave the rest alone.
    "params.yaml": """/**:
  ros__parameters: {paused: true}
/**/sim3d:
  ros__parameters: {sample_time: 0.05, scene: overridden.yaml}
""",
    "world.sdf": f"""<sdf version="1.11"><world name="yard">
  {"" if RELEASE.completes_plugins else SYSTEMS}
  <plugin filename="sim3d-actor-system" name="sim3d::Actors">
    <scene>overridden.yaml</scene>
  </plugin>
</world></sdf>""",
}


def write_files(folder):
    """Return the paths of the scene, the parameters and the world."""
    for name, text in FILES.items():
        Path(folder, name).write_text(text)
    return [str(Path(folder, name)) for name in FILES]


class Checks:
    """For a TestCase. `sim3d` runs in `namespace`/a with the prefix a/, and `gz sim` likewise in b."""

    namespace: str

    def setUp(self):
        clients = self.enterContext(ExitStack())
        self.a, self.b = (clients.enter_context(Client(f"{self.namespace}/{n}/sim3d")) for n in "ab")
        clients.callback(self.a.reset)
        clients.callback(self.b.reset)

    def test_each_starts_paused_with_its_scene_and_sample_time(self):
        for node in self.a, self.b:
            assert node.find() == ["ground", "ball"]
            assert node.step(10) == 0.5
            assert seconds(node.wait_for_event(actor_name="ball").header.stamp) == approx(0.452, abs=0.003)

    def test_neither_disturbs_the_other(self):
        a, b = self.a, self.b
        clocks = {node: a.listen(Clock, node.target.replace("sim3d", "clock")) for node in (a, b)}
        tf, static = a.listen(TFMessage, "/tf"), a.listen(TFMessage, "/tf_static", LATCHED)
        markers = a.listen(MarkerArray, f"{b.target}/markers")
        a.create({"name": "crate", "shape": "box", "translation": [5, 0, 0]})
        a.step(20)
        b.step(2)
        a.wait_for_event(actor_name="ball")
        a.wait_for(lambda: [seconds(t[-1].clock) for t in clocks.values() if t] == [1.0, 0.1])
        assert (b.find(), b.events) == (["ground", "ball"], [])
        assert set(a.wait_for(lambda: on_screen(markers))) == {"b/ground", "b/ball"}

        def parents():
            return {t.child_frame_id: t.header.frame_id for m in tf + static for t in m.transforms}

        a.wait_for(lambda: {"a/crate", "b/ball", "a/world_ned", "b/world_ned"} <= parents().keys())
        assert all(parent == f"{child[0]}/world" for child, parent in parents().items() if child[1] == "/")
        a.reset()
        assert b.step(0) == 0.1
