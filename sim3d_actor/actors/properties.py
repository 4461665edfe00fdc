# ruff: noqa: E501
"""Every property of an actor, declared once.

The constructor, groups, copies, scene files, the ROS services and the reference table all come from these
lines. Several values given at once are applied in this order.
"""

from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.actors import world_readings
from sim3d_actor.actors.appearance_properties import Color, Settings, TextureProperty
from sim3d_actor.actors.event_properties import Callback, EventKind, happened, of_event
from sim3d_actor.actors.geometry_properties import MeshArray, ShapeProperty
from sim3d_actor.actors.identity_properties import CoordinateSystem, Name, Parent, UserData
from sim3d_actor.actors.physics_properties import AttachedTo, Lock, Physics, PreciseContacts
from sim3d_actor.actors.pose_properties import (
    Mobility,
    Rotation,
    Scale,
    TrajectoryProperty,
    Translation,
    Velocity,
)
from sim3d_actor.actors.property_types import Derived, Flag, Integer, Number, Property, Vector
from sim3d_actor.geometry.texture import TextureMapping, TextureTransform
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.table import Column, blank_record
from sim3d_actor.spatial import coordinates

LINEAR, EXTENT, ANGULAR, TORQUE = coordinates.Quantity
VISUAL, BODY, SURFACE, FRAME = Change
HIT, BEGIN_OVERLAP, END_OVERLAP, CLICK = EventKind
ZERO = (0.0, 0.0, 0.0)
POSITIVE = (1e-6, limits.MAGNITUDE)


def _fraction(default: float, doc: str, change: Change = VISUAL) -> Number[float]:
    return Number(default, doc, (0.0, 1.0), change=change)


class Properties:
    """What an actor and a group of actors have in common."""

    __slots__ = ()

    # fmt: off
    name = Name("", "Unique in its world: a name that is taken gets a suffix.", change=FRAME)
    id = Derived[int](lambda scene, rows: scene.table.id[rows], "Never changes, and is never used again.")
    user_data = UserData(None, "Yours. It starts as an empty dict.")
    coordinate_system = CoordinateSystem(coordinates.NAMES, "The axes and angle unit of the actor's vectors. Changing it moves nothing.", change=FRAME)
    translation = Translation(ZERO, "Position relative to the parent.", LINEAR, unit="m")
    rotation = Rotation(ZERO, "Roll, pitch and yaw relative to the parent.", ANGULAR, unit="rad")
    scale = Scale((1.0, 1.0, 1.0), "Along the actor's own axes. It multiplies the parent's.", EXTENT, within=POSITIVE, change=VISUAL | BODY)
    mobility = Mobility("A static actor cannot move after its first step.", change=BODY)
    world_translation = Derived[np.ndarray](world_readings.translation, "Position in the world.", unit="m")
    world_rotation = Derived[np.ndarray](world_readings.rotation, "Roll, pitch and yaw in the world.", unit="rad")
    bounds = Derived[np.ndarray](world_readings.bounds, "Lowest and highest corner, in world axes, of a box around the actor and its descendants.", unit="m")

    shape = ShapeProperty("The geometry, centred on the actor's origin.", change=VISUAL | BODY)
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
    texture = TextureProperty(None, "An image. It is read at once, so the file may then go.", change=VISUAL)
    texture_transform = Settings[TextureTransform](TextureTransform(), "Where the texture lies and how it moves.", change=VISUAL)
    texture_mapping = Settings[TextureMapping](TextureMapping(), "What the texture does to the surface.", change=VISUAL)
    hidden = Flag(False, "Cameras, lidars, RViz and clicks miss it. It still collides.", change=VISUAL)
    label = Integer(0, "Its class in a segmentation camera's image.", (0, 255), change=VISUAL)

    linear_velocity = Velocity(ZERO, "Of the origin, in world axes. Without physics, the actor moves at it.", LINEAR, unit="m/s")
    angular_velocity = Velocity(ZERO, "In world axes. Without physics, the actor turns at it.", ANGULAR, unit="rad/s")
    world_linear_velocity = Derived[np.ndarray](world_readings.linear_velocity, "How fast the origin really moves, whatever moves it.", unit="m/s")
    world_angular_velocity = Derived[np.ndarray](world_readings.angular_velocity, "How fast the actor really turns, whatever turns it.", unit="rad/s")
    mass = Number[float](1.0, "Inertia follows from it, the shape and the scale.", POSITIVE, unit="kg", change=BODY)
    center_of_mass = Vector(ZERO, "From the origin, in the actor's axes. It scales with the actor.", LINEAR, unit="m", change=BODY)
    precise_contacts = PreciseContacts(False, "Collide on the true mesh, not its convex hull. Turns physics and gravity off. Fixed after the first step.", change=BODY)
    gravity = Flag(True, "Whether it falls, if it has physics.", change=BODY)
    physics = Physics(False, "Makes it a free body, which moves apart from its parent and carries its children.", change=BODY)
    attached_to = AttachedTo(None, "What a free body is welded to, where it now is: a robot's link, or an actor. None lets go.", change=BODY)
    collisions = Flag(True, "Whether bodies collide with it.", change=BODY)
    location_locked = Lock(False, "Only the surface moves at `linear_velocity`, as on a belt.")
    rotation_locked = Lock(False, "Only the surface turns at `angular_velocity`, as on a carousel.")
    friction = _fraction(0.7, "Two actors use their average.", SURFACE)
    restitution = _fraction(0.0, "Bounciness. A contact uses the average of both sides.", SURFACE)
    linear_damping = Number[float](0.0, "Slows a free body: by itself, its velocity falls as exp(-`linear_damping` × time).", (0, limits.MAGNITUDE), unit="1/s")
    angular_damping = Number[float](0.0, "The same for its turning.", (0, limits.MAGNITUDE), unit="1/s")
    force = Vector(ZERO, "On the centre of mass, in world axes, until changed. Needs physics.", LINEAR, unit="N")
    torque = Vector(ZERO, "In world axes, until changed. Needs physics.", TORQUE, unit="N·m")

    hit_event_enabled = Flag(False, "Report hits. Both sides need `collisions`.", change=SURFACE)
    overlap_event_enabled = Flag(False, "Report overlaps. Both sides need it, and at most one may have `collisions`.", change=SURFACE)
    on_hit = Callback(HIT, "Called with a `HitEvent`.")
    on_begin_overlap = Callback(BEGIN_OVERLAP, "Called with an `OverlapEvent`.")
    on_end_overlap = Callback(END_OVERLAP, "Called with an `OverlapEvent`.")
    on_click = Callback(CLICK, "Called with a `ClickEvent`.")

    hit_event = happened(HIT, "Whether a hit began in the step just run.")
    hit_self_id = of_event(HIT, "actor.id", int, "The id of the actor that was hit.")
    hit_other_id = of_event(HIT, "other_id", int, "The id of what hit it.")
    hit_other_actor_name = of_event(HIT, "other_name", str, "The name of what hit it.")
    hit_location = of_event(HIT, "location", tuple[float, float, float], "Where, in the world.", "m")
    begin_overlap_event = happened(BEGIN_OVERLAP, "Whether an overlap began in the step just run.")
    begin_overlap_self_id = of_event(BEGIN_OVERLAP, "actor.id", int, "The id of the actor that was entered.")
    begin_overlap_other_id = of_event(BEGIN_OVERLAP, "other_id", int, "The id of what entered.")
    begin_overlap_other_actor_name = of_event(BEGIN_OVERLAP, "other_name", str, "The name of what entered.")
    end_overlap_event = happened(END_OVERLAP, "Whether an overlap ended in the step just run.")
    end_overlap_self_id = of_event(END_OVERLAP, "actor.id", int, "The id of the actor that was left.")
    end_overlap_other_id = of_event(END_OVERLAP, "other_id", int, "The id of what left.")
    end_overlap_other_actor_name = of_event(END_OVERLAP, "other_name", str, "The name of what left.")
    click_event = happened(CLICK, "Whether it was clicked in or since the step just run.")
    click_actor_id = of_event(CLICK, "actor.id", int, "The id of the clicked actor.")
    click_actor_name = of_event(CLICK, "actor.name", str, "Its name.")
    click_location = of_event(CLICK, "location", tuple[float, float, float], "Where, in the world.", "m")

    followed_trajectory = TrajectoryProperty(None, "What it follows, from the moment at which this is set. None lets go. As an attribute, it is `followed_trajectory`.", name="trajectory")
    parent = Parent(None, "Changing it within a world moves nothing. A pose that is set along with it is relative to it.", change=BODY | FRAME)
    # fmt: on


PROPERTIES: dict[str, Property[Any]] = {
    field.name: field for field in vars(Properties).values() if isinstance(field, Property)
}
CALLBACKS = {field.kind: field for field in PROPERTIES.values() if isinstance(field, Callback)}

_STORED = [field for field in PROPERTIES.values() if field.dtype is not None]
_BLANK = blank_record({field.column: Column(field.dtype, field.stored_default) for field in _STORED})


def new_scene(system: int = 0) -> Scene:
    """Return an empty scene whose table has a column for each stored property."""
    return Scene(_BLANK, system)
