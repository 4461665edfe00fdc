"""The files that one model is read from: finding them, and noticing when they change."""

import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.files import read_bytes
from sim3d_actor.geometry.texture import Texture

if TYPE_CHECKING:
    from sim3d_actor.geometry.importers.tree import Group

_CLOCK_TICK = 0.011  # s; two writes within one can leave a file the same time stamp
_SEARCH_PATHS = {
    "package": [("AMENT_PREFIX_PATH", "share"), ("ROS_PACKAGE_PATH", "")],
    "model": [("GZ_SIM_RESOURCE_PATH", ""), ("SDF_PATH", ""), ("AMENT_PREFIX_PATH", "share")],
}
_TEXTURE_FOLDERS = (".", "textures", "../textures", "../materials/textures")
_OTHER_IMAGES = {
    ".tga": "TGA",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".gif": "GIF",
    ".webp": "WEBP",
    ".dds": "DDS",
}


class Stamp(NamedTuple):
    size: int
    changed: float
    inode: int


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return Stamp(0, 0, 0)
    return Stamp(status.st_size, status.st_ctime, status.st_ino)


class Sources:
    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        self.groups: dict[Path, Group] = {}  # the mesh files read so far

    def read(self, path: Path) -> bytes:
        time.sleep(min(max(stamp(path).changed + _CLOCK_TICK - time.time(), 0), _CLOCK_TICK))
        self.stamps[path] = stamp(path)
        if not (data := read_bytes(path)):
            raise Sim3dError(f"{path}: the file is empty")
        return data

    def read_xml(self, path: Path) -> Any:
        """Return the root element, without namespaces, comments or prefixed extensions."""
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True)
        with suppress(etree.XMLSyntaxError):
            root = etree.fromstring(self.read(path).lstrip(), parser)
        for error in parser.error_log.filter_from_errors():
            # Gazebo allows undeclared prefixes and "--" in a comment, and its own files have both.
            if error.domain_name != "NAMESPACE" and error.type_name != "ERR_HYPHEN_IN_COMMENT":
                raise Sim3dError(f"{path}: line {error.line}: truncated, or not well-formed XML")
        if (declarations := root.getroottree().docinfo.internalDTD) is not None and declarations.entities():
            raise Sim3dError(f"{path}: XML entities are not allowed")
        for element in root.iter(etree.Element):
            prefix = element.prefix or element.tag.rpartition("}")[2].rpartition(":")[0]
            if prefix == "xacro":
                raise Sim3dError(f"{path}: line {element.sourceline} is a macro: run xacro on the file first")
            element.tag = "extension" if prefix else element.tag.rpartition("}")[2]
            for name in element.attrib.keys():  # noqa: SIM118 - a list, so deleting is safe
                if ":" in name:
                    etree.strip_attributes(element, name)
        etree.strip_elements(root, "extension", etree.Comment, etree.PI, with_tail=False)
        etree.cleanup_namespaces(root)
        return root

    def find(self, uri: str, referrer: Path, what: str = "file") -> Path:
        """Return the file or folder that `referrer` names as `uri`."""
        for path in _candidates(uri.strip().replace("\\", "/"), referrer.parent, what == "texture"):
            if os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
                return path
        variables = [name for name, _ in _SEARCH_PATHS.get(uri.partition("://")[0], [])]
        hint = f" in the enclosing folders or on {' or '.join(variables)}" if variables else ""
        raise Sim3dError(f"cannot find the {what} {uri[:200]!r}{hint}")

    def texture(self, uri: str, referrer: Path) -> Texture:
        path = self.find(uri, referrer, "texture")
        data = self.read(path)
        if path.suffix.lower() not in _OTHER_IMAGES:
            return Texture(data, str(path))
        from PIL import Image

        try:
            image = Image.open(io.BytesIO(data), formats=[_OTHER_IMAGES[path.suffix.lower()]])
            limits.check(f"{path}: pixels along a side", max(image.size), limits.TEXTURE_SIDE)
            return Texture.from_image(
                image.convert("RGBA" if image.has_transparency_data else "RGB"), str(path)
            )
        except OSError:
            raise Sim3dError(f"{path}: the image is truncated or damaged") from None


def _candidates(uri: str, folder: Path, is_texture: bool) -> Iterator[Path]:
    match = re.match(r"(\w\w+)://(.*)", uri)
    scheme, written = (match[1].lower(), match[2]) if match else ("file", uri)
    if scheme != "file" and scheme not in _SEARCH_PATHS:
        yield from _in_fuel_cache(written)
        raise Sim3dError(f"{scheme[:20]}:// addresses are not fetched: download the file, and name its path")
    for name in dict.fromkeys([written, unquote(written)]):
        if scheme == "file":
            yield folder / name
        else:
            yield from _in_packages(scheme, name, folder)
        if is_texture:  # exporters write paths, and letter case, that held only on their machine
            for place in _TEXTURE_FOLDERS:
                files = sorted((folder / place).glob("*"))
                yield from (file for file in files if file.name.lower() == Path(name).name.lower())


def _in_fuel_cache(address: str) -> Iterator[Path]:
    """Gazebo turns the file names in a model that it downloads into addresses of its cached copies."""
    if match := re.fullmatch(r"([^/]+)/(?:[\d.]+/)?([^/]+/models/[^/]+)/(\d+|tip)/files/(.+)", address):
        host, model, version, file = match.groups()
        cache = Path(os.environ.get("GZ_FUEL_CACHE_PATH") or Path.home() / ".gz" / "fuel")
        for name in (model.lower(), unquote(model).lower()):
            versions = (cache / quote(host) / name).glob("*" if version == "tip" else version)
            if folder := max(versions, key=lambda path: path.name.zfill(9), default=None):
                yield folder / file


def _in_packages(scheme: str, name: str, folder: Path) -> Iterator[Path]:
    package, _, inside = name.partition("/")
    enclosing = [folder := Path(os.path.normpath(folder)), *folder.parents]
    yield from (parent / inside for parent in enclosing if _is_package(parent, package))
    for variable, subfolder in _SEARCH_PATHS[scheme]:
        for root in map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep))):
            yield root.parent / name if root.name == package else root / subfolder / name
    yield from (parent / name for parent in enclosing)


def _is_package(folder: Path, name: str) -> bool:
    """A checkout's folder is often not named after its package."""
    manifest = folder / "package.xml"
    return folder.name == name or (
        manifest.is_file() and f"<name>{name}</name>".encode() in read_bytes(manifest)
    )
