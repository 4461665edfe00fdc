"""Many actors behind the attribute names of one."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar, overload

import numpy as np
import numpy.typing as npt

from sim3d_actor.actors import teleporting
from sim3d_actor.actors.kind_rules import Handle, handle_of
from sim3d_actor.actors.lookup import EVERY_KIND, properties_of, read_property
from sim3d_actor.actors.properties import PROPERTIES, Properties, new_scene
from sim3d_actor.actors.property_types import InSystem
from sim3d_actor.actors.searching import matching
from sim3d_actor.actors.writing import write
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.turns import takes_turns
from sim3d_actor.spatial.coordinates import system_index
from sim3d_actor.validation.arrays import read_only

A = TypeVar("A", bound=Handle)
_NAMES_SHOWN = 8
_NOWHERE = new_scene()  # where an empty group is


@takes_turns("__init__", "__setattr__", "entities", "locate")
class Group(Properties, Generic[A]):
    """Actors of one world. Reading a property gives one value per member; writing takes that, or one for all.

    The properties of driving actors, such as `position` and `yaw`, work too.
    """

    __slots__ = ("_entities", "_rows", "_scene", "_version")

    def __init__(self, actors: Iterable[A | Entity]) -> None:
        self._entities = [actor if isinstance(actor, Entity) else actor.entity for actor in actors]
        self._scene = _NOWHERE
        self._rows = np.empty(0, dtype=int)
        self._version = -1

    def __len__(self) -> int:
        return len(self._entities)

    def __iter__(self) -> Iterator[A]:
        return map(handle_of, self._entities)

    @overload
    def __getitem__(self, index: int) -> A: ...
    @overload
    def __getitem__(self, index: slice) -> Group[A]: ...
    def __getitem__(self, index: int | slice) -> A | Group[A]:
        if isinstance(index, slice):
            return Group(self._entities[index])
        return handle_of(self._entities[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Group | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        names = ", ".join(entity.name for entity in self._entities[:_NAMES_SHOWN])
        return f"<Group of {len(self)}: {names}>"

    def __getattr__(self, name: str) -> np.ndarray:
        if name not in properties_of(EVERY_KIND):
            raise AttributeError(f"a group has no attribute {name!r}")
        return self.get(name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in PROPERTIES or name in properties_of(EVERY_KIND):
            self.set(**{name: value})
        else:
            object.__setattr__(self, name, value)

    def get(self, name: str) -> np.ndarray:
        """Return a property of each member, by its name."""
        _, values = read_property(*self.locate(), name)
        return read_only(values)

    def set(self, **values: object) -> None:
        """Change several properties of all members: all of them or, after an error, none."""
        write(*self.locate(), values, is_group=True)

    def set_transforms(
        self,
        translation: npt.ArrayLike | None = None,
        rotation: npt.ArrayLike | None = None,
        scale: npt.ArrayLike | None = None,
        coordinate_system: str | None = None,
    ) -> None:
        """Change poses relative to the parents, all or none, in one system or in each member's own."""
        given = {"translation": translation, "rotation": rotation, "scale": scale}
        values: dict[str, object] = {name: value for name, value in given.items() if value is not None}
        if coordinate_system is not None:
            system = system_index(coordinate_system)
            values = {name: InSystem(value, system) for name, value in values.items()}
        write(*self.locate(), values, is_group=True)

    def teleport(
        self, translation: npt.ArrayLike | None = None, rotation: npt.ArrayLike | None = None
    ) -> None:
        """Let all members jump to poses, touching nothing on the way."""
        given = {"translation": translation, "rotation": rotation}
        values = {name: value for name, value in given.items() if value is not None}
        teleporting.teleport(*self.locate(), values, is_group=True)

    def find_by(self, name: str, value: object, match: str = "exact") -> Group[A]:
        """Return the members whose property equals `value`.

        For text, `match` may also be "contains", "prefix" or "regex" (in RE2's syntax).
        """
        return Group(itertools.compress(self._entities, matching(*self.locate(), name, value, match)))

    @property
    def entities(self) -> Sequence[Entity]:
        """The engine's records of the members."""
        return self._entities

    def locate(self) -> tuple[Scene, np.ndarray]:
        """Return the members' scene, and their rows in its table."""
        if self._entities and self._version != self._scene.structure_version:
            scene = self._entities[0].home
            self._rows = scene.rows_of(self._entities)
            self._scene = scene
            self._version = scene.structure_version
        return self._scene, self._rows
