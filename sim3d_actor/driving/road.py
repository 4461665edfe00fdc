"""Roads: fixed actors with an exact, textured surface, whose children are their painted lines."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.paths.clothoid_path import ClothoidPath
from sim3d_actor.paths.waypoints import route
from sim3d_actor.roads.lanes import LaneMarking, LaneSpec
from sim3d_actor.roads.pavement import Pavement, strip_faces
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Property
from sim3d_actor.validation.numbers import number, one_each

DEFAULT_WIDTH = 6.0  # m
ASPHALT = 0.3  # its shade of grey
PAINT_HEIGHT = 0.01  # m above the surface, to stay clear of its flat triangles
_LIFT = 0.001  # m: a road at the height of the ground would flicker
_TILE = 4.0  # m, of the texture
_FIXED = {"coordinate_system": "ISO8855", "mobility": "static", "shadows": False, "shininess": 0.0}


class Paint(Actor):
    """A road's markings of one colour."""

    __slots__ = ()


class Road(Actor):
    """Made by `DrivingScenario.road`."""

    __slots__ = ("_bank_angle", "_centers", "_gaps", "_lanes", "_road_id", "_width", "pavement")

    road_id = property(lambda self: self._road_id, doc="Counts from 1.")
    road_centers = property(lambda self: self._centers, doc="N×3, in metres.")
    road_width = property(lambda self: self._width, doc="In metres, along the banked surface.")
    bank_angle = property(
        lambda self: self._bank_angle, doc="Degrees at each centre; positive lifts the left."
    )
    lanes = property(lambda self: self._lanes, doc="Its `LaneSpec`, or None.")
    length = property(lambda self: self.pavement.path.length, doc="In metres, as seen from above.")

    def __init__(
        self, road_id: int, centers: Any, width: Any, lanes: Any, bank_angle: Any, **properties: Any
    ) -> None:
        if width is not None and lanes is not None:
            raise Sim3dError("a road takes width or lanes, not both: lanes decide its width")
        self._road_id, self._centers = road_id, route("centers", centers)
        self._lanes = lanes if lanes is None or isinstance(lanes, LaneSpec) else LaneSpec(lanes)
        width = self._lanes.road_width if self._lanes else DEFAULT_WIDTH if width is None else width
        self._width = number("width", width, 0.01, limits.ROAD_LENGTH)
        self._bank_angle = one_each("bank_angle", bank_angle, len(self._centers), "centre", -89, 89)
        self.pavement = Pavement(fixed_path(self._centers, self._bank_angle), self._width)
        self._gaps: dict[tuple[float, Pavement], np.ndarray] = {}  # by a line's offset and the other road
        vertices = self.pavement.vertices
        # The texture is laid out in world axes, so that roads look the same where they overlap.
        surface = Mesh(
            vertices + np.array([0, 0, _LIFT]),
            self.pavement.faces,
            texture_coordinates=vertices[:, :2] / _TILE,
        )
        looks = {"color": (ASPHALT,) * 3, "texture": None if "color" in properties else _asphalt()}
        defaults = {"shape": Shape.from_mesh(surface), "precise_contacts": True, "two_sided": True}
        name = properties.pop("name", None) or f"road{road_id}"
        super().__init__(name, **_FIXED | looks | defaults | properties)

    @property
    def markings(self) -> list[Paint]:
        return [child for child in self.children if isinstance(child, Paint)]

    def repaint(self, roads: Sequence["Road"]) -> None:
        """Lay the markings, leaving out what lies on another of `roads`, as in a junction."""
        others = [
            road.pavement for road in roads if road is not self and road.pavement.is_near(self.pavement)
        ]
        by_color: dict[tuple[float, ...], list[Mesh]] = {}
        for marking, middle in zip(self.lanes.marking, self.lanes.offsets, strict=True) if self.lanes else ():
            color = tuple(ASPHALT + marking.strength * (channel - ASPHALT) for channel in marking.color)
            for shift, dashed in marking.lines:
                if line := self._line(marking, middle + shift, dashed, others):
                    by_color.setdefault(color, []).append(line)
        scene, _ = self._locate()
        if stale := self.markings:
            scene.remove(stale)
        for index, (color, lines) in enumerate(by_color.items(), 1):
            name, shape = f"{self.name[:180]}_markings{index}", Shape.from_mesh(Mesh.join(lines))
            scene.add(
                Paint(name, shape=shape, color=color, label=self.label, collisions=False, **_FIXED), self
            )

    def _line(self, marking: LaneMarking, offset: float, dashed: bool, others: list[Pavement]) -> Mesh | None:
        path, stations = self.pavement.path, self.pavement.stations
        line, period = path.at(stations).beside(offset), marking.length + marking.space
        for other in others:
            if (offset, other) not in self._gaps:
                self._gaps[offset, other] = np.interp(other.covers(line), range(len(line)), stations)
        gaps = np.concatenate([np.zeros((0, 2)), *(self._gaps[offset, other] for other in others)])
        dashes = [np.arange(start, path.length, period) for start in (0, marking.length) if dashed]
        stations = np.unique(np.concatenate([stations, gaps.ravel(), *dashes]).round(6))
        middles = (stations[:-1] + stations[1:]) / 2
        begun, ended = (np.searchsorted(np.sort(ends), middles) for ends in gaps.T)
        painted = (begun == ended) & ((middles % period < marking.length) | (not dashed))
        if not painted.any():
            return None
        sides = path.at(stations[:, None]).beside(offset + np.array([0.5, -0.5]) * marking.width)
        used, faces = np.unique(strip_faces(np.flatnonzero(painted)), return_inverse=True)
        return Mesh(sides.reshape(-1, 3)[used] + [0, 0, PAINT_HEIGHT], faces.reshape(-1, 3))

    def _assign(self, field: Property[Any], value: Any, *system: int) -> None:
        if field.name in ("translation", "rotation", "scale", "parent"):
            raise Sim3dError(f"road {self.name!r}: {field.name} cannot be set, since its centers place it")
        super()._assign(field, value, *system)


def fixed_path(centers: np.ndarray, bank_angle: np.ndarray) -> ClothoidPath:
    """Return the path of a road or a barrier."""
    path = ClothoidPath(centers, np.radians(bank_angle))
    limits.check("metres of road or barrier", round(path.length), limits.ROAD_LENGTH)
    return path


@cache
def _asphalt() -> Texture:
    from PIL import Image

    grain = np.random.default_rng(0).normal(255 * ASPHALT, 9, (256, 256))
    return Texture.from_image(Image.fromarray(grain.astype(np.uint8)).convert("RGB"), "asphalt")
