"""SDF models and worlds, through libsdformat, which resolves their frames and includes."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.geometry import align_vectors
from trimesh.transformations import quaternion_matrix

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.color import parse_color
from sim3d_actor.geometry.importers import apart
from sim3d_actor.geometry.importers.model import read_mesh_file
from sim3d_actor.geometry.importers.pieces import colored, fraction
from sim3d_actor.geometry.importers.robots import assemble, link_group
from sim3d_actor.geometry.importers.sources import Sources
from sim3d_actor.geometry.importers.tree import Group, Piece
from sim3d_actor.geometry.shape import make_shape

_SCRIPT_COLORS = ("red", "green", "blue", "yellow", "orange", "purple", "white", "black", "grey", "darkgrey")


def read(path: Path, sources: Sources) -> Group:
    includes: dict[str, Path] = {}
    _find_includes([path], sources, includes, {})
    reply = apart.run("sdformat", str(path), *(str(item) for pair in includes.items() for item in pair))
    if "error" in reply:
        code, line = next((error for error in reply["error"] if error[1]), reply["error"][0])
        raise Sim3dError(
            f"{f'line {line}: ' if line else ''}not valid SDF ({code.lower().replace('_', ' ')})"
        )
    if "model" not in reply:
        return Group(children=[_model(model, sources) for model in reply["models"]])
    model = _model(reply["model"] | {"name": ""}, sources)
    if len(model.children) == len(reply["model"]["links"]) == 1 and isinstance(
        link := model.children[0], Group
    ):
        link.name = ""
    return model


def _find_includes(
    chain: list[Path], sources: Sources, found: dict[str, Path], counts: dict[Path, int]
) -> int:
    """Check the last file of `chain` and all that it includes, and return how many models that makes."""
    path = chain[-1]
    if path in chain[:-1]:
        raise Sim3dError(f"{path} includes itself")
    if path not in counts:
        count = 1
        for element in sources.read_xml(path).iterfind(".//include/uri"):
            found[element.text.strip()] = target = sources.find(element.text, path, "included model")
            if target.is_dir():
                versions = sources.read_xml(target / "model.config").findall("sdf")
                files = [target / version.text.strip() for version in versions]
            else:
                files = [target]
            count += max(_find_includes([*chain, file.resolve()], sources, found, counts) for file in files)
        limits.check("included models", count, limits.ACTORS)
        counts[path] = count
    return counts[path]


def _model(model: dict[str, Any], sources: Sources) -> Group:
    links, poses = {}, {}
    for link in model["links"]:
        visuals = [_solid(visual, sources) for visual in link["visuals"] if visual["kind"] != "empty"]
        collisions = [_solid(c, sources) for c in link["collisions"] if not visuals and c["kind"] != "empty"]
        links[link["name"]] = group = link_group(
            link["name"], visuals, collisions, link["mass"], link["center"]
        )
        group.matrix = poses[link["name"]] = _matrix(link["pose"])
    parents: dict[str, str] = {}
    for parent, child in model["joints"]:
        ancestor = parent
        while ancestor != child and ancestor in parents:
            ancestor = parents[ancestor]
        # SDF allows loops: the joint that would close one is left out.
        if {parent, child} <= links.keys() and child not in parents and ancestor != child:
            parents[child] = parent
            links[child].matrix = np.linalg.solve(poses[parent], poses[child])
    children = assemble(links, parents) + [_model(inner, sources) for inner in model["models"]]
    return Group(model["name"], _matrix(model["pose"]), children)


def _matrix(pose: tuple[float, ...]) -> np.ndarray:
    matrix = quaternion_matrix(pose[3:])
    matrix[:3, 3] = pose[:3]
    return matrix


def _solid(solid: dict[str, Any], sources: Sources) -> Group:
    return Group(
        solid["name"], _matrix(solid["pose"]), [_geometry(solid, sources)], look=_look(solid, sources)
    )


def _geometry(solid: dict[str, Any], sources: Sources) -> Group | Piece:
    kind, diameter = solid["kind"], 2 * solid.get("radius", 0)
    match kind:
        case "box":
            return Piece(make_shape(kind, solid["size"]), {})
        case "sphere" | "ellipsoid":
            return Piece(make_shape("sphere", diameter or 2 * np.array(solid["radii"])), {})
        case "cylinder" | "cone" | "capsule":
            length = solid["length"] + (diameter if kind == "capsule" else 0)
            return Piece(make_shape(kind, (diameter, diameter, length)), {})
        case "plane":
            turn = align_vectors([0, 0, 1], solid["normal"])
            return Group(matrix=turn, children=[Piece(make_shape(kind, solid["size"]), {})])
        case "mesh":
            mesh = read_mesh_file(solid["uri"], Path(solid["file_path"]), sources)
            if solid["submesh"]:
                raise Sim3dError("<submesh> is not supported")
            # Gazebo takes a mesh file's axes as they are.
            return Group(matrix=np.diag([*solid["scale"], 1]), children=[dataclasses.replace(mesh, up=None)])
    raise Sim3dError("heightmap and polyline geometry is not supported")


def _look(visual: dict[str, Any], sources: Sources) -> dict[str, Any]:
    look: dict[str, Any] = {}
    if (script := visual.get("script", "").lower().removeprefix("gazebo/")) in _SCRIPT_COLORS:
        look = {"color": parse_color(script)}
    elif "rgba" in visual and (any(visual["rgba"][:3]) or not script):
        look = colored(visual["rgba"]) | dict.fromkeys(["texture", "texture_mapping", "vertex_blend"])
    if visual.get("transparency"):
        look["transparency"] = fraction(visual["transparency"])
    if not visual.get("shadows", True):
        look["shadows"] = False
    if visual.get("albedo"):
        look["texture"] = sources.texture(visual["albedo"], Path(visual["material_file"]))
    if "metalness" in visual:
        look |= {"metallic": fraction(visual["metalness"]), "shininess": fraction(1 - visual["roughness"])}
    return look | ({"two_sided": True} if visual.get("two_sided") else {})
