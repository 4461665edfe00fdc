"""Shapes as Gazebo's geometry messages, and back."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.messages import Geometry
from sim3d_actor.gazebo.backend.values import vector_values, xyz
from sim3d_actor.geometry.assets import Assets
from sim3d_actor.geometry.built_in.extruded import polyline_solid
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.shape import Primitive, Shape, make_shape
from sim3d_actor.importers.model_file import read_as_gazebo_does
from sim3d_actor.importers.uris import find_file
from sim3d_actor.spatial import single_rotation
from sim3d_actor.spatial.vectors import Vector

_PLANE_SIDE = 2100.0  # m; DART too stands a box of this side in for a plane


def to_geometry(form: Primitive | Mesh, scale: Vector, assets: Assets) -> Any:
    """A primitive has its size already; a mesh is given `scale`."""
    if isinstance(form, Mesh):
        return Geometry(type="MESH", mesh={"filename": str(assets.mesh_file(form)), "scale": xyz(scale)})
    width, _, height = form.size
    fields = {
        "box": {"size": xyz(form.size)},
        "sphere": {"radius": width / 2},
        "cylinder": {"radius": width / 2, "length": height},
        "capsule": {"radius": width / 2, "length": height - width},
    }
    return Geometry(type=form.kind.upper(), **{form.kind: fields[form.kind]})


def to_shape(geometry: Any) -> Shape | None:
    """Return the shape of another model's collision: None for a heightmap or an unread mesh."""
    kind = Geometry.Type.Name(geometry.type).lower()
    try:
        match kind, getattr(geometry, kind, geometry):
            case "box", box:
                return make_shape(kind, _values(box.size))
            case "sphere", sphere:
                return make_shape(kind, [2 * sphere.radius] * 3)
            case "ellipsoid", ellipsoid:
                return make_shape("sphere", 2 * _values(ellipsoid.radii))
            case (("cylinder" | "cone" | "capsule"), rod):
                width = 2 * rod.radius
                return make_shape(kind, [width, width, rod.length + (width if kind == "capsule" else 0)])
            case "plane", plane:
                return _half_space(_values(plane.normal))
            case "polyline", lines:
                outlines = [[(point.x, point.y) for point in line.point] for line in lines]
                return Shape.from_mesh(polyline_solid(outlines, lines[0].height))
            case "mesh", mesh:
                return _mesh_in_file(mesh.filename, _values(mesh.scale))
    except Sim3dError as error:
        logging.getLogger(__name__).warning(
            "Triggers and clicks will not know a collision's shape: %s", error
        )
    return None


def box_to_shape(box: Any) -> Shape | None:
    """Take a `gz.math.AxisAlignedBox`, which may be empty."""
    if box is None or box.volume() <= 0:
        return None
    mesh = make_shape("box", vector_values(box.size())).mesh
    return Shape.from_mesh(mesh.transformed(np.eye(3), np.array(vector_values(box.center()))))


def _values(vector: Any) -> np.ndarray:
    return np.array([vector.x, vector.y, vector.z])


def _half_space(normal: np.ndarray) -> Shape:
    up = normal / np.linalg.norm(normal)
    axes = single_rotation.matrix_from_z_to(up)
    return Shape.from_mesh(make_shape("box", [_PLANE_SIDE] * 3).mesh.transformed(axes, -up * _PLANE_SIDE / 2))


def _mesh_in_file(uri: str, scale: np.ndarray) -> Shape:
    path = find_file(uri, Path.cwd(), "mesh")
    return Shape.from_mesh(read_as_gazebo_does(path).transformed(np.diag(scale)))
