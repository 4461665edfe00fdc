import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from sim3d_actor.driving import DrivingScenario, LaneMarking, LaneSpec
from sim3d_actor.driving.scenario_file import build_scenario
from sim3d_actor.errors import Sim3dError

EXAMPLES = Path(__file__).parents[2] / "examples"
EVERYTHING = """
scenario:
  SampleTime: 0.5
  StopTime: Inf
  roads:
    - name: 007
      centers: [[0, 0, 1], [20, 0, 1]]
      bank_angle: 5
      friction: 0.2
      texture: tarmac.png
      lanes:
        num_lanes: [1, 1]
        width: [3, 4]
        marking: [solid, {type: DoubleDashed, color: y, space: 2}, unmarked]
  barriers:
    - {road: 007, edge: left, kind: guardrail, segment_length: 10}
    - {road: 1, height: 2}
    - {centers: [[30, -3], [30, 2]], hit_event_enabled: yes}
  actors:
    - Type: Vehicle
      name: van
      ClassID: 2
      PlotColor: "#f80"
      wheelbase: 3
      RCSPattern: 5
      smooth_trajectory: {waypoints: [[0, 0], [20, 0]], speed: [2, 4], yaw: [0, null], jerk: 1}
      children:
        - {name: sign, shape: box, translation: [1, 0, 2]}
    - entry_time: [0, 2]
      exit_time: [1, inf]
      mesh: {vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 1]], faces: [[0, 1, 2]]}
"""


def load(tmp_path, text):
    (tmp_path / "scene.yaml").write_text(text)
    return DrivingScenario.load(tmp_path / "scene.yaml")


def table(scenario):
    return [
        (r.simulation_time, p.actor_id, p.yaw, *p.position) for r in scenario.record() for p in r.actor_poses
    ]


@pytest.mark.parametrize("name", ["driving_roads", "driving_entries"])
def test_each_example_is_the_same_in_python_and_as_a_scene_file(name):
    built = runpy.run_path(str(EXAMPLES / f"{name}.py"))["build"]()
    loaded = DrivingScenario.load(EXAMPLES / f"{name}.yaml")
    assert_allclose(table(loaded), table(built))
    assert_allclose([road.bounds for road in loaded.roads], [road.bounds for road in built.roads], atol=1e-3)
    assert [(a.name, a.class_id, a.shape) for a in loaded.actors] == [
        (a.name, a.class_id, a.shape) for a in built.actors
    ]


def test_a_file_can_describe_everything(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "tarmac.png")
    scenario = load(tmp_path, EVERYTHING)
    [road], (van, other) = scenario.roads, scenario.actors
    assert (scenario.sample_time, scenario.end_time) == (0.5, pytest.approx(20 / 3))
    assert (road.name, road.friction, road.texture.image.size) == ("007", 0.2, (2, 2))
    assert road.lanes == LaneSpec(
        [1, 1], [3, 4], ["solid", LaneMarking("double_dashed", color="y", space=2), "unmarked"]
    )
    assert [(len(b.segments), b.segments[0].height) for b in scenario.barriers] == [
        (2, 0.75),
        (4, 2),
        (1, 0.81),
    ]
    assert scenario.barriers[2].segments[0].hit_event_enabled
    assert (van.class_id, van.wheelbase, van.rcs(0), van.children[4].name) == (2, 3, 5, "sign")
    assert (other.exit_time.tolist(), len(other.mesh.faces)) == ([1, np.inf], 1)


def test_a_plain_mapping_works_too():
    scenario = build_scenario(
        DrivingScenario, {"roads": [{"centers": [(0, 0), (9, 0)]}], "barriers": [{"road": 1}]}
    )
    assert len(scenario.actor_poses()) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actors: []", "has no scenario"),
        ("scenario:\n  stop_tme: 3", r":2: unknown key .*'stop_time'"),
        ("scenario:\n  roads:\n  - width: 3", ":3: centers is missing"),
        ("scenario:\n  roads:\n  - width: 3\n    centers: [[0, 0], [0, 0]]", r":4: centers\[1\] repeats"),
        (
            "scenario:\n  roads:\n  - centers: [[0, 0], [9, 0]]\n    lanes: {width: 3}",
            ":4: num_lanes is missing",
        ),
        ("scenario:\n  barriers:\n  - road: main", ":3: unknown road 'main'"),
        ("scenario:\n  barriers:\n  - edge: left", ":3: a barrier needs"),
        ("scenario:\n  actors:\n  - type: tram", ":3: unknown type"),
        ("scenario:\n  actors:\n  - wheelbase: 2", ":3: unknown property"),
        ("scenario:\n  actors:\n  - plot_color: #f00", ":3: .* needs quotes"),
        ("scenario:\n  actors:\n  - length: 2\n    entry_time: 2\n    exit_time: 1", ":5: .* must be after"),
        (
            "scenario:\n  actors:\n  - trajectory:\n      waypoints: [[0, 0], [9, 0]]\n      speed: 0",
            ":5: speed is zero",
        ),
    ],
)
def test_an_error_names_its_line(tmp_path, text, message):
    with pytest.raises(Sim3dError, match=rf"scene\.yaml.*{message}"):
        load(tmp_path, text)
