"""The measures of a driving actor that depend on each other: size, timetable and radar pattern."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from sim3d_actor.driving import bodies
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.validation.arrays import read_only
from sim3d_actor.validation.numbers import TINY, number

SHORTEST = 1e-3  # m


def _array(*numbers: float) -> Callable[[], np.ndarray]:
    return lambda: read_only(np.array(numbers))


@dataclass(frozen=True, eq=False)
class Design:
    """Each value has been checked by its property. How they fit together is checked here."""

    length: float = 4.7
    width: float = 1.8
    height: float = 1.4
    mesh: Mesh | str = "cuboid"
    entry_time: np.ndarray = field(default_factory=_array(0.0))
    exit_time: np.ndarray = field(default_factory=_array(np.inf))
    rcs_pattern: np.ndarray = field(default_factory=_array(10.0))
    rcs_azimuth_angles: np.ndarray = field(default_factory=_array(-180.0, 180.0))
    rcs_elevation_angles: np.ndarray = field(default_factory=_array(-90.0, 90.0))

    def changed(self, values: Mapping[str, Any]) -> Self:
        """Return a design with these values, or raise if they do not fit the rest."""
        design = replace(self, **values)
        if "entry_time" in values or "exit_time" in values:
            design.check_visits()
        design.check_pattern()
        return design

    @property
    def center(self) -> float:
        """How far the middle of the body lies ahead of the origin (m)."""
        return 0.0

    @property
    def shape(self) -> Shape:
        """The mesh, stretched to the size."""
        return bodies.fitted(self.mesh, (self.length, self.width, self.height), self.center)

    @property
    def rcs_table(self) -> np.ndarray:
        """The radar pattern in dBsm, with a row for each elevation and a column for each azimuth."""
        return np.broadcast_to(
            self.rcs_pattern, (len(self.rcs_elevation_angles), len(self.rcs_azimuth_angles))
        )

    @property
    def visits(self) -> np.ndarray | None:
        """Each entry with its exit (N×2), or None if it is there from the start and stays."""
        if self.entry_time[0] == 0 and self.exit_time[0] == np.inf:
            return None
        return np.column_stack([self.entry_time, self.exit_time])

    def check_visits(self) -> None:
        """Raise unless each entry has an exit that comes after it and before the next entry."""
        entries = self.entry_time
        exits = self.exit_time
        if len(entries) != len(exits):
            raise Sim3dError(
                f"entry_time and exit_time must have the same length, not {len(entries)} and {len(exits)}; "
                "give both at once"
            )
        for index in np.flatnonzero(exits <= entries):
            message = f"exit_time {exits[index]:g} must be after its entry_time {entries[index]:g}"
            raise Sim3dError(message).about("exit_time")
        for index in np.flatnonzero(entries[1:] < exits[:-1]):
            message = f"entry_time {entries[index + 1]:g} comes before the exit_time of the visit before it"
            raise Sim3dError(message).about("entry_time")

    def check_stop_time(self, stop_time: float) -> None:
        """Raise if an entry or an exit would never come."""
        for name, times in ("entry_time", self.entry_time), ("exit_time", self.exit_time):
            last = np.max(times, where=np.isfinite(times), initial=0)
            if stop_time <= last:
                message = f"{name} {last:g} must be before the scenario's stop_time of {stop_time:g}"
                raise Sim3dError(message).about(name)

    def check_pattern(self) -> None:
        """Raise unless the radar pattern is one number, or fits its angles."""
        rows = len(self.rcs_elevation_angles)
        columns = len(self.rcs_azimuth_angles)
        if self.rcs_pattern.size != 1 and np.atleast_2d(self.rcs_pattern).shape != (rows, columns):
            raise Sim3dError(
                f"rcs_pattern has shape {self.rcs_pattern.shape}, but needs a row for each of the {rows} "
                f"rcs_elevation_angles and a column for each of the {columns} rcs_azimuth_angles"
            ).about("rcs_pattern")


@dataclass(frozen=True, eq=False)
class VehicleDesign(Design):
    """Its origin is under the rear axle, and its length is the wheelbase plus both overhangs."""

    mesh: Mesh | str = "car"
    wheelbase: float = 2.8
    rear_overhang: float = 1.0

    def changed(self, values: Mapping[str, Any]) -> Self:
        """The front overhang takes up any change. If it is given itself, something that is not given does."""
        values = dict(values)
        if "front_overhang" in values:
            values |= self._making_room(values.pop("front_overhang"), values)
        return super().changed(values)

    @property
    def front_overhang(self) -> float:
        """From the front axle to the front (m)."""
        return round(self.length - self.wheelbase - self.rear_overhang, 12)

    @property
    def center(self) -> float:
        """How far the middle of the body lies ahead of the rear axle (m)."""
        return self.length / 2 - self.rear_overhang

    @property
    def wheel_radius(self) -> float:
        """In metres."""
        return min(0.25 * self.height, 0.14 * self.length, 0.55)

    @property
    def wheel_width(self) -> float:
        """In metres."""
        return 0.13 * self.width

    @property
    def wheel_centers(self) -> np.ndarray:
        """Front left, front right, rear left, rear right. A body too short for its wheelbase keeps them."""
        front = self.wheelbase
        if self.front_overhang < 0:
            front = max(self.length - 2 * self.rear_overhang, self.length / 2)
        side = (self.width - self.wheel_width) / 2
        return np.array([(x, y, self.wheel_radius) for x in (front, 0) for y in (side, -side)])

    def _making_room(self, front_overhang: float, given: Mapping[str, Any]) -> dict[str, float]:
        """Return the first measure that is not given, changed so that all add up."""
        wheelbase = given.get("wheelbase", self.wheelbase)
        length = given.get("length", self.length)
        rear_overhang = given.get("rear_overhang", self.rear_overhang)
        spare = length - front_overhang - wheelbase - rear_overhang
        for name, value in ("wheelbase", wheelbase + spare), ("length", length - spare):
            if name not in given:
                return {name: number(name, round(value, 12), SHORTEST)}
        if "rear_overhang" not in given:
            return {"rear_overhang": round(rear_overhang + spare, 12)}
        if abs(spare) > TINY:
            message = f"length must be the wheelbase plus both overhangs, {length - spare:g}, not {length:g}"
            raise Sim3dError(message).about("length")
        return {}
