"""TF: each actor under its parent, and the static aliases for other coordinate systems."""

import struct

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from sim3d_actor.ros.settings import Settings
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.table import FOREIGN_COLLISION
from sim3d_actor.spatial import rotations
from sim3d_actor.spatial.coordinates import ALIASES, NAMES, WORLD_FRAME
from sim3d_actor.spatial.poses import Poses


class PackedTransforms:
    """A serialized TFMessage whose numbers are patched in place: 300 times faster than building one."""

    def __init__(self, parents: list[str], children: list[str]) -> None:
        body, stamps, numbers = bytearray(struct.pack("<I", len(children))), [], []
        for frames in zip(parents, children, strict=True):
            stamps.append(len(body) // 4)
            body += bytes(8)
            for text in map(str.encode, frames):
                body += struct.pack(f"<I{len(text) // 4 * 4 + 4}s", len(text) + 1, text)
            body += bytes(-len(body) % 8)
            numbers.append(len(body) // 8)
            body += bytes(56)
        self._body = np.frombuffer(body + bytes(-len(body) % 8), np.uint8)
        self._stamps = np.add.outer(np.array(stamps, dtype=int), range(2))
        self._numbers = np.add.outer(np.array(numbers, dtype=int), range(7))

    def serialized(self, seconds: float, poses: np.ndarray) -> bytes:
        """Each row of `poses` is a position and a quaternion."""
        self._body.view("<i4")[self._stamps] = divmod(round(seconds * 1e9), 10**9)
        self._body.view("<f8")[self._numbers] = poses
        return b"\0\1\0\0" + self._body.tobytes()  # little-endian CDR


class Revisions:
    """tf2 drops a transform that it has had under the same stamp, so in a pause a move back would be lost.

    Each change under one stamp therefore shifts the last bits of x. tf2 would round that off a rotation.
    """

    def __init__(self) -> None:
        self._time, self._links = -1.0, object()
        self._poses = self._numbers = np.empty(0)

    def mark(self, time: float, links: object, poses: np.ndarray) -> np.ndarray:
        """`links` is another object whenever the rows of `poses` stand for other frames or parents."""
        if time != self._time:
            self._numbers = np.zeros(len(poses))
        elif links is not self._links:
            self._numbers = np.full(len(poses), self._numbers.max() + 1)
        else:
            self._numbers[(poses != self._poses).any(axis=1)] += 1
        self._time, self._links, self._poses = time, links, poses
        if self._numbers.any():
            poses = poses.copy()
            poses[:, 0] += self._numbers * np.spacing(np.abs(poses[:, 0]) + 1)
        return poses


class Frames:
    def __init__(self, node: Node, scene: Scene, settings: Settings) -> None:
        self._scene, self._settings = scene, settings
        self.world = self.name(WORLD_FRAME)
        self._dynamic = node.create_publisher(TFMessage, "/tf", 100)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._static = node.create_publisher(TFMessage, "/tf_static", latched)
        self._changed = scene.watch(Change.FRAME)
        self._options: tuple[object, ...] = ()
        self._aliases: list[tuple[str, str]] = []
        self._revisions = Revisions()

    def name(self, actor_name: str) -> str:
        return self._settings.frame_prefix + actor_name

    def publish(self, time: float) -> None:
        options = self._settings.tf_aliases, self._settings.model_tf
        if self._changed or options != self._options:
            self._changed.clear()
            self._options = options
            self._lay_out()
        if not (len(self._rows) and self._dynamic.get_subscription_count()):
            return
        poses = self._scene.poses
        position, quaternion = poses.position.take(self._rows, 0), poses.quaternion.take(self._rows, 0)
        if len(children := self._children):
            parents = poses.at(self._parents)._replace(scale=np.ones(3))  # TF has no scale
            position[children], quaternion[children], _ = poses.at(self._rows[children]).seen_from(parents)
        marked = self._revisions.mark(time, self._message, np.hstack([position, quaternion]))
        self._dynamic.publish(self._message.serialized(time, marked))

    def after_reset(self) -> None:
        """Listeners forget all frames when time goes back."""
        self._options, self._aliases = (), []

    def to_world(self, frame: str, point: np.ndarray) -> np.ndarray | None:
        """Return a point that is given in one of our frames in the world, or None for any other frame."""
        if not frame.startswith(self._settings.frame_prefix) and frame:
            return None
        name = frame.removeprefix(self._settings.frame_prefix) or WORLD_FRAME
        stem, _, alias = name.rpartition("_")
        if alias in ALIASES and name not in self._scene.by_name:
            name, point = stem, rotations.rotate(np.array([ALIASES[alias]]), point[None])[0]
        if name not in self._scene.by_name:
            return point if name == WORLD_FRAME else None
        frame_pose = self._scene.poses.at(self._scene[name]._rows)._replace(scale=np.ones(3))
        return Poses(point[None], frame_pose.quaternion, np.ones(3)).placed_in(frame_pose).position[0]

    def _lay_out(self) -> None:
        table = self._scene.table
        shown = table["present"] & (table["foreign"] < (FOREIGN_COLLISION if self._settings.model_tf else 1))
        self._rows = rows = np.flatnonzero(shown)
        parents = table["parent"][rows]
        parents[~shown[parents]] = -1  # an actor on a model that has no frame hangs from the world
        self._children = np.flatnonzero(parents >= 0)
        self._parents = parents[self._children]
        names = [self.name(name) for name in table["name"][rows]]
        parent_names = [self.world if row < 0 else self.name(table["name"][row]) for row in parents.tolist()]
        self._message = PackedTransforms(parent_names, names)

        extra = self._settings.aliases
        of_system = [[a for a in ALIASES if a == system.lower() or a in extra] for system in NAMES]
        aliases = [(self.world, alias) for alias in ALIASES]
        aliases += [
            (name, a)
            for name, s in zip(names, table["coordinate_system"][rows].tolist(), strict=True)
            for a in of_system[s]
        ]
        if aliases != self._aliases:
            self._aliases = aliases
            message = PackedTransforms(
                [name for name, _ in aliases], [f"{name}_{alias}" for name, alias in aliases]
            )
            self._static.publish(
                message.serialized(0, np.array([(0, 0, 0, *ALIASES[a]) for _, a in aliases]))
            )
