"""The one way to take part in the step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sim3d_actor.scene.scene import Scene


class Step(NamedTuple):
    """One step of the simulation. Times are the scene's, in seconds."""

    start: float
    end: float


class Behaviour:
    """Something that acts in each step, such as a scenario, the user's callbacks or the ROS node.

    Its methods do nothing, so write only those that you need.
    """

    def attach(self, scene: Scene) -> None:
        """Join a scene, bringing along any actors."""

    def before_step(self, step: Step) -> None:
        """Act before anything moves. Poses stored now are those of the step's end."""

    def after_step(self, step: Step, events: Sequence[Any]) -> None:
        """Act once the scene shows the step's end, and the callbacks have had its events."""

    def in_pause(self, events: Sequence[Any]) -> None:
        """Act in an iteration of Gazebo's in which no time passes. `events` are the latest clicks."""

    def reset(self) -> None:
        """Go back to time 0. The scene has already done so."""

    def detach(self) -> None:
        """Leave the scene, taking away what it has brought."""


def add_behaviour(scene: Scene, behaviour: Behaviour) -> None:
    """Attach a behaviour that is part of the scene's state, so that a reset or a rollback can undo this."""
    if behaviour not in scene.behaviours:
        behaviour.attach(scene)
        scene.behaviours[behaviour] = scene.time


def remove_behaviour(scene: Scene, behaviour: Behaviour) -> None:
    """Undo `add_behaviour`."""
    del scene.behaviours[behaviour]
    behaviour.detach()
