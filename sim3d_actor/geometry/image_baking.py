"""Material properties that are drawn by baking images.

Colours are linear, as Gazebo takes them. Colour images hold sRGB, in levels from 0 to 255.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sim3d_actor.geometry.atlas import Atlas
from sim3d_actor.geometry.texture import Texture, TextureMapping
from sim3d_actor.spatial.vectors import Vector, as_vector, unit

if TYPE_CHECKING:
    from PIL.Image import Image

_WHITE = (1.0, 1.0, 1.0)
_BUMP_HEIGHT = 0.01  # of a tile's width, for white at a weight of 1
_DETAIL_SIDE = 2048  # pixels, at most, of a normal or roughness map
_SRGB = np.arange(256) / 255
_LINEAR_OF_LEVEL = np.where(_SRGB <= 0.04045, _SRGB / 12.92, ((_SRGB + 0.055) / 1.055) ** 2.4)


class Paint(NamedTuple):
    """The properties of an actor from which its images are baked."""

    color: Vector
    shininess: float
    texture: Texture | None
    mapping: TextureMapping


class Material(NamedTuple):
    """The fields of a `Drawing` that come from a `Paint`. A map multiplies its value."""

    diffuse: Vector
    emissive: Vector
    roughness: float
    albedo_map: Texture | None = None
    normal_map: Texture | None = None
    roughness_map: Texture | None = None
    emissive_map: Texture | None = None


def split_glow(color: Vector) -> tuple[Vector, Vector]:
    """Return the reflected and the emitted part of a colour, of one hue. Gazebo takes neither above 1."""
    peak = max(*color, 1.0)
    red = color[0] / peak
    green = color[1] / peak
    blue = color[2] / peak
    glow = min(peak - 1, 1.0)
    return (red, green, blue), (red * glow, green * glow, blue * glow)


def material(paint: Paint) -> Material:
    """Return the material that shows `paint`, with an image for each thing that its texture does."""
    diffuse, emissive = split_glow(paint.color)
    result = Material(diffuse, emissive, roughness=1 - paint.shininess)
    if paint.texture is None:
        return result

    mapping = paint.mapping
    result = _blended(result, paint.texture, mapping.blend)
    if any(mapping.bumps):
        heights = _weighted_mean(paint.texture, mapping.bumps) * _BUMP_HEIGHT
        result = result._replace(normal_map=_normal_map(heights))
    if any(mapping.roughness):
        roughness = result.roughness + _weighted_mean(paint.texture, mapping.roughness)
        result = result._replace(roughness=1.0, roughness_map=_baked(roughness.clip(0, 1) * 255))
    return result


def material_on_atlas(paint: Paint, atlas: Atlas, vertex_blend: float, is_patterned: bool) -> Material:
    """Return `material` for `atlas.mesh`, with the vertex colours mixed in.

    Args:
        paint: What the surface shows without them.
        atlas: The layout of the images.
        vertex_blend: The share of the vertex colours, from 0 to 1.
        is_patterned: Whether they also multiply the rest, as a checker's squares do.
    """
    uv = atlas.source.texture_coordinates
    if paint.texture and uv is not None:
        rearranged = _baked(sample(paint.texture.image, atlas.spread(uv)))
        paint = paint._replace(texture=rearranged)
    result = material(paint)

    colors = atlas.spread(atlas.vertex_colors)
    kept = (1 - vertex_blend) * (colors if is_patterned else 1)
    albedo = _linear_pixels(result.diffuse, result.albedo_map) * kept + vertex_blend * colors
    result = result._replace(diffuse=_WHITE, albedo_map=_baked(_srgb_levels(albedo)))

    if any(result.emissive) or atlas.vertex_colors.max() > 1:
        vertex_glow = (colors - 1).clip(0)
        glow = _linear_pixels(result.emissive, result.emissive_map) * kept + vertex_blend * vertex_glow
        result = result._replace(emissive=_WHITE, emissive_map=_baked(_srgb_levels(glow)))
    return result


def sample(image: "Image", uv: np.ndarray) -> np.ndarray:
    """Return the levels of each channel of a repeating image at texture coordinates, along a last axis."""
    from scipy.ndimage import map_coordinates

    row = (1 - uv[..., 1]) * image.height - 0.5
    column = uv[..., 0] * image.width - 0.5
    channels = [
        map_coordinates(channel, [row, column], np.float32, order=1, mode="grid-wrap")
        for channel in image.split()
    ]
    return np.stack(channels, axis=-1)


def colors_at(texture: Texture, uv: np.ndarray) -> np.ndarray:
    """Return linear red, green and blue at texture coordinates."""
    levels = sample(texture.image, uv)[..., :3]
    return _LINEAR_OF_LEVEL[levels.round().astype(int)]


def _blended(plain: Material, texture: Texture, blend: Vector) -> Material:
    """Mix `texture` into the colour, channel by channel. What `blend` has above 1 glows."""
    result = plain
    share = np.minimum(blend, 1)
    if share.any():
        kept = 1 - share
        albedo = _mixed(texture, np.multiply(plain.diffuse, kept), share) if kept.any() else texture
        emissive = as_vector(np.multiply(plain.emissive, kept))
        result = result._replace(diffuse=_WHITE, albedo_map=albedo, emissive=emissive)
    if max(blend) > 1:
        glow = _mixed(texture, np.array(result.emissive), blend - share)
        result = result._replace(emissive=_WHITE, emissive_map=glow)
    return result


def _mixed(texture: Texture, offset: np.ndarray, gain: np.ndarray) -> Texture:
    """Return `offset + gain * texture` in each colour channel."""
    linear = offset[:, None] + np.outer(gain, _LINEAR_OF_LEVEL)
    lookup = _srgb_levels(linear).round().astype(int).ravel().tolist()
    if texture.image.mode == "RGBA":
        lookup.extend(range(256))  # alpha stays as it is
    return Texture.from_image(texture.image.point(lookup), texture.name)


def _linear_pixels(color: Vector, image: Texture | None) -> np.ndarray:
    """Return a colour times its map, or the colour alone if it has none."""
    factor = np.array(color, np.float32)
    if image is None:
        return factor
    levels = np.asarray(image.image)[..., :3]
    return factor * _LINEAR_OF_LEVEL[levels]


def _weighted_mean(texture: Texture, weights: Vector) -> np.ndarray:
    """Return the mean of each pixel's channels, from 0 to 1, times `weights`. A large image is reduced."""
    reduction = 1 + (max(texture.image.size) - 1) // _DETAIL_SIDE
    levels = np.asarray(texture.image.reduce(reduction))[..., :3]
    return levels @ np.array(weights, np.float32) / (3 * 255)


def _normal_map(heights: np.ndarray) -> Texture:
    """Bake the normals of heights that are in tiles. The map's red runs with u and its green with v."""
    down = _slope(heights, axis=0)
    right = _slope(heights, axis=1)
    normals = unit(np.stack([-right, down, np.ones_like(right)], axis=-1))
    return _baked((normals + 1) * 127.5)


def _slope(heights: np.ndarray, axis: int) -> np.ndarray:
    """Return the rise per tile of a repeating image."""
    rise = np.roll(heights, -1, axis) - np.roll(heights, 1, axis)
    return rise * heights.shape[axis] / 2


def _srgb_levels(linear: np.ndarray) -> np.ndarray:
    linear = linear.clip(0, 1)
    return 255 * np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def _baked(levels: np.ndarray) -> Texture:
    from PIL.Image import fromarray

    return Texture.from_image(fromarray(levels.round().astype(np.uint8)), "baked")
