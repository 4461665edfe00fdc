"""Properties whose writes have rules of their own: the tree, poses and physics."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d_actor.errors import RowError, Sim3dError, Sim3dWarning
from sim3d_actor.scene import placement
from sim3d_actor.scene.fields import Choice, Flag, Object, Property, Vector, boxed
from sim3d_actor.spatial.poses import check_world_scale

if TYPE_CHECKING:
    from sim3d_actor.scene.scene import Scene


class Name(Object[str]):
    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        for actor, name in zip(scene.at(rows), value, strict=True):
            scene.rename(actor, name)


class Parent(Property[Any]):
    dtype = None
    allowed = "an actor, an actor's name, or none"

    def parse(self, value: Any, count: int) -> Any:
        if not (value is None or isinstance(value, str) or hasattr(value, "_row")):
            raise self.refusal(value)
        return value or None

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return boxed([None if row < 0 else scene.actors[row] for row in scene.table["parent"][rows]])

    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        parent = scene[value] if isinstance(value, str) else value
        home = scene if parent is None else parent._locate()[0]
        if scene.world is not None and home is not scene:
            raise Sim3dError(f"must be in the same world, which {parent.name!r} is not")
        if home is scene and parent is not None and parent._row in scene.branches(rows):
            raise Sim3dError(f"cannot be {parent.name!r}: that would make a cycle")
        for actor in scene.at(rows):
            home.add(actor, parent)


class CoordinateSystem(Choice):
    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        super().write(scene, rows, value)
        scene.table["system_given"][rows] = True


class Translation(Vector):
    dtype: Any = None

    def read_ros(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return placement.local_poses(scene, rows).position

    def write_ros(self, scene: Scene, rows: np.ndarray, value: np.ndarray) -> None:
        placement.move(scene, rows, value, None)


class Rotation(Vector):
    dtype: Any = None

    def read_ros(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return placement.local_angles(scene, rows)

    def write_ros(self, scene: Scene, rows: np.ndarray, value: np.ndarray) -> None:
        placement.move(scene, rows, None, value)


class Scale(Vector):
    def write_ros(self, scene: Scene, rows: np.ndarray, value: np.ndarray) -> None:
        old = scene.table["scale"][rows]
        if len(changed := rows[(old != value).any(axis=1)]):
            placement.refuse_to_move_static(scene, rows, old, value)
            scene.table["scale"][rows] = value
            scene.rescaled()
            branches = scene.branches(changed)
            try:
                if scene.table["depth"][branches].any():
                    check_world_scale(scene.world_scale[branches])
            except Sim3dError:
                scene.table["scale"][rows] = old
                scene.rescaled()
                raise
            scene.touch(branches, self.change)


class Velocity(Vector):
    def write_ros(self, scene: Scene, rows: np.ndarray, value: np.ndarray) -> None:
        super().write_ros(scene, rows, value)
        scene.table["pushed"][rows] = True
        _warn_if_static(scene, rows, [self.name])


class Mobility(Choice):
    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        super().write(scene, rows, value)
        _warn_if_static(scene, rows, ["linear_velocity", "angular_velocity", "physics"])


class Physics(Flag):
    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        table = scene.table
        precise = table["precise_contacts"][rows]
        refuse_flat_bodies(table["shape"][rows], value & ~precise)
        _warn(scene, rows[value & precise], "has precise_contacts, so physics stays off")
        super().write(scene, rows, value & ~precise)
        _warn_if_static(scene, rows, [self.name])
        _warn_if_locked_body(scene, rows)


class Lock(Flag):
    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        super().write(scene, rows, value)
        _warn_if_locked_body(scene, rows)


class PreciseContacts(Flag):
    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        table = scene.table
        if (late := table["settled"][rows] & (table[self.name][rows] != value)).any():
            raise RowError(int(late.argmax()), "cannot change after the actor's first step")
        super().write(scene, rows, value)
        precise = rows[table[self.name][rows]]
        table["physics"][precise] = table["gravity"][precise] = False


def refuse_flat_bodies(shapes: np.ndarray, physics: np.ndarray) -> None:
    for index in np.flatnonzero(physics).tolist():
        if shapes[index] is not None and shapes[index].is_flat:
            raise RowError(index, "is refused: a flat shape has no volume, so it cannot have physics")


def _warn_if_static(scene: Scene, rows: np.ndarray, names: list[str]) -> None:
    if len(static := rows[scene.table["mobility"][rows] != 0]):
        for name in names:
            in_use = scene.table[name][static].reshape(len(static), -1).any(axis=1)
            _warn(scene, static[in_use], f"has mobility 'static', so {name} does not move it")


def _warn_if_locked_body(scene: Scene, rows: np.ndarray) -> None:
    table = scene.table
    locked = table["physics"][rows] & (table["location_locked"][rows] | table["rotation_locked"][rows])
    _warn(scene, rows[locked], "has physics, so location_locked and rotation_locked do not hold it")


def _warn(scene: Scene, rows: np.ndarray, message: str) -> None:
    if len(rows):
        warnings.warn(f"actor {scene.table['name'][rows[0]]!r} {message}", Sim3dWarning, stacklevel=6)
