"""The meshes of a road's painted lines."""

from collections.abc import Sequence

import numpy as np

from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.roads.lanes import LaneMarking
from sim3d_actor.roads.layout import RoadLayout
from sim3d_actor.roads.pavement import Pavement, strip_faces

ASPHALT = 0.3  # its shade of grey
PAINT_HEIGHT = 0.01  # m above the surface, to stay clear of its flat triangles

Color = tuple[float, ...]


def paint_meshes(layout: RoadLayout, others: Sequence[Pavement]) -> dict[Color, Mesh]:
    """Return one mesh for each colour. What lies on one of the `others` is left out, as in a junction."""
    if layout.lanes is None:
        return {}
    lines: dict[Color, list[Mesh]] = {}
    for marking, middle in zip(layout.lanes.marking, layout.lanes.offsets, strict=True):
        color = tuple(ASPHALT + marking.strength * (channel - ASPHALT) for channel in marking.color)
        for shift, is_dashed in marking.lines:
            line = _line(layout, marking, middle + shift, is_dashed, others)
            if line:
                lines.setdefault(color, []).append(line)
    return {color: Mesh.join(meshes) for color, meshes in lines.items()}


def _line(
    layout: RoadLayout, marking: LaneMarking, offset: float, is_dashed: bool, others: Sequence[Pavement]
) -> Mesh | None:
    path = layout.pavement.path
    period = marking.length + marking.space
    gaps = _gaps(layout, offset, others)
    cuts = [layout.pavement.stations, gaps.ravel()]
    if is_dashed:
        cuts += [np.arange(start, path.length, period) for start in (0, marking.length)]
    stations = np.unique(np.concatenate(cuts).round(6))

    middles = (stations[:-1] + stations[1:]) / 2
    gaps_begun, gaps_ended = (np.searchsorted(np.sort(ends), middles) for ends in gaps.T)
    is_painted = gaps_begun == gaps_ended
    if is_dashed:
        is_painted &= middles % period < marking.length
    if not is_painted.any():
        return None
    edges = path.at(stations[:, None]).beside(offset + np.array([0.5, -0.5]) * marking.width)
    used, faces = np.unique(strip_faces(np.flatnonzero(is_painted)), return_inverse=True)
    return Mesh(edges.reshape(-1, 3)[used] + [0, 0, PAINT_HEIGHT], faces.reshape(-1, 3))


def _gaps(layout: RoadLayout, offset: float, others: Sequence[Pavement]) -> np.ndarray:
    """Return the first and last station (N×2) of each stretch of a line that lies on another road."""
    stations = layout.pavement.stations
    for other in others:
        if (offset, other) not in layout.gaps:
            line = layout.pavement.path.at(stations).beside(offset)
            layout.gaps[offset, other] = np.interp(other.covers(line), range(len(line)), stations)
    return np.concatenate([np.zeros((0, 2)), *(layout.gaps[offset, other] for other in others)])
