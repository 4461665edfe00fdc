"""URDF, through yourdfpy, with every joint at zero."""

import dataclasses
import io
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree
from yourdfpy import URDF

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.importers.model import read_mesh_file
from sim3d_actor.geometry.importers.pieces import colored
from sim3d_actor.geometry.importers.robots import assemble, link_group
from sim3d_actor.geometry.importers.sources import Sources
from sim3d_actor.geometry.importers.tree import Group, Piece
from sim3d_actor.geometry.shape import make_shape


def read(path: Path, sources: Sources) -> Group:
    document = sources.read_xml(path)
    for element in document.xpath("link/*/geometry/*[1]"):
        if element.tag not in ("box", "cylinder", "sphere", "mesh"):
            raise Sim3dError(f"line {element.sourceline}: a geometry must be a box, cylinder, sphere or mesh")
    text = etree.tostring(document)
    robot = URDF.load(io.BytesIO(text), build_scene_graph=False, load_meshes=False).robot
    inline = [visual.material for link in robot.links for visual in link.visuals]
    materials = {m.name: m for m in [*inline, *robot.materials] if m and (m.color or m.texture)}

    def solid(element: Any, link_name: str) -> Group:
        content = _geometry(element.geometry, path, sources)
        group = Group(element.name or f"{link_name}_visual", _matrix(element.origin), [content])
        material = getattr(element, "material", None)
        if material and not (material.color or material.texture):
            material = materials.get(material.name)
        # As in RViz, a mesh's own material wins.
        if material and not any(piece.properties for piece in group.pieces()):
            group.look = colored(material.color.rgba) if material.color else {}
            if material.texture and material.texture.filename:
                group.look["texture"] = sources.texture(material.texture.filename, path)
        return group

    links: dict[str, Group] = {}
    for link in robot.links:
        if link.name in links:
            raise Sim3dError(f"two links are named {link.name[:80]!r}")
        visuals = [solid(visual, link.name) for visual in link.visuals]
        collisions = [] if visuals else [solid(collision, link.name) for collision in link.collisions]
        mass, origin = (link.inertial.mass, link.inertial.origin) if link.inertial else (None, None)
        links[link.name] = link_group(link.name, visuals, collisions, mass, _matrix(origin)[:3, 3])
    parents: dict[str, str] = {}
    for joint in robot.joints:
        if joint.child in parents or not {joint.parent, joint.child} <= links.keys():
            raise Sim3dError(
                f"joint {joint.name[:80]!r} names a link that is missing, or already has a parent"
            )
        parents[joint.child] = joint.parent
        links[joint.child].matrix = _matrix(joint.origin)
    roots = assemble(links, parents)
    if len(links) == 1:
        roots[0].name = ""
    return Group(children=roots)


def _matrix(origin: np.ndarray | None) -> np.ndarray:
    return np.eye(4) if origin is None else origin


def _geometry(geometry: Any, path: Path, sources: Sources) -> Group | Piece:
    if geometry.box:
        return Piece(make_shape("box", geometry.box.size), {})
    if geometry.sphere:
        return Piece(make_shape("sphere", 2 * geometry.sphere.radius), {})
    if cylinder := geometry.cylinder:
        return Piece(make_shape("cylinder", [2 * cylinder.radius] * 2 + [cylinder.length]), {})
    mesh = read_mesh_file(geometry.mesh.filename, path, sources)
    if geometry.mesh.filename.lower().endswith(".dae"):  # RViz and Gazebo both ignore its up axis
        mesh = dataclasses.replace(mesh, up=None)
    scale = np.ones(3) * (1 if geometry.mesh.scale is None else geometry.mesh.scale)
    return Group(matrix=np.diag([*scale, 1]), children=[mesh])
