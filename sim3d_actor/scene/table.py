"""The columns of a scene's table: one for each stored property, and the scene's own bookkeeping."""

from typing import Any

import numpy as np

from sim3d_actor.scene.properties import PROPERTIES
from sim3d_actor.spatial.rotations import IDENTITY

# Values of the column `foreign`, for the parts of Gazebo models that are not ours.
FOREIGN_MODEL, FOREIGN_LINK, FOREIGN_COLLISION = 1, 2, 3

_BOOKKEEPING: dict[str, tuple[Any, Any]] = {
    "id": (int, 0),
    "alive": (bool, False),  # the row is in use
    "present": (bool, False),
    "foreign": (np.uint8, 0),
    "parent": (int, -1),
    "child_rows": (object, ()),
    "depth": (int, 0),
    "position": ((float, 3), 0),  # relative to the parent, or to the world if `free`
    "quaternion": ((float, 4), IDENTITY),
    "angles": ((float, 3), 0),  # the same rotation as it was written; NaN once it has changed since
    "free": (bool, False),  # Gazebo moves it
    "settled": (bool, False),  # it has been through a step
    "written": (bool, False),  # the user has set its pose since the last step
    "pushed": (bool, False),  # likewise its velocity
    "driven": (bool, False),  # a script has set its pose and velocity for this step
    "arrived": (bool, False),  # a script has made it present for the end of this step
    "system_given": (bool, False),
    "has_shape": (bool, False),
    "shape_authored": (bool, False),  # given in the actor's own axes, unlike a file's
    "local_bounds": ((float, (2, 3)), 0),
    "spec": (object, None),  # these two are a driving scenario's, and are here so that a reset restores them
    "trip": (object, None),
    "mesh_draft": (object, None),  # mesh arrays that wait for vertices or faces
}
_COLUMNS = _BOOKKEEPING | {
    name: (field.dtype, field.stored_default) for name, field in PROPERTIES.items() if field.dtype is not None
}

BLANK_ROW = np.zeros(1, np.dtype([(name, dtype) for name, (dtype, _) in _COLUMNS.items()], align=True))
for _name, (_, _default) in _COLUMNS.items():
    BLANK_ROW[_name][0] = _default
