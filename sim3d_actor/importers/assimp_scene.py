"""Assimp's scenes as trees of `FileNode`s, for the formats that are read through it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.texture import Texture
from sim3d_actor.importers import matrices
from sim3d_actor.importers.child_process import parse_in_child
from sim3d_actor.importers.file_tree import FileNode, FileShape, Properties
from sim3d_actor.importers.materials import clamped, color_properties, file_mesh
from sim3d_actor.importers.native.assimp_parser import AssimpMesh, AssimpNode, AssimpScene

TextureFinder = Callable[[str], Texture]  # takes an image's name as the file has it
_Material = dict[str, Any]  # by Assimp's keys

_TRIPLE_BYTES = 12  # of a vertex or a face
_DIFFUSE_TEXTURE = 1  # Assimp's number for that type
_DEFAULT_MATERIAL = "DefaultMaterial"
# Assimp tells why it refused a file only in words, which may quote the file. These are ours for them.
_CAUSES = {
    "index out of range|invalid (face|data) index": "a face index is out of range",
    "too small|no meshes|is empty": "the file holds no triangles, or is truncated",
    "assumes triangulated": "it has loose lines or points: export only its faces",
    "old format version": "the FBX version is older than 2011",
}


def read_scene(path: Path, find_texture: TextureFinder) -> FileNode:
    """Return the file's root node, which has no name."""
    scene = cast("AssimpScene", parse_in_child("assimp_parser", path))
    if "error" in scene:
        raise _refusal(scene["error"])
    face_bytes = sum(len(mesh["faces"]) for mesh in scene["meshes"] if mesh)
    limits.check("triangles", face_bytes // _TRIPLE_BYTES, limits.TRIANGLES)

    shapes = {}
    for index, mesh in enumerate(scene["meshes"]):
        if mesh:
            shapes[index] = _shape(mesh, scene["materials"][mesh["material"]], find_texture)

    nodes: list[FileNode] = []
    for entry in scene["nodes"]:
        node = FileNode(_given_name(entry), np.array(entry["matrix"]))
        node.children.extend(shapes[index] for index in entry["meshes"] if index in shapes)
        if entry["parent"] >= 0:
            nodes[entry["parent"]].children.append(node)
        nodes.append(node)
    return nodes[0]


def with_up_axis(root: FileNode) -> FileNode:
    """Split the root's matrix, with which Assimp brings a file to metres and y up, into those two."""
    unit = matrices.scaling(abs(np.cbrt(np.linalg.det(root.matrix))))
    root.to_z_up = (matrices.Y_UP_TO_Z_UP @ root.matrix @ np.linalg.inv(unit)).round(6)
    root.matrix = unit
    return root


def _refusal(message: str) -> Exception:
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, message, re.IGNORECASE):
            return Sim3dError(cause)
    return ValueError("Assimp refused the file")


def _given_name(node: AssimpNode) -> str:
    """Return a node's name, unless it is one of those that Assimp makes up."""
    name = node["name"]
    is_made_up = "$Assimp" in name or name.startswith("$Collada") or name == "defaultobject"
    return "" if node["parent"] < 0 or is_made_up else name


def _shape(mesh: AssimpMesh, material: _Material, find_texture: TextureFinder) -> FileShape:
    name = material.get("NAME", "")
    is_default = name == _DEFAULT_MATERIAL
    properties = {} if is_default else _properties(material)
    images = material.get("TEXTURES", {}).get(_DIFFUSE_TEXTURE)
    if images:
        properties["texture"] = find_texture(images[0])

    vertices = np.frombuffer(mesh["vertices"], np.float32).reshape(-1, 3)
    uvw = _per_vertex(mesh["texture_coordinates"], len(vertices))
    return file_mesh(
        "" if is_default else name,
        properties,
        vertices=vertices,
        faces=np.frombuffer(mesh["faces"], np.uint32).reshape(-1, 3),
        normals=_per_vertex(mesh["normals"], len(vertices)),
        colors=_per_vertex(mesh["colors"], len(vertices)),
        texture_coordinates=None if uvw is None else uvw[:, :2],
    )


def _per_vertex(data: bytes, count: int) -> np.ndarray | None:
    return np.frombuffer(data, np.float32).reshape(count, -1) if data else None


def _properties(material: _Material) -> Properties:
    properties: Properties = {}
    if "COLOR_DIFFUSE" in material:
        # COLLADA exporters disagree on whether 0 is opaque, and none means to hide a mesh.
        opacity = material.get("OPACITY") or 1
        properties |= color_properties([*material["COLOR_DIFFUSE"][:3], opacity])
    phong_exponent = material.get("SHININESS")
    if phong_exponent:
        roughness = (2 / (abs(phong_exponent) + 2)) ** 0.25  # by way of Beckmann's distribution
        properties["shininess"] = clamped(1 - roughness)
    if material.get("TWOSIDED"):
        properties["two_sided"] = True
    return properties
