"""One picture from a real Gazebo camera, taken without time passing."""

import itertools
import math
import queue
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import PIL.Image

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.backend.bindings import RELEASE, gz_sim
from sim3d_actor.gazebo.backend.components import OUR_PREFIX
from sim3d_actor.gazebo.backend.messages import Boolean, EntityFactory, EntityPlugin_V, Image
from sim3d_actor.gazebo.backend.releases import SDF_VERSION
from sim3d_actor.gazebo.server.embedded import EmbeddedServer
from sim3d_actor.limits import TEXTURE_SIDE
from sim3d_actor.validation.numbers import positive_number
from sim3d_actor.validation.paths import PathLike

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
class Viewpoint:
    """Where a camera stands, and what it takes in."""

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
        """Return a model that holds a sensor of this kind."""
        x, y, z = self.target - self.eye
        pitch = math.atan2(-z, math.hypot(x, y))
        width = int(self.size[0]) + 2 * self.margin
        return _MODEL.format(
            version=SDF_VERSION,
            pose=" ".join(map(str, [*self.eye, 0, pitch, math.atan2(y, x)])),
            kind=kind,
            topic=topic,
            width=width,
            height=int(self.size[1]),
            field_of_view=2 * math.atan(math.tan(self.field_of_view / 2) * width / self.size[0]),
        )


def take_picture(server: EmbeddedServer, viewpoint: Viewpoint, labels: bool) -> np.ndarray:
    """Return height × width × 3 colours or, with `labels`, height × width labels."""
    _start_rendering(server)
    image = _shoot(server, viewpoint, labels)
    pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    pixels = pixels[:, viewpoint.margin : image.width - viewpoint.margin]
    return pixels[:, :, 0].copy() if labels else pixels.copy()


def save_picture(pixels: np.ndarray, path: PathLike) -> None:
    """Write an image file of the type that the path's suffix names."""
    try:
        PIL.Image.fromarray(pixels).save(path)
    except (OSError, ValueError) as error:
        raise Sim3dError(f"cannot save {path}: {error}") from None


def _start_rendering(server: EmbeddedServer) -> None:
    host = server.host
    if not host.has_plugin("Sensors"):
        sensors = {"name": "gz::sim::systems::Sensors", "filename": "gz-sim-sensors-system"}
        request = EntityPlugin_V(entity={"id": host.components.world}, plugins=[sensors])
        host.control.request("entity/system/add", request)
        server.iterate_paused()


def _shoot(server: EmbeddedServer, viewpoint: Viewpoint, labels: bool) -> Any:
    """Create a camera, return its second image, and remove it. Textures may be missing from the first."""
    control = server.host.control
    components = server.host.components
    name = f"{OUR_PREFIX}camera{next(_serial)}"
    topic = "/" + name.replace("::", "/")
    image_topic = f"{topic}/labels_map" if labels else topic

    images: queue.SimpleQueue[Any] = queue.SimpleQueue()
    trigger = control.node.advertise(f"{topic}/trigger", Boolean)
    control.node.subscribe(image_topic, Image, images.put)
    try:
        sdf = viewpoint.sdf("segmentation" if labels else "camera", topic)
        control.request("create", EntityFactory(sdf=sdf, name=name))
        deadline = time.monotonic() + _PATIENCE
        while images.qsize() < 2:
            if time.monotonic() > deadline:
                raise Sim3dError("Gazebo drew nothing. It needs EGL: install libegl1 and Mesa.")
            trigger(Boolean(data=True))
            server.iterate_paused()
    finally:
        control.node.unsubscribe(image_topic)
        components.remove([gz_sim.World(components.world).model_by_name(components.ecm, name)])
        server.iterate_paused()
    images.get()
    return images.get()
