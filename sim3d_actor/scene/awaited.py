"""Stand-ins for Gazebo models that a scene file names before they have been spawned."""

import warnings

from sim3d_actor.errors import Sim3dWarning
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.names import SCOPE
from sim3d_actor.scene.scene import Scene
from sim3d_actor.scene.table import FOREIGN_LINK, FOREIGN_MODEL


def find_or_await(scene: Scene, name: str) -> Actor:
    """Return the actor, model or link of this name. One that may yet be spawned is absent until then."""
    model_name, is_link, _ = name.partition(SCOPE)
    model = scene.by_name.get(model_name)
    if model is None and (is_link or scene.expects_models):
        message = f"there is no {model_name!r} yet; its children appear when Gazebo gets a model of that name"
        warnings.warn(message, Sim3dWarning, stacklevel=2)
        model = _stand_in(scene, model_name, FOREIGN_MODEL, None)
    if model is None or not scene.is_awaited(model):
        return scene[name]
    return scene.by_name.get(name) or _stand_in(scene, name, FOREIGN_LINK, model)


def _stand_in(scene: Scene, name: str, kind: int, parent: Actor | None) -> Actor:
    actor = Actor(coordinate_system="ROS")
    scene.add_foreign(actor, name, kind, parent)
    scene.set_present(actor._rows, False)
    return actor
