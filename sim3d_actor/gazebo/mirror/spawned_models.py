"""Models that were spawned after the world loaded, such as a robot. Gazebo's reset would drop them."""

from collections.abc import Callable, Iterable
from typing import Any

from sim3d_actor.gazebo.backend.bindings import gz_sim, native
from sim3d_actor.gazebo.backend.components import OUR_PREFIX, Components

Respawn = Callable[[int], int]  # takes the world's entity, and returns the new model's


class SpawnedModels:
    """Takes them out before our reset, and spawns them again after it, each where it first was."""

    def __init__(self, components: Components, events: Any) -> None:
        self._components = components
        self._events = events
        self._present: dict[int, Respawn] = {}
        self._withdrawn: list[Respawn] = []
        self.note(gz_sim.World(components.world).models(components.ecm))

    @property
    def are_present(self) -> bool:
        """Whether a reset must wait for `withdraw`."""
        return bool(self._present)

    @property
    def are_withdrawn(self) -> bool:
        """Whether any waits for `bring_back`."""
        return bool(self._withdrawn)

    def note(self, new_models: Iterable[int]) -> None:
        """Remember those that someone else has spawned. Call it before physics has moved them."""
        components = self._components
        theirs = set(new_models) - components.our_models
        if not theirs:
            return
        top_level = theirs.intersection(gz_sim.World(components.world).models(components.ecm))
        for model in sorted(top_level):
            name = gz_sim.Model(model).name(components.ecm)
            if name.startswith(OUR_PREFIX) or native.declares_model(components.ecm, components.world, name):
                continue
            respawn = native.respawner(components.ecm, self._events, model)
            if respawn:
                self._present[model] = respawn

    def forget(self, removed_models: Iterable[int]) -> None:
        """Let models that someone has removed stay away."""
        for model in removed_models:
            self._present.pop(model, None)

    def withdraw(self) -> None:
        """Remove them all, before physics runs. Unlike a reset, a removal reaches their sensors' renderer."""
        self._withdrawn += self._present.values()
        self._components.remove(list(self._present))
        self._components.reserve_ids()
        self._present.clear()

    def after_reset(self) -> None:
        """Gazebo has dropped those that were not withdrawn, as it does without us."""
        self._present.clear()

    def bring_back(self) -> None:
        """Spawn the withdrawn ones, before physics runs."""
        for respawn in self._withdrawn:
            respawn(self._components.world)
        self._withdrawn.clear()
