"""Finding the declaration that a property's name stands for."""

from functools import lru_cache
from typing import Any

import numpy as np

from sim3d_actor.actors.kind_rules import RULES
from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.actors.property_types import Property
from sim3d_actor.formats.keys import match_key
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Scene

EVERY_KIND = sum(Kind)
ORDINARY = int(Kind.ACTOR)
_SPECIAL_KINDS = int(~(Kind.ACTOR | Kind.GROUND))


def kinds_among(scene: Scene, rows: np.ndarray) -> int:
    """Return the union of the rows' kinds. The ground may count as the ordinary actor that it is like."""
    if len(rows) == 1:
        return scene.table.kind.item(rows.item())
    if len(rows) and not scene.kinds & _SPECIAL_KINDS:
        return ORDINARY
    return int(np.bitwise_or.reduce(scene.table.kind[rows]))


@lru_cache(maxsize=256)
def properties_of(kinds: int) -> dict[str, Property[Any]]:
    """Return the properties that any of these kinds has, by name."""
    found = dict(PROPERTIES)
    for kind in Kind(kinds):
        found |= RULES[kind].properties
    return found


def find_property(name: str, kinds: int) -> Property[Any]:
    """Return the property that `name` spells, as in `class_id` or `ClassID`, for any of these kinds."""
    if name in PROPERTIES:
        return PROPERTIES[name]
    known = properties_of(kinds)
    return known.get(name) or known[match_key(name, known, "property")]


def read_property(scene: Scene, rows: np.ndarray, name: str) -> tuple[Property[Any], np.ndarray]:
    """Return a property with its value for each row. Rows of a kind that has no such value give None."""
    if name in PROPERTIES:
        field = PROPERTIES[name]
    else:
        kinds = kinds_among(scene, rows)
        field = find_property(name, kinds if name in properties_of(kinds) else EVERY_KIND)
    return field, field.read(scene, rows)
