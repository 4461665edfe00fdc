"""One picture from a real Gazebo camera, taken without time passing."""

import itertools
import math
import os
import queue
import time
from dataclasses import dataclass

import numpy as np
import PIL.Image

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import RELEASE, gz_sim
from sim3d_actor.gazebo.backend.messages import Boolean, EntityFactory, EntityPlugin_V, Image
from sim3d_actor.gazebo.backend.releases import SDF_VERSION
from sim3d_actor.gazebo.embedded import EmbeddedServer
from sim3d_actor.gazebo.foreign import OUR_PREFIX
from sim3d_actor.limits import TEXTURE_SIDE
from sim3d_actor.scene.fields import positive_number

_MODEL = """<sdf version="{version}"><model name="camera"><static>true</static><pose>{pose}</pose>
<link name="link"><sensor name="sensor" type="{kind}"><topic>{topic}</topic><update_rate>0</update_rate>
<camera>
  <triggered>true</triggered><trigger_topic>{topic}/trigger</trigger_topic>
  <horizontal_fov>{field_of_view}</horizontal_fov><clip><near>0.05</near><far>5000</far></clip>
  <image><width>{width}</width><height>{height}</height></image>
  <segmentation_type>semantic</segmentation_type>
</camera></sensor></link></model></sdf>"""
_PATIENCE = 120.0  # s; rendering in software starts slowly
_WIDEST_DRAWING = 16_384  # pixels
_serial = itertools.count(1)


@dataclass(frozen=True)
class View:
    eye: np.ndarray  # m, in ROS axes
    target: np.ndarray
    size: tuple[int, int]  # width and height in pixels
    field_of_view: float  # rad, horizontal

    def __post_init__(self) -> None:
        if np.array_equal(self.eye, self.target):
            raise Sim3dError("eye and target must differ")
        if np.shape(self.size) != (2,) or not all(side in range(1, TEXTURE_SIDE + 1) for side in self.size):
            raise Sim3dError(f"size must be a width and a height from 1 to {TEXTURE_SIDE}")
        if not 0.01 <= positive_number("field_of_view", self.field_of_view) <= 3:
            raise Sim3dError("field_of_view must be from 0.01 to 3 rad")
        if self.size[0] + 2 * self.margin > _WIDEST_DRAWING:
            raise Sim3dError(f"Gazebo {RELEASE.name} cannot draw so narrow a view at this width")

    @property
    def margin(self) -> int:
        """Pixels to draw at each side and then cut off, where Gazebo takes no view as narrow as this one."""
        widening = math.tan(1.002 * RELEASE.narrowest_view / 2) / math.tan(self.field_of_view / 2)
        return max(0, math.ceil(self.size[0] / 2 * (widening - 1)))

    def sdf(self, kind: str, topic: str) -> str:
        x, y, z = self.target - self.eye
        pose = " ".join(map(str, [*self.eye, 0, math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)]))
        width = int(self.size[0]) + 2 * self.margin
        angle = 2 * math.atan(math.tan(self.field_of_view / 2) * width / self.size[0])
        lens = {"width": width, "height": int(self.size[1]), "field_of_view": angle}
        return _MODEL.format(version=SDF_VERSION, pose=pose, kind=kind, topic=topic, **lens)


def take_picture(server: EmbeddedServer, view: View, labels: bool) -> np.ndarray:
    """Return height × width × 3 colours or, with `labels`, height × width labels."""
    system, control = server.system, server.system.control
    _start_rendering(server)
    name = f"{OUR_PREFIX}camera{next(_serial)}"
    topic = "/" + name.replace("::", "/")
    kind, image_topic = ("segmentation", f"{topic}/labels_map") if labels else ("camera", topic)

    images: queue.SimpleQueue[Image] = queue.SimpleQueue()
    trigger = control.node.advertise(f"{topic}/trigger", Boolean)
    control.node.subscribe(image_topic, Image, images.put)
    try:
        control.request("create", EntityFactory(sdf=view.sdf(kind, topic), name=name))
        deadline = time.monotonic() + _PATIENCE
        while images.qsize() < 2:  # textures may be missing from the first
            if time.monotonic() > deadline:
                raise Sim3dError("Gazebo drew nothing. It needs EGL: install libegl1 and Mesa.")
            trigger(Boolean(data=True))
            server.iterate_paused()
    finally:
        control.node.unsubscribe(image_topic)
        components = system.components
        components.remove([gz_sim.World(components.world).model_by_name(components.ecm, name)])
        server.iterate_paused()
    images.get()
    image = images.get()
    pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    pixels = pixels[:, view.margin : image.width - view.margin]
    return pixels[:, :, 0].copy() if labels else pixels.copy()


def save_picture(pixels: np.ndarray, path: str | os.PathLike[str]) -> None:
    try:
        PIL.Image.fromarray(pixels).save(path)
    except (OSError, ValueError) as error:
        raise Sim3dError(f"cannot save {path}: {error}") from None


def _start_rendering(server: EmbeddedServer) -> None:
    components = server.system.components
    if not server.system.has_system("Sensors"):
        sensors = {"name": "gz::sim::systems::Sensors", "filename": "gz-sim-sensors-system"}
        request = EntityPlugin_V(entity={"id": components.world}, plugins=[sensors])
        server.system.control.request("entity/system/add", request)
        server.iterate_paused()
