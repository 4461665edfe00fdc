"""The properties of an actor's material that are more than a number or a flag."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sim3d_actor.actors.file_assets import AssetReader, AssetWriter
from sim3d_actor.actors.property_types import Holder, Number, Object, boxed, each, is_per_member
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.color import parse_color
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.table import VECTOR
from sim3d_actor.validation.refusals import refusal

T = TypeVar("T")


class Color(Number[np.ndarray]):
    """Red, green and blue."""

    dtype: Any = VECTOR
    shape = (3,)
    noun = "a name, a hex code, or red, green and blue"

    def parse(self, value: Any, count: int | None) -> np.ndarray:
        """Take names and hex codes too, also one for each member."""
        if isinstance(value, str):
            value = parse_color(value)
        elif is_per_member(value, count) and any(isinstance(item, str) for item in value):
            value = each(value, count, parse_color)
        return super().parse(value, count)

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Explain the usual reason for an empty value."""
        if entry[self.name] is None:
            raise Sim3dError(f"{self.name} has no value; a hex code needs quotes, since '#' starts a comment")
        return entry[self.name]


class TextureProperty(Object[Texture | None]):
    """An image, which is read as soon as it is named."""

    allowed = "a PNG, JPEG or BMP file"

    def convert(self, value: object) -> Texture | None:
        """Read the file. An empty path clears the texture."""
        if value is None or isinstance(value, Texture):
            return value
        if not isinstance(value, str | os.PathLike):
            raise Sim3dError(f"{self.name} must be the path of an image, not {type(value).__name__}")
        try:
            return Texture.read(value) if value else None
        except Sim3dError as error:
            raise Sim3dError(f"{self.name}: {error}") from None

    def to_file(self, entity: Entity, assets: AssetWriter) -> object:
        """Return what stands for the image."""
        texture = self.read_one(entity)
        return texture and assets.texture(texture)

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Read a path that starts from the file's folder."""
        value = entry[self.name]
        if value is None or value == "" or isinstance(value, Texture):
            return value
        current = self.read_one(entity)
        if current and current.name == value and not Path(current.name).is_file():
            return current  # as it was described, from inside a model file or from a file that has gone
        return assets.texture(entry.path(self.name))


class Settings(Object[T]):
    """A frozen dataclass. A mapping changes just the fields that it names, as does `actor.x.field = 1`."""

    def __init__(self, default: Any, doc: str, **options: Any) -> None:
        super().__init__(default, doc, **options)
        self._fields = [field.name for field in dataclasses.fields(default)]
        self.allowed = f"a mapping with any of {', '.join(self._fields)}"

    if not TYPE_CHECKING:  # to a user, the live view is the dataclass

        def __get__(self, holder: Any, owner: type) -> Any:
            value = super().__get__(holder, owner)
            return LiveSettings(holder, self.name) if dataclasses.is_dataclass(value) else value

    def convert(self, value: object) -> Mapping[str, Any]:
        """Return the fields to change."""
        if isinstance(value, type(self.default) | LiveSettings):
            return {name: getattr(value, name) for name in self._fields}
        if not isinstance(value, Mapping):
            raise Sim3dError(refusal(self.name, self.allowed, value))
        for key in value.keys() - set(self._fields):
            raise unknown(f"{self.name} setting", key, self._fields)
        return value

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Change those fields in each actor's settings."""
        pairs = zip(self.read(scene, rows), parsed, strict=True)
        try:
            changed = [dataclasses.replace(old, **fields) for old, fields in pairs]
        except Sim3dError as error:
            raise Sim3dError(f"{self.name}: {error}") from None
        super().write(scene, rows, boxed(changed))

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Take the fields in any spelling."""
        if not isinstance(entry[self.name], Mapping):
            return entry[self.name]
        return entry.section(self.name).matched(self._fields, "setting")


class LiveSettings:
    """One actor's settings as they are now. Assigning to a field changes the actor."""

    def __init__(self, actor: Holder, name: str) -> None:
        vars(self).update(_actor=actor, _name=name)

    @property
    def value(self) -> Any:
        """The frozen dataclass."""
        return self._actor.get(self._name)

    def __getattr__(self, field: str) -> Any:
        return getattr(self.value, field)

    def __setattr__(self, field: str, value: object) -> None:
        self._actor.set(**{self._name: {field: value}})

    def __eq__(self, other: object) -> bool:
        return bool(self.value == getattr(other, "value", other))

    def __repr__(self) -> str:
        return repr(self.value)
