"""The actor's shape, as a whole and array by array."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.actors.file_assets import AssetReader, AssetWriter
from sim3d_actor.actors.physics_properties import refuse_flat_bodies
from sim3d_actor.actors.plain_values import as_plain
from sim3d_actor.actors.property_types import Object, Property, boxed, next_axes_bit, note_axes
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.formats.keys import fold
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.built_in.catalog import FLAT_KINDS, option_names
from sim3d_actor.geometry.mesh import MESH_ARRAYS, Mesh
from sim3d_actor.geometry.shape import Shape, make_shape
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.spatial.coordinates import AXES, Quantity
from sim3d_actor.validation.refusals import refusal


class GivenShape(NamedTuple):
    """A shape, and whether it is still in the actor's own axes."""

    shape: Shape | None
    is_in_own_axes: bool


class ShapeProperty(Object[Shape | None]):
    """A `Shape` is in ROS axes. A description of one is in the actor's own."""

    allowed = "a kind of shape, a mapping with type, size and options, or none"

    def __init__(self, doc: str, **options: Any) -> None:
        super().__init__(None, doc, **options)
        self.axes_bit = next_axes_bit()

    def convert(self, value: object) -> GivenShape:
        """Build the shape that a word or a mapping describes."""
        if value is None or isinstance(value, Shape):
            return GivenShape(value, False)
        if not (isinstance(value, str) or (isinstance(value, Mapping) and "type" in value)):
            raise Sim3dError(refusal(self.name, self.allowed, value))
        try:
            return GivenShape(_described_shape({"type": value} if isinstance(value, str) else value), True)
        except Sim3dError as error:
            raise Sim3dError(f"{self.name}: {error}") from None

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        """Store each shape in ROS axes, with its bounds."""
        table = scene.table
        has_physics = table.physics[rows]
        if np.count_nonzero(has_physics):
            refuse_flat_bodies(self.name, boxed([given.shape for given in parsed]), has_physics)
        if len(rows) == 1:
            self._store(scene, rows, parsed[0], table.coordinate_system.item(rows.item()))
            return
        alike: dict[tuple[GivenShape, int], list[int]] = {}
        for row, given, system in zip(
            rows.tolist(), parsed, table.coordinate_system[rows].tolist(), strict=True
        ):
            alike.setdefault((given, system), []).append(row)
        for (given, system), members in alike.items():
            self._store(scene, np.array(members), given, system)

    def to_file(self, entity: Entity, assets: AssetWriter) -> object:
        """Return the kind, size and options of a built-in shape, or what stands for a mesh."""
        shape = self.read_one(entity)
        if shape is None:
            return None
        if shape.kind == "mesh":
            return assets.mesh(shape.mesh)
        size = Quantity.EXTENT.from_ros(np.array(shape.size), entity.home.table.coordinate_system[entity.row])
        is_flat = shape.kind in FLAT_KINDS
        return as_plain({"type": shape.kind, "size": shape.size[:2] if is_flat else size, **shape.options})

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Check the keys of a mapping, and read the mesh that it may refer to."""
        if not isinstance(entry[self.name], Mapping):
            return entry[self.name]
        section = entry.section(self.name)
        kind = next((section[key] for key in section if fold(key) == "type"), None)
        if not isinstance(kind, str):
            raise Sim3dError("shape needs a type, as in {type: box, size: [1, 2, 3]}")
        if kind.lower() == "mesh":
            return assets.mesh(section, self.read_one(entity))
        options = section.matched(("type", "size", *option_names(kind.lower())), f"{kind} option")
        return {**options, "text": options.text("text")} if "text" in options else options

    def _store(self, scene: Scene, rows: np.ndarray, given: GivenShape, system: int) -> None:
        table = scene.table
        shape = given.shape
        if shape is not None and given.is_in_own_axes:
            shape = _in_ros_axes(shape, system)
        Property.write(self, scene, rows, boxed([shape]))
        for row in rows.tolist():
            record = table.records[row]
            record["local_bounds"] = 0 if shape is None else shape.bounds
            record["has_shape"] = shape is not None
            record["mesh_draft"] = None
        scene.sizes_version += 1
        if not scene.is_in_gazebo:
            note_axes(scene, rows, self.axes_bit, given.is_in_own_axes)


class MeshArray(Property[np.ndarray | None]):
    """One array of the shape's mesh. An empty actor gets a mesh once it has vertices and faces."""

    dtype = None
    is_state = False

    def __init__(self, allowed: str, doc: str, shape: ShapeProperty, unit: str = "") -> None:
        super().__init__(None, doc, unit=unit, change=shape.change)
        self.allowed = allowed
        self.joint = _whole_mesh
        self._shape = shape

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return each actor's array in its own axes, or None."""
        arrays = []
        for row in rows.tolist():
            mesh = own_mesh(scene, row)
            draft = scene.table.mesh_draft[row] or {}
            arrays.append(draft.get(self.name) if mesh is None else getattr(mesh, self.name))
        return boxed(arrays)

    def write(self, scene: Scene, rows: np.ndarray, parsed: object) -> None:
        """Replace this array in each actor's mesh."""
        for row in rows.tolist():
            try:
                mesh = self._changed_mesh(scene, row, parsed)
            except Sim3dError as error:
                raise Sim3dError(f"{self.name}: {error}") from None
            if mesh is not None:
                self._shape.write(scene, np.array([row]), boxed([GivenShape(Shape.from_mesh(mesh), True)]))

    def _changed_mesh(self, scene: Scene, row: int, array: Any) -> Mesh | None:
        """Return None if there is no whole mesh yet. The array then waits in the draft."""
        mesh = own_mesh(scene, row)
        if mesh is not None:
            return mesh.replace(**{self.name: array})
        draft = (scene.table.mesh_draft[row] or {}) | {self.name: array}
        draft = {name: given for name, given in draft.items() if given is not None}
        if draft.keys() >= {"vertices", "faces"}:
            return Mesh(**draft)
        scene.table.mesh_draft[row] = draft
        return None


def own_mesh(scene: Scene, row: int) -> Mesh | None:
    """Return an actor's mesh in its own axes."""
    shape = scene.table.shape[row]
    if shape is None:
        return None
    axes = AXES[scene.table.coordinate_system[row]]
    return shape.mesh if _is_identity(axes) else shape.mesh.transformed(axes.T)


def _whole_mesh(scene: Scene, rows: np.ndarray, values: Mapping[str, Any]) -> dict[Any, object]:
    """Vertices and faces that come together make a new mesh. One by one, they may not fit the old one."""
    if values.get("vertices") is not None and "faces" in values:
        return {"shape": {"type": "mesh", **values}}
    return dict(values)


def _described_shape(description: Mapping[Any, Any]) -> Shape:
    options = {str(key): option for key, option in description.items() if key != "type"}
    if str(description["type"]).lower() != "mesh":
        return make_shape(description["type"], **options)
    for key in options.keys() - set(MESH_ARRAYS):
        raise unknown("mesh array", key, MESH_ARRAYS)
    return Shape.from_mesh(Mesh(**{"vertices": (), "faces": (), **options}))


def _in_ros_axes(shape: Shape, system: int) -> Shape:
    if system == 0 or _is_identity(AXES[system]) or shape.kind in FLAT_KINDS:  # those always lie level
        return shape
    if shape.kind == "mesh":
        return Shape.from_mesh(shape.mesh.transformed(AXES[system]))
    return make_shape(shape.kind, Quantity.EXTENT.to_ros(np.array(shape.size), system), **shape.options)


def _is_identity(axes: np.ndarray) -> bool:
    return bool(np.trace(axes) == 3)
