"""The kinds of `create_shape`. A function's parameters are its kind's options; `build` sets the size."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.arrays import Vector, numbers
from sim3d_actor.geometry.mesh import Mesh, convex_hull
from sim3d_actor.geometry.surfaces import faceted, lathe, sheet, squares, with_texture_coordinates

FLAT_KINDS = ("checker", "grid", "plane")
_SEGMENTS = 48


def build(kind: str, size: Vector, options: Mapping[str, Any]) -> Mesh:
    """Return the kind's mesh, centred and stretched to `size`."""
    mesh = capsule(size, **options) if kind == "capsule" else KINDS[kind](**options)
    extent = np.ptp(mesh.bounds, axis=0)
    if ((extent == 0) & (np.array(size) > 0)).any():
        raise Sim3dError(f"these options give a flat {kind}, which cannot have the size {list(size)}")
    factors = np.divide(size, extent, out=np.ones(3), where=extent > 0)
    return mesh.transformed(np.diag(factors), -factors * mesh.bounds.mean(axis=0))


def arrow(segments: int = _SEGMENTS, head: float = 0.35, shaft: float = 0.4) -> Mesh:
    neck, radius = 1 - _fraction("head", head), _fraction("shaft", shaft)
    return lathe([(0, 0), (radius, 0), (radius, neck * 4), (1, neck * 4), (0, 4)], _segments(segments))


def box() -> Mesh:
    return voxel([[[1]]])


def capsule(size: Vector, segments: int = _SEGMENTS) -> Mesh:
    cap = _arc(0, np.pi / 2, _segments(segments) / 4) + np.array([0, max(size[2] / min(size[:2]) - 1, 0)])
    return lathe([*cap[::-1] * (1, -1), *cap], _segments(segments))


def checker(cells: Any = (8, 8)) -> Mesh:
    centres = _cell_centres(cells)
    mesh = squares(centres, (0, 0, 1))
    shade = np.where(centres.sum(axis=1) % 2, 1.0, 0.05)
    uv = (mesh.vertices[:, :2] + 0.5) / (centres[-1, :2] + 1)
    return mesh.replace(texture_coordinates=uv, vertex_colors=shade.repeat(12).reshape(-1, 3))


def cone(segments: int = _SEGMENTS, top: float = 0.0) -> Mesh:
    radius = _fraction("top", top, closed=True)
    return lathe([(0, 0), (1, 0), (radius, 2), (0, 2)], _segments(segments))


def cylinder(segments: int = _SEGMENTS) -> Mesh:
    return cone(segments, top=1)


def extrusion(profile: Any = ((0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)), holes: Any = ()) -> Mesh:
    from shapely import Polygon

    if not isinstance(holes, tuple):
        raise Sim3dError("holes must be a list of outlines")
    outlines = [numbers("profile", profile, (None, 2)), *(numbers("a hole", h, (None, 2)) for h in holes)]
    if min(map(len, outlines)) < 3 or not (polygon := Polygon(outlines[0], outlines[1:])).is_valid:
        raise Sim3dError("profile and holes must each enclose an area, without crossing")
    return _extruded(polygon)


def grid(cells: Any = (10, 10), line_width: float = 0.1) -> Mesh:
    width = _fraction("line_width", line_width)
    counts = _cell_centres(cells, triangles_each=8)[-1, :2] + 1
    x, y = ((np.arange(count + 1)[:, None] + (0, width)).ravel() for count in counts)
    mesh = sheet(x, y[:, None], 0)
    is_line = (np.indices((len(y) - 1, len(x) - 1)) % 2 == 0).any(axis=0).repeat(2)
    return mesh.replace(faces=mesh.faces[is_line], texture_coordinates=mesh.vertices[:, :2] / (x[-1], y[-1]))


def icosphere(subdivisions: int = 2) -> Mesh:
    from trimesh import creation

    ball = creation.icosphere(_count("subdivisions", subdivisions, 0, 8))
    return with_texture_coordinates(Mesh(ball.vertices, ball.faces, ball.vertices))


def plane(cells: Any = (1, 1)) -> Mesh:
    x, y = (np.arange(last + 2) for last in _cell_centres(cells)[-1, :2])
    return sheet(x, y[:, None], 0)


def prism(peak: float = 0.5) -> Mesh:
    ridge = _fraction("peak", peak, closed=True)
    hull = convex_hull(np.array([(x, y, z) for x in (0, 1) for y, z in ((0, 0), (1, 0), (ridge, 1))], float))
    return faceted(hull.vertices, hull.faces)


def pyramid() -> Mesh:
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (0, 0, 2)]
    return faceted(corners, [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4), (0, 2, 1), (0, 3, 2)])


def revolution(
    profile: Any = ((0.6, 0), (0.9, 0.4), (1, 0.8), (0.85, 1.2), (0.5, 1.5), (0.4, 1.75), (0.5, 2)),
    segments: int = _SEGMENTS,
) -> Mesh:
    points = numbers("profile", profile, (None, 2))
    if points[:, 0].min() < 0 or points[:, 0].max() == 0 or np.ptp(points[:, 1]) == 0:
        raise Sim3dError("profile must be (radius, z) points with some height and no negative radius")
    if (points[0] != points[-1]).any():
        points = np.array([(0, points[0, 1]), *points, (0, points[-1, 1])])
    radius, z = points.T
    runs_upward = (radius[:-1] + radius[1:]) @ np.diff(z) > 0
    return lathe(points if runs_upward else points[::-1], _segments(segments))


def sphere(segments: int = _SEGMENTS) -> Mesh:
    return capsule((1, 1, 1), segments)


def surf(heights: Any = None, x: Any = None, y: Any = None) -> Mesh:
    if heights is None:
        heights = np.sinc(np.hypot(*np.mgrid[-2.5:2.5:41j, -2.5:2.5:41j]))
    z = numbers("heights", heights, (None, None))
    if min(z.shape) < 2:
        raise Sim3dError("heights must have at least 2 rows and 2 columns")
    rows, columns = np.indices(z.shape)

    def coordinate(name: str, value: Any, index: Any) -> np.ndarray:
        if value is None:
            return index
        if isinstance(value, tuple) and value and isinstance(value[0], tuple):
            return numbers(name, value, z.shape)
        return numbers(name, value, (index.max() + 1,))[index]

    mesh = sheet(coordinate("x", x, columns), coordinate("y", y, rows), z)
    return mesh if mesh.area_vectors()[:, 2].sum() >= 0 else mesh.replace(faces=mesh.faces[:, ::-1])


def terrain(heights: Any = None, seed: int = 0) -> Mesh:
    if heights is None:  # hills: noise that fades with frequency
        noise = np.random.default_rng(_count("seed", seed, 0, limits.MAGNITUDE)).normal(size=(49, 49))
        frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(49, 1 / 49)] * 2))
        heights = np.fft.ifft2(np.fft.fft2(noise) / (6 + frequency**2) ** 2.2).real
    return surf(heights)


def text(text: str = "Text") -> Mesh:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath
    from shapely import Polygon, union_all

    limits.check("characters of text", len(str(text)), limits.TEXT_LENGTH)
    font = FontProperties(family="DejaVu Sans", weight="bold")  # comes with matplotlib
    rings = [
        Polygon(ring)
        for row, line in enumerate(str(text).splitlines())
        if line.strip()
        for ring in TextPath((0, -120 * row), line.replace("$", r"\$"), 100, font).to_polygons()
        if np.size(ring) > 6
    ]
    if not rings:
        raise Sim3dError("text must have a visible character")
    # TrueType outlines run clockwise and their holes anticlockwise.
    outlines, holes = (
        union_all([r.buffer(0) for r in rings if r.exterior.is_ccw == c]) for c in (False, True)
    )
    islands = union_all([ring.buffer(0) for ring in rings if holes.contains_properly(ring)])
    return _extruded(outlines.difference(holes).union(islands))


def torus(segments: int = _SEGMENTS, inner: float = 0.5) -> Mesh:
    radius = (1 - _fraction("inner", inner)) / 2
    ring = _arc(-np.pi, np.pi, _segments(segments) / 2) * radius + (1 - radius, 0)
    return lathe(ring, _segments(segments))


def triad(segments: int = 16) -> Mesh:
    up = arrow(segments, head=0.25).transformed(np.diag([0.4, 0.4, 1]))
    axes = [up.transformed(np.roll(np.eye(3), axis + 1, axis=0)) for axis in range(3)]
    colors = np.eye(3).repeat(len(up.vertices), axis=0)
    return Mesh.join(axes).replace(vertex_colors=colors)


def tube(segments: int = _SEGMENTS, inner: float = 0.7) -> Mesh:
    radius = _fraction("inner", inner)
    return lathe([(radius, 0), (1, 0), (1, 2), (radius, 2), (radius, 0)], _segments(segments))


def voxel(filled: Any = (((1, 1), (1, 0)), ((1, 0), (0, 0)))) -> Mesh:
    cells = np.pad(numbers("filled", filled, (None, None, None)) != 0, 1)
    if not cells.any():
        raise Sim3dError("filled must have a cell that is not zero")
    normals = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
    exposed = [cells & ~np.roll(cells, -normal, axis=(0, 1, 2)) for normal in normals]
    limits.check("triangles", 2 * int(np.count_nonzero(exposed)), limits.TRIANGLES)
    return Mesh.join(squares(np.argwhere(e) + n / 2, n) for e, n in zip(exposed, normals, strict=True))


KINDS: dict[str, Callable[..., Mesh]] = {
    kind.__name__: kind
    for kind in (
        *(arrow, box, capsule, checker, cone, cylinder, extrusion, grid, icosphere, plane, prism),
        *(pyramid, revolution, sphere, surf, terrain, text, torus, triad, tube, voxel),
    )
}


def polyline_solid(outlines: list[Any], height: float) -> Mesh:
    """Return SDF's `<polyline>` geometry, which stands on z = 0. An outline inside another is a hole."""
    from shapely import MultiPolygon, Polygon, make_valid

    rings = MultiPolygon([Polygon(outline) for outline in outlines if len(outline) > 2])
    if (area := make_valid(rings).buffer(0)).is_empty or not height > 0:
        raise Sim3dError("a polyline must enclose an area and have a height")
    return _extruded(area).transformed(np.diag([1, 1, height]))


def _extruded(area: Any) -> Mesh:
    from shapely import get_parts
    from trimesh.creation import extrude_polygon

    parts = (extrude_polygon(polygon, 1, engine="earcut") for polygon in get_parts(area))
    solid = Mesh.join(Mesh(part.vertices, part.faces) for part in parts)
    return faceted(solid.vertices, solid.faces)


def _arc(start: float, stop: float, steps: float) -> np.ndarray:
    angles = np.linspace(start, stop, max(round(steps), round((stop - start) / (np.pi / 2))) + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)]).round(15)


def _cell_centres(cells: Any, triangles_each: int = 2) -> np.ndarray:
    pair = numbers("cells", cells if isinstance(cells, tuple) else (cells, cells), (2,))
    x, y = (_count("cells", count, 1, limits.TRIANGLES) for count in pair)
    limits.check("triangles", x * y * triangles_each, limits.TRIANGLES)
    return np.indices((x, y, 1)).reshape(3, -1).T


def _segments(value: Any) -> int:
    return _count("segments", value, 3, 2_000)


def _count(what: str, value: Any, lowest: int, highest: float) -> int:
    number = float(numbers(what, value, ()))
    if number % 1 or not lowest <= number <= highest:
        raise Sim3dError(f"{what} must be a whole number from {lowest} to {highest:,.0f}, not {number:g}")
    return int(number)


def _fraction(what: str, value: Any, closed: bool = False) -> float:
    number = float(numbers(what, value, ()))
    if not (0 <= number <= 1 if closed else 0 < number < 1):
        raise Sim3dError(f"{what} must lie between 0 and 1, not {number:g}")
    return number
