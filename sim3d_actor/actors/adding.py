"""Putting actors into a scene or under a parent, and taking them out."""

from collections.abc import Iterable, Sequence

import numpy as np

from sim3d_actor.actors.geometry_properties import GivenShape
from sim3d_actor.actors.kind_rules import RULES
from sim3d_actor.actors.pose_properties import MotionVector
from sim3d_actor.actors.properties import PROPERTIES, Properties
from sim3d_actor.actors.property_types import Vector, boxed
from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.scene import tree
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.scene import Entity, Scene

FOREIGN_REASON = "it is read-only, since it is Gazebo's model and not our actor"
_VECTORS = [field for field in PROPERTIES.values() if isinstance(field, Vector)]


def add(scene: Scene, entity: Entity, parent: Entity | None = None) -> None:
    """Bring a branch into `scene`, with its pose relative to `parent`. One that is in it stays put."""
    source = entity.home
    refuse_foreign(source, entity.rows)
    if parent is not None:
        reason = RULES[entity.kind].fixed.get("parent")
        if reason:
            raise Sim3dError(f"actor {entity.name!r}: parent cannot be set, since {reason}")
    if source is scene:
        tree.reparent(entity, parent)
        return
    rows = tree.transplant(entity, scene, parent)
    if scene.is_in_gazebo:
        if scene.system:
            _adopt_system(scene, rows[~scene.table.has_own_system[rows]])
        scene.table.has_own_system[rows] = True


def remove(scene: Scene, entities: Iterable[Entity]) -> None:
    """Remove actors with their descendants."""
    entities = list(entities)
    refuse_foreign(scene, scene.rows_of(entities))
    tree.remove(scene, entities)


def reparent_within(
    scene: Scene, rows: np.ndarray, parents: Sequence[Entity | str | None]
) -> list[tuple[Entity, Entity]]:
    """Give rows the parents that are in their own scene. Return the other actors, each with its parent."""
    moves = []
    for index, (entity, given) in enumerate(zip(scene.at(rows), parents, strict=True)):
        try:
            parent = scene[given] if isinstance(given, str) else given
            if parent is None or parent.home is scene:
                tree.reparent(entity, parent)
            elif scene.is_in_gazebo:
                raise Sim3dError(f"parent must be in the same world, which {parent.name!r} is not")
            else:
                moves.append((entity, parent))
        except Sim3dError as error:
            raise RowError(index, str(error)) from None
    return moves


def refuse_foreign(scene: Scene, rows: np.ndarray) -> None:
    """Raise if any of `rows` stands for one of Gazebo's other models."""
    is_foreign = scene.table.is_foreign[rows]
    if np.count_nonzero(is_foreign):
        raise Sim3dError(f"actor {scene.table.name[rows[is_foreign.argmax()]]!r}: {FOREIGN_REASON}")


def _adopt_system(scene: Scene, rows: np.ndarray) -> None:
    """Read the numbers that new actors were given in their own axes as being in the scene's system."""
    table = scene.table
    table.coordinate_system[rows] = scene.system
    scene.mark_changed(rows, Change.FRAME)
    bits = table.in_own_axes[rows]
    for field in _VECTORS:
        given = rows[bits & field.axes_bit != 0]
        if isinstance(field, MotionVector):
            given = given[~table.is_following[given]]
        if len(given):
            field.write(scene, given, field.read_ros(scene, given))
    shaped = rows[bits & Properties.shape.axes_bit != 0]
    if len(shaped):
        Properties.shape.write(
            scene, shaped, boxed([GivenShape(shape, True) for shape in table.shape[shaped]])
        )
