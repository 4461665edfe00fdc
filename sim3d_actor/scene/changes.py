"""The ways in which something outside the scene can fall behind it."""

from enum import IntFlag


class Change(IntFlag):
    """What a change to a row makes out of date."""

    NONE = 0
    VISUAL = 1  # Gazebo gets a new visual, and RViz a new marker
    BODY = 2  # the physics engine gets a new body or collider
    SURFACE = 4  # contacts and events see the new value; nothing is rebuilt
    FRAME = 8  # the TF tree and the list of names change
    ALL = 15
