"""The files that one model is read from, and noticing when they change."""

import io
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sim3d_actor import limits
from sim3d_actor.errors import LocatedError, Sim3dError, located
from sim3d_actor.geometry.texture import Texture, as_rgb_or_rgba
from sim3d_actor.importers.file_tree import FileNode
from sim3d_actor.importers.uris import find_file
from sim3d_actor.validation.paths import read_bytes

if TYPE_CHECKING:
    from lxml import etree

_CLOCK_TICK = 0.011  # s; two writes within one can leave a file the same time stamp
# The images that a model may have though a `Texture` cannot hold them, with Pillow's name for each.
_CONVERTED_IMAGES = {
    ".tga": "TGA",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".gif": "GIF",
    ".webp": "WEBP",
    ".dds": "DDS",
}


class Stamp(NamedTuple):
    """What changes when a file does. All are 0 for a file that is missing."""

    size: int  # bytes
    changed: float  # s since the epoch
    inode: int


def stamp(path: Path) -> Stamp:
    """Return the stamp that a file has now."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return Stamp(0, 0, 0)
    return Stamp(status.st_size, status.st_ctime, status.st_ino)


class Sources:
    """Reads files for one model, and keeps a record of them.

    Attributes:
        stamps: Of every file that the model depends on, from just before it was read.
        mesh_files: The trees of the mesh files that a robot has named so far.
    """

    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        self.mesh_files: dict[Path, FileNode] = {}

    def read(self, path: Path) -> bytes:
        """Return the content of a file, which must not be empty."""
        # Once the tick of the last write is over, any later write changes the stamp.
        rest_of_tick = stamp(path).changed + _CLOCK_TICK - time.time()
        time.sleep(min(max(rest_of_tick, 0), _CLOCK_TICK))
        self.stamps[path] = stamp(path)
        data = read_bytes(path)
        if not data:
            raise LocatedError("the file is empty", path)
        return data

    def read_xml(self, path: Path) -> "etree.Element":
        """Return a file's root element, without namespaces, comments or prefixed extensions."""
        from sim3d_actor.importers.xml_parser import parse_xml

        with located(path):
            return parse_xml(self.read(path))

    def find(self, uri: str, referrer: Path, what: str = "file") -> Path:
        """Return the file or folder that the file `referrer` names as `uri`. Errors call it a `what`."""
        return find_file(uri, referrer.parent, what)

    def texture(self, uri: str, referrer: Path) -> Texture:
        """Return the image that the file `referrer` names as `uri`."""
        path = find_file(uri, referrer.parent, "texture", is_texture=True)
        data = self.read(path)
        image_format = _CONVERTED_IMAGES.get(path.suffix.lower())
        if image_format is None:
            return Texture(data, str(path))
        with located(path):
            return _converted(data, image_format, str(path))


def _converted(data: bytes, image_format: str, name: str) -> Texture:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=[image_format])
        limits.check("pixels along a side", max(image.size), limits.TEXTURE_SIDE)
        return Texture.from_image(as_rgb_or_rgba(image), name)
    except OSError:
        raise Sim3dError("the image is truncated or damaged") from None
