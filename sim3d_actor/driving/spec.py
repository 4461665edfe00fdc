"""What a driving actor has beyond an ordinary actor's properties."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from sim3d_actor.driving import meshes
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Shape
from sim3d_actor.validation.choices import choice
from sim3d_actor.validation.numbers import TINY, number, numbers


@dataclass(frozen=True, eq=False)
class ActorSpec:
    length: float = 4.7
    width: float = 1.8
    height: float = 1.4
    mesh: Any = "cuboid"
    entry_time: Any = 0.0
    exit_time: Any = np.inf
    rcs_pattern: Any = 10.0
    rcs_azimuth_angles: Any = (-180.0, 180.0)
    rcs_elevation_angles: Any = (-90.0, 90.0)

    def __post_init__(self) -> None:
        values = vars(self)
        for name in ("length", "width", "height"):
            values[name] = number(name, values[name], 1e-3)
        values["mesh"] = _mesh(self.mesh)
        values["entry_time"], values["exit_time"] = _visits(self.entry_time, self.exit_time)
        for name, reach in (("rcs_azimuth_angles", 180), ("rcs_elevation_angles", 90)):
            values[name] = _ascending(name, numbers(name, values[name], -reach, reach))
        pattern = numbers("rcs_pattern", self.rcs_pattern)
        shape = len(self.rcs_elevation_angles), len(self.rcs_azimuth_angles)
        if pattern.size != 1 and np.atleast_2d(pattern).shape != shape:
            raise Sim3dError(
                f"rcs_pattern has shape {pattern.shape}, but needs a row for each of the {shape[0]} "
                f"rcs_elevation_angles and a column for each of the {shape[1]} rcs_azimuth_angles"
            )
        values["rcs_pattern"] = pattern

    def changed(self, values: Mapping[str, Any]) -> Self:
        return replace(self, **values) if values else self

    def check_stop_time(self, stop_time: float) -> None:
        for name in ("entry_time", "exit_time"):
            if stop_time <= (
                last := np.max(vars(self)[name], where=np.isfinite(vars(self)[name]), initial=0)
            ):
                raise Sim3dError(f"{name} {last:g} must be before the scenario's stop_time of {stop_time:g}")

    @property
    def center(self) -> float:
        """How far the middle of the body lies ahead of the origin."""
        return 0.0

    @property
    def shape(self) -> Shape:
        return meshes.fitted(self.mesh, (self.length, self.width, self.height), self.center)

    @property
    def rcs_table(self) -> np.ndarray:
        return np.broadcast_to(
            self.rcs_pattern, (len(self.rcs_elevation_angles), len(self.rcs_azimuth_angles))
        )


@dataclass(frozen=True, eq=False)
class VehicleSpec(ActorSpec):
    mesh: Any = "car"
    wheelbase: float = 2.8
    rear_overhang: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(
            wheelbase=number("wheelbase", self.wheelbase, 1e-3),
            rear_overhang=number("rear_overhang", self.rear_overhang),
        )

    def changed(self, values: Mapping[str, Any]) -> Self:
        """The front overhang takes up any change. If it is given itself, something that is not given does."""
        values = dict(values)
        if "front_overhang" in values:
            front = number("front_overhang", values.pop("front_overhang"))
            parts = ("wheelbase", "length", "rear_overhang")
            wheelbase, length, rear = (number(name, values.get(name, vars(self)[name])) for name in parts)
            spare = length - front - wheelbase - rear
            solved = dict(zip(parts, (wheelbase + spare, length - spare, rear + spare), strict=True))
            if free := [name for name in parts if name not in values]:
                values[free[0]] = round(solved[free[0]], 12)
            elif abs(spare) > TINY:
                raise Sim3dError(
                    f"length must be the wheelbase plus both overhangs, {length - spare:g}, not {length:g}"
                )
        return super().changed(values)

    @property
    def front_overhang(self) -> float:
        return round(self.length - self.wheelbase - self.rear_overhang, 12)

    @property
    def center(self) -> float:
        return self.length / 2 - self.rear_overhang

    @property
    def wheel_radius(self) -> float:
        return min(0.25 * self.height, 0.14 * self.length, 0.55)

    @property
    def wheel_width(self) -> float:
        return 0.13 * self.width

    @property
    def wheel_centers(self) -> np.ndarray:
        """Front left, front right, rear left, rear right. A body too short for its wheelbase keeps them."""
        front = (
            self.wheelbase
            if self.front_overhang >= 0
            else max(self.length - 2 * self.rear_overhang, self.length / 2)
        )
        side = (self.width - self.wheel_width) / 2
        return np.array([(x, y, self.wheel_radius) for x in (front, 0) for y in (side, -side)])


def _mesh(value: Any) -> Mesh | str:
    if isinstance(value, str):
        return choice("mesh", value, meshes.BUILT_IN)
    if isinstance(value, Mapping) and value.keys() == {"vertices", "faces"}:
        return Mesh(**value)
    if isinstance(value, tuple | list) and len(value) == 2:
        return Mesh(*value)
    if not isinstance(value, Mesh):
        raise Sim3dError(
            f"mesh must be a Mesh, its vertices and faces, or one of {', '.join(meshes.BUILT_IN)}"
        )
    return value


def _ascending(name: str, values: np.ndarray) -> np.ndarray:
    values = values.ravel()
    if not len(values) or not (values[1:] > values[:-1]).all():
        raise Sim3dError(f"{name} must be one or more numbers in ascending order")
    return values


def _visits(entry_time: Any, exit_time: Any) -> tuple[Any, Any]:
    entries = _ascending("entry_time", numbers("entry_time", entry_time, 0))
    exits = _ascending("exit_time", numbers("exit_time", exit_time, 0, np.inf))
    if len(entries) != len(exits):
        raise Sim3dError(
            f"entry_time and exit_time must have the same length, not {len(entries)} and {len(exits)}; "
            "give both at once"
        )
    if (early := exits <= entries).any():
        raise Sim3dError(f"exit_time {exits[early][0]:g} must be after its entry_time {entries[early][0]:g}")
    if (early := entries[1:] < exits[:-1]).any():
        raise Sim3dError(
            f"entry_time {entries[1:][early][0]:g} comes before the exit_time of the visit before it"
        )
    return (entries, exits) if len(entries) > 1 else (entries.item(), exits.item())
