"""Jumps that touch nothing on the way, of actors and of Gazebo's other models alike."""

from collections.abc import Mapping

import numpy as np

from sim3d_actor.actors.properties import Properties
from sim3d_actor.actors.property_types import ROS, InSystem, Vector
from sim3d_actor.actors.writing import write
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene import placement, tree
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations

_POSE: dict[str, Vector] = {"translation": Properties.translation, "rotation": Properties.rotation}


def teleport(scene: Scene, rows: np.ndarray, values: Mapping[str, object], is_group: bool) -> None:
    """Write values as `write` does, all or none. Of a Gazebo model, only the pose can be written."""
    is_model = scene.table.kind[rows] == Kind.MODEL
    if not is_model.any():
        write(scene, rows, values, is_group)
    else:
        for name in values.keys() - _POSE.keys():
            raise Sim3dError(
                f"actor {scene.table.name[rows[is_model.argmax()]]!r}: {name} is Gazebo's to decide"
            )
        vectors = {name: _in_ros_axes(_POSE[name], scene, rows, value) for name, value in values.items()}
        of_actors = {name: InSystem(each[~is_model], ROS) for name, each in vectors.items()}
        if not is_model.all():
            write(scene, rows[~is_model], of_actors, is_group=True)
        for index in np.flatnonzero(is_model):
            _place_model(scene, rows[index], {name: each[[index]] for name, each in vectors.items()})
    placement.mark_teleported(scene, rows)


def _in_ros_axes(field: Vector, scene: Scene, rows: np.ndarray, value: object) -> np.ndarray:
    parsed = field.parse(value, len(rows))
    given, systems = parsed if isinstance(parsed, InSystem) else (parsed, scene.table.coordinate_system[rows])
    return np.broadcast_to(field.quantity.to_ros(given, systems), (len(rows), 3))


def _place_model(scene: Scene, row: int, vectors: Mapping[str, np.ndarray]) -> None:
    """Move a model with its links. The mirror tells Gazebo at the next step."""
    table = scene.table
    branch = tree.branch(scene, row)
    frames = branch[table.is_foreign[branch] & table.is_free[branch]]
    model = scene.poses.at(np.full(len(frames), row))
    in_model = scene.poses.at(frames).seen_from(model)
    if "translation" in vectors:
        model.position[:] = vectors["translation"]
    if "rotation" in vectors:
        model.quaternion[:] = rotations.from_euler(vectors["rotation"])
    placement.store_world(scene, frames, in_model.placed_in(model))
    placement.mark_teleported(scene, frames)
    table.pose_writes[row] += 1
