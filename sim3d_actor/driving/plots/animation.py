"""A whole run of a scenario as a GIF or a video."""

from collections.abc import Callable, Mapping
from typing import Any

from matplotlib import animation

from sim3d_actor import limits
from sim3d_actor.driving.plots.chase_view import ChaseView
from sim3d_actor.driving.plots.plan_view import PlanView
from sim3d_actor.driving.plots.view import View, new_axes, saving_to
from sim3d_actor.driving.state import ScenarioState
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.scene.scene import Entity
from sim3d_actor.validation.numbers import number
from sim3d_actor.validation.paths import PathLike, as_path

_WRITERS = {".gif": "pillow"} | dict.fromkeys((".mp4", ".mov", ".mkv", ".avi"), "ffmpeg")


class Film:
    """A file to be filled with frames, each a whole number of samples after the last."""

    def __init__(self, path: PathLike, fps: float, sample_time: float, samples: int) -> None:
        self._path = path
        self._samples = samples
        self._stride = max(1, round(1 / (number("fps", fps, 0.01, 100) * sample_time)))
        limits.check("frames (a lower fps gives fewer)", samples // self._stride, limits.ANIMATION_FRAMES)
        suffix = as_path(path).suffix
        writer = _WRITERS.get(suffix.lower())
        if writer is None:
            raise unknown("type of animation", suffix, _WRITERS)
        if not animation.writers.is_available(writer):
            raise Sim3dError(f"{path}: a video needs ffmpeg, which is not installed; a .gif does not")
        self._writer = animation.writers[writer](fps=1 / (self._stride * sample_time))  # type: ignore[arg-type]

    def shoot(
        self,
        state: ScenarioState,
        chase: Entity | None,
        options: Mapping[str, Any],
        advance: Callable[[], object],
    ) -> None:
        """Run the scenario with `advance`, and draw it from above or from behind `chase`."""
        axes = new_axes()
        view: View = (
            PlanView(state, axes=axes, **options) if chase is None else ChaseView(chase, axes=axes, **options)
        )
        view.state.views.remove(view)  # it need not keep up between frames
        with saving_to(self._path) as file, self._writer.saving(view.axes.figure, file, dpi=100):
            for sample in range(self._samples):
                if sample % self._stride == 0:
                    view.update()
                    self._writer.grab_frame()
                advance()
