"""TF: each actor under its parent, and the static aliases for other coordinate systems."""

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from sim3d_actor.ros.publishers.tf_messages import PackedTransforms, Revisions
from sim3d_actor.ros.settings import Settings
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import single_rotation
from sim3d_actor.spatial.coordinates import ALIASES, NAMES, WORLD_FRAME


class Frames:
    """Publishes `/tf` and `/tf_static`, and knows the frames' names.

    Attributes:
        world: The name of the world's frame.
    """

    def __init__(self, node: Node, scene: Scene, settings: Settings) -> None:
        self._scene = scene
        self._settings = settings
        self.world = self.name(WORLD_FRAME)
        self._dynamic = node.create_publisher(TFMessage, "/tf", 100)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._static = node.create_publisher(TFMessage, "/tf_static", latched)
        self._changed = scene.watch(Change.FRAME)
        self._options: tuple[object, ...] = ()
        self._aliases: list[tuple[str, str]] = []
        self._revisions = Revisions()

    def name(self, actor_name: str) -> str:
        """Return the name of an actor's frame."""
        return self._settings.frame_prefix + actor_name

    def publish(self, time: float) -> None:
        """Send every frame, if anyone listens."""
        options = self._settings.tf_aliases, self._settings.model_tf
        if self._changed or options != self._options:
            self._changed.clear()
            self._options = options
            self._lay_out()
        if len(self._rows) and self._dynamic.get_subscription_count():
            poses = self._revisions.mark(time, self._message, self._relative_poses())
            self._dynamic.publish(self._message.serialized(time, poses))

    def after_reset(self) -> None:
        """Have the aliases sent again, since listeners forget all frames when time goes back."""
        self._options = ()
        self._aliases = []

    def to_world(self, frame: str, point: np.ndarray) -> np.ndarray | None:
        """Return a point that is given in one of our frames in the world, or None for any other frame."""
        scene = self._scene
        if frame and not frame.startswith(self._settings.frame_prefix):
            return None
        name = frame.removeprefix(self._settings.frame_prefix) or WORLD_FRAME
        stem, _, alias = name.rpartition("_")
        if alias in ALIASES and name not in scene.by_name:
            name = stem
            point = single_rotation.to_matrix(ALIASES[alias]) @ point
        if name not in scene.by_name:
            return point if name == WORLD_FRAME else None
        row = scene[name].row
        return scene.poses.position[row] + single_rotation.to_matrix(scene.poses.quaternion[row]) @ point

    def _relative_poses(self) -> np.ndarray:
        """Return each frame's position and quaternion in its parent. TF has no scale."""
        poses = self._scene.poses
        position = poses.position.take(self._rows, 0)
        quaternion = poses.quaternion.take(self._rows, 0)
        if len(self._children):
            parents = poses.at(self._parents)._replace(scale=np.ones(3))
            relative = poses.at(self._rows[self._children]).seen_from(parents)
            position[self._children] = relative.position
            quaternion[self._children] = relative.quaternion
        return np.hstack([position, quaternion])

    def _lay_out(self) -> None:
        table = self._scene.table
        is_left_out = table.kind == Kind.COLLISION if self._settings.model_tf else table.is_foreign
        has_frame = table.is_present & ~is_left_out
        self._rows = np.flatnonzero(has_frame)
        parents = table.parent[self._rows]
        parents[~has_frame[parents]] = -1  # an actor on a model that has no frame hangs from the world
        self._children = np.flatnonzero(parents >= 0)
        self._parents = parents[self._children]
        names = [self.name(name) for name in table.name[self._rows]]
        parent_names = [self.world if row < 0 else self.name(table.name[row]) for row in parents.tolist()]
        self._message = PackedTransforms(parent_names, names)
        self._publish_aliases(names, table.coordinate_system[self._rows].tolist())

    def _publish_aliases(self, names: list[str], systems: list[int]) -> None:
        wanted = [{system.lower(), *self._settings.aliases} for system in NAMES]
        of_system = [[alias for alias in ALIASES if alias in each] for each in wanted]
        aliases = [(self.world, alias) for alias in ALIASES]
        for name, system in zip(names, systems, strict=True):
            aliases += [(name, alias) for alias in of_system[system]]
        if aliases != self._aliases:
            self._aliases = aliases
            message = PackedTransforms(
                [name for name, _ in aliases], [f"{name}_{alias}" for name, alias in aliases]
            )
            poses = np.array([(0, 0, 0, *ALIASES[alias]) for _, alias in aliases])
            self._static.publish(message.serialized(0, poses))
