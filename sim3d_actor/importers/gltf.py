"""glTF and GLB: metres, y up. trimesh decodes the meshes; its materials and nodes lose detail."""

import codecs
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange.gltf import load_glb, load_gltf
from trimesh.transformations import quaternion_matrix

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.importers.pieces import colored, fraction, mesh_piece
from sim3d_actor.geometry.importers.sources import Sources
from sim3d_actor.geometry.importers.tree import Y_UP, Group, Piece
from sim3d_actor.geometry.texture import Texture, TextureMapping, TextureTransform

_DECODED_MODES = (0, 1, 4, 5)  # points, lines, triangles and strips; trimesh skips the rest


class _Files:
    """Gives trimesh the buffers and images that the document names."""

    def __init__(self, path: Path, sources: Sources) -> None:
        self.path, self.sources = path, sources

    def __getitem__(self, uri: str) -> bytes:
        return self.sources.read(self.sources.find(uri, self.path))


def read(path: Path, sources: Sources) -> Group:
    data = sources.read(path).removeprefix(codecs.BOM_UTF8)
    is_binary = data.startswith(b"glTF")
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")] if is_binary else data)
    if any(
        "compression" in name or "quantization" in name for name in document.get("extensionsRequired", [])
    ):
        raise Sim3dError("its meshes are compressed: export it without Draco, meshopt or quantization")
    for accessor in document.get("accessors", []):
        limits.check("values in an accessor", accessor["count"], 3 * limits.TRIANGLES)
    files = _Files(path, sources)
    load: Any = load_glb if is_binary else load_gltf
    decoded = iter(load(io.BytesIO(data), resolver=files)["geometry"].values())
    meshes = []
    for mesh in document.get("meshes", []):
        pairs = [(p, next(decoded)) for p in mesh["primitives"] if p.get("mode", 4) in _DECODED_MODES]
        meshes.append([_piece(document, p, arrays, files) for p, arrays in pairs if "faces" in arrays])

    nodes = document.get("nodes", [])
    groups = [Group(node.get("name") or f"node{i}", _matrix(node)) for i, node in enumerate(nodes)]
    children = [child for node in nodes for child in node.get("children", [])]
    roots = sorted(set(range(len(nodes))) - set(children))
    if document.get("scenes"):
        roots = document["scenes"][document.get("scene", 0)].get("nodes", [])
    if len({*roots, *children}) < len(roots) + len(children):
        raise Sim3dError("a node has two parents, or contains itself")
    for node, group in zip(nodes, groups, strict=True):
        group.children += meshes[node["mesh"]] if "mesh" in node else []
        group.children += [groups[child] for child in node.get("children", [])]
    return Group(children=[groups[root] for root in roots], up=Y_UP)


def _matrix(node: dict[str, Any]) -> np.ndarray:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = quaternion_matrix(np.roll(node.get("rotation", (0, 0, 0, 1)), 1)) * [
        *node.get("scale", (1, 1, 1)),
        1,
    ]
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _piece(
    document: dict[str, Any], primitive: dict[str, Any], arrays: dict[str, Any], files: _Files
) -> Piece:
    if "sparse" in document["accessors"][primitive["attributes"]["POSITION"]]:
        raise Sim3dError("its vertices are in a sparse accessor, which is not supported")
    material, visual = {}, arrays.get("visual")
    if visual is not None:
        material = document["materials"][primitive["material"]]
    return mesh_piece(
        material.get("name", ""),
        {} if visual is None else _properties(document, material, visual, files),
        vertices=arrays["vertices"],
        faces=arrays["faces"],
        normals=arrays.get("vertex_normals"),
        colors=arrays.get("vertex_colors") if visual is None else visual.vertex_attributes.get("color"),
        texture_coordinates=None if visual is None else visual.uv,
    )


def _properties(
    document: dict[str, Any], material: dict[str, Any], visual: Any, files: _Files
) -> dict[str, Any]:
    pbr = material.get("pbrMetallicRoughness", {})
    factor = pbr.get("baseColorFactor", (1, 1, 1, 1))
    properties = colored(factor if material.get("alphaMode") == "BLEND" else factor[:3])
    if "metallicRoughnessTexture" not in pbr:  # with one, the factors are only upper bounds
        for name, key in ("metallic", "metallicFactor"), ("shininess", "roughnessFactor"):
            if key in pbr:
                properties[name] = fraction(pbr[key] if name == "metallic" else 1 - pbr[key])
    if material.get("doubleSided"):
        properties["two_sided"] = True
    if (use := pbr.get("baseColorTexture")) is None:
        return properties
    uri = document["images"][document["textures"][use["index"]]["source"]].get("uri", "data:")
    if not uri.startswith("data:"):
        properties["texture"] = files.sources.texture(uri, files.path)
    elif (image := visual.material.baseColorTexture) is not None:
        properties["texture"] = Texture(image.fp.getvalue(), f"{files.path}: texture {use['index']}")
    else:
        raise Sim3dError(f"texture {use['index']} is damaged")
    if min(properties["color"]) < 1:  # glTF multiplies the image by the colour
        properties |= {"color": (0.0, 0.0, 0.0), "texture_mapping": TextureMapping(properties["color"])}
    if placed := use.get("extensions", {}).get("KHR_texture_transform"):  # there, v runs downward
        (u, v), scale, angle = (
            placed.get("offset", (0, 0)),
            placed.get("scale", (1, 1)),
            placed.get("rotation", 0),
        )
        position = u + scale[1] * np.sin(angle), 1 - v - scale[1] * np.cos(angle)
        properties["texture_transform"] = TextureTransform(position, scale=scale, angle=angle)
    return properties
