"""A file as Assimp reads it: triangulated, and scaled to metres if it states a unit."""

from typing import Any, TypedDict


class AssimpMesh(TypedDict):
    """Arrays of 32-bit numbers, as bytes. One that the mesh lacks is empty."""

    material: int  # its place among the scene's
    vertices: bytes
    faces: bytes
    normals: bytes
    colors: bytes
    texture_coordinates: bytes


class AssimpNode(TypedDict):
    """One node of the scene's tree."""

    parent: int  # its place among the scene's nodes, or -1 for the root
    name: str
    matrix: list[list[float]]  # 4 × 4, into the parent's frame
    meshes: list[int]


class AssimpScene(TypedDict, total=False):
    """Either `error`, with Assimp's message, or all of the rest."""

    error: str
    meshes: list[AssimpMesh | None]  # None for one without faces
    materials: list[dict[str, Any]]  # by Assimp's keys
    nodes: list[AssimpNode]  # parents come before their children


def parse(path: str) -> AssimpScene:
    """Return the scene in a file of any format that Assimp knows."""
    import assimp_py

    processing = assimp_py.Process_Triangulate | assimp_py.Process_GlobalScale
    try:
        scene = assimp_py.import_file(path, processing)
    except (RuntimeError, ValueError) as error:
        return AssimpScene(error=str(error))
    return AssimpScene(
        meshes=[_mesh(mesh) if mesh.num_faces else None for mesh in scene.meshes],
        materials=scene.materials,
        nodes=_nodes(scene.root_node),
    )


def _mesh(mesh: Any) -> AssimpMesh:
    """Copy the arrays, since the bindings' views die with the scene."""
    return AssimpMesh(
        material=mesh.material_index,
        vertices=bytes(mesh.vertices),
        faces=bytes(mesh.indices),
        normals=bytes(mesh.normals or b""),
        colors=bytes(mesh.colors[0] if mesh.colors else b""),
        texture_coordinates=bytes(mesh.texcoords[0] if mesh.texcoords else b""),
    )


def _nodes(root: Any) -> list[AssimpNode]:
    nodes: list[AssimpNode] = []
    found = [(-1, root)]
    for parent, node in found:  # it grows meanwhile
        found.extend([(len(nodes), child) for child in node.children])
        nodes.append(
            AssimpNode(parent=parent, name=node.name, matrix=node.transformation, meshes=node.mesh_indices)
        )
    return nodes
