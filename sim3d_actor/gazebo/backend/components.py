"""Batched writes to Gazebo's entities, in each component's serialized form."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import VERSION, native
from sim3d_actor.gazebo.backend.releases import as_text
from sim3d_actor.scene import rotations

TAG = b"-"  # the value of a component that holds no data
ORIGIN = b"0 0 0 0 0 0"

Column = Sequence[bytes] | bytes

# Every component that we read or write. Gazebo would skip one that it does not know, so start-up checks them.
_NAMES = (
    *("Model", "Link", "CanonicalLink", "Collision", "Visual", "Name", "ParentEntity", "Pose", "Static"),
    *("ModelSdf", "ModelCanonicalLink", "Geometry", "CollisionElement", "EnableContactSurfaceCustomization"),
    *("Inertial", "GravityEnabled", "WorldPose", "WorldLinearVelocity", "WorldAngularVelocity"),
    *("WorldPoseCmd", "LinearVelocityCmd", "AngularVelocityCmd", "ExternalWorldWrenchCmd"),
    *("Material", "Transparency", "CastShadows", "SemanticLabel", "VisibilityFlags", "VisualCmd"),
    *("Physics", "PhysicsEnginePlugin", "SystemPluginInfo", "JointVelocityReset"),
)


class Components:
    def __init__(self, ecm: Any, world: int) -> None:
        self.ecm, self.world = ecm, world
        self.our_models: set[int] = set()
        self.recent_models: deque[int] = deque(maxlen=100_000)  # ours, removed or not
        self._last_entity = 0

    def write(self, name: str, entities: Sequence[int], values: Column, urgent: bool = True) -> None:
        """Set a component. Gazebo's window gets a write that is not urgent at its own pace, unless paused."""
        if entities:
            column = [values] * len(entities) if isinstance(values, bytes) else values
            native.write(self.ecm, TYPE_IDS[name], entities, column, urgent)

    def create(self, parents: Sequence[int], **columns: Column) -> list[int]:
        """Return one new entity under each of `parents`."""
        if not parents:
            return []
        entities: list[int] = native.create(self.ecm, len(parents))
        self._last_entity = entities[-1]
        if "Model" in columns:
            self.our_models.update(entities)
            self.recent_models.extend(entities)
        for name, values in (columns | {"ParentEntity": numerals(parents)}).items():
            self.write(name, entities, values)
        return entities

    def after_reset(self) -> None:
        """Keep Gazebo from handing out our old ids again, which its renderer may still know."""
        self.our_models.clear()
        self.reserve_ids()
        native.skip_ids(self.ecm, self._last_entity)

    def reserve_ids(self) -> None:
        """Count every id that Gazebo has handed out so far as one of ours."""
        [probe] = native.create(self.ecm, 1)
        self.remove([probe])
        self._last_entity = max(probe, self._last_entity)

    def erase(self, name: str, entities: Sequence[int]) -> None:
        native.write(self.ecm, TYPE_IDS[name], entities, None, True)

    def remove(self, entities: Sequence[int]) -> None:
        """Remove entities and all below them, at the end of this iteration."""
        native.remove(self.ecm, entities)

    def read(self, name: str, entities: Iterable[int]) -> dict[int, bytes]:
        """Return a component of those entities that have it. Each call scans the whole world."""
        wanted = set(entities)
        return native.read(self.ecm, TYPE_IDS[name], wanted) if wanted else {}


def _type_id(name: str) -> int:
    """Gazebo's id of a component is the 64-bit FNV-1a hash of its name."""
    value = 0xCBF29CE484222325
    for byte in f"gz_sim_components.{name}".encode():
        value = (value ^ byte) * 0x100000001B3 % (1 << 64)
    return value


TYPE_IDS = {name: _type_id(name) for name in _NAMES}


def check_components() -> None:
    """Raise unless Gazebo knows all our components. Some come with the physics system, so let that load."""
    missing = [name for name, type_id in TYPE_IDS.items() if not native.knows_component(type_id)]
    if missing:
        raise Sim3dError(
            f"gz-sim {as_text(VERSION)} does not know the component {', '.join(missing)}, "
            "which sim3d_actor needs"
        )


def numerals(values: Iterable[int | float]) -> list[bytes]:
    return [str(value + 0).encode() for value in values]  # a flag becomes 0 or 1


def rows_as_text(rows: np.ndarray) -> list[bytes]:
    """Return each row as numbers between spaces, which is how Gazebo reads vectors and poses."""
    if not len(rows):
        return []
    text = orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[2:-2].replace(b",", b" ").split(b"] [")


def poses_as_text(position: np.ndarray, quaternion: np.ndarray) -> list[bytes]:
    return rows_as_text(np.concatenate([position, rotations.to_euler(quaternion)], axis=1))


def pose_values(pose: Any) -> tuple[float, ...]:
    """Return position and quaternion of a `gz.math.Pose3d`."""
    turn = pose.rot()
    return pose.x(), pose.y(), pose.z(), turn.x(), turn.y(), turn.z(), turn.w()


def vector_values(vector: Any) -> tuple[float, float, float]:
    return vector.x(), vector.y(), vector.z()


def xyz(values: Iterable[float]) -> dict[str, float]:
    """Return the fields of a `gz.msgs.Vector3d`."""
    return dict(zip("xyz", values, strict=True))
