"""Rows that move along a trajectory, or come and go, by their own clocks."""

from typing import NamedTuple

import numpy as np

from sim3d_actor.paths import trajectory as channels
from sim3d_actor.paths.polynomial_pieces import MOMENT
from sim3d_actor.paths.trajectory import Trajectory
from sim3d_actor.scene import placement, tree
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations

_NEAR = 0.05  # m; a trajectory that starts further from its actor begins with a teleport


class Trip(NamedTuple):
    """A trajectory that a row has been given."""

    trajectory: Trajectory
    given_at: float  # s on the row's clock


def clock(scene: Scene, row: int) -> float:
    """Return the time on a row's own clock."""
    table = scene.table
    return min(scene.time - table.clock_zero.item(row), table.clock_stop.item(row))


def departure(scene: Scene, row: int) -> float:
    """Return when a row's trip starts on its clock: when it was given, or at the row's first entry."""
    visits = scene.table.visits[row]
    first_entry = 0.0 if visits is None else float(visits[0, 0])
    return max(scene.table.trip[row].given_at, first_entry)


def arrival(scene: Scene, row: int) -> float:
    """Return when a row's trip ends on its clock."""
    return departure(scene, row) + scene.table.trip[row].trajectory.duration


def has_arrived(scene: Scene, row: int) -> bool:
    """Tell whether a row has come to the end of its trip."""
    return clock(scene, row) > arrival(scene, row) + MOMENT


def start_trip(scene: Scene, row: int, trajectory: Trajectory) -> None:
    """Let a row follow a trajectory from now on. If it has stepped before, that shows at the next step."""
    table = scene.table
    rows = np.array([row])
    table.trip[row] = Trip(trajectory, clock(scene, row))
    table.is_following[row] = True
    scene.schedule_changed()
    if table.is_free[row]:
        return
    if not table.has_stepped[row]:
        place_on_path(scene, rows, trajectory.pieces.at(np.zeros(1)), table.parent[row] >= 0)
    elif np.linalg.norm(trajectory.waypoints[0] - table.position[row]) > _NEAR:
        placement.mark_teleported(scene, rows)


def end_trips(scene: Scene, rows: np.ndarray) -> None:
    """Let rows go. Each keeps its velocity, and so goes straight on."""
    if np.count_nonzero(scene.table.is_following[rows]):
        scene.table.trip[rows] = None
        scene.table.is_following[rows] = False
        scene.has_written_velocities = True
        scene.schedule_changed()


def place_on_path(scene: Scene, rows: np.ndarray, values: np.ndarray, have_parents: bool) -> None:
    """Store the channels (channel × row) of trajectories, which are relative to the rows' parents."""
    angles = values[channels.ANGLES]
    angles = angles - 2 * np.pi * np.rint(angles / (2 * np.pi))
    placement.store(scene, rows, values[channels.POSITION].T, angles.T)
    linear = values[channels.VELOCITY].T
    angular = values[channels.ANGULAR_VELOCITY].T
    if have_parents:
        frames = placement.parent_frames(scene, rows)
        linear = rotations.rotate(frames.quaternion, linear * frames.scale)
        angular = rotations.rotate(frames.quaternion, angular)
    placement.scatter(scene.table.linear_velocity, rows, linear)
    placement.scatter(scene.table.angular_velocity, rows, angular)


def set_visits(scene: Scene, row: int, visits: np.ndarray | None) -> None:
    """Give a row its times of entry and exit (N×2), or None to have it present at all times."""
    table = scene.table
    if visits is None and table.visits[row] is None:
        return
    table.visits[row] = visits
    scene.schedule_changed()
    now = clock(scene, row) + MOMENT
    is_due = visits is None or bool(((visits[:, 0] <= now) & (now < visits[:, 1])).any())
    tree.set_present(scene, np.array([row]), is_due)
