"""Pictures of a scenario, with matplotlib."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import CalledProcessError
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import animation
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from sim3d_actor import limits
from sim3d_actor.driving import checks
from sim3d_actor.driving.actor import DrivingActor
from sim3d_actor.driving.barrier import BarrierSegment
from sim3d_actor.driving.pavement import HEADROOM
from sim3d_actor.driving.poses import EgoFrame
from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.geometry.files import as_path
from sim3d_actor.scene import rotations
from sim3d_actor.scene.actor import Actor

if TYPE_CHECKING:
    from sim3d_actor.driving.scenario import DrivingScenario

_NEAR = 0.1  # m: the camera sees nothing closer
_SEAM = 0.8  # points of outline, which close the hairlines between triangles
_WRITERS = {".gif": "pillow"} | dict.fromkeys((".mp4", ".mov", ".mkv", ".avi"), "ffmpeg")
_BACKGROUND = "#dfe6dc"
_LIGHT = np.array([-0.36, 0.48, 0.8])


class View:
    """Saved to `path` or, with none, drawn on `axes` or in a new window, and kept up to date."""

    def __init__(self, scenario: DrivingScenario, path: Any, axes: Any) -> None:
        if axes is None and path is None:
            from matplotlib import pyplot

            axes = pyplot.figure(layout="constrained").add_subplot()
        elif axes is None:
            axes = Figure(layout="constrained").add_subplot()
        self.scenario, self.axes = scenario, axes
        self.lay_out()
        self.update()
        if path is None:
            self.axes.scenario_view = self  # the scenario holds it weakly, so it goes with its axes
            scenario._views.add(self)
        else:
            with _writing(path) as file:
                self.axes.figure.savefig(file)

    def lay_out(self) -> None:
        """Draw what does not move."""

    def update(self) -> None:
        self.axes.set_title(f"{self.scenario.simulation_time:.2f} s", loc="right")

    def _polygons(self, **style: Any) -> Any:
        return self.axes.add_collection(PolyCollection([], snap=False, **style), autolim=False)


class PlanView(View):
    """From above. As in MathWorks' plots, x points up and y to the left."""

    def __init__(
        self,
        scenario: DrivingScenario,
        path: Any = None,
        axes: Any = None,
        centerline: bool = False,
        road_centers: bool = False,
        waypoints: bool = False,
    ) -> None:
        self.centerline, self.road_centers, self.waypoints = centerline, road_centers, waypoints
        super().__init__(scenario, path, axes)

    def lay_out(self) -> None:
        axes, scenario = self.axes, self.scenario
        corners, colors, seams = _road_triangles(scenario)
        axes.add_collection(
            PolyCollection(list(corners[..., 1::-1]), color=colors, linewidth=seams, snap=False)
        )
        axes.add_collection(
            LineCollection([line[:, 1::-1] for line in scenario.road_boundaries()], color="k", linewidth=0.6)
        )
        for road in scenario.roads:
            if self.centerline:
                x, y, _ = road.pavement.path.at(road.pavement.stations).position.T
                axes.plot(y, x, "--", color="0.85", linewidth=0.7)
            if self.road_centers:
                axes.plot(*road.road_centers.T[1::-1], "o", color="w", markeredgecolor="k", markersize=4)
        for actor, (_, trajectory, _) in scenario._trips.items():
            x, y, _ = trajectory.path.at(trajectory.path.stations(0, 0.01, 100)).position.T
            axes.update_datalim(np.column_stack([y, x]))
            if self.waypoints:
                axes.plot(y, x, color=actor.color.clip(0, 1), linewidth=0.8)
                axes.plot(*trajectory.waypoints.T[1::-1], ".", color=actor.color.clip(0, 1))
        self._dots = axes.scatter([], [], s=12, linewidth=0, zorder=3)  # for actors smaller than a pixel
        self._actors = self._polygons(linewidth=1.2, zorder=3)
        axes.update_datalim(self._footprints(scenario.actors + scenario._segments()).reshape(-1, 2))
        axes.set(
            xlabel="Y (m)",
            ylabel="X (m)",
            aspect="equal",
            adjustable="datalim",
            facecolor=_BACKGROUND,
        )
        axes.xaxis.set_inverted(True)
        axes.autoscale_view()

    def update(self) -> None:
        super().update()
        present = self.scenario._present()[::-1]  # barriers go underneath
        colors = [actor.color.clip(0, 1) for actor in present]
        footprints = self._footprints(present)
        movers = [index for index, actor in enumerate(present) if not isinstance(actor, BarrierSegment)]
        self._dots.set(offsets=footprints[movers].mean(axis=1), facecolor=[colors[index] for index in movers])
        self._actors.set(verts=footprints, color=colors)

    def _footprints(self, actors: list[DrivingActor]) -> np.ndarray:
        scene = self.scenario._scene
        rows = scene.rows_of(actors)
        corners = scene.table["local_bounds"][rows][
            :, [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [0, 1, 2]
        ]
        return _placed(scene, rows, corners)[..., 1::-1]


class ChaseView(View):
    """In perspective, from `view_location` (x, y) and `view_height` in the ego's axes. Pitch is down."""

    def __init__(
        self,
        scenario: DrivingScenario,
        ego: DrivingActor,
        path: Any = None,
        axes: Any = None,
        view_location: Any = None,
        view_height: float | None = None,
        view_pitch: float = 8.0,
    ) -> None:
        if not isinstance(ego, DrivingActor):
            raise Sim3dError("a chase view follows a driving actor")
        behind = (ego._spec.center - max(2.5 * ego.length, 6), 0) if view_location is None else view_location
        above = checks.number("view_height", 2.5 * ego.height if view_height is None else view_height)
        self.ego, self._eye = ego, np.append(checks.one_each("view_location", behind, 2, "axis"), above)
        pitch = np.radians([[0, checks.number("view_pitch", view_pitch), 0]])
        self._camera = rotations.to_matrix(rotations.from_euler(pitch))[0]
        super().__init__(scenario, path, axes)

    def lay_out(self) -> None:
        self._roads = _road_triangles(self.scenario)
        self._faces = self._polygons()
        self.axes.set(
            xlim=(0.6, -0.6), ylim=(-0.45, 0.4), xticks=[], yticks=[], aspect="equal", facecolor=_BACKGROUND
        )

    def update(self) -> None:
        if self.ego.removed:
            return
        super().update()
        frame, present = EgoFrame(self.ego), self.scenario._present()
        corners, colors = _triangles([part for actor in present for part in actor.branch()])
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        colors = colors * (0.65 + 0.35 * normals @ _LIGHT / rotations.lengths(normals).clip(1e-12))[:, None]
        roads, solids = (
            (frame.points(points) - self._eye) @ self._camera for points in (self._roads[0], corners)
        )
        facing = np.flatnonzero(np.linalg.det(solids) < 0)
        far_first = facing[np.argsort(-rotations.lengths(solids[facing].mean(axis=1)))]
        corners, colors = (
            np.concatenate([roads, solids[far_first]]),
            np.concatenate([self._roads[1], colors[far_first]]),
        )
        ahead = corners[..., 0].max(axis=1) > _NEAR
        polygons = _in_front(corners[ahead])
        self._faces.set_verts(polygons[..., 1:] / polygons[..., :1])
        self._faces.set_color(colors[ahead])
        self._faces.set_linewidth(np.append(self._roads[2], np.full(len(far_first), _SEAM))[ahead])


def animate(
    scenario: DrivingScenario, path: Any, chase: DrivingActor | None, fps: float, options: dict[str, Any]
) -> None:
    steps = scenario._steps_of_a_run("animate")
    stride = max(1, round(1 / (checks.number("fps", fps, 0.01, 100) * scenario.sample_time)))
    limits.check("frames (a lower fps gives fewer)", steps // stride, limits.ANIMATION_FRAMES)
    if not (kind := _WRITERS.get(as_path(path).suffix.lower())):
        raise unknown("type of animation", as_path(path).suffix, _WRITERS)
    if not animation.writers.is_available(kind):
        raise Sim3dError(f"{path}: a video needs ffmpeg, which is not installed; a .gif does not")
    axes = Figure(layout="constrained").add_subplot()
    view: View = (
        PlanView(scenario, axes=axes, **options)
        if chase is None
        else ChaseView(scenario, chase, axes=axes, **options)
    )
    scenario._views.remove(view)
    writer = animation.writers[kind](fps=1 / (stride * scenario.sample_time))  # type: ignore[arg-type]
    try:
        with _writing(path) as file, writer.saving(view.axes.figure, file, dpi=100):
            for step in range(steps):
                if step % stride == 0:
                    view.update()
                    writer.grab_frame()
                scenario.advance()
    finally:
        scenario.restart()


@contextmanager
def _writing(path: Any) -> Iterator[Path]:
    try:
        yield as_path(path)
    except (OSError, ValueError, CalledProcessError) as error:
        raise Sim3dError(f"cannot save {path}: {error}") from None


def _placed(scene: Any, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return each row's own points in the world."""
    position, quaternion, scale = scene.poses.at(rows)
    return (points * scale[:, None]) @ rotations.to_matrix(quaternion).swapaxes(1, 2) + position[:, None]


def _triangles(actors: list[Actor]) -> tuple[np.ndarray, np.ndarray]:
    """Return the corners in the world (N×3×3) and the colours of all that shows of `actors`."""
    corners, colors = [np.zeros((0, 3, 3))], [np.zeros((0, 3))]
    for actor in actors:
        if actor.shape and not actor.hidden:
            mesh = actor.shape.mesh
            corners.append(_placed(*actor._locate(), mesh.vertices[None])[0, mesh.faces])
            own = mesh.vertex_colors if actor.vertex_blend else None
            colors.append(
                np.tile(actor.color, (len(mesh.faces), 1)) if own is None else own[mesh.faces[:, 0]]
            )
    return np.concatenate(corners), np.concatenate(colors).clip(0, 1)


def _road_triangles(scenario: DrivingScenario) -> list[np.ndarray]:
    """Return corners, colours and outline widths of roads and markings, in the order to draw them in."""
    roads = scenario.roads
    surfaces = _triangles([*roads])
    paints = _triangles([paint for road in roads for paint in road.markings])
    seams = np.repeat([_SEAM, 0], [len(surfaces[0]), len(paints[0])])
    heights = np.append(surfaces[0][..., 2].min(axis=1), paints[0][..., 2].max(axis=1) + HEADROOM / 2)
    columns = [*map(np.concatenate, zip(surfaces, paints, strict=True)), seams]
    return [column[np.argsort(heights)] for column in columns]


def _in_front(triangles: np.ndarray) -> np.ndarray:
    """Cut off what lies behind the camera. Each triangle becomes six points, some of them repeated."""
    start, end = triangles, np.roll(triangles, -1, axis=1)
    start_behind, end_behind = start[..., :1] < _NEAR, end[..., :1] < _NEAR
    depth = np.where(start_behind == end_behind, 1, (end - start)[..., :1])
    cut = start + (end - start) * (_NEAR - start[..., :1]) / depth
    cut = np.where(start_behind & end_behind, np.roll(cut, 1, axis=1), cut)
    return np.stack([np.where(start_behind, cut, start), np.where(end_behind, cut, end)], axis=2).reshape(
        -1, 6, 3
    )
