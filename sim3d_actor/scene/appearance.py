"""Properties that hold geometry and material objects."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.built_in.catalog import FLAT_KINDS
from sim3d_actor.geometry.color import parse_color
from sim3d_actor.geometry.mesh import MESH_ARRAYS, Mesh
from sim3d_actor.geometry.shape import Shape, make_shape
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.scene.fields import Number, Property, boxed
from sim3d_actor.scene.special import refuse_flat_bodies
from sim3d_actor.spatial.coordinates import AXES, Quantity

if TYPE_CHECKING:
    from sim3d_actor.scene.scene import Scene

T = TypeVar("T")


class Color(Number[np.ndarray]):
    dtype = (float, 3)
    shape = (3,)
    noun = "a name, a hex code, or red, green and blue"

    def parse(self, value: Any, count: int) -> np.ndarray:
        return super().parse(parse_color(value) if isinstance(value, str) else value, count)


class ShapeProperty(Property[Shape | None]):
    """A `Shape` is in ROS axes. A description of one is in the actor's own."""

    allowed = "a kind of shape, a mapping with type, size and options, or none"

    def parse(self, value: Any, count: int) -> tuple[Shape | None, bool]:
        if value is None or isinstance(value, Shape):
            return value, False
        if isinstance(value, str):
            return make_shape(value), True
        if not isinstance(value, Mapping) or "type" not in value:
            raise self.refusal(value)
        options = {str(key): option for key, option in value.items() if key != "type"}
        if str(value["type"]).lower() != "mesh":
            return make_shape(value["type"], **options), True
        for key in options.keys() - MESH_ARRAYS:
            raise unknown("mesh array", key, MESH_ARRAYS)
        return Shape.from_mesh(Mesh(**(dict.fromkeys(MESH_ARRAYS[:2], ()) | options))), True

    def write(self, scene: Scene, rows: np.ndarray, value: tuple[Shape | None, bool]) -> None:
        (shape, authored), table = value, scene.table
        refuse_flat_bodies(boxed([shape] * len(rows)), table["physics"][rows])
        systems = table["coordinate_system"][rows]
        for system in set(systems.tolist()):
            members = rows[systems == system]
            turned = _in_ros_axes(shape, system) if shape is not None and authored else shape
            super().write(scene, members, boxed([turned]))
            table["local_bounds"][members] = 0 if turned is None else turned.bounds
        table["has_shape"][rows], table["shape_authored"][rows] = shape is not None, authored
        table["mesh_draft"][rows] = None


def _in_ros_axes(shape: Shape, system: int) -> Shape:
    if system == 0 or np.trace(AXES[system]) == 3 or shape.kind in FLAT_KINDS:  # those always lie level
        return shape
    if shape.kind == "mesh":
        return Shape.from_mesh(shape.mesh.transformed(AXES[system]))
    return make_shape(shape.kind, Quantity.EXTENT.to_ros(np.array(shape.size), system), **shape.options)


def own_mesh(scene: Scene, row: int) -> Mesh | None:
    """Return an actor's mesh in its own axes."""
    if (shape := scene.table["shape"][row]) is None:
        return None
    axes = AXES[scene.table["coordinate_system"][row]]
    return shape.mesh if np.trace(axes) == 3 else shape.mesh.transformed(axes.T)


class MeshArray(Property[np.ndarray | None]):
    """One array of the shape's mesh. An empty actor gets a mesh once it has vertices and faces."""

    dtype = None

    def __init__(self, allowed: str, doc: str, shape: ShapeProperty, unit: str = "") -> None:
        super().__init__(None, doc, unit=unit, change=shape.change)
        self.allowed, self.shape = allowed, shape

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        meshes = [own_mesh(scene, row) for row in rows]
        drafts = [draft or {} for draft in scene.table["mesh_draft"][rows]]
        return boxed([getattr(m, self.name, d.get(self.name)) for m, d in zip(meshes, drafts, strict=True)])

    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        for row in rows:
            if (mesh := own_mesh(scene, row)) is not None:
                mesh = mesh.replace(**{self.name: value})
            else:
                draft = (scene.table["mesh_draft"][row] or {}) | {self.name: value}
                if not draft.keys() >= {"vertices", "faces"}:
                    scene.table["mesh_draft"][row] = draft
                    continue
                mesh = Mesh(**draft)
            self.shape.write(scene, np.array([row]), (Shape.from_mesh(mesh), True))


def to_texture(value: Any) -> Texture | None:
    if value is None or isinstance(value, Texture):
        return value
    if not isinstance(value, str | os.PathLike):
        raise Sim3dError(f"must be the path of an image, not {type(value).__name__}")
    return Texture.read(value) if value else None


class Settings(Property[T]):
    """A frozen dataclass. A mapping changes just the fields that it names, as does `actor.x.field = 1`."""

    def __init__(self, default: T, doc: str, **options: Any) -> None:
        super().__init__(default, doc, **options)
        self._names = [field.name for field in dataclasses.fields(default)]  # type: ignore[arg-type]
        self.allowed = f"a mapping with any of {', '.join(self._names)}"

    def __get__(self, handle: Any, owner: type) -> Any:
        value = super().__get__(handle, owner)
        return _Bound(handle, self.name) if dataclasses.is_dataclass(value) else value

    def parse(self, value: Any, count: int) -> Mapping[str, Any]:
        if isinstance(value, type(self.default) | _Bound):
            return {name: getattr(value, name) for name in self._names}
        if not isinstance(value, Mapping):
            raise self.refusal(value)
        for key in value.keys() - self._names:
            raise unknown("setting", key, self._names)
        return value

    def write(self, scene: Scene, rows: np.ndarray, value: Mapping[str, Any]) -> None:
        super().write(
            scene, rows, boxed([dataclasses.replace(old, **value) for old in self.read(scene, rows)])
        )


class _Bound:
    """One actor's settings, as they are now."""

    def __init__(self, actor: Any, name: str) -> None:
        vars(self).update(_actor=actor, _name=name)

    @property
    def value(self) -> Any:
        return self._actor._get(getattr(type(self._actor), self._name))

    def __getattr__(self, field: str) -> Any:
        return getattr(self.value, field)

    def __setattr__(self, field: str, value: Any) -> None:
        setattr(self._actor, self._name, {field: value})

    def __eq__(self, other: object) -> bool:
        return bool(self.value == getattr(other, "value", other))

    def __repr__(self) -> str:
        return repr(self.value)
