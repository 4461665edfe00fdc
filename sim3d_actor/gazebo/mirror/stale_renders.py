"""Models that Gazebo has removed, but that a renderer may draw nonetheless.

A renderer gathers creations and removals until its next frame, and orders them by the iteration count.
That stands still in a pause, and goes back at a reset. A model that then wrongly outlives its removal
also keeps any later model of its name from being drawn.
"""

import time
from typing import NamedTuple

from sim3d_actor.gazebo.backend.components import TAG, Components

_FAR_AWAY = b"0 0 -1e7 0 0 0"
_ROUNDS = 3  # iterations; a reset makes the sensors' renderer catch up, which takes it up to two
_WINDOW_LAG = 1.0  # s of real time within which a window has drawn a frame


class RemovedModel(NamedTuple):
    """Gazebo's ids of a model that may still be drawn."""

    model: int
    visual: int  # 0 if it has none
    name: str
    iteration: int  # in which it was created


class StaleRenders:
    """Announces their removal again, by bringing them back for a moment.

    Its methods return the names of living models that must then be made anew. It is false when the sensors'
    renderer has none left.
    """

    def __init__(self, components: Components) -> None:
        self.has_window = False
        self._components = components
        self._in_sensors: list[RemovedModel] = []
        self._in_window: list[RemovedModel] = []
        self._brought_back: list[RemovedModel] = []
        self._iteration = 0
        self._rounds = 0
        self._running_rounds = 0
        self._window_due = 0.0

    def __bool__(self) -> bool:
        return bool(self._in_sensors)

    def add(self, removed: list[RemovedModel], iteration: int, in_window: bool) -> None:
        """Note models that are being removed. `in_window` tells whether a window may yet draw them."""
        if not removed:
            return
        self._in_sensors += removed
        self._iteration = iteration
        self._rounds = 0
        self._running_rounds = 0
        if in_window and self.has_window:
            self._in_window += removed
            self._window_due = time.monotonic() + _WINDOW_LAG

    def clear_from_sensors(self, iteration: int, paused: bool) -> set[str]:
        """Repeat the removals in a later iteration than that of the creations."""
        if iteration == self._iteration or (paused and self._rounds >= _ROUNDS):
            return set()
        self._iteration = iteration
        self._rounds += 1
        self._running_rounds += not paused
        stale = self._in_sensors
        is_over = self._running_rounds >= _ROUNDS
        self._in_sensors = [] if is_over else [each for each in stale if each.iteration >= iteration]
        self._bring_back(stale)
        return self._remove(stale)

    def clear_from_window(self) -> set[str]:
        """Call it once an iteration. A window hears of a removal only if it had the entity before."""
        names = self._remove(self._brought_back) if self._brought_back else set()
        self._brought_back = []
        if self._in_window and time.monotonic() > self._window_due:
            self._brought_back = self._in_window
            self._in_window = []
            self._bring_back(self._brought_back)
        return names

    def turn_back_returners(self, new_models: list[int], iteration: int) -> None:
        """Remove those of our old models that a window has sent back, as its play button does.

        Call it before physics, which would otherwise keep a collider for good.
        """
        components = self._components
        strangers = set(new_models) - components.our_models
        if strangers:
            returned = list(strangers.intersection(components.recent_models))
            components.remove(returned)
            self.add(
                [RemovedModel(model, 0, "", iteration + 1) for model in returned], iteration, in_window=False
            )

    def _bring_back(self, removed: list[RemovedModel]) -> None:
        components = self._components
        models = [each.model for each in removed]
        components.our_models.update(models)
        components.write("Model", models, TAG)
        components.write("Pose", models, _FAR_AWAY)  # in case it is drawn all the same
        components.write("Visual", [each.visual for each in removed if each.visual], TAG)

    def _remove(self, removed: list[RemovedModel]) -> set[str]:
        models = [each.model for each in removed]
        self._components.remove(models + [each.visual for each in removed if each.visual])
        self._components.our_models.difference_update(models)
        return {each.name for each in removed}
