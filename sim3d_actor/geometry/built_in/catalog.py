"""Every built-in kind of shape, by its name."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.built_in import extruded, polyhedra, revolved, sheets
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.spatial.vectors import Vector
from sim3d_actor.validation.choices import choice

KINDS: dict[str, Callable[..., Mesh]] = {
    "arrow": revolved.arrow,
    "box": polyhedra.box,
    "capsule": revolved.capsule,
    "checker": sheets.checker,
    "cone": revolved.cone,
    "cylinder": revolved.cylinder,
    "extrusion": extruded.extrusion,
    "grid": sheets.grid,
    "icosphere": polyhedra.icosphere,
    "plane": sheets.plane,
    "prism": polyhedra.prism,
    "pyramid": polyhedra.pyramid,
    "revolution": revolved.revolution,
    "sphere": revolved.sphere,
    "surf": sheets.surf,
    "terrain": sheets.terrain,
    "text": extruded.text,
    "torus": revolved.torus,
    "triad": revolved.triad,
    "tube": revolved.tube,
    "voxel": polyhedra.voxel,
}
FLAT_KINDS = ("checker", "grid", "plane")  # their size has no z


@cache
def option_names(kind: str) -> tuple[str, ...]:
    """Return the options that a kind takes besides its size. An unknown kind is refused."""
    function = KINDS[choice("shape", kind, KINDS)]
    return tuple(name for name in inspect.signature(function).parameters if name != "size")


def build(kind: str, size: Vector, options: Mapping[str, object]) -> Mesh:
    """Return the mesh of one of `KINDS`, centred on the origin and stretched to `size` (m)."""
    if kind == "capsule":  # the only one whose proportions depend on its size
        options = {"size": size, **options}
    mesh = KINDS[kind](**options)

    extent = np.ptp(mesh.bounds, axis=0)
    if ((extent == 0) & (np.array(size) > 0)).any():
        raise Sim3dError(f"these options give a flat {kind}, which cannot have the size {list(size)}")
    factors = np.divide(size, extent, out=np.ones(3), where=extent > 0)
    centre = mesh.bounds.mean(axis=0)
    return mesh.transformed(np.diag(factors), -factors * centre)
