"""The model that stands for each actor in Gazebo, for cameras, lidars and the window.

These models have no link, and are created after the physics system has looked for new entities.
It therefore never learns of them, and they cost it nothing. What collides is in `solids`.
"""

from dataclasses import dataclass

import numpy as np

from sim3d_actor.gazebo.backend.components import ORIGIN, TAG, Components, numerals, rows_as_text
from sim3d_actor.gazebo.ghosts import Ghost, Ghosts
from sim3d_actor.gazebo.visuals import Picture, Visuals, pictures
from sim3d_actor.geometry.assets import Assets
from sim3d_actor.scene.actor import Actor
from sim3d_actor.scene.fields import Change
from sim3d_actor.scene.looks import is_animated
from sim3d_actor.scene.placement import world_angles
from sim3d_actor.scene.scene import Scene


@dataclass(slots=True)
class _Model:
    entity: int
    visual: int
    name: str
    picture: Picture | None
    iteration: int  # in which it was created
    is_stale: bool = False

    def as_ghost(self) -> Ghost:
        return Ghost(self.entity, self.visual, self.name, self.iteration)


class Models:
    def __init__(self, scene: Scene, components: Components, assets: Assets) -> None:
        self._scene, self._components, self._visuals = scene, components, Visuals(assets)
        self._changed = scene.watch(Change.VISUAL)
        self._models: dict[Actor, _Model] = {}
        self._animated: set[Actor] = set()
        self.ghosts = Ghosts(components)
        self._rows = self._entities = np.zeros(0, dtype=int)
        self._shown = np.zeros((0, 6))
        self._shown_poses = scene.poses
        self._window_is_behind = False

    def show(self, time: float, iteration: int, paused: bool) -> None:
        """Bring Gazebo up to date. Call it only after the physics system's update."""
        if self.ghosts:
            self.renew(self.ghosts.banish_from_sensors(iteration, paused))
        if self._changed or self._animated:
            self._update(time, iteration)
        # A window needs every pose when a pause begins, and writes its own back when it ends one.
        if paused == self._window_is_behind and (paused or self.ghosts.has_window):
            self._shown[:] = np.nan
        elif self._scene.poses is self._shown_poses:
            return
        self._shown_poses = self._scene.poses
        now = self._placements(self._rows)
        moved = (now != self._shown).any(axis=1).nonzero()[0]
        self._shown, self._window_is_behind = now, not paused
        if len(moved):
            texts = rows_as_text(now.take(moved, axis=0))
            self._components.write("Pose", self._entities[moved].tolist(), texts, urgent=paused)

    def lost(self, entities: list[int]) -> None:
        """Bring back models that something else has removed from Gazebo: the scene is the truth."""
        if entities and (gone := set(entities).intersection(self._entities.tolist())):
            for actor in [actor for actor, model in self._models.items() if model.entity in gone]:
                del self._models[actor]
                self._changed.add(actor)

    def renew(self, names: set[str]) -> None:
        """Have the next `show` make the models of these names anew."""
        for actor, model in self._models.items() if names else ():
            if model.name in names:
                model.is_stale = True
                self._changed.add(actor)

    def welcome_window(self) -> None:
        """A window misses whatever changes while it starts, so it then gets every model anew."""
        self.ghosts.has_window = True
        self.renew({model.name for model in self._models.values()})

    def clear(self, iteration: int) -> None:
        """Remove every model. Those of actors that remain come back at the next `show`."""
        self._changed.update(self._models)
        self._remove(list(self._models), iteration)

    def forget(self) -> None:
        """Gazebo has been reset, which removes the models but does not tell its renderer."""
        self.ghosts.add([model.as_ghost() for model in self._models.values()], -1, in_window=True)
        self._changed.update(self._models)
        self._models.clear()

    def _placements(self, rows: np.ndarray) -> np.ndarray:
        """Return position, roll, pitch and yaw. Most of a step goes to Gazebo reading their digits."""
        position = self._scene.poses.position.take(rows, axis=0)
        return np.concatenate([position, world_angles(self._scene, rows)], axis=1).round(10)

    def recolor(self, time: float) -> None:
        """Call this before a step's last iteration, since sensors take in a colour one iteration late."""
        if actors := [actor for actor in self._changed if actor in self._models and not actor.removed]:
            self._recolor(self._pictures(actors, time))

    def _pictures(self, actors: list[Actor], time: float) -> dict[Actor, Picture | None]:
        return dict(zip(actors, pictures(self._scene, self._scene.rows_of(actors), time), strict=True))

    def _recolor(self, wanted: dict[Actor, Picture | None]) -> None:
        recolored = {}
        for actor, picture in wanted.items():
            shown = (model := self._models.get(actor)) and model.picture
            if model and picture and shown and picture != shown and picture.differs_only_in_color(shown):
                recolored[model.visual] = model.picture = picture
        visuals, new = list(recolored), recolored.values()
        self._components.write("VisualCmd", visuals, [self._visuals.recoloring(p) for p in new])
        self._components.write("Material", visuals, [self._visuals.components(p)["Material"] for p in new])

    def _update(self, time: float, iteration: int) -> None:
        scene, table = self._scene, self._scene.table
        changed = sorted(self._changed | self._animated, key=lambda actor: actor._id)
        self._changed.clear()
        ours = table["present"] & (table["foreign"] == 0)
        present = [actor for actor in changed if not actor.removed and ours[actor._row]]
        self._animated = {actor for actor in present if is_animated(scene, actor._row)}
        self._recolor(wanted := self._pictures(present, time))
        # Any other change replaces the model too: the renderer never drops a visual that it has not drawn.
        stale = [
            actor
            for actor in changed
            if (model := self._models.get(actor))
            and (
                model.is_stale
                or actor not in wanted
                or (model.name, model.picture) != (actor._name, wanted[actor])
            )
        ]
        self._remove(stale, iteration)
        self._create({actor: wanted[actor] for actor in present if actor not in self._models}, iteration)
        self._index()

    def _create(self, wanted: dict[Actor, Picture | None], iteration: int) -> None:
        rows, components = self._scene.rows_of(wanted), self._components
        entities = components.create(
            [components.world] * len(rows),
            Name=[actor._name.encode() for actor in wanted],
            Pose=rows_as_text(self._placements(rows)),
            Static=numerals(self._scene.table["mobility"][rows].tolist()),
            Model=TAG,
        )
        drawn = {
            model: self._visuals.components(p)
            for model, p in zip(entities, wanted.values(), strict=True)
            if p
        }
        columns = {
            name: [values[name] for values in drawn.values()] for name in next(iter(drawn.values()), ())
        }
        # The renderer crashes on a visual that has the name of one left behind.
        names = [b"visual%d" % model for model in drawn]
        visuals = components.create(list(drawn), Name=names, Pose=ORIGIN, **columns, Visual=TAG)
        visual_of = dict(zip(drawn, visuals, strict=True))
        for entity, (actor, picture) in zip(entities, wanted.items(), strict=True):
            self._models[actor] = _Model(entity, visual_of.get(entity, 0), actor._name, picture, iteration)

    def _remove(self, actors: list[Actor], iteration: int) -> None:
        models = {actor: self._models.pop(actor) for actor in actors}
        entities = [model.entity for model in models.values()]
        self._components.remove(entities)
        self._components.our_models.difference_update(entities)
        young = [model for model in models.values() if model.iteration >= iteration]
        self.ghosts.add(
            [m.as_ghost() for m in young], iteration, in_window=not all(m.is_stale for m in young)
        )

    def _index(self) -> None:
        """Line up rows, entities and the poses last shown. New models were created where they belong."""
        old_entities, old_shown = self._entities, self._shown
        self._rows = self._scene.rows_of(self._models)
        self._entities = np.array([model.entity for model in self._models.values()], dtype=int)
        self._shown = self._placements(self._rows)
        _, new, old = np.intersect1d(self._entities, old_entities, assume_unique=True, return_indices=True)
        self._shown[new] = old_shown[old]
