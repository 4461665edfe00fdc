"""Many actors behind the attribute names of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.scene.fields import Choice, Number, Property
from sim3d_actor.scene.properties import Properties, find_property
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial.coordinates import system_index
from sim3d_actor.validation.arrays import read_only

if TYPE_CHECKING:
    from sim3d_actor.scene.actor import Actor

_TEXT_MATCHES = ("contains", "prefix", "regex")


class Group(Properties):
    """Reading a property gives one value per member. Writing takes one per member, or one for all."""

    __slots__ = ("_actors", "_rows", "_scene", "_version")

    def __init__(self, actors: Iterable[Actor]) -> None:
        self._actors = tuple(actors)
        self._scene, self._rows, self._version = Scene(), np.empty(0, dtype=int), -1

    def __len__(self) -> int:
        return len(self._actors)

    def __iter__(self) -> Iterator[Actor]:
        return iter(self._actors)

    def __getitem__(self, index: Any) -> Any:
        return Group(self._actors[index]) if isinstance(index, slice) else self._actors[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Group | list | tuple) and self._actors == tuple(other)

    def __repr__(self) -> str:
        return f"<Group of {len(self)}: {', '.join(actor.name for actor in self._actors[:8])}>"

    def find_by(self, name: str, value: Any, match: str = "exact") -> Group:
        """Return the members whose property equals `value`.

        For text, `match` may also be "contains", "prefix" or "regex" (in RE2's syntax).
        """
        field, match = find_property(name), str(match).lower()
        values = field.read(*self._locate())
        if match in _TEXT_MATCHES:
            search = _searcher(str(value), match)
            found = [bool(search(str(getattr(item, "name", item)))) for item in values]
        elif match != "exact":
            raise unknown("match", match, ["exact", *_TEXT_MATCHES])
        elif isinstance(field, Number):
            try:
                wanted = field.parse(value, 1)
            except Sim3dError as error:
                raise Sim3dError(f"{name} {error}") from None
            found = [np.allclose(item, wanted, rtol=1e-12, atol=1e-12) for item in values]
        elif isinstance(field, Choice):
            found = [item.lower() == str(value).lower() for item in values]
        else:
            found = [_equals(item, value) for item in values]
        return Group(actor for actor, matches in zip(self._actors, found, strict=True) if matches)

    def set_transforms(
        self,
        translation: Any = None,
        rotation: Any = None,
        scale: Any = None,
        coordinate_system: str | None = None,
    ) -> None:
        """Change poses relative to the parents, all or none, in one system or in each member's own."""
        system = None if coordinate_system is None else system_index(coordinate_system)
        fields = {Properties.scale: scale, Properties.translation: translation, Properties.rotation: rotation}
        given = [(field, value) for field, value in fields.items() if value is not None]
        scene, rows = self._locate()
        self._refuse_foreign()
        # Copying rows takes time, so it is kept for the one failure that parsing cannot foresee.
        with scene.edit(rows) if np.count_nonzero(scene.table["mobility"][rows]) else nullcontext():
            parsed = [
                (field, self._explained(field, field.parse, value, len(rows))) for field, value in given
            ]
            for field, value in parsed:
                self._explained(field, field.write, scene, rows, value, system)

    def _locate(self) -> tuple[Scene, np.ndarray]:
        if self._actors and self._version != self._scene.structure_version:
            scene = self._actors[0]._locate()[0]
            self._scene, self._rows, self._version = (
                scene,
                scene.rows_of(self._actors),
                scene.structure_version,
            )
        return self._scene, self._rows

    def _get(self, field: Property[Any]) -> Any:
        return read_only(field.read(*self._locate()))


def _searcher(pattern: str, match: str) -> Callable[[str], object]:
    if match != "regex":
        return lambda text: text.startswith(pattern) if match == "prefix" else pattern in text
    import re2  # unlike `re`, it cannot be given a pattern that takes for ever

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern.encode(errors="replace"), options)
    except re2.error:
        raise Sim3dError(f"{pattern[:80]!r} is no regular expression in RE2's syntax") from None
    return lambda text: compiled.search(text.encode(errors="replace"))


def _equals(item: Any, value: Any) -> bool:
    """Let a name stand for a parent or a texture, and a kind for a shape."""
    if isinstance(value, str):
        return value in (getattr(item, "name", None), getattr(item, "kind", None)) or str(item) == value
    return np.array_equal(item, value) if isinstance(item, np.ndarray) else bool(item == value)
