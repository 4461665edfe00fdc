"""From a file to a flat list of the actors that it asks for, before any of them is built."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.formats.section import Section
from sim3d_actor.formats.top_level import read_document
from sim3d_actor.scene.properties import PROPERTIES
from sim3d_actor.spatial import rotations
from sim3d_actor.validation.numbers import per_axis

ENTRY_KEYS = dict.fromkeys([*PROPERTIES, "children", "file", "add_mesh"])
SAVED_SUFFIXES = (".yaml", ".yml", ".mat")


class Step(NamedTuple):
    """One actor of a plan. It comes after its parent."""

    entry: Section
    name: str | None = None
    back: int = 0  # how many steps earlier its parent is; 0 if that is not in the plan
    loaded: "Step | None" = None  # the root of its `file`, which is applied before `entry`
    scale: Any = 1  # multiplies the scale that results
    is_whole: bool = True  # what it leaves out has its default; a model file leaves that as it is


class Planner:
    """Reads each file once, so that even files that multiply each other are counted quickly."""

    def __init__(self) -> None:
        self._plans: dict[tuple[Any, ...], list[Step]] = {}
        self._reading: list[Path] = []

    def of_entries(self, entries: list[Section], keys: Any = ENTRY_KEYS) -> tuple[list[Step], list[int]]:
        """Return the steps, and the places of `entries` among them. `keys` are those valid in `entries`."""
        steps: list[Step] = []
        written: dict[str, list[int]] = {}
        parts: dict[str, list[int]] = {}

        def plan(entry: Section, parent: int | None) -> int:
            index, name = len(steps), entry.text("name") if entry.get("name") is not None else None
            if "parent" in entry and parent is not None:
                raise entry.error("an entry among children cannot have another parent", "parent")
            if wanted := parent_name(entry):
                earlier = written.get(wanted) or parts.get(wanted, [])
                if len(earlier) > 1:
                    raise entry.error(f"several earlier actors are named {wanted!r}", "parent")
                parent = earlier[0] if earlier else None
            loaded = [] if entry.get("file") is None else self._of_key(entry)
            root, rest = loaded[0] if loaded else None, loaded[1:]
            name = root.name if name is None and root else name
            steps.extend([Step(entry, name, 0 if parent is None else index - parent, root), *rest])
            if len(steps) > limits.ACTORS:
                raise entry.error(f"the number of actors is over the limit of {limits.ACTORS:,}")
            written.setdefault(name or "", []).append(index)
            for place, part in enumerate(rest, index + 1):
                parts.setdefault(part.name or "", []).append(place)
            for child in entry.sections("children"):
                plan(child.matched(ENTRY_KEYS, "property"), index)
            return index

        return steps, [plan(entry.matched(keys, "property"), None) for entry in entries]

    def of_file(self, path: Path, scale: Any = None) -> list[Step]:
        """Return the steps of a model or a saved actor. The first is its only root."""
        scale = 1 if scale is None else scale
        factors = per_axis("scale", scale)
        if (key := (path.absolute(), *factors)) not in self._plans:
            if path.suffix.lower() in SAVED_SUFFIXES:
                root, *rest = self._of_saved(path)
                self._plans[key] = [root._replace(scale=factors), *rest]
            else:
                self._plans[key] = _of_model(path, factors)
        return self._plans[key]

    def _of_key(self, entry: Section) -> list[Step]:
        section, key, scale = entry, "file", None
        if isinstance(entry["file"], dict):
            section, key = entry.section("file").matched(("path", "scale")), "path"
            scale = section.get("scale")
        with entry.located("file"):
            if "://" not in section.text(key):
                return self.of_file(section.path(key), scale)
            from sim3d_actor.importers.sources import Sources

            return self.of_file(Sources().find(section.text(key), section.folder / "scene"), scale)

    def _of_saved(self, path: Path) -> list[Step]:
        if path.suffix.lower() == ".mat":
            from sim3d_actor.formats.mat_file import read_mat

            top = read_mat(path)
        else:
            top = read_document(path)
        if path.resolve() in self._reading:
            raise Sim3dError(f"{path} includes itself")
        limits.check("files that include one another", len(self._reading), limits.SCENE_FILE_INCLUDES)
        if top.get("scenario") is not None:
            raise top.error("a scenario cannot be part of an actor; load the file into a world", "scenario")
        self._reading.append(path.resolve())
        steps, _ = self.of_entries(top.sections("actors"))
        self._reading.pop()
        if not (roots := [step for step in steps if not step.back]):
            raise top.error("the file has no actors")
        for root in roots:
            if name := parent_name(root.entry):
                raise root.entry.error(f"parent {name!r} is no earlier actor of this file", "parent")
        if len(roots) == 1:
            return steps
        holder = Step(Section(top.source), is_whole=False)
        return [holder, *(step._replace(back=step.back or index) for index, step in enumerate(steps, 1))]


def parent_name(entry: Section) -> str | None:
    return None if entry.get("parent") is None else entry.text("parent") or None


def _of_model(path: Path, scale: np.ndarray) -> list[Step]:
    from sim3d_actor.importers.model_file import SUFFIXES, read_model

    if path.suffix.lower() not in SUFFIXES:
        raise Sim3dError(f"{path}: {unknown('file type', path.suffix, [*SUFFIXES, *SAVED_SUFFIXES])}")
    place, steps = Section(str(path)), list[Step]()
    waiting = [(read_model(path, scale), 0)]
    while waiting:
        node, parent = waiting.pop()
        values = {"shape": node.shape, **node.properties}
        if index := len(steps):
            angles = rotations.to_euler(np.array([node.quaternion]))[0]
            values |= {"coordinate_system": "ROS", "translation": node.translation, "rotation": angles}
        name = node.name if index else None
        steps.append(Step(place.beside(values), name, index - parent, is_whole=False))
        waiting.extend((child, index) for child in reversed(node.children))
    return steps
