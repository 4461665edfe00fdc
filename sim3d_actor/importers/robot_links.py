"""What URDF and SDF share: links that joints tie into a tree."""

from typing import Any

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.arrays import numbers
from sim3d_actor.geometry.importers.tree import Group


def link_group(name: str, visuals: list[Group], collisions: list[Group], mass: Any, center: Any) -> Group:
    """An actor collides with what it shows, so a link's collisions count only if it has no visual."""
    link = Group(name, children=[*(visuals or collisions)])
    for collision in collisions:
        collision.look = {"hidden": True}
    if len(link.children) == 1 and isinstance(only := link.children[0], Group):
        only.name = ""
    if mass and numbers("a link's mass", mass, ()) > 0:
        link.properties["mass"] = float(mass)
        if any(center):
            link.properties["center_of_mass"] = numbers("a link's center of mass", center, (3,))
    return link


def assemble(links: dict[str, Group], parents: dict[str, str]) -> list[Group | Any]:
    """Put each link under its parent, and return those that have none."""
    for child, parent in parents.items():
        links[parent].children.append(links[child])
    roots = [link for name, link in links.items() if name not in parents]
    reached = {item for root in roots for item in root.walk() if isinstance(item, Group)}
    if not reached.issuperset(links.values()):
        raise Sim3dError("its joints form a loop")
    return roots
