"""`Actor.save`."""

import hashlib
import io
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.formats import user_data
from sim3d_actor.formats.top_level import VERSION, parse_document
from sim3d_actor.formats.yaml_parser import NUMBER
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.plans import SAVED_SUFFIXES
from sim3d_actor.scene.values import STATE, describe
from sim3d_actor.validation.paths import as_path

_NESTED_LEVELS = 16  # of `children`; deeper actors start again at the top, and name their parent
_INLINE_NUMBERS = 64  # a larger array of user data gets a file
_ALWAYS_WRITTEN = ("name", "coordinate_system")  # so that no world reads the numbers in its own axes


def save(actor: Actor, path: Any) -> None:
    path = as_path(path)
    if path.suffix.lower() not in SAVED_SUFFIXES:
        raise Sim3dError(f"{path}: {unknown('file type', path.suffix, SAVED_SUFFIXES)}")
    actor._refuse_foreign()
    if path.suffix.lower() == ".mat":
        from sim3d_actor.formats.mat_file import MatAssets, mat_bytes

        _write(path, mat_bytes(_entries(actor, inside := MatAssets()), inside), {})
    else:
        text = _yaml_bytes(_entries(actor, beside := _FolderAssets(f"{path.stem}.assets")))
        parse_document(text, str(path))  # what is past a limit could never be loaded
        _write(path, text, {path.parent / name: data for name, data in beside.files.items()})


def _entries(root: Actor, assets: Any) -> list[dict[str, Any]]:
    """Return every property of each actor in the branch, depth first."""
    entries = []
    for actor in root.branch():
        shape, texture = actor.shape, actor.texture
        entry = describe(actor, [name for name in STATE if name != "user_data"])
        entry["parent"] = None if actor is root else actor.parent.name
        try:
            if shape is None and (actor.vertices is not None or actor.faces is not None):
                raise Sim3dError("its mesh cannot be saved until it has both vertices and faces")
            entry["user_data"] = user_data.encode(actor.user_data, assets.array)
        except Sim3dError as error:
            raise Sim3dError(f"actor {actor.name!r}: {error}") from None
        if shape and shape.kind == "mesh":
            entry["shape"] = assets.mesh(shape.mesh)
        entry["texture"] = texture and assets.texture(texture)
        entries.append(entry)
    return entries


class _FolderAssets:
    """Files are named by their content, so a new save never changes what an earlier one refers to."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.files: dict[str, bytes] = {}

    def mesh(self, mesh: Mesh) -> dict[str, Any]:
        return {"type": "mesh", "arrays": self._arrays(mesh.digest, mesh.arrays)}

    def texture(self, texture: Texture) -> str:
        self.files[name := self._name(texture.digest + texture.suffix)] = texture.data
        return name

    def array(self, array: np.ndarray) -> str | None:
        if array.size <= _INLINE_NUMBERS:
            return None
        digest = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode() + array.tobytes()).hexdigest()
        return self._arrays(digest[:32], {"data": array})

    def _arrays(self, digest: str, arrays: dict[str, Any]) -> str:
        if (name := self._name(f"{digest}.npz")) not in self.files:
            np.savez(file := io.BytesIO(), **{key: a for key, a in arrays.items() if a is not None})
            self.files[name] = file.getvalue()
            limits.check("bytes of one mesh or array", file.tell(), limits.MODEL_FILE_BYTES)
        return name

    def _name(self, file: str) -> str:
        return f"./{self.folder}/{file}"


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


# Text such as "1e3" or "08" is no number to PyYAML, but needs quotes for our reader.
_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", NUMBER, list("+-.0123456789"))


def _yaml_bytes(entries: list[dict[str, Any]]) -> bytes:
    defaults, top = describe(Actor()), list[dict[str, Any]]()
    written: dict[str, tuple[dict[str, Any], int]] = {}  # each with its level
    for entry in entries:
        brief = {
            key: value for key, value in entry.items() if key in _ALWAYS_WRITTEN or value != defaults[key]
        }
        if entry["precise_contacts"]:  # which changes the default
            brief["gravity"] = entry["gravity"]
        parent, level = written.get(entry["parent"], ({}, -1))
        level = (level + 1) % _NESTED_LEVELS
        if level:
            del brief["parent"]
        (parent.setdefault("children", []) if level else top).append(brief)
        written[entry["name"]] = brief, level
    style: dict[str, Any] = {
        "sort_keys": False,
        "default_flow_style": None,
        "allow_unicode": True,
        "width": 110,
    }
    return yaml.dump({"version": VERSION, "actors": top}, Dumper=_Dumper, encoding="utf-8", **style)


def _write(path: Path, data: bytes, assets: dict[Path, bytes]) -> None:
    """Write the assets, then the file that refers to them. After a failure the folder is as it was."""
    made: list[Path] = []
    try:
        for asset, content in assets.items():
            made += [new for new in (asset.parent, asset) if not new.exists()]
            asset.parent.mkdir(exist_ok=True)
            _replace(asset, content)
        _replace(path, data)
    except (OSError, ValueError) as error:
        for new in reversed(made):
            with suppress(OSError, ValueError):
                new.rmdir() if new.is_dir() else new.unlink()
        raise Sim3dError(f"cannot save {path}: {getattr(error, 'strerror', None) or error}") from None


def _replace(path: Path, data: bytes) -> None:
    path = Path(os.path.realpath(path))
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise OSError("it is read-only, or no regular file")
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
