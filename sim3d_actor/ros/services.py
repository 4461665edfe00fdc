"""The services that read and change actors. Each takes a request and returns the reply's other fields."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import orjson

import sim3d_actor.msg as msg
import sim3d_actor.srv as srv
from sim3d_actor import limits
from sim3d_actor.driving import DrivingActor
from sim3d_actor.driving.description import apply_to_driving_actor
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.keys import fold, match_key
from sim3d_actor.ros.frames import Frames
from sim3d_actor.ros.messages import event_message, header, packed
from sim3d_actor.scene import description
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Flag, Vector
from sim3d_actor.scene.group import Group
from sim3d_actor.scene.properties import PROPERTIES, in_order
from sim3d_actor.scene.transforms import FIELDS
from sim3d_actor.spatial.coordinates import NAMES, Quantity, system_index
from sim3d_actor.world import World

Reply = dict[str, Any]
_PHYSICAL = in_order(
    {
        n: n
        for n in msg.PhysicalProperties.get_fields_and_field_types()
        if n not in ("names", "coordinate_system")
    }
)


class Services:
    def __init__(self, world: World, frames: Frames) -> None:
        self._world, self._scene, self._frames = world, world.scene, frames
        self._recent: tuple[Any, ...] = ()

    def table(self) -> Iterator[tuple[str, type, Callable[[Any], Reply]]]:
        for kind in SERVICE_TYPES:
            name = service_name(kind)
            yield name, kind, getattr(self, name)

    def create_actors(self, request: Any) -> Reply:
        limits.check("actors", len(self._scene.by_name) + len(request.actors), limits.ACTORS)
        actors: list[Actor] = []
        with self._scene.transaction():
            for copying, specs in itertools.groupby(request.actors, key=lambda spec: bool(spec.copy_of)):
                if copying:
                    actors += [self._copy(spec) for spec in specs]
                else:
                    actors += description.create_actors(self._scene, [_entry(spec) for spec in specs])
            if request.scene:
                actors += self._world.add_scene(description.parse_scene(request.scene, "scene"))
        return _identities(actors)

    def _copy(self, spec: Any) -> Actor:
        actor = self._world.add(self._world[spec.copy_of].copy(children=True), spec.parent or None)
        description.apply_properties(actor, _entry(spec))
        return actor

    def delete_actors(self, request: Any) -> Reply:
        group = self._world.select(request.names)
        gone = self._scene.at(self._scene.branches(np.unique(group._locate()[1])))
        self._world.remove(group)
        return _identities(gone)

    def find_actors(self, request: Any) -> Reply:
        world = self._world
        group = world[request.root].branch() if request.root else Group([*world.actors, *world.models])
        name, match = match_key(request.property or "name", PROPERTIES, "property"), request.match or "exact"
        if request.value:
            value = (
                description.parse_value(request.value, name) if match.lower() == "exact" else request.value
            )
            group = group.find_by(name, value, match)
        return _identities(group)

    def get_transforms(self, request: Any) -> Reply:
        group = self._group(request.names, request.with_parts) if request.names else self._world.actors
        stamped = header(self._world.time, self._frames.world)
        return {"transforms": msg.Transforms(header=stamped, **self._read(group, FIELDS, request))}

    def set_transforms(self, request: Any) -> Reply:
        self.apply_transforms(request.transforms)
        return {}

    def apply_transforms(self, transforms: Any) -> None:
        group = self._group(transforms.names)
        arrays = {field.name: _per_name(transforms, field) for field in FIELDS}
        group.set_transforms(**arrays, coordinate_system=NAMES[self._system(transforms)])

    def get_physical_properties(self, request: Any) -> Reply:
        group = self._group(request.names) if request.names else self._world.actors
        return {"properties": msg.PhysicalProperties(**self._read(group, _PHYSICAL, request))}

    def set_physical_properties(self, request: Any) -> Reply:
        given = request.properties
        group, system = self._group(given.names), self._system(given)
        with self._scene.edit(group._locate()[1]):
            for field in _PHYSICAL:
                if (values := _per_name(given, field)) is not None:
                    group._assign(field, values, *([system] if isinstance(field, Vector) else []))
        return {}

    def get_properties(self, request: Any) -> Reply:
        group = self._group(request.names, request.with_children) if request.names else self._world.actors
        values = [description.describe(actor, request.properties or None) for actor in group]
        return {
            "names": [actor.name for actor in group],
            "values": [orjson.dumps(v).decode() for v in values],
        }

    def set_properties(self, request: Any) -> Reply:
        group = self._group(request.names, request.with_children)
        values = description.parse_properties(request.properties, "properties")
        with self._scene.transaction():
            for actor in group:
                if isinstance(actor, DrivingActor):
                    apply_to_driving_actor(actor, values)
                else:
                    description.apply_properties(actor, values)
        return {"names": [actor.name for actor in group]}

    def click(self, request: Any) -> Reply:
        ray = np.array([(v.x, v.y, v.z) for v in (request.origin, request.direction)])
        event = self._world.click(*Quantity.LINEAR.from_ros(ray, self._scene.system))
        return {"hit": True, "event": event_message(event, self._frames.world)} if event else {}

    def get_actor_profiles(self, request: Any) -> Reply:
        everyone = [actor for scenario in self._world.scenarios for actor in scenario.actors]
        actors = [self._driving_actor(name) for name in request.names] or everyone
        return {"profiles": [_from_dataclass(msg.ActorProfile, actor.profile) for actor in actors]}

    def get_target_poses(self, request: Any) -> Reply:
        ego = self._driving_actor(request.ego)
        targets = [_from_dataclass(msg.TargetPose, pose) for pose in ego.target_poses()]
        return {"header": header(self._world.time, self._frames.name(ego.name)), "targets": targets}

    def _driving_actor(self, name: str) -> DrivingActor:
        if not isinstance(actor := self._world[name], DrivingActor):
            raise Sim3dError(f"actor {name!r} is not of a driving scenario")
        return actor

    def _group(self, names: list[str], with_parts: bool = False) -> Group:
        """A client that streams poses names the same actors every time, so the last answer is kept."""
        key = (names, with_parts, self._scene.structure_version)
        if self._recent[:3] != key:
            group = self._world.select(names)
            self._recent = (
                *key,
                Group(part for actor in group for part in actor.branch()) if with_parts else group,
            )
        return self._recent[3]

    def _system(self, message: Any) -> int:
        return system_index(message.coordinate_system) if message.coordinate_system else self._scene.system

    def _read(self, group: Group, fields: Sequence[Any], request: Any) -> Reply:
        system, scene, rows = self._system(request), self._scene, group._locate()[1]
        reply: Reply = {"names": scene.table["name"][rows].tolist(), "coordinate_system": NAMES[system]}
        for field in fields:
            values = field.read(scene, rows, system) if isinstance(field, Vector) else field.read(scene, rows)
            reply[field.name] = values.tolist() if isinstance(field, Flag) else packed(values)
        return reply


SERVICE_TYPES = (
    srv.CreateActors,
    srv.DeleteActors,
    srv.FindActors,
    srv.GetTransforms,
    srv.SetTransforms,
    srv.GetPhysicalProperties,
    srv.SetPhysicalProperties,
    srv.GetProperties,
    srv.SetProperties,
    srv.Click,
    srv.GetActorProfiles,
    srv.GetTargetPoses,
)


def service_name(kind: type) -> str:
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in kind.__name__)[1:]


def _identities(actors: Any) -> Reply:
    return {"names": [actor.name for actor in actors], "ids": [actor.id for actor in actors]}


def _per_name(message: Any, field: Any) -> np.ndarray | None:
    values, count, shape = getattr(message, field.name), len(message.names), getattr(field, "shape", ())
    if not len(values):
        return None
    if len(values) != (needed := count * (3 if shape else 1)):
        raise Sim3dError(f"{field.name} has {len(values)} values, but {count} names need {needed}")
    return np.asarray(values).reshape(count, *shape)


def _entry(spec: Any) -> Any:
    """Return an ActorSpec as an entry of a scene file."""
    entry = description.parse_properties(spec.properties, "properties") if spec.properties else {}
    given = {name: value for name in _SPEC_PROPERTIES if (value := getattr(spec, name))}
    if spec.size and not spec.shape:
        raise Sim3dError(f"actor {spec.name!r} has a size but no shape")
    if spec.shape:
        given["shape"] = {"type": spec.shape, "size": spec.size.tolist() or [1, 1, 1]}
    written = set(map(fold, entry))
    for name, value in given.items():
        if fold(name) in written:
            raise Sim3dError(f"actor {spec.name!r} has {name} both as a field and in properties")
        entry[name] = value
    return entry


_SPEC_PROPERTIES = [n for n in msg.ActorSpec.get_fields_and_field_types() if n == "file" or n in PROPERTIES]


def _from_dataclass(kind: Any, value: Any) -> Any:
    message = kind()
    for name, item in dataclasses.asdict(value).items():
        blank = getattr(message, name)
        if isinstance(blank, np.ndarray):
            setattr(message, name, np.array(item, dtype=float))
        else:
            setattr(
                message,
                name,
                packed(item, blank.typecode) if hasattr(blank, "typecode") else type(blank)(item),
            )
    return message
