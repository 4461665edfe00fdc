"""Gives the Gazebo plugin in plugins/host.cc the Python object that does its work."""

import ctypes
import os
import sys
from contextlib import suppress

from sim3d_actor.gazebo.server import embedded
from sim3d_actor.gazebo.server.host import Host


def get_host(is_embedded: bool) -> Host | None:
    """Return None for a plugin element in the world of an embedded server, which has our plugin already."""
    if embedded.starting:
        return embedded.starting[-1] if is_embedded else None
    if "ros_wheels_bootstrapper" in sys.modules:
        # ROS 2's wheels bring an old tinyxml2 and spdlog. Bound to Gazebo's newer ones, they would crash.
        for library in "libfastdds.so", "libfastrtps.so", "librcl_logging_spdlog.so":
            with suppress(OSError):  # Kilted has the first, and Jazzy the second
                ctypes.CDLL(library, os.RTLD_DEEPBIND)

    from sim3d_actor.ros.hosted import HostedNode

    return HostedNode()
