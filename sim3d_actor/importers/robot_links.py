"""What URDF and SDF share: links that joints tie into a tree."""

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.importers.file_tree import FileNode
from sim3d_actor.validation.numbers import frozen_numbers


def link_node(
    name: str,
    visuals: list[FileNode],
    collisions: list[FileNode],
    mass: float | None,
    center_of_mass: list[float] | np.ndarray,
) -> FileNode:
    """Return a link, given its mass in kilograms and the centre of that in metres and its own frame.

    An actor collides with what it shows, so a link's collisions count only if it has no visual.
    They are then hidden.
    """
    for collision in collisions:
        collision.overrides = {"hidden": True}
    parts = visuals or collisions
    if len(parts) == 1:  # the link's own actor can hold it
        parts[0].name = ""

    link = FileNode(name, children=[*parts])
    if mass and frozen_numbers("a link's mass", mass, ()) > 0:
        link.properties["mass"] = float(mass)
        if any(center_of_mass):
            link.properties["center_of_mass"] = frozen_numbers(
                "a link's center of mass", center_of_mass, (3,)
            )
    return link


def assemble(links: dict[str, FileNode], parents: dict[str, str]) -> list[FileNode]:
    """Put each link under its parent, and return those that have none. Both mappings are by link name."""
    for child, parent in parents.items():
        links[parent].children.append(links[child])
    roots = [link for name, link in links.items() if name not in parents]

    reached: set[FileNode] = set()
    for root in roots:
        reached.update(root.nodes())
    if not reached.issuperset(links.values()):
        raise Sim3dError("its joints form a loop")
    return roots
