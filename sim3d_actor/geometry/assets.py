"""The mesh and image files that Gazebo and RViz read."""

import io
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sim3d_actor.errors import Sim3dError
from sim3d_actor.geometry.glb_writer import glb_bytes
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture

SPARE_BYTES = 4 << 20  # of unused files, which stay for a renderer that is behind and for looks that return
_BLOCK = 4096  # the bytes that even the smallest file takes


class NoRoomError(Sim3dError):
    """The temporary folder has refused a file."""

    @staticmethod
    def caused_by(error: OSError, folder: Path | str) -> "NoRoomError":
        """Return the error that tells a user what to do."""
        return NoRoomError(
            f"cannot write meshes and images to {folder}: {error.strerror or error}. "
            "Make room there, or start with TMPDIR set to another disk."
        )


class Assets:
    """A folder of files, which is made when the first is needed.

    Gazebo caches a file by its path for good, so each is named by its content. A file that nobody holds
    lasts at least until the next `free`. Whatever writes one may raise `NoRoomError`.

    Attributes:
        failure: Where a caller that cannot raise that error leaves it, for whoever runs the step.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)
        self.failure: NoRoomError | None = None
        self._paths: dict[str, Path] = {}  # of the files that are there
        self._sizes: dict[Path, int] = {}
        self._holds: Counter[Path] = Counter()
        self._unused: dict[Path, None] = {}  # the longest unused first
        self._unused_bytes = 0

    def mesh_file(self, mesh: Mesh) -> Path:
        """Return the path of a binary glTF file with `mesh`, in metres and with z up."""
        return self.file(f"{mesh.digest}.glb", lambda: glb_bytes(mesh))

    def texture_file(self, texture: Texture) -> Path:
        """Return the path of a PNG file in plain RGB or RGBA: Gazebo misreads palettes, grey and 16 bits."""
        return self.file(f"{texture.digest}.png", lambda: _png_bytes(texture))

    def file(self, name: str, content: Callable[[], bytes]) -> Path:
        """Return the path of a file, which is written unless it is there. No part of one is ever left."""
        if name not in self._paths:
            path = self.folder / name
            data = content()
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            except OSError as error:
                _delete(path)
                raise NoRoomError.caused_by(error, self.folder) from None
            self._sizes[path] = max(len(data), _BLOCK)
            self._set_aside(path)
            self._paths[name] = path
        return self._paths[name]

    def hold(self, paths: Iterable[Path]) -> None:
        """Keep files until each has been released as often as it was held."""
        for path, count in Counter(paths).items():
            self._holds[path] += count
            if path in self._unused:
                del self._unused[path]
                self._unused_bytes -= self._sizes[path]

    def release(self, paths: Iterable[Path]) -> None:
        """Undo one `hold`."""
        for path, count in Counter(paths).items():
            self._holds[path] -= count
            if not self._holds[path]:
                del self._holds[path]
                self._set_aside(path)

    def free(self) -> None:
        """Delete the files that have been unused for longest, until `SPARE_BYTES` of them are left."""
        while self._unused_bytes > SPARE_BYTES:
            path = next(iter(self._unused))
            del self._unused[path]
            del self._paths[path.name]
            self._unused_bytes -= self._sizes.pop(path)
            _delete(path)

    def take_failure(self) -> NoRoomError | None:
        """Return `failure`, and forget it."""
        failure = self.failure
        self.failure = None
        return failure

    def _set_aside(self, path: Path) -> None:
        self._unused[path] = None
        self._unused_bytes += self._sizes[path]


def _png_bytes(texture: Texture) -> bytes:
    file = io.BytesIO()
    texture.image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
