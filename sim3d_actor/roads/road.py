"""Roads as actors: fixed, with an exact and textured surface, and with their painted lines as children."""

from collections.abc import Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

from sim3d_actor.actors import adding, creation
from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.kind_rules import handle_of, handles
from sim3d_actor.actors.property_types import Derived, boxed
from sim3d_actor.actors.writing import write_one
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.roads.lanes import LaneSpec
from sim3d_actor.roads.layout import RoadLayout
from sim3d_actor.roads.markings import ASPHALT, paint_meshes
from sim3d_actor.roads.pavement import Pavement
from sim3d_actor.scene import tree
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene

_LIFT = 0.001  # m: a road at the height of the ground would flicker
_TILE = 4.0  # m, of the texture
_SCENERY = {"coordinate_system": "ISO8855", "mobility": "static", "shadows": False, "shininess": 0.0}
_PLACED = dict.fromkeys(
    ("translation", "rotation", "scale", "parent", "mobility"), "its centers place the road"
)


def _of_layout(path: str, doc: str) -> Derived[Any]:
    value_of = attrgetter(path)

    def read(scene: Scene, rows: np.ndarray) -> np.ndarray:
        designs = scene.table.design[rows]
        return boxed([value_of(design) if isinstance(design, RoadLayout) else None for design in designs])

    return Derived(read, doc)


@handles(Kind.PAINT, fixed=_PLACED)
class Paint(Actor):
    """A road's markings of one colour."""

    __slots__ = ()


@handles(Kind.ROAD, fixed=_PLACED)
class Road(Actor):
    """Made by `DrivingScenario.road`."""

    __slots__ = ()

    road_id = Derived[int](lambda scene, rows: scene.table.number[rows], "Counts from 1.")
    road_centers: Derived[np.ndarray] = _of_layout("centers", "N×3, in metres.")
    road_width: Derived[float] = _of_layout("width", "In metres, along the banked surface.")
    bank_angle: Derived[np.ndarray] = _of_layout(
        "bank_angle", "Degrees at each centre; positive lifts the left."
    )
    lanes: Derived[LaneSpec | None] = _of_layout("lanes", "Its `LaneSpec`, or None.")
    length: Derived[float] = _of_layout("pavement.path.length", "In metres, as seen from above.")

    @property
    def pavement(self) -> Pavement:
        """Its surface."""
        return self.entity.home.table.design[self.entity.row].pavement

    @property
    def markings(self) -> list[Paint]:
        """Its painted lines, one actor for each colour."""
        scene = self.entity.home
        return list(map(handle_of, scene.at(tree.children(scene, self.entity.row, Kind.PAINT))))


def create_road(layout: RoadLayout, name: str, properties: Mapping[str, object]) -> Entity:
    """Return a road that is in no scene yet. `repaint` gives it its markings once it is."""
    vertices = layout.pavement.vertices
    # The texture is laid out in world axes, so that roads look the same where they overlap.
    surface = Mesh(
        vertices + [0, 0, _LIFT], layout.pavement.faces, texture_coordinates=vertices[:, :2] / _TILE
    )
    defaults = {
        "shape": Shape.from_mesh(surface),
        "precise_contacts": True,
        "two_sided": True,
        "color": (ASPHALT,) * 3,
        "texture": None if "color" in properties else _asphalt(),
    }
    road = creation.create(name=name)
    write_one(road, _SCENERY | defaults, is_new=True)
    creation.become(road, Kind.ROAD)
    road.home.table.design[road.row] = layout
    write_one(road, properties, is_new=True)
    return road


def roads_in(scene: Scene) -> list[Road]:
    """Return all roads of a scene, in the order of their ids."""
    rows = scene.rows_of_kind(Kind.ROAD)
    return list(map(handle_of, scene.at(rows[np.argsort(scene.table.number[rows])])))


def repaint_around(scene: Scene, pavement: Pavement) -> None:
    """Lay the markings of each road that comes near a pavement which has come or gone."""
    roads = roads_in(scene)
    for road in roads:
        if road.pavement.is_near(pavement):
            others = [other.pavement for other in roads if other is not road]
            _repaint(road, [other for other in others if other.is_near(road.pavement)])


def _repaint(road: Road, others: list[Pavement]) -> None:
    scene = road.entity.home
    meshes = paint_meshes(scene.table.design[road.entity.row], others)
    if road.markings:
        tree.remove(scene, [paint.entity for paint in road.markings])
    for number, (color, mesh) in enumerate(meshes.items(), 1):
        paint = creation.create(name=f"{road.name[:180]}_markings{number}")
        values = {"shape": Shape.from_mesh(mesh), "color": color, "label": road.label, "collisions": False}
        write_one(paint, _SCENERY | values, is_new=True)
        adding.add(scene, paint, road.entity)
        creation.become(paint, Kind.PAINT)


@cache
def _asphalt() -> Texture:
    from PIL import Image

    grain = np.random.default_rng(0).normal(255 * ASPHALT, 9, (256, 256))
    return Texture.from_image(Image.fromarray(grain.astype(np.uint8)).convert("RGB"), "asphalt")
