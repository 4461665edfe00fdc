import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from sim3d_actor.driving import DrivingScenario
from sim3d_actor.errors import Sim3dError


@pytest.fixture
def scenario():
    scenario = DrivingScenario(0.1, stop_time=2)
    scenario.barrier(scenario.road([(-30, 0), (60, 0)], lanes=2))
    scenario.vehicle("ego", plot_color="b").trajectory([(0, -2), (40, -2)], 20)
    scenario.actor(position=(30, 2, 0), plot_color="r", entry_time=1)
    return scenario


def pixels(image, channel):
    """Return the rows and columns that are purely red (0) or blue (2)."""
    values = np.asarray(image.convert("RGB")).astype(int)
    return np.argwhere((values[..., channel] > 70) & (values.sum(axis=2) - values[..., channel] < 20))


def test_from_above_x_points_up_and_y_left(scenario, tmp_path):
    scenario.actors[1].entry_time = 0
    scenario.plot(tmp_path / "plan.png", centerline=True, road_centers=True)
    red, blue = (pixels(Image.open(tmp_path / "plan.png"), channel).mean(axis=0) for channel in (0, 2))
    assert (red < blue).all()


def test_the_chase_view_has_the_ego_in_the_middle_and_a_target_ahead_on_its_left(scenario, tmp_path):
    while scenario.simulation_time < 1:
        scenario.advance()
    scenario["ego"].chase_plot(tmp_path / "chase.png")
    image = Image.open(tmp_path / "chase.png")
    red, blue = pixels(image, 0).mean(axis=0), pixels(image, 2).mean(axis=0)
    assert blue[1] == pytest.approx(image.width / 2, abs=3) and (red < blue).all()


def test_a_plot_keeps_up_with_the_scenario(scenario):
    axes = scenario.plot(axes=Figure().add_subplot(), waypoints=True)
    assert axes.lines[-1].get_xydata().tolist() == [[-2, 0], [-2, 40]]
    scenario.advance()
    assert axes.collections[-1].get_paths()[-1].vertices[:, 1].max() == pytest.approx(2 + 3.7)


@pytest.mark.parametrize("chase", [False, True])
def test_an_animation_shows_the_whole_run(scenario, tmp_path, chase):
    scenario.animate(tmp_path / "run.gif", chase=scenario["ego"] if chase else None, fps=1)
    movie = Image.open(tmp_path / "run.gif")
    assert movie.n_frames == 3 and scenario.simulation_time == 0
    assert not len(pixels(movie, 0))
    movie.seek(1)
    assert len(pixels(movie, 0))


def test_an_empty_scenario_can_be_drawn(tmp_path):
    DrivingScenario().plot(tmp_path / "empty.png")
    assert Image.open(tmp_path / "empty.png").size == (640, 480)


def test_a_file_that_cannot_be_written_is_an_error(scenario, tmp_path):
    for action in (
        lambda: scenario.plot(tmp_path / "plan.doc"),
        lambda: scenario.animate(tmp_path / "no" / "a.gif", fps=1),
    ):
        with pytest.raises(Sim3dError, match="cannot save"):
            action()


def test_the_word_off_draws_no_centre_line(tmp_path):
    scenario = DrivingScenario()
    scenario.road([(0, 0), (50, 9)])
    pictures = {}
    for value in ("off", False, "on"):
        scenario.plot(tmp_path / "plan.png", centerline=value)
        pictures[value] = (tmp_path / "plan.png").read_bytes()
    assert pictures["off"] == pictures[False] != pictures["on"]
