"""Material properties that are drawn by changing the mesh. The collider never sees these."""

import numpy as np

from sim3d_actor.geometry.image_baking import sample
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture, TextureTransform
from sim3d_actor.spatial.vectors import Vector, unit

_RELIEF_TRIANGLES = 30_000  # a mesh is divided into about this many before it is displaced
_FACES_SAMPLED = 1000  # to tell which way a mesh winds


def facing_its_normals(mesh: Mesh) -> Mesh:
    """Reverse faces that wind clockwise about their given normals, as a left-handed system's do."""
    if mesh.given_normals is None:
        return mesh
    some = slice(None, None, 1 + len(mesh.faces) // _FACES_SAMPLED)
    corner_normals = mesh.given_normals[mesh.faces[some]]
    agreement = np.einsum("ij,ikj->", mesh.area_vectors(some), corner_normals)
    return mesh if agreement >= 0 else mesh.derived(faces=mesh.faces[:, ::-1])


def two_sided(mesh: Mesh) -> Mesh:
    """Add a reversed copy of every face, since Gazebo draws only fronts."""
    arrays = {name: np.vstack([array, array]) for name, array in mesh.vertex_arrays.items()}
    back_faces = mesh.faces[:, ::-1] + len(mesh.vertices)
    arrays["faces"] = np.vstack([mesh.faces, back_faces])
    arrays["normals"] = np.vstack([mesh.normals, -mesh.normals])
    return mesh.derived(**arrays)


def flattened(mesh: Mesh, amount: float) -> Mesh:
    """Turn each corner's normal toward its face's: not at all for an `amount` of 0, and fully for 1."""
    smooth = unit(mesh.normals)[mesh.faces.ravel()]
    faceted = unit(mesh.area_vectors()).repeat(3, axis=0)
    return mesh.unshared().derived(normals=unit(smooth + amount * (faceted - smooth)))


def with_texture_placed(mesh: Mesh, transform: TextureTransform) -> Mesh:
    """Apply `transform`, but for its velocity, to the texture coordinates, which the mesh must have."""
    if transform == TextureTransform():
        return mesh
    from sim3d_actor.spatial import single_rotation  # so that importing the package loads no transforms3d

    repeats = [scale or 1 for scale in transform.scale]
    matrix = single_rotation.matrix_in_plane(transform.angle) * repeats
    offset = np.mod(transform.position, 1)  # whole tiles would only cost precision
    return mesh.derived(texture_coordinates=mesh.texture_coordinates @ matrix.T + offset)


def displaced(mesh: Mesh, texture: Texture, weights: Vector) -> Mesh:
    """Move each vertex along its normal by the mean of the image's channels times `weights` (m)."""
    arrays, faces = _subdivided(mesh)
    levels = sample(texture.image, arrays["texture_coordinates"])[:, :3]
    heights = levels @ weights / (3 * 255)
    moves = unit(arrays.pop("normals")) * heights[:, None]
    arrays["vertices"] = arrays["vertices"] + _mean_per_place(moves, arrays["vertices"])
    return mesh.derived(faces=faces, normals=None, **arrays)


def _subdivided(mesh: Mesh) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the vertex arrays, normals among them, and the faces of a mesh that is fine enough."""
    from trimesh.remesh import subdivide

    arrays = mesh.vertex_arrays | {"normals": mesh.normals}
    # Side by side, all arrays are interpolated as if they were coordinates.
    columns = np.hstack(list(arrays.values()))
    faces = mesh.faces
    while 4 * len(faces) <= 2 * _RELIEF_TRIANGLES:
        columns, faces = subdivide(columns, faces)
    ends = np.cumsum([array.shape[1] for array in arrays.values()])
    return dict(zip(arrays, np.hsplit(columns, ends[:-1]), strict=True)), faces


def _mean_per_place(moves: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    """Give vertices that coincide, as at a crease or a seam, one move, or the surface would tear."""
    from trimesh.grouping import unique_rows

    _, place = unique_rows(vertices)
    sums = np.column_stack([np.bincount(place, component) for component in moves.T])
    means = sums / np.bincount(place)[:, None]
    return means[place]
