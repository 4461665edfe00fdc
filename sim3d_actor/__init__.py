"""Scripted and physical actors for Gazebo and ROS 2."""

from pkgutil import extend_path

# In a source checkout, the generated messages and the compiled module lie in the install tree.
__path__ = extend_path(__path__, __name__)

from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.group import Group
from sim3d_actor.actors.transforms import Transform
from sim3d_actor.driving import (
    ActorPose,
    DrivingScenario,
    LaneMarking,
    LaneSpec,
    road_boundaries_to_ego,
    targets_to_ego,
    targets_to_scenario,
)
from sim3d_actor.errors import Sim3dError, Sim3dWarning
from sim3d_actor.events.event_types import ClickEvent, HitEvent, OverlapEvent
from sim3d_actor.geometry.texture import TextureMapping, TextureTransform
from sim3d_actor.world import World

__all__ = [
    "Actor",
    "ActorPose",
    "ClickEvent",
    "DrivingScenario",
    "Group",
    "HitEvent",
    "LaneMarking",
    "LaneSpec",
    "OverlapEvent",
    "Sim3dError",
    "Sim3dWarning",
    "TextureMapping",
    "TextureTransform",
    "Transform",
    "World",
    "road_boundaries_to_ego",
    "targets_to_ego",
    "targets_to_scenario",
]
