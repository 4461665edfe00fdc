"""Vehicles: a body with four wheels that roll and steer."""

import numpy as np

from sim3d_actor.actors import adding, creation
from sim3d_actor.actors.actor import Actor
from sim3d_actor.actors.kind_rules import handle_of, handles
from sim3d_actor.actors.property_types import ROS, InSystem
from sim3d_actor.actors.writing import write
from sim3d_actor.driving import bodies
from sim3d_actor.driving.actor import DrivingActor, give_design
from sim3d_actor.driving.design import SHORTEST, VehicleDesign
from sim3d_actor.driving.property_types import Measure
from sim3d_actor.scene import tree
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Entity, Scene

_CORNERS = ("front_left", "front_right", "rear_left", "rear_right")
_USUAL_DESIGN = VehicleDesign()
_WHEEL = {"coordinate_system": "ISO8855", "collisions": False, "vertex_blend": 1}


def _wheels_of(scene: Scene, row: int) -> np.ndarray:
    return tree.children(scene, row, Kind.WHEEL)


def _assemble(vehicle: Entity) -> None:
    scene = vehicle.home
    give_design(vehicle, _USUAL_DESIGN)
    for corner in _CORNERS:
        adding.add(scene, creation.create(Kind.WHEEL, f"{vehicle.name[:180]}_{corner}"), vehicle)
    values = {**_WHEEL, **_fitted(_USUAL_DESIGN, np.arange(len(_CORNERS)))}
    write(scene, _wheels_of(scene, vehicle.row)[-len(_CORNERS) :], values, is_group=True, is_new=True)


def _fitted(design: VehicleDesign, corners: np.ndarray) -> dict[str, object]:
    shape = bodies.wheel(design.wheel_radius, design.wheel_width)
    return {"shape": shape, "translation": InSystem(design.wheel_centers[corners], ROS)}


def _refit_wheels(scene: Scene, vehicles: np.ndarray) -> None:
    for row in vehicles.tolist():
        wheels = _wheels_of(scene, row)
        ahead, left, _ = scene.table.position[wheels].T
        corners = 2 * (ahead <= 0) + (left < 0)
        write(scene, wheels, _fitted(scene.table.design[row], corners), is_group=True)
    _match_wheels(scene, vehicles)


def _match_wheels(scene: Scene, vehicles: np.ndarray) -> None:
    """Wheels have their vehicle's label, and hide with it. A mesh of the user's has wheels of its own."""
    table = scene.table
    for row in vehicles.tolist():
        is_hidden = bool(table.hidden[row] or table.design[row].mesh != "car")
        write(scene, _wheels_of(scene, row), {"hidden": is_hidden, "label": table.label[row]}, is_group=True)


@handles(Kind.WHEEL, file_type="wheel")
class Wheel(Actor):
    """One wheel of a vehicle. Its pitch is its spin, and its yaw its steering."""

    __slots__ = ()

    roll = DrivingActor.roll
    pitch = DrivingActor.pitch
    yaw = DrivingActor.yaw


@handles(
    Kind.VEHICLE,
    file_type="vehicle",
    prepare=_assemble,
    after_write={"design": _refit_wheels, "hidden": _match_wheels, "label": _match_wheels},
)
class Vehicle(DrivingActor):
    """Made by `DrivingScenario.vehicle`. Its origin is the ground under the middle of its rear axle."""

    __slots__ = ()

    wheelbase = Measure("From axle to axle.", SHORTEST)
    front_overhang = Measure("From the front axle to the front.", is_state=False)
    rear_overhang = Measure("From the rear axle to the rear.")

    @property
    def wheels(self) -> tuple[Wheel, ...]:
        """Front left, front right, rear left and rear right."""
        scene = self.entity.home
        return tuple(map(handle_of, scene.at(_wheels_of(scene, self.entity.row))))
