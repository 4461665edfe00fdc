"""The meshes of Gazebo's static models, as surfaces that know their seams."""

from functools import cached_property
from typing import Any

import numpy as np

from sim3d_actor.gazebo.backend.bindings import native
from sim3d_actor.gazebo.backend.components import TYPE_IDS
from sim3d_actor.gazebo.backend.messages import Geometry
from sim3d_actor.gazebo.backend.values import pose_values
from sim3d_actor.gazebo.mirror.geometry_messages import to_shape
from sim3d_actor.geometry.true_surface import TrueSurface
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.vectors import Vector

_SLACK = 0.3  # rad; Gazebo may have simplified the mesh, which its message does not tell


class ScenerySurface:
    """One collision of a static model. Nothing is read until an actor touches it."""

    def __init__(self, ecm: Any, collision: int, model: int) -> None:
        self._ecm = ecm
        self._collision = collision
        self._model = model

    def bears(self, point: Vector, normal: Vector, centre: Vector, depth: float) -> bool:
        """As `TrueSurface.bears`, in the model's axes. What is not a mesh has no seams."""
        return self._surface is None or self._surface.bears(point, normal, centre, depth)

    @cached_property
    def _surface(self) -> TrueSurface | None:
        serialized = native.read(self._ecm, TYPE_IDS["Geometry"], {self._collision})
        geometry = Geometry.FromString(serialized.get(self._collision, b""))
        is_whole_mesh = geometry.HasField("mesh") and not geometry.mesh.submesh
        shape = to_shape(geometry) if is_whole_mesh or geometry.polyline else None
        if shape is None:
            return None
        model = native.world_pose(self._ecm, self._model)
        pose = np.array(pose_values(model.inverse() * native.world_pose(self._ecm, self._collision)))
        mesh = shape.mesh.transformed(rotations.to_matrix(pose[None, 3:])[0], pose[:3])
        return TrueSurface(mesh, (1, 1, 1), slack=_SLACK)
