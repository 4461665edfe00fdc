"""The kinds of property that driving actors add. Each writes ordinary ones, or the design."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from sim3d_actor import limits
from sim3d_actor.actors.appearance_properties import Color
from sim3d_actor.actors.file_assets import AssetReader, AssetWriter
from sim3d_actor.actors.properties import PROPERTIES, Properties
from sim3d_actor.actors.property_types import (
    InSystem,
    Integer,
    Number,
    Object,
    Property,
    boxed,
    each,
)
from sim3d_actor.driving import bodies
from sim3d_actor.driving.design import Design
from sim3d_actor.errors import RowError, Sim3dError
from sim3d_actor.formats.mesh_arrays import mesh_arrays
from sim3d_actor.formats.section import Section
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.scene import trips
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene
from sim3d_actor.scene.velocities import world_velocities
from sim3d_actor.spatial.angles import wrapped_degrees
from sim3d_actor.spatial.coordinates import system_index
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import check_numbers, numbers

T = TypeVar("T")
ISO8855 = system_index("ISO8855")
_ANGLES = ("roll", "pitch", "yaw")


class _Alias(Property[T]):
    """Another name for an ordinary property."""

    dtype: Any = None
    is_state = False
    target: str

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        return PROPERTIES[self.target].read(scene, rows)

    def joint(self, scene: Scene, rows: np.ndarray, values: Mapping[str, Any]) -> dict[Any, object]:
        return {self.target: values[self.name]}


class ClassId(_Alias[int], Integer):
    """The segmentation label."""

    dtype: Any = None
    target = "label"

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return None for what is no driving actor, such as a wheel, which only shares its car's label."""
        labels = super().read(scene, rows)
        is_driving = (scene.table.kind[rows] & Kind.DRIVING) != 0
        return labels if is_driving.all() else np.where(is_driving, labels.astype(object), np.array(None))


class PlotColor(_Alias[np.ndarray], Color):
    """The colour."""

    target = "color"


class Position(_Alias[np.ndarray], Number[np.ndarray]):
    """The translation, always in ISO 8855 axes."""

    shape = (3,)
    noun = "3 numbers"
    target = "translation"

    def parse(self, value: Any, count: int | None) -> InSystem:
        """Take a row or a column too, as MATLAB does."""
        if count is None:
            value = check_numbers(self.name, value)
            value = value.ravel() if value.size == 3 else value
        return InSystem(super().parse(value, count), ISO8855)

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return metres."""
        return Properties.translation.read(scene, rows, ISO8855)


class TrueVelocity(Position):
    """It writes the actor's own velocity, and reads how fast it really moves."""

    target = "linear_velocity"

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return m/s."""
        return world_velocities(scene, rows).linear


class Angle(Number[float]):
    """One of roll, pitch and yaw, always in degrees."""

    dtype = None
    is_state = False

    def __init__(self, doc: str) -> None:
        super().__init__(0.0, doc, unit="°")
        self.joint = _as_rotation

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return degrees in [-180, 180]."""
        return _degrees(scene, rows)[:, _ANGLES.index(self.name)]


class _DesignProperty(Object[Design]):
    """The design as a whole. Writing it also gives the actor its body and its visits."""

    def goes_first(self, parsed: np.ndarray) -> bool:
        return True  # so that a shape which is given outright wins

    def write(self, scene: Scene, rows: np.ndarray, parsed: np.ndarray) -> None:
        for row, design in zip(rows.tolist(), parsed, strict=True):
            old = scene.table.design[row]
            scene.table.design[row] = design
            if old is None or design.shape is not old.shape:
                Properties.shape.write(scene, np.array([row]), Properties.shape.parse(design.shape, None))
            trips.set_visits(scene, row, design.visits)
        scene.schedule_changed()


DESIGN = _DesignProperty(None, "The measures of a driving actor.", name="design")


class DesignValue(Object[T]):
    """One value of the design."""

    dtype = None

    def __init__(self, doc: str, unit: str = "", *, is_state: bool = True) -> None:
        super().__init__(None, doc, unit=unit)
        self.joint = _as_design
        self.is_state = is_state

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return None for an actor that has no such value."""
        designs = scene.table.design[rows]
        has_it = [isinstance(design, Design) and hasattr(design, self.name) for design in designs]
        return boxed(
            [self.shown(design) if has else None for design, has in zip(designs, has_it, strict=True)]
        )

    def shown(self, design: Design) -> object:
        """Return the value as users read it."""
        return getattr(design, self.name)

    def for_copy(self, entity: Entity) -> object:
        """Return the value as it is stored."""
        return getattr(entity.home.table.design[entity.row], self.name)


class Measure(DesignValue[float]):
    """A length in metres."""

    def __init__(self, doc: str, low: float = -limits.MAGNITUDE, *, is_state: bool = True) -> None:
        super().__init__(doc, "m", is_state=is_state)
        self._low = low

    def convert(self, value: object) -> float:
        """Take one number."""
        return float(check_numbers(self.name, value, (), self._low, count=1).item())

    def read(self, scene: Scene, rows: np.ndarray) -> np.ndarray:
        """Return floats, unless an actor has no such measure."""
        values = super().read(scene, rows)
        return values if None in values.tolist() else values.astype(float)


class Times(DesignValue[float | np.ndarray]):
    """One time in seconds, or several in ascending order. `latest` may be infinite."""

    def __init__(self, doc: str, latest: float) -> None:
        super().__init__(doc, "s")
        self._latest = latest

    def convert(self, value: object) -> np.ndarray:
        """Return a flat array."""
        return _ascending(self.name, numbers(self.name, value, 0, self._latest))

    def shown(self, design: Design) -> object:
        """Return a bare number if there is only one."""
        times = getattr(design, self.name)
        return times if len(times) > 1 else times.item()

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Take no value, or the word inf, for never."""
        return never_as_infinity(entry[self.name])


class RadarValues(DesignValue[np.ndarray]):
    """The radar pattern or, given a `reach` in degrees, the angles of its rows or columns."""

    def __init__(self, doc: str, reach: float | None = None) -> None:
        super().__init__(doc, "°" if reach else "dBsm")
        self._reach = reach

    def parse(self, value: object, count: int | None) -> np.ndarray:
        """A list is one actor's whole value, so only what a group has given back counts as one for each."""
        if isinstance(value, np.ndarray) and value.dtype == object:
            return boxed(each(value, count, self.convert))
        return boxed([self.convert(value)] * (count or 1))

    def convert(self, value: object) -> np.ndarray:
        """Return an array."""
        if self._reach is None:
            return numbers(self.name, value)
        return _ascending(self.name, numbers(self.name, value, -self._reach, self._reach))

    def shown(self, design: Design) -> object:
        """Return the pattern as a whole table."""
        return design.rcs_table if self._reach is None else getattr(design, self.name)

    def to_file(self, entity: Entity, assets: AssetWriter) -> object:
        """Return a pattern of one number as that number, so that other angles still fit it."""
        stored: Any = self.for_copy(entity)
        return stored.item() if self._reach is None and stored.size == 1 else stored.tolist()


class BodyMesh(DesignValue[Mesh]):
    """The mesh that is stretched to the actor's size."""

    def parse(self, value: object, count: int | None) -> np.ndarray:
        """A pair of arrays is one mesh, also for a group of two."""
        is_pair = isinstance(value, tuple | list) and not any(isinstance(item, str | Mesh) for item in value)
        return boxed([self.convert(value)] * (count or 1)) if is_pair else super().parse(value, count)

    def convert(self, value: object) -> Mesh | str:
        """Take the name of a built-in body, a mesh, or vertices and faces."""
        if isinstance(value, str):
            return choice("mesh", value, bodies.BUILT_IN)
        if isinstance(value, Mapping) and value.keys() == {"vertices", "faces"}:
            return Mesh(**value)
        if isinstance(value, tuple | list) and len(value) == 2:
            return Mesh(*value)
        if isinstance(value, Shape | Mesh):
            return value.mesh if isinstance(value, Shape) else value
        raise Sim3dError(
            f"mesh must be a Mesh, its vertices and faces, or one of {', '.join(bodies.BUILT_IN)}"
        )

    def shown(self, design: Design) -> object:
        """Return it at its size."""
        return design.shape.mesh

    def to_file(self, entity: Entity, assets: AssetWriter) -> object:
        """Return the name of a built-in body, or what stands for a mesh."""
        mesh = self.for_copy(entity)
        return assets.mesh(mesh) if isinstance(mesh, Mesh) else mesh

    def from_file(self, entry: Section, entity: Entity, assets: AssetReader) -> object:
        """Read the mesh that a mapping holds or refers to."""
        if not isinstance(entry[self.name], Mapping):
            return entry[self.name]
        stored = self.for_copy(entity)
        found = assets.mesh(
            entry.section(self.name), Shape.from_mesh(stored) if isinstance(stored, Mesh) else None
        )
        if isinstance(found, Shape):
            return found
        found.pop("type", None)
        return Mesh(**mesh_arrays(found))


def never_as_infinity(value: object) -> object:
    """Return a file's time, or list of times, with infinity for each that is empty or the word inf."""
    if isinstance(value, list):
        return [never_as_infinity(item) for item in value]
    is_never = value is None or (isinstance(value, str) and value.lower() == "inf")
    return np.inf if is_never else value


def _degrees(scene: Scene, rows: np.ndarray) -> np.ndarray:
    return wrapped_degrees(Properties.rotation.read(scene, rows, ISO8855).round(12) + 0.0)


def _as_rotation(scene: Scene, rows: np.ndarray, values: Mapping[str, Any]) -> dict[Any, object]:
    """Angles that are not given stay."""
    degrees = _degrees(scene, rows)
    for name, angle in values.items():
        degrees[:, _ANGLES.index(name)] = angle
    return {Properties.rotation: InSystem(wrapped_degrees(degrees), ISO8855)}


def _as_design(scene: Scene, rows: np.ndarray, values: Mapping[str, Any]) -> dict[Any, object]:
    designs = []
    for index, row in enumerate(rows.tolist()):
        try:
            design = scene.table.design[row].changed({name: items[index] for name, items in values.items()})
            if scene.table.clock_stop[row] < np.inf:
                design.check_stop_time(scene.table.clock_stop[row])
        except Sim3dError as error:
            raise RowError(index, str(error)).about(error.subject) from None
        designs.append(design)
    return {DESIGN: designs}


def _ascending(name: str, values: np.ndarray) -> np.ndarray:
    values = values.ravel()
    if not len(values) or not (values[1:] > values[:-1]).all():
        raise Sim3dError(f"{name} must be one or more numbers in ascending order")
    return values
