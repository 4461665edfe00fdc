"""Material properties that are drawn by changing the mesh. The collider never sees these."""

import numpy as np

from sim3d_actor.geometry.arrays import Vector, unit
from sim3d_actor.geometry.maps import sample
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture, TextureTransform

_RELIEF_TRIANGLES = 30_000  # a coarser mesh is divided before it is displaced


def facing_its_normals(mesh: Mesh) -> Mesh:
    """Reverse faces that wind clockwise about their given normals, as a left-handed system's do."""
    if mesh.given_normals is None:
        return mesh
    some = slice(None, None, 1 + len(mesh.faces) // 1000)
    agreement = np.einsum("ij,ikj->", mesh.area_vectors(some), mesh.given_normals[mesh.faces[some]])
    return mesh if agreement >= 0 else mesh.derived(faces=mesh.faces[:, ::-1])


def two_sided(mesh: Mesh) -> Mesh:
    arrays = {name: np.vstack([array, array]) for name, array in mesh.arrays.items() if array is not None}
    arrays["faces"] = np.vstack([mesh.faces, mesh.faces[:, ::-1] + len(mesh.vertices)])
    return mesh.derived(**arrays | {"normals": np.vstack([mesh.normals, -mesh.normals])})


def flattened(mesh: Mesh, amount: float) -> Mesh:
    """Turn each corner's normal toward its face's."""
    smooth, faceted = unit(mesh.normals)[mesh.faces.ravel()], unit(mesh.area_vectors()).repeat(3, axis=0)
    return mesh.unshared().derived(normals=unit(smooth + amount * (faceted - smooth)))


def with_texture_placed(mesh: Mesh, transform: TextureTransform) -> Mesh:
    if transform == TextureTransform():
        return mesh
    cos, sin = np.cos(transform.angle), np.sin(transform.angle)
    matrix = np.array([[cos, -sin], [sin, cos]]) * [repeats or 1 for repeats in transform.scale]
    offset = np.mod(transform.position, 1)  # whole tiles would only cost precision
    return mesh.derived(texture_coordinates=mesh.texture_coordinates @ matrix.T + offset)


def displaced(mesh: Mesh, texture: Texture, weights: Vector) -> Mesh:
    """Move each vertex along its normal by the mean of the image's channels times `weights` (m)."""
    from trimesh.grouping import unique_rows
    from trimesh.remesh import subdivide

    given = mesh.arrays | {"normals": mesh.normals}
    names = [name for name, array in given.items() if array is not None and name != "faces"]
    columns, faces = np.hstack([given[name] for name in names]), mesh.faces
    while 4 * len(faces) <= 2 * _RELIEF_TRIANGLES:
        columns, faces = subdivide(columns, faces)
    ends = np.cumsum([given[name].shape[1] for name in names])
    arrays = dict(zip(names, np.hsplit(columns, ends[:-1]), strict=True))

    heights = sample(texture.image, arrays["texture_coordinates"])[:, :3] @ weights / (3 * 255)
    moves = unit(arrays.pop("normals")) * heights[:, None]
    # The vertices on both sides of a crease or a seam move together, or the surface would tear.
    _, places = unique_rows(arrays["vertices"])
    mean = np.column_stack([np.bincount(places, move) for move in moves.T]) / np.bincount(places)[:, None]
    return mesh.derived(faces=faces, normals=None, **arrays | {"vertices": arrays["vertices"] + mean[places]})
