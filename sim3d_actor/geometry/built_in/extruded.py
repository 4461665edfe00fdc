"""Shapes that are an area of the x-y plane, drawn out along z."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.built_in.options import Points
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.meshing import faceted
from sim3d_actor.validation.numbers import frozen_numbers

if TYPE_CHECKING:
    from shapely import Geometry, Polygon

_LETTER_L = ((0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2))
_FONT_SIZE = 100  # large, so that curves get enough points
_LINE_HEIGHT = 120


def extrusion(profile: Points = _LETTER_L, holes: tuple[Points, ...] = ()) -> Mesh:
    """Draw out the area within an outline of (x, y) points, less that within each of `holes`."""
    from shapely import Polygon

    if not isinstance(holes, tuple):
        raise Sim3dError("holes must be a list of outlines")
    outer = frozen_numbers("profile", profile, (None, 2))
    inner = [frozen_numbers("a hole", hole, (None, 2)) for hole in holes]
    if all(len(outline) >= 3 for outline in [outer, *inner]):
        polygon = Polygon(outer, inner)
        if polygon.is_valid:
            return _extruded(polygon)
    raise Sim3dError("profile and holes must each enclose an area, without crossing")


def text(text: str = "Text") -> Mesh:
    """Draw out bold letters, which read from above. There may be several lines."""
    from shapely import union_all

    rings = _letter_rings(str(text))
    if not rings:
        raise Sim3dError("text must have a visible character")
    # TrueType outlines run clockwise and their holes anticlockwise. `buffer(0)` mends any that cross.
    outlines = union_all([ring.buffer(0) for ring in rings if not ring.exterior.is_ccw])
    holes = union_all([ring.buffer(0) for ring in rings if ring.exterior.is_ccw])
    islands = union_all([ring.buffer(0) for ring in rings if holes.contains_properly(ring)])
    return _extruded(outlines.difference(holes).union(islands))


def polyline_solid(outlines: Sequence[Sequence[tuple[float, float]]], height: float) -> Mesh:
    """Return SDF's `<polyline>` geometry (m), which stands on z = 0. An outline inside another is a hole."""
    from shapely import MultiPolygon, Polygon, make_valid

    rings = MultiPolygon([Polygon(outline) for outline in outlines if len(outline) > 2])
    area = make_valid(rings).buffer(0)
    if area.is_empty or not height > 0:
        raise Sim3dError("a polyline must enclose an area and have a height")
    return _extruded(area).transformed(np.diag([1, 1, height]))


def _letter_rings(characters: str) -> list["Polygon"]:
    """Return the outlines of all letters, and of the holes in them."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath
    from shapely import Polygon

    limits.check("characters of text", len(characters), limits.TEXT_LENGTH)
    font = FontProperties(family="DejaVu Sans", weight="bold")  # comes with matplotlib
    rings = []
    for row, line in enumerate(characters.splitlines()):
        if not line.strip():
            continue
        literal = line.replace("$", r"\$")  # or matplotlib would set it as mathematics
        path = TextPath((0, -_LINE_HEIGHT * row), literal, _FONT_SIZE, font)
        for points in map(np.asarray, path.to_polygons()):
            if len(points) > 3:  # the last repeats the first
                rings.append(Polygon(points))
    return rings


def _extruded(area: "Geometry") -> Mesh:
    """Draw one polygon or several out from z = 0 to 1."""
    from shapely import get_parts
    from trimesh.creation import extrude_polygon

    parts = []
    for polygon in get_parts(area):
        part = extrude_polygon(polygon, 1, engine="earcut")
        parts.append(Mesh(part.vertices, part.faces))
    whole = Mesh.join(parts)
    return faceted(whole.vertices, whole.faces)
