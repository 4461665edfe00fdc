"""The table that holds every actor's values, with a row for each actor and a column for each value."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim3d_actor.spatial.rotations import IDENTITY

VECTOR = (float, 3)
_RAW = {size: np.dtype((np.void, 8 * size)) for size in (3, 4)}


class Column(NamedTuple):
    """How one value is stored."""

    dtype: Any  # anything that NumPy takes for one
    default: object


_BOOKKEEPING: dict[str, Column] = {}


class _Declared:
    """Declares a column of the scene's own. It then steps aside for `Table.__getattr__`."""

    def __init__(self, dtype: object, default: object) -> None:
        self._column = Column(dtype, default)

    def __set_name__(self, owner: type, name: str) -> None:
        _BOOKKEEPING[name] = self._column
        delattr(owner, name)


def _column(dtype: object, default: object) -> Any:
    """Declare a column in the body of `Table`."""
    return _Declared(dtype, default)


class Table:
    """Each column is an attribute: an array with one entry per row, which may be written in place.

    Vectors are in ROS axes and SI units. A column is valid only until the next row is added.
    """

    # Identity
    id: np.ndarray = _column(int, 0)
    name: np.ndarray = _column(object, "")
    is_named: np.ndarray = _column(bool, False)  # someone has chosen the name
    kind: np.ndarray = _column(np.uint16, 0)  # a `Kind`, or 0 in a vacant row
    is_foreign: np.ndarray = _column(bool, False)  # its kind is one of Gazebo's own
    is_present: np.ndarray = _column(bool, False)  # an absent row keeps its values, but nothing meets it

    # The tree
    parent: np.ndarray = _column(int, -1)  # a row
    child_rows: np.ndarray = _column(object, ())
    depth: np.ndarray = _column(int, 0)

    # The pose: relative to the parent, or to the world if the row is free
    position: np.ndarray = _column(VECTOR, 0)
    quaternion: np.ndarray = _column((float, 4), IDENTITY)
    angles: np.ndarray = _column(VECTOR, 0)  # the same rotation as it was written; NaN once it has changed
    is_free: np.ndarray = _column(bool, False)  # Gazebo moves it
    is_coasting: np.ndarray = _column(bool, False)  # its velocities are left over from when Gazebo did

    # Since the last step began
    has_stepped: np.ndarray = _column(bool, False)  # it has been through one
    pose_writes: np.ndarray = _column(np.int32, 0)  # how often the user has set its pose
    velocity_written: np.ndarray = _column(bool, False)
    was_teleported: np.ndarray = _column(bool, False)
    carried_velocity: np.ndarray = _column((float, 6), np.nan)  # linear and angular, before it changed parent
    just_arrived: np.ndarray = _column(bool, False)  # it becomes present at the end of the next step

    # Coordinate systems
    has_own_system: np.ndarray = _column(bool, False)  # otherwise it takes that of the world that it enters
    in_own_axes: np.ndarray = _column(int, 0)  # a bit for each value that must then be read anew

    # Geometry
    has_shape: np.ndarray = _column(bool, False)
    local_bounds: np.ndarray = _column((float, (2, 3)), 0)  # lowest and highest corner, before scaling
    mesh_draft: np.ndarray = _column(object, None)  # mesh arrays that wait for vertices or faces

    # Of a free body, in kg·m² and its own axes, as physics was last told
    inertia: np.ndarray = _column((float, (3, 3)), np.eye(3))
    assembly_inertia: np.ndarray = _column((float, (3, 3)), np.eye(3))  # with all that it holds
    grip: np.ndarray = _column((float, 7), np.nan)  # its pose in the frame of its holder, once it is held

    # Moving by the clock. Each row has a clock of its own, which is that of its scenario if it has one.
    clock_zero: np.ndarray = _column(float, 0)  # the scene's time when that clock showed 0
    clock_stop: np.ndarray = _column(float, np.inf)  # where that clock halts
    trip: np.ndarray = _column(object, None)  # the `Trip` that it is on
    is_following: np.ndarray = _column(bool, False)  # it has one, and its velocities are that trip's
    visits: np.ndarray = _column(object, None)  # N×2 times of entry and exit; None is always

    # Driving
    scenario: np.ndarray = _column(object, None)  # the state of the scenario that it belongs to
    number: np.ndarray = _column(int, 0)  # from 1, within one of the numbered kinds
    design: np.ndarray = _column(object, None)  # the frozen measures of a road or a driving actor

    # Every stored property is a column too. These are the ones that the engine reads.
    user_data: np.ndarray
    coordinate_system: np.ndarray  # an index into `coordinates.NAMES`
    scale: np.ndarray
    is_static: np.ndarray
    shape: np.ndarray
    color: np.ndarray
    transparency: np.ndarray
    shadows: np.ndarray
    two_sided: np.ndarray
    texture: np.ndarray
    texture_transform: np.ndarray
    hidden: np.ndarray
    label: np.ndarray
    linear_velocity: np.ndarray
    angular_velocity: np.ndarray
    mass: np.ndarray
    center_of_mass: np.ndarray
    precise_contacts: np.ndarray
    gravity: np.ndarray
    physics: np.ndarray
    collisions: np.ndarray
    location_locked: np.ndarray
    rotation_locked: np.ndarray
    friction: np.ndarray
    restitution: np.ndarray
    linear_damping: np.ndarray
    angular_damping: np.ndarray
    attached_to: np.ndarray  # an `Entity`, a name that is yet to be looked up, or None
    force: np.ndarray
    torque: np.ndarray
    hit_event_enabled: np.ndarray
    overlap_event_enabled: np.ndarray

    def __init__(self, blank: np.ndarray) -> None:
        """Start with no rows. `blank` is what `blank_record` has made."""
        self.blank = blank
        self._storage = np.zeros(1, blank.dtype)
        self._storage[0] = blank[0]  # NumPy copies one record ten times faster than an array of them
        self.records: np.ndarray = self._storage[:0]

    def __len__(self) -> int:
        return len(self.records)

    if not TYPE_CHECKING:  # so that a misspelt column is a type error

        def __getattr__(self, name: str) -> np.ndarray:
            if name not in self.blank.dtype.fields:
                raise AttributeError(name)
            view = self.__dict__[name] = self.records[name]
            return view

    def column(self, name: str) -> np.ndarray:
        """Return a column whose name is known only at run time."""
        return getattr(self, name)

    def resize(self, size: int) -> None:
        """Add blank rows, or drop the last ones, which must be blank."""
        storage = self._storage
        if size > len(storage):
            storage = np.concatenate([storage, self.blank.repeat(size)])
        self._adopt(storage, size)

    def replace(self, records: np.ndarray, size: int) -> None:
        """Hold a copy of `records`, followed by blank rows up to `size`."""
        self._adopt(np.concatenate([records, self.blank.repeat(size - len(records))]), size)

    def _adopt(self, storage: np.ndarray, size: int) -> None:
        # This also drops the columns, which are views of the old records.
        self.__dict__ = {"blank": self.blank, "_storage": storage, "records": storage[:size]}


def packed(column: np.ndarray) -> np.ndarray:
    """Return a copy of a column of vectors. Taking each as one item of raw bytes is three times as fast."""
    if len(column) < 100:  # too few to make up for the views
        return column.copy()
    return column.view(_RAW[column.shape[1]]).copy().view(float)


def gathered(column: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return `column[rows]` of a column of vectors, by the same trick as `packed`."""
    return column.view(_RAW[column.shape[1]])[:, 0][rows].view(float).reshape(len(rows), column.shape[1])


def blank_record(property_columns: Mapping[str, Column]) -> np.ndarray:
    """Return an array of one record with every default, for tables that have these further columns."""
    columns = _BOOKKEEPING | dict(property_columns)
    layout = np.dtype([(name, each.dtype) for name, each in columns.items()], align=True)
    blank = np.zeros(1, layout)
    for name, each in columns.items():
        blank[name][0] = each.default
    return blank
