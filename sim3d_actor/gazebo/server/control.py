"""Calls to the services of the Gazebo server in this same process."""

import re
from typing import Any

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.messages import ServerControl, WorldControl
from sim3d_actor.gazebo.backend.transport import Node


class Control:
    """Pauses, resets and stops one world, as Gazebo's window does."""

    def __init__(self, world_name: str) -> None:
        self.node = Node()
        # The name is cleaned as Gazebo cleans it.
        self.prefix = "/world/" + re.sub(r"@|~|//|:=", "", world_name.replace(" ", "_"))

    def request(self, service: str, message: Any) -> None:
        """Gazebo queues the request, and carries it out in this iteration or the next."""
        name = service if service.startswith("/") else f"{self.prefix}/{service}"
        reply = self.node.request(name, message)
        if reply is None or not reply.data:
            raise Sim3dError(f"Gazebo refused {name}")

    def set_paused(self, paused: bool) -> None:
        """Pause or resume from the next iteration on."""
        self.request("control", WorldControl(pause=paused))

    def reset(self, paused: bool) -> None:
        """Go back to the world's file and to time 0."""
        self.request("control", WorldControl(pause=paused, reset={"all": True}))

    def stop_server(self) -> None:
        """End Gazebo's loop."""
        self.request("/server_control", ServerControl(stop=True))
