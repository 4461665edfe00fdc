"""An actor's shape and material as the components of a Gazebo visual."""

from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.gazebo.backend.messages import Material, Visual
from sim3d_actor.gazebo.mirror.geometry_messages import to_geometry
from sim3d_actor.geometry.assets import Assets
from sim3d_actor.geometry.drawing import Drawing
from sim3d_actor.scene.drawings import drawings
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial.vectors import Vector

_MAPS = ("albedo_map", "normal_map", "roughness_map", "emissive_map")
_maps_of = attrgetter(*_MAPS)


class Picture(NamedTuple):
    """All that decides what a camera sees of an actor."""

    drawing: Drawing
    scale: Vector
    transparency: float
    shadows: bool
    label: int

    def differs_only_in_color(self, other: "Picture") -> bool:
        """Tell whether a live visual can be changed from one to the other."""
        colors = {"diffuse": other.drawing.diffuse, "emissive": other.drawing.emissive}
        return self._replace(drawing=self.drawing._replace(**colors)) == other  # type: ignore[arg-type]


def pictures(scene: Scene, rows: np.ndarray, time: float) -> list[Picture | None]:
    """Return None for an actor that is empty or hidden."""
    table = scene.table
    others = (table.transparency[rows].tolist(), table.shadows[rows].tolist(), table.label[rows].tolist())
    scales = map(tuple, scene.world_scale[rows].tolist())
    return [
        None if drawing is None else Picture(drawing, *values)
        for drawing, values in zip(
            drawings(scene, rows, time), zip(scales, *others, strict=True), strict=True
        )
    ]


class Visuals:
    """Serializes pictures. Many actors share one, so the results are kept."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self.components = lru_cache(maxsize=64)(self._components)  # few, since each holds a mesh

    def files(self, picture: Picture | None) -> tuple[Path, ...]:
        """Return the files that a picture needs, having written those that were not there."""
        if picture is None or picture.drawing.mesh is None:
            return ()
        images = filter(None, _maps_of(picture.drawing))
        return self._assets.mesh_file(picture.drawing.mesh), *map(self._assets.texture_file, images)

    def _components(self, picture: Picture) -> dict[str, bytes]:
        drawing = picture.drawing
        form = drawing.primitive or drawing.mesh
        assert form is not None
        return {
            "Geometry": to_geometry(form, picture.scale, self._assets).SerializeToString(),
            "Material": self._material(drawing).SerializeToString(),
            "Transparency": str(picture.transparency).encode(),
            "CastShadows": b"1" if picture.shadows else b"0",
            "SemanticLabel": str(picture.label).encode(),
            "VisibilityFlags": b"4294967295",
        }

    def recoloring(self, picture: Picture) -> bytes:
        """Return the command that gives a live visual these colours."""
        return Visual(material=self._material(picture.drawing)).SerializeToString()

    def _material(self, drawing: Drawing) -> Any:
        images = {name: getattr(drawing, name) for name in _MAPS}
        maps = {name: str(self._assets.texture_file(image)) for name, image in images.items() if image}
        return Material(
            ambient=_color(drawing.diffuse),
            diffuse=_color(drawing.diffuse),
            specular=_color((1.0, 1.0, 1.0)),
            emissive=_color(drawing.emissive),
            lighting=True,
            pbr={"type": "METAL", "roughness": drawing.roughness, "metalness": drawing.metalness, **maps},
        )


def _color(rgb: Vector) -> dict[str, float]:
    return dict(zip("rgba", (*rgb, 1.0), strict=True))
