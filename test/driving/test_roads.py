import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sim3d_actor.driving import DrivingScenario, LaneMarking, LaneSpec
from sim3d_actor.errors import Sim3dError

STRAIGHT = [(0, 0), (48, 0)]
RING = [(50, 0), (0, 50), (-50, 0), (0, -50), (50, 0)]


@pytest.fixture
def scenario():
    return DrivingScenario()


def area(vertices, faces):
    return shapely.area(shapely.polygons(vertices[faces])).sum()


def paved_area(scenario):
    """Outer edges run anticlockwise and holes clockwise, so their signed areas add up."""
    lines = scenario.road_boundaries()
    assert all((line[0] == line[-1]).all() for line in lines)
    return sum(np.cross(line[:-1], line[1:])[:, 2].sum() for line in lines) / 2


def test_widths_are_the_published_ones(scenario):
    roads = [
        scenario.road(STRAIGHT, lanes=lanes) for lanes in (None, LaneSpec(2), [1, 1], LaneSpec(2, [3, 4]))
    ]
    assert [(road.road_id, road.road_width) for road in roads] == [(1, 6), (2, 7.35), (3, 7.35), (4, 7.15)]
    assert roads[0].road_centers.shape == (2, 3) and roads[0].bank_angle.tolist() == [0, 0]


def test_usual_markings():
    assert [m.type for m in LaneSpec(2).marking] == ["solid", "dashed", "solid"]
    assert [m.type for m in LaneSpec([1, 2]).marking] == ["solid", "double_solid", "dashed", "solid"]


@pytest.mark.parametrize(
    ("kind", "metres"),
    [("Unmarked", 0), ("Solid", 48), ("Dashed", 12), ("DoubleDashed", 24), ("SolidDashed", 60)],
)
def test_each_type_of_marking_paints_its_length(scenario, kind, metres):
    scenario.road(STRAIGHT, lanes=LaneSpec(2, marking=["unmarked", LaneMarking(kind, width=0.2), "unmarked"]))
    assert area(*scenario.lane_marking_vertices()) == pytest.approx(0.2 * metres)


def test_markings_stop_at_a_junction_but_not_under_a_bridge(scenario):
    scenario.road(STRAIGHT, lanes=1)
    scenario.road([(10, -20, 5), (10, 20, 5)])
    scenario.road([(30, 0), (30, 20)])
    assert area(*scenario.lane_marking_vertices()) == pytest.approx(0.15 * (96 - 6))


def test_a_banked_road_lifts_its_left_edge(scenario):
    road = scenario.road([(0, 0, 2), (40, 0, 2)], width=10, bank_angle=30)
    half = 5 * np.cos(np.radians(30))
    assert_allclose(road.bounds, [(0, -half, -0.5), (40, half, 4.5)], atol=1.1e-3)
    [line] = scenario.road_boundaries()
    assert_allclose(line[:, 2], 2 + 2.5 * np.sign(line[:, 1]))
    assert road.precise_contacts and road.texture is not None


def test_a_ring_has_an_outer_and_an_inner_boundary(scenario):
    scenario.road(RING)
    outer, inner = (np.linalg.norm(line, axis=1) for line in scenario.road_boundaries())
    assert_allclose(outer, 53, atol=1e-5)
    assert_allclose(inner, 47, atol=1e-5)


@pytest.mark.parametrize(
    ("other", "count", "overlap"),
    [
        ([(20, -20), (20, 20)], 1, 36),
        ([(48, 0), (88, 0)], 1, 0),
        ([(38, 0), (78, 0)], 1, 60),
        ([(0, 6), (40, 6)], 1, 0),
        ([(0, 7), (40, 7)], 2, 0),
        ([(20, -20, 5), (20, 20, 5)], 2, 0),
    ],
)
def test_boundaries_merge_where_roads_meet(scenario, other, count, overlap):
    scenario.road(STRAIGHT)
    assert len(scenario.road_boundaries()) == 1
    scenario.road(other)
    assert len(scenario.road_boundaries()) == count
    assert paved_area(scenario) == pytest.approx(6 * 88 - overlap)


@pytest.mark.parametrize(("heights", "count"), [([1] * 6, 3), ([0, 2, 4, 6, 3, 0], 2)])
def test_a_figure_of_eight_meets_itself_only_if_it_is_level(scenario, heights, count):
    scenario.road(np.c_[[(0, 0), (20, -20), (20, 20), (-20, -20), (-20, 20), (0, 0)], heights])
    assert len(scenario.road_boundaries()) == count
    assert all((line[0] == line[-1]).all() for line in scenario.road_boundaries())


@given(st.lists(st.tuples(st.floats(-20, 20), st.floats(-3, 3), st.floats(-8, 8)), min_size=1, max_size=3))
def test_boundaries_enclose_the_union_of_the_roads(layouts):
    scenario = DrivingScenario()
    for x, angle, bow in layouts:
        points = x + np.array([-25, 1j * bow, 25]) * np.exp(1j * angle)
        scenario.road(np.c_[points.real, points.imag])
    union = shapely.union_all(
        [shapely.Polygon([*r.vertices[::2], *r.vertices[::-2]]) for r in scenario.roads]
    )
    assert paved_area(scenario) == pytest.approx(union.area, abs=1e-3)


def test_a_barrier_stands_beside_the_road_in_five_metre_segments(scenario):
    road = scenario.road(STRAIGHT)
    right, left = scenario.barrier(road), scenario.barrier(road, edge="left", kind="guardrail", offset=1)
    assert [segment.length for segment in right.segments] == [5] * 9 + [3]
    assert_allclose(
        [right.segments[1].position, left.segments[0].position], [(7.5, -3.305, 0), (2.5, 4.2165, 0)]
    )
    assert [pose.class_id for pose in scenario.actor_poses()] == [5] * 10 + [6] * 10


def test_mathworks_example_with_barriers_has_242_poses(scenario):
    road = scenario.road([(700, 0, 0), (100, 0, 0)])
    scenario.barrier(road), scenario.barrier(road, "left"), scenario.vehicle(), scenario.actor()
    assert len(scenario.actor_poses()) == len(scenario.actor_profiles()) == 242


def test_barrier_segments_follow_slope_and_curve(scenario):
    first, second = scenario.barrier([(0, 0, 0), (0, 12, 5)], segment_gap=3, bank_angle=4).segments
    assert_allclose([first.roll, first.pitch, first.yaw], [4, -np.degrees(np.arctan2(5, 12)), 90])
    assert np.linalg.norm(second.position - first.position) == pytest.approx(8)
    for segment in scenario.barrier(scenario.road(RING)).segments:
        x, y, _ = segment.position
        assert np.hypot(x, y) == pytest.approx(53.305, abs=0.06)
        assert (segment.yaw - np.degrees(np.arctan2(y, x))) % 360 == pytest.approx(90)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda s: s.road(STRAIGHT, width=5, lanes=2), "not both"),
        (lambda s: s.road([(0, 0), (0, 0)]), "repeats"),
        (lambda s: s.road(STRAIGHT, width=-1), "width must be in"),
        (lambda s: s.road(STRAIGHT, bank_angle=[1, 2, 3]), "one per centre"),
        (lambda s: s.road([(0, 0), (1e8, 0)]), "over the limit"),
        (lambda s: s.road(STRAIGHT, translation=(1, 0, 0)), "its centers place the road"),
        (lambda s: LaneSpec(1.5), "whole number"),
        (lambda s: LaneSpec(2, marking=["solid", "solid"]), "needs 3 entries"),
        (lambda s: LaneMarking("dotted"), "unknown marking type"),
        (lambda s: s.barrier(STRAIGHT, edge="left"), "along a road"),
        (lambda s: s.barrier(STRAIGHT, kind="hedge"), "unknown kind"),
        (lambda s: s.barrier(STRAIGHT, height=0), "height must be a number in"),
        (lambda s: s.barrier([(0, 0), (1e5, 0)]), "over the limit"),
    ],
)
def test_bad_roads_and_barriers_are_refused_and_leave_nothing(scenario, action, cause):
    with pytest.raises(Sim3dError, match=cause):
        action(scenario)
    assert scenario.roads == scenario.barriers == scenario.actor_poses() == []
