"""The kinds of property. Each says how a value is checked, stored, read back and described."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntFlag
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.spatial.coordinates import Quantity
from sim3d_actor.validation.choices import choice_index
from sim3d_actor.validation.flags import flags
from sim3d_actor.validation.numbers import check_numbers
from sim3d_actor.validation.refusals import refusal

if TYPE_CHECKING:
    from sim3d_actor.scene.actor import Actor
    from sim3d_actor.scene.properties import Properties
    from sim3d_actor.scene.scene import Scene

T = TypeVar("T")


class Change(IntFlag):
    """What a change to a property makes out of date outside the scene."""

    NONE = 0
    VISUAL = 1  # Gazebo gets a new visual, and RViz a new marker
    BODY = 2  # the physics engine gets a new body or collider
    SURFACE = 4  # contacts and events see the new value; nothing is rebuilt
    FRAME = 8  # the TF tree and the list of names change
    ALL = 15


class Property(Generic[T]):
    """One attribute of an actor, and the same attribute of a group, one value per member."""

    dtype: Any = object  # of the scene's column; None if the value is derived
    allowed = ""
    writable = True

    def __init__(self, default: Any, doc: str, *, unit: str = "", change: Change = Change.NONE) -> None:
        self.default, self.__doc__, self.unit, self.change = default, doc, unit, change

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, handle: None, owner: type) -> Self: ...
    @overload
    def __get__(self, handle: Actor, owner: type) -> T: ...
    @overload
    def __get__(self, handle: Properties, owner: type) -> Any: ...
    def __get__(self, handle: Properties | None, owner: type) -> Any:
        return self if handle is None else handle._get(self)

    def __set__(self, handle: Properties, value: Any) -> None:
        handle._assign(self, value)

    @property
    def stored_default(self) -> Any:
        return self.default

    def parse(self, value: Any, count: int) -> Any:
        """Return `value` as `write` takes it for `count` actors, or raise."""
        return value

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return scene.table[self.name][rows]

    def write(self, scene: Scene, rows: np.ndarray, value: Any) -> None:
        column = scene.table[self.name]
        if self.change and scene.watchers:  # setting the same value at every step rebuilds nothing
            differs = (column[rows] != value).reshape(len(rows), -1).any(axis=1)
            scene.touch(rows[differs], self.change)
        column[rows] = value

    def refusal(self, value: Any) -> Sim3dError:
        return Sim3dError(refusal("", self.allowed, value))


class Number(Property[T]):
    dtype: Any = float
    shape: tuple[int, ...] = ()
    noun = "a number"

    def __init__(
        self, default: Any, doc: str, within: tuple[float, float] | None = None, **options: Any
    ) -> None:
        super().__init__(default, doc, **options)
        self.low, self.high = within or (-limits.MAGNITUDE, limits.MAGNITUDE)
        self.allowed = f"{self.noun} in [{self.low:g}, {self.high:g}]"

    def parse(self, value: Any, count: int) -> np.ndarray:
        array = check_numbers("", value, self.shape, self.low, self.high, count=count, expected=self.allowed)
        return array.astype(float, copy=False)


class Integer(Number[int]):
    dtype = int
    noun = "a whole number"

    def parse(self, value: Any, count: int) -> np.ndarray:
        array = check_numbers("", value, self.shape, self.low, self.high, count=count, whole=True)
        return array.astype(int)


class Flag(Property[bool]):
    dtype = bool
    allowed = "true or false"

    def parse(self, value: Any, count: int) -> np.ndarray:
        return flags("", value, count)


class Vector(Number[np.ndarray]):
    """Three numbers, stored in ROS axes and shown in the actor's own coordinate system."""

    dtype = (float, 3)
    shape = (3,)
    noun = "3 numbers"

    def __init__(self, default: Any, doc: str, quantity: Quantity, **options: Any) -> None:
        super().__init__(default, doc, **options)
        self.quantity = quantity

    def read(self, scene: Scene, rows: np.ndarray, system: int | None = None) -> np.ndarray:
        return self.quantity.from_ros(self.read_ros(scene, rows), scene.systems(rows, system))

    def write(self, scene: Scene, rows: np.ndarray, value: Any, system: int | None = None) -> None:
        self.write_ros(scene, rows, self.quantity.to_ros(value, scene.systems(rows, system)))

    def read_ros(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return super().read(scene, rows)

    def write_ros(self, scene: Scene, rows: np.ndarray, value: np.ndarray) -> None:
        super().write(scene, rows, value)


class Choice(Property[str]):
    dtype = np.uint8

    def __init__(self, choices: Sequence[str], doc: str, **options: Any) -> None:
        super().__init__(choices[0], doc, **options)
        self.choices = choices
        self.allowed = f"one of {', '.join(choices)}"

    @property
    def stored_default(self) -> int:
        return 0

    def parse(self, value: Any, count: int) -> Any:
        if isinstance(value, list | tuple | np.ndarray) and len(value) == count:
            return np.array([choice_index("value", item, self.choices) for item in value])
        return choice_index("value", value, self.choices)

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return np.array(self.choices, dtype=object)[super().read(scene, rows)]


class Object(Property[T]):
    """Any Python value. `convert` checks it and returns what is stored."""

    def __init__(
        self, default: Any, doc: str, allowed: str, convert: Callable[[Any], T], **options: Any
    ) -> None:
        super().__init__(default, doc, **options)
        self.allowed, self.convert = allowed, convert

    def parse(self, value: Any, count: int) -> np.ndarray:
        return boxed([self.convert(value)] * count)


class Derived(Property[T]):
    """A read-only value that is worked out from the rest."""

    dtype = None
    writable = False

    def __init__(self, compute: Callable[[Scene, np.ndarray], np.ndarray], doc: str, **options: Any) -> None:
        super().__init__(None, doc, **options)
        self.compute = compute

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return self.compute(scene, rows)

    def parse(self, value: Any, count: int) -> Any:
        raise Sim3dError("is read-only")


def boxed(items: Sequence[Any]) -> np.ndarray:
    """Return a flat array of objects, even if the items are sequences themselves."""
    return np.fromiter(items, dtype=object, count=len(items))
