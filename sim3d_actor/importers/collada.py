"""COLLADA, through Assimp."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

from sim3d_actor.geometry.importers.assimp import read_scene, with_up_axis
from sim3d_actor.geometry.importers.sources import Sources
from sim3d_actor.geometry.importers.tree import Group


def read(path: Path, sources: Sources) -> Group:
    document = sources.read_xml(path)
    # SketchUp writes these, and the bindings refuse them.
    etree.strip_elements(document, "lines", "linestrips")
    with TemporaryDirectory() as folder:
        document.getroottree().write(copy := Path(folder, "model.dae"), encoding="utf-8")
        root = read_scene(copy, lambda uri: sources.texture(uri, path))
    names = {node.get("id"): node.get("name") for node in document.iter("node")}
    for group in root.walk():
        if isinstance(group, Group):  # Assimp names a node by its id
            group.name = names.get(group.name) or group.name
    return with_up_axis(root)
