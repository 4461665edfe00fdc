"""From an actor's shape and material to what Gazebo can draw."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from sim3d_actor.geometry import image_baking, mesh_baking
from sim3d_actor.geometry.atlas import Atlas
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.meshing import with_texture_coordinates
from sim3d_actor.geometry.shape import Primitive, Shape
from sim3d_actor.geometry.texture import Texture, TextureMapping, TextureTransform
from sim3d_actor.spatial.vectors import Vector

Baked = TypeVar("Baked")

SCROLL_POSITIONS = 64  # of a moving texture, per tile: each is a mesh, and Gazebo never frees one
_MOST_TILES = 4  # that a texture may cross before it repeats; on any other slant it never would,
_SLANT_POSITIONS = 16  # so there it has only this many each way
MOST_SCROLL_MESHES = _MOST_TILES * SCROLL_POSITIONS
_KEPT_PER_SHAPE = MOST_SCROLL_MESHES

# What was baked for each shape, by function and arguments, with the most recently used last.
_baked: WeakKeyDictionary[Shape, dict[Hashable, object]] = WeakKeyDictionary()
_material = lru_cache(maxsize=64)(image_baking.material)


class Look(NamedTuple):
    """The actor properties of these names."""

    color: Vector
    transparency: float
    shininess: float
    metallic: float
    flat: float
    vertex_blend: float
    two_sided: bool
    texture: Texture | None
    texture_transform: TextureTransform
    texture_mapping: TextureMapping


class Drawing(NamedTuple):
    """Either a scaled primitive or an unscaled mesh, and a PBR material.

    Colours are linear and other values run from 0 to 1. A map multiplies its value.
    """

    primitive: Primitive | None
    mesh: Mesh | None
    diffuse: Vector
    emissive: Vector
    roughness: float
    metalness: float
    albedo_map: Texture | None = None
    normal_map: Texture | None = None
    roughness_map: Texture | None = None
    emissive_map: Texture | None = None


def draw(shape: Shape, look: Look, scale: Vector, time: float) -> Drawing:
    """Return how `shape` appears at `time` (s), with all that Gazebo lacks baked into meshes and images."""
    primitive = None if look.texture or look.two_sided else shape.primitive(scale)
    if primitive and (not look.flat or primitive.kind == "box"):
        diffuse, emissive = image_baking.split_glow(look.color)
        return Drawing(primitive, None, diffuse, emissive, 1 - look.shininess, look.metallic)

    mesh = _surface(shape, look, time)
    paint = image_baking.Paint(look.color, look.shininess, look.texture, look.texture_mapping)
    is_patterned = shape.kind != "mesh"  # a checker's or a triad's own colours always show
    if mesh.vertex_colors is not None and (look.vertex_blend or is_patterned):
        atlas = _kept(shape, Atlas, mesh, look.texture is not None)
        mesh = atlas.mesh
        material = _kept(shape, image_baking.material_on_atlas, paint, atlas, look.vertex_blend, is_patterned)
    else:
        material = _material(paint)
    if look.two_sided:
        mesh = _kept(shape, mesh_baking.two_sided, mesh)
    return Drawing(
        primitive=None,
        mesh=mesh,
        diffuse=material.diffuse,
        emissive=material.emissive,
        roughness=material.roughness,
        metalness=look.metallic,
        albedo_map=material.albedo_map,
        normal_map=material.normal_map,
        roughness_map=material.roughness_map,
        emissive_map=material.emissive_map,
    )


def _surface(shape: Shape, look: Look, time: float) -> Mesh:
    """Return the shape's mesh with its texture in place, its relief and its shading."""
    placement = None
    relief = None
    if look.texture:
        placement = _placement(look.texture_transform, time)
        if any(look.texture_mapping.displacement):
            relief = (look.texture, look.texture_mapping.displacement)
    return _kept(shape, _bake_surface, shape.mesh, look.flat, placement, relief)


def _placement(transform: TextureTransform, time: float) -> TextureTransform:
    """Return the transform at rest that equals `transform` at `time`, to the nearest scroll position."""
    if not any(transform.velocity):
        return transform
    u, v = transform.position + _scrolled(transform.velocity, time)
    return TextureTransform((u, v), scale=transform.scale, angle=transform.angle)


def _scrolled(velocity: tuple[float, float], time: float) -> np.ndarray:
    """Return the shift within a tile, which has at most `MOST_SCROLL_MESHES` values for one velocity."""
    slower, faster = sorted(map(abs, velocity))
    slope = Fraction(slower / faster).limit_denominator(_MOST_TILES)
    if abs(slope - slower / faster) > 1e-9:
        return np.round(np.multiply(velocity, time * _SLANT_POSITIONS)) % _SLANT_POSITIONS / _SLANT_POSITIONS
    tiles = np.round(np.divide(velocity, faster) * slope.denominator)  # crossed before it repeats
    positions = slope.denominator * SCROLL_POSITIONS
    return tiles * round(faster * time * SCROLL_POSITIONS) % positions / positions


def _bake_surface(
    mesh: Mesh, flat: float, placement: TextureTransform | None, relief: tuple[Texture, Vector] | None
) -> Mesh:
    mesh = mesh_baking.facing_its_normals(mesh)
    if placement:
        mesh = mesh_baking.with_texture_placed(with_texture_coordinates(mesh), placement)
    if relief:
        mesh = mesh_baking.displaced(mesh, *relief)
    if flat:
        mesh = mesh_baking.flattened(mesh, flat)
    return mesh


def _kept(shape: Shape, bake: Callable[..., Baked], *arguments: Hashable) -> Baked:
    """Return `bake(*arguments)`, remembered for no longer than `shape` lives."""
    results = _baked.setdefault(shape, {})
    key = (bake, arguments)
    result = results.pop(key, None)
    if result is None:
        result = bake(*arguments)
    results[key] = result
    if len(results) > _KEPT_PER_SHAPE:
        least_recent = next(iter(results))
        del results[least_recent]
    return cast("Baked", result)
