"""What callbacks are given. Vectors are in the world, in the coordinate system of `actor`."""

from dataclasses import dataclass

import numpy as np

from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.event_properties import EventKind
from sim3d_actor.scene.scene import Entity
from sim3d_actor.spatial.coordinates import Quantity
from sim3d_actor.spatial.vectors import Vector, as_vector


@dataclass(frozen=True)
class Event:
    """Something that happened to an actor."""

    time: float  # s
    actor: Actor
    other_name: str
    other_id: int
    location: Vector  # m

    @property
    def kind(self) -> EventKind:
        """Which of the actor's callbacks gets it."""
        raise NotImplementedError


@dataclass(frozen=True)
class HitEvent(Event):
    """A contact has begun, or two that touch have met in a new place."""

    normal: Vector  # from the other towards the actor
    impulse: float  # N·s along the normal; 0 if neither side is a free body
    closing_speed: float  # m/s at which the two surfaces came together, along the normal

    @property
    def kind(self) -> EventKind:
        """Always a hit."""
        return EventKind.HIT


@dataclass(frozen=True)
class OverlapEvent(Event):
    """An overlap has begun or ended."""

    begin: bool

    @property
    def kind(self) -> EventKind:
        """The begin or the end of an overlap."""
        return EventKind.BEGIN_OVERLAP if self.begin else EventKind.END_OVERLAP


@dataclass(frozen=True)
class ClickEvent(Event):
    """The actor was clicked. There is no other side, so `other_name` is empty and `other_id` is 0."""

    @property
    def kind(self) -> EventKind:
        """Always a click."""
        return EventKind.CLICK


def in_axes_of(entity: Entity, vector: np.ndarray | None) -> Vector:
    """Return a vector that is in ROS axes as an event for this actor has it."""
    system = entity.home.table.coordinate_system.item(entity.row)
    return as_vector(Quantity.LINEAR.from_ros(np.asarray(vector), system))
