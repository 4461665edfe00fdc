"""Exact tests between two shapes, with FCL."""

from functools import lru_cache
from typing import Any, NamedTuple

import fcl
import numpy as np

from sim3d_actor.events.rays import crossings
from sim3d_actor.events.separating_axes import SKIN
from sim3d_actor.geometry.shape import Primitive, Shape
from sim3d_actor.geometry.true_surface import TrueSurface
from sim3d_actor.spatial.vectors import Vector, as_vector, unit

_ANY_CONTACT = fcl.CollisionRequest()
_ALL_CONTACTS = fcl.CollisionRequest(num_max_contacts=16, enable_contact=True)
_NEAREST = fcl.DistanceRequest()
_NEAR = 0.02  # m from an edge, within which a contact may be with that edge
_SLANT = np.array([0.137, 0.291, 0.947])  # a direction that runs along no edge


class Geometry(NamedTuple):
    """What all volumes of one shape and scale share."""

    for_fcl: Any
    triangles: np.ndarray | None  # if it is a true mesh, which to FCL is only a surface
    point_inside: np.ndarray
    surface: TrueSurface | None = None  # of a true mesh


class Volume:
    """A shape at a scale: a primitive, a convex hull or, if precise, the true mesh.

    Attributes:
        in_fcl: FCL's object for it.
        thickness: In metres, the least that it measures across; 0 for a true mesh.
    """

    def __init__(self, shape: Shape, scale: Vector, precise: bool) -> None:
        self.geometry = _geometry(shape, scale, precise)
        self.in_fcl = fcl.CollisionObject(self.geometry.for_fcl)
        is_surface = self.geometry.triangles is not None
        self.thickness = 0.0 if is_surface else float(min(np.multiply(shape.size, scale)))

    def place(self, position: list[float], quaternion: list[float]) -> None:
        """Put it at a pose in the world."""
        x, y, z, w = quaternion
        self.in_fcl.setTransform(fcl.Transform(np.array([w, x, y, z]), np.array(position)))

    def overlaps(self, other: "Volume") -> bool:
        """Tell whether the two share any space, also if one is wholly inside the other."""
        if fcl.collide(self.in_fcl, other.in_fcl, _ANY_CONTACT):
            return True
        return self.holds(other) or other.holds(self)

    def distance(self, other: "Volume") -> float:
        """Return the metres between the two surfaces."""
        return max(0.0, float(fcl.distance(self.in_fcl, other.in_fcl, _NEAREST)))

    def contact(self, other: "Volume") -> tuple[np.ndarray, np.ndarray]:
        """Return a point where the two overlap, and the normal there from `other` towards this one."""
        result = fcl.CollisionResult()
        if fcl.collide(self.in_fcl, other.in_fcl, _ALL_CONTACTS, result):
            first = result.contacts[0]
            normal = -first.normal if first.o1 is self.geometry.for_fcl else first.normal
            if np.isfinite(normal).all() and normal.any():
                middle = np.mean([contact.pos for contact in result.contacts], axis=0)
                normal = -self.outward(-normal / np.linalg.norm(normal), first, other)
                return middle, other.outward(normal, first, self)
        inner = other if self.holds(other) else self
        return inner.in_fcl.getTranslation(), np.array([0.0, 0.0, 1.0])

    def outward(self, normal: np.ndarray, contact: Any, other: "Volume") -> np.ndarray:
        """Return a normal out of this volume as it is, or that of the face if it is only a mesh's seam's."""
        _, triangles, _, surface = self.geometry
        if triangles is None or surface is None:
            return normal
        origin = self.in_fcl.getTranslation()
        axes = self.in_fcl.getRotation()
        centre = other.in_fcl.getTranslation() + other.in_fcl.getRotation() @ other.geometry.point_inside
        point, direction, centre = np.array([contact.pos - origin, normal, centre - origin]) @ axes
        is_first = contact.o1 is self.geometry.for_fcl
        corners = triangles[contact.b1 if is_first else contact.b2]
        face = unit(np.cross(corners[1:2] - corners[0], corners[2:] - corners[0]))[0]
        point -= face * (face @ (point - corners[0]))
        if not face.any() or surface.bears(as_vector(point), as_vector(direction), as_vector(centre), _NEAR):
            return normal
        return np.asarray(axes @ face * np.copysign(1, face @ (centre - corners[0])))

    def holds(self, other: "Volume") -> bool:
        """Tell whether this is a true mesh with the other wholly inside."""
        triangles = self.geometry.triangles
        if triangles is None:
            return False
        point = other.in_fcl.getTranslation() + other.in_fcl.getRotation() @ other.geometry.point_inside
        local = (point - self.in_fcl.getTranslation()) @ self.in_fcl.getRotation()
        # From inside, a ray crosses an odd number of faces: both ways, since the mesh may be open.
        return all(len(crossings(triangles, local, direction)) % 2 for direction in (_SLANT, -_SLANT))


@lru_cache(maxsize=256)
def _geometry(shape: Shape, scale: Vector, precise: bool) -> Geometry:
    primitive = shape.primitive(scale)
    if primitive:
        return Geometry(_fcl_primitive(primitive), None, np.zeros(3))
    mesh = shape.collision_mesh(precise)
    vertices = mesh.vertices * scale - SKIN * mesh.normals
    if not precise:
        polygons = np.insert(mesh.faces, 0, 3, axis=1).ravel()  # each starts with its number of corners
        return Geometry(fcl.Convex(vertices, len(mesh.faces), polygons), None, vertices.mean(axis=0))
    hierarchy = fcl.BVHModel()
    hierarchy.beginModel(len(vertices), len(mesh.faces))
    hierarchy.addSubModel(vertices, mesh.faces)
    hierarchy.endModel()
    return Geometry(
        hierarchy, vertices[mesh.faces], vertices[mesh.faces[0, 0]], TrueSurface(shape.mesh, scale)
    )


def _fcl_primitive(primitive: Primitive) -> Any:
    width, depth, height = (max(extent - 2 * SKIN, extent / 2) for extent in primitive.size)
    match primitive.kind:
        case "box":
            return fcl.Box(width, depth, height)
        case "sphere":
            return fcl.Sphere(width / 2)
        case "cylinder":
            return fcl.Cylinder(width / 2, height)
        case _:
            return fcl.Capsule(width / 2, height - width)
