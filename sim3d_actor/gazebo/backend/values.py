"""Numbers in the forms that Gazebo takes and gives."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson

from sim3d_actor.spatial import rotations


def flags_as_text(flags: np.ndarray) -> list[bytes]:
    """Return 0 or 1 for each."""
    return [b"1" if flag else b"0" for flag in flags.tolist()]


def rows_as_text(rows: np.ndarray) -> list[bytes]:
    """Return each row as numbers between spaces, which is how Gazebo reads vectors and poses."""
    if not len(rows):
        return []
    text = orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[2:-2].replace(b",", b" ").split(b"] [")


def poses_as_text(position: np.ndarray, quaternion: np.ndarray) -> list[bytes]:
    """Return position, roll, pitch and yaw of each pose."""
    return rows_as_text(np.concatenate([position, rotations.to_euler(quaternion)], axis=1))


def pose_values(pose: Any) -> tuple[float, ...]:
    """Return position and quaternion of a `gz.math.Pose3d`."""
    turn = pose.rot()
    return pose.x(), pose.y(), pose.z(), turn.x(), turn.y(), turn.z(), turn.w()


def vector_values(vector: Any) -> tuple[float, float, float]:
    """Return the numbers of a `gz.math.Vector3d`."""
    return vector.x(), vector.y(), vector.z()


def xyz(values: Iterable[float]) -> dict[str, float]:
    """Return the fields of a `gz.msgs.Vector3d`."""
    return dict(zip("xyz", values, strict=True))
