"""Model files as trees of shapes."""

from sim3d_actor.geometry.importers.model import SUFFIXES, read_as_gazebo_does, read_model
from sim3d_actor.geometry.importers.tree import ModelNode

__all__ = ["SUFFIXES", "ModelNode", "read_as_gazebo_does", "read_model"]
