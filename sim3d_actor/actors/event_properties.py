"""The properties that hand an actor its events: callbacks, and what happened in the step just run."""

from collections.abc import Callable
from enum import StrEnum
from operator import attrgetter
from typing import TypeVar

import numpy as np

from sim3d_actor.actors.file_assets import AssetReader
from sim3d_actor.actors.property_types import Derived, Object, boxed
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.section import Section
from sim3d_actor.scene.scene import Entity, Scene

T = TypeVar("T")


class EventKind(StrEnum):
    """What can happen to an actor."""

    HIT = "hit"
    BEGIN_OVERLAP = "begin_overlap"
    END_OVERLAP = "end_overlap"
    CLICK = "click"


class Callback(Object[Callable[..., object] | None]):
    """A function that is called with each event of one kind."""

    is_data = False
    allowed = "a function of the event"

    def __init__(self, kind: EventKind, doc: str) -> None:
        super().__init__(None, doc)
        self.kind = kind

    def convert(self, value: object) -> object:
        """Take a function or None."""
        if value is not None and not callable(value):
            raise Sim3dError(f"{self.name} must be a function or None, not {type(value).__name__}")
        return value

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Refuse, since loading runs no code."""
        raise Sim3dError(f"{self.name} is a function, so only Python can set it")


def happened(kind: EventKind, doc: str) -> Derived[bool]:
    """Declare whether there was an event of a kind."""

    def read(scene: Scene, rows: np.ndarray) -> np.ndarray:
        return np.array([(entity, kind) in scene.events for entity in scene.at(rows)], dtype=bool)

    return Derived(read, doc)


def of_event(kind: EventKind, path: str, of_type: type[T], doc: str, unit: str = "") -> Derived[T | None]:
    """Declare one field, such as `actor.id`, of the last event of a kind. It is None if there was none."""
    field_of = attrgetter(path)

    def read(scene: Scene, rows: np.ndarray) -> np.ndarray:
        events = [scene.events.get((entity, kind)) for entity in scene.at(rows)]
        return boxed([event and field_of(event) for event in events])

    return Derived(read, doc, unit=unit)
