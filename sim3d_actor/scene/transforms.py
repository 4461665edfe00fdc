"""Transform Get and Set: a body and its parts as arrays."""

from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.scene import placement
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.properties import Properties
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.coordinates import Quantity, system_index
from sim3d_actor.spatial.poses import Poses

_ORDERS = {"roll_pitch_yaw": [0, 1, 2], "pitch_roll_yaw": [1, 0, 2]}  # each is its own inverse
FIELDS = (Properties.translation, Properties.rotation, Properties.scale)


class Transform(NamedTuple):
    """Parts × 3 arrays. Row 0 is the body in the world; later rows are its parts, relative to it."""

    translation: np.ndarray
    rotation: np.ndarray
    scale: np.ndarray


def get_transform(actor: Actor, coordinate_system: str | None, order: str) -> Transform:
    system = system_index(coordinate_system or actor.coordinate_system)
    position, quaternion, scale = _in_body_frame(actor)
    scene, rows = actor.branch()._locate()
    angles, written = rotations.to_euler(quaternion), scene.table["angles"][rows]
    # A wheel that has spun past 90° keeps its steering angle, instead of a roll and yaw of 180°.
    kept = (scene.table["parent"][rows] == rows[0]) & (abs(written) <= np.pi).all(axis=1)
    angles[kept] = written[kept]
    return Transform(
        Quantity.LINEAR.from_ros(position, system),
        Quantity.ANGULAR.from_ros(angles, system)[:, _columns(order)],
        Quantity.EXTENT.from_ros(scale, system),
    )


def set_transform(
    actor: Actor, given: tuple[Any, Any, Any], coordinate_system: str | None, order: str
) -> None:
    system, columns = system_index(coordinate_system or actor.coordinate_system), _columns(order)
    parts, wanted = actor.branch(), _in_body_frame(actor)
    scene, rows = parts._locate()
    for field, value, target in zip(FIELDS, given, wanted, strict=True):
        if value is None:
            continue
        try:
            count = 1 if np.shape(np.array(value, dtype=object)) in ((3,), (1, 3)) else len(rows)
            array = field.parse(value, count).reshape(-1, 3)
        except Sim3dError as error:
            raise Sim3dError(f"actor {actor.name!r} has {len(rows)} parts; {field.name} {error}") from None
        if field is Properties.rotation:
            target[:count] = rotations.from_euler(field.quantity.to_ros(array[:, columns], system))
        else:
            target[:count] = field.quantity.to_ros(array, system)

    world = wanted.placed_in(wanted.at(np.zeros_like(rows)))
    frames = placement.parent_frames(scene, rows)
    index_of_row = np.zeros(len(scene.table), dtype=int)
    index_of_row[rows] = range(len(rows))
    for in_world, of_body, of_parents in zip(world, wanted, frames, strict=True):
        in_world[0] = of_body[0]
        of_parents[1:] = in_world[index_of_row[scene.table["parent"][rows[1:]]]]
    local = world.seen_from(frames)
    # Rounding must not count as a change of scale, which would rebuild the actor in Gazebo.
    old_scale = scene.table["scale"][rows]
    scale = np.where(np.isclose(local.scale, old_scale, rtol=1e-12, atol=0), old_scale, local.scale)
    parts.set_transforms(local.position, rotations.to_euler(local.quaternion), scale, "ROS")


def _in_body_frame(actor: Actor) -> Poses:
    scene, rows = actor.branch()._locate()
    world = scene.poses.at(rows)
    poses = world.seen_from(world.at(np.zeros_like(rows)))
    for relative, absolute in zip(poses, world, strict=True):
        relative[0] = absolute[0]
    return poses


def _columns(order: str) -> list[int]:
    if str(order).lower() not in _ORDERS:
        raise unknown("order", order, _ORDERS)
    return _ORDERS[order.lower()]
