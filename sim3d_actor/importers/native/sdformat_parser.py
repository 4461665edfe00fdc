"""Runs a native parser in a process of its own, since a bad file can crash it or take all memory.

This file is also that process's program, so it imports nothing of the package.
"""

import marshal
import os
import resource
import subprocess
import sys
import tempfile
from typing import Any

_SECONDS = 300
_MEMORY, _MEMORY_PER_FILE_BYTE = 1 << 30, 200


def run(parser: str, *arguments: str) -> Any:
    """Return what the function named `parser` returns, or raise SubprocessError."""
    command = [sys.executable, "-P", __file__, parser, *arguments]
    with tempfile.TemporaryFile() as reply:
        subprocess.run(command, stdout=reply, stderr=subprocess.PIPE, timeout=_SECONDS, check=True)
        reply.seek(0)
        result = marshal.load(reply)
    if isinstance(result, str):
        raise ImportError(name=result)
    return result


def assimp(path: str) -> dict[str, Any]:
    """Return meshes as bytes, materials, and nodes (parent, name, matrix, meshes) with parents first."""
    import assimp_py

    steps = assimp_py.Process_Triangulate | assimp_py.Process_GlobalScale
    try:
        scene = assimp_py.import_file(path, steps)
    except (RuntimeError, ValueError) as error:
        return {"error": str(error)}
    meshes = [
        {  # copies, since the bindings' views die with the scene
            "material": mesh.material_index,
            "vertices": bytes(mesh.vertices),
            "faces": bytes(mesh.indices),
            "normals": bytes(mesh.normals or b""),
            "colors": bytes(mesh.colors[0] if mesh.colors else b""),
            "texture_coordinates": bytes(mesh.texcoords[0] if mesh.texcoords else b""),
        }
        if mesh.num_faces
        else None
        for mesh in scene.meshes
    ]
    found: list[tuple[int, Any]] = [(-1, scene.root_node)]
    for index, (_, node) in enumerate(found):
        found += [(index, child) for child in node.children]
    nodes = [(parent, node.name, node.transformation, node.mesh_indices) for parent, node in found]
    return {"meshes": meshes, "materials": scene.materials, "nodes": nodes}


def sdformat(path: str, *includes: str) -> dict[str, Any]:
    """Return the models of an SDF file. `includes` holds pairs of a URI and its path."""
    import importlib
    import pkgutil

    names = (module.name for module in pkgutil.iter_modules())
    sdf = importlib.import_module(
        min((name for name in names if name.rstrip("0123456789") == "sdformat"), default="sdformat")
    )

    config, root = sdf.ParserConfig(), sdf.Root()
    paths = dict(zip(includes[::2], includes[1::2], strict=True))
    config.set_find_callback(lambda uri: paths.get(uri, ""))
    try:
        root.load(path, config)
    except sdf.SDFErrorsException as failure:
        return {"error": [(error.code().name, error.line_number()) for error in failure.errors]}
    if root.model():
        return {"model": _sdf_model(sdf, root.model(), is_top=True)}
    return {"models": [_sdf_model(sdf, m) for world in _each(root, "world") for m in _each(world, "model")]}


def _each(owner: Any, kind: str) -> list[Any]:
    return [getattr(owner, f"{kind}_by_index")(i) for i in range(getattr(owner, f"{kind}_count")())]


def _sdf_pose(pose: Any) -> tuple[float, ...]:
    return pose.x(), pose.y(), pose.z(), pose.rot().w(), pose.rot().x(), pose.rot().y(), pose.rot().z()


def _sdf_model(sdf: Any, model: Any, is_top: bool = False) -> dict[str, Any]:
    links = [
        {
            "name": link.name(),
            "pose": _sdf_pose(link.semantic_pose().resolve()),
            "mass": link.inertial().mass_matrix().mass(),
            "center": _sdf_pose(link.inertial().pose())[:3],
            "visuals": [_sdf_solid(v) | _sdf_look(sdf, v) for v in _each(link, "visual")],
            "collisions": [_sdf_solid(collision) for collision in _each(link, "collision")],
        }
        for link in _each(model, "link")
    ]
    return {
        "name": model.name(),
        "pose": _sdf_pose(model.raw_pose() if is_top else model.semantic_pose().resolve()),
        "links": links,
        "joints": [(joint.parent_name(), joint.child_name()) for joint in _each(model, "joint")],
        "models": [_sdf_model(sdf, inner) for inner in _each(model, "model")],
    }


def _sdf_solid(element: Any) -> dict[str, Any]:
    kind = element.geometry().type().name.lower()
    shape = getattr(element.geometry(), f"{kind}_shape", lambda: None)()
    solid = {"name": element.name(), "pose": _sdf_pose(element.semantic_pose().resolve()), "kind": kind}
    for name in ("size", "radius", "length", "radii", "normal", "scale", "uri", "file_path", "submesh"):
        if hasattr(shape, name):
            value = getattr(shape, name)()
            is_vector = not isinstance(value, str | float)
            solid[name] = (
                [getattr(value, axis)() for axis in "xyz" if hasattr(value, axis)] if is_vector else value
            )
    return solid


def _sdf_look(sdf: Any, visual: Any) -> dict[str, Any]:
    look = {"transparency": visual.transparency(), "shadows": visual.cast_shadows()}
    if material := visual.material():
        color, pbr = material.diffuse(), material.pbr_material()
        look |= {"rgba": (color.r(), color.g(), color.b(), color.a()), "two_sided": material.double_sided()}
        look |= {"script": material.script_name(), "material_file": material.file_path()}
        if metal := pbr and pbr.workflow(sdf.PbrWorkflowType.METAL):
            look |= {
                "albedo": metal.albedo_map(),
                "metalness": metal.metalness(),
                "roughness": metal.roughness(),
            }
    return look


def _main(parser: str, path: str, *arguments: str) -> None:
    memory = _MEMORY + _MEMORY_PER_FILE_BYTE * os.stat(path).st_size  # noqa: PTH116 - pathlib is slow to import
    for limit, most in (resource.RLIMIT_AS, memory), (resource.RLIMIT_CORE, 0):
        now = resource.getrlimit(limit)
        resource.setrlimit(limit, (most if now[0] < 0 else min(most, now[0]), now[1]))
    with os.fdopen(os.dup(1), "wb") as reply:
        os.dup2(2, 1)  # whatever a library prints stays out of the reply
        try:
            result = globals()[parser](path, *arguments)
        except ImportError as error:
            result = error.name or parser
        marshal.dump(result, reply)
    os._exit(0)


if __name__ == "__main__":
    _main(*sys.argv[1:])
