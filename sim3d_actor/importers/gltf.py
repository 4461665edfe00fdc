"""glTF and GLB: metres, y up. trimesh decodes the meshes; its materials and nodes lose detail."""

import codecs
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange.gltf import load_glb, load_gltf

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.texture import Texture, TextureMapping, TextureTransform
from sim3d_actor.importers import matrices
from sim3d_actor.importers.file_tree import FileNode, FileShape, Properties
from sim3d_actor.importers.materials import clamped, color_properties, embedded_texture, file_mesh
from sim3d_actor.importers.sources import Sources
from sim3d_actor.spatial import single_rotation

_Json = dict[str, Any]  # an object of the document
_Decoded = dict[str, Any]  # a primitive's arrays, as trimesh returns them

_TRIANGLES = 4
_DECODED_MODES = (0, 1, _TRIANGLES, 5)  # also points, lines and strips; trimesh skips the rest
# In a binary file: where the size of the JSON stands, and where the JSON starts.
_JSON_SIZE = slice(12, 16)
_JSON_START = 20


def read(path: Path, sources: Sources) -> FileNode:
    """Return the file's default scene, or all of its nodes if it has none."""
    data = sources.read(path).removeprefix(codecs.BOM_UTF8)
    file = _File(data, path, sources)
    meshes = file.meshes()

    entries = file.document.get("nodes", [])
    nodes = []
    for index, entry in enumerate(entries):
        nodes.append(FileNode(entry.get("name") or f"node{index}", _matrix(entry)))
    roots = _root_indices(file.document)
    for entry, node in zip(entries, nodes, strict=True):
        if "mesh" in entry:
            node.children.extend(meshes[entry["mesh"]])
        node.children.extend(nodes[child] for child in entry.get("children", []))
    return FileNode(children=[nodes[root] for root in roots], to_z_up=matrices.Y_UP_TO_Z_UP)


class _File:
    """One file's document, with the meshes and materials that it describes."""

    def __init__(self, data: bytes, path: Path, sources: Sources) -> None:
        self._data = data
        self._path = path
        self._sources = sources
        self._is_binary = data.startswith(b"glTF")
        text = data
        if self._is_binary:
            text = data[_JSON_START : _JSON_START + int.from_bytes(data[_JSON_SIZE], "little")]
        self.document: _Json = json.loads(text)

        for extension in self.document.get("extensionsRequired", []):
            if "compression" in extension or "quantization" in extension:
                raise Sim3dError(
                    "its meshes are compressed: export it without Draco, meshopt or quantization"
                )
        for accessor in self.document.get("accessors", []):
            limits.check("values in an accessor", accessor["count"], 3 * limits.TRIANGLES)

    def __getitem__(self, uri: str) -> bytes:
        """Give trimesh a buffer or an image that the document names."""
        return self._sources.read(self._sources.find(uri, self._path))

    def meshes(self) -> list[list[FileShape]]:
        """Return for each mesh a shape per primitive that has triangles."""
        load: Any = load_glb if self._is_binary else load_gltf
        # trimesh lists the primitives of all meshes in the document's order.
        decoded = iter(load(io.BytesIO(self._data), resolver=self)["geometry"].values())
        meshes = []
        for mesh in self.document.get("meshes", []):
            shapes = []
            for primitive in mesh["primitives"]:
                arrays = next(decoded) if primitive.get("mode", _TRIANGLES) in _DECODED_MODES else {}
                if "faces" in arrays:
                    shapes.append(self._shape(primitive, arrays))
            meshes.append(shapes)
        return meshes

    def _shape(self, primitive: _Json, arrays: _Decoded) -> FileShape:
        if "sparse" in self.document["accessors"][primitive["attributes"]["POSITION"]]:
            raise Sim3dError("its vertices are in a sparse accessor, which is not supported")
        geometry = {
            "vertices": arrays["vertices"],
            "faces": arrays["faces"],
            "normals": arrays.get("vertex_normals"),
        }
        visual = arrays.get("visual")
        if visual is None:  # it has no material
            return file_mesh("", {}, colors=arrays.get("vertex_colors"), **geometry)
        material = self.document["materials"][primitive["material"]]
        return file_mesh(
            material.get("name", ""),
            self._properties(material, visual),
            colors=visual.vertex_attributes.get("color"),
            texture_coordinates=visual.uv,
            **geometry,
        )

    def _properties(self, material: _Json, visual: Any) -> Properties:
        pbr = material.get("pbrMetallicRoughness", {})
        factor = pbr.get("baseColorFactor", (1, 1, 1, 1))
        properties = color_properties(factor if material.get("alphaMode") == "BLEND" else factor[:3])
        if "metallicRoughnessTexture" not in pbr:  # with one, the factors are only upper bounds
            if "metallicFactor" in pbr:
                properties["metallic"] = clamped(pbr["metallicFactor"])
            if "roughnessFactor" in pbr:
                properties["shininess"] = clamped(1 - pbr["roughnessFactor"])
        if material.get("doubleSided"):
            properties["two_sided"] = True

        reference = pbr.get("baseColorTexture")
        if reference is None:
            return properties
        properties["texture"] = self._texture(reference["index"], visual)
        red, green, blue = map(clamped, factor[:3])
        if min(red, green, blue) < 1:  # glTF multiplies the image by the colour
            properties["color"] = (0.0, 0.0, 0.0)
            properties["texture_mapping"] = TextureMapping(blend=(red, green, blue))
        transform = reference.get("extensions", {}).get("KHR_texture_transform")
        if transform:
            properties["texture_transform"] = _texture_transform(transform)
        return properties

    def _texture(self, index: int, visual: Any) -> Texture:
        image = self.document["images"][self.document["textures"][index]["source"]]
        is_embedded = "uri" not in image or image["uri"].startswith("data:")
        if not is_embedded:
            return self._sources.texture(image["uri"], self._path)
        opened = visual.material.baseColorTexture
        if opened is None:
            raise Sim3dError(f"texture {index} is damaged")
        return embedded_texture(opened.fp.getvalue(), self._path, f"texture {index}")


def _root_indices(document: _Json) -> list[int]:
    """Return the nodes at the top of the scene, once it is sure that they make trees."""
    entries = document.get("nodes", [])
    children = []
    for entry in entries:
        children.extend(entry.get("children", []))
    if document.get("scenes"):
        roots = document["scenes"][document.get("scene", 0)].get("nodes", [])
    else:
        roots = sorted(set(range(len(entries))) - set(children))
    if len({*roots, *children}) < len(roots) + len(children):
        raise Sim3dError("a node has two parents, or contains itself")
    return roots


def _matrix(node: _Json) -> np.ndarray:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T  # it is listed by columns
    rotation = single_rotation.to_matrix(node.get("rotation", single_rotation.IDENTITY))
    return matrices.affine(rotation * node.get("scale", 1), node.get("translation", 0))


def _texture_transform(transform: _Json) -> TextureTransform:
    """Convert from glTF's texture coordinates, where v runs downward from the top of the image."""
    u, v = transform.get("offset", (0, 0))
    scale = transform.get("scale", (1, 1))
    angle = transform.get("rotation", 0)
    along_u, along_v = single_rotation.matrix_in_plane(angle) @ (0, scale[1])
    return TextureTransform((u - along_u, 1 - v - along_v), scale=scale, angle=angle)
