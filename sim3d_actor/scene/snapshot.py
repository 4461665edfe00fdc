"""All poses of a scene at one moment."""

from sim3d_actor.spatial.poses import Forest, Poses


class PoseSnapshot:
    """It works out the poses in the world only when asked, since a scenario alone seldom needs them.

    Attributes:
        as_stored: The poses as they were given.
    """

    __slots__ = ("_forest", "_poses", "as_stored")

    def __init__(self, poses: Poses, forest: Forest | None = None) -> None:
        """With a `forest`, positions and quaternions are relative to the parents in it."""
        self._poses = self.as_stored = poses
        self._forest = None if forest is None or forest.is_flat else forest

    @property
    def in_world(self) -> Poses:
        """One pose for each row that the scene had then."""
        if self._forest is not None:
            self._poses = self._forest.world_poses(*self._poses)
            self._forest = None
        return self._poses
