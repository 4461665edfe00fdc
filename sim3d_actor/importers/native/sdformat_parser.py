"""The models of an SDF file as libsdformat reads them, with frames and includes resolved, in SI units.

The values typed `Any` are objects of libsdformat's bindings.
"""

import importlib
from types import ModuleType
from typing import Any, TypedDict


class SdfPose(TypedDict):
    """Where something is within what encloses it."""

    position: list[float]
    quaternion: list[float]  # x, y, z, w


class SdfGeometry(TypedDict, total=False):
    """Has `kind`, and those of the rest that go with that kind."""

    kind: str  # SDF's tag, such as "box", "mesh" or "empty"
    size: list[float]  # the full extents, of any kind but a mesh
    normal: list[float]  # of a plane
    uri: str
    file: str  # the one that names the mesh
    scale: list[float]
    submesh: str


class SdfMaterial(TypedDict, total=False):
    """Has the last three only with a `<pbr><metal>` element."""

    rgba: list[float]  # the diffuse colour
    two_sided: bool
    script: str  # the name of one of Gazebo Classic's materials
    file: str  # the one that names the images
    albedo_map: str
    metalness: float
    roughness: float


class SdfCollision(TypedDict):
    """A geometry within a link."""

    name: str
    pose: SdfPose
    geometry: SdfGeometry


class SdfVisual(SdfCollision):
    """A geometry within a link, and how it looks."""

    transparency: float
    shadows: bool
    material: SdfMaterial  # empty if it has none


class SdfLink(TypedDict):
    """A rigid part of a model. Its pose is within the model, whatever joints it has."""

    name: str
    pose: SdfPose
    mass: float
    center_of_mass: list[float]
    visuals: list[SdfVisual]
    collisions: list[SdfCollision]


class SdfModel(TypedDict):
    """Links, and the models that are nested in this one."""

    name: str
    pose: SdfPose
    links: list[SdfLink]
    joints: list[tuple[str, str]]  # the names of the parent and the child
    models: list["SdfModel"]


class SdfFile(TypedDict, total=False):
    """Has just one of these."""

    errors: list[tuple[str, int | None]]  # libsdformat's code for each, and its line
    model: SdfModel  # of a model file
    models: list[SdfModel]  # of a world file


def parse(path: str, module: str, *includes: str) -> SdfFile:
    """Return what a file holds.

    Args:
        path: The file.
        module: The name of libsdformat's bindings, which differs from release to release.
        *includes: Pairs of a URI that is included, and its path.
    """
    sdformat = importlib.import_module(module)
    paths = dict(zip(includes[::2], includes[1::2], strict=True))
    config = sdformat.ParserConfig()
    config.set_find_callback(lambda uri: paths.get(uri, ""))
    root = sdformat.Root()
    try:
        root.load(path, config)
    except sdformat.SDFErrorsException as failure:
        return SdfFile(errors=[(error.code().name, error.line_number()) for error in failure.errors])

    model = root.model()
    if model:  # nothing encloses it, so its pose cannot be resolved
        return SdfFile(model=_model(sdformat, model, _pose(model.raw_pose())))
    models = []
    for world in map(root.world_by_index, range(root.world_count())):
        models.extend(_models_in(sdformat, world))
    return SdfFile(models=models)


def _models_in(sdformat: ModuleType, owner: Any) -> list[SdfModel]:
    models = map(owner.model_by_index, range(owner.model_count()))
    return [_model(sdformat, model, _resolved_pose(model)) for model in models]


def _model(sdformat: ModuleType, model: Any, pose: SdfPose) -> SdfModel:
    links = map(model.link_by_index, range(model.link_count()))
    joints = map(model.joint_by_index, range(model.joint_count()))
    return SdfModel(
        name=model.name(),
        pose=pose,
        links=[_link(sdformat, link) for link in links],
        joints=[(joint.parent_name(), joint.child_name()) for joint in joints],
        models=_models_in(sdformat, model),
    )


def _link(sdformat: ModuleType, link: Any) -> SdfLink:
    visuals = map(link.visual_by_index, range(link.visual_count()))
    collisions = map(link.collision_by_index, range(link.collision_count()))
    return SdfLink(
        name=link.name(),
        pose=_resolved_pose(link),
        mass=link.inertial().mass_matrix().mass(),
        center_of_mass=_xyz(link.inertial().pose()),
        visuals=[_visual(sdformat, visual) for visual in visuals],
        collisions=[_collision(collision) for collision in collisions],
    )


def _collision(collision: Any) -> SdfCollision:
    geometry = _geometry(collision.geometry())
    return SdfCollision(name=collision.name(), pose=_resolved_pose(collision), geometry=geometry)


def _visual(sdformat: ModuleType, visual: Any) -> SdfVisual:
    return SdfVisual(
        name=visual.name(),
        pose=_resolved_pose(visual),
        geometry=_geometry(visual.geometry()),
        transparency=visual.transparency(),
        shadows=visual.cast_shadows(),
        material=_material(sdformat, visual.material()),
    )


def _geometry(geometry: Any) -> SdfGeometry:
    kind = geometry.type().name.lower()
    result = SdfGeometry(kind=kind)
    match kind:
        case "box":
            result["size"] = _xyz(geometry.box_shape().size())
        case "sphere":
            result["size"] = [2 * geometry.sphere_shape().radius()] * 3
        case "ellipsoid":
            result["size"] = [2 * radius for radius in _xyz(geometry.ellipsoid_shape().radii())]
        case "cylinder":
            result["size"] = _rod_size(geometry.cylinder_shape())
        case "cone":
            result["size"] = _rod_size(geometry.cone_shape())
        case "capsule":
            diameter, _, barrel = _rod_size(geometry.capsule_shape())
            result["size"] = [diameter, diameter, barrel + diameter]
        case "plane":
            plane = geometry.plane_shape()
            result["size"] = [plane.size().x(), plane.size().y()]
            result["normal"] = _xyz(plane.normal())
        case "mesh":
            mesh = geometry.mesh_shape()
            result["uri"] = mesh.uri()
            result["file"] = mesh.file_path()
            result["scale"] = _xyz(mesh.scale())
            result["submesh"] = mesh.submesh()
    return result


def _rod_size(shape: Any) -> list[float]:
    diameter = 2 * shape.radius()
    return [diameter, diameter, shape.length()]


def _material(sdformat: ModuleType, material: Any) -> SdfMaterial:
    if not material:
        return SdfMaterial()
    color = material.diffuse()
    result = SdfMaterial(
        rgba=[color.r(), color.g(), color.b(), color.a()],
        two_sided=material.double_sided(),
        script=material.script_name(),
        file=material.file_path(),
    )
    pbr = material.pbr_material()
    metal = pbr and pbr.workflow(sdformat.PbrWorkflowType.METAL)
    if metal:
        result["albedo_map"] = metal.albedo_map()
        result["metalness"] = metal.metalness()
        result["roughness"] = metal.roughness()
    return result


def _resolved_pose(element: Any) -> SdfPose:
    return _pose(element.semantic_pose().resolve())


def _pose(pose: Any) -> SdfPose:
    rotation = pose.rot()
    return SdfPose(position=_xyz(pose), quaternion=[*_xyz(rotation), rotation.w()])


def _xyz(value: Any) -> list[float]:
    return [value.x(), value.y(), value.z()]
