"""Scene files, and properties that are written as in one."""

from collections.abc import Mapping
from typing import Any

from sim3d_actor.errors import Sim3dError
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.awaited import find_or_await
from sim3d_actor.scene.document import parse_document, parse_yaml, read_document
from sim3d_actor.scene.fields import Flag
from sim3d_actor.scene.loading import build
from sim3d_actor.scene.plans import ENTRY_KEYS, Planner, parent_name
from sim3d_actor.scene.properties import PROPERTIES
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.section import Section
from sim3d_actor.scene.values import describe, extra_attributes

__all__ = [
    "SceneFile",
    "apply_properties",
    "create_actors",
    "describe",
    "parse_properties",
    "parse_scene",
    "parse_value",
    "read_scene",
]


class SceneFile:
    """A file's actors, built and checked but in no world yet, and its `scenario` as it was written."""

    def __init__(self, top: Section) -> None:
        self.scenario = None if top.get("scenario") is None else top.section("scenario")
        self._steps, self._entries = Planner().of_entries(top.sections("actors"))
        self._ready = build(self._steps)

    def add_to(self, scene: Scene) -> list[Actor]:
        """Add all of the actors or none, and return one for each entry of `actors`."""
        actors, self._ready = self._ready or build(self._steps), []
        own_names = {step.name for step in self._steps if step.name}
        with scene.transaction():
            roots = [(a, step.entry) for a, step in zip(actors, self._steps, strict=True) if not step.back]
            for actor, entry in roots:
                with entry.located("parent"):
                    name = parent_name(entry)
                    if name in own_names and name not in scene.by_name:
                        raise Sim3dError(f"parent {name!r} must come before its child")
                    scene.add(actor, find_or_await(scene, name) if name else None)
        return [actors[index] for index in self._entries]


def read_scene(path: Any) -> SceneFile:
    return SceneFile(read_document(path))


def parse_scene(text: str, source: str) -> SceneFile:
    """`source` names the text in errors. Its paths start from the working directory."""
    return SceneFile(parse_document(text, source))


def create_actors(scene: Scene, entries: list[Mapping[str, Any]]) -> list[Actor]:
    """Add actors that are described as the entries of a scene file are."""
    return SceneFile(Section().beside({"actors": entries})).add_to(scene)


def parse_properties(text: str, source: str) -> Section:
    """Return the mapping in `text`, which may be empty."""
    mapping = parse_yaml(text, source)
    if mapping is not None and not isinstance(mapping, Section):
        raise Sim3dError(f"{source}: must be a mapping, such as {{color: red, mass: 2}}")
    return mapping or Section(source)


def parse_value(text: str, name: str | None = None) -> Any:
    """Return one value. Given its property's `name`, a name stays text and `yes` is a flag's true."""
    section = Section("value").beside({"value": parse_yaml(text, "value")})
    if name in ("name", "parent", "texture") and not isinstance(section["value"], str):
        return None if name != "name" and section["value"] is None else text.strip()
    return section.flag("value") if isinstance(PROPERTIES.get(name or ""), Flag) else section["value"]


def apply_properties(actor: Actor, mapping: Mapping[str, Any]) -> None:
    """Change `actor` as an entry with these keys says. A pose is relative to the new parent.

    After an error some may have changed, unless the caller has begun a `Scene.transaction`.
    """
    extras = [name for name, writable in extra_attributes(type(actor)).items() if writable]
    steps, _ = Planner().of_entries([Section().beside(mapping)], ENTRY_KEYS | dict.fromkeys(extras))
    entry = steps[0].entry
    if "name" not in entry and actor.name != f"actor{actor.id}":
        steps[0] = steps[0]._replace(name=None)
    if "parent" in entry:
        with entry.located("parent"):
            actor.parent = parent_name(entry)
    build(steps, actor)
