"""The kinds of property. Each says how a value is checked, stored, read back, and written in a file."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar, overload

import numpy as np

from sim3d_actor import limits
from sim3d_actor.actors.file_assets import AssetReader, AssetWriter
from sim3d_actor.actors.plain_values import as_plain
from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.formats.section import Section
from sim3d_actor.scene.changes import Change
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.table import VECTOR
from sim3d_actor.spatial.coordinates import Quantity
from sim3d_actor.validation.choices import choice_index
from sim3d_actor.validation.flags import flags
from sim3d_actor.validation.numbers import check_numbers

T = TypeVar("T")
ROS = 0  # the index of that coordinate system

_declarations = itertools.count()
_axes_bits = (1 << place for place in itertools.count())


class Holder(Protocol):
    """An actor or a group: what a property is an attribute of."""

    def get(self, name: str) -> Any:
        """Return a property."""

    def set(self, **values: Any) -> None:
        """Change properties."""


class SingleHolder(Holder, Protocol):
    """One actor."""

    entity: Entity


class Joint(Protocol):
    """Properties that depend on each other or on others, and so are turned into other writes together."""

    def __call__(self, scene: Scene, rows: np.ndarray, values: Mapping[str, Any]) -> dict[Any, object]:
        """Take parsed values by name. Return what to write in their place, by property or by name."""


class Property(Generic[T]):
    """One attribute of an actor, and the same attribute of a group, with one value per member.

    Wherever a method takes a `count`, that is the size of a group, or None for one actor.
    """

    dtype: Any = object  # of its column in the table; None if it has none
    allowed = ""  # what it takes, in words
    is_writable = True
    is_state = True  # it helps to define an actor, and so is copied
    is_data = True  # a file can hold it
    joint: Joint | None = None
    axes_bit = 0  # its bit in `Table.in_own_axes`, if it depends on the coordinate system

    def __init__(
        self, default: object, doc: str, *, unit: str = "", change: Change = Change.NONE, name: str = ""
    ) -> None:
        """`change` is what a new value makes out of date. `name` is the attribute's unless given."""
        self.default = default
        self.__doc__ = doc
        self.unit = unit
        self.change = change
        self.name = self.column = name
        self.order = next(_declarations)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name
        self.column = self.column or name

    @overload
    def __get__(self, holder: None, owner: type) -> Self: ...
    @overload
    def __get__(self, holder: SingleHolder, owner: type) -> T: ...
    @overload
    def __get__(self, holder: object, owner: type) -> np.ndarray: ...
    def __get__(self, holder: Any, owner: type) -> Any:
        return self if holder is None else holder.get(self.name)

    def __set__(self, holder: Any, value: object) -> None:
        holder.set(**{self.name: value})

    @property
    def stored_default(self) -> object:
        """The default as its column holds it."""
        return self.default

    def parse(self, value: object, count: int | None) -> Any:
        """Return `value` as `write` takes it, or raise. It changes nothing."""
        return value

    def goes_first(self, parsed: Any) -> bool:
        """Tell whether this value lifts a rule that could refuse other values in the same write."""
        return False

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return one value for each row."""
        return scene.table.column(self.column)[rows]

    def write(self, scene: Scene, rows: np.ndarray, parsed: Any) -> None:
        """Store a value, or raise before anything has changed."""
        column = scene.table.column(self.column)
        if self.change and scene.watchers:  # setting the same value at every step rebuilds nothing
            differs = (column[rows] != parsed).reshape(len(rows), -1).any(axis=1)
            scene.mark_changed(rows[differs], self.change)
        column[rows] = parsed

    def read_one(self, entity: Entity) -> Any:
        """Return one actor's value."""
        values = self.read(entity.home, entity.rows)
        return values[0] if values.ndim > 1 else values.item(0)

    def for_copy(self, entity: Entity) -> object:
        """Return the value that makes another actor like this one."""
        return self.read_one(entity)

    def to_file(self, entity: Entity, assets: AssetWriter) -> object:
        """Return one actor's value in the form that JSON, YAML and MAT files can hold."""
        return as_plain(self.read_one(entity))

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Return the value for `entity` that a file's entry has under this property's name."""
        return entry[self.name]


class Number(Property[T]):
    """A float within limits."""

    dtype: Any = float
    shape: tuple[int, ...] = ()
    noun = "a number"
    is_whole = False

    def __init__(
        self, default: object, doc: str, within: tuple[float, float] | None = None, **options: Any
    ) -> None:
        super().__init__(default, doc, **options)
        self.low, self.high = within or (-limits.MAGNITUDE, limits.MAGNITUDE)
        self.allowed = f"{self.noun} in [{self.low:g}, {self.high:g}]"

    def parse(self, value: object, count: int | None) -> Any:
        """Return one value for all rows, or one for each."""
        array = check_numbers(
            self.name,
            value,
            self.shape,
            self.low,
            self.high,
            count=1 if count is None else count,
            whole=self.is_whole,
            expected=self.allowed,
        )
        return array.astype(int if self.is_whole else float, copy=False)


class Integer(Number[int]):
    """A whole number within limits."""

    dtype = int
    noun = "a whole number"
    is_whole = True


class Flag(Property[bool]):
    """True or false."""

    dtype = bool
    allowed = "true or false"

    def parse(self, value: object, count: int | None) -> np.ndarray:
        """Also take 0 and 1, and words such as "on"."""
        return flags(self.name, value, 1 if count is None else count, words=True)


class InSystem(NamedTuple):
    """Vectors in a stated coordinate system, instead of each actor's own."""

    values: Any
    system: int


class Vector(Number[np.ndarray]):
    """Three numbers, stored in ROS axes and shown in the actor's own coordinate system."""

    dtype = VECTOR
    shape = (3,)
    noun = "3 numbers"

    def __init__(self, default: object, doc: str, quantity: Quantity, **options: Any) -> None:
        super().__init__(default, doc, **options)
        self.quantity = quantity
        self.axes_bit = next_axes_bit()

    def parse(self, value: object, count: int | None) -> np.ndarray | InSystem:
        """Take numbers in the actors' own systems, or an `InSystem`."""
        if type(value) is InSystem:
            return InSystem(super().parse(value.values, count), value.system)
        return super().parse(value, count)

    def read(self, scene: Scene, rows: np.ndarray, system: int | None = None) -> np.ndarray:
        """Return the vectors in one `system`, or else in each actor's own."""
        systems = scene.systems_of(rows) if system is None else system
        return self.quantity.from_ros(self.read_ros(scene, rows), systems)

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray | InSystem) -> None:
        """Convert to ROS axes, and store."""
        if isinstance(parsed, InSystem):
            self.write_ros(scene, rows, self.quantity.to_ros(parsed.values, parsed.system))
        else:
            self.write_ros(scene, rows, self.quantity.to_ros(parsed, scene.systems_of(rows)))
        if not scene.is_in_gazebo:
            note_axes(scene, rows, self.axes_bit, are_own=not isinstance(parsed, InSystem))

    def read_ros(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return the vectors in ROS axes."""
        return super().read(scene, rows)

    def write_ros(self, scene: Scene, rows: np.ndarray, vectors: np.ndarray) -> None:
        """Store vectors that are in ROS axes."""
        super().write(scene, rows, vectors)

    def for_copy(self, entity: Entity) -> InSystem:
        """Return it in ROS axes, which loses no digit."""
        return InSystem(self.read_ros(entity.home, entity.rows)[0], ROS)


class Choice(Property[str]):
    """One of a few words, stored as its place among them. The first is the default."""

    dtype: Any = np.uint8

    def __init__(self, choices: Sequence[str], doc: str, **options: Any) -> None:
        super().__init__(choices[0], doc, **options)
        self.choices = choices
        self.allowed = f"one of {', '.join(choices)}"

    @property
    def stored_default(self) -> int:
        """The place of the first choice."""
        return 0

    def parse(self, value: object, count: int | None) -> np.ndarray:
        """Return the place of each member's word."""
        return np.array(each(value, count, lambda word: choice_index(self.name, word, self.choices)), int)

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return the words."""
        return np.array(self.choices, dtype=object)[super().read(scene, rows).astype(int)]


class Object(Property[T]):
    """Any Python value. A group takes a list with one for each member, or one value for all."""

    def convert(self, value: object) -> Any:
        """Return what is stored for one value, or raise."""
        return value

    def parse(self, value: object, count: int | None) -> np.ndarray:
        """Return an object for each row."""
        return boxed(each(value, count, self.convert))


class Derived(Property[T]):
    """A read-only value that is worked out from the rest."""

    dtype = None
    is_writable = False
    is_state = False

    def __init__(self, compute: Callable[[Scene, np.ndarray], np.ndarray], doc: str, **options: Any) -> None:
        super().__init__(None, doc, **options)
        self._compute = compute

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Work it out for each row."""
        return self._compute(scene, rows)

    def parse(self, value: object, count: int | None) -> None:
        """Refuse."""
        raise Sim3dError(f"{self.name} is read-only")


def each(value: object, count: int | None, convert: Callable[[Any], T]) -> list[T]:
    """Return a converted value for each member, given a sequence of that many or one for all."""
    if not is_per_member(value, count):
        return [convert(value)] * (1 if count is None else count)
    converted = []
    for index, item in enumerate(value):  # type: ignore[arg-type, var-annotated]
        try:
            converted.append(convert(item))
        except Sim3dError as error:
            raise RowError(index, str(error)) from None
    return converted


def is_per_member(value: object, count: int | None) -> bool:
    """Tell whether a value that is written to a group has an item for each member."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0 and len(value) == count
    return isinstance(value, list | tuple) and len(value) == count


def boxed(items: Sequence[object]) -> np.ndarray:
    """Return a flat array of objects, even if the items are sequences themselves."""
    return np.fromiter(items, dtype=object, count=len(items))


def next_axes_bit() -> int:
    """Return a bit of `Table.in_own_axes` that no property has yet."""
    return next(_axes_bits)


def note_axes(scene: Scene, rows: np.ndarray, bit: int, are_own: bool) -> None:
    """Remember whether values were given in the actors' own axes, which a world may yet decide."""
    bits = scene.table.in_own_axes
    index = rows.item() if len(rows) == 1 else rows  # which is several times as fast
    bits[index] = bits[index] | bit if are_own else bits[index] & ~bit
