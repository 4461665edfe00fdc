"""Gives the Gazebo system in plugins/host.cc the Python object that does its work."""

import ctypes
import os
import sys
from contextlib import suppress

from sim3d_actor.gazebo import embedded


def get_system(is_embedded: bool) -> object:
    if embedded.starting:  # a plugin element in the user's world then has nothing left to do
        return embedded.starting[-1] if is_embedded else None
    if "ros_wheels_bootstrapper" in sys.modules:
        # ROS 2's wheels bring an old tinyxml2 and spdlog. Bound to Gazebo's newer ones, they would crash.
        for library in "libfastdds.so", "libfastrtps.so", "librcl_logging_spdlog.so":
            with suppress(OSError):  # Kilted has the first, and Jazzy the second
                ctypes.CDLL(library, os.RTLD_DEEPBIND)

    from sim3d_actor.ros.hosted import HostedNode

    return HostedNode()
