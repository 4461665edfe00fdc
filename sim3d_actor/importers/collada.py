"""COLLADA, through Assimp. A file states its own unit and up axis."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

from sim3d_actor.importers.assimp_scene import read_scene, with_up_axis
from sim3d_actor.importers.file_tree import FileNode
from sim3d_actor.importers.sources import Sources


def read(path: Path, sources: Sources) -> FileNode:
    """Return the file's visual scene, in metres."""
    document = sources.read_xml(path)
    # SketchUp writes these, and the bindings refuse them.
    etree.strip_elements(document, "lines", "linestrips")
    with TemporaryDirectory() as folder:
        copy = Path(folder, "model.dae")
        document.getroottree().write(copy, encoding="utf-8")
        root = read_scene(copy, lambda uri: sources.texture(uri, path))

    # Assimp names a node by its id.
    names_by_id = {element.get("id"): element.get("name") for element in document.iter("node")}
    for node in root.nodes():
        node.name = names_by_id.get(node.name) or node.name
    return with_up_axis(root)
