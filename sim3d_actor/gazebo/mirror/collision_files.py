"""The files of collision meshes, and what becomes of a step when the disk has no room for one."""

import weakref
from pathlib import Path
from typing import Any

import numpy as np

from sim3d_actor.gazebo.mirror.geometry_messages import to_geometry
from sim3d_actor.geometry.assets import Assets, NoRoomError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Primitive, Shape
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial.vectors import Vector

_SPECK = Primitive("sphere", (1e-3, 1e-3, 1e-3))


class CollisionFiles:
    """Keeps each file for as long as its mesh lives.

    A step cannot stop half-way, so in the one that finds no room a speck stands in for the shape. That step
    fails at its end, and `check` refuses more until the shape can be had.

    Attributes:
        missing: The meshes for which specks stand in, each with its shape.
    """

    def __init__(self, scene: Scene, assets: Assets) -> None:
        self.missing: dict[Mesh, Shape] = {}
        self._scene = scene
        self._assets = assets
        self._held: weakref.WeakSet[Mesh] = weakref.WeakSet()
        self._orphans: list[Path] = []  # of meshes that have gone, which any thread may find at any time

    def geometry(self, shape: Shape, form: Primitive | Mesh, scale: Vector) -> Any:
        """Return the message for the form in which a shape collides."""
        if isinstance(form, Mesh):
            try:
                self._write(form)
            except NoRoomError as error:
                self._assets.failure = error
                self.missing[form] = shape
                self._scene.mark_changed(self._rows_with(shape), Change.BODY)  # so the next step tries again
                form = _SPECK
        return to_geometry(form, scale, self._assets)

    def check(self) -> None:
        """Raise `NoRoomError` if the next step would have to run with a speck."""
        for mesh, shape in list(self.missing.items()):
            if len(self._rows_with(shape)):
                self._write(mesh)
        self.missing.clear()

    def _rows_with(self, shape: Shape) -> np.ndarray:
        table = self._scene.table
        rows = self._scene.own_rows()
        return rows[table.collisions[rows] & (table.shape[rows] == shape)]

    def _write(self, mesh: Mesh) -> None:
        while self._orphans:
            self._assets.release([self._orphans.pop()])
        if mesh not in self._held:
            path = self._assets.mesh_file(mesh)
            self._assets.hold([path])
            self._held.add(mesh)
            self.missing.pop(mesh, None)
            weakref.finalize(mesh, self._orphans.append, path)
