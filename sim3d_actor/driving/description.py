"""The `scenario` of a scene file. Its keys are the Python names."""

import copy
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from sim3d_actor.driving.actor import DrivingActor
from sim3d_actor.driving.scenario import DrivingScenario
from sim3d_actor.driving.vehicle import Vehicle
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.formats.keys import fold
from sim3d_actor.formats.mesh_arrays import mesh_arrays
from sim3d_actor.formats.section import Section
from sim3d_actor.formats.top_level import read_document
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.roads.lanes import LaneMarking, LaneSpec
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.description import apply_properties
from sim3d_actor.scene.plans import ENTRY_KEYS
from sim3d_actor.scene.values import ValueReader, extra_attributes
from sim3d_actor.validation.choices import choice

T = TypeVar("T")
_ROAD_KEYS = ("centers", "width", "lanes", "bank_angle")
_BARRIER_KEYS = ("road", "centers", "edge", "kind", "offset", "bank_angle", "segment_length", "segment_gap")
_TRAJECTORY_KEYS = ("waypoints", "speed", "wait_time", "yaw", "bank_angle")
_MOTIONS = {"trajectory": _TRAJECTORY_KEYS, "smooth_trajectory": (*_TRAJECTORY_KEYS, "jerk")}
_ATTACHMENTS = ("parent", "children", "file", "add_mesh")  # they need the actor to exist


def load_scenario(path: Any) -> DrivingScenario:
    top = read_document(path)
    if top.get("scenario") is None:
        raise top.error("the file has no scenario")
    return build_scenario(top.section("scenario"))


def build_scenario(description: Mapping[str, Any]) -> DrivingScenario:
    top = Section().beside(description).matched(("sample_time", "stop_time", "roads", "barriers", "actors"))
    builder = _Builder(top)
    for key, add in (("roads", builder.road), ("barriers", builder.barrier), ("actors", builder.actor)):
        for entry in top.sections(key):
            add(entry)
    return builder.scenario


def apply_to_driving_actor(actor: DrivingActor, values: Section) -> None:
    """Like `apply_properties`, but `values` may hold a trajectory too."""
    entry = values.matched((*_MOTIONS, *_settings(type(actor)), *ENTRY_KEYS), "property")
    rest = copy.copy(entry)
    for key in _MOTIONS:
        rest.pop(key, None)
    apply_properties(actor, rest)
    _Builder(actor._scenario).motion(actor, entry)


class _Builder:
    def __init__(self, scenario: Section | DrivingScenario) -> None:
        self._reader, self._blank = ValueReader(), Actor()
        if isinstance(scenario, Section):
            scenario = self._call(DrivingScenario, scenario, without=("roads", "barriers", "actors"))
        self.scenario = scenario

    def road(self, entry: Section) -> None:
        entry = _requiring("centers", entry.matched((*_ROAD_KEYS, *ENTRY_KEYS)))
        self._attach(self._call(self.scenario.road, entry, without=_ATTACHMENTS), entry)

    def barrier(self, entry: Section) -> None:
        ordinary = [key for key in ENTRY_KEYS if key not in _ATTACHMENTS]
        self._call(
            self.scenario.barrier, entry.matched((*_BARRIER_KEYS, *_settings(DrivingActor), *ordinary))
        )

    def actor(self, entry: Section) -> None:
        key = next((key for key in entry if fold(key) == "type"), "type")
        with entry.located(key):
            is_vehicle = choice("type", entry.get(key, "actor"), ("actor", "vehicle")) == "vehicle"
        kind, add = (Vehicle, self.scenario.vehicle) if is_vehicle else (DrivingActor, self.scenario.actor)
        entry = entry.matched(("type", *_MOTIONS, *_settings(kind), *ENTRY_KEYS), "property")
        actor = self._call(add, entry, without=("type", *_MOTIONS, *_ATTACHMENTS))
        self._attach(actor, entry)
        self.motion(actor, entry)

    def motion(self, actor: DrivingActor, entry: Section) -> None:
        if entry.keys() >= _MOTIONS.keys():
            raise entry.error("an actor has a trajectory or a smooth_trajectory, not both", "trajectory")
        for key in entry.keys() & _MOTIONS.keys():
            self._call(
                getattr(actor, key), _requiring("waypoints", entry.section(key).matched(_MOTIONS[key]))
            )

    def _attach(self, actor: Actor, entry: Section) -> None:
        if keys := entry.keys() & _ATTACHMENTS:
            attachments = entry.beside({"name": actor.name, **{key: entry[key] for key in keys}})
            attachments.lines, attachments.typed = (
                entry.lines,
                {k: v for k, v in entry.typed.items() if k in keys},
            )
            apply_properties(actor, attachments)

    def _call(self, function: Callable[..., T], entry: Section, without: tuple[str, ...] = ()) -> T:
        """Pass the entry's keys as keywords. An error gets the line of the first key that it names."""
        keywords = {}
        for key in entry:
            if key not in without:
                with entry.located(key):
                    keywords[key] = self._value(entry, key)
        try:
            return function(**keywords)
        except Sim3dError as error:
            words = re.findall(r"\w+", re.sub("'[^']*'", "", str(error)))
            raise entry.error(error, next((word for word in words if word in keywords), None)) from None

    def _value(self, entry: Section, key: str) -> Any:
        value = entry[key]
        if key == "name" and value is not None:
            return entry.text(key)
        if key in ("stop_time", "exit_time"):
            return [_time(item) for item in value] if isinstance(value, list) else _time(value)
        if key == "road":
            roads = {label: road for road in self.scenario.roads for label in (str(road.road_id), road.name)}
            if (label := entry.typed.get(key, str(value))) not in roads:
                raise unknown("road", label, roads)
            return roads[label]
        if key == "marking" and isinstance(value, list):
            return [self._instance(LaneMarking, entry, item, key) for item in value]
        if key in ("lanes", "marking"):
            return self._instance(LaneSpec if key == "lanes" else LaneMarking, entry, value, key)
        if key == "mesh" and isinstance(value, Mapping):
            return Mesh(**mesh_arrays(entry.section(key)))
        return self._reader.read(entry, key, self._blank)

    def _instance(self, kind: type, entry: Section, value: Any, key: str) -> Any:
        """Build a dataclass from a mapping of its fields, or from just the first of them."""
        if not isinstance(value, Mapping):
            return None if value is None else kind(value)
        section = entry.beside(value, key).matched([field.name for field in fields(kind)])
        return self._call(kind, _requiring("num_lanes", section) if kind is LaneSpec else section)


def _settings(kind: type) -> list[str]:
    return [name for name, writable in extra_attributes(kind).items() if writable]


def _requiring(key: str, entry: Section) -> Section:
    if key not in entry:
        raise entry.error(f"{key} is missing")
    return entry


def _time(value: Any) -> Any:
    return float("inf") if value is None or (isinstance(value, str) and value.lower() == "inf") else value
