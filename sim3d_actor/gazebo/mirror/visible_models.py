"""The model that stands for each actor in Gazebo, for cameras, lidars and the window.

These models have no link, and are created after physics has looked for new entities. It therefore never
learns of them, and they cost it nothing. What collides is in `physics_models`.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sim3d_actor.gazebo.backend.components import ORIGIN, TAG, Components
from sim3d_actor.gazebo.backend.values import flags_as_text, rows_as_text
from sim3d_actor.gazebo.mirror.stale_renders import RemovedModel, StaleRenders
from sim3d_actor.gazebo.mirror.visuals import Picture, Visuals, pictures
from sim3d_actor.geometry.assets import Assets, NoRoomError
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.drawings import is_animated
from sim3d_actor.scene.placement import world_angles
from sim3d_actor.scene.scene import Entity, Scene

Pictures = dict[Entity, Picture | None]
Files = dict[Entity, tuple[Path, ...]]


@dataclass(slots=True)
class _Shown:
    """What Gazebo has of one actor."""

    model: int
    visual: int  # 0 if there is nothing to draw
    name: str
    picture: Picture | None
    iteration: int  # in which it was created
    files: tuple[Path, ...]  # which it holds
    must_renew: bool = False

    def as_removed(self) -> RemovedModel:
        return RemovedModel(self.model, self.visual, self.name, self.iteration)


class VisibleModels:
    """Keeps one for each actor that is present, at the actor's pose and with its looks."""

    def __init__(self, scene: Scene, components: Components, assets: Assets) -> None:
        self.stale = StaleRenders(components)
        self._scene = scene
        self._components = components
        self._assets = assets
        self._lacks_room = False
        self._visuals = Visuals(assets)
        self._changed = scene.watch(Change.VISUAL)
        self._shown: dict[Entity, _Shown] = {}
        self._animated: set[Entity] = set()
        # These three follow the order of `_shown`.
        self._rows = np.zeros(0, dtype=int)
        self._models = self._rows
        self._placements = np.zeros((0, 6))
        self._snapshot = scene.snapshot
        self._window_is_behind = False

    def show(self, time: float, iteration: int, paused: bool) -> None:
        """Bring Gazebo up to date. Call it only after physics has run.

        An actor whose files find no room keeps its old looks until they do. That is reported once: by an
        exception in a pause, and otherwise at the end of the step.
        """
        self._show(time, iteration, paused)
        failure = self._assets.take_failure() if paused else None
        if failure:
            raise failure

    def recolor(self, time: float) -> None:
        """Pass on new colours. Call it before a step's last iteration, since sensors take one in late."""
        if self._changed:
            entities = [each for each in self._changed if each in self._shown and each.scene is self._scene]
            self._recolor(self._pictures(entities, time))

    def lost(self, models: list[int]) -> None:
        """Bring back models that something else has removed from Gazebo: the scene is the truth."""
        gone = set(models).intersection(self._models.tolist()) if models else set()
        if gone:
            for entity in [entity for entity, shown in self._shown.items() if shown.model in gone]:
                self._assets.release(self._shown.pop(entity).files)
                self._changed.add(entity)

    def renew(self, names: set[str]) -> None:
        """Have the next `show` make the models of these names anew."""
        if not names:
            return
        for entity, shown in self._shown.items():
            if shown.name in names:
                shown.must_renew = True
                self._changed.add(entity)

    def welcome_window(self) -> None:
        """Give a new window every model anew, since it misses whatever changes while it starts."""
        self.stale.has_window = True
        self.renew({shown.name for shown in self._shown.values()})

    def clear(self, iteration: int) -> None:
        """Remove every model. Those of actors that remain come back at the next `show`."""
        self._changed.update(self._shown)
        self._remove(list(self._shown), iteration)

    def after_reset(self) -> None:
        """Forget the models, which Gazebo's reset has removed without telling its renderer."""
        self.stale.add([shown.as_removed() for shown in self._shown.values()], -1, in_window=True)
        self._changed.update(self._shown)
        for shown in self._shown.values():
            self._assets.release(shown.files)
        self._shown.clear()

    def _show(self, time: float, iteration: int, paused: bool) -> None:
        if self.stale:
            self.renew(self.stale.clear_from_sensors(iteration, paused))
        if self._changed or self._animated:
            self._update(time, iteration)
        # A window needs every pose when a pause begins, and writes its own back when it ends one.
        if paused == self._window_is_behind and (paused or self.stale.has_window):
            self._placements[:] = np.nan
        elif self._scene.snapshot is self._snapshot:
            return
        self._snapshot = self._scene.snapshot
        self._window_is_behind = not paused
        now = self._placements_of(self._rows)
        [moved] = (now != self._placements).any(axis=1).nonzero()
        self._placements = now
        if len(moved):
            texts = rows_as_text(now.take(moved, axis=0))
            self._components.write("Pose", self._models[moved].tolist(), texts, urgent=paused)

    def _update(self, time: float, iteration: int) -> None:
        scene = self._scene
        changed = sorted(self._changed | self._animated, key=lambda entity: entity.id)
        self._changed.clear()
        is_ours = scene.table.is_present & ~scene.table.is_foreign
        present = [entity for entity in changed if entity.scene is scene and is_ours[entity.row]]
        self._animated = {entity for entity in present if is_animated(scene, entity.row)}
        wanted = self._pictures(present, time)
        files = self._write_files(wanted)
        self._recolor(wanted)
        # Any other change replaces the model too: the renderer never drops a visual that it has not drawn.
        self._remove([entity for entity in changed if self._is_outdated(entity, wanted)], iteration)
        new = {entity: wanted[entity] for entity in present if entity not in self._shown}
        self._create(new, files, iteration)
        self._line_up()
        self._assets.free()

    def _write_files(self, wanted: Pictures) -> Files:
        """Return what each picture needs. One that finds no room is put off, and the old one wanted again."""
        files: Files = {}
        failure = None
        for entity, picture in wanted.items():
            try:
                files[entity] = self._visuals.files(picture)
            except NoRoomError as error:
                failure = error
                shown = self._shown.get(entity)
                wanted[entity] = shown.picture if shown else None
                files[entity] = shown.files if shown else ()
                self._changed.add(entity)
        if failure and not self._lacks_room:
            self._assets.failure = failure
        self._lacks_room = failure is not None
        return files

    def _is_outdated(self, entity: Entity, wanted: Pictures) -> bool:
        shown = self._shown.get(entity)
        if shown is None:
            return False
        return (
            shown.must_renew
            or entity not in wanted
            or (shown.name, shown.picture) != (entity.name, wanted[entity])
        )

    def _pictures(self, entities: list[Entity], time: float) -> Pictures:
        return dict(zip(entities, pictures(self._scene, self._scene.rows_of(entities), time), strict=True))

    def _placements_of(self, rows: np.ndarray) -> np.ndarray:
        """Return position, roll, pitch and yaw. Most of a step goes to Gazebo reading their digits."""
        position = self._scene.poses.position.take(rows, axis=0)
        return np.concatenate([position, world_angles(self._scene, rows)], axis=1).round(10)

    def _recolor(self, wanted: Pictures) -> None:
        recolored: dict[int, Picture] = {}
        for entity, picture in wanted.items():
            shown = self._shown.get(entity)
            if shown is None or shown.picture is None or picture is None or picture == shown.picture:
                continue
            if picture.differs_only_in_color(shown.picture):
                recolored[shown.visual] = shown.picture = picture
        commands = [self._visuals.recoloring(picture) for picture in recolored.values()]
        materials = [self._visuals.components(picture)["Material"] for picture in recolored.values()]
        self._components.write("VisualCmd", list(recolored), commands)
        self._components.write("Material", list(recolored), materials)

    def _create(self, wanted: Pictures, files: Files, iteration: int) -> None:
        components = self._components
        rows = self._scene.rows_of(wanted)
        models = components.create(
            [components.world] * len(rows),
            Name=[entity.name.encode() for entity in wanted],
            Pose=rows_as_text(self._placements_of(rows)),
            Static=flags_as_text(self._scene.table.is_static[rows]),
            Model=TAG,
        )
        drawn = {model: picture for model, picture in zip(models, wanted.values(), strict=True) if picture}
        visuals = dict(zip(drawn, self._create_visuals(drawn), strict=True))
        for model, (entity, picture) in zip(models, wanted.items(), strict=True):
            visual = visuals.get(model, 0)
            self._shown[entity] = _Shown(model, visual, entity.name, picture, iteration, files[entity])
        self._assets.hold(path for entity in wanted for path in files[entity])

    def _create_visuals(self, drawn: dict[int, Picture]) -> list[int]:
        if not drawn:
            return []
        each = [self._visuals.components(picture) for picture in drawn.values()]
        values = {name: [of_one[name] for of_one in each] for name in each[0]}
        # The renderer crashes on a visual that has the name of one left behind.
        names = [b"visual%d" % model for model in drawn]
        return self._components.create(list(drawn), Name=names, Pose=ORIGIN, **values, Visual=TAG)

    def _remove(self, entities: list[Entity], iteration: int) -> None:
        removed = [self._shown.pop(entity) for entity in entities]
        self._assets.release(path for shown in removed for path in shown.files)
        models = [shown.model for shown in removed]
        self._components.remove(models)
        self._components.our_models.difference_update(models)
        young = [shown for shown in removed if shown.iteration >= iteration]
        in_window = not all(shown.must_renew for shown in young)
        self.stale.add([shown.as_removed() for shown in young], iteration, in_window)

    def _line_up(self) -> None:
        """Line up rows, models and the poses last shown. New models were created where they belong."""
        old_models = self._models
        old_placements = self._placements
        self._rows = self._scene.rows_of(self._shown)
        self._models = np.array([shown.model for shown in self._shown.values()], dtype=int)
        self._placements = self._placements_of(self._rows)
        _, new, old = np.intersect1d(self._models, old_models, assume_unique=True, return_indices=True)
        self._placements[new] = old_placements[old]
