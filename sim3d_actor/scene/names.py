"""Actor names. A name is also a Gazebo model and a TF frame, so no two may clash in either."""

from collections.abc import Mapping

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.spatial.coordinates import ALIASES, WORLD_FRAME

SCOPE = "::"  # Gazebo's, between a model and its link
RULE = (
    f"1 to {limits.NAME_LENGTH} printable characters, with no space at either end, "
    f"no '/' at the start and no '{SCOPE}'"
)


def check_name(name: object) -> str:
    """Return a name that follows `RULE`, or raise."""
    is_valid = (
        isinstance(name, str)
        and 0 < len(name) <= limits.NAME_LENGTH
        and name.isprintable()
        and name == name.strip()
        and not name.startswith("/")
        and SCOPE not in name
    )
    if not is_valid:
        raise Sim3dError(f"name must be text of {RULE}, not {repr(name)[:80]}")
    return str(name)


def free_name(wanted: str, taken: Mapping[str, object], last_suffixes: dict[str, int]) -> str:
    """Return `wanted`, with a numbered suffix if it or one of its TF aliases is in use."""
    name = wanted
    while _clashes(name, taken):
        number = last_suffixes.get(wanted, 0) + 1
        last_suffixes[wanted] = number
        suffix = f"_{number}"
        name = wanted[: limits.NAME_LENGTH - len(suffix)] + suffix
    return name


def _clashes(name: str, taken: Mapping[str, object]) -> bool:
    if name in taken or name == WORLD_FRAME:
        return True
    stem, _, suffix = name.rpartition("_")
    if suffix in ALIASES and (stem in taken or stem == WORLD_FRAME):
        return True
    return bool(taken) and not taken.keys().isdisjoint([f"{name}_{alias}" for alias in ALIASES])
