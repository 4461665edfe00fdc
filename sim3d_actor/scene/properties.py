# ruff: noqa: E501
"""Every property of an actor, declared once.

The constructor, groups, scene files, the ROS services and the reference table all come from these
lines. Several values given at once are applied in this order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.mesh import MESH_ARRAYS
from sim3d_actor.geometry.texture import TextureMapping, TextureTransform
from sim3d_actor.scene import names, special
from sim3d_actor.scene.appearance import Color, MeshArray, Settings, ShapeProperty, to_texture
from sim3d_actor.scene.fields import (
    Change,
    Derived,
    Flag,
    Integer,
    Number,
    Object,
    Property,
    Vector,
    boxed,
)
from sim3d_actor.spatial import coordinates, rotations
from sim3d_actor.spatial.coordinates import Quantity

if TYPE_CHECKING:
    from sim3d_actor.scene.scene import Scene

LINEAR, EXTENT, ANGULAR, TORQUE = Quantity
VISUAL, BODY, SURFACE, FRAME = Change.VISUAL, Change.BODY, Change.SURFACE, Change.FRAME
ZERO = (0.0, 0.0, 0.0)
FRACTION = (0.0, 1.0)
POSITIVE = (1e-6, limits.MAGNITUDE)


def _fraction(default: float, doc: str, change: Change = VISUAL) -> Number[float]:
    return Number(default, doc, FRACTION, change=change)


def _callback(doc: str) -> Object[Callable[[Any], object] | None]:
    def check(value: Any) -> Callable[[Any], object] | None:
        if value is not None and not callable(value):
            raise Sim3dError(f"must be a function or None, not {type(value).__name__}")
        return value

    return Object(None, doc, "a function of the event", check)


def _happened(kind: str, doc: str) -> Derived[bool]:
    return Derived(lambda scene, rows: np.array([(a, kind) in scene.events for a in scene.at(rows)]), doc)


def _of_event(kind: str, field: Callable[[Any], Any], doc: str, unit: str = "") -> Derived[Any]:
    def read(scene: Scene, rows: np.ndarray) -> np.ndarray:
        events = [scene.events.get((actor, kind)) for actor in scene.at(rows)]
        return boxed([event and field(event) for event in events])

    return Derived(read, doc, unit=unit)


def _world_translation(scene: Scene, rows: np.ndarray) -> np.ndarray:
    return LINEAR.from_ros(scene.poses.position[rows], scene.systems(rows))


def _world_rotation(scene: Scene, rows: np.ndarray) -> np.ndarray:
    return ANGULAR.from_ros(rotations.to_euler(scene.poses.quaternion[rows]), scene.systems(rows))


def _bounds(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Each actor's box takes in its descendants, so that a loaded model has the bounds of all its parts."""
    boxes = scene.bounds(rows)
    for index in np.flatnonzero(scene.table["child_rows"][rows].astype(bool)):
        branch = scene.branch(rows[index])
        if len(parts := scene.bounds(branch[scene.table["has_shape"][branch]])):
            boxes[index] = parts[:, 0].min(axis=0), parts[:, 1].max(axis=0)
    return np.sort(LINEAR.from_ros(boxes, scene.table["coordinate_system"][rows, None]), axis=1)


class Properties:
    """What an actor and a group of actors have in common."""

    # fmt: off
    name = special.Name("", "Unique in its world: a name that is taken gets a suffix.", names.RULE, names.check_name, change=FRAME)
    id = Derived[int](lambda scene, rows: scene.table["id"][rows], "Never changes, and is never used again.")
    user_data = Object[Any](None, "Yours. It starts as an empty dict.", "anything", lambda value: value)
    coordinate_system = special.CoordinateSystem(coordinates.NAMES, "The axes and angle unit of the actor's vectors. Changing it moves nothing.", change=FRAME)
    translation = special.Translation(ZERO, "Position relative to the parent.", LINEAR, unit="m")
    rotation = special.Rotation(ZERO, "Roll, pitch and yaw relative to the parent.", ANGULAR, unit="rad")
    scale = special.Scale((1.0, 1.0, 1.0), "Along the actor's own axes. It multiplies the parent's.", EXTENT, within=POSITIVE, change=VISUAL | BODY)
    mobility = special.Mobility(("movable", "static"), "A static actor cannot move after its first step.", change=BODY)
    world_translation = Derived[np.ndarray](_world_translation, "Position in the world.", unit="m")
    world_rotation = Derived[np.ndarray](_world_rotation, "Roll, pitch and yaw in the world.", unit="rad")
    bounds = Derived[np.ndarray](_bounds, "Lowest and highest corner, in world axes, of a box around the actor and its descendants.", unit="m")

    shape = ShapeProperty(None, "The geometry, centred on the actor's origin.", change=VISUAL | BODY)
    vertices = MeshArray("N×3 numbers", "The mesh's points.", shape, unit="m")
    faces = MeshArray("M×3 indices", "Its triangles, as zero-based rows of `vertices`.", shape)
    normals = MeshArray("N×3 numbers", "One per vertex; computed unless given.", shape)
    texture_coordinates = MeshArray("N×2 numbers", "Each vertex's place in the texture.", shape)
    vertex_colors = MeshArray("N×3 numbers", "Each vertex's red, green and blue; see `vertex_blend`.", shape)

    color = Color((0.8, 0.8, 0.8), "Base colour. Values above 1 glow.", (0, 1000), change=VISUAL)
    transparency = _fraction(0.0, "0 is opaque.")
    shininess = _fraction(0.3, "0 is matt.")
    metallic = _fraction(0.0, "0 is plastic, 1 is metal.")
    flat = _fraction(0.0, "0 shades smoothly, 1 shows facets.")
    shadows = Flag(True, "Whether it casts shadows.", change=VISUAL)
    vertex_blend = _fraction(0.0, "0 shows `color`, 1 shows `vertex_colors`.")
    two_sided = Flag(False, "Whether faces show from behind too.", change=VISUAL)
    texture = Object(None, "An image. It is read at once, so the file may then go.", "a PNG, JPEG or BMP file", to_texture, change=VISUAL)
    texture_transform = Settings(TextureTransform(), "Where the texture lies and how it moves.", change=VISUAL)
    texture_mapping = Settings(TextureMapping(), "What the texture does to the surface.", change=VISUAL)
    hidden = Flag(False, "Cameras, lidars, RViz and clicks miss it. It still collides.", change=VISUAL)
    label = Integer(0, "Its class in a segmentation camera's image.", (0, 255), change=VISUAL)

    linear_velocity = special.Velocity(ZERO, "Of the origin, in world axes. Without physics, the actor moves at it.", LINEAR, unit="m/s")
    angular_velocity = special.Velocity(ZERO, "In world axes. Without physics, the actor turns at it.", ANGULAR, unit="rad/s")
    mass = Number[float](1.0, "Inertia follows from it, the shape and the scale.", POSITIVE, unit="kg", change=BODY)
    center_of_mass = Vector(ZERO, "From the origin, in the actor's axes. It scales with the actor.", LINEAR, unit="m", change=BODY)
    precise_contacts = special.PreciseContacts(False, "Collide on the true mesh, not its convex hull. Turns physics and gravity off. Fixed after the first step.", change=BODY)
    gravity = Flag(True, "Whether it falls, if it has physics.", change=BODY)
    physics = special.Physics(False, "Makes it a free body, which moves apart from its parent and carries its children.", change=BODY)
    collisions = Flag(True, "Whether bodies collide with it.", change=BODY)
    location_locked = special.Lock(False, "Only the surface moves at `linear_velocity`, as on a belt.")
    rotation_locked = special.Lock(False, "Only the surface turns at `angular_velocity`, as on a carousel.")
    friction = _fraction(0.7, "Two actors use their average.", SURFACE)
    restitution = _fraction(0.0, "Bounciness. A contact uses the average of both sides.", SURFACE)
    force = Vector(ZERO, "On the centre of mass, in world axes, until changed. Needs physics.", LINEAR, unit="N")
    torque = Vector(ZERO, "In world axes, until changed. Needs physics.", TORQUE, unit="N·m")

    hit_event_enabled = Flag(False, "Report hits. Both sides need `collisions`.", change=SURFACE)
    overlap_event_enabled = Flag(False, "Report overlaps. Both sides need it, and at most one may have `collisions`.", change=SURFACE)
    on_hit = _callback("Called with a `HitEvent`.")
    on_begin_overlap = _callback("Called with an `OverlapEvent`.")
    on_end_overlap = _callback("Called with an `OverlapEvent`.")
    on_click = _callback("Called with a `ClickEvent`.")

    hit_event = _happened("hit", "Whether a hit began in the step just run.")
    hit_self_id = _of_event("hit", lambda event: event.actor.id, "The id of the actor that was hit.")
    hit_other_id = _of_event("hit", lambda event: event.other_id, "The id of what hit it.")
    hit_other_actor_name = _of_event("hit", lambda event: event.other_name, "The name of what hit it.")
    hit_location = _of_event("hit", lambda event: event.location, "Where, in the world.", "m")
    begin_overlap_event = _happened("begin_overlap", "Whether an overlap began in the step just run.")
    begin_overlap_self_id = _of_event("begin_overlap", lambda event: event.actor.id, "The id of the actor that was entered.")
    begin_overlap_other_id = _of_event("begin_overlap", lambda event: event.other_id, "The id of what entered.")
    begin_overlap_other_actor_name = _of_event("begin_overlap", lambda event: event.other_name, "The name of what entered.")
    end_overlap_event = _happened("end_overlap", "Whether an overlap ended in the step just run.")
    end_overlap_self_id = _of_event("end_overlap", lambda event: event.actor.id, "The id of the actor that was left.")
    end_overlap_other_id = _of_event("end_overlap", lambda event: event.other_id, "The id of what left.")
    end_overlap_other_actor_name = _of_event("end_overlap", lambda event: event.other_name, "The name of what left.")
    click_event = _happened("click", "Whether it was clicked in or since the step just run.")
    click_actor_id = _of_event("click", lambda event: event.actor.id, "The id of the clicked actor.")
    click_actor_name = _of_event("click", lambda event: event.actor.name, "Its name.")
    click_location = _of_event("click", lambda event: event.location, "Where, in the world.", "m")

    parent = special.Parent(None, "Changing it within a world moves nothing.", change=BODY | FRAME)
    # fmt: on

    __slots__ = ()

    def set(self, **values: Any) -> None:
        """Change several properties: all of them or, after an error, none."""
        scene, rows = self._locate()
        with scene.transaction() if "name" in values or "parent" in values else scene.edit(rows):
            self._assign_all(values)

    def _locate(self) -> tuple[Scene, np.ndarray]:
        raise NotImplementedError

    def _get(self, field: Property[Any]) -> Any:
        raise NotImplementedError

    def _assign_all(self, values: Mapping[str, Any]) -> None:
        if values.get("vertices") is not None and "faces" in values:  # one at a time, they might not fit
            values = dict(values)
            values["shape"] = {"type": "mesh"} | {
                name: values.pop(name) for name in values.keys() & MESH_ARRAYS
            }
        for field in in_order(values):
            self._assign(field, values[field.name])

    def _assign(self, field: Property[Any], value: Any, *system: int) -> None:
        """A vector may be given in another `system` than the actor's own."""
        scene, rows = self._locate()
        self._refuse_foreign()
        self._explained(
            field, field.write, scene, rows, self._explained(field, field.parse, value, len(rows)), *system
        )

    def _refuse_foreign(self) -> None:
        scene, rows = self._locate()
        if np.count_nonzero(foreign := scene.table["foreign"][rows]):
            raise Sim3dError(
                f"{scene.table['name'][rows[foreign.argmax()]]!r} is read-only: it is Gazebo's model, not our actor"
            )

    def _explained(self, field: Property[Any], action: Callable[..., Any], *arguments: Any) -> Any:
        """Call `action`, and make its errors name the actor and the property."""
        try:
            return action(*arguments)
        except Sim3dError as error:
            scene, rows = self._locate()
            who = (
                f"actor {scene.table['name'][rows[getattr(error, 'index', 0)]]!r}"
                if len(rows)
                else "no actor"
            )
            joint = " " if str(error).startswith(("must", "cannot", "is ")) else ": "
            raise Sim3dError(f"{who}: {field.name}{joint}{error}") from None


PROPERTIES: dict[str, Property[Any]] = {
    name: field for name, field in vars(Properties).items() if isinstance(field, Property)
}
_ORDER = {name: index for index, name in enumerate(PROPERTIES)}
# These values go first, since their opposites refuse changes that come earlier in the table.
_RELEASES = {"physics": ("false", "0"), "mobility": ("movable",)}


def find_property(name: str) -> Property[Any]:
    if name not in PROPERTIES:
        raise unknown("property", name, PROPERTIES)
    return PROPERTIES[name]


def in_order(values: Mapping[str, Any]) -> list[Property[Any]]:
    """Return the properties in the order in which to write these values."""
    first = [
        name
        for name, releases in _RELEASES.items()
        if name in values and str(values[name]).lower() in releases
    ]
    return sorted(map(find_property, values), key=lambda field: (field.name not in first, _ORDER[field.name]))


def state_properties() -> Iterator[Property[Any]]:
    """Yield the properties that together define an actor, apart from its place in the tree."""
    for field in PROPERTIES.values():
        if field.writable and not isinstance(field, MeshArray | special.Parent):
            yield field


def adopt_system(scene: Scene, rows: np.ndarray) -> None:
    """Read the numbers that new actors were given as being in the scene's coordinate system."""
    table = scene.table
    table["coordinate_system"][rows], table["system_given"][rows] = scene.system, True
    for field in PROPERTIES.values():
        if isinstance(field, Vector) and (values := field.read_ros(scene, rows)).any():
            field.write(scene, rows, values)
    for row in rows[table["shape_authored"][rows]]:
        Properties.shape.write(scene, np.array([row]), (table["shape"][row], True))
