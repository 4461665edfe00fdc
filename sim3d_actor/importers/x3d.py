"""X3D and VRML97: metres unless the file says otherwise, y up.

No library serves here: Assimp crashes on valid X3D, and its builds leave VRML out.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.transformations import rotation_matrix, translation_matrix

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.importers import vrml
from sim3d_actor.geometry.importers.pieces import colored, fraction, mesh_piece
from sim3d_actor.geometry.importers.sources import Sources
from sim3d_actor.geometry.importers.tree import Y_UP, Group, Piece
from sim3d_actor.geometry.importers.x3d_geometry import GEOMETRY, Node
from sim3d_actor.geometry.texture import TextureTransform

_GROUPS = {"Scene", "Group", "StaticGroup", "Transform", "Anchor", "Billboard", "Collision", "Switch", "LOD"}
_GROUPS |= {"CADAssembly", "CADLayer", "CADPart", "CADFace"}
_UNSUPPORTED = {
    "Extrusion",
    "Text",
    "ProtoInstance",
    "NurbsPatchSurface",
    "TriangleStripSet",
    "TriangleFanSet",
}


def read(path: Path, sources: Sources) -> Group:
    return Group(children=[_File([path.resolve()], sources, {}).read()], up=Y_UP)


class _File:
    """`chain` ends with this file, after those that inline it. `built` is shared among them all."""

    def __init__(self, chain: list[Path], sources: Sources, built: dict[Any, Any]) -> None:
        self.chain, self.path, self.sources, self.built = chain, chain[-1], sources, built
        self.units = {"length": 1.0, "angle": 1.0}

    def read(self) -> Group:
        if self.path in self.chain[:-1]:
            raise Sim3dError(f"{self.path} inlines itself")
        if self.path not in self.built:
            if self.path.suffix.lower() == ".x3d":
                root = self.sources.read_xml(self.path)
            else:
                root = vrml.parse(self.sources.read(self.path).decode("utf-8-sig", "replace").lstrip())
            document = self._resolve(root, {})
            for unit in (document.child("head") or document).children:
                if unit.tag == "unit":
                    self.units[unit.fields["category"]] = unit.number("conversionFactor", 1)
            scene = self._group(document.child("Scene") or document)
            self.built[self.path] = Group(matrix=np.diag([*[self.units["length"]] * 3, 1]), children=[scene])
        return self.built[self.path]

    def _resolve(self, element: Any, defined: dict[str, Node]) -> Node:
        if used := element.get("USE"):
            if used not in defined:
                raise Sim3dError(f"USE {used[:80]!r} comes before the end of its DEF")
            return defined[used]
        children = [self._resolve(child, defined) for child in element]
        defined[element.get("DEF")] = node = Node(element.tag, dict(element.attrib), children)
        if node.tag in _UNSUPPORTED:
            raise Sim3dError(f"{node.tag} nodes are not supported: export faces instead")
        return node

    def _group(self, node: Node) -> Group:
        if node not in self.built:
            content = [child for child in node.children if child.tag in _GROUPS | {"Shape", "Inline"}]
            if node.tag in ("Switch", "LOD"):
                choice = int(node.number("whichChoice", -1)) if node.tag == "Switch" else 0
                content = content[choice : choice + 1] if choice >= 0 else []
            children: list[Group | Piece] = [self._group(child) for child in content]
            if node.tag == "Shape":
                children = [self._piece(node, part) for part in node.children if part.tag in GEOMETRY]
            elif node.tag == "Inline":
                inlined = self.sources.find(_first_url(node), self.path).resolve()
                children = [_File([*self.chain, inlined], self.sources, self.built).read()]
            name = "" if node.tag == "Shape" else node.fields.get("DEF", "")
            self.built[node] = Group(name, self._matrix(node), children)
        return self.built[node]

    def _matrix(self, node: Node) -> np.ndarray:
        def turn(field: str) -> np.ndarray:
            *axis, angle = node.numbers(field, (0, 0, 1, 0))
            return rotation_matrix(angle * self.units["angle"], axis) if any(axis) else np.eye(4)

        if node.tag not in ("Transform", "CADPart"):
            return np.eye(4)
        centre, axes = node.numbers("center", (0, 0, 0)), turn("scaleOrientation")
        stretch = axes @ np.diag([*node.numbers("scale", (1, 1, 1)), 1]) @ axes.T
        place = translation_matrix(node.numbers("translation", (0, 0, 0)) + centre)
        return place @ turn("rotation") @ stretch @ translation_matrix(-centre)

    def _piece(self, shape: Node, geometry: Node) -> Piece:
        properties: dict[str, Any] = {} if geometry.flag("solid") else {"two_sided": True}
        appearance = shape.child("Appearance") or shape
        if material := appearance.child("Material"):
            opacity = 1 - material.number("transparency", 0)
            properties |= colored([*material.numbers("diffuseColor", (0.8, 0.8, 0.8)), opacity])
            if "shininess" in material.fields:
                properties["shininess"] = fraction(material.number("shininess", 0))
        if (image := appearance.child("ImageTexture")) and image.fields.get("url"):
            properties["texture"] = self.sources.texture(_first_url(image), self.path)
            if placed := appearance.child("TextureTransform"):
                scale, angle = (
                    placed.numbers("scale", (1, 1)),
                    placed.number("rotation", 0) * self.units["angle"],
                )
                shift = rotation_matrix(angle, (0, 0, 1))[:2, :2] @ placed.numbers("translation", (0, 0))
                properties["texture_transform"] = TextureTransform(
                    scale * shift, scale=tuple(scale), angle=angle
                )
        arrays = GEOMETRY[geometry.tag](geometry)
        self.built["triangles"] = self.built.get("triangles", 0) + len(arrays["faces"])
        limits.check("triangles", self.built["triangles"], limits.TRIANGLES)
        return mesh_piece(shape.fields.get("DEF", ""), properties, **arrays)


def _first_url(node: Node) -> str:
    """The others are fallbacks, often on the web."""
    urls = re.findall(r'"([^"]*)"', node.fields["url"]) or [node.fields["url"]]
    return min(urls, key=lambda url: url.lower().startswith("http"))
