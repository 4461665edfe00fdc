"""URDF, through yourdfpy, with every joint at zero: metres, z up."""

import io
from pathlib import Path

import numpy as np
import yourdfpy
from lxml import etree

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.shape import make_shape
from sim3d_actor.importers import matrices
from sim3d_actor.importers.file_tree import FileNode, FileShape, Properties
from sim3d_actor.importers.materials import color_properties
from sim3d_actor.importers.readers import read_named_mesh
from sim3d_actor.importers.robot_links import assemble, link_node
from sim3d_actor.importers.sources import Sources

_GEOMETRIES = ("box", "cylinder", "sphere", "mesh")


def read(path: Path, sources: Sources) -> FileNode:
    """Return a node with the robot's root link, under which the others hang by their joints."""
    robot = _parse(sources.read_xml(path))
    builder = _LinkBuilder(robot, path, sources)
    links: dict[str, FileNode] = {}
    for link in robot.links:
        if link.name in links:
            raise Sim3dError(f"two links are named {link.name[:80]!r}")
        links[link.name] = builder.build(link)

    parents: dict[str, str] = {}
    for joint in robot.joints:
        if joint.child in parents or joint.child not in links or joint.parent not in links:
            name = joint.name[:80]
            raise Sim3dError(f"joint {name!r} names a link that is missing, or already has a parent")
        parents[joint.child] = joint.parent
        links[joint.child].matrix = _matrix(joint.origin)

    roots = assemble(links, parents)
    if len(links) == 1:  # the model's own actor can hold it
        roots[0].name = ""
    return FileNode(children=[*roots])


def _parse(document: etree.Element) -> yourdfpy.Robot:
    for element in document.xpath("link/*/geometry/*[1]"):
        if element.tag not in _GEOMETRIES:
            raise Sim3dError(f"line {element.sourceline}: a geometry must be a box, cylinder, sphere or mesh")
    file = io.BytesIO(etree.tostring(document))
    return yourdfpy.URDF.load(file, build_scene_graph=False, load_meshes=False).robot


class _LinkBuilder:
    """Makes the nodes of one robot's links."""

    def __init__(self, robot: yourdfpy.Robot, path: Path, sources: Sources) -> None:
        self._path = path
        self._sources = sources
        # A material may be defined in any visual, and then used by name in the others.
        materials: list[yourdfpy.Material] = []
        for link in robot.links:
            materials.extend(visual.material for visual in link.visuals)
        materials.extend(robot.materials)
        self._materials = {material.name: material for material in materials if _is_defined(material)}

    def build(self, link: yourdfpy.Link) -> FileNode:
        """Return a link with what it shows, in its own frame."""
        visuals = [self._visual(visual, link.name) for visual in link.visuals]
        collisions = [] if visuals else [self._part(collision, link.name) for collision in link.collisions]
        mass = link.inertial.mass if link.inertial else None
        origin = link.inertial.origin if link.inertial else None
        return link_node(link.name, visuals, collisions, mass, _matrix(origin)[:3, 3])

    def _visual(self, visual: yourdfpy.Visual, link_name: str) -> FileNode:
        node = self._part(visual, link_name)
        material = visual.material
        if material and not _is_defined(material):
            material = self._materials.get(material.name)
        # As in RViz, a mesh's own material wins.
        if material and not any(shape.properties for shape in node.shapes()):
            node.overrides = self._properties(material)
        return node

    def _part(self, element: yourdfpy.Visual | yourdfpy.Collision, link_name: str) -> FileNode:
        name = element.name or f"{link_name}_visual"
        return FileNode(name, _matrix(element.origin), [self._geometry(element.geometry)])

    def _properties(self, material: yourdfpy.Material) -> Properties:
        properties = color_properties(material.color.rgba) if material.color else {}
        if material.texture and material.texture.filename:
            properties["texture"] = self._sources.texture(material.texture.filename, self._path)
        return properties

    def _geometry(self, geometry: yourdfpy.Geometry) -> FileNode | FileShape:
        if geometry.box:
            return FileShape(make_shape("box", geometry.box.size), {})
        if geometry.sphere:
            return FileShape(make_shape("sphere", 2 * geometry.sphere.radius), {})
        if geometry.cylinder:
            diameter = 2 * geometry.cylinder.radius
            return FileShape(make_shape("cylinder", (diameter, diameter, geometry.cylinder.length)), {})

        mesh = read_named_mesh(geometry.mesh.filename, self._path, self._sources)
        if geometry.mesh.filename.lower().endswith(".dae"):  # RViz and Gazebo both ignore its up axis
            mesh = mesh.in_own_axes()
        scale = 1 if geometry.mesh.scale is None else geometry.mesh.scale
        return FileNode(matrix=matrices.scaling(scale), children=[mesh])


def _is_defined(material: yourdfpy.Material | None) -> bool:
    """Return whether a material says how it looks, and is not just a name."""
    return bool(material and (material.color or material.texture))


def _matrix(origin: np.ndarray | None) -> np.ndarray:
    return matrices.IDENTITY if origin is None else origin
