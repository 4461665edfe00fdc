"""The node on a disk that fills, which a limit on the size of its files stands in for."""

import os
import resource
from pathlib import Path
from urllib.parse import unquote

import pytest
from listening import on_screen
from PIL import Image
from pytest import approx
from visualization_msgs.msg import MarkerArray

from sim3d_actor import Sim3dError
from sim3d_actor.ros.process import running_node


def limit_files(node, size):
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.fixture
def image(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "stripes.png")
    return tmp_path / "stripes.png"


def test_the_node_says_so_pauses_and_goes_on_whole_once_there_is_room(sim3d, image):
    markers = sim3d.listen(MarkerArray, "~/markers")
    sim3d.wait_for(lambda: "ground" in on_screen(markers))
    limit_files(sim3d, 100)
    cone = f"{{name: cone, shape: cone, physics: true, translation: [0, 0, 0.5], texture: {image}}}"
    assert "Make room" in sim3d.call("create_actors", scene=f"actors: [{cone}]").message
    sim3d.set_paused(False)
    sim3d.wait_for(lambda: sim3d.call("get_transforms").transforms.header.stamp.nanosec)
    for go_on in sim3d.step, lambda: sim3d.set_paused(False):
        with pytest.raises(Sim3dError, match="Make room"):
            go_on()
    limit_files(sim3d, resource.RLIM_INFINITY)
    assert sim3d.step(49) == 1
    assert sim3d.get_transforms("cone").translation[0, 2] == approx(0.5, abs=0.01)
    marker = sim3d.wait_for(lambda: on_screen(markers).get("cone"))
    assert Path(unquote(marker.mesh_resource.removeprefix("file://"))).stat().st_size > 100


def test_the_files_of_old_markers_go(tmp_path, image):
    with running_node(environment=os.environ | {"TMPDIR": str(tmp_path)}) as node:
        markers = node.listen(MarkerArray, "~/markers")
        node.create({"name": "sign", "shape": "box", "texture": image})
        node.wait_for(lambda: "sign" in on_screen(markers))
        for count in range(40):
            node.set("sign", shape={"type": "text", "text": f"Parcel {count:06}"})
            node.step()
        assert 0 < sum(path.stat().st_size for path in tmp_path.rglob("*.obj")) < 5 << 20
