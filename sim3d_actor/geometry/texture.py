"""Images, and how they lie on a surface. Pillow is imported on first use."""

import hashlib
import io
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError, located
from sim3d_actor.spatial.vectors import Vector
from sim3d_actor.validation.numbers import frozen_numbers, per_axis
from sim3d_actor.validation.paths import PathLike, as_path, read_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "BMP": ".bmp"}  # by Pillow's name for the format


class Texture:
    """A PNG, JPEG or BMP image, held as its file's bytes. Textures with equal bytes are equal.

    Attributes:
        name: Where it came from, for errors and descriptions.
        data: The content of the file.
        suffix: The one that a file with this content should have, such as ".png".
        digest: A hash of `data`, in 32 hex digits. Files are named by it.
    """

    _checked: ClassVar["WeakValueDictionary[str, Texture]"] = WeakValueDictionary()  # by digest
    data: bytes
    suffix: str

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.digest = hashlib.sha256(data).hexdigest()[:32]
        twin = self._checked.get(self.digest)
        if twin is not None:  # share its bytes, and save decoding them again
            self._twin = twin  # keeps it among those checked
            self.data = twin.data
            self.suffix = twin.suffix
        else:
            self.data = bytes(data)
            self.suffix = _SUFFIXES.get(self._decode().format or "", ".jpg")  # cameras write MPO, a JPEG
            self._checked[self.digest] = self

    @staticmethod
    def read(path: PathLike) -> "Texture":
        """Return the image in a file, named by its path."""
        file = as_path(path)
        return Texture(read_bytes(file), str(file))

    @staticmethod
    def from_image(image: "Image", name: str) -> "Texture":
        """Return a Pillow image as a texture, stored as a PNG."""
        file = io.BytesIO()
        image.save(file, "PNG", compress_level=1)
        return Texture(file.getvalue(), name)

    @cached_property
    def image(self) -> "Image":
        """The pixels, upright, in 8-bit RGB or RGBA."""
        from PIL import Image, ImageOps

        image = ImageOps.exif_transpose(self._decode())
        if image.mode.startswith("I"):  # 16-bit grey, which converting would clip
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return as_rgb_or_rgba(image)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Texture) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Texture {self.name}>"

    def _decode(self) -> "Image":
        from PIL import Image

        with located(self.name):
            try:
                with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                    image = Image.open(io.BytesIO(self.data), formats=list(_SUFFIXES))
                limits.check("pixels along a side", max(image.size), limits.TEXTURE_SIDE)
                image.load()
            except Image.UnidentifiedImageError:
                raise Sim3dError("not a PNG, JPEG or BMP image") from None
            except Image.DecompressionBombError:
                raise Sim3dError(f"over the limit of {limits.TEXTURE_SIDE:,} pixels a side") from None
            except (OSError, SyntaxError, ValueError):
                raise Sim3dError("the image is truncated or damaged") from None
        return image


def as_rgb_or_rgba(image: "Image") -> "Image":
    """Return an image in 8-bit colour, with alpha only if it has transparency."""
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


@dataclass(frozen=True)
class TextureTransform:
    """A vertex shows the image at `rotate(angle) @ (scale * uv) + position + velocity * time`.

    One number stands for both of a pair.

    Attributes:
        position: In tiles.
        velocity: In tiles per second.
        scale: The repeats across the surface. A negative one flips the image, and 0 stands for 1.
        angle: In radians.
    """

    position: tuple[float, float] = (0.0, 0.0)
    velocity: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)
    angle: float = 0.0

    def __post_init__(self) -> None:
        for field in ("position", "velocity", "scale"):
            _store_as_tuple(self, field, 2)
        angle = float(frozen_numbers("texture angle", self.angle, ()))
        object.__setattr__(self, "angle", angle)


@dataclass(frozen=True)
class TextureMapping:
    """What the image's red, green and blue each do to the surface. One number stands for all three.

    Attributes:
        blend: From the actor's colour (0) to the image (1). Above 1 the image glows.
        displacement: Weights of the channels, whose mean moves vertices outward, in metres.
        bumps: Weights of the channels, whose mean is a height that tilts the shading.
        roughness: Weights of the channels, whose mean adds to the roughness.
    """

    blend: Vector = (1.0, 1.0, 1.0)
    displacement: Vector = (0.0, 0.0, 0.0)
    bumps: Vector = (0.0, 0.0, 0.0)
    roughness: Vector = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        for field in ("blend", "displacement", "bumps", "roughness"):
            _store_as_tuple(self, field, 3)
        if min(self.blend) < 0:
            raise Sim3dError(f"texture blend must not be negative, not {list(self.blend)}")


def _store_as_tuple(settings: object, field: str, length: int) -> None:
    """Check a field of a frozen dataclass, and leave it as a tuple of floats."""
    values = per_axis(f"texture {field}", getattr(settings, field), length)
    object.__setattr__(settings, field, tuple(values.tolist()))
