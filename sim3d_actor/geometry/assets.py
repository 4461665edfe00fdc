"""The mesh and image files that Gazebo reads."""

from pathlib import Path

from sim3d_actor.geometry.glb_writer import glb_bytes
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture


class Assets:
    """A folder of files, which is made when the first is needed.

    Gazebo caches a file by its path for good, so each is named by its content and written once.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)
        self._written: set[str] = set()

    def mesh_file(self, mesh: Mesh) -> Path:
        """Return the path of a binary glTF file with `mesh`, in metres and with z up."""
        path = self.folder / f"{mesh.digest}.glb"
        if path.name not in self._written:
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(glb_bytes(mesh))
            self._written.add(path.name)
        return path

    def texture_file(self, texture: Texture) -> Path:
        """Return the path of a PNG file in plain RGB or RGBA: Gazebo misreads palettes, grey and 16 bits."""
        path = self.folder / f"{texture.digest}.png"
        if path.name not in self._written:
            self.folder.mkdir(parents=True, exist_ok=True)
            texture.image.save(path, compress_level=1)
            self._written.add(path.name)
        return path
