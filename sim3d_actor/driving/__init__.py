"""Driving scenarios: roads, vehicles, trajectories and timed entries, in ISO 8855 axes and degrees."""

from sim3d_actor.driving.actor import DrivingActor
from sim3d_actor.driving.barrier import Barrier
from sim3d_actor.driving.ego_frame import (
    ActorPose,
    road_boundaries_to_ego,
    targets_to_ego,
    targets_to_scenario,
)
from sim3d_actor.driving.lane_view import LaneBoundary
from sim3d_actor.driving.queries import ActorProfile
from sim3d_actor.driving.scenario import DrivingScenario
from sim3d_actor.driving.vehicle import Vehicle
from sim3d_actor.paths.trajectory import Trajectory
from sim3d_actor.roads.lanes import LaneMarking, LaneSpec
from sim3d_actor.roads.road import Road

__all__ = [
    "ActorPose",
    "ActorProfile",
    "Barrier",
    "DrivingActor",
    "DrivingScenario",
    "LaneBoundary",
    "LaneMarking",
    "LaneSpec",
    "Road",
    "Trajectory",
    "Vehicle",
    "road_boundaries_to_ego",
    "targets_to_ego",
    "targets_to_scenario",
]
