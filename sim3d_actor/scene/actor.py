"""One actor: a handle on a row of a scene."""

from __future__ import annotations

import copy
import itertools
import os
from typing import Any, Self

import numpy as np

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.mesh import MESH_ARRAYS, Mesh
from sim3d_actor.scene.appearance import own_mesh
from sim3d_actor.scene.fields import Property
from sim3d_actor.scene.group import Group
from sim3d_actor.scene.properties import Properties, find_property, state_properties
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.table import FOREIGN_COLLISION
from sim3d_actor.validation.arrays import read_only

_ids = itertools.count(1)


class Actor(Properties):
    """An object in the world. It is empty until it gets a shape, a mesh or a model file.

    Every keyword is a property. Vectors are in the actor's `coordinate_system`.
    """

    # Without a __dict__, a misspelt property is an error.
    __slots__ = ("__weakref__", "_id", "_name", "_row", "_rows", "_scene")
    _scene: Scene | None

    def __init__(self, name: str | None = None, **properties: Any) -> None:
        self._id = next(_ids)
        Scene().create(self, f"actor{self._id}")
        self._assign_all(properties if name is None else {"name": name, **properties})

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name!r}{' (removed)' if self.removed else ''}>"

    @property
    def removed(self) -> bool:
        return self._scene is None

    @property
    def children(self) -> Children:
        scene, _ = self._locate()
        rows = np.array(scene.table["child_rows"][self._row], dtype=int)
        return Children(scene.at(rows[scene.table["foreign"][rows] != FOREIGN_COLLISION]))

    @property
    def parent_world(self) -> Any:
        """The `World` that it has been added to, or None."""
        return self._locate()[0].world

    def branch(self) -> Group:
        """Return the actor and its descendants, depth first."""
        scene, _ = self._locate()
        rows = scene.branch(self._row)
        return Group(scene.at(rows[scene.table["foreign"][rows] != FOREIGN_COLLISION]))

    def create_shape(self, kind: str, size: Any = (1, 1, 1), **options: Any) -> Self:
        """Replace the geometry with a shape centred on the origin. `size` is its extent along each axis."""
        self.shape = {"type": kind, "size": size, **options}
        return self

    def create_mesh(
        self,
        vertices: Any,
        normals: Any = None,
        faces: Any = None,
        texture_coordinates: Any = None,
        vertex_colors: Any = None,
    ) -> Self:
        """Replace the geometry with triangles. Given just two arrays, they are vertices and faces."""
        self.shape = _mesh_description(vertices, normals, faces, texture_coordinates, vertex_colors)
        return self

    def add_mesh(
        self,
        vertices: Any,
        normals: Any = None,
        faces: Any = None,
        texture_coordinates: Any = None,
        vertex_colors: Any = None,
    ) -> Self:
        """Add triangles to the geometry. `faces` counts from the first of these `vertices`."""
        addition = Actor(self._name).create_mesh(vertices, normals, faces, texture_coordinates, vertex_colors)
        meshes = [own_mesh(actor._locate()[0], actor._row) for actor in (self, addition)]
        joined = Mesh.join([mesh for mesh in meshes if mesh is not None])
        self.shape = {"type": "mesh", **joined.arrays}
        return self

    def load(self, path: str | os.PathLike[str], scale: Any = None) -> Self:
        """Become the model in a 3D file, or what `save` wrote. The file's parts become children."""
        from sim3d_actor.scene.loading import load_into

        load_into(self, path, scale)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the actor and its descendants to a `.mat` file, or to `.yaml` with assets beside it."""
        from sim3d_actor.scene.saving import save

        save(self, path)

    def copy(self, source: Actor | None = None, children: bool = False) -> Actor:
        """Take every property of `source` but its name and parent, and if asked, copies of its descendants.

        With no `source`, return a new actor that is such a copy of this one.
        """
        if source is None:
            return Actor(self._name).copy(self, children)
        originals = list(source.branch()) if children else [source]
        clones = {original: _clone(original) for original in originals}
        for original in originals[1:]:
            clones[original].parent = clones[original.parent]
        model, (scene, _) = clones[source], self._locate()
        with scene.transaction():
            self.set(physics=False, shape=None)
            self._assign_all(_state(model))
            for child in model.children:
                scene.add(child, self)
        return self

    def find_by(self, name: str, value: Any, match: str = "exact") -> Group:
        """Return those in this branch whose property matches; see `Group.find_by`."""
        return self.branch().find_by(name, value, match)

    def propagate(self, name: str, value: Any) -> None:
        """Set a property on the actor and all its descendants."""
        self.branch().set(**{name: value})

    def gather(self, name: str) -> list[Any]:
        """Return a property of the actor and all its descendants, depth first."""
        return [getattr(actor, find_property(name).name) for actor in self.branch()]

    def _never_meets(self, other: Actor) -> bool:
        """Whether touching `other` is no event, while physics moves neither."""
        return False

    def _bind(self, scene: Scene, row: int, name: str) -> None:
        self._scene, self._row, self._rows, self._name = scene, row, np.array([row]), name

    def _locate(self) -> tuple[Scene, np.ndarray]:
        if self._scene is None:
            raise Sim3dError(f"actor {self._name!r} was removed, or its world was closed")
        return self._scene, self._rows

    def _get(self, field: Property[Any]) -> Any:
        if field is Properties.name:  # these two outlive the actor, for events and logs
            return self._name
        if field is Properties.id:
            return self._id
        values = field.read(*self._locate())
        return read_only(values[0]) if values.ndim > 1 else values.item(0)


class Children(tuple[Actor, ...]):
    """An actor's children in the order in which they came. A name works as an index too."""

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        by_name = {child.name: child for child in self}
        if key not in by_name:
            raise unknown("child", key, by_name)
        return by_name[key]

    def __contains__(self, key: object) -> bool:
        return any(key is child or key == child.name for child in self)


def _mesh_description(vertices: Any, normals: Any, faces: Any, *others: Any) -> dict[str, Any]:
    if faces is None:
        normals, faces = None, normals
    return {"type": "mesh", **dict(zip(MESH_ARRAYS, (vertices, faces, normals, *others), strict=True))}


def _state(actor: Actor) -> dict[str, Any]:
    return {field.name: getattr(actor, field.name) for field in state_properties() if field.name != "name"}


def _clone(actor: Actor) -> Actor:
    # Shapes and textures cannot change, so they are shared. So are actors that user data points to.
    shared = {id(other): other for other in actor._locate()[0].by_name.values()} if actor.user_data else {}
    state = _state(actor) | {"user_data": copy.deepcopy(actor.user_data, shared)}
    return Actor(actor.name.replace("::", "."), **state)
