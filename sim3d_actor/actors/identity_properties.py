"""The properties that say who an actor is and where in the tree."""

from typing import Any

import numpy as np

from sim3d_actor.actors.file_assets import AssetReader, AssetWriter, MeshSummaries
from sim3d_actor.actors.kind_rules import Handle, handle_of
from sim3d_actor.actors.property_types import Choice, Object, boxed, each, is_per_member
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats import user_data
from sim3d_actor.formats.mesh_arrays import read_arrays
from sim3d_actor.formats.section import Section
from sim3d_actor.scene import names
from sim3d_actor.scene.checkpoint import copy_user_data
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.validation.refusals import refusal


class Name(Object[str]):
    """The actor's name, which the scene keeps unique."""

    dtype = None
    allowed = names.RULE

    def convert(self, value: object) -> str:
        """Check the characters and the length."""
        return names.check_name(value)

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Rename, with a suffix where the name is taken."""
        for entity, name in zip(scene.at(rows), parsed, strict=True):
            scene.rename(entity, name)
        scene.table.is_named[rows] = True

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> str | None:
        """Return it as it was typed, so that `007` is not 7."""
        return None if entry[self.name] is None else entry.text(self.name)


class Parent(Object[Any]):
    """The actor's parent. It may move the actor to another scene, so `writing.write` does the writing."""

    dtype = None
    is_state = False
    allowed = "an actor, an actor's name, or none"

    def convert(self, value: object) -> Entity | str | None:
        """Return an entity, a name that is yet to be looked up, or None."""
        if isinstance(value, Handle):
            return value.entity
        if not (value is None or isinstance(value, str | Entity)):
            raise Sim3dError(refusal(self.name, self.allowed, value))
        return value or None

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return handles, with None for a root."""
        parents = scene.table.parent[rows].tolist()
        return boxed([None if row < 0 else handle_of(scene.in_row(row)) for row in parents])

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> str | None:
        """Return the name as it was typed."""
        return parent_name(entry)


class CoordinateSystem(Choice):
    """The system in which the actor's vectors are read and written."""

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Store it. A world then no longer gives the actor its own."""
        super().write(scene, rows, parsed)
        scene.table.has_own_system[rows] = True
        scene.has_other_systems |= bool(parsed.any())


class UserData(Object[Any]):
    """Whatever the user wants to keep with an actor."""

    allowed = "anything"

    def parse(self, value: object, count: int | None) -> np.ndarray:
        """Give each member of a group a copy of its own, unless there is a value for each."""
        if count is None or is_per_member(value, count):
            return boxed(each(value, count, self.convert))
        return boxed([copy_user_data(value) for _ in range(count)])

    def for_copy(self, entity: Entity) -> object:
        """Return a deep copy."""
        return copy_user_data(self.read_one(entity))

    def to_file(self, entity: Entity, assets: AssetWriter) -> object:
        """Encode it. For a mere look, what cannot be encoded must not hide the other properties."""
        try:
            return user_data.encode(self.read_one(entity), assets.array)
        except Sim3dError as error:
            if not isinstance(assets, MeshSummaries):
                raise
            return {user_data.TYPE: "error", "text": str(error)}

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Decode it."""
        return user_data.decode(entry[self.name], lambda path: read_arrays(entry.folder / path)["data"])


def parent_name(entry: Section) -> str | None:
    """Return the name of the parent that an entry asks for, if any."""
    if entry.get("parent") is None:
        return None
    return entry.text("parent") or None
