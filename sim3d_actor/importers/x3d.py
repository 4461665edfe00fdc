"""X3D and VRML97: metres and radians unless the file says otherwise, y up.

No library serves here: Assimp crashes on valid X3D, and its builds leave VRML out.
"""

from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.texture import TextureTransform
from sim3d_actor.importers import matrices
from sim3d_actor.importers.file_tree import FileNode, FileShape, Properties
from sim3d_actor.importers.materials import clamped, color_properties, file_mesh
from sim3d_actor.importers.sources import Sources
from sim3d_actor.importers.vrml import parse_vrml
from sim3d_actor.importers.x3d_geometry import GEOMETRY
from sim3d_actor.importers.x3d_node import X3dNode, resolve
from sim3d_actor.spatial import single_rotation

_TRANSFORMS = {"Transform", "CADPart"}
# The nodes that show something, or can hold others that do.
_CONTENT = {
    *_TRANSFORMS,
    *("Shape", "Inline", "Switch", "LOD"),
    *("Scene", "Group", "StaticGroup", "Anchor", "Billboard", "Collision"),
    *("CADAssembly", "CADLayer", "CADFace"),
}


def read(path: Path, sources: Sources) -> FileNode:
    """Return the file's scene, with those of all files that it inlines, in metres."""
    scene = _read_file([path.resolve()], _Model(sources))
    return FileNode(children=[scene], to_z_up=matrices.Y_UP_TO_Z_UP)


@dataclass
class _Model:
    """What all files of one model share, so that each file and each node is built only once."""

    sources: Sources
    files: dict[Path, FileNode] = field(default_factory=dict)
    nodes: dict[X3dNode, FileNode] = field(default_factory=dict)
    triangles: int = 0


def _read_file(chain: list[Path], model: _Model) -> FileNode:
    """Return the scene of the last file in `chain`. Those before it lead to it by inlining."""
    *outer, path = chain
    if path in outer:
        raise Sim3dError(f"{path} inlines itself")
    if path not in model.files:
        document = resolve(_root_element(path, model.sources), {})
        units = _units(document)
        scene = _Builder(chain, model, units["angle"]).build(document.child("Scene") or document)
        model.files[path] = FileNode(matrix=matrices.scaling(units["length"]), children=[scene])
    return model.files[path]


def _root_element(path: Path, sources: Sources) -> Element:
    if path.suffix.lower() == ".x3d":
        return sources.read_xml(path)
    return parse_vrml(sources.read(path).decode("utf-8-sig", "replace").lstrip())


def _units(document: X3dNode) -> dict[str, float]:
    """Return the file's units of length and angle, in metres and radians."""
    units = {"length": 1.0, "angle": 1.0}
    for node in (document.child("head") or document).children:
        if node.tag == "unit":
            units[node.fields["category"]] = node.number("conversionFactor", 1)
    return units


class _Builder:
    """Makes the `FileNode`s of one file, in that file's unit of length."""

    def __init__(self, chain: list[Path], model: _Model, angle_unit: float) -> None:
        self._chain = chain
        self._path = chain[-1]
        self._model = model
        self._angle_unit = angle_unit

    def build(self, node: X3dNode) -> FileNode:
        """Return one of `_CONTENT`, with all below it."""
        if node not in self._model.nodes:
            name = "" if node.tag == "Shape" else node.fields.get("DEF", "")  # a Shape's goes to its mesh
            children = self._children(node)
            self._model.nodes[node] = FileNode(name, self._matrix(node), children)
        return self._model.nodes[node]

    def _children(self, node: X3dNode) -> list[FileNode | FileShape]:
        if node.tag == "Shape":
            return [self._shape(node, child) for child in node.children if child.tag in GEOMETRY]
        if node.tag == "Inline":
            inlined = self._model.sources.find(node.url(), self._path).resolve()
            return [_read_file([*self._chain, inlined], self._model)]

        content = [child for child in node.children if child.tag in _CONTENT]
        if node.tag == "LOD":
            content = content[:1]  # the most detailed
        elif node.tag == "Switch":
            chosen = int(node.number("whichChoice", -1))
            content = content[chosen : chosen + 1] if chosen >= 0 else []
        return [self.build(child) for child in content]

    def _matrix(self, node: X3dNode) -> np.ndarray:
        """Scale and then turn about the node's centre, and then move."""
        if node.tag not in _TRANSFORMS:
            return matrices.IDENTITY
        centre = node.numbers("center", (0, 0, 0))
        scale_axes = self._turn(node, "scaleOrientation")
        stretch = scale_axes @ np.diag(node.numbers("scale", (1, 1, 1))) @ scale_axes.T
        linear = self._turn(node, "rotation") @ stretch
        offset = node.numbers("translation", (0, 0, 0)) + centre - linear @ centre
        return matrices.affine(linear, offset)

    def _turn(self, node: X3dNode, field: str) -> np.ndarray:
        *axis, angle = node.numbers(field, (0, 0, 1, 0))
        return single_rotation.matrix_about_axis(axis, angle * self._angle_unit)

    def _shape(self, shape: X3dNode, geometry: X3dNode) -> FileShape:
        properties: Properties = {} if geometry.flag("solid") else {"two_sided": True}
        properties |= self._appearance(shape.child("Appearance") or shape)
        arrays = GEOMETRY[geometry.tag](geometry)
        self._model.triangles += len(arrays["faces"])
        limits.check("triangles", self._model.triangles, limits.TRIANGLES)
        return file_mesh(shape.fields.get("DEF", ""), properties, **arrays)

    def _appearance(self, appearance: X3dNode) -> Properties:
        properties: Properties = {}
        material = appearance.child("Material")
        if material:
            opacity = 1 - material.number("transparency", 0)
            properties |= color_properties([*material.numbers("diffuseColor", (0.8, 0.8, 0.8)), opacity])
            if "shininess" in material.fields:
                properties["shininess"] = clamped(material.number("shininess", 0))

        image = appearance.child("ImageTexture")
        if image and image.fields.get("url"):
            properties["texture"] = self._model.sources.texture(image.url(), self._path)
            transform = appearance.child("TextureTransform")
            if transform:
                properties["texture_transform"] = self._texture_transform(transform)
        return properties

    def _texture_transform(self, node: X3dNode) -> TextureTransform:
        """X3D moves the coordinates first, and ours are moved last."""
        scale_u, scale_v = node.numbers("scale", (1, 1))
        angle = node.number("rotation", 0) * self._angle_unit
        u, v = single_rotation.matrix_in_plane(angle) @ node.numbers("translation", (0, 0))
        return TextureTransform((scale_u * u, scale_v * v), scale=(scale_u, scale_v), angle=angle)
