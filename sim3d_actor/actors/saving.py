"""Writing an actor and its descendants to a YAML or a MAT file."""

from typing import Any

import yaml

from sim3d_actor.actors import adding, creation
from sim3d_actor.actors.describing import describe, saved_kind
from sim3d_actor.actors.file_assets import AssetWriter, FolderAssets
from sim3d_actor.actors.plans import SAVED_SUFFIXES
from sim3d_actor.errors import LocatedError, Sim3dError, unknown
from sim3d_actor.formats.safe_writing import write_with_assets
from sim3d_actor.formats.top_level import VERSION, parse_document
from sim3d_actor.formats.yaml_parser import NUMBER
from sim3d_actor.scene import tree
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity
from sim3d_actor.validation.paths import PathLike, as_path

Entry = dict[str, Any]

_NESTED_LEVELS = 16  # of `children`; deeper actors start again at the top, and name their parent
_ALWAYS_WRITTEN = (
    "type",
    "name",
    "coordinate_system",
)  # the last, so that no world reads its own axes into it


def save(root: Entity, path: PathLike) -> None:
    """Write a branch. The file's suffix decides the format."""
    file = as_path(path)
    if file.suffix.lower() not in SAVED_SUFFIXES:
        raise LocatedError(str(unknown("file type", file.suffix, SAVED_SUFFIXES)), file)
    adding.refuse_foreign(root.home, root.rows)
    members = root.home.at(tree.branch(root.home, root.row))
    if file.suffix.lower() == ".mat":
        write_with_assets(file, _mat_bytes(members), {})
        return
    assets = FolderAssets(f"{file.stem}.assets")
    text = _yaml_bytes(members, _entries(members, assets))
    parse_document(text, str(file))  # what is past a limit could never be loaded
    write_with_assets(file, text, {file.parent / name: data for name, data in assets.files.items()})


def _entries(members: list[Entity], assets: AssetWriter) -> list[Entry]:
    """Return every property of each actor. The first has no parent."""
    entries = []
    for entity in members:
        try:
            if entity.home.table.mesh_draft[entity.row]:
                raise Sim3dError("its mesh cannot be saved until it has both vertices and faces")
            entries.append(describe(entity, assets=assets))
        except Sim3dError as error:
            raise Sim3dError(f"actor {entity.name!r}: {error}") from None
    entries[0]["parent"] = None
    return entries


def _mat_bytes(members: list[Entity]) -> bytes:
    from sim3d_actor.formats.mat_file import MatAssets, mat_bytes

    assets = MatAssets()
    entries = _entries(members, assets)
    empty = dict.fromkeys(key for entry in entries for key in entry)  # a struct array has one set of fields
    return mat_bytes([empty | entry for entry in entries], assets)


class _Dumper(yaml.CSafeDumper):
    """Writes every value out, since people edit these files."""

    def ignore_aliases(self, data: object) -> bool:
        return True


# Text such as "1e3" or "08" is no number to PyYAML, but needs quotes for our reader.
_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", NUMBER, list("+-.0123456789"))


def _yaml_bytes(members: list[Entity], entries: list[Entry]) -> bytes:
    defaults = describe(creation.create())
    top: list[Entry] = []
    written: dict[str, tuple[Entry, int]] = {}  # each with its level of nesting
    for entity, entry in zip(members, entries, strict=True):
        # Other kinds have other defaults, so nothing of theirs is left out.
        brief = _without_defaults(entry, defaults) if saved_kind(entity) is Kind.ACTOR else dict(entry)
        parent, parent_level = written.get(entry["parent"], ({}, -1))
        level = (parent_level + 1) % _NESTED_LEVELS
        if level:
            del brief["parent"]
            parent.setdefault("children", []).append(brief)
        else:
            top.append(brief)
        written[entry["name"]] = brief, level
    return yaml.dump(
        {"version": VERSION, "actors": top},
        Dumper=_Dumper,
        encoding="utf-8",
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=110,
    )


def _without_defaults(entry: Entry, defaults: Entry) -> Entry:
    brief = {
        key: value for key, value in entry.items() if key in _ALWAYS_WRITTEN or value != defaults.get(key)
    }
    if entry["precise_contacts"]:  # which changes the default
        brief["gravity"] = entry["gravity"]
    return brief
