"""What can be asked of the driving actors and roads in a scene. A scenario and an ego both ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim3d_actor.driving.ego_frame import ActorPose, Identity, States
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.roads import pavement
from sim3d_actor.roads.road import Road
from sim3d_actor.scene import placement
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.velocities import world_velocities


@dataclass(frozen=True, eq=False)
class ActorProfile:
    """Lengths are in metres and the actor's own axes; the pattern is in dBsm, by elevation and azimuth."""

    actor_id: int
    class_id: int
    name: str
    length: float
    width: float
    height: float
    origin_offset: np.ndarray  # of the origin from the bottom centre
    mesh_vertices: np.ndarray
    mesh_faces: np.ndarray
    rcs_pattern: np.ndarray
    rcs_azimuth_angles: np.ndarray
    rcs_elevation_angles: np.ndarray


class Triangles(NamedTuple):
    """Points (N×3, in metres), and the three rows of them that make each face."""

    vertices: np.ndarray
    faces: np.ndarray


def actor_ids(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Barrier segments are numbered after all other actors, so that the first vehicle is always 1."""
    is_segment = scene.table.kind[rows] == Kind.BARRIER
    return scene.table.number[rows] + is_segment * scene.last_numbers.get(Kind.ROAD_USER, 0)


def in_order_of_ids(scene: Scene, kinds: Kind) -> np.ndarray:
    """Return the rows of these kinds, present or not."""
    rows = scene.rows_of_kind(kinds)
    return rows[np.argsort(actor_ids(scene, rows))]


def states(scene: Scene, rows: np.ndarray) -> States:
    """Return where rows are in the world, and how they really move."""
    linear, angular = world_velocities(scene, rows)
    has_parents = (scene.table.parent[rows] >= 0).any()
    position = scene.poses.position[rows] if has_parents else scene.table.position[rows]
    return States(position, linear, placement.world_angles(scene, rows), angular)


def identities(scene: Scene, rows: np.ndarray) -> list[Identity]:
    """Return the ids and the name of each row."""
    table = scene.table
    return list(map(Identity, actor_ids(scene, rows).tolist(), table.label[rows].tolist(), table.name[rows]))


def poses(scene: Scene, rows: np.ndarray) -> list[ActorPose]:
    """Return each row's pose in the world."""
    return states(scene, rows).as_poses(identities(scene, rows))


def profiles(scene: Scene, rows: np.ndarray) -> list[ActorProfile]:
    """Return what does not change as the rows move."""
    found = []
    for row, identity in zip(rows.tolist(), identities(scene, rows), strict=True):
        design = scene.table.design[row]
        mesh = (scene.table.shape[row] or design.shape).mesh
        profile = ActorProfile(
            *identity,
            length=design.length,
            width=design.width,
            height=design.height,
            origin_offset=np.array([0.0 - design.center, 0, 0]),
            mesh_vertices=mesh.vertices,
            mesh_faces=mesh.faces,
            rcs_pattern=design.rcs_table,
            rcs_azimuth_angles=design.rcs_azimuth_angles,
            rcs_elevation_angles=design.rcs_elevation_angles,
        )
        found.append(profile)
    return found


def road_boundaries(roads: Sequence[Road]) -> list[np.ndarray]:
    """Return the closed edges of the paved area, N×3 each. Roads that meet are merged."""
    return [line.copy() for line in _outline(tuple(road.pavement for road in roads))]


def marking_triangles(roads: Sequence[Road]) -> Triangles:
    """Return the paint of all these roads."""
    meshes = [paint.shape.mesh for road in roads for paint in road.markings if paint.shape]
    if not meshes:
        return Triangles(np.zeros((0, 3)), np.zeros((0, 3), dtype=int))
    joined = Mesh.join(meshes)
    return Triangles(joined.vertices, joined.faces)


@lru_cache(maxsize=4)
def _outline(pavements: tuple[pavement.Pavement, ...]) -> list[np.ndarray]:
    return pavement.outline(pavements)
