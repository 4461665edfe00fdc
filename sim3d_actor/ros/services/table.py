"""Every service of the node, by its name."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from std_srvs.srv import SetBool, Trigger

import sim3d_actor.srv as srv
from sim3d_actor.ros.services import actors, driving, properties, transforms
from sim3d_actor.ros.services.request_context import Reply, RequestContext


class Effect(Enum):
    """What a service does to the scene, which decides when its reply may go."""

    READS = auto()
    CHANGES = auto()
    REMOVES = auto()  # Gazebo carries that out only at the end of an iteration


class ActorService(NamedTuple):
    """A service that needs no time to pass."""

    type: Any
    run: Callable[[RequestContext, Any], Reply]
    effect: Effect = Effect.READS


ACTOR_SERVICES = {
    "create_actors": ActorService(srv.CreateActors, actors.create_actors, Effect.CHANGES),
    "delete_actors": ActorService(srv.DeleteActors, actors.delete_actors, Effect.REMOVES),
    "find_actors": ActorService(srv.FindActors, actors.find_actors),
    "click": ActorService(srv.Click, actors.click),
    "get_transforms": ActorService(srv.GetTransforms, transforms.get_transforms),
    "set_transforms": ActorService(srv.SetTransforms, transforms.set_transforms, Effect.CHANGES),
    "get_physical_properties": ActorService(srv.GetPhysicalProperties, properties.get_physical_properties),
    "set_physical_properties": ActorService(
        srv.SetPhysicalProperties, properties.set_physical_properties, Effect.CHANGES
    ),
    "get_properties": ActorService(srv.GetProperties, properties.get_properties),
    "set_properties": ActorService(srv.SetProperties, properties.set_properties, Effect.CHANGES),
    "get_actor_profiles": ActorService(srv.GetActorProfiles, driving.get_actor_profiles),
    "get_target_poses": ActorService(srv.GetTargetPoses, driving.get_target_poses),
}
# Each of these is answered by the `Pacer`'s method of its name.
TIME_SERVICES = {"step": srv.Step, "set_paused": SetBool, "reset": Trigger}
SERVICE_TYPES = {name: service.type for name, service in ACTOR_SERVICES.items()} | TIME_SERVICES
