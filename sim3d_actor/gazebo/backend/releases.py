"""The releases of Gazebo that are supported, and how they differ."""

from dataclasses import dataclass

from sim3d_actor.errors import Sim3dError

Version = tuple[int, int, int]

SDF_VERSION = "1.11"  # of all SDF that we write: the newest that gz-sim 8 reads


@dataclass(frozen=True)
class Release:
    """One major version of gz-sim. The defaults are those of the newest."""

    name: str
    oldest: tuple[int, int]  # major and minor version
    bindings: tuple[
        str, str, str
    ]  # the Python modules of math, sdformat and sim, in the order to load them in
    # gz-sim 8 loads its default systems, physics among them, only into a world that names no system at all.
    completes_plugins: bool = True
    # In radians. sdformat 14 and 15 refuse a camera with a narrower view.
    narrowest_view: float = 0.0
    # Within one iteration, gz-sim 8 removes models before it undoes joints, and so loses their links.
    undoes_joints_first: bool = True


RELEASES = {
    8: Release(
        "Harmonic",
        (8, 10),
        ("gz.math7", "sdformat14", "gz.sim8"),
        completes_plugins=False,
        undoes_joints_first=False,
        narrowest_view=0.1,
    ),
    9: Release(
        "Ionic", (9, 2), ("gz.math8", "sdformat15", "gz.sim9"), narrowest_view=0.1, undoes_joints_first=False
    ),
    10: Release("Jetty", (10, 0), ("gz.math", "sdformat", "gz.sim")),
}


def release_of(version: Version) -> Release:
    """Return the release that a version of gz-sim belongs to, or raise if it is not supported."""
    release = RELEASES.get(version[0])
    if release is None or version[:2] < release.oldest:
        supported = ", ".join(f"{each.name} from {as_text(each.oldest)}" for each in RELEASES.values())
        raise Sim3dError(f"gz-sim {as_text(version)} is not supported; sim3d_actor runs on {supported}")
    return release


def as_text(version: tuple[int, ...]) -> str:
    """Return a version as it is usually written, such as 8.10.0."""
    return ".".join(map(str, version))
