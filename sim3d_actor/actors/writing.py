"""The one path by which properties change, whether an actor, a group, a file or a service asks."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor.actors import adding
from sim3d_actor.actors.kind_rules import RULES
from sim3d_actor.actors.lookup import EVERY_KIND, ORDINARY, find_property, kinds_among
from sim3d_actor.actors.properties import PROPERTIES, Properties
from sim3d_actor.actors.property_types import Joint, Property
from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.scene import trips
from sim3d_actor.scene.checkpoint import transaction, transaction_on
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene

Parsed = dict[Property[Any], Any]

_NAME = Properties.name
_PARENT = Properties.parent
_TRAJECTORY = Properties.followed_trajectory
_POSE = {Properties.translation, Properties.rotation}


class _Plan(NamedTuple):
    """What is the same for every write of some names to some kinds."""

    fields: list[Property[Any]]  # one for each name
    refusal: tuple[Kind, str, str] | None  # a kind, a property and the reason
    has_joints: bool
    is_pose_only: bool


def write(
    scene: Scene, rows: np.ndarray, values: Mapping[str, object], is_group: bool = False, is_new: bool = False
) -> None:
    """Change several properties of several rows: all of them or, after an error, none.

    Args:
        scene: Where the rows are.
        rows: Those to change.
        values: By the properties' names, in any spelling.
        is_group: Whether a value may be a list with an item for each row.
        is_new: Whether the actor is thrown away after an error, so that nothing needs undoing.
    """
    kinds = kinds_among(scene, rows)
    plan = _plan(tuple(values), kinds)
    if not len(rows):
        return
    if plan.refusal:
        _refuse(scene, rows, *plan.refusal)
    parsed = _parse(scene, rows, zip(plan.fields, values.values(), strict=False), is_group)
    if plan.is_pose_only and not scene.has_held_rows:  # this comes at every step, and nothing can fail now
        for field, value in parsed.items():
            field.write(scene, rows, value)
        return
    if plan.has_joints:
        parsed = _resolve_joints(scene, rows, parsed)
    with nullcontext() if is_new else _undoing(scene, rows, parsed):
        _apply(scene, rows, parsed, kinds)


def write_one(entity: Entity, values: Mapping[str, object], is_new: bool = False) -> None:
    """Do `write` for one actor."""
    write(entity.home, entity.rows, values, is_new=is_new)


@lru_cache(maxsize=1024)
def _plan(names: tuple[str, ...], kinds: int) -> _Plan:
    fields = [find_property(name, kinds or EVERY_KIND) for name in names]
    for field in fields:
        if fields.count(field) > 1:
            raise Sim3dError(f"{field.name} is given twice, under two names")
    has_joints = any(field.joint for field in fields)
    return _Plan(fields, _refusal(fields, Kind(kinds)), has_joints, _POSE.issuperset(fields))


def _refusal(fields: list[Property[Any]], kinds: Kind) -> tuple[Kind, str, str] | None:
    for kind in kinds:
        rules = RULES[kind]
        for field in fields:
            if kind in Kind.FOREIGN:
                return kind, field.name, adding.FOREIGN_REASON
            if rules.properties.get(field.name) is not field:
                return kind, field.name, f"has no property {field.name}"
            if field.name in rules.fixed:
                return kind, field.name, f"{field.name} cannot be set, since {rules.fixed[field.name]}"
    return None


def _refuse(scene: Scene, rows: np.ndarray, kind: Kind, name: str, reason: str) -> None:
    index = int(np.argmax(scene.table.kind[rows] == kind))
    raise _explained(scene, rows, name, RowError(index, reason))


def _parse(
    scene: Scene, rows: np.ndarray, values: Iterable[tuple[Property[Any], object]], is_group: bool
) -> Parsed:
    count = len(rows) if is_group else None
    parsed = {}
    for field, value in values:
        try:
            parsed[field] = field.parse(value, count)
        except Sim3dError as error:
            raise _explained(scene, rows, field.name, error) from None
    return parsed


def _resolve_joints(scene: Scene, rows: np.ndarray, parsed: Parsed) -> Parsed:
    """Replace the properties that act through others by those others."""
    resolved = {field: value for field, value in parsed.items() if field.joint is None}
    by_joint: dict[Joint, dict[str, Any]] = {}
    for field, value in parsed.items():
        if field.joint is not None:
            by_joint.setdefault(field.joint, {})[field.name] = value
    for joint, values in by_joint.items():
        try:
            replacements = {
                PROPERTIES.get(key, key): value for key, value in joint(scene, rows, values).items()
            }
            for field in replacements.keys() & resolved.keys() - {Properties.shape}:  # a mesh replaces that
                raise Sim3dError(f"{field.name} is given twice, under two names")
        except Sim3dError as error:
            raise _explained(scene, rows, error.subject or next(iter(values)), error) from None
        resolved |= _parse(scene, rows, replacements.items(), is_group=True)
    return resolved


def _undoing(scene: Scene, rows: np.ndarray, parsed: Parsed) -> AbstractContextManager[None]:
    """Return the cheapest transaction that will do. One property checks all before it changes anything."""
    if len(parsed) == 1 and (len(rows) == 1 or not (_PARENT in parsed or next(iter(parsed)).joint)):
        return nullcontext()
    if _NAME in parsed or _PARENT in parsed:
        return transaction(scene)
    return transaction_on(scene, rows)


def _apply(scene: Scene, rows: np.ndarray, parsed: Parsed, kinds: int) -> None:
    parents = parsed.pop(_PARENT, ())
    if _TRAJECTORY in parsed and len(parsed) > 1:  # the old one must not refuse a pose that comes along
        trips.end_trips(scene, rows)

    # Within the scene, the parent comes first, so that a pose in the same write is relative to it.
    moves = _guarded(scene, rows, _PARENT, adding.reparent_within, parents) if len(parents) else []
    for field in sorted(parsed, key=lambda each: (not each.goes_first(parsed[each]), each.order)):
        _guarded(scene, rows, field, field.write, parsed[field])
    if kinds != ORDINARY:
        _follow_up(scene, rows, parsed, Kind(kinds))
    for entity, parent in moves:
        try:
            adding.add(parent.home, entity, parent)
        except Sim3dError as error:
            raise _explained(scene, entity.rows, _PARENT.name, error) from None


def _follow_up(scene: Scene, rows: np.ndarray, parsed: Parsed, kinds: Kind) -> None:
    for kind in kinds:
        after_write = RULES[kind].after_write
        for action in {after_write[field.name] for field in parsed if field.name in after_write}:
            action(scene, rows[scene.table.kind[rows] == kind])


def _guarded(
    scene: Scene, rows: np.ndarray, field: Property[Any], action: Callable[..., Any], value: object
) -> Any:
    try:
        return action(scene, rows, value)
    except Sim3dError as error:
        raise _explained(scene, rows, field.name, error) from None


def _explained(scene: Scene, rows: np.ndarray, name: str, error: Sim3dError) -> Sim3dError:
    """Return the error with the name of the actor at fault, and with the property as its subject."""
    index = error.index if isinstance(error, RowError) else 0
    return Sim3dError(f"actor {scene.table.name[rows[index]]!r}: {error}").about(name)
