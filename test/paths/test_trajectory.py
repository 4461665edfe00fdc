import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pyclothoids import Clothoid

from sim3d_actor.driving import DrivingScenario, Trajectory
from sim3d_actor.errors import Sim3dError

PUBLISHED = [(1, -1.5), (16.36, -2.5), (17.35, -2.765), (23.83, -2.01), (24.9, -2.4), (50.5, -16.7)]
HILL = [(0, 0, 0), (30, 10, 4), (60, -5, 4), (80, 20, 1)]


@st.composite
def waypoints(draw):
    legs = np.array(draw(st.lists(st.tuples(st.floats(1, 80), st.floats(-2, 2)), min_size=1, max_size=8)))
    points = np.append(0, np.cumsum(legs[:, 0] * np.exp(1j * np.cumsum(legs[:, 1]))))
    return np.column_stack([points.real, points.imag])


def throughout(trajectory, count=2001):
    times = np.linspace(0, trajectory.duration, count)
    return times, trajectory.sample(times)


def test_mathworks_published_record_example():
    scenario = DrivingScenario()
    scenario.vehicle().trajectory(PUBLISHED, 15)
    records = scenario.record()
    [first], [last] = records[0].actor_poses, records[-1].actor_poses
    assert (records[0].simulation_time, records[-1].simulation_time, len(records)) == (0, 3.57, 358)
    assert_allclose(
        [*first.position, *first.velocity, first.yaw], [1, -1.5, 0, 14.9816, 0.7423, 0, 2.8367], atol=1e-4
    )
    assert_allclose(
        [*last.position, *last.velocity, last.yaw],
        [50.4717, -16.6823, 0, 12.7171, -7.9546, 0, -32.0261],
        atol=1e-4,
    )


@given(waypoints())
def test_each_segment_is_the_clothoid_that_pyclothoids_fits_and_curvature_is_continuous(points):
    trajectory = Trajectory(points, 1)
    yaws = np.radians(trajectory.sample(trajectory.path.knots).yaw)
    curves = [
        Clothoid.G1Hermite(*points[i], yaws[i], *points[i + 1], yaws[i + 1]) for i in range(len(points) - 1)
    ]
    assert_allclose([0, *(c.KappaEnd for c in curves)], [*(c.KappaStart for c in curves), 0], atol=1e-7)
    for start, curve in zip(trajectory.path.knots, curves, strict=False):
        runs = np.linspace(0, curve.length, 7)
        expected = [(curve.X(run), curve.Y(run), 0) for run in runs]
        assert_allclose(trajectory.sample(start + runs).position, expected, atol=1e-6)


@pytest.mark.parametrize("corners", [2, 3, 4, 9])
def test_a_closed_regular_polygon_gives_a_circle(corners):
    angles = np.linspace(0, 2 * np.pi, corners + 1)
    trajectory = Trajectory(20 * np.column_stack([np.cos(angles), np.sin(angles)]), 5)
    _, motion = throughout(trajectory)
    assert trajectory.length == pytest.approx(40 * np.pi)
    assert_allclose(np.linalg.norm(motion.position, axis=1), 20, atol=1e-8)
    assert_allclose(motion.angular_velocity[:, 2], np.degrees(5 / 20), atol=1e-7)


def test_a_closed_path_ends_as_it_began():
    trajectory = Trajectory([(0, 0, 1), (40, 5, 2), (30, 50, 3), (-20, 20, 0), (0, 0, 1)], 10)
    ends = trajectory.sample([0, trajectory.duration])
    assert abs(ends.curvature[0]) > 1e-3 and abs(ends.pitch[0]) > 0.1
    for values in (ends.position, ends.velocity, ends.curvature):
        assert_allclose(values[0], values[1], atol=1e-8)


def test_height_never_overshoots_and_speed_is_along_the_slope():
    _, motion = throughout(Trajectory(HILL, 12))
    x, _, z = motion.position.T
    assert z.min() >= 0 and z.max() <= 4 + 1e-9
    assert_allclose(z[(x > 31) & (x < 59)], 4)
    assert_allclose(np.linalg.norm(motion.velocity, axis=1), 12)
    assert_allclose(np.sin(np.radians(motion.pitch)), -motion.velocity[:, 2] / 12, atol=1e-8)


@pytest.mark.parametrize("jerk", [None, 3])
@pytest.mark.parametrize("sense", [1, -1])
def test_velocities_are_the_derivatives_of_the_pose(sense, jerk):
    from scipy.spatial.transform import Rotation

    trajectory = Trajectory(HILL, sense * np.array([3, 9, 6, 8]), bank_angle=[0, 8, -5, 0], jerk=jerk)
    times = np.linspace(0.01, trajectory.duration - 0.01, 50)
    before, now, after = (trajectory.sample(times + shift) for shift in (-1e-4, 0, 1e-4))
    assert_allclose((after.position - before.position) / 2e-4, now.velocity, atol=1e-5)
    start, end = (
        Rotation.from_euler("xyz", np.c_[m.roll, m.pitch, m.yaw], degrees=True) for m in (before, after)
    )
    assert_allclose((end * start.inv()).as_rotvec(degrees=True) / 2e-4, now.angular_velocity, atol=1e-4)


def test_acceleration_is_constant_between_waypoints_and_a_wait_stands_still():
    trajectory = Trajectory([(0, 0), (50, 0), (75, 0)], [10, 0, 10], wait_time=[0, 3, 0])
    motion = trajectory.sample([4, 10, 12.9, 15, 18, 99])
    assert trajectory.duration == pytest.approx(18)
    assert_allclose(motion.position[:, 0], [32, 50, 50, 54, 75, 75])
    assert_allclose(motion.velocity[:, 0], [6, 0, 0, 4, 10, 0], atol=1e-9)


def test_waits_at_both_ends_count():
    trajectory = Trajectory([(0, 0), (0, 5), (0, 10)], [0, 5, 0], wait_time=[1, 0, 2])
    assert trajectory.duration == pytest.approx(7)
    assert_allclose(trajectory.sample([0.5, 6]).yaw, 90)


def test_given_yaw_keeps_a_pedestrian_straight_up_to_a_corner():
    walk = Trajectory([(-9, 0), (-0.25, 0), (0, -0.25), (0, -9)], 1, yaw=[0, 0, -90, 270])
    assert walk.length == pytest.approx(17.5 + np.pi / 8)
    assert_allclose(walk.sample([4]).position, [(-5, 0, 0)], atol=1e-9)


def test_yaw_can_be_given_at_some_waypoints_only():
    trajectory = Trajectory([(0, 0), (20, 5), (40, 0)], 1, yaw=[None, 30, np.nan])
    motion = trajectory.sample(trajectory.path.knots)
    assert_allclose([motion.yaw[1], *motion.curvature[::2]], [30, 0, 0], atol=1e-8)


def test_reversing_into_a_bay_keeps_the_heading_continuous():
    trajectory = Trajectory([(0, 0), (20, 0), (12, -6)], [4, 0, -2], yaw=[None, None, 90])
    times, motion = throughout(trajectory)
    assert_allclose(motion.position[times <= 10, 1], 0, atol=1e-9)
    assert abs(np.diff(motion.yaw)).max() < 0.5
    assert_allclose(
        [*motion.position[-1], *motion.velocity[-1], motion.yaw[-1]], [12, -6, 0, 0, -2, 0, 90], atol=1e-7
    )


def test_driving_backwards_to_the_start_is_no_loop():
    trajectory = Trajectory([(0, 0), (10, 0), (0, 0)], [2, 0, -2])
    assert trajectory.length == pytest.approx(20)
    assert_allclose(throughout(trajectory)[1].yaw, 0, atol=1e-9)


def test_a_smooth_trajectory_reaches_but_never_passes_its_jerk():
    trajectory = DrivingScenario().actor().smooth_trajectory([(0, 0), (100, 0), (200, 0)], [5, 15, 10])
    times, motion = throughout(trajectory, 1801)
    acceleration = np.gradient(motion.velocity[:, 0], times)
    assert abs(np.gradient(acceleration, times)).max() == pytest.approx(0.6, rel=1e-4)
    assert_allclose(acceleration[[0, 1000, 1800]], 0, atol=0.01)
    at_waypoints = trajectory.sample([0, 10, 18])
    assert_allclose([at_waypoints.position[:, 0], at_waypoints.velocity[:, 0]], [(0, 100, 200), (5, 15, 10)])


def test_a_smooth_trajectory_says_what_jerk_it_would_need():
    car = DrivingScenario().vehicle()
    with pytest.raises(Sim3dError, match=r"after waypoint 0 needs a jerk of 10 m/s³"):
        car.smooth_trajectory([(0, 0), (10, 0)], [0, 10])
    assert car.smooth_trajectory([(0, 0), (10, 0)], [0, 10], jerk=10).duration == pytest.approx(2)


def test_map_coordinates_lose_no_precision():
    origin = np.array([500_000, 5_400_000, 0])
    near, far = (throughout(Trajectory(HILL + shift, 10))[1] for shift in (0 * origin, origin))
    assert_allclose(far.position - origin, near.position, atol=1e-6)


def test_ten_thousand_waypoints_are_all_met():
    x = np.arange(10_000) * 10.0
    points = np.column_stack([x, 5 * np.sin(x / 20), 0 * x])
    trajectory = Trajectory(points, 1)
    assert_allclose(trajectory.sample(trajectory.path.knots).position, points, atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"waypoints": [(0, 0)]}, "two or more rows"),
        ({"waypoints": [(0, 0), (1, 0, 0)]}, "equal length"),
        ({"waypoints": [(0, 0), (1, np.nan)]}, "not nan"),
        ({"waypoints": "north"}, "numbers only"),
        ({"waypoints": [(0, 0, 0), (5, 0, 0), (5, 0, 1)]}, r"waypoints\[2\] repeats"),
        ({"waypoints": np.arange(200_000).reshape(-1, 2)}, "over the limit"),
        ({"speed": 1e-9}, "seconds"),
        ({"speed": 0}, "zero at waypoints 0 and 1 in a row"),
        ({"speed": [1, 0, 0]}, "zero at waypoints 1 and 2 in a row"),
        ({"speed": [1, 2]}, r"one per waypoint \(3\)"),
        ({"speed": [1, -1, -1]}, "reversing needs a waypoint with zero speed"),
        ({"wait_time": [0, 1, 0]}, "needs zero speed"),
        ({"wait_time": -1}, "wait_time must be in"),
        ({"yaw": ["east", 0, 0]}, "yaw must hold numbers"),
        ({"jerk": 0}, "jerk must be in"),
    ],
)
def test_bad_trajectories_are_refused_with_their_cause(arguments, cause):
    with pytest.raises(Sim3dError, match=cause):
        Trajectory(**{"waypoints": [(0, 0), (10, 0), (20, 5)]} | arguments)


def test_a_zigzag_that_no_curve_fits_is_refused():
    points = np.append(0, np.cumsum([16, 109, 102, 85] * np.exp(1j * np.radians([0, -171, 0, 159]))))
    with pytest.raises(Sim3dError, match="no smooth curve takes the turn at point"):
        Trajectory(np.column_stack([points.real, points.imag]))
