"""Reading and writing poses. Users see them relative to the parent; free bodies store theirs in the world."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sim3d_actor.scene import rotations
from sim3d_actor.scene.fields import Change, MemberError
from sim3d_actor.scene.poses import Poses

if TYPE_CHECKING:
    from sim3d_actor.scene.scene import Scene


def parent_frames(scene: Scene, rows: np.ndarray) -> Poses:
    parents = scene.table["parent"][rows]
    frames, roots = scene.poses.at(parents), parents < 0
    frames.position[roots], frames.quaternion[roots], frames.scale[roots] = 0, rotations.IDENTITY, 1
    return frames


def relative_to_parents(scene: Scene, rows: np.ndarray, world: Poses) -> Poses:
    return world.seen_from(parent_frames(scene, rows))


def local_poses(scene: Scene, rows: np.ndarray) -> Poses:
    table = scene.table
    local = Poses(table["position"][rows], table["quaternion"][rows], table["scale"][rows])
    if len(apart := _apart(scene, rows)):
        relative = relative_to_parents(scene, rows[apart], scene.poses.at(rows[apart]))
        local.position[apart], local.quaternion[apart] = relative.position, relative.quaternion
    return local


def local_angles(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return roll, pitch and yaw: exactly as they were written, if nothing has turned the actor since."""
    angles = scene.table["angles"][rows]
    if (stale := np.isnan(angles[:, 0])).any():
        angles[stale] = rotations.to_euler(local_poses(scene, rows[stale]).quaternion)
    return angles


def world_angles(scene: Scene, rows: np.ndarray) -> np.ndarray:
    angles = scene.table["angles"][rows]
    if len(stale := (np.isnan(angles[:, 0]) | (scene.table["parent"][rows] >= 0)).nonzero()[0]):
        angles[stale] = rotations.to_euler(scene.poses.quaternion.take(rows[stale], axis=0))
    return angles


def move(scene: Scene, rows: np.ndarray, position: np.ndarray | None, angles: np.ndarray | None) -> None:
    """Carry out a user's write of poses relative to the parents."""
    table = scene.table
    if np.count_nonzero(table["mobility"][rows]):
        refuse_to_move_static(scene, rows, local_poses(scene, rows).position, position)
        refuse_to_move_static(scene, rows, local_angles(scene, rows), angles)
    table["written"][rows] = True
    if not len(apart := _apart(scene, rows)):
        return store(scene, rows, position, angles)
    local, before = local_poses(scene, rows), scene.poses.at(rows[apart])
    store(scene, rows, position, angles)
    store_world(scene, rows[apart], before)
    if position is not None:
        local.position[:] = position
    if angles is not None:
        local.quaternion[:] = rotations.from_euler(np.broadcast_to(angles, (len(rows), 3)))
    depths = table["depth"][rows[apart]]
    for depth in np.unique(depths):  # a parent that moves in the same batch goes first
        level = apart[depths == depth]
        store_world(scene, rows[level], local.at(level).placed_in(parent_frames(scene, rows[level])))
    return None


def refuse_to_move_static(scene: Scene, rows: np.ndarray, old: np.ndarray, new: np.ndarray | None) -> None:
    if new is not None:
        fixed = (scene.table["mobility"][rows] != 0) & scene.table["settled"][rows]
        if (moved := fixed & (abs(new - old) > 1e-9).any(axis=1)).any():
            raise MemberError(
                int(moved.argmax()), "cannot change after the first step while mobility is 'static'"
            )


def store(scene: Scene, rows: np.ndarray, position: np.ndarray | None, angles: np.ndarray | None) -> None:
    if position is not None:
        scatter(scene.table["position"], rows, position)
    if angles is not None:
        scatter(scene.table["angles"], rows, angles)
        scatter(scene.table["quaternion"], rows, rotations.from_euler(angles.reshape(-1, 3)))
    scene.moved()


def scatter(column: np.ndarray, rows: np.ndarray, vectors: np.ndarray) -> None:
    """Do `column[rows] = vectors`. For many rows, going axis by axis takes half the time."""
    if len(rows) < 200:
        column[rows] = vectors
    else:
        for axis in range(column.shape[1]):
            column[:, axis][rows] = vectors[..., axis]


def store_world(scene: Scene, rows: np.ndarray, world: Poses) -> None:
    """Put actors at poses in the world, given where their parents are now."""
    table = scene.table
    table["position"][rows], table["quaternion"][rows] = world.position, world.quaternion
    table["angles"][rows] = np.nan
    if len(attached := np.flatnonzero(~table["free"][rows] & (table["parent"][rows] >= 0))):
        local = relative_to_parents(scene, rows[attached], world.at(attached))
        table["position"][rows[attached]], table["quaternion"][rows[attached]] = local[:2]
    scene.moved()


def update_freedom(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Hand actors to physics or take them back, as their properties ask. Return the rows that changed."""
    table = scene.table
    rows = rows[(table["foreign"][rows] == 0) & table["present"][rows]]
    free = table["physics"][rows] & (table["mobility"][rows] == 0)
    if len(rows := rows[free != table["free"][rows]]):
        world = scene.poses
        table["free"][rows] ^= True
        frames = parent_frames(scene, rows)
        in_world = table["free"][rows, None]
        local = world.at(rows).seen_from(frames)
        table["position"][rows] = np.where(in_world, world.position[rows], local.position)
        table["quaternion"][rows] = np.where(in_world, world.quaternion[rows], local.quaternion)
        table["angles"][rows] = np.nan
        scene.restructured()
        scene.touch(scene.branches(rows), Change.BODY)
    return rows


def _apart(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Return the indices in `rows` of free bodies that have a parent."""
    if not scene.has_free_rows:
        return rows[:0]
    return np.flatnonzero(scene.table["free"][rows] & (scene.table["parent"][rows] >= 0))
