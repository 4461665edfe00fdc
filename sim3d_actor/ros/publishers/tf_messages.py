"""TF messages as bytes, and what tf2 needs to take them in a pause."""

import struct

import numpy as np

_LITTLE_ENDIAN_CDR = b"\0\1\0\0"
_POSE_NUMBERS = 7


class PackedTransforms:
    """A serialized TFMessage whose numbers are patched in place: 300 times faster than building one."""

    def __init__(self, parents: list[str], children: list[str]) -> None:
        body = bytearray(struct.pack("<I", len(children)))
        stamps = []  # the place of each, in 4-byte words
        poses = []  # likewise in 8-byte words
        for parent, child in zip(parents, children, strict=True):
            stamps.append(len(body) // 4)
            body += bytes(8) + _string(parent) + _string(child)
            body += bytes(-len(body) % 8)
            poses.append(len(body) // 8)
            body += bytes(8 * _POSE_NUMBERS)
        self._body = np.frombuffer(body + bytes(-len(body) % 8), np.uint8)
        self._stamps = np.add.outer(np.array(stamps, dtype=int), range(2))
        self._poses = np.add.outer(np.array(poses, dtype=int), range(_POSE_NUMBERS))

    def serialized(self, seconds: float, poses: np.ndarray) -> bytes:
        """Return the message. Each row of `poses` is a position and a quaternion."""
        self._body.view("<i4")[self._stamps] = divmod(round(seconds * 1e9), 10**9)
        self._body.view("<f8")[self._poses] = poses
        return _LITTLE_ENDIAN_CDR + self._body.tobytes()


class Revisions:
    """tf2 drops a transform that it has had under the same stamp, so in a pause a move back would be lost.

    Each change under one stamp therefore shifts the last bits of x. tf2 would round that off a rotation.
    """

    def __init__(self) -> None:
        self._time = -1.0
        self._layout = object()
        self._poses = np.empty(0)
        self._counts = np.empty(0)

    def mark(self, time: float, layout: object, poses: np.ndarray) -> np.ndarray:
        """Return the poses to send. `layout` is another object whenever their rows stand for other frames."""
        if time != self._time:
            self._counts = np.zeros(len(poses))
        elif layout is not self._layout:
            self._counts = np.full(len(poses), self._counts.max() + 1)
        else:
            self._counts[(poses != self._poses).any(axis=1)] += 1
        self._time = time
        self._layout = layout
        self._poses = poses
        if self._counts.any():
            poses = poses.copy()
            poses[:, 0] += self._counts * np.spacing(np.abs(poses[:, 0]) + 1)
        return poses


def _string(text: str) -> bytes:
    """Return the length, and then the text with a zero after it, padded to whole words."""
    encoded = text.encode()
    return struct.pack(f"<I{len(encoded) // 4 * 4 + 4}s", len(encoded) + 1, encoded)
