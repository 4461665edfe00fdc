"""Material properties that are drawn by baking images.

Colours are linear, as Gazebo takes them; colour images hold sRGB.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim3d_actor.geometry.arrays import Vector, unit
from sim3d_actor.geometry.atlas import Atlas
from sim3d_actor.geometry.texture import Texture, TextureMapping

if TYPE_CHECKING:
    from PIL.Image import Image

_WHITE = (1.0, 1.0, 1.0)
_BUMP_HEIGHT = 0.01  # of a tile's width, for white at a weight of 1
_DETAIL_SIDE = 2048  # pixels, at most, of a normal or roughness map
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


class Paint(NamedTuple):
    color: Vector
    shininess: float
    texture: Texture | None
    mapping: TextureMapping


def split_glow(color: Vector) -> tuple[Vector, Vector]:
    """Return the reflected and the emitted part of a colour, of one hue. Gazebo takes neither above 1."""
    peak = max(*color, 1.0)
    red, green, blue = color[0] / peak, color[1] / peak, color[2] / peak
    glow = min(peak - 1, 1.0)
    return (red, green, blue), (red * glow, green * glow, blue * glow)


def material(paint: Paint) -> dict[str, Any]:
    """Return the material fields of a `Drawing`."""
    diffuse, emissive = split_glow(paint.color)
    fields: dict[str, Any] = {"diffuse": diffuse, "emissive": emissive, "roughness": 1 - paint.shininess}
    texture, mapping = paint.texture, paint.mapping
    if texture is None:
        return fields
    share = np.minimum(mapping.blend, 1)
    if share.any():
        albedo = texture if share.min() == 1 else _mixed(texture, diffuse * (1 - share), share)
        fields |= {
            "diffuse": _WHITE,
            "albedo_map": albedo,
            "emissive": tuple(np.multiply(emissive, 1 - share).tolist()),
        }
    if max(mapping.blend) > 1:
        glow = _mixed(texture, fields["emissive"], mapping.blend - share)
        fields |= {"emissive": _WHITE, "emissive_map": glow}
    if any(mapping.bumps):
        fields["normal_map"] = _normal_map(_weighted(texture, mapping.bumps) * _BUMP_HEIGHT)
    if any(mapping.roughness):
        roughness = fields["roughness"] + _weighted(texture, mapping.roughness)
        fields |= {"roughness": 1.0, "roughness_map": _baked(roughness.clip(0, 1) * 255)}
    return fields


def on_atlas(paint: Paint, atlas: Atlas, vertex_blend: float, is_patterned: bool) -> dict[str, Any]:
    """Return `material`, with the vertex colours mixed in. A pattern also multiplies the colour."""
    if paint.texture and (uv := atlas.source.texture_coordinates) is not None:
        paint = paint._replace(texture=_baked(sample(paint.texture.image, atlas.spread(uv))))
    fields = material(paint)
    colors = atlas.spread(atlas.vertex_colors)
    kept = (1 - vertex_blend) * (colors if is_patterned else 1)
    parts = [("diffuse", "albedo_map", colors)]
    if any(fields["emissive"]) or atlas.vertex_colors.max() > 1:
        parts.append(("emissive", "emissive_map", (colors - 1).clip(0)))
    for value, image, added in parts:
        base = np.float32(fields[value])
        if fields.get(image):
            base = base * _LINEAR[np.asarray(fields[image].image)[..., :3]]
        fields |= {value: _WHITE, image: _baked(_srgb(base * kept + vertex_blend * added))}
    return fields


def sample(image: Image, uv: np.ndarray) -> np.ndarray:
    """Return the channels (0 to 255) of a repeating image at texture coordinates."""
    from scipy.ndimage import map_coordinates

    where = [(1 - uv[..., 1]) * image.height - 0.5, uv[..., 0] * image.width - 0.5]
    channels = [map_coordinates(band, where, np.float32, order=1, mode="grid-wrap") for band in image.split()]
    return np.stack(channels, axis=-1)


def colors_at(texture: Texture, uv: np.ndarray) -> np.ndarray:
    """Return linear red, green and blue at texture coordinates."""
    return _LINEAR[sample(texture.image, uv)[..., :3].round().astype(int)]


def _mixed(texture: Texture, offset: Any, gain: Any) -> Texture:
    """Return `offset + gain * texture` in each colour channel."""
    tables = _srgb(np.asarray(offset)[:, None] + np.outer(gain, _LINEAR)).round().astype(int).ravel().tolist()
    alpha = list(range(256)) if texture.image.mode == "RGBA" else []
    return Texture.from_image(texture.image.point(tables + alpha), texture.name)


def _weighted(texture: Texture, weights: Vector) -> np.ndarray:
    image = texture.image.reduce(1 + (max(texture.image.size) - 1) // _DETAIL_SIDE)
    return np.asarray(image)[..., :3] @ np.array(weights, np.float32) / (3 * 255)


def _normal_map(heights: np.ndarray) -> Texture:
    """Heights are in tiles. The map's red runs with u and its green with v."""
    down, right = ((np.roll(heights, -1, a) - np.roll(heights, 1, a)) * heights.shape[a] / 2 for a in (0, 1))
    return _baked((unit(np.stack([-right, down, np.ones_like(right)], axis=-1)) + 1) * 127.5)


def _srgb(linear: np.ndarray) -> np.ndarray:
    linear = linear.clip(0, 1)
    return 255 * np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def _baked(levels: np.ndarray) -> Texture:
    from PIL.Image import fromarray

    return Texture.from_image(fromarray(levels.round().astype(np.uint8)), "baked")
