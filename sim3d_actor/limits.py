"""Sizes past which input is refused."""

from sim3d_actor.errors import Sim3dError

ACTORS = 100_000
TREE_DEPTH = 5_000
NAME_LENGTH = 200
TRIANGLES = 5_000_000
TEXTURE_SIDE = 8_192
TEXT_LENGTH = 2_000  # characters of a text shape
MODEL_FILE_BYTES = 1 << 30
SCENE_FILE_BYTES = 32 << 20
SCENE_FILE_NESTING = 200
SCENE_FILE_VALUES = 5_000_000  # with every YAML alias expanded
SCENE_FILE_INCLUDES = 32  # one within another
USER_DATA_NESTING = 40  # of what is saved
STEPS_PER_CALL = 1_000_000
WAYPOINTS = 50_000  # of one trajectory, road or barrier
ROAD_LENGTH = 200_000  # m
LANES = 100
BARRIER_SEGMENTS = 10_000
ANIMATION_FRAMES = 2_000
RECORDED_POSES = 5_000_000
CONTACTS = 9_999  # points at once; gz-physics stops looking at the next
WORLD_SCALE = 1e12  # and its inverse: all scales from a root down to an actor, multiplied
MAGNITUDE = 1e9  # of any number; Gazebo's collision library aborts on far larger ones


def check(what: str, amount: float, limit: float) -> None:
    """Refuse `amount` of `what` if it is over `limit`."""
    if amount > limit:
        raise Sim3dError(f"{what}: {amount:,} is over the limit of {limit:,}")
