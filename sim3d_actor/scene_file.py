"""Scene files as a whole: what builds each of their top-level keys."""

from collections.abc import Callable

from sim3d_actor.actors import adding
from sim3d_actor.actors.building import build
from sim3d_actor.actors.identity_properties import parent_name
from sim3d_actor.actors.plans import Planner
from sim3d_actor.driving.scenario import DrivingScenario
from sim3d_actor.driving.scenario_file import build_scenario
from sim3d_actor.errors import Sim3dError
from sim3d_actor.formats.section import Section
from sim3d_actor.scene.behaviour import add_behaviour
from sim3d_actor.scene.checkpoint import transaction
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.stand_ins import find_or_await


def add_scene_file(scene: Scene, top: Section) -> list[Entity]:
    """Add all of a file or, after an error, none of it. Return its top-level actors, then its scenario's."""
    with transaction(scene):
        added = [add(scene, top) for key, add in _BUILDERS.items() if top.get(key) is not None]
    return [entity for entities in reversed(added) for entity in entities]


def add_actors(scene: Scene, top: Section, may_await: bool = True) -> list[Entity]:
    """Add the entries of `actors`, and return one actor for each. The caller undoes a failure.

    With `may_await`, a parent may be a Gazebo model that is yet to be spawned.
    """
    plan, places = Planner().of_entries(top.sections("actors"))
    entities = build(plan)
    own_names = {planned.name for planned in plan}
    for entity, planned in zip(entities, plan, strict=True):
        if planned.back:
            continue
        with planned.entry.located("parent"):
            name = parent_name(planned.entry)
            if name is None:
                adding.add(scene, entity)
            elif name in own_names and name not in scene.by_name:
                raise Sim3dError(f"parent {name!r} must come before its child")
            else:
                adding.add(scene, entity, find_or_await(scene, name) if may_await else scene[name])
    return [entities[place] for place in places]


def _add_scenario(scene: Scene, top: Section) -> list[Entity]:
    scenario = build_scenario(DrivingScenario, top.section("scenario"))
    add_behaviour(scene, scenario.state)
    return [actor.entity for actor in scenario.actors]


# In the order in which they are added, so that a later one may name what an earlier one has made.
_BUILDERS: dict[str, Callable[[Scene, Section], list[Entity]]] = {
    "scenario": _add_scenario,
    "actors": add_actors,
}
