"""Going back to an earlier state of a scene: for a reset, or to undo a change that has failed half way."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from sim3d_actor.scene import tree
from sim3d_actor.scene.behaviour import add_behaviour, remove_behaviour
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.scene import Scene


class Checkpoint:
    """A scene as it was. Objects in the table, such as user data, are shared with the scene."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._records = scene.table.records.copy()
        self._entities = scene.entities.copy()
        self._last_suffixes = scene.last_suffixes.copy()
        self._last_numbers = scene.last_numbers.copy()
        self._behaviours = scene.behaviours.copy()

    def restore(self, keep_size: bool = True) -> None:
        """Return to it. Handles of actors that were removed since then work again.

        With `keep_size`, rows that were added since stay as vacant ones, for watchers that know them.
        """
        scene = self._scene
        self._restore_behaviours()
        for entity in filter(None, self._entities):
            if entity.scene is not None and entity.scene is not scene:
                tree.remove(entity.scene, [entity])
        scene.mark_changed(np.arange(len(scene.table)), Change.ALL)
        size = max(len(self._records), len(scene.table) if keep_size else 0)
        scene.reseat(self._records, self._entities, size)
        scene.last_suffixes = self._last_suffixes.copy()
        scene.last_numbers = self._last_numbers.copy()
        scene.mark_changed(np.arange(size), Change.ALL)

    def _restore_behaviours(self) -> None:
        scene = self._scene
        for behaviour in [each for each in scene.behaviours if each not in self._behaviours]:
            remove_behaviour(scene, behaviour)
        for behaviour in self._behaviours:
            add_behaviour(scene, behaviour)
        scene.behaviours = self._behaviours.copy()


class Start(Checkpoint):
    """What a reset returns to: the scene as it is now, as that of time 0, with user data of its own."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        records = self._records
        records["clock_zero"] -= scene.time
        records["has_stepped"] = False
        _unshare(records["user_data"])
        self._behaviours = {behaviour: added - scene.time for behaviour, added in self._behaviours.items()}

    def restore(self, keep_size: bool = True) -> None:
        """Return to it, and to time 0."""
        self._scene.time = 0.0
        super().restore(keep_size)
        _unshare(self._scene.table.user_data)
        self._scene.events.clear()


@contextmanager
def transaction(scene: Scene) -> Iterator[None]:
    """Undo all changes in the block if it raises. Watchers then hear of none of them."""
    checkpoint = Checkpoint(scene)
    known = [(gathered, gathered.copy()) for _, gathered in scene.watchers]
    try:
        yield
    except BaseException:
        checkpoint.restore(keep_size=False)
        for gathered, before in known:
            gathered &= before
        raise


@contextmanager
def transaction_on(scene: Scene, rows: np.ndarray) -> Iterator[None]:
    """A transaction that copies only these branches, for a block that changes no name and no parent."""
    rows = tree.branches(scene, rows)
    before = scene.table.records[rows]
    try:
        yield
    except BaseException:
        scene.table.records[rows] = before
        scene.structure_changed()
        raise


SHARE_HANDLES = "share handles"  # in the memo of `copy.deepcopy`, it makes an actor stand for itself


def copy_user_data(value: object, memo: dict[object, object] | None = None) -> object:
    """Return a deep copy. Actors in it stay the same actors, and what cannot be copied is shared."""
    memo = {} if memo is None else memo
    if id(value) in memo:
        return memo[id(value)]
    if type(value) is dict:
        mapping: dict[object, object] = {}
        memo[id(value)] = mapping
        mapping.update((key, copy_user_data(item, memo)) for key, item in value.items())
        return mapping
    if type(value) is list:
        items: list[object] = []
        memo[id(value)] = items
        items.extend(copy_user_data(item, memo) for item in value)
        return items

    try:
        memo[id(value)] = copy.deepcopy(value, {SHARE_HANDLES: True})  # type: ignore[dict-item]
    except Exception:  # a lock, a file or a ROS node, for which objects raise what they like
        memo[id(value)] = value
    return memo[id(value)]


def _unshare(column: np.ndarray) -> None:
    memo: dict[object, object] = {}
    originals = column.tolist()  # which keeps them alive, and so their ids unique
    for row, value in enumerate(originals):
        if value is not None:
            column[row] = copy_user_data(value, memo)
