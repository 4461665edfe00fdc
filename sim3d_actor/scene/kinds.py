"""What a row of the scene is. Rules about what it may do hang on this, never on a name."""

from enum import IntFlag


class Kind(IntFlag):
    """A row has exactly one of the single flags. The unions are for asking about several at once."""

    ACTOR = 1
    GROUND = 2  # the one that a world is given
    ROAD = 4
    PAINT = 8  # a road's markings
    DRIVING_ACTOR = 16
    VEHICLE = 32
    BARRIER = 64  # one segment
    WHEEL = 128
    MODEL = 256  # these three stand for Gazebo's other models, such as the user's robot
    LINK = 512
    COLLISION = 1024

    FOREIGN = MODEL | LINK | COLLISION
    ROAD_USER = DRIVING_ACTOR | VEHICLE
    DRIVING = ROAD_USER | BARRIER


# The rows of each of these are numbered from 1 in their scene.
NUMBERED = (Kind.ROAD_USER, Kind.BARRIER, Kind.ROAD)

# While physics moves neither side, these pairs touch without a hit.
_NEVER_HIT = ((Kind.DRIVING, Kind.ROAD | Kind.GROUND), (Kind.BARRIER, Kind.BARRIER))


def never_hit(first: int, second: int) -> bool:
    """Tell whether it is normal for two kinds to touch, as for a car and the road."""
    return any(
        (first & one and second & other) or (second & one and first & other) for one, other in _NEVER_HIT
    )
