"""Reading and storing poses. Users see them relative to the parent; free bodies store theirs in the world."""

import numpy as np

from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.poses import Poses

_NO_ROWS = np.zeros(0, dtype=int)
_MANY_ROWS = 200  # from here on, writing a column axis by axis takes half the time


def parent_frames(scene: Scene, rows: np.ndarray) -> Poses:
    """Return the parents' poses in the world. A root's parent is the world itself."""
    parents = scene.table.parent[rows]
    frames = scene.poses.at(parents)
    is_root = parents < 0
    frames.position[is_root] = 0
    frames.quaternion[is_root] = rotations.IDENTITY
    frames.scale[is_root] = 1
    return frames


def relative_to_parents(scene: Scene, rows: np.ndarray, in_world: Poses) -> Poses:
    """Return poses in the world as the parents of `rows` see them."""
    return in_world.seen_from(parent_frames(scene, rows))


def local_poses(scene: Scene, rows: np.ndarray) -> Poses:
    """Return the poses relative to the parents, also of free bodies."""
    table = scene.table
    local = Poses(table.position[rows], table.quaternion[rows], table.scale[rows])
    loose = _free_children(scene, rows)
    if len(loose):
        relative = relative_to_parents(scene, rows[loose], scene.poses.at(rows[loose]))
        local.position[loose] = relative.position
        local.quaternion[loose] = relative.quaternion
    return local


def local_angles(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return roll, pitch and yaw: exactly as they were written, if nothing has turned the actor since."""
    angles = scene.table.angles[rows]
    is_stale = np.isnan(angles[:, 0])
    if is_stale.any():
        angles[is_stale] = rotations.to_euler(local_poses(scene, rows[is_stale]).quaternion)
    return angles


def world_angles(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return roll, pitch and yaw in the world. Those of a root are as they were written, if they can be."""
    angles = scene.table.angles[rows]
    is_stale = np.isnan(angles[:, 0])
    if scene.has_free_rows or not scene.forest.is_flat:
        is_stale |= scene.table.parent[rows] >= 0
    [stale] = is_stale.nonzero()
    if len(stale):
        angles[stale] = rotations.to_euler(scene.poses.quaternion.take(rows[stale], axis=0))
    return angles


def move(scene: Scene, rows: np.ndarray, position: np.ndarray | None, angles: np.ndarray | None) -> None:
    """Carry out a user's write of poses relative to the parents."""
    scene.table.pose_writes[rows] += 1
    scene.has_written_poses = True
    loose = _free_children(scene, rows)
    if not len(loose):
        store(scene, rows, position, angles)
        return

    local = local_poses(scene, rows)
    in_world = scene.poses.at(rows[loose])
    store(scene, rows, position, angles)
    store_world(scene, rows[loose], in_world)
    if position is not None:
        local.position[:] = position
    if angles is not None:
        local.quaternion[:] = rotations.from_euler(np.broadcast_to(angles, (len(rows), 3)))
    depths = scene.table.depth[rows[loose]]
    for depth in np.unique(depths):  # a parent that moves in the same batch goes first
        level = loose[depths == depth]
        store_world(scene, rows[level], local.at(level).placed_in(parent_frames(scene, rows[level])))


def mark_teleported(scene: Scene, rows: np.ndarray) -> None:
    """Let the next step start with these rows where they are by then, so that they sweep through nothing."""
    scene.table.was_teleported[rows] = True
    scene.has_written_poses = True


def store(scene: Scene, rows: np.ndarray, position: np.ndarray | None, angles: np.ndarray | None) -> None:
    """Put values in the table as they are. Angles are roll, pitch and yaw in radians."""
    table = scene.table
    if position is not None:
        scatter(table.position, rows, position)
    if angles is not None:
        scatter(table.angles, rows, angles)
        scatter(table.quaternion, rows, rotations.from_euler(angles.reshape(-1, 3)))
    scene.poses_changed()


def store_world(scene: Scene, rows: np.ndarray, in_world: Poses) -> None:
    """Put actors at poses in the world, given where their parents are now."""
    table = scene.table
    table.position[rows] = in_world.position
    table.quaternion[rows] = in_world.quaternion
    table.angles[rows] = np.nan
    attached = np.flatnonzero(~table.is_free[rows] & (table.parent[rows] >= 0))
    if len(attached):
        local = relative_to_parents(scene, rows[attached], in_world.at(attached))
        table.position[rows[attached]] = local.position
        table.quaternion[rows[attached]] = local.quaternion
    scene.poses_changed()


def toggle_freedom(scene: Scene, rows: np.ndarray) -> None:
    """Hand rows to physics, or take them back, leaving them where they are in the world."""
    table = scene.table
    in_world = scene.poses.at(rows)
    local = relative_to_parents(scene, rows, in_world)
    table.is_free[rows] ^= True
    is_free = table.is_free[rows, None]
    table.position[rows] = np.where(is_free, in_world.position, local.position)
    table.quaternion[rows] = np.where(is_free, in_world.quaternion, local.quaternion)
    table.angles[rows] = np.nan
    scene.structure_changed()


def scatter(column: np.ndarray, rows: np.ndarray, vectors: np.ndarray) -> None:
    """Do `column[rows] = vectors` in the quickest way."""
    if len(rows) < _MANY_ROWS:
        column[rows] = vectors
    else:
        for axis in range(column.shape[1]):
            column[:, axis][rows] = vectors[..., axis]


def _free_children(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return the indices in `rows` of free bodies that have a parent."""
    if not scene.has_free_rows:
        return _NO_ROWS
    return np.flatnonzero(scene.table.is_free[rows] & (scene.table.parent[rows] >= 0))
