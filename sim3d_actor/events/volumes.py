"""Exact tests between two shapes, with FCL."""

from functools import lru_cache
from typing import Any

import fcl
import numpy as np

from sim3d_actor.events.boxes import SKIN
from sim3d_actor.events.rays import crossings
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.spatial.vectors import Vector

_ANY_CONTACT = fcl.CollisionRequest()
_ALL_CONTACTS = fcl.CollisionRequest(num_max_contacts=16, enable_contact=True)
_NEAREST = fcl.DistanceRequest()


class Volume:
    """A shape at a scale: a primitive, a convex hull or, if precise, the true mesh."""

    def __init__(self, shape: Shape, scale: Vector, precise: bool) -> None:
        self._geometry, self._triangles, self._point_inside = _geometry(shape, scale, precise)
        self._object = fcl.CollisionObject(self._geometry)
        self.thickness = 0.0 if self._triangles is not None else float(min(np.multiply(shape.size, scale)))

    def place(self, position: list[float], quaternion: list[float]) -> None:
        x, y, z, w = quaternion
        self._object.setTransform(fcl.Transform(np.array([w, x, y, z]), np.array(position)))

    def overlaps(self, other: "Volume") -> bool:
        return (
            bool(fcl.collide(self._object, other._object, _ANY_CONTACT))
            or self._holds(other)
            or other._holds(self)
        )

    def distance(self, other: "Volume") -> float:
        return max(0.0, float(fcl.distance(self._object, other._object, _NEAREST)))

    def contact(self, other: "Volume") -> tuple[np.ndarray, np.ndarray]:
        """Return a point where the two overlap, and the normal there from `other` towards this one."""
        result = fcl.CollisionResult()
        if fcl.collide(self._object, other._object, _ALL_CONTACTS, result):
            first = result.contacts[0]
            normal = -first.normal if first.o1 is self._geometry else first.normal
            if np.isfinite(normal).all() and normal.any():
                return np.mean([contact.pos for contact in result.contacts], axis=0), normal / np.linalg.norm(
                    normal
                )
        inner = other if self._holds(other) else self
        return inner._object.getTranslation(), np.array([0.0, 0.0, 1.0])

    def _holds(self, other: "Volume") -> bool:
        """To FCL a mesh is only a surface. What is wholly inside sees an odd number of its faces."""
        if self._triangles is None:
            return False
        point = other._object.getTranslation() + other._object.getRotation() @ other._point_inside
        local = (point - self._object.getTranslation()) @ self._object.getRotation()
        slant = np.array([0.137, 0.291, 0.947])  # along no edge; both ways, since the mesh may be open
        return all(len(crossings(self._triangles, local, way)) % 2 for way in (slant, -slant))


@lru_cache(maxsize=4096)
def _geometry(shape: Shape, scale: Vector, precise: bool) -> tuple[Any, np.ndarray | None, np.ndarray]:
    if primitive := shape.primitive(scale):
        x, y, z = (max(extent - 2 * SKIN, extent / 2) for extent in primitive.size)
        make = {
            "box": lambda: fcl.Box(x, y, z),
            "sphere": lambda: fcl.Sphere(x / 2),
            "cylinder": lambda: fcl.Cylinder(x / 2, z),
            "capsule": lambda: fcl.Capsule(x / 2, z - x),
        }
        return make[primitive.kind](), None, np.zeros(3)
    mesh = shape.collision_mesh(precise)
    vertices = mesh.vertices * scale - SKIN * mesh.normals
    if not precise:
        polygons = np.insert(mesh.faces, 0, 3, axis=1).ravel()
        return fcl.Convex(vertices, len(mesh.faces), polygons), None, vertices.mean(axis=0)
    tree = fcl.BVHModel()
    tree.beginModel(len(vertices), len(mesh.faces))
    tree.addSubModel(vertices, mesh.faces)
    tree.endModel()
    return tree, vertices[mesh.faces], vertices[mesh.faces[0, 0]]
