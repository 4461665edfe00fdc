"""The ground truth on `~/states`."""

import numpy as np
from rclpy.node import Node

import sim3d_actor.msg as msg
from sim3d_actor.ros.messages import header, packed
from sim3d_actor.scene import tree
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.velocities import world_velocities
from sim3d_actor.spatial.poses import world_bounds


class States:
    """Publishes every actor that is present, and then Gazebo's other models that can move."""

    def __init__(self, node: Node, scene: Scene, frame: str) -> None:
        self._scene = scene
        self._frame = frame
        self._publisher = node.create_publisher(msg.States, "~/states", 10)
        self._changed = scene.watch(Change.FRAME)
        self._message = msg.States()  # it keeps its names and sizes from one step to the next
        self._list_rows()

    def publish(self, time: float) -> None:
        """Send the present state, if anyone listens."""
        if not self._publisher.get_subscription_count():
            return
        if self._changed:
            self._list_rows()
        scene = self._scene
        rows = self._rows
        if self._sizes_version != scene.sizes_version:
            self._list_sizes()
        poses = scene.poses
        linear, angular = world_velocities(scene, rows)

        message = self._message
        message.header = header(time, self._frame)
        message.labels = packed(scene.table.label[rows], "B")
        message.position = packed(poses.position.take(rows, 0))
        message.orientation = packed(poses.quaternion.take(rows, 0))
        message.linear_velocity = packed(linear)
        message.angular_velocity = packed(angular)
        self._publisher.publish(message)

    def _list_rows(self) -> None:
        scene = self._scene
        table = scene.table
        self._changed.clear()
        models = np.flatnonzero((table.kind == Kind.MODEL) & table.is_present & ~table.is_static)
        self._model_sizes = np.reshape([_model_size(scene, row) for row in models.tolist()], (-1, 3))
        self._rows = np.append(scene.own_rows(), models)
        self._message.names = table.name[self._rows].tolist()
        self._message.ids = packed(table.id[self._rows], "Q")
        self._list_sizes()

    def _list_sizes(self) -> None:
        scene = self._scene
        rows = self._rows
        self._sizes_version: int = scene.sizes_version
        sizes = np.diff(scene.table.local_bounds[rows], axis=1)[:, 0] * scene.world_scale[rows]
        sizes[len(rows) - len(self._model_sizes) :] = self._model_sizes
        self._message.size = packed(sizes)


def _model_size(scene: Scene, row: int) -> np.ndarray:
    """Return the extent of a Gazebo model's collisions along its own axes."""
    parts = tree.branch(scene, row)
    parts = parts[scene.table.has_shape[parts] & scene.table.is_foreign[parts]]
    if not len(parts):
        return np.zeros(3)
    in_model = scene.poses.at(parts).seen_from(scene.poses.at(np.full_like(parts, row)))
    return np.ptp(world_bounds(in_model, scene.table.local_bounds[parts]).reshape(-1, 3), axis=0)
