"""Models that Gazebo has removed, but that a renderer may draw nonetheless.

A renderer gathers creations and removals until its next frame, and orders them by the iteration count.
That stands still in a pause, and goes back at a reset. A model that then wrongly outlives its removal
is a ghost, and also keeps any later model of its name from being drawn.
"""

import time
from typing import NamedTuple

from sim3d_actor.gazebo.backend.components import TAG, Components

_FAR_AWAY = b"0 0 -1e7 0 0 0"
_ROUNDS = 3  # iterations; a reset makes the sensors' renderer catch up, which takes it up to two
_WINDOW_LAG = 1.0  # s of real time within which a window has drawn a frame


class Ghost(NamedTuple):
    model: int
    visual: int  # 0 if it has none
    name: str
    iteration: int  # in which it was created


class Ghosts:
    """Announces their removal again. The names that it returns are those of models to make anew."""

    def __init__(self, components: Components) -> None:
        self._components = components
        self.has_window = False
        self._of_sensors: list[Ghost] = []
        self._of_window: list[Ghost] = []
        self._raised: list[Ghost] = []
        self._iteration = self._rounds = self._running_rounds = 0
        self._window_due = 0.0

    def __len__(self) -> int:
        return len(self._of_sensors)

    def add(self, ghosts: list[Ghost], iteration: int, in_window: bool) -> None:
        """`in_window` tells whether a window, too, may have yet to draw them."""
        if ghosts:
            self._of_sensors += ghosts
            self._iteration, self._rounds, self._running_rounds = iteration, 0, 0
            if in_window and self.has_window:
                self._of_window += ghosts
                self._window_due = time.monotonic() + _WINDOW_LAG

    def banish_from_sensors(self, iteration: int, paused: bool) -> set[str]:
        if iteration == self._iteration or (paused and self._rounds >= _ROUNDS):
            return set()
        self._iteration = iteration
        self._rounds += 1
        self._running_rounds += not paused
        ghosts = self._of_sensors
        self._of_sensors = [g for g in ghosts if g.iteration >= iteration and self._running_rounds < _ROUNDS]
        self._raise(ghosts)
        return self._remove(ghosts)

    def banish_from_window(self) -> set[str]:
        """Call it once an iteration. A window hears of a removal only if it had the entity before."""
        names = self._remove(self._raised) if self._raised else set()
        self._raised = []
        if self._of_window and time.monotonic() > self._window_due:
            self._raised, self._of_window = self._of_window, []
            self._raise(self._raised)
        return names

    def turn_back_returners(self, new_models: list[int], iteration: int) -> None:
        """A window's play button sends back all that it knows, even models that we have since removed.

        Call it before physics, which would otherwise keep a collider for good.
        """
        components = self._components
        if strangers := set(new_models) - components.our_models:
            returned = list(strangers.intersection(components.recent_models))
            components.remove(returned)
            self.add([Ghost(model, 0, "", iteration + 1) for model in returned], iteration, in_window=False)

    def _raise(self, ghosts: list[Ghost]) -> None:
        components, models = self._components, [ghost.model for ghost in ghosts]
        components.our_models.update(models)
        components.write("Model", models, TAG)
        components.write("Pose", models, _FAR_AWAY)  # in case it is drawn all the same
        components.write("Visual", [ghost.visual for ghost in ghosts if ghost.visual], TAG)

    def _remove(self, ghosts: list[Ghost]) -> set[str]:
        self._components.remove(
            [entity for ghost in ghosts for entity in (ghost.model, ghost.visual) if entity]
        )
        self._components.our_models.difference_update(ghost.model for ghost in ghosts)
        return {ghost.name for ghost in ghosts}
