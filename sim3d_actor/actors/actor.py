"""One actor, as a user holds it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self, SupportsIndex, overload

import numpy.typing as npt

from sim3d_actor.actors import building, copying, creation, saving, teleporting
from sim3d_actor.actors.group import Group
from sim3d_actor.actors.kind_rules import Handle, handle_of, handles
from sim3d_actor.actors.lookup import read_property
from sim3d_actor.actors.properties import Properties
from sim3d_actor.actors.property_types import Property
from sim3d_actor.actors.writing import write, write_one
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.mesh import MESH_ARRAYS, Mesh
from sim3d_actor.scene import tree
from sim3d_actor.scene.checkpoint import SHARE_HANDLES
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.names import check_name
from sim3d_actor.validation.arrays import read_only
from sim3d_actor.validation.paths import PathLike

MeshArgument = npt.ArrayLike | None


@handles(Kind.ACTOR | Kind.GROUND | Kind.FOREIGN)
class Actor(Properties, Handle):
    """An object in the world. It is empty until it gets a shape, a mesh or a model file.

    Every keyword is a property. Vectors are in the actor's `coordinate_system`.
    """

    __slots__ = ()

    if TYPE_CHECKING:
        parent: Property[Actor | None]

    def __init__(self, name: str | None = None, **properties: object) -> None:
        self.entity = creation.create(name=None if name is None else check_name(name))
        self.entity.handle = self
        if properties:
            write_one(self.entity, properties, is_new=True)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.entity.name!r}{' (removed)' if self.removed else ''}>"

    def __copy__(self) -> Actor:
        return self.copy()

    def __deepcopy__(self, memo: dict[object, object]) -> Actor:
        return self if SHARE_HANDLES in memo else self.copy(children=True)

    # Properties by name

    def get(self, name: str) -> Any:
        """Return a property by its name."""
        entity = self.entity
        if name in ("name", "id"):  # these two outlive the actor, for events and logs
            return getattr(entity, name)
        _, values = read_property(entity.home, entity.rows, name)
        return read_only(values[0]) if values.ndim > 1 else values.item(0)

    def set(self, **values: object) -> None:
        """Change several properties: all of them or, after an error, none."""
        write(self.entity.home, self.entity.rows, values)

    def teleport(
        self, translation: npt.ArrayLike | None = None, rotation: npt.ArrayLike | None = None
    ) -> None:
        """Jump to a pose, touching nothing on the way. This also places one of Gazebo's other models."""
        given = {"translation": translation, "rotation": rotation}
        values = {name: value for name, value in given.items() if value is not None}
        teleporting.teleport(self.entity.home, self.entity.rows, values, is_group=False)

    # The tree

    @property
    def removed(self) -> bool:
        """Whether it has been removed, or its world closed."""
        return self.entity.removed

    @property
    def children(self) -> Children:
        """In the order in which they came. A name works as an index too."""
        scene = self.entity.home
        return Children(map(handle_of, scene.at(tree.children(scene, self.entity.row, ~Kind.COLLISION))))

    @property
    def parent_world(self) -> Any:
        """The `World` that it has been added to, or None."""
        return self.entity.home.world

    def branch(self) -> Group[Actor]:
        """Return the actor and its descendants, depth first."""
        scene = self.entity.home
        rows = tree.branch(scene, self.entity.row)
        return Group(scene.at(rows[scene.table.kind[rows] != Kind.COLLISION]))

    def find_by(self, name: str, value: object, match: str = "exact") -> Group[Actor]:
        """Return those in this branch whose property matches; see `Group.find_by`."""
        return self.branch().find_by(name, value, match)

    def propagate(self, name: str, value: object) -> None:
        """Set a property to one value on the actor and all its descendants."""
        branch = self.branch()
        is_ambiguous = isinstance(value, list | tuple) and name == "user_data"
        branch.set(**{name: [value] * len(branch) if is_ambiguous else value})

    def gather(self, name: str) -> list[Any]:
        """Return a property of the actor and all its descendants, depth first."""
        values = self.branch().get(name)
        return list(values) if values.ndim > 1 else values.tolist()

    # Geometry

    def create_shape(self, kind: str, size: npt.ArrayLike = (1, 1, 1), **options: object) -> Self:
        """Replace the geometry with a shape centred on the origin. `size` is its extent along each axis."""
        self.set(shape={"type": kind, "size": size, **options})
        return self

    def create_mesh(
        self,
        vertices: npt.ArrayLike,
        normals: MeshArgument = None,
        faces: MeshArgument = None,
        texture_coordinates: MeshArgument = None,
        vertex_colors: MeshArgument = None,
    ) -> Self:
        """Replace the geometry with triangles. Given just two arrays, they are vertices and faces."""
        arrays = _mesh_arrays(vertices, normals, faces, texture_coordinates, vertex_colors)
        self.set(shape={"type": "mesh", **arrays})
        return self

    def add_mesh(
        self,
        vertices: npt.ArrayLike,
        normals: MeshArgument = None,
        faces: MeshArgument = None,
        texture_coordinates: MeshArgument = None,
        vertex_colors: MeshArgument = None,
    ) -> Self:
        """Add triangles to the geometry. `faces` counts from the first of these `vertices`."""
        try:
            addition = Mesh(**_mesh_arrays(vertices, normals, faces, texture_coordinates, vertex_colors))
        except Sim3dError as error:
            raise Sim3dError(f"actor {self.name!r}: {error}") from None
        building.add_mesh(self.entity, addition)
        return self

    # Files and copies

    def load(self, path: PathLike, scale: npt.ArrayLike | None = None) -> Self:
        """Become the model in a 3D file, or what `save` wrote. The file's parts become children."""
        building.load_into(self.entity, path, scale)
        return self

    def save(self, path: PathLike) -> None:
        """Write the actor and its descendants to a `.mat` file, or to `.yaml` with assets beside it."""
        saving.save(self.entity, path)

    def copy(self, source: Actor | None = None, children: bool = False) -> Actor:
        """Take every property of `source` but its name and parent, and if asked, copies of its descendants.

        With no `source`, return a new actor that is such a copy of this one.
        """
        if source is None:
            return handle_of(copying.new_copy(self.entity, children))
        copying.copy_into(self.entity, source.entity, children)
        return self


class Children(tuple[Actor, ...]):
    """An actor's children in the order in which they came. A name works as an index too."""

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> Actor: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Actor, ...]: ...
    def __getitem__(self, key: SupportsIndex | str | slice) -> Actor | tuple[Actor, ...]:
        if not isinstance(key, str):
            return super().__getitem__(key)
        by_name = {child.name: child for child in self}
        if key not in by_name:
            raise unknown("child", key, by_name)
        return by_name[key]

    def __contains__(self, key: object) -> bool:
        return any(key is child or key == child.name for child in self)


def _mesh_arrays(
    vertices: npt.ArrayLike, normals: MeshArgument, faces: MeshArgument, *others: MeshArgument
) -> dict[str, Any]:
    """MathWorks puts the normals second, but lets them be left out."""
    ordered = (vertices, normals, None) if faces is None else (vertices, faces, normals)
    return dict(zip(MESH_ARRAYS, (*ordered, *others), strict=True))
