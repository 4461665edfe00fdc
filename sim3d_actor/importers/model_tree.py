"""From a file's nodes, with any transforms, to actors' nodes, which have only a pose."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor import limits
from sim3d_actor.geometry.arrays import Vector, numbers
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape, make_shape

Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])  # to z up
_IDENTITY = np.eye(4)


@dataclass(eq=False)
class ModelNode:
    """One actor. Its pose (m; x, y, z, w) is relative to its parent's, and every vector is in ROS axes."""

    name: str
    translation: Vector = (0.0, 0.0, 0.0)
    quaternion: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    shape: Shape | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    children: list[ModelNode] = field(default_factory=list)


class Piece(NamedTuple):
    """A shape with one material."""

    shape: Shape
    properties: dict[str, Any]
    name: str = ""


@dataclass(eq=False)
class Group:
    """A file's node. One without a name makes no actor: its content goes to the one above."""

    name: str = ""
    matrix: Any = field(default_factory=lambda: _IDENTITY)  # 4 × 4, into the parent's frame
    children: list[Group | Piece] = field(default_factory=list)
    properties: dict[str, Any] = field(default_factory=dict)  # of its actor
    look: dict[str, Any] = field(default_factory=dict)  # overrides for every piece below; None removes
    up: np.ndarray | None = None  # the turn, 4 × 4, that brings a whole file's up axis to z

    def walk(self) -> Iterator[Group | Piece]:
        """Yield parents before their children."""
        waiting: deque[Group | Piece] = deque([self])
        count = 0
        while waiting:
            yield (item := waiting.popleft())
            if isinstance(item, Group):
                count += len(item.children)
                limits.check("nodes and meshes", count, 3 * limits.ACTORS)
                waiting.extend(item.children)

    def pieces(self) -> list[Piece]:
        return [item for item in self.walk() if isinstance(item, Piece)]

    def prune(self, keep_names: bool) -> None:
        """Drop the branches that show nothing, such as cameras and lights."""
        for group in reversed([item for item in self.walk() if isinstance(item, Group)]):
            group.children = [item for item in group.children if isinstance(item, Piece) or item.children]
            group.name = group.name if keep_names else ""


class _Place(NamedTuple):
    """What an item inherits: its transform into the nearest actor's frame, its file's up axis, its look."""

    matrix: np.ndarray
    up: np.ndarray
    look: dict[str, Any]

    def inside(self, group: Group) -> _Place:
        turn = _IDENTITY if group.up is None else group.up
        matrix = self.matrix @ turn @ numbers("a node's transform", group.matrix, (4, 4))
        return _Place(matrix, self.up @ turn, group.look | self.look)


def settle(root: Group, matrix: np.ndarray) -> ModelNode:
    """Return the tree of `root` under `matrix`, with scale, shear and up axis baked into its shapes."""
    top = ModelNode("")
    pieces: dict[ModelNode, list[tuple[Piece, _Place]]] = defaultdict(list)
    waiting: deque[tuple[ModelNode, Group | Piece, _Place]] = deque(
        [(top, root, _Place(matrix, _IDENTITY, {}))]
    )
    while waiting:
        node, item, place = waiting.popleft()
        if isinstance(item, Piece):
            pieces[node].append((item, place))
            continue
        place = place.inside(item)
        if item.name:
            node, place = _add_child(node, item.name, place)
        node.properties |= item.properties
        if (center := item.properties.get("center_of_mass")) is not None:
            node.properties["center_of_mass"] = tuple((place.matrix[:3] @ np.append(center, 1)).tolist())
        waiting.extend((node, child, place) for child in item.children)

    shapes: dict[tuple[int, bytes], Shape] = {}  # so that instances go on sharing a mesh
    for owner, owned in pieces.items():
        for (shape, properties, name), place in owned:
            node = owner
            if len(owned) > 1 or not (shape.kind == "mesh" or _is_stretch(place.matrix)):
                node, place = _add_child(owner, name or f"{owner.name or 'model'}_{shape.kind}", place)
            key = id(shape), (place.matrix.round(9) + 0).tobytes()
            node.shape = shapes[key] = shapes.get(key) or _transformed(shape, place.matrix)
            node.properties |= {k: v for k, v in (properties | place.look).items() if v is not None}
    return top


def merged(root: Group) -> Mesh:
    """Return the triangles of all pieces, in place."""
    found: list[tuple[Group | Piece, _Place]] = [(root, _Place(_IDENTITY, _IDENTITY, {}))]
    for item, place in found:
        if isinstance(item, Group):
            found += [(child, place.inside(item)) for child in item.children]
    return Mesh.join(_transformed(i.shape, place.matrix).mesh for i, place in found if isinstance(i, Piece))


def _add_child(parent: ModelNode, name: str, place: _Place) -> tuple[ModelNode, _Place]:
    """Add a node with the pose nearest to `place`, and return it with the rest of the transform.

    The file's own up axis is left to the rest, so that a node that is not turned has no rotation.
    """
    from scipy.spatial.transform import Rotation

    linear = place.matrix[:3, :3] @ place.up[:3, :3].T
    if np.linalg.det(linear) < 0:  # a mirror: leave the axis that it reverses to the rest
        linear = linear * np.where(np.arange(3) == linear.diagonal().argmin(), -1, 1)
    left, _, right = np.linalg.svd(linear)
    rotation = left * (1, 1, np.linalg.det(left @ right)) @ right
    rest = np.eye(4)
    rest[:3, :3] = rotation.T @ place.matrix[:3, :3]
    quaternion = Rotation.from_matrix(rotation).as_quat(canonical=True)
    child = ModelNode(_actor_name(name), tuple(place.matrix[:3, 3].tolist()), tuple(quaternion.tolist()))
    parent.children.append(child)
    return child, place._replace(matrix=rest)


def _actor_name(name: str) -> str:
    printable = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    return printable.replace("::", "_").lstrip("/ ")[: limits.NAME_LENGTH].strip() or "node"


def _is_stretch(matrix: np.ndarray) -> bool:
    return bool(np.allclose(matrix, np.diag(np.abs(matrix.diagonal())), rtol=0, atol=1e-9))


def _transformed(shape: Shape, matrix: np.ndarray) -> Shape:
    if np.allclose(matrix, _IDENTITY, rtol=0, atol=1e-9):
        return shape
    factors = matrix.diagonal()[:3]
    keeps_its_kind = shape.kind != "mesh" and (shape.kind != "capsule" or np.ptp(factors) < 1e-9)
    if keeps_its_kind and _is_stretch(matrix):
        return make_shape(shape.kind, factors * shape.size, **shape.options)
    return Shape.from_mesh(shape.mesh.transformed(matrix[:3, :3], matrix[:3, 3]))
