"""Transform Get and Set: a body and its parts as arrays."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.properties import Properties
from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene import placement
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.coordinates import Quantity, system_index
from sim3d_actor.spatial.poses import Poses
from sim3d_actor.validation.choices import choice

TRANSFORM_PROPERTIES = (Properties.translation, Properties.rotation, Properties.scale)
_ORDERS = {"roll_pitch_yaw": [0, 1, 2], "pitch_roll_yaw": [1, 0, 2]}  # each is its own inverse


class Transform(NamedTuple):
    """Parts × 3 arrays. Row 0 is the body in the world; later rows are its parts, relative to it."""

    translation: np.ndarray
    rotation: np.ndarray
    scale: np.ndarray


def get_transform(actor: Actor, coordinate_system: str | None, order: str) -> Transform:
    """Return the poses of an actor and its descendants, in its own system unless another is given."""
    system = system_index(coordinate_system or actor.coordinate_system)
    scene, rows = actor.branch().locate()
    poses = _in_body_frame(scene, rows)
    angles = rotations.to_euler(poses.quaternion)
    # A wheel that has spun past 90° keeps its steering angle, instead of a roll and yaw of 180°.
    written = scene.table.angles[rows]
    is_kept = (scene.table.parent[rows] == rows[0]) & (abs(written) <= np.pi).all(axis=1)
    angles[is_kept] = written[is_kept]
    return Transform(
        Quantity.LINEAR.from_ros(poses.position, system),
        Quantity.ANGULAR.from_ros(angles, system)[:, _columns(order)],
        Quantity.EXTENT.from_ros(poses.scale, system),
    )


def set_transform(
    actor: Actor, given: tuple[npt.ArrayLike | None, ...], coordinate_system: str | None, order: str
) -> None:
    """Take translation, rotation and scale as `get_transform` gives them, or one row for the body alone."""
    system = system_index(coordinate_system or actor.coordinate_system)
    columns = _columns(order)
    parts = actor.branch()
    scene, rows = parts.locate()
    wanted = _in_body_frame(scene, rows)
    for field, value, target in zip(TRANSFORM_PROPERTIES, given, wanted, strict=True):
        if value is None:
            continue
        is_body_only = np.shape(np.array(value, dtype=object)) in ((3,), (1, 3))
        count = 1 if is_body_only else len(rows)
        try:
            vectors = np.reshape(field.parse(value, count), (-1, 3))
        except Sim3dError as error:
            raise Sim3dError(f"actor {actor.name!r} has {len(rows)} parts; {error}") from None
        if field is Properties.rotation:
            target[:count] = rotations.from_euler(field.quantity.to_ros(vectors[:, columns], system))
        else:
            target[:count] = field.quantity.to_ros(vectors, system)

    local = _relative_to_parents(scene, rows, wanted)
    # Rounding must not count as a change of scale, which would rebuild the actor in Gazebo.
    old_scale = scene.table.scale[rows]
    scale = np.where(np.isclose(local.scale, old_scale, rtol=1e-12, atol=0), old_scale, local.scale)
    parts.set_transforms(local.position, rotations.to_euler(local.quaternion), scale, "ROS")


def _in_body_frame(scene: Scene, rows: np.ndarray) -> Poses:
    """Return the first row in the world, and the others relative to it."""
    in_world = scene.poses.at(rows)
    poses = in_world.seen_from(in_world.at(np.zeros_like(rows)))
    for relative, absolute in zip(poses, in_world, strict=True):
        relative[0] = absolute[0]
    return poses


def _relative_to_parents(scene: Scene, rows: np.ndarray, in_body_frame: Poses) -> Poses:
    """Undo `_in_body_frame` for poses that are yet to be written."""
    in_world = in_body_frame.placed_in(in_body_frame.at(np.zeros_like(rows)))
    frames = placement.parent_frames(scene, rows)
    index_of_row = np.zeros(len(scene.table), dtype=int)
    index_of_row[rows] = range(len(rows))
    index_of_parent = index_of_row[scene.table.parent[rows[1:]]]
    for absolute, of_body, of_parents in zip(in_world, in_body_frame, frames, strict=True):
        absolute[0] = of_body[0]
        of_parents[1:] = absolute[index_of_parent]
    return in_world.seen_from(frames)


def _columns(order: str) -> list[int]:
    return _ORDERS[choice("order", order, _ORDERS)]
