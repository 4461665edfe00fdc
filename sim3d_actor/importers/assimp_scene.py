"""Assimp's scenes as groups and pieces."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.importers import apart
from sim3d_actor.geometry.importers.pieces import colored, fraction, mesh_piece
from sim3d_actor.geometry.importers.tree import Y_UP, Group, Piece
from sim3d_actor.geometry.texture import Texture

_COLOR_IMAGE = 1  # Assimp's diffuse texture type
_CAUSES = {
    "index out of range|invalid (face|data) index": "a face index is out of range",
    "too small|no meshes|is empty": "the file holds no triangles, or is truncated",
    "assumes triangulated": "it has loose lines or points: export only its faces",
    "old format version": "the FBX version is older than 2011",
}


def read_scene(path: Path, find_texture: Callable[[str], Texture]) -> Group:
    """Return the file's root node, which has no name."""
    scene = apart.run("assimp", str(path))
    if "error" in scene:
        for pattern, cause in _CAUSES.items():
            if re.search(pattern, scene["error"], re.IGNORECASE):
                raise Sim3dError(cause)
        raise ValueError("Assimp refused the file")
    limits.check(
        "triangles", sum(len(mesh["faces"]) // 12 for mesh in scene["meshes"] if mesh), limits.TRIANGLES
    )
    pieces = [mesh and _piece(mesh, scene["materials"], find_texture) for mesh in scene["meshes"]]
    groups: list[Group] = []
    for parent, name, matrix, meshes in scene["nodes"]:
        is_made_up = parent < 0 or "$Assimp" in name or name.startswith("$Collada") or name == "defaultobject"
        groups.append(
            Group("" if is_made_up else name, np.array(matrix), [pieces[i] for i in meshes if pieces[i]])
        )
        if parent >= 0:
            groups[parent].children.append(groups[-1])
    return groups[0]


def with_up_axis(root: Group) -> Group:
    """Split the root's transform, with which Assimp brings a file to y up, into a unit and a turn."""
    scale = np.diag([*[abs(np.cbrt(np.linalg.det(root.matrix)))] * 3, 1])
    root.matrix, root.up = scale, (Y_UP @ root.matrix @ np.linalg.inv(scale)).round(6)
    return root


def _piece(
    mesh: dict[str, Any], materials: list[dict[str, Any]], find_texture: Callable[[str], Texture]
) -> Piece:
    material = materials[mesh.pop("material")]
    name = material.get("NAME", "")
    properties = {}
    if name != "DefaultMaterial":
        if "COLOR_DIFFUSE" in material:
            # COLLADA exporters disagree on whether 0 is opaque, and none means to hide a mesh.
            properties = colored([*material["COLOR_DIFFUSE"][:3], material.get("OPACITY") or 1])
        if exponent := material.get("SHININESS"):  # Phong's, as Beckmann roughness
            properties["shininess"] = fraction(1 - (2 / (abs(exponent) + 2)) ** 0.25)
        if material.get("TWOSIDED"):
            properties["two_sided"] = True
    if images := material.get("TEXTURES", {}).get(_COLOR_IMAGE):
        properties["texture"] = find_texture(images[0])
    faces, count = np.frombuffer(mesh.pop("faces"), np.uint32).reshape(-1, 3), len(mesh["vertices"]) // 12
    arrays = {key: np.frombuffer(data, np.float32).reshape(count, -1) for key, data in mesh.items() if data}
    if "texture_coordinates" in arrays:
        arrays["texture_coordinates"] = arrays["texture_coordinates"][:, :2]
    return mesh_piece("" if name == "DefaultMaterial" else name, properties, faces=faces, **arrays)
