"""The `scenario` of a scene file. Its keys are the Python names."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from sim3d_actor.actors import creation
from sim3d_actor.actors.building import apply_entry
from sim3d_actor.actors.file_assets import AssetReader
from sim3d_actor.actors.kind_rules import RULES
from sim3d_actor.actors.plans import entry_keys, kind_of
from sim3d_actor.driving.property_types import never_as_infinity
from sim3d_actor.errors import unknown
from sim3d_actor.formats.section import Section
from sim3d_actor.roads.lanes import LaneMarking, LaneSpec
from sim3d_actor.scene.kinds import Kind

T = TypeVar("T")

_TIMES = ("sample_time", "stop_time")
_ROAD_KEYS = ("centers", "width", "lanes", "bank_angle")
_BARRIER_KEYS = ("road", "centers", "edge", "kind", "offset", "bank_angle", "segment_length", "segment_gap")
_ATTACHMENTS = ("children", "file", "add_mesh")  # they need the road to exist


def build_scenario(scenario_type: Callable[..., T], description: Mapping[str, object]) -> T:
    """Return a new scenario, which is in no world yet, with all that the mapping describes."""
    top = Section().beside(description).matched((*_TIMES, *_LISTS))
    with top.located_by_subject():
        scenario = scenario_type(**{key: never_as_infinity(top[key]) for key in _TIMES if key in top})
    for key, add in _LISTS.items():
        for entry in top.sections(key):
            add(scenario, entry)
    return scenario


def _add_road(scenario: Any, written: Section) -> None:
    entry = written.matched((*_ROAD_KEYS, *RULES[Kind.ACTOR].properties, *_ATTACHMENTS))
    _require(entry, "centers")
    keywords = _keywords(entry, Kind.ACTOR, raw=_ROAD_KEYS)
    if "lanes" in entry:
        with entry.located("lanes"):
            keywords["lanes"] = _lanes(entry)
    with entry.located_by_subject():
        road = scenario.road(**keywords)
    attachments = Section(entry.source, entry.folder, entry.line)
    for key in entry.keys() & set(_ATTACHMENTS):
        attachments.copy_entry(entry, key, key)
    if attachments:
        apply_entry(road.entity, attachments)


def _add_barrier(scenario: Any, written: Section) -> None:
    entry = written.matched((*_BARRIER_KEYS, *RULES[Kind.BARRIER].properties.keys() - {"parent"}))
    keywords = _keywords(entry, Kind.BARRIER, raw=_BARRIER_KEYS)
    if "road" in entry:
        roads = {label: road for road in scenario.roads for label in (str(road.road_id), road.name)}
        label = entry.typed.get("road", str(entry["road"]))
        if label not in roads:
            raise entry.error(unknown("road", label, roads), "road")
        keywords["road"] = roads[label]
    with entry.located_by_subject():
        scenario.barrier(**keywords)


def _add_actor(scenario: Any, written: Section) -> None:
    kind = kind_of(written, Kind.DRIVING_ACTOR)
    if kind not in Kind.ROAD_USER:
        raise written.error("type must be actor or vehicle", "type")
    entry = written.matched(entry_keys(kind), "property")
    with entry.located("name"):
        name = None if entry.get("name") is None else entry.text("name")
        actor = scenario.vehicle(name) if kind is Kind.VEHICLE else scenario.actor(name)
    apply_entry(actor.entity, entry)


_LISTS = {"roads": _add_road, "barriers": _add_barrier, "actors": _add_actor}  # in the order to build them in


def _keywords(entry: Section, kind: Kind, raw: Collection[str]) -> dict[str, object]:
    """Return an entry as keyword arguments. Those that are not `raw` are properties of a `kind`."""
    blank = creation.create(kind)
    assets = AssetReader()
    keywords = {key: entry[key] for key in entry if key in raw}
    for key in entry.keys() - {*raw, *_ATTACHMENTS}:
        with entry.located(key):
            keywords[key] = RULES[kind].properties[key].from_file(entry, blank, assets)
    return keywords


def _lanes(road: Section) -> LaneSpec | None:
    """Take a mapping of the fields, or just the number of lanes."""
    if not isinstance(road["lanes"], Mapping):
        return None if road["lanes"] is None else LaneSpec(road["lanes"])
    section = road.section("lanes").matched([field.name for field in fields(LaneSpec)])
    _require(section, "num_lanes")
    marking = section.get("marking")
    with section.located("marking"):
        if isinstance(marking, list):
            marking = [_marking(section, item) for item in marking]
        elif marking is not None:
            marking = _marking(section, marking)
    with section.located_by_subject():
        return LaneSpec(**{**section, "marking": marking})


def _marking(lanes: Section, value: Any) -> LaneMarking:
    """Take a mapping of the fields, or just the type."""
    if not isinstance(value, Mapping):
        return LaneMarking(value)
    section = lanes.beside(value, "marking").matched([field.name for field in fields(LaneMarking)])
    if "color" in section and section["color"] is None:
        raise section.error(
            "color has no value; a hex code needs quotes, since '#' starts a comment", "color"
        )
    with section.located_by_subject():
        return LaneMarking(**section)


def _require(entry: Section, key: str) -> None:
    if key not in entry:
        raise entry.error(f"{key} is missing")
