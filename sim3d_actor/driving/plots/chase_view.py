"""A scenario in perspective, from behind one of its actors."""

import numpy as np
import numpy.typing as npt
from matplotlib.axes import Axes

from sim3d_actor.driving import queries
from sim3d_actor.driving.ego_frame import EgoFrame
from sim3d_actor.driving.plots.view import BACKGROUND, SEAM, Faces, View, faces_of, road_faces
from sim3d_actor.driving.state import ScenarioState
from sim3d_actor.scene import tree
from sim3d_actor.scene.scene import Entity
from sim3d_actor.spatial import single_rotation
from sim3d_actor.spatial.vectors import lengths, unit
from sim3d_actor.validation.numbers import number, one_each
from sim3d_actor.validation.paths import PathLike

_NEAR = 0.1  # m: the camera sees nothing closer
_TO_LIGHT = np.array([-0.36, 0.48, 0.8])


class ChaseView(View):
    """From `view_location` (x, y) and `view_height` in the ego's axes. `view_pitch` is degrees downwards."""

    def __init__(
        self,
        ego: Entity,
        path: PathLike | None = None,
        axes: Axes | None = None,
        view_location: npt.ArrayLike | None = None,
        view_height: float | None = None,
        view_pitch: float = 8.0,
    ) -> None:
        table = ego.home.table
        design = table.design[ego.row]
        if view_location is None:
            view_location = (design.center - max(2.5 * design.length, 6), 0)
        height = number("view_height", 2.5 * design.height if view_height is None else view_height)
        pitch = np.radians(number("view_pitch", view_pitch))
        self._ego = ego
        self._eye = np.append(one_each("view_location", view_location, 2, "axis"), height)
        self._camera = single_rotation.to_matrix(single_rotation.from_euler((0, pitch, 0)))
        super().__init__(table.scenario[ego.row] or ScenarioState(ego.home), path, axes)

    def lay_out(self) -> None:
        """Set up the picture plane."""
        self._roads = road_faces(self.state.scene)
        self._polygons = self.add_polygons()
        self.axes.set(xlim=(0.6, -0.6), ylim=(-0.45, 0.4), xticks=[], yticks=[], aspect="equal")
        self.axes.set_facecolor(BACKGROUND)

    def update(self) -> None:
        """Draw the roads, and over them the actors from far to near."""
        if self._ego.removed:
            return
        super().update()
        frame = EgoFrame(queries.poses(self._ego.home, self._ego.rows)[0])
        roads = self._roads._replace(corners=self._in_camera(frame, self._roads.corners))
        corners, colors, outlines = map(np.concatenate, zip(roads, self._actor_faces(frame), strict=True))
        is_ahead = corners[..., 0].max(axis=1) > _NEAR
        polygons = _in_front(corners[is_ahead])
        self._polygons.set_verts(polygons[..., 1:] / polygons[..., :1])
        self._polygons.set_color(colors[is_ahead])
        self._polygons.set_linewidth(outlines[is_ahead])

    def _actor_faces(self, frame: EgoFrame) -> Faces:
        """Return the shaded faces that are turned to the camera, in its axes, furthest first."""
        scene = self.state.scene
        corners, colors, outlines = faces_of(scene, tree.branches(scene, self.present_rows()), SEAM)
        normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        colors = colors * (0.65 + 0.35 * normals @ _TO_LIGHT)[:, None]
        corners = self._in_camera(frame, corners)
        facing = np.flatnonzero(np.linalg.det(corners) < 0)
        order = facing[np.argsort(-lengths(corners[facing].mean(axis=1)))]
        return Faces(corners[order], colors[order], outlines[order])

    def _in_camera(self, frame: EgoFrame, points: np.ndarray) -> np.ndarray:
        return (frame.points(points) - self._eye) @ self._camera


def _in_front(triangles: np.ndarray) -> np.ndarray:
    """Cut off what lies behind the camera. Each triangle becomes six points, some of them repeated."""
    starts = triangles
    ends = np.roll(triangles, -1, axis=1)
    starts_behind = starts[..., :1] < _NEAR
    ends_behind = ends[..., :1] < _NEAR
    depths = np.where(starts_behind == ends_behind, 1, (ends - starts)[..., :1])
    cuts = starts + (ends - starts) * (_NEAR - starts[..., :1]) / depths
    cuts = np.where(starts_behind & ends_behind, np.roll(cuts, 1, axis=1), cuts)
    edges = np.stack([np.where(starts_behind, cuts, starts), np.where(ends_behind, cuts, ends)], axis=2)
    return edges.reshape(-1, 6, 3)
