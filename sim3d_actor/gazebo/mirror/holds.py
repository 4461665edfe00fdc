"""What `attached_to` asks for: who holds each load, and what physics therefore moves it with."""

import logging
from typing import NamedTuple

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.components import Components
from sim3d_actor.gazebo.mirror.foreign_models import ForeignModels
from sim3d_actor.scene import tree
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.names import SCOPE
from sim3d_actor.scene.roles import Roles
from sim3d_actor.scene.scene import Entity, Scene

_OUR_FAMILIES = 1 << 62  # added to an actor's id, which so differs from all of Gazebo's


class Hold(NamedTuple):
    """How one load is held."""

    holder: Entity  # the load itself, while it waits in its place for its holder to appear
    carrier: Entity | None  # the free body or the link that the holder moves with; None if it is scripted
    family: int  # of the collisions that the load passes through
    depth: int = 0  # how many other loads lie between it and what is not held


def family_of(scene: Scene, foreign: ForeignModels, root: int) -> int:
    """Return the family of all that moves with a root. Its members pass through each other."""
    if scene.table.is_foreign[root]:
        return foreign.gazebo_id(tree.owner(scene, root))
    return _OUR_FAMILIES + scene.in_row(root).id


class Holds:
    """Looks holders up. An actor that cannot have its holder is let go.

    Attributes:
        failures: Why, for each. The stepper takes them at the step's end.
    """

    def __init__(self, scene: Scene, components: Components, foreign: ForeignModels) -> None:
        self.failures: list[str] = []
        self._components = components
        self._scene = scene
        self._foreign = foreign
        self._announced: set[str] = set()

    def find(self, roles: Roles) -> dict[Entity, Hold]:
        """Return the hold on each free body that has one. A load comes after any load that carries it."""
        scene = self._scene
        table = scene.table
        holds: dict[Entity, Hold] = {}
        for load in scene.at(np.flatnonzero(table.attached_to.astype(bool))):
            try:
                is_body = table.is_free[load.row] and table.is_present[load.row]
                holder = self._holder_of(load) if is_body else None
                if holder is None:
                    table.grip[load.row] = np.nan
                else:
                    holds[load] = self._hold(load, holder, roles, holds)
            except Sim3dError as error:
                table.attached_to[load.row] = None
                self.failures.append(f"actor {load.name!r} is let go, since attached_to failed: {error}")
        return _in_order(holds)

    def _holder_of(self, load: Entity) -> Entity | None:
        scene = self._scene
        holder: Entity | str = scene.table.attached_to[load.row]
        if isinstance(holder, str):
            if self._is_awaited(holder):
                return load
            holder = scene.table.attached_to[load.row] = scene[holder]
        if holder.removed:
            return None
        if holder.scene is not scene:
            raise Sim3dError(f"{holder.name!r} is not in this world")
        if holder is load:
            raise Sim3dError("it cannot hold itself")
        return holder if scene.table.is_present[holder.row] else load

    def _is_awaited(self, name: str) -> bool:
        """Tell whether a name may be that of a model, or of a link of one, that is yet to be spawned."""
        scene = self._scene
        model_name, names_link, _ = name.partition(SCOPE)
        if model_name in scene.by_name:
            return scene.is_awaited(scene.by_name[model_name])
        may_come = bool(names_link) or scene.expects_models
        if may_come and name not in self._announced:
            self._announced.add(name)
            logging.getLogger(__name__).warning("There is no %r yet; what is attached to it waits", name)
        return may_come

    def _hold(self, load: Entity, holder: Entity, roles: Roles, others: dict[Entity, Hold]) -> Hold:
        scene = self._scene
        table = scene.table
        root = roles.root[holder.row]
        family = family_of(scene, self._foreign, root)
        if holder is load or table.is_static[root] or not table.is_free[root]:
            return Hold(holder, None, family)
        if table.kind[root] == Kind.MODEL:
            return Hold(holder, self._main_link(scene.in_row(root)), family)
        above: Entity | None = scene.in_row(root)
        while above in others:
            above = others[above].carrier
        if above is load:
            raise Sim3dError(f"it holds or carries {holder.name!r} itself")
        return Hold(holder, scene.in_row(root), family)

    def _main_link(self, model: Entity) -> Entity:
        """Return the link that a model's frame moves with."""
        model_id = self._foreign.gazebo_id(model)
        canonical = int(self._components.read("ModelCanonicalLink", [model_id]).get(model_id, 0))
        links = self._scene.at(tree.children(self._scene, model.row, Kind.LINK))
        return next((link for link in links if self._foreign.gazebo_id(link) == canonical), links[0])


def _in_order(holds: dict[Entity, Hold]) -> dict[Entity, Hold]:
    """Give each chain of loads its depths, and the family of its top."""
    chained = {}
    for load, hold in holds.items():
        top = hold
        depth = 0
        while top.carrier in holds:
            top = holds[top.carrier]
            depth += 1
        chained[load] = hold._replace(family=top.family, depth=depth)
    return dict(sorted(chained.items(), key=lambda item: item[1].depth))
