"""Batched reads and writes of Gazebo's entities, in each component's serialized form.

Here an entity is one of Gazebo's, which is a number.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import VERSION, native
from sim3d_actor.gazebo.backend.releases import as_text

OUR_PREFIX = "sim3d::"  # of the names of helper models, such as the snapshot camera
TAG = b"-"  # the value of a component that holds no data
ORIGIN = b"0 0 0 0 0 0"

Values = Sequence[bytes] | bytes  # one for each entity, or one for all

# Every component that we read or write. Gazebo would skip one that it does not know, so start-up checks them.
_NAMES = (
    *("Model", "Link", "CanonicalLink", "Collision", "Visual", "Name", "ParentEntity", "Pose", "Static"),
    *("ModelSdf", "ModelCanonicalLink", "Geometry", "CollisionElement", "EnableContactSurfaceCustomization"),
    *("Inertial", "GravityEnabled", "WorldPose", "WorldLinearVelocity", "WorldAngularVelocity"),
    *("WorldPoseCmd", "LinearVelocityCmd", "AngularVelocityCmd", "ExternalWorldWrenchCmd"),
    *("Material", "Transparency", "CastShadows", "SemanticLabel", "VisibilityFlags", "VisualCmd"),
    *("Physics", "PhysicsEnginePlugin", "SystemPluginInfo", "JointVelocityReset", "DetachableJoint"),
)


def _type_id(name: str) -> int:
    """Gazebo's id of a component is the 64-bit FNV-1a hash of its name."""
    value = 0xCBF29CE484222325
    for byte in f"gz_sim_components.{name}".encode():
        value = (value ^ byte) * 0x100000001B3 % (1 << 64)
    return value


TYPE_IDS = {name: _type_id(name) for name in _NAMES}


class Components:
    """One world's entities and their components.

    Attributes:
        ecm: Gazebo's manager of them.
        world: The world's entity.
        our_models: The models that we have created and that are still there.
        recent_models: The latest that we have created, removed or not.
        last_entity: The highest id that has been ours.
        spared: Entities that `remove` leaves alone for now.
    """

    def __init__(self, ecm: Any, world: int) -> None:
        self.ecm = ecm
        self.world = world
        self.our_models: set[int] = set()
        self.recent_models: deque[int] = deque(maxlen=100_000)
        self.last_entity = 0
        self.spared: set[int] = set()

    def read(self, name: str, entities: Iterable[int]) -> dict[int, bytes]:
        """Return a component of those entities that have it. Each call scans the whole world."""
        wanted = set(entities)
        return native.read(self.ecm, TYPE_IDS[name], wanted) if wanted else {}

    def of_world(self, name: str) -> bytes:
        """Return a component of the world itself. It is empty if there is none."""
        return self.read(name, [self.world]).get(self.world, b"")

    def write(self, name: str, entities: Sequence[int], values: Values, urgent: bool = True) -> None:
        """Set a component. Gazebo's window gets a write that is not urgent at its own pace, unless paused."""
        if entities:
            one_each = [values] * len(entities) if isinstance(values, bytes) else values
            native.write(self.ecm, TYPE_IDS[name], entities, one_each, urgent)

    def erase(self, name: str, entities: Sequence[int]) -> None:
        """Take a component away."""
        native.write(self.ecm, TYPE_IDS[name], entities, None, True)

    def create(self, parents: Sequence[int], **components: Values) -> list[int]:
        """Return one new entity under each of `parents`."""
        if not parents:
            return []
        entities: list[int] = native.create(self.ecm, len(parents))
        self.last_entity = entities[-1]
        if "Model" in components:
            self.our_models.update(entities)
            self.recent_models.extend(entities)
        for name, values in components.items():
            self.write(name, entities, values)
        self.write("ParentEntity", entities, [b"%d" % parent for parent in parents])
        return entities

    def remove(self, entities: Sequence[int]) -> None:
        """Remove entities and all below them, at the end of this iteration."""
        native.remove(self.ecm, [entity for entity in entities if entity not in self.spared])

    def reserve_ids(self) -> None:
        """Count every id that Gazebo has handed out so far as one of ours."""
        [probe] = native.create(self.ecm, 1)
        self.remove([probe])
        self.last_entity = max(probe, self.last_entity)

    def after_reset(self) -> None:
        """Keep Gazebo from handing out our old ids again, which its renderer may still know."""
        self.our_models.clear()
        self.spared.clear()
        self.reserve_ids()
        native.skip_ids(self.ecm, self.last_entity)


def check_components() -> None:
    """Raise unless Gazebo knows all our components. Some come with the physics system, so let that load."""
    missing = [name for name, type_id in TYPE_IDS.items() if not native.knows_component(type_id)]
    if missing:
        raise Sim3dError(
            f"gz-sim {as_text(VERSION)} does not know the component {', '.join(missing)}, "
            "which sim3d_actor needs"
        )
