"""A model as its file has it: nodes with any transform, and shapes at the leaves."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sim3d_actor import limits
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.importers import matrices

Properties = dict[str, object]  # values of an actor's properties, by their names


class FileShape(NamedTuple):
    """A shape with one material, in the frame of the node that holds it."""

    shape: Shape
    properties: Properties
    name: str = ""


@dataclass(eq=False)
class FileNode:
    """A node of a file. It may be in several places of one tree, as an instance.

    Attributes:
        name: Of the actor that it makes. Without one it makes none, and its content goes to the one above.
        matrix: 4 × 4, into the parent's frame.
        children: What it holds.
        properties: Of its actor.
        overrides: Properties that replace those of every shape below. None removes one.
        to_z_up: On the root of a file, the turn (4 × 4) that brings that file's up axis to z.
    """

    name: str = ""
    matrix: np.ndarray = field(default_factory=lambda: matrices.IDENTITY)
    children: list[FileNode | FileShape] = field(default_factory=list)
    properties: Properties = field(default_factory=dict)
    overrides: Properties = field(default_factory=dict)
    to_z_up: np.ndarray | None = None

    def nodes(self) -> list[FileNode]:
        """Return this node and all below it, parents before their children."""
        return [item for item in self._walk() if isinstance(item, FileNode)]

    def shapes(self) -> list[FileShape]:
        """Return all shapes below it, each as often as it has instances."""
        return [item for item in self._walk() if isinstance(item, FileShape)]

    def in_own_axes(self) -> FileNode:
        """Return the root of a file without the turn to z up."""
        return dataclasses.replace(self, to_z_up=None)

    def prune(self, keep_names: bool) -> None:
        """Drop the branches that show nothing, such as cameras and lights, and perhaps all names."""
        for node in reversed(self.nodes()):
            node.children = [item for item in node.children if isinstance(item, FileShape) or item.children]
            if not keep_names:
                node.name = ""

    def _walk(self) -> Iterator[FileNode | FileShape]:
        waiting: deque[FileNode | FileShape] = deque([self])
        count = 0
        while waiting:
            item = waiting.popleft()
            yield item
            if isinstance(item, FileNode):
                count += len(item.children)
                limits.check("nodes and meshes", count, 3 * limits.ACTORS)  # instances can multiply
                waiting.extend(item.children)
