"""Whatever is done to a world, in whatever order, Gazebo holds what the scene says and nothing else.

For a long run, set SIM3D_EXAMPLES=1000.
"""

import os
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import engine_of
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from scenes import describe
from scipy.spatial.transform import Rotation

import sim3d_actor as sim3d
from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.actors.property_types import Flag
from sim3d_actor.gazebo.backend.bindings import gz_sim
from sim3d_actor.gazebo.backend.messages import Geometry
from sim3d_actor.gazebo.backend.values import pose_values
from sim3d_actor.scene.behaviour import Behaviour
from sim3d_actor.scene.checkpoint import transaction
from sim3d_actor.scene.kinds import Kind
from sim3d_actor.spatial.coordinates import NAMES

pytestmark = pytest.mark.filterwarnings("ignore::sim3d_actor.Sim3dWarning")


def vectors(*values):
    return st.tuples(*[st.sampled_from(values)] * 3)


KINDS = st.sampled_from(["box", "sphere", "cylinder", "cone", "torus", "plane"])
SHAPES = st.fixed_dictionaries({"type": KINDS, "size": vectors(1, 0.4, 1.5)})
FLAGS = [name for name, field in PROPERTIES.items() if isinstance(field, Flag)]
VALUES = {
    "name": st.sampled_from(["a", "b", "a_sae", "world", "left wheel", 'a<b>&"c"', "../x", "箱"]),
    "shape": SHAPES | st.none(),
    "translation": vectors(0, 0.6, -0.7, 1.3, 4),
    "rotation": vectors(0, 0.5, np.pi / 2, -2.5),
    "scale": vectors(1, 0.5, 2),
    "mobility": st.sampled_from(["movable", "static"]),
    "coordinate_system": st.sampled_from(NAMES),
    "color": vectors(0, 1),
    "mass": st.sampled_from([0.1, 20]),
    "center_of_mass": vectors(0, 0.2),
    **dict.fromkeys(["linear_damping", "angular_damping"], st.sampled_from([0, 2, 1e4])),
    **dict.fromkeys(["linear_velocity", "angular_velocity", "force", "torque"], vectors(0, 1, -3)),
    **dict.fromkeys(["friction", "restitution", "transparency"], st.sampled_from([0, 0.5, 1])),
    **dict.fromkeys(FLAGS, st.booleans()),
}
CHANGES = st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3, unique=True).flatmap(
    lambda names: st.fixed_dictionaries({name: VALUES[name] for name in names})
)
ROLES = st.sampled_from([{"physics": True}, {"collisions": False}, {}, {"linear_velocity": [2, 0, 0]}])
INDEX = st.integers(0, 11)
has_actors = precondition(lambda self: len(self.world.actors))


class Listener(Behaviour):
    def __init__(self, note):
        self.note = note

    def after_step(self, step, events):
        for event in events:
            self.note(event)


class Operations(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world, self.folder = sim3d.World(), tempfile.TemporaryDirectory()
        self.engine = engine_of(self.world)
        self.scene = self.engine.scene
        self.components = self.engine.stepper.host.components
        self.overlaps, self.start = set(), None
        self.engine.runner.host(Listener(self.note))

    def teardown(self):
        self.world.close()
        self.folder.cleanup()

    def pick(self, index):
        return self.world.actors[-1 - index % len(self.world.actors)]

    def state(self):
        return {actor.id: describe(actor) for actor in self.world.actors}

    def attempt(self, action):
        """A change may be refused, but then as a whole."""
        before = self.state()
        try:
            action()
        except sim3d.Sim3dError:
            assert self.state() == before

    def note(self, event):
        assert np.isfinite(event.location).all()
        if isinstance(event, sim3d.OverlapEvent):
            pair = event.actor.id, event.other_id
            assert (pair in self.overlaps) != event.begin
            self.overlaps ^= {pair}

    @initialize(actors=st.lists(st.tuples(ROLES, SHAPES, VALUES["translation"]), min_size=3, max_size=5))
    def populate(self, actors):
        for role, shape, translation in actors:
            self.create(role, shape, {"translation": translation}, None)
        self.create({}, {"type": "box"}, {"translation": [0, 0, 1]}, 0)

    @rule(role=ROLES, shape=SHAPES, changes=CHANGES, parent=st.none() | INDEX)
    def create(self, role, shape, changes, parent):
        values = {"shape": shape, "hit_event_enabled": True, "overlap_event_enabled": True} | role | changes
        parent = self.pick(parent) if parent is not None and len(self.world.actors) else None
        self.attempt(lambda: self.world.add(sim3d.Actor(**values), parent))

    @has_actors
    @rule(index=INDEX)
    def delete(self, index):
        self.world.remove(self.pick(index))

    @has_actors
    @rule(index=INDEX, parent=st.none() | INDEX)
    def reparent(self, index, parent):
        actors = self.world.actors
        before = self.scene.poses
        self.attempt(lambda: self.pick(index).set(parent=None if parent is None else self.pick(parent)))
        rows = self.scene.rows_of(actor.entity for actor in actors)
        for old, new in zip(before.at(rows), self.scene.poses.at(rows), strict=True):
            assert new == pytest.approx(old, abs=1e-6)

    @has_actors
    @rule(index=INDEX, holder=st.none() | INDEX)
    def attach_and_step(self, index, holder):
        holder = None if holder is None else self.pick(holder)
        self.attempt(lambda: self.pick(index).set(physics=True, attached_to=holder))
        self.step(1)

    @has_actors
    @rule(index=INDEX, changes=CHANGES, branch=st.booleans())
    def change(self, index, changes, branch):
        self.attempt(lambda: (self.pick(index).branch() if branch else self.pick(index)).set(**changes))

    @has_actors
    @rule(index=INDEX, changes=CHANGES)
    def fail_a_batch(self, index, changes):
        before = self.state()
        with suppress(sim3d.Sim3dError), transaction(self.scene):
            self.pick(index).set(**changes)
            self.world.add(sim3d.Actor(shape="box", physics=True), self.pick(index))
            self.world.remove(self.pick(index + 1))
            self.world["no such actor"]
        assert self.state() == before

    @precondition(lambda self: 0 < len(self.world.actors) < 12)
    @rule(index=INDEX, suffix=st.sampled_from(["yaml", "mat"]))
    def save_and_load(self, index, suffix):
        original, path = self.pick(index), Path(self.folder.name, f"saved.{suffix}")
        if original.name != "ground":
            original.save(path)
            loaded = self.world.add(sim3d.Actor().load(path))
            for name in "mass", "physics", "mobility", "collisions", "coordinate_system":
                assert loaded.gather(name) == original.gather(name)

    @rule()
    def reset(self):
        expected = self.state() if self.start is None else self.start
        self.world.reset()
        self.overlaps = set()
        assert (self.state(), self.world.time) == (expected, 0)
        self.sync()

    @rule()
    def mark_start(self):
        self.world.mark_start()
        self.start = self.state()

    @rule()
    def sync(self):
        self.world.sync()
        self.check_models()

    @rule(steps=st.sampled_from([1, 1, 2, 8]))
    def step(self, steps):
        self.start = self.state() if self.start is None else self.start
        due = self.world.time + steps * 0.02
        for _ in range(steps):
            try:
                self.world.step()
            except sim3d.Sim3dError as error:  # a new parent has closed a ring of grips, or a name has gone
                assert "is let go" in str(error)
        assert self.world.time == pytest.approx(due) == self.engine.stepper.host.time
        self.check_models()
        self.check_solids()
        self.check_overlaps()

    @rule(role=ROLES, shape=SHAPES, changes=CHANGES, parent=INDEX, index=INDEX)
    def replace_and_step(self, role, shape, changes, parent, index):
        if len(self.world.actors):
            self.delete(index)
        self.create(role, shape, changes, parent)
        self.step(1)

    @has_actors
    @rule(index=INDEX, changes=CHANGES)
    def change_and_step(self, index, changes):
        self.change(index, changes, branch=False)
        self.step(1)

    @invariant()
    def poses_are_finite(self):
        assert all(np.isfinite(values).all() for values in self.scene.poses)

    # What Gazebo holds, through its own bindings

    def models(self):
        ecm = self.components.ecm
        models = map(gz_sim.Model, gz_sim.World(self.components.world).models(ecm))
        return [(model.name(ecm), model) for model in models]

    def check_pose(self, entity, position, quaternion):
        pose = pose_values(gz_sim.Link(entity).world_pose(self.components.ecm))
        assert pose[:3] == pytest.approx(position, abs=1e-4)
        assert (Rotation.from_quat(pose[3:]).inv() * Rotation.from_quat(quaternion)).magnitude() < 1e-4

    def check_models(self):
        world, models = self.world, [(name, m) for name, m in self.models() if "::" not in name]
        assert sorted(name for name, _ in models) == sorted(world.actors.name)
        parents = self.components.read("ParentEntity", range(self.components.last_entity + 1))
        assert set(map(int, parents.values())) <= {*parents, self.components.world}
        visuals = {int(parents[v]): v for v in self.components.read("Transparency", parents)}
        for name, model in models:
            actor, poses = world[name], self.scene.poses
            self.check_pose(
                model.entity(), poses.position[actor.entity.row], poses.quaternion[actor.entity.row]
            )
            assert (model.entity() in visuals) == bool(actor.shape and not actor.hidden)
            if visual := visuals.get(model.entity()):
                self.check_size(visual, actor)

    def check_size(self, entity, actor):
        geometry = Geometry.FromString(self.components.read("Geometry", [entity])[entity])
        if geometry.HasField("box"):
            size = actor.shape.size * self.scene.poses.scale[actor.entity.row]
            assert [getattr(geometry.box.size, c) for c in "xyz"] == pytest.approx(size)

    def check_solids(self):
        world, ecm, poses = self.world, self.components.ecm, self.scene.poses
        solids = [(name.split("::")[0], model) for name, model in self.models() if "::" in name]
        assert len(dict(solids)) == len(solids)
        colliding = [actor for actor in world.actors if actor.shape and actor.collisions]
        parts = Counter(carrier(actor) for actor in colliding)
        scripted = [actor for actor in colliding if not carrier(actor)]
        bodies = [actor for actor in world.actors if carrier(actor) is actor]
        assert {a.name for a in bodies} <= dict(solids).keys() <= {a.name for a in bodies + scripted}
        for name, model in solids:
            actor, link = world[name], gz_sim.Link(model.canonical_link(ecm))
            position, quaternion, scale = poses.at(actor.entity.row)
            assert link.collision_count(ecm) == (parts[actor] if actor in bodies else 1)
            if actor in bodies:
                arm = self.scene.table.center_of_mass[actor.entity.row] * scale
                position = position + Rotation.from_quat(quaternion).apply(arm)
            elif actor.entity.kind is not Kind.GROUND:  # whose collider is wider than it
                self.check_size(link.collisions(ecm)[0], actor)
            if actor in bodies or (any(parts) and not is_moving(actor)):
                self.check_pose(model.entity(), position, quaternion)
        for actor in scripted:
            if any(boxes_meet(actor, other) for other in colliding if carrier(other)):
                assert actor.name in dict(solids)

    def check_overlaps(self):
        actors = {actor.id: actor for actor in self.world.actors}
        for first, second in self.overlaps:
            if first in actors:
                assert (second, first) in self.overlaps and boxes_meet(actors[first], actors[second])
                assert actors[first].overlap_event_enabled
                assert not (actors[first].collisions and actors[second].collisions)


def carrier(actor):
    """Return the free body that an actor moves with, if any."""
    while actor and not (actor.physics and actor.mobility == "movable"):
        actor = actor.parent
    return actor


def is_moving(actor):
    """A collider that moves is a physics step behind. A written pose is swept to, like a velocity."""
    sweep = engine_of(actor.parent_world).runner.motion.sweep(actor.entity.rows)
    return abs(sweep.linear).max() + abs(sweep.angular).max() > 1e-9


def boxes_meet(first, second):
    a, b = first.entity.scene.bounds(np.array([first.entity.row, second.entity.row]))
    return (a[0] <= b[1] + 1e-3).all() and (b[0] <= a[1] + 1e-3).all()


TestOperations = Operations.TestCase
TestOperations.settings = settings(
    max_examples=int(os.environ.get("SIM3D_EXAMPLES", 8)),
    stateful_step_count=40,
    suppress_health_check=list(HealthCheck),
)
