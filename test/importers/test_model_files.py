"""Mesh formats. URDF and SDF have test_robot_files.py."""

import base64
import contextlib
import ctypes.util
import json

import numpy as np
import pytest
import trimesh
from geometry import model_files as files
from geometry.model_files import BOUNDS, FILES, VERTICES, placed, png, tree_bounds, write
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.transform import Rotation

from sim3d_actor.errors import Sim3dError, Sim3dWarning
from sim3d_actor.geometry.importers import read_model

RED = png([[[255, 0, 0]]])
EMBEDDED = f"data:image/png;base64,{base64.b64encode(RED).decode()}"
LINES = '<lines count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1</p></lines>'
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
NAN = np.where(np.eye(8, 3), np.nan, VERTICES)


@pytest.mark.parametrize("name", FILES)
def test_one_object_has_the_same_bounds_in_every_format(tmp_path, name):
    model = read_model(write(tmp_path / name), scale=(2, 1, -3))
    assert tree_bounds(model) == pytest.approx(np.sort(BOUNDS * (2, 1, -3), axis=0), abs=1e-5)
    [(_, mesh)] = placed(model)
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).volume == pytest.approx(4.5, rel=1e-5)


@pytest.mark.parametrize(
    "name", [name for name, content in FILES.items() if isinstance(content, str) and "fbx" not in name]
)
def test_a_file_saved_on_windows_reads_the_same(tmp_path, name):
    path = write(tmp_path / "мои файлы" / name, "\ufeff" + FILES[name].replace("\n", "\r\n"))
    assert tree_bounds(read_model(path)) == pytest.approx(BOUNDS, abs=1e-5)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("kept", [0, 0.4, 0.9])
def test_a_truncated_file_is_refused_by_name(tmp_path, name, kept):
    content = FILES[name][: int(kept * len(FILES[name]))]
    if name.endswith(".obj") and kept:  # OBJ has no end mark, so only a cut inside a line shows
        content = content.rpartition(b"\n")[0] + b"\nf 1"
    with pytest.raises(Sim3dError, match=f"{name}: .*(empty|truncated)"):
        read_model(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", files.exported("stl", NAN), "NaN"),
        ("a.stl", "solid a\nendsolid a\n", "no triangles"),
        ("a.stl", "a secret\n", "not STL"),
        ("a.obj", "a secret that is long enough\n", "no triangles"),
        ("a.obj", TRIANGLE + "f 1 2 9\n", "index is out of range"),
        ("a.obj", TRIANGLE + "v nan 0 0\nf 1 2 4\n", "NaN"),
        ("a.ply", FILES["text.ply"].replace(b"\n3 1 3 0", b"\n3 1 3 99"), "index 99 is out of range"),
        ("a.ply", FILES["text.ply"].replace(b"face 12", b"face 999999999"), "over the limit"),
        ("a.dae", files.collada(VERTICES, faces=files.FACES + 1000), "out of range"),
        (
            "a.dae",
            files.collada(VERTICES, nodes='<node id="n"><instance_node url="#n"/></node>'),
            "not valid DAE",
        ),
        ("a.dae", '<!DOCTYPE a [<!ENTITY e "secret">]><COLLADA>&e;</COLLADA>', "entities are not allowed"),
        ("a.gltf", files.gltf(nodes=[{"mesh": 0, "children": [0]}]), "contains itself"),
        ("a.gltf", files.gltf(buffers=[{"uri": "https://localhost/a.bin"}]), "not fetched"),
        ("a.gltf", files.gltf(extensionsRequired=["KHR_draco_mesh_compression"]), "compressed"),
        ("a.x3d", "<X3D><Scene><Inline url='\"a.x3d\"'/></Scene></X3D>", "inlines itself"),
        ("a.wrl", "#VRML V1.0 ascii\n", "only VRML 2"),
        ("a.wrl", "#VRML V2.0 utf8\nDEF A Group { children USE A }", "before the end of its DEF"),
        ("a.step", "secret", "unknown model file type '.step'"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause_but_not_its_content(
    tmp_path, name, content, cause
):
    with pytest.raises(Sim3dError, match=f"{name}.*{cause}") as error:
        read_model(write(tmp_path / name, content))
    assert "secret" not in str(error.value)


def test_instances_that_multiply_without_end_are_refused(tmp_path):
    levels = "".join(f"DEF N{n + 1} Group {{ children [ USE N{n} USE N{n} ] }}\n" for n in range(40))
    with pytest.raises(Sim3dError, match="over the limit"):
        read_model(write(tmp_path / "a.wrl", "#VRML V2.0 utf8\nDEF N0 Shape { geometry Box {} }\n" + levels))


@given(
    st.sampled_from(["binary.stl", "text.STL", "text.ply", "binary.ply", "block.glb", "block.wrl"]), st.data()
)
def test_a_damaged_file_gives_a_sound_model_or_our_error(tmp_path_factory, name, data):
    content = bytearray(FILES[name].encode() if isinstance(FILES[name], str) else FILES[name])
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(Sim3dError):
        assert np.isfinite(tree_bounds(read_model(write(tmp_path_factory.mktemp("a") / name, content)))).all()


def test_a_file_is_held_once_until_it_changes(tmp_path):
    path = write(tmp_path / "binary.stl")
    assert read_model(path).shape is read_model(str(path)).shape
    write(path, files.exported("stl", VERTICES * 2))
    assert tree_bounds(read_model(path)) == pytest.approx(BOUNDS * 2)


@given(st.integers(0, 10**6))
def test_a_gltf_tree_with_shear_and_mirrors_lands_where_trimesh_puts_it(tmp_path_factory, seed):
    random = np.random.default_rng(seed)
    nodes = [
        {
            "name": name,
            "mesh": 0,
            "translation": random.normal(size=3).tolist(),
            "rotation": Rotation.random(rng=random).as_quat().tolist(),
            "scale": (random.uniform(0.5, 2, 3) * random.choice([-1, 1], 3)).tolist(),
            "children": children,
        }
        for name, children in [("arm", [1]), ("hand", [2]), ("finger", [])]
    ]
    path = write(tmp_path_factory.mktemp("a") / "a.gltf", files.gltf(nodes=nodes))
    graph = trimesh.load_scene(path).graph
    for name, mesh in placed(read_model(path)):
        y_up = trimesh.transform_points(files.Y_UP_VERTICES, graph[name][0])
        assert mesh.vertices == pytest.approx(y_up[:, [0, 2, 1]] * (1, -1, 1), abs=1e-4)


def test_nodes_keep_their_names_stand_unturned_and_share_their_mesh(tmp_path):
    nodes = [
        {"name": " /table::top\n", "mesh": 0, "children": [1, 2]},
        {"name": "cup", "mesh": 0, "translation": [1, 2, 3]},
        {"name": "camera"},
    ]
    [table] = read_model(write(tmp_path / "a.gltf", files.gltf(nodes=nodes))).children
    [cup] = table.children
    assert (table.name, cup.name) == ("table_top", "cup")
    assert (*cup.translation, *cup.quaternion) == pytest.approx((1, -3, 2, 0, 0, 0, 1))
    assert cup.shape is table.shape


def test_collada_nodes_go_by_name_and_their_offsets_are_in_the_files_unit(tmp_path):
    node = (
        '<node id="id{0}" name="part {0}"><translate>{0} 0 0</translate><instance_geometry url="#g"/></node>'
    )
    model = read_model(
        write(tmp_path / "a.dae", files.collada(VERTICES, 0.01, nodes=node.format(1) + node.format(2)))
    )
    assert [child.name for child in model.children] == ["part 1", "part 2"]
    assert (*model.children[1].translation, *model.children[1].quaternion) == pytest.approx(
        (0.02, 0, 0, 0, 0, 0, 1)
    )


@pytest.mark.parametrize("uri", ["red%20paint.png", EMBEDDED])
def test_a_gltf_material_becomes_properties(tmp_path, uri):
    write(tmp_path / "red paint.png", RED)
    pbr = {"baseColorFactor": [1, 1, 1, 0.75], "metallicFactor": 0.5, "roughnessFactor": 0.25}
    material = {"pbrMetallicRoughness": pbr | {"baseColorTexture": {"index": 0}}, "alphaMode": "BLEND"}
    text = files.gltf(
        materials=[material | {"doubleSided": True}], textures=[{"source": 0}], images=[{"uri": uri}]
    )
    model = read_model(write(tmp_path / "a.gltf", text))
    assert model.properties["texture"].data == RED
    expected = {"transparency": 0.25, "metallic": 0.5, "shininess": 0.75, "two_sided": True}
    assert model.properties.items() >= expected.items()
    assert model.shape.mesh.texture_coordinates == pytest.approx(VERTICES[:, ::2] * (1, -1) + (0, 1))
    with pytest.raises(Sim3dError, match=r"b\.gltf: cannot find the texture 'gone\.png'"):
        read_model(
            write(tmp_path / "b.gltf", json.dumps(json.loads(text) | {"images": [{"uri": "gone.png"}]}))
        )


def test_an_obj_may_start_with_a_byte_order_mark_and_have_names_in_latin_1(tmp_path):
    write(tmp_path / "a.mtl", b"newmtl Mat\xe9riau\nKd 1 0 0\n")
    text = b"\xef\xbb\xbf" + TRIANGLE.encode() + b"v 9 9 9\nmtllib a.mtl\nusemtl Mat\xe9riau\nf 1 2 3\n"
    model = read_model(write(tmp_path / "a.obj", text))
    assert (model.shape.size, model.properties) == ((1, 1, 0), {"color": (1, 0, 0)})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.obj", FILES["block.obj"] + b"\nv 9 9 9\nl 1 9\np 9\nf 2 9\n"),
        ("no_coordinates.obj", FILES["block.obj"] + b"\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1\n"),
        ("lines.dae", files.collada(VERTICES).replace("</mesh>", f"{LINES}</mesh>")),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_what_exporters_leave_beside_the_faces_is_ignored(tmp_path, name, content):
    assert tree_bounds(read_model(write(tmp_path / name, content))) == pytest.approx(BOUNDS)


def test_a_binary_fbx_brings_its_embedded_texture(tmp_path):
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    text = files.gltf(
        materials=[material], textures=[{"source": 0}], images=[{"uri": EMBEDDED, "name": "red"}]
    )
    assimp = ctypes.CDLL(ctypes.util.find_library("assimp"))  # Gazebo's, which can also export
    assimp.aiImportFile.restype = ctypes.c_void_p
    scene = ctypes.c_void_p(assimp.aiImportFile(bytes(write(tmp_path / "a.gltf", text)), 0))
    assert assimp.aiExportScene(scene, b"fbx", bytes(tmp_path / "a.fbx"), 0) == 0
    assert read_model(tmp_path / "a.fbx").properties["texture"].data == RED


def test_obj_objects_become_children_with_their_materials(tmp_path):
    library = "newmtl glass\nKd 0 0.5 1\nd 0.25\nnewmtl brick\nmap_Kd C:\\art\\Wall.TGA\n"
    faces = "o window\nusemtl glass\nf 1 2 3\no wall\nusemtl brick\nf 3/1 2/1 1/1\n"
    path = write(tmp_path / "house.obj", "mtllib my paints.mtl\n" + TRIANGLE + faces)
    with pytest.warns(Sim3dWarning, match="material library is missing"):
        assert [child.properties for child in read_model(path).children] == [{}, {}]
    write(tmp_path / "my paints.mtl", library)
    with pytest.raises(Sim3dError, match=r"house\.obj: cannot find the texture .*Wall\.TGA"):
        read_model(path)
    Image.new("RGB", (1, 1), "red").save(tmp_path / "wall.tga")
    window, wall = read_model(path).children
    assert (window.name, window.properties) == ("window", {"color": (0, 0.5, 1), "transparency": 0.75})
    assert wall.properties["texture"].image.getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("file_type", "where"), [("ply", "vertex"), ("ply", "face"), ("glb", "vertex"), ("obj", "vertex")]
)
def test_a_files_vertex_colours_show(tmp_path, file_type, where):
    mesh = trimesh.Trimesh(VERTICES, files.FACES, **{f"{where}_colors": [255, 51, 0]})
    mesh.export(path := tmp_path / f"a.{file_type}")
    model = read_model(path)
    assert model.properties["vertex_blend"] == 1
    assert model.shape.mesh.vertex_colors[-1] == pytest.approx([1, 0.2, 0])


def test_a_vrml_scene_keeps_its_tree_materials_and_concave_faces(tmp_path):
    write(tmp_path / "red.png", RED)
    text = """#VRML V2.0 utf8
    DEF floor Transform { translation 0 1e0 0 children [
      Shape {
        appearance DEF paint Appearance {
          material Material { diffuseColor .5 0 1 transparency 0.25 }
          texture ImageTexture { url ["red.png"] } }
        geometry IndexedFaceSet { convex FALSE solid FALSE coordIndex [0,1,2,3,4,5]
          coord Coordinate { point [2 0 0, 2 0 -1, 1 0 -1, 1 0 -2, 0 0 -2, 0 0 0] } } }
      DEF post Transform { rotation 0 1 0 1.5707963 center 1 0 0
        children Shape { appearance USE paint geometry Cylinder { radius .5 height 4 } } } ] }
    Switch { whichChoice -1 choice Shape { geometry Sphere {} } }
    DEF clock TimeSensor { loop TRUE } ROUTE clock.time TO post.set_time"""
    model = read_model(write(tmp_path / "a.wrl", text))
    meshes = dict(placed(model))
    assert meshes.keys() == {"floor", "post"}
    assert meshes["floor"].area_vectors()[:, 2].min() > 0
    assert meshes["floor"].area_vectors()[:, 2].sum() == pytest.approx(3)
    assert meshes["post"].bounds == pytest.approx(np.array([[0.5, -1.5, -1], [1.5, -0.5, 3]]))
    post = model.children[0].children[0].properties
    assert (post["color"], post["transparency"], post["texture"].data) == ((0.5, 0, 1), 0.25, RED)
    assert model.children[0].properties["two_sided"]
