"""A scenario from above."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from sim3d_actor.driving import queries
from sim3d_actor.driving.plots.view import BACKGROUND, View, in_world, road_faces
from sim3d_actor.driving.state import ScenarioState
from sim3d_actor.roads.road import roads_in
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.validation.flags import flag
from sim3d_actor.validation.paths import PathLike

# For each corner of a footprint, whether its x, y and z come from the low or the high bound.
_FOOTPRINT = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]


class PlanView(View):
    """As in MathWorks' plots, x points up and y to the left. The options may also be "on" and "off"."""

    def __init__(
        self,
        state: ScenarioState,
        path: PathLike | None = None,
        axes: Axes | None = None,
        centerline: bool | str = False,
        road_centers: bool | str = False,
        waypoints: bool | str = False,
    ) -> None:
        self._shows_centerline = flag("centerline", centerline, words=True)
        self._shows_road_centers = flag("road_centers", road_centers, words=True)
        self._shows_waypoints = flag("waypoints", waypoints, words=True)
        super().__init__(state, path, axes)

    def lay_out(self) -> None:
        """Draw the roads and the trajectories, and fit the axes to all."""
        axes = self.axes
        self._draw_roads()
        self._draw_trajectories()
        self._dots = axes.scatter([], [], s=12, linewidth=0, zorder=3)  # for actors smaller than a pixel
        self._actors = self.add_polygons(linewidth=1.2, zorder=3)
        axes.update_datalim(self._footprints(self.state.scene.rows_of_kind(Kind.DRIVING)).reshape(-1, 2))
        axes.set(xlabel="Y (m)", ylabel="X (m)", aspect="equal", adjustable="datalim", facecolor=BACKGROUND)
        axes.xaxis.set_inverted(True)
        axes.autoscale_view()

    def update(self) -> None:
        """Draw the actors that are present."""
        super().update()
        table = self.state.scene.table
        rows = self.present_rows()[::-1]  # barriers go underneath
        colors = table.color[rows].clip(0, 1)
        footprints = self._footprints(rows)
        is_road_user = table.kind[rows] != Kind.BARRIER
        self._dots.set(offsets=footprints[is_road_user].mean(axis=1), facecolor=colors[is_road_user])
        self._actors.set(verts=footprints, color=colors)

    def _draw_roads(self) -> None:
        axes = self.axes
        roads = roads_in(self.state.scene)
        corners, colors, outlines = road_faces(self.state.scene)
        axes.add_collection(
            PolyCollection(list(_on_paper(corners)), color=colors, linewidth=outlines, snap=False)
        )
        edges = [_on_paper(line) for line in queries.road_boundaries(roads)]
        axes.add_collection(LineCollection(edges, color="k", linewidth=0.6))
        for road in roads:
            if self._shows_centerline:
                line = road.pavement.path.at(road.pavement.stations).position
                axes.plot(*_on_paper(line).T, "--", color="0.85", linewidth=0.7)
            if self._shows_road_centers:
                axes.plot(*_on_paper(road.road_centers).T, "o", color="w", markeredgecolor="k", markersize=4)

    def _draw_trajectories(self) -> None:
        table = self.state.scene.table
        for row in np.flatnonzero(table.is_following).tolist():
            trajectory = table.trip[row].trajectory
            line = _on_paper(trajectory.path.at(trajectory.path.stations(0, 0.01, 100)).position)
            self.axes.update_datalim(line)
            if self._shows_waypoints:
                color = table.color[row].clip(0, 1)
                self.axes.plot(*line.T, color=color, linewidth=0.8)
                self.axes.plot(*_on_paper(trajectory.waypoints).T, ".", color=color)

    def _footprints(self, rows: np.ndarray) -> np.ndarray:
        scene = self.state.scene
        corners = scene.table.local_bounds[rows][:, _FOOTPRINT, [0, 1, 2]]
        return _on_paper(in_world(scene, rows, corners))


def _on_paper(points: np.ndarray) -> np.ndarray:
    """Return y and x."""
    return points[..., 1::-1]
