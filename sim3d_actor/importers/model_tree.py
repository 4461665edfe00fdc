"""From a file's nodes, with any transforms, to actors' nodes, which have only a pose."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sim3d_actor import limits
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape, make_shape
from sim3d_actor.importers.file_tree import FileNode, FileShape, Properties
from sim3d_actor.importers.matrices import IDENTITY, affine
from sim3d_actor.spatial import single_rotation
from sim3d_actor.spatial.vectors import Vector, as_vector
from sim3d_actor.validation.numbers import frozen_numbers

_TOLERANCE = 1e-9  # within which matrices count as equal


@dataclass(eq=False)
class ModelNode:
    """One actor of a model. Every vector is in metres and ROS axes.

    Attributes:
        name: A valid name for an actor, or empty for the root.
        translation: Within its parent.
        quaternion: Within its parent, as (x, y, z, w).
        shape: In its own frame, if it has one.
        properties: Those that the file gives a value for.
        children: The actors under it.
    """

    name: str
    translation: Vector = (0.0, 0.0, 0.0)
    quaternion: single_rotation.Quaternion = single_rotation.IDENTITY
    shape: Shape | None = None
    properties: Properties = field(default_factory=dict)
    children: list[ModelNode] = field(default_factory=list)


class _Inherited(NamedTuple):
    """What an item of a file gets from the nodes above it."""

    matrix: np.ndarray  # into the frame of the nearest actor
    to_z_up: np.ndarray  # the share of `matrix` that only turns up axes to z
    overrides: Properties

    def through(self, node: FileNode) -> _Inherited:
        """Return what the children of `node` inherit. Of two overrides, the outer one wins."""
        turn = IDENTITY if node.to_z_up is None else node.to_z_up
        matrix = self.matrix @ turn @ frozen_numbers("a node's transform", node.matrix, (4, 4))
        return _Inherited(matrix, self.to_z_up @ turn, node.overrides | self.overrides)


_PlacedShape = tuple[FileShape, _Inherited]


def build_model(root: FileNode, matrix: np.ndarray) -> ModelNode:
    """Return the tree of `root` under `matrix`, with scale, shear and up axis baked into its shapes."""
    top = ModelNode("")
    shapes_by_owner = _add_named_nodes(top, root, _Inherited(matrix, IDENTITY, {}))
    baked: dict[tuple[int, bytes], Shape] = {}  # so that instances go on sharing a mesh
    for owner, placed_shapes in shapes_by_owner.items():
        for file_shape, inherited in placed_shapes:
            shape = file_shape.shape
            node = owner
            # An actor has one shape, and a built-in kind stays one only if it is centred and upright.
            fits_owner = len(placed_shapes) == 1 and (shape.kind == "mesh" or _is_stretch(inherited.matrix))
            if not fits_owner:
                name = file_shape.name or f"{owner.name or 'model'}_{shape.kind}"
                node, inherited = _add_child(owner, name, inherited)

            key = (id(shape), (inherited.matrix.round(9) + 0).tobytes())  # no negative zeros
            if key not in baked:
                baked[key] = _transformed(shape, inherited.matrix)
            node.shape = baked[key]
            properties = file_shape.properties | inherited.overrides
            node.properties |= {name: value for name, value in properties.items() if value is not None}
    return top


def merged_mesh(root: FileNode) -> Mesh:
    """Return the triangles of all shapes below `root`, each in its place."""
    meshes = []
    waiting: deque[tuple[FileNode | FileShape, _Inherited]] = deque()
    waiting.append((root, _Inherited(IDENTITY, IDENTITY, {})))
    while waiting:
        item, inherited = waiting.popleft()
        if isinstance(item, FileShape):
            meshes.append(_transformed(item.shape, inherited.matrix).mesh)
        else:
            inner = inherited.through(item)
            waiting.extend((child, inner) for child in item.children)
    return Mesh.join(meshes)


def _add_named_nodes(
    top: ModelNode, root: FileNode, inherited: _Inherited
) -> dict[ModelNode, list[_PlacedShape]]:
    """Add an actor below `top` for each node that has a name, and return the shapes that each owns."""
    shapes_by_owner: dict[ModelNode, list[_PlacedShape]] = defaultdict(list)
    waiting: deque[tuple[ModelNode, FileNode | FileShape, _Inherited]] = deque([(top, root, inherited)])
    while waiting:
        owner, item, inherited = waiting.popleft()
        if isinstance(item, FileShape):
            shapes_by_owner[owner].append((item, inherited))
            continue

        inherited = inherited.through(item)
        if item.name:
            owner, inherited = _add_child(owner, item.name, inherited)
        owner.properties |= item.properties
        center = item.properties.get("center_of_mass")
        if isinstance(center, np.ndarray):
            owner.properties["center_of_mass"] = as_vector(inherited.matrix[:3] @ np.append(center, 1))
        waiting.extend((owner, child, inherited) for child in item.children)
    return shapes_by_owner


def _add_child(parent: ModelNode, name: str, inherited: _Inherited) -> tuple[ModelNode, _Inherited]:
    """Add a node with the pose nearest to the inherited matrix, and return it with the rest of that.

    The file's own up axis is left to the rest, so that a node that is not turned has no rotation.
    """
    linear = inherited.matrix[:3, :3]
    rotation = _nearest_rotation(linear @ inherited.to_z_up[:3, :3].T)
    translation = as_vector(inherited.matrix[:3, 3])
    child = ModelNode(_actor_name(name), translation, single_rotation.from_matrix(rotation))
    parent.children.append(child)
    return child, inherited._replace(matrix=affine(rotation.T @ linear))


def _nearest_rotation(linear: np.ndarray) -> np.ndarray:
    """Return the rotation of the polar decomposition. A mirror is left to the axis that it reverses most."""
    if np.linalg.det(linear) < 0:
        signs = np.ones(3)
        signs[linear.diagonal().argmin()] = -1
        linear = linear * signs
    left, _, right = np.linalg.svd(linear)
    handedness = np.linalg.det(left @ right)  # can be -1 only if the matrix flattens
    return left * (1, 1, handedness) @ right


def _actor_name(name: str) -> str:
    """Return what is left of `name` without all that an actor's name may not have."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    single_spaced = " ".join(printable.split())
    unscoped = single_spaced.replace("::", "_").lstrip("/ ")
    return unscoped[: limits.NAME_LENGTH].strip() or "node"


def _is_stretch(matrix: np.ndarray) -> bool:
    """Return whether `matrix` only scales along the axes, without a mirror."""
    stretch = np.diag(np.abs(matrix.diagonal()))
    return bool(np.allclose(matrix, stretch, rtol=0, atol=_TOLERANCE))


def _transformed(shape: Shape, matrix: np.ndarray) -> Shape:
    """Return `shape` under `matrix`, still of its own kind if that can be."""
    if np.allclose(matrix, IDENTITY, rtol=0, atol=_TOLERANCE):
        return shape
    if shape.kind != "mesh" and _is_stretch(matrix):
        factors = matrix.diagonal()[:3]
        is_even = np.ptp(factors) < _TOLERANCE
        if shape.kind != "capsule" or is_even:  # a capsule of another size would have other ends
            return make_shape(shape.kind, factors * shape.size, **shape.options)
    return Shape.from_mesh(shape.mesh.transformed(matrix[:3, :3], matrix[:3, 3]))
