"""What the plan view and the chase view share: the figure, saving it, and the triangles to draw."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from sim3d_actor.driving import queries
from sim3d_actor.driving.state import ScenarioState
from sim3d_actor.errors import Sim3dError
from sim3d_actor.roads.pavement import HEADROOM
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.scene.scene import Scene
from sim3d_actor.spatial import rotations
from sim3d_actor.validation.paths import PathLike, as_path

BACKGROUND = "#dfe6dc"
SEAM = 0.8  # points of outline, which close the hairlines between triangles


class Faces(NamedTuple):
    """Triangles in the world, in the order to draw them in."""

    corners: np.ndarray  # N×3×3
    colors: np.ndarray
    outlines: np.ndarray  # widths in points


class View:
    """Saved to `path` or, with none, drawn on `axes` or in a new window, and kept up to date."""

    def __init__(self, state: ScenarioState, path: PathLike | None, axes: Axes | None) -> None:
        if axes is None and path is None:
            from matplotlib import pyplot

            axes = pyplot.figure(layout="constrained").add_subplot()
        self.state = state
        self.axes: Any = new_axes() if axes is None else axes
        self.lay_out()
        self.update()
        if path is None:
            # The scenario holds it weakly, so it goes with its axes.
            self.axes.scenario_view = self  # type: ignore[attr-defined]
            state.views.add(self)
        else:
            with saving_to(path) as file:
                self.axes.figure.figure.savefig(file)

    def lay_out(self) -> None:
        """Draw what does not move."""

    def update(self) -> None:
        """Show the present moment."""
        self.axes.set_title(f"{self.state.time:.2f} s", loc="right")

    def add_polygons(self, **style: Any) -> PolyCollection:
        """Return an empty collection on the axes."""
        return self.axes.add_collection(PolyCollection([], snap=False, **style), autolim=False)

    def present_rows(self) -> np.ndarray:
        """Return the driving actors and then the barrier segments that are present."""
        rows = queries.in_order_of_ids(self.state.scene, Kind.DRIVING)
        return rows[self.state.scene.table.is_present[rows]]


def new_axes() -> Axes:
    """Return the axes of a figure that no window shows."""
    return Figure(layout="constrained").add_subplot()


@contextmanager
def saving_to(path: PathLike) -> Iterator[Path]:
    """Turn a failure to write the file into our error."""
    try:
        yield as_path(path)
    except (OSError, ValueError, CalledProcessError) as error:
        raise Sim3dError(f"cannot save {path}: {error}") from None


def in_world(scene: Scene, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return each row's own points (rows × N × 3) in the world."""
    position, quaternion, scale = scene.poses.at(rows)
    return (points * scale[:, None]) @ rotations.to_matrix(quaternion).swapaxes(1, 2) + position[:, None]


def faces_of(scene: Scene, rows: np.ndarray, outline: float) -> Faces:
    """Return all that shows of these rows."""
    table = scene.table
    corners = [np.zeros((0, 3, 3))]
    colors = [np.zeros((0, 3))]
    for row in rows[table.has_shape[rows] & ~table.hidden[rows]].tolist():
        mesh = table.shape[row].mesh
        corners.append(in_world(scene, np.array([row]), mesh.vertices[None])[0, mesh.faces])
        if table.column("vertex_blend")[row] and mesh.vertex_colors is not None:
            colors.append(mesh.vertex_colors[mesh.faces[:, 0]])
        else:
            colors.append(np.tile(table.color[row], (len(mesh.faces), 1)))
    joined = np.concatenate(corners)
    return Faces(joined, np.concatenate(colors).clip(0, 1), np.full(len(joined), outline))


def road_faces(scene: Scene) -> Faces:
    """Return roads and markings from the bottom up, so that a bridge covers the paint below it."""
    surfaces = faces_of(scene, scene.rows_of_kind(Kind.ROAD), SEAM)
    paint = faces_of(scene, scene.rows_of_kind(Kind.PAINT), 0)
    heights = np.append(
        surfaces.corners[..., 2].min(axis=1), paint.corners[..., 2].max(axis=1) + HEADROOM / 2
    )
    order = np.argsort(heights)
    return Faces(*(np.concatenate(pair)[order] for pair in zip(surfaces, paint, strict=True)))
