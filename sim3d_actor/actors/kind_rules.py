"""What each kind of row adds to an ordinary actor, or forbids it. The one write path looks it up here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from sim3d_actor.actors.property_types import Property
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.turns import takes_turns


class Handle:
    """What a user holds of one entity."""

    # Without a __dict__, a misspelt property is an error.
    __slots__ = ("__weakref__", "entity")
    entity: Entity


H = TypeVar("H", bound=type[Handle])


@dataclass(frozen=True)
class KindRules:
    """All that is particular to one kind.

    Attributes:
        handle_type: The class of its handles. The properties declared on it are the kind's own.
        file_type: Its `type` in a file. A kind without one is saved and copied as a plain actor.
        fixed: Properties that cannot be written, each with the reason.
        prepare: Gives a row that has just become of this kind its defaults and its parts.
        after_write: By property, what must follow a write of it, such as a change to the parts.
    """

    handle_type: type[Handle]
    properties: Mapping[str, Property[Any]]
    file_type: str | None = None
    fixed: Mapping[str, str] = field(default_factory=dict)
    prepare: Callable[[Entity], None] | None = None
    after_write: Mapping[str, Callable[[Scene, np.ndarray], None]] = field(default_factory=dict)


RULES: dict[Kind, KindRules] = {}


def handles(kinds: Kind, **rules: Any) -> Callable[[H], H]:
    """Declare a class to be the handle of these kinds. Keywords are those of `KindRules`."""

    def register(handle_type: H) -> H:
        declared = [value for base in reversed(handle_type.__mro__) for value in vars(base).values()]
        properties = {value.name: value for value in declared if isinstance(value, Property)}
        for kind in kinds:
            RULES[kind] = KindRules(handle_type, properties, **rules)
        return takes_turns()(handle_type)

    return register


def handle_of(entity: Entity) -> Any:
    """Return the user's handle on an entity. It is always the same object."""
    if entity.handle is None:
        kind = Kind.ACTOR if entity.removed else entity.kind
        entity.handle = object.__new__(RULES[kind].handle_type)
        entity.handle.entity = entity
    return entity.handle


def file_types() -> dict[str, Kind]:
    """Return the kind that each `type` in a file makes."""
    return {rules.file_type: kind for kind, rules in reversed(RULES.items()) if rules.file_type}
