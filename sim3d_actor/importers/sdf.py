"""SDF models and worlds, through libsdformat, which resolves their frames and includes: metres, z up."""

import pkgutil
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.color import parse_color
from sim3d_actor.geometry.shape import make_shape
from sim3d_actor.importers import matrices
from sim3d_actor.importers.child_process import parse_in_child
from sim3d_actor.importers.file_tree import FileNode, FileShape, Properties
from sim3d_actor.importers.materials import clamped, color_properties
from sim3d_actor.importers.native.sdformat_parser import (
    SdfCollision,
    SdfFile,
    SdfGeometry,
    SdfLink,
    SdfMaterial,
    SdfModel,
    SdfPose,
    SdfVisual,
)
from sim3d_actor.importers.readers import read_named_mesh
from sim3d_actor.importers.robot_links import assemble, link_node
from sim3d_actor.importers.sources import Sources
from sim3d_actor.spatial import single_rotation

# Those of Gazebo Classic's materials that are a plain colour.
_SCRIPT_COLORS = ("red", "green", "blue", "yellow", "orange", "purple", "white", "black", "grey", "darkgrey")
# A visual's own colour takes the place of all that a mesh file would show.
_WITHOUT_MESH_COLORS: Properties = {"texture": None, "texture_mapping": None, "vertex_blend": None}


def read(path: Path, sources: Sources) -> FileNode:
    """Return the file's model, or a node with all models of its world."""
    file = _parse(path, sources)
    if "model" not in file:
        return FileNode(children=[_model(model, sources) for model in file["models"]])

    root = _model(file["model"], sources)
    root.name = ""
    if len(root.children) == len(file["model"]["links"]) == 1:  # the model's own actor can hold the link
        cast("FileNode", root.children[0]).name = ""
    return root


def _parse(path: Path, sources: Sources) -> SdfFile:
    includes = _Includes(sources)
    includes.follow([path])
    arguments = [_sdformat_module()]
    for uri, target in includes.paths.items():
        arguments += [uri, str(target)]
    file = cast("SdfFile", parse_in_child("sdformat_parser", path, *arguments))

    if "errors" in file:
        with_lines = [(code, line) for code, line in file["errors"] if line]
        code, line = (with_lines or file["errors"])[0]
        place = f"line {line}: " if line else ""
        raise Sim3dError(f"{place}not valid SDF ({code.lower().replace('_', ' ')})")
    return file


class _Includes:
    """Finds and checks what a file includes before libsdformat does, which would follow any of it.

    Attributes:
        paths: The file or folder that each included URI stands for.
    """

    def __init__(self, sources: Sources) -> None:
        self.paths: dict[str, Path] = {}
        self._sources = sources
        self._model_counts: dict[Path, int] = {}

    def follow(self, chain: list[Path]) -> int:
        """Return how many models the last file of `chain` makes. Those before it lead to it by includes."""
        *outer, path = chain
        if path in outer:
            raise Sim3dError(f"{path} includes itself")
        if path not in self._model_counts:
            count = 1
            for element in self._sources.read_xml(path).iterfind(".//include/uri"):
                target = self._sources.find(element.text, path, "included model")
                self.paths[element.text.strip()] = target
                count += max(self.follow([*chain, file.resolve()]) for file in self._versions(target))
            limits.check("included models", count, limits.ACTORS)
            self._model_counts[path] = count
        return self._model_counts[path]

    def _versions(self, target: Path) -> list[Path]:
        """Return the files that libsdformat may pick for a model: a folder has one per version of SDF."""
        if not target.is_dir():
            return [target]
        config = self._sources.read_xml(target / "model.config")
        return [target / version.text.strip() for version in config.findall("sdf")]


def _model(model: SdfModel, sources: Sources) -> FileNode:
    links = {link["name"]: _link(link, sources) for link in model["links"]}
    in_model = {name: link.matrix for name, link in links.items()}
    parents = _parents(model)
    for child, parent in parents.items():
        links[child].matrix = np.linalg.solve(in_model[parent], in_model[child])
    nested = [_model(inner, sources) for inner in model["models"]]
    return FileNode(model["name"], _matrix(model["pose"]), [*assemble(links, parents), *nested])


def _parents(model: SdfModel) -> dict[str, str]:
    """Return each link's parent by name. SDF allows loops: a joint that would close one is left out."""
    links = {link["name"] for link in model["links"]}
    parents: dict[str, str] = {}
    for parent, child in model["joints"]:
        if parent not in links or child not in links or child in parents:
            continue
        root = parent
        while root in parents:
            root = parents[root]
        if root != child:
            parents[child] = parent
    return parents


def _link(link: SdfLink, sources: Sources) -> FileNode:
    visuals = []
    for visual in link["visuals"]:
        if visual["geometry"]["kind"] != "empty":
            node = _part(visual, sources)
            node.overrides = _look(visual, sources)
            visuals.append(node)
    collisions = []
    for collision in link["collisions"]:
        if not visuals and collision["geometry"]["kind"] != "empty":
            collisions.append(_part(collision, sources))
    node = link_node(link["name"], visuals, collisions, link["mass"], link["center_of_mass"])
    node.matrix = _matrix(link["pose"])
    return node


def _part(element: SdfVisual | SdfCollision, sources: Sources) -> FileNode:
    return FileNode(element["name"], _matrix(element["pose"]), [_geometry(element["geometry"], sources)])


def _matrix(pose: SdfPose) -> np.ndarray:
    return matrices.affine(single_rotation.to_matrix(pose["quaternion"]), pose["position"])


def _geometry(geometry: SdfGeometry, sources: Sources) -> FileNode | FileShape:
    match geometry["kind"]:
        case "box" | "sphere" | "cylinder" | "cone" | "capsule" as kind:
            return FileShape(make_shape(kind, geometry["size"]), {})
        case "ellipsoid":
            return FileShape(make_shape("sphere", geometry["size"]), {})
        case "plane":
            turn = matrices.affine(single_rotation.matrix_from_z_to(geometry["normal"]))
            return FileNode(matrix=turn, children=[FileShape(make_shape("plane", geometry["size"]), {})])
        case "mesh":
            mesh = read_named_mesh(geometry["uri"], Path(geometry["file"]), sources)
            if geometry["submesh"]:
                raise Sim3dError("<submesh> is not supported")
            # Gazebo takes a mesh file's axes as they are.
            return FileNode(matrix=matrices.scaling(geometry["scale"]), children=[mesh.in_own_axes()])
    raise Sim3dError("heightmap and polyline geometry is not supported")


def _look(visual: SdfVisual, sources: Sources) -> Properties:
    """Return the properties that a visual sets on its geometry."""
    material = visual["material"]
    look = _color(material)
    if visual["transparency"]:
        look["transparency"] = clamped(visual["transparency"])
    if not visual["shadows"]:
        look["shadows"] = False
    if material.get("albedo_map"):
        look["texture"] = sources.texture(material["albedo_map"], Path(material["file"]))
    if "metalness" in material:
        look["metallic"] = clamped(material["metalness"])
        look["shininess"] = clamped(1 - material["roughness"])
    if material.get("two_sided"):
        look["two_sided"] = True
    return look


def _color(material: SdfMaterial) -> Properties:
    if not material:
        return {}
    script = material["script"].lower().removeprefix("gazebo/")
    if script in _SCRIPT_COLORS:
        return {"color": parse_color(script)}
    is_black = not any(material["rgba"][:3])
    if script and is_black:  # that is only the default, and the script has the real look
        return {}
    return color_properties(material["rgba"]) | _WITHOUT_MESH_COLORS


@cache
def _sdformat_module() -> str:
    """Return the name of libsdformat's Python bindings, which some releases end with their version."""
    names = [module.name for module in pkgutil.iter_modules()]
    return min((name for name in names if name.rstrip("0123456789") == "sdformat"), default="sdformat")
