"""What every service is given beside its request."""

from collections.abc import Iterable, Sequence
from typing import Any

from std_msgs.msg import Header

from sim3d_actor.actors import selecting
from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.group import Group
from sim3d_actor.engine import Engine
from sim3d_actor.ros.messages import header
from sim3d_actor.ros.publishers.frames import Frames
from sim3d_actor.scene.scene import Entity
from sim3d_actor.spatial.coordinates import system_index

Reply = dict[str, Any]  # all fields but `success` and `message`


class RequestContext:
    """The world, and the look-ups that several services share."""

    def __init__(self, engine: Engine, frames: Frames) -> None:
        self.engine = engine
        self.scene = engine.scene
        self.frames = frames
        self._recent_key: tuple[object, ...] = ()
        self._recent_group: Group[Actor] = Group([])

    def group(self, names: Sequence[str], with_descendants: bool = False) -> Group[Actor]:
        """Return the actors of these names. A client that streams poses names the same ones every time."""
        key = (names, with_descendants, self.scene.structure_version)
        if key != self._recent_key:
            group = selecting.select(self.scene, names)
            if with_descendants:
                group = Group([part for actor in group for part in actor.branch().entities])
            self._recent_key = key
            self._recent_group = group
        return self._recent_group

    def group_or_all(self, names: Sequence[str], with_descendants: bool = False) -> Group[Actor]:
        """Do as `group` does, but take no names for every actor that is present."""
        return self.group(names, with_descendants) if names else selecting.own_actors(self.scene)

    def system_of(self, message: Any) -> int:
        """Return the coordinate system that a message names, or else the world's."""
        return system_index(message.coordinate_system) if message.coordinate_system else self.scene.system

    def header(self, frame: str | None = None) -> Header:
        """Return a header for the present time, in an actor's frame or else the world's."""
        return header(self.scene.time, self.frames.world if frame is None else self.frames.name(frame))


def identities(entities: Iterable[Entity]) -> Reply:
    """Return the fields `names` and `ids`."""
    listed = list(entities)
    return {"names": [entity.name for entity in listed], "ids": [entity.id for entity in listed]}
