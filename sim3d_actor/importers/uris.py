"""Where on this machine the file may be that a model names. Nothing is ever fetched."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from sim3d_actor.errors import Sim3dError
from sim3d_actor.validation.paths import read_bytes

# For each scheme, the environment variables that list folders, each with the subfolder to look in.
_SEARCH_PATHS = {
    "package": {"AMENT_PREFIX_PATH": "share", "ROS_PACKAGE_PATH": ""},
    "model": {"GZ_SIM_RESOURCE_PATH": "", "SDF_PATH": "", "AMENT_PREFIX_PATH": "share"},
}
_TEXTURE_FOLDERS = (".", "textures", "../textures", "../materials/textures")
_URI = re.compile(r"(\w\w+)://(.*)")  # one letter would be a drive of Windows
_FUEL_ADDRESS = re.compile(
    r"(?P<host>[^/]+)/(?:[\d.]+/)?(?P<model>[^/]+/models/[^/]+)/(?P<version>\d+|tip)/files/(?P<file>.+)"
)


def find_file(uri: str, folder: Path, what: str = "file", *, is_texture: bool = False) -> Path:
    """Return the file or folder that `uri` names.

    Args:
        uri: A path, a `file://`, `package://` or `model://` URI, or the address of a file in Fuel's cache.
        folder: That of the file which has the URI.
        what: What errors call it.
        is_texture: Also look for its bare name, in any letter case, where images are usually kept.
            Exporters write paths that held only on their machine.
    """
    for path in _candidates(uri.strip().replace("\\", "/"), folder, is_texture):
        if os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
            return path
    scheme, _, _ = uri.partition("://")
    message = f"cannot find the {what} {uri[:200]!r}"
    if scheme in _SEARCH_PATHS:
        message += f" in the enclosing folders or on {' or '.join(_SEARCH_PATHS[scheme])}"
    raise Sim3dError(message)


def _candidates(uri: str, folder: Path, is_texture: bool) -> Iterator[Path]:
    """Yield the paths to try, the best first."""
    match = _URI.match(uri)
    scheme = match[1].lower() if match else "file"
    written = match[2] if match else uri
    if scheme != "file" and scheme not in _SEARCH_PATHS:
        yield from _in_fuel_cache(written)
        raise Sim3dError(f"{scheme[:20]}:// addresses are not fetched: download the file, and name its path")

    for name in dict.fromkeys([written, unquote(written)]):
        if scheme == "file":
            yield folder / name
        else:
            yield from _in_packages(scheme, name, folder)
        if is_texture:
            yield from _in_texture_folders(Path(name).name, folder)


def _in_texture_folders(name: str, folder: Path) -> Iterator[Path]:
    for place in _TEXTURE_FOLDERS:
        for file in sorted((folder / place).glob("*")):
            if file.name.lower() == name.lower():
                yield file


def _in_fuel_cache(address: str) -> Iterator[Path]:
    """Gazebo turns the file names in a model that it downloads into addresses of its cached copies."""
    match = _FUEL_ADDRESS.fullmatch(address)
    if not match:
        return
    cache = Path(os.environ.get("GZ_FUEL_CACHE_PATH") or Path.home() / ".gz" / "fuel")
    version = "*" if match["version"] == "tip" else match["version"]
    for model in (match["model"], unquote(match["model"])):
        folders = (cache / quote(match["host"]) / model.lower()).glob(version)
        newest = max(folders, key=lambda path: path.name.zfill(9), default=None)
        if newest:
            yield newest / match["file"]


def _in_packages(scheme: str, name: str, folder: Path) -> Iterator[Path]:
    """Try the package that `folder` is in, then the search paths, then the packages beside it."""
    package, _, inside = name.partition("/")
    innermost = Path(os.path.normpath(folder))
    enclosing = [innermost, *innermost.parents]
    for parent in enclosing:
        if _is_package(parent, package):
            yield parent / inside
    for variable, subfolder in _SEARCH_PATHS[scheme].items():
        entries = os.environ.get(variable, "").split(os.pathsep)
        for root in [Path(entry) for entry in entries if entry]:
            yield root.parent / name if root.name == package else root / subfolder / name
    for parent in enclosing:
        yield parent / name


def _is_package(folder: Path, name: str) -> bool:
    if folder.name == name:
        return True
    manifest = folder / "package.xml"  # a checkout's folder is often not named after its package
    return manifest.is_file() and f"<name>{name}</name>".encode() in read_bytes(manifest)
