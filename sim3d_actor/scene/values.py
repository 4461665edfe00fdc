"""Properties as the plain values of scene files, in both directions."""

import dataclasses
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from types import MemberDescriptorType
from typing import Any

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats import user_data
from sim3d_actor.formats.keys import fold, match_key
from sim3d_actor.formats.mesh_arrays import mesh_shape, read_arrays
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.built_in.catalog import FLAT_KINDS, option_names
from sim3d_actor.geometry.mesh import MESH_ARRAYS, Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Flag, Property
from sim3d_actor.scene.properties import PROPERTIES, state_properties
from sim3d_actor.spatial.coordinates import Quantity, system_index

CALLBACKS = tuple(name for name in PROPERTIES if name.startswith("on_"))
STATE = tuple(field.name for field in state_properties() if field.name not in CALLBACKS)


def extra_attributes(kind: type) -> dict[str, bool]:
    """Return the attributes that a subclass of `Actor` adds, each with whether it can be written."""
    return _added_by(kind)


@cache
def _added_by(kind: type) -> dict[str, bool]:
    found = {name: getattr(kind, name) for name in dir(kind) if name[0] != "_" and not hasattr(Actor, name)}
    return {
        name: bool(getattr(attribute, "fset", True))
        for name, attribute in found.items()
        if hasattr(attribute, "__set__") and not isinstance(attribute, MemberDescriptorType)
    }


def describe(actor: Actor, names: Iterable[str] | None = None) -> dict[str, Any]:
    """Return properties as JSON's values: those in `names`, or else all that define the actor."""
    valid = [name for name in PROPERTIES if name not in CALLBACKS] + list(extra_attributes(type(actor)))
    wanted = [match_key(name, valid, "property") for name in names or ()] or [*STATE, "parent"]
    return {name: _described(actor, name) for name in wanted}


def _described(actor: Actor, name: str) -> Any:
    value = actor._get(PROPERTIES[name]) if name in PROPERTIES else getattr(actor, name)
    if name == "user_data":
        try:
            return user_data.encode(value)
        except Sim3dError as error:  # it must not keep a caller from the other properties
            return {user_data.TYPE: "error", "text": str(error)}
    if isinstance(value, Shape) and value.kind != "mesh":
        size = Quantity.EXTENT.from_ros(np.array(value.size), system_index(actor.coordinate_system))
        value = {
            "type": value.kind,
            "size": value.size[:2] if value.kind in FLAT_KINDS else size,
            **value.options,
        }
    return _plain(value)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return float(value) if np.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Shape | Mesh):
        mesh = value.mesh if isinstance(value, Shape) else value
        counts = {"vertex_count": len(mesh.vertices), "face_count": len(mesh.faces)}
        return {"type": "mesh", **counts, "digest": mesh.digest}
    if dataclasses.is_dataclass(value):
        return _plain({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    return getattr(value, "name", None) or str(value)


class ValueReader:
    """Turns what a scene file says into what a property takes. It reads each asset once."""

    def __init__(self) -> None:
        self._textures: dict[Path, Texture] = {}
        self._meshes: dict[Path, Shape] = {}

    def read(self, entry: Section, key: str, actor: Actor) -> Any:
        value, field = entry[key], PROPERTIES.get(key)
        if key in CALLBACKS:
            raise Sim3dError(f"{key} is a function, so only Python can set it")
        if key == "user_data":
            return user_data.decode(value, lambda name: read_arrays(entry.folder / name)["data"])
        if isinstance(field, Flag):
            return entry.flag(key)
        if value is None:
            if key.endswith("color"):
                raise Sim3dError(f"{key} has no value; a hex code needs quotes, since '#' starts a comment")
            return None
        if key == "texture" and value != "" and not isinstance(value, Texture):
            return self._texture(entry, actor.texture)
        if isinstance(value, Mapping) and field:
            return self._mapping(entry.section(key), field, actor)
        return value

    def _texture(self, entry: Section, current: Texture | None) -> Texture:
        if current and current.name == entry["texture"] and not Path(current.name).is_file():
            return current  # as `describe` gave it, from inside a model file or from a file that has gone
        if (path := entry.path("texture")) not in self._textures:
            self._textures[path] = Texture.read(path)
        return self._textures[path]

    def _mapping(self, section: Section, field: Property[Any], actor: Actor) -> Any:
        if dataclasses.is_dataclass(field.default):
            return section.matched([setting.name for setting in dataclasses.fields(field.default)], "setting")
        if field.name != "shape":
            return section
        kind = next((section[key] for key in section if fold(key) == "type"), None)
        if not isinstance(kind, str):
            raise Sim3dError("shape needs a type, as in {type: box, size: [1, 2, 3]}")
        if kind.lower() != "mesh":
            options = section.matched(("type", "size", *option_names(kind.lower())), f"{kind} option")
            return {**options, "text": options.text("text")} if "text" in options else options
        mesh = section.matched(("type", *MESH_ARRAYS, "arrays", "vertex_count", "face_count", "digest"))
        if "digest" in mesh:
            if actor.shape is None or actor.shape.mesh.digest != mesh["digest"]:
                raise Sim3dError("shape is only the summary of a mesh; give vertices and faces")
            return actor.shape
        if "arrays" not in mesh:
            return mesh
        if (path := mesh.matched(("type", "arrays")).path("arrays")) not in self._meshes:
            self._meshes[path] = mesh_shape(Section(str(path)).beside(read_arrays(path)))
        return self._meshes[path]
