"""The meshes that RViz is sent as files."""

from functools import cache, partial
from pathlib import Path

from sim3d_actor.geometry.assets import Assets
from sim3d_actor.geometry.mesh import Mesh
from sim3d_actor.geometry.texture import Texture

_UNTINTED = {"diffuse": (255, 255, 255), "ambient": (128, 128, 128), "specular": (0, 0, 0)}


def obj_files(assets: Assets, mesh: Mesh, image: Texture | None) -> list[Path]:
    """Return an OBJ file, which RViz never turns to another up axis, and then those that it refers to."""
    stem = f"{mesh.digest}{image.digest if image else ''}"
    names = [f"{stem}.obj", f"{stem}.mtl", f"{image.digest}.png"] if image else [f"{stem}.obj"]
    contents = cache(partial(_export, mesh, image, stem))

    def content(name: str) -> bytes:
        return contents()[name]

    return [assets.file(name, partial(content, name)) for name in names]


def _export(mesh: Mesh, image: Texture | None, stem: str) -> dict[str, bytes]:
    import trimesh

    model = trimesh.Trimesh(mesh.vertices, mesh.faces, vertex_normals=mesh.normals, process=False)
    if image:
        paint = trimesh.visual.material.SimpleMaterial(image.image, name=image.digest, **_UNTINTED)
        model.visual = trimesh.visual.TextureVisuals(mesh.texture_coordinates, paint)
    text, others = trimesh.exchange.obj.export_obj(
        model, include_normals=True, return_texture=True, mtl_name=f"{stem}.mtl"
    )
    return {f"{stem}.obj": text.encode(), **others}
