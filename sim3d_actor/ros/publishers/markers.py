"""RViz markers. Each rides on its actor's TF frame, so only a change of looks is sent."""

import math
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.event_handler import QoSPublisherEventType
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from sim3d_actor.geometry.assets import Assets, NoRoomError
from sim3d_actor.geometry.drawing import Drawing
from sim3d_actor.geometry.image_baking import colors_at
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.ros.messages import xyz
from sim3d_actor.ros.publishers.frames import Frames
from sim3d_actor.ros.publishers.marker_files import obj_files
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.drawings import drawings
from sim3d_actor.scene.scene import Entity, Scene

_NAMESPACE = "actors"
_TYPES = {"box": Marker.CUBE, "sphere": Marker.SPHERE, "cylinder": Marker.CYLINDER}
INLINE_TRIANGLES = 20_000  # a larger mesh is sent as the path of a file
_CLEARING = 0.5  # s of real time in which a viewer is taken to have noticed a reset


class Markers:
    """Publishes `~/markers`."""

    def __init__(self, node: Node, scene: Scene, frames: Frames, folder: Path) -> None:
        self._scene = scene
        self._frames = frames
        self._logger = node.get_logger()
        self._assets = Assets(folder / "rviz")
        self._files: dict[Entity, list[Path]] = {}  # that each marker holds
        self._without_room: set[Entity] = set()
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._publisher = node.create_publisher(MarkerArray, "~/markers", latched)
        self._changed = scene.watch(Change.VISUAL)
        self._shown: set[Entity] = set()
        # The number of subscribers would not show that one has taken another's place, as RViz often does.
        kind = QoSPublisherEventType.RCL_PUBLISHER_MATCHED
        self._matches: Any = rclpy_implementation.EventHandle(self._publisher.handle, kind)
        self._repeat_at = math.inf

    def after_reset(self) -> None:
        """RViz drops its markers when time goes back, which it learns from another topic."""
        self._repeat_at = time.monotonic() + _CLEARING

    def publish(self) -> None:
        """Send what has changed, or all to a new viewer."""
        matches = self._matches.take_event()
        markers = []
        viewers = matches.current_count
        is_needed = matches.total_count_change or time.monotonic() > self._repeat_at
        if is_needed or (self._shown and not viewers):  # what is latched must not outlive its actors
            self._repeat_at = math.inf
            markers.append(Marker(action=Marker.DELETEALL))
            self._changed.update(self._scene.by_name.values())
            self._shown.clear()
        self._changed.update(self._without_room)
        for entity in self._files.keys() & self._changed:
            self._assets.release(self._files.pop(entity))
        if viewers and self._changed:
            markers += self._differences()
        self._changed.clear()
        self._assets.free()
        if markers:
            self._publisher.publish(MarkerArray(markers=markers))

    def _differences(self) -> list[Marker]:
        scene = self._scene
        changed = sorted(self._changed, key=lambda entity: entity.id)
        ours = [
            entity for entity in changed if entity.scene is scene and not scene.table.is_foreign[entity.row]
        ]
        drawn = zip(ours, drawings(scene, scene.rows_of(ours), 0.0), strict=True)
        visible = {entity: drawing for entity, drawing in drawn if drawing}
        gone = [entity for entity in changed if entity in self._shown and entity not in visible]
        self._shown = self._shown.difference(gone).union(visible)
        deletions = [Marker(ns=_NAMESPACE, id=entity.id, action=Marker.DELETE) for entity in gone]
        return deletions + self._markers(visible)

    def _markers(self, visible: dict[Entity, Drawing]) -> list[Marker]:
        """Leave those whose files find no room for the next time, and say so once."""
        is_reported = bool(self._without_room)
        self._without_room = set()
        markers = []
        for entity, drawing in visible.items():
            try:
                markers.append(self._marker(entity, drawing))
            except NoRoomError as error:
                self._without_room.add(entity)
                if not is_reported:
                    self._logger.error(str(error))
                    is_reported = True
        return markers

    def _marker(self, entity: Entity, drawing: Drawing) -> Marker:
        table = self._scene.table
        row = entity.row
        red, green, blue = np.minimum(np.add(drawing.diffuse, drawing.emissive), 1.0).tolist()
        marker = Marker(
            header=Header(frame_id=self._frames.name(entity.name)),
            ns=_NAMESPACE,
            id=entity.id,
            frame_locked=True,
            scale=xyz(Vector3, self._scene.world_scale[row]),
            color=ColorRGBA(r=red, g=green, b=blue, a=1 - float(table.transparency[row])),
        )
        if drawing.primitive and drawing.primitive.kind in _TYPES:
            marker.type = _TYPES[drawing.primitive.kind]
            marker.scale = xyz(Vector3, drawing.primitive.size)
            return marker
        mesh = drawing.mesh or table.shape[row].mesh
        image = drawing.albedo_map
        fronts = len(mesh.faces) // (2 if table.two_sided[row] else 1)  # a list's triangles have two sides
        # RViz builds a list that rides on a frame anew for each picture, and piles up copies of its texture.
        if fronts > INLINE_TRIANGLES or (image and table.texture[row]):
            marker.type = Marker.MESH_RESOURCE
            self._files[entity] = files = obj_files(self._assets, mesh, image)
            self._assets.hold(files)
            marker.mesh_resource = files[0].as_uri()
            marker.mesh_use_embedded_materials = image is not None
            if image and marker.color.a == 1:
                marker.color = ColorRGBA(r=0.0, g=0.0, b=0.0, a=0.0)  # any other colour is a tint
        else:
            marker.type = Marker.TRIANGLE_LIST
            marker.points = _corners(mesh, fronts)
            marker.colors = _corner_colors(mesh, fronts, image) if image else []
        return marker


@lru_cache(maxsize=32)
def _corners(mesh: Mesh, triangles: int) -> list[Point]:
    points = [xyz(Point, vertex) for vertex in mesh.vertices.tolist()]
    return [points[index] for index in mesh.faces[:triangles].ravel().tolist()]


@lru_cache(maxsize=32)
def _corner_colors(mesh: Mesh, triangles: int, atlas: Texture) -> list[ColorRGBA]:
    assert mesh.texture_coordinates is not None
    colors = colors_at(atlas, mesh.texture_coordinates[mesh.faces[:triangles].ravel()])
    return [ColorRGBA(r=red, g=green, b=blue, a=1.0) for red, green, blue in colors.tolist()]
