"""One lopsided object, written in every format with that format's own units and up axis."""

import base64
import io
import json

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial.transform import RigidTransform, Rotation

from sim3d_actor.geometry.mesh import Mesh

BOUNDS = np.array([[-0.25, -0.5, 0.0], [0.75, 1.0, 0.5]])  # m, z up
_BOX = trimesh.creation.box(bounds=BOUNDS)
VERTICES, FACES = np.array(_BOX.vertices), np.array(_BOX.faces)
Y_UP_VERTICES = VERTICES[:, [0, 2, 1]] * (1, 1, -1)


def words(values, separator=" "):
    return separator.join(f"{value:g}" for value in np.ravel(values))


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def exported(file_type, vertices=VERTICES, **options):
    data = trimesh.Trimesh(vertices, FACES, process=False).export(file_type=file_type, **options)
    return data if isinstance(data, bytes) else data.encode()


def gltf(**changes):
    """The mesh's texture coordinates are its x and z, which glTF calls x and y."""
    arrays = [Y_UP_VERTICES.astype("<f4"), Y_UP_VERTICES[:, :2].astype("<f4"), FACES.astype("<u4").ravel()]
    encoded = [base64.b64encode(array.tobytes()).decode() for array in arrays]
    layouts = [("VEC3", 5126), ("VEC2", 5126), ("SCALAR", 5125)]
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": f"data:application/octet-stream;base64,{text}"} for text in encoded],
        "bufferViews": [{"buffer": i, "byteLength": array.nbytes} for i, array in enumerate(arrays)],
        "accessors": [
            {"bufferView": i, "count": len(arrays[i]), "type": layout, "componentType": number}
            for i, (layout, number) in enumerate(layouts)
        ],
        "meshes": [{"primitives": [primitive | ({"material": 0} if "materials" in changes else {})]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    return json.dumps(document | changes)


def collada(vertices, unit=1, up="Z_UP", nodes='<node><instance_geometry url="#g"/></node>', faces=FACES):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset><unit meter="{unit}"/><up_axis>{up}</up_axis></asset>
  <library_geometries><geometry id="g"><mesh>
    <source id="p">
      <float_array id="a" count="24">{words(vertices)}</float_array>
      <technique_common><accessor source="#a" count="8" stride="3">
        <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
      </accessor></technique_common>
    </source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/><p>{words(faces)}</p></triangles>
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#s"/></scene>
</COLLADA>
"""


def fbx(vertices, centimetres_per_unit, z_up=False):
    settings = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1} if z_up else {"UpAxis": 1, "FrontAxis": 2}
    settings = {"UpAxisSign": 1, "FrontAxisSign": 1, "CoordAxis": 0, "CoordAxisSign": 1} | settings
    lines = "\n".join(f'P: "{name}", "int", "Integer", "",{value}' for name, value in settings.items())
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{
  FBXHeaderVersion: 1003
  FBXVersion: 7400
}}
GlobalSettings:  {{
  Properties70:  {{
    {lines}
    P: "UnitScaleFactor", "double", "Number", "",{centimetres_per_unit}
  }}
}}
Objects:  {{
  Geometry: 1, "Geometry::block", "Mesh" {{
    Vertices: *24 {{
      a: {words(vertices, ",")}
    }}
    PolygonVertexIndex: *36 {{
      a: {words(np.where([0, 0, 1], ~FACES, FACES), ",")}
    }}
  }}
  Model: 2, "Model::block", "Mesh" {{
    Version: 232
  }}
}}
Connections:  {{
  C: "OO",2,0
  C: "OO",1,2
}}
"""


_POLYGONS = words(np.pad(FACES, ((0, 0), (0, 1)), constant_values=-1))
X3D = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE X3D PUBLIC "ISO//Web3D//DTD X3D 3.3//EN" "x3d-3.3.dtd">
<X3D profile="Interchange" version="3.3">
  <head><unit category="length" name="millimetre" conversionFactor="0.001"/></head>
  <Scene><Shape>
    <IndexedFaceSet coordIndex="{_POLYGONS}">
      <Coordinate point="{words(Y_UP_VERTICES * 1000)}"/>
    </IndexedFaceSet>
  </Shape></Scene>
</X3D>
"""
VRML = f"""#VRML V2.0 utf8
WorldInfo {{ title "a # and a }} in a string" }}
Shape {{  # a comment
  geometry IndexedFaceSet {{
    coord Coordinate {{ point [ {words(Y_UP_VERTICES, ", ")} ] }}
    coordIndex [ {_POLYGONS} ]
  }}
}}
"""
URDF = """<robot name="block"><link name="body"><visual>
  <origin xyz="0.25 0.25 0.25" rpy="0 0 1.5707963267948966"/><geometry><box size="1.5 1 0.5"/></geometry>
</visual></link></robot>
"""
SDF = """<sdf version="1.9"><model name="block"><link name="body"><visual name="skin">
  <pose degrees="true">0.25 0.25 0.25 0 0 90</pose><geometry><box><size>1.5 1 0.5</size></box></geometry>
</visual></link></model></sdf>
"""
FILES = {
    "binary.stl": exported("stl"),
    "text.STL": exported("stl_ascii"),
    "block.obj": exported("obj"),
    "binary.ply": exported("ply"),
    "text.ply": exported("ply", encoding="ascii"),
    "block.glb": exported("glb", Y_UP_VERTICES),
    "block.gltf": gltf(),
    "z up inches.dae": collada(VERTICES / 0.0254, 0.0254),
    "y_up.DAE": collada(Y_UP_VERTICES, up="Y_UP"),
    "y_up.fbx": fbx(Y_UP_VERTICES * 100, 1),
    "z_up.fbx": fbx(VERTICES, 100, z_up=True),
    "block.x3d": X3D,
    "block.wrl": VRML,
    "block.urdf": URDF,
    "block.sdf": SDF,
}


def write(path, content=None):
    """Write `content`, or the file of that name in FILES."""
    content = FILES[path.name] if content is None else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def placed(node, parent=None):
    """Return the name and mesh of each node that has a shape, in the root's frame."""
    pose = RigidTransform.from_components(node.translation, Rotation.from_quat(node.quaternion))
    pose = pose if parent is None else parent * pose
    own = (
        [(node.name, node.shape.mesh.transformed(pose.rotation.as_matrix(), pose.translation))]
        if node.shape
        else []
    )
    return own + [pair for child in node.children for pair in placed(child, pose)]


def tree_bounds(node):
    return Mesh.join(mesh for _, mesh in placed(node)).bounds
