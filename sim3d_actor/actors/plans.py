"""From a file to a flat list of the actors that it asks for, before any of them is built."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sim3d_actor import limits
from sim3d_actor.actors.identity_properties import parent_name
from sim3d_actor.actors.kind_rules import RULES, file_types
from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.actors.property_types import ROS, InSystem, Vector
from sim3d_actor.errors import LocatedError, Sim3dError, unknown
from sim3d_actor.formats.keys import fold
from sim3d_actor.formats.section import Section
from sim3d_actor.formats.top_level import read_document
from sim3d_actor.importers.uris import find_file
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.spatial import single_rotation
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import per_axis

SAVED_SUFFIXES = (".yaml", ".yml", ".mat")
STRUCTURE_KEYS = ("children", "file", "add_mesh", "type")  # an entry's keys that are no properties


class PlannedActor(NamedTuple):
    """One actor of a plan. It comes after its parent."""

    entry: Section
    name: str | None = None
    back: int = 0  # how many places earlier its parent is; 0 if that is not in the plan
    loaded: "PlannedActor | None" = None  # the root of its `file`, which is applied before `entry`
    kind: Kind = Kind.ACTOR
    scale: np.ndarray | None = None  # in ROS axes; it multiplies the scale that results
    is_whole: bool = True  # what it leaves out has its default; a model file leaves that as it is


class Plan:
    """Actors in the order in which to build them."""

    def __init__(self) -> None:
        self.actors: list[PlannedActor] = []
        self._written: dict[str, list[int]] = {}  # the places of entries, by name
        self._parts: dict[str, list[int]] = {}  # likewise of what their files hold

    def append(self, planned: PlannedActor, parts: list[PlannedActor]) -> None:
        """Add an entry's actor, and then the parts of its file."""
        self._written.setdefault(planned.name or "", []).append(len(self.actors))
        self.actors.append(planned)
        for part in parts:
            self._parts.setdefault(part.name or "", []).append(len(self.actors))
            self.actors.append(part)
        if len(self.actors) > limits.ACTORS:
            raise planned.entry.error(f"the number of actors is over the limit of {limits.ACTORS:,}")

    def place_of_parent(self, entry: Section) -> int | None:
        """Return the place of the earlier actor that an entry names as its parent, if there is one."""
        name = parent_name(entry)
        if name is None:
            return None
        places = self._written.get(name) or self._parts.get(name, [])
        if len(places) > 1:
            raise entry.error(f"several earlier actors are named {name!r}", "parent")
        return places[0] if places else None


class Planner:
    """Reads each file once, so that even files that multiply each other are counted quickly."""

    def __init__(self) -> None:
        self._files: dict[tuple[object, ...], list[PlannedActor]] = {}
        self._reading: list[Path] = []

    def of_entries(
        self, entries: list[Section], kind: Kind = Kind.ACTOR
    ) -> tuple[list[PlannedActor], list[int]]:
        """Return the plan, and the places of `entries` in it. They are of `kind` unless they have a type."""
        plan = Plan()
        places = [self._add_entry(plan, entry, None, kind) for entry in entries]
        return plan.actors, places

    def of_file(self, path: Path, scale: npt.ArrayLike | None = None) -> list[PlannedActor]:
        """Return the plan of a model or a saved actor. Its first actor is its only root."""
        factors = per_axis("scale", 1 if scale is None else scale)
        key = (path.absolute(), *factors)
        if key not in self._files:
            if path.suffix.lower() in SAVED_SUFFIXES:
                root, *rest = self._of_saved(path)
                self._files[key] = [root._replace(scale=factors), *rest]
            else:
                self._files[key] = _of_model(path, factors)
        return self._files[key]

    def _add_entry(self, plan: Plan, written: Section, parent: int | None, usual_kind: Kind) -> int:
        kind = kind_of(written, usual_kind)
        entry = written.matched(entry_keys(kind), "property")
        if parent is None:
            parent = plan.place_of_parent(entry)
        elif "parent" in entry:
            raise entry.error("an entry among children cannot have another parent", "parent")

        root, *parts = [None] if entry.get("file") is None else self._of_file_key(entry)
        name = entry.text("name") if entry.get("name") is not None else root and root.name
        place = len(plan.actors)
        back = 0 if parent is None else place - parent
        plan.append(PlannedActor(entry, name, back, root, kind), [part for part in parts if part])
        for child in entry.sections("children"):
            self._add_entry(plan, child, place, Kind.ACTOR)
        return place

    def _of_file_key(self, entry: Section) -> list[PlannedActor]:
        section = entry
        key = "file"
        if isinstance(entry["file"], dict):
            section = entry.section("file").matched(("path", "scale"))
            key = "path"
        scale = None if section is entry else section.get("scale")
        with entry.located("file"):
            if "://" not in section.text(key):
                return self.of_file(section.path(key), scale)
            return self.of_file(find_file(section.text(key), section.folder), scale)

    def _of_saved(self, path: Path) -> list[PlannedActor]:
        top = _read_saved(path)
        if path.resolve() in self._reading:
            raise Sim3dError(f"{path} includes itself")
        limits.check("files that include one another", len(self._reading), limits.SCENE_FILE_INCLUDES)
        if top.get("scenario") is not None:
            raise top.error("a scenario cannot be part of an actor; load the file into a world", "scenario")
        self._reading.append(path.resolve())
        actors, _ = self.of_entries(top.sections("actors"))
        self._reading.pop()

        roots = [planned for planned in actors if not planned.back]
        if not roots:
            raise top.error("the file has no actors")
        for root in roots:
            name = parent_name(root.entry)
            if name:
                raise root.entry.error(f"parent {name!r} is no earlier actor of this file", "parent")
        if len(roots) == 1:
            return actors
        holder = PlannedActor(Section(top.source), is_whole=False)
        return [holder, *(each._replace(back=each.back or place) for place, each in enumerate(actors, 1))]


@lru_cache
def entry_keys(kind: Kind) -> dict[str, None]:
    """Return the keys that an entry of a kind may have, in order."""
    return dict.fromkeys([*RULES[kind].properties, *STRUCTURE_KEYS])


def kind_of(entry: Section, usual: Kind) -> Kind:
    """Return the kind that an entry's `type` asks for, or else the `usual` one."""
    key = next((key for key in entry if len(key) == 4 and fold(key) == "type"), None)
    if key is None or entry[key] is None:
        return usual
    types = {"actor": usual, **file_types()}
    with entry.located(key):
        kind = types[choice("type", entry[key], types)]
    return usual if RULES[kind].file_type == RULES[usual].file_type else kind


def _read_saved(path: Path) -> Section:
    if path.suffix.lower() != ".mat":
        return read_document(path)
    from sim3d_actor.formats.mat_file import read_mat

    top = read_mat(path)
    for entry in top["actors"]:  # all have the same fields, so each has those of the others' kinds too
        valid = entry_keys(kind_of(top.beside(entry), Kind.ACTOR))
        for key in [key for key, value in entry.items() if value is None and key not in valid]:
            del entry[key]
    return top


def _of_model(path: Path, scale: np.ndarray) -> list[PlannedActor]:
    from sim3d_actor.importers.model_file import SUFFIXES, read_model

    if path.suffix.lower() not in SUFFIXES:
        raise LocatedError(str(unknown("file type", path.suffix, [*SUFFIXES, *SAVED_SUFFIXES])), path)
    source = Section(str(path))
    actors: list[PlannedActor] = []
    waiting = [(read_model(path, scale), 0)]
    while waiting:
        node, parent = waiting.pop()
        place = len(actors)
        values: dict[str, object] = {"shape": node.shape}
        for name, value in node.properties.items():
            values[name] = InSystem(value, ROS) if isinstance(PROPERTIES[name], Vector) else value
        if place:
            values["coordinate_system"] = "ROS"
            values["translation"] = node.translation
            values["rotation"] = single_rotation.to_euler(node.quaternion)
        part_name = node.name if place else None
        actors.append(PlannedActor(source.beside(values), part_name, place - parent, is_whole=False))
        waiting.extend((child, place) for child in reversed(node.children))
    return actors
