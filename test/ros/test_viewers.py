"""What RViz and a TF listener are sent."""

from pathlib import Path
from urllib.parse import unquote

import assimp_py
import numpy as np
import pytest
import yaml
from listening import lookup, next_message, on_screen, seconds
from PIL import Image
from pytest import approx
from sim3d_actor.msg import States
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

import sim3d_actor as sim3d

ROOT = Path(__file__).parents[2]
CORNERS = [[0, 0, 0], [2, 0, 0], [0, 3, 1]]
TRIANGLE = {"type": "mesh", "vertices": CORNERS, "faces": [[0, 1, 2]]}


def shown(node, *names):
    messages = node.listen(MarkerArray, "~/markers")
    node.wait_for(lambda: set(names) <= on_screen(messages).keys())
    return [on_screen(messages)[name] for name in names]


def columns(items, fields):
    return np.array([[getattr(item, field) for field in fields] for item in items])


def load(marker):
    """Return corners, uv and the image as RViz reads them: with Assimp, and v from the top."""
    path = Path(unquote(marker.mesh_resource.removeprefix("file://")))
    model = assimp_py.import_file(str(path), assimp_py.Process_Triangulate | assimp_py.Process_FlipUVs)
    (mesh,) = model.meshes
    corners = np.reshape(mesh.vertices, (-1, 3))[mesh.indices]
    if not marker.mesh_use_embedded_materials:
        return corners, None, None
    material = model.materials[mesh.material_index]
    assert material["COLOR_DIFFUSE"][:3] == approx([1, 1, 1])
    image = Image.open(path.parent / material["TEXTURES"][assimp_py.TextureType_DIFFUSE][0])
    return corners, np.reshape(mesh.texcoords[0], (-1, 2))[mesh.indices], np.asarray(image)


def test_a_mesh_has_its_corners_colours_and_scale(node):
    colors = [[1, 0, 0], [0, 0.5, 0], [0, 0, 0.2]]
    node.create(
        {"name": "plain", "shape": TRIANGLE, "color": [0.2, 0.4, 0.6], "scale": [1, 2, 3], "two_sided": True},
        {"name": "painted", "shape": TRIANGLE | {"vertex_colors": colors}, "vertex_blend": 1},
    )
    plain, painted = shown(node, "plain", "painted")
    assert columns(plain.points, "xyz").tolist() == columns(painted.points, "xyz").tolist() == CORNERS
    assert [*columns([plain.color], "rgba")[0], plain.scale.y] == approx([0.2, 0.4, 0.6, 1, 2])
    assert columns(painted.colors, "rgb") == approx(np.array(colors), abs=0.01)


def test_a_texture_is_upright_and_untinted(node, tmp_path):
    pixels = [[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [9, 9, 9]]]
    Image.fromarray(np.uint8(pixels)).save(tmp_path / "four.png")
    shape = TRIANGLE | {"texture_coordinates": [[0.25, 0.25], [0.75, 0.75], [0.25, 0.75]]}
    node.create({"name": "sign", "shape": shape, "texture": tmp_path / "four.png"})
    (marker,) = shown(node, "sign")
    corners, uv, image = load(marker)
    assert corners.tolist() == CORNERS and not columns([marker.color], "rgba").any()
    assert [image[int(2 * v), int(2 * u)].tolist() for u, v in uv] == [[0, 0, 255], [0, 255, 0], [255, 0, 0]]


def test_a_large_mesh_comes_as_a_file(node):
    node.create({"name": "globe", "shape": {"type": "sphere", "segments": 160}, "flat": 1, "color": "red"})
    (marker,) = shown(node, "globe")
    assert (marker.type, marker.color.r, marker.color.g, marker.points) == (Marker.MESH_RESOURCE, 1, 0, [])
    assert np.linalg.norm(load(marker)[0], axis=1) == approx(0.5, abs=1e-3)


def test_a_road_has_its_surface_and_markings(node):
    road = {"centers": [[0, 0, 0], [30, 0, 0]], "lanes": [1, 1]}
    node.call("create_actors", scene=yaml.dump({"scenario": {"roads": [road]}}))
    twin = sim3d.DrivingScenario().road(**road)
    surface, *lines = shown(node, twin.name, *(paint.name for paint in twin.markings))
    corners, _, image = load(surface)
    assert np.ptp(corners, axis=0) == approx([30, 2 * 3.6 + 0.15, 0], abs=1e-5)
    assert (image == np.asarray(twin.texture.image)).all()
    assert len(lines) == 2  # white edges, and a yellow middle
    for marker, paint in zip(lines, twin.markings, strict=True):
        mesh = paint.shape.mesh
        assert columns(marker.points, "xyz") == approx(mesh.vertices[mesh.faces.ravel()])
        assert columns([marker.color], "rgb")[0] == approx(paint.color)


def test_an_absent_actor_is_in_no_transform_state_or_marker(node):
    car = {"name": "car", "type": "vehicle", "entry_time": 0.1, "exit_time": 0.2}
    node.call("create_actors", scene=yaml.dump({"scenario": {"actors": [car]}}))
    tf, states = node.listen(TFMessage, "/tf"), node.listen(States, "~/states")
    markers = node.listen(MarkerArray, "~/markers")
    node.wait_for(lambda: tf and states and on_screen(markers))
    assert on_screen(markers).keys() == {"ground", "post"}
    node.step(5)
    node.wait_for(lambda: "car" in on_screen(markers))
    node.step(7)
    node.wait_for(lambda: on_screen(markers).keys() == {"ground", "post"})
    node.wait_for(
        lambda: seconds(tf[-1].transforms[0].header.stamp) == seconds(states[-1].header.stamp) == 0.24
    )
    present = {0.1, 0.12, 0.14, 0.16, 0.18}
    assert {seconds(m.transforms[0].header.stamp) for m in tf if len(m.transforms) > 2} == present
    assert {seconds(m.header.stamp) for m in states if len(m.names) > 2} == present


def test_markers_follow_a_new_name_and_a_parents_scale(node):
    node.create({"name": "flag", "shape": "box", "parent": "post"})
    markers = node.listen(MarkerArray, "~/markers")
    node.wait_for(lambda: "flag" in on_screen(markers))
    node.set("flag", name="banner")
    node.wait_for(lambda: on_screen(markers).keys() == {"ground", "post", "banner"})
    node.set("post", scale=[3, 3, 3])
    node.wait_for(lambda: on_screen(markers)["banner"].scale.x == 3)


def test_a_viewer_that_clears_itself_at_a_reset_gets_everything_again(node):
    markers = node.listen(MarkerArray, "~/markers")
    node.wait_for(lambda: on_screen(markers))
    node.step(1)
    markers.clear()
    node.reset()
    node.wait_for(lambda: any(m.markers[0].action == Marker.DELETEALL for m in markers))
    assert on_screen(markers).keys() == {"ground", "post"}


def test_a_viewer_that_takes_anothers_place_gets_everything(node):
    for _ in range(3):
        shown(node, "ground", "post")
        node.node.destroy_subscription(list(node.node.subscriptions)[-1])
    assert shown(node, "post")[0].type == Marker.CYLINDER


def test_a_move_back_in_a_pause_is_no_repeat_of_an_earlier_transform(node):
    """tf2 would drop a repeat, and keep the pose in between."""
    tf, seen = node.listen(TFMessage, "/tf"), []
    for x in 1, 2, 1, 2:
        node.set_transforms("post", [x, 0, 0])
        node.wait_for(lambda x=x: tf and lookup(tf[-1:], "world", "post")[0, 3] == approx(x))
        seen.append(tf[-1].transforms[1].transform.translation.x)
    assert len(set(seen)) == 4 and seen == approx([1, 2, 1, 2], abs=1e-12)
    assert next_message(node, tf, 0).transforms[1].transform.translation.x == seen[-1]
    assert tf[-1].transforms[0] == tf[0].transforms[0]


@pytest.mark.parametrize("host", ["embedded"], indirect=True)
def test_rvizs_configuration_names_the_nodes_topics_and_frame(node):
    manager = yaml.safe_load((ROOT / "config" / "sim3d.rviz").read_text())["Visualization Manager"]
    markers, clicks = (part["Topic"]["Value"] for part in (manager["Displays"][0], manager["Tools"][-1]))
    node.wait_for(lambda: node.node.count_publishers(node.target.replace("sim3d", markers)))
    node.wait_for(lambda: node.node.count_subscribers(clicks))
    assert manager["Global Options"]["Fixed Frame"] == node.call("get_transforms").transforms.header.frame_id
