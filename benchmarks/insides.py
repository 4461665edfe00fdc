"""The one place where the benchmarks look inside a world."""

import sim3d_actor as sim3d
from sim3d_actor.engine import Engine


def engine_of(world: sim3d.World) -> Engine:
    return world._engine  # noqa: SLF001
