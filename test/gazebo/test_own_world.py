"""Users' own worlds, and the models in them."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
import trimesh
from helpers import G, ball, box, engine_of, gazebo_node, poses_in_gazebo, record, wait_for
from pytest import approx

import sim3d_actor as sim3d
from sim3d_actor.gazebo.backend.bindings import RELEASE, gz_sim
from sim3d_actor.gazebo.backend.components import TYPE_IDS
from sim3d_actor.gazebo.backend.messages import (
    Empty,
    Entity,
    EntityFactory,
    Pose,
    SerializedStepMap,
    StringMsg,
    Twist,
    WorldControlState,
)

ROBOT_WORLD = Path(__file__).parents[2] / "examples" / "robot.sdf"
CUBE, SPHERE = "<box><size>1 1 1</size></box>", "<sphere><radius>0.5</radius></sphere>"
SYSTEMS = {
    name: f'<plugin filename="gz-sim-{file}-system" name="gz::sim::systems::{name}"/>'
    for name, file in {
        "Physics": "physics",
        "UserCommands": "user-commands",
        "SceneBroadcaster": "scene-broadcaster",
        "Contact": "contact",
    }.items()
}
NO_DEFAULTS = (
    "<gz:policies><include_server_config_plugins>false</include_server_config_plugins></gz:policies>"
)


def link(name="body", geometry=CUBE, pose="0 0 0 0 0 0", surface=""):
    collision = f"<collision name='c'><geometry>{geometry}</geometry><surface>{surface}</surface></collision>"
    return f"<link name='{name}'><pose>{pose}</pose>{collision}</link>"


def model(name, at=(0, 0, 0.5), content=None, static=False, yaw=0, **of_link):
    pose = " ".join(map(str, [*at, 0, 0, yaw]))
    content = content or link(**of_link)
    return f"<model name='{name}'><static>{static:d}</static><pose>{pose}</pose>{content}</model>"


def friction(mu):
    return f"<friction><ode><mu>{mu}</mu><mu2>{mu}</mu2></ode></friction>"


FLOOR = model("floor", (0, 0, 0), static=True, geometry="<plane><normal>0 0 1</normal></plane>")


@pytest.fixture
def open_world(tmp_path):
    def start(*content, name="theirs", step=0.002, **options):
        physics = f"<physics type='dart'><max_step_size>{step}</max_step_size></physics>"
        path = tmp_path / "their world.sdf"
        path.write_text(f"<sdf version='1.11'><world name='{name}'>{physics}{''.join(content)}</world></sdf>")
        return worlds.enter_context(sim3d.World(world_file=path, **options))

    with ExitStack() as worlds:
        yield start


@pytest.fixture
def robot_world():
    with sim3d.World(world_file=ROBOT_WORLD) as world:
        yield world


def drive(world, speed, seconds, turn=0):
    publish = gazebo_node().advertise("/cmd_vel", Twist)
    for _ in range(round(seconds / world.sample_time)):
        publish(Twist(linear={"x": speed}, angular={"z": turn}))
        world.step()


def ask(world, service, message):
    engine_of(world).stepper.host.control.request(service, message)
    world.step()


def spawn(world, text):
    ask(world, "create", EntityFactory(sdf=f"<sdf version='1.11'>{text}</sdf>"))


def gazebo_models(world):
    components = engine_of(world).stepper.host.components
    return map(gz_sim.Model, gz_sim.World(components.world).models(components.ecm))


def names(group):
    return [actor.name for actor in group]


# Worlds


@pytest.mark.parametrize(
    ("name", "systems"),
    [
        ("default", []),
        ("a world with spaces", ["Contact"]),
        ("größe@1 &amp; 2", ["SceneBroadcaster", "UserCommands", "Physics"]),
        ("bare", ["Physics", None]),
    ],
)
def test_a_world_keeps_its_gravity_and_step_whatever_its_name_and_systems(open_world, name, systems):
    listed = [SYSTEMS.get(system, NO_DEFAULTS) for system in systems]
    world = open_world("<gravity>0 0 -2</gravity>", *listed, model("crate", (5, 0, 9)), name=name, step=0.004)
    ours = ball(world, [0, 0, 9])
    for _ in range(2):
        world.run(1)
        fallen = 2 * 1 * (1 + 0.004) / 2  # as semi-implicit Euler has it
        assert (ours.translation[2], world["crate"].translation[2]) == approx((9 - fallen, 9 - fallen))
        world.reset()
        assert world["crate"].translation == approx([5, 0, 9])


def test_a_step_is_a_whole_number_of_the_worlds_own(open_world):
    assert open_world(step=0.003).sample_time == 0.021


def test_only_a_world_without_scenery_gets_our_ground(open_world):
    assert names(open_world(model("crate")).actors) == ["ground"]
    assert not names(open_world(model("submarine", (0, 0, -3))).actors)
    assert not names(open_world("<gravity>0 0 0</gravity>", model("satellite")).actors)
    world = open_world(FLOOR)
    resting = ball(world, [300, 0, 1])
    world.run(1)
    assert "ground" not in world
    assert resting.translation[2] == approx(0.25, abs=0.01)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<model", "cannot read"),
        ("<model name='empty'/>", "could not load"),
        (model("twin") + model("twin"), "could not load"),
        (FLOOR + "<include><uri>model://nowhere</uri></include>", "could not load"),
        pytest.param(
            NO_DEFAULTS + SYSTEMS["Contact"],
            "gz-sim-physics-system",
            marks=pytest.mark.skipif(not RELEASE.completes_plugins, reason="this Gazebo has no such policy"),
        ),
    ],
    ids=["xml", "no link", "twins", "include", "no physics"],
)
def test_a_broken_world_is_one_error(open_world, content, message):
    with pytest.raises(sim3d.Sim3dError, match=message):
        open_world(content)
    assert names(open_world(FLOOR).models) == ["floor"]


# Reading their models


def test_links_of_included_and_nested_models_are_parts(open_world, tmp_path):
    arm = model("arm", (0, 0, 1), link("hand", pose="1 0 0 0 0 0"), yaw=np.pi / 2)
    (tmp_path / "crane.sdf").write_text(
        f"<sdf version='1.11'>{model('x', content=link() + arm, static=True)}</sdf>"
    )
    place = "<name>my crane</name><pose>1 2 3 0 0 1</pose>"
    world = open_world(f"<include><uri>{tmp_path}/crane.sdf</uri>{place}</include>")
    world.step()
    crane = world["my crane"]
    assert names(world.find_by("name", "crane", "contains")) == ["my crane"]
    assert names(crane.children) == ["my crane::body", "my crane::arm::hand"]
    translation, rotation, _ = world.get_transform(crane, "SAE")
    assert translation == approx(np.array([[1, -2, -3], [0, 0, 0], [0, -1, -1]]))
    assert rotation[:, 2] == approx([-1, 0, -np.pi / 2])


def test_a_robots_pose_and_velocity_are_gazebos(robot_world):
    world, robot = robot_world, robot_world["robot"]
    drive(world, 0.5, 2, turn=0.5)
    assert robot.translation == approx(poses_in_gazebo("warehouse", world.sync)["robot"][:3])
    assert np.linalg.norm(robot.linear_velocity) == approx(0.5, rel=0.1)
    assert robot.angular_velocity[2] == approx(0.5, rel=0.1)
    assert world.get_transform(robot).translation[2] == approx([0, 0.24, 0], abs=1e-6)


def test_a_fast_wheel_has_its_true_angular_velocity(open_world):
    spin = "<plugin filename='gz-sim-velocity-control-system' name='gz::sim::systems::VelocityControl'>"
    world = open_world(
        model("top", (0, 0, 9), link() + spin + "<initial_angular>0 0 200</initial_angular></plugin>")
    )
    world.step(3)
    assert world["top::body"].angular_velocity == approx([0, 0, 200], abs=0.1)


@pytest.mark.parametrize("name", ["crate", "crate::body"])
def test_their_models_are_read_only(open_world, name):
    world = open_world(model("crate"))
    ours = box(world, [5, 0, 0])
    theirs = world[name]
    for attempt in (
        lambda: theirs.set(translation=[1, 1, 1]),
        lambda: theirs.set(color="red"),
        lambda: theirs.set(parent=ours),
        lambda: theirs.create_shape("sphere"),
        lambda: world.set_transform(theirs, translation=[1, 1, 1]),
        lambda: world.select([ours, theirs]).set(mass=2),
        lambda: world.add(theirs, ours),
        lambda: world.remove(theirs),
    ):
        with pytest.raises(sim3d.Sim3dError, match="Gazebo"):
            attempt()
    assert ours.mass == 1
    assert box(world, [9, 0, 0], name="crate").name == "crate_1"


def test_a_model_that_gazebo_moves_is_followed(open_world):
    world = open_world(FLOOR, model("shelf", static=True), model("crate", (3, 0, 0.5)))
    for name, y in ("shelf", 4), ("crate", 8):
        ask(world, "set_pose", Pose(name=name, position={"y": y, "z": 0.5}, orientation={"w": 1}))
        world.step()
        assert world[name].translation == approx([0, y, 0.5], abs=1e-3)
        assert world[f"{name}::body"].world_translation == approx([0, y, 0.5], abs=1e-3)
        assert world[name].linear_velocity == approx([0, 0, 0], abs=0.01)


# Models that come and go


def test_a_model_spawned_into_the_built_in_world_lands_on_actors(world):
    table = box(world, [0, 0, 0.5], hit_event_enabled=True)
    hits = record(table)
    world.step(3)
    spawn(world, model("crate", (0, 0, 1.6)))
    spawn(world, model("other", (5, 0, 0.5)))
    world.run(1)
    assert world.models.translation[:, 2] == approx([1.5, 0.5], abs=0.01)
    assert [hit.other_name for hit in hits] == ["crate"]


def test_a_spawned_model_returns_to_its_place_at_our_reset_but_not_at_gazebos(world):
    world.step(3)
    spawn(world, model("gone"))
    ask(world, "remove", Entity(name="gone", type="MODEL"))
    place = {"position": {"x": 2, "z": 3}, "orientation": {"w": 1}}
    ask(
        world,
        "create",
        EntityFactory(sdf=f"<sdf version='1.11'>{model('x')}</sdf>", name="crate", pose=place),
    )
    crate = world["crate"]
    for _ in range(3):
        world.reset()
        assert list(world.models) == [crate]
        assert crate.translation == approx([2, 0, 3], abs=1e-9)
        world.run(0.5)
        assert crate.translation[2] == approx(3 - G * 0.5 * 0.502 / 2)
    engine_of(world).stepper.host.control.reset(paused=False)
    world.step(2)
    assert not names(world.models)


def test_a_scene_file_may_name_a_model_that_is_spawned_later(open_world, tmp_path):
    world = open_world(FLOOR)
    (scene := tmp_path / "scene.yaml").write_text("""actors:
      - {name: hat, parent: crate, translation: [0, 0, 1]}
      - {name: load, parent: "crate::body", shape: box, scale: [.2, .2, .2], translation: [0, 0, 2],
         physics: true}
    """)
    with pytest.warns(sim3d.Sim3dWarning, match="there is no 'crate' yet"):
        hat, load = world.load(scene)
    world.run(0.2)
    assert "crate" not in world and not names(world.actors)
    with pytest.raises(sim3d.Sim3dError, match="not in Gazebo yet"):
        world["crate"]
    spawn(world, model("crate", (4, 0, 0.5)))
    for _ in range(2):
        world.run(1)
        assert hat.parent is world["crate"]
        assert hat.world_translation == approx([4, 0, 1.5], abs=0.01)
        assert load.world_translation == approx([4, 0, 1.1], abs=0.01)
        world.reset()


def test_a_child_of_a_link_that_never_comes_is_reported(world, tmp_path, caplog):
    (scene := tmp_path / "scene.yaml").write_text("actors: [{name: hat, parent: 'crate::hed'}]")
    with pytest.warns(sim3d.Sim3dWarning):
        world.load(scene)
    spawn(world, model("crate"))
    assert "no link 'crate::hed', so 'hat' is left out" in caplog.text
    assert names(world["crate"].children) == ["crate::body"]


def test_bodies_at_rest_stay_put_when_ros_gz_zeroes_every_canonical_link(open_world):
    world = open_world(FLOOR, model("crate", (3, 0, 0.5)), model("wall", (0, 5, 0.5), static=True))
    hovering = box(world, [7, 0, 2], physics=True, gravity=False)
    world.run(1)
    components = engine_of(world).stepper.host.components
    links = [model.canonical_link(components.ecm) for model in gazebo_models(world)]
    zeros = {"WorldPose": b"0 0 0 0 0 0", "WorldLinearVelocity": b"0 0 0", "WorldAngularVelocity": b"0 0 0"}
    written = [{"type": TYPE_IDS[name], "component": value} for name, value in zeros.items()]
    entities = [{"id": link, "components": written} for link in links if link]
    assert len(entities) == 4
    ask(world, "control/state", WorldControlState(state={"entities": entities}))
    world.step(2)
    assert hovering.translation == approx([7, 0, 2])
    assert world["crate::body"].world_translation == approx([3, 0, 0.5], abs=1e-3)
    assert world["wall::body"].world_translation == approx([0, 5, 0.5])


def test_a_removed_model_leaves_triggers_and_a_reset_brings_it_back(open_world):
    world = open_world(FLOOR, model("crate"))
    crate, zone = world["crate"], box(world, [0, 0, 0.5], 2, collisions=False, overlap_event_enabled=True)
    hat, events = box(world, [0, 0, 1], 0.2, parent=crate), record(zone)
    for _ in range(2):
        world.step(2)
        ask(world, "remove", Entity(name="crate", type="MODEL"))
        world.step(2)
        assert crate.removed and hat.removed
        assert [(event.kind, event.other_name) for event in events] == [
            ("begin_overlap", "crate"),
            ("end_overlap", "crate"),
        ]
        events.clear()
        world.reset()
        assert world["crate"] is hat.parent is crate


def test_a_spawned_model_may_have_an_actors_name(world):
    ours = box(world, [5, 0, 0.5], name="crate")
    spawn(world, model("crate"))
    world.step()
    [theirs] = world.models
    assert world["crate"] is ours
    assert theirs.translation == approx([0, 0, 0.5], abs=0.01)


def test_what_a_lagging_window_sends_back_with_play_does_not_return(world):
    engine_of(world).stepper.mirror.visible.welcome_window()
    table, runner = box(world, [0, 0, 0.5]), box(world, [9, 0, 0.5], name="runner")
    resting = ball(world, [0, 0, 1.25])
    world.step(5)
    node, states = gazebo_node(), []
    node.subscribe("/world/sim3d/state", SerializedStepMap, states.append)
    try:  # the whole state is published along with a change
        box(world, [20, 0, 0.5])
        node.request("/world/sim3d/state_async", StringMsg(data="/nobody"), Empty, 0.001)
        world.sync()
        wait_for(lambda: states)
    finally:
        node.unsubscribe("/world/sim3d/state")
    believed = [
        {"id": entity.id, "components": entity.components.values()}
        for entity in states[0].state.entities.values()
    ]
    world.remove(table)
    runner.translation = [9, 1, 0.5]
    world.step(2)
    world.sync()
    ask(world, "control/state", WorldControlState(state={"entities": believed}))
    world.run(1)
    in_gazebo = poses_in_gazebo(meanwhile=world.sync)
    assert not names(world.models) and table.name not in in_gazebo
    assert in_gazebo["runner"][:3] == approx([9, 1, 0.5])
    assert resting.translation[2] == approx(0.25, abs=0.01)


def test_gazebos_own_reset_is_like_ours(open_world):
    world = open_world(FLOOR, model("crate", (0, 0, 3)))
    hat = box(world, [0, 0, 1], 0.2, parent="crate")
    world.run(0.5)
    height = hat.world_translation[2]
    engine_of(world).stepper.host.control.reset(paused=False)
    world.step(2)
    world.run(0.5 - world.time)
    assert hat.world_translation[2] == approx(height)


# Meeting their models


@pytest.mark.parametrize("uri", ["parts/ring.stl", "model://parts/ring.stl", "file://{}/parts/ring.stl"])
def test_triggers_and_clicks_follow_a_meshs_true_shape(open_world, tmp_path, monkeypatch, uri):
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(tmp_path))
    (tmp_path / "parts").mkdir()
    trimesh.creation.annulus(1, 2, height=1).export(tmp_path / "parts" / "ring.stl")
    mesh = f"<mesh><uri>{uri.format(tmp_path)}</uri><scale>2 2 1</scale></mesh>"
    world = open_world(FLOOR, model("ring", static=True, geometry=mesh))
    probe = box(
        world, [0, 0, 0.25], 0.5, collisions=False, overlap_event_enabled=True, linear_velocity=[1, 0, 0]
    )
    assert world.click([9, 0, 0.25], [-1, 0, 0]) is None
    assert world.click([1, 0, 0.25], [-1, 0, 0]).actor is probe
    events = record(probe)
    world.run(5)
    assert [event.other_name for event in events] == ["ring", "ring"]
    assert [event.time for event in events] == approx([1.75, 4.25], abs=0.03)


@pytest.mark.parametrize("version", ["10", "tip"])
def test_a_mesh_in_gazebos_fuel_cache_is_known(open_world, tmp_path, monkeypatch, version):
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path))
    for number, height in {"9": 4, "10": 2}.items():
        folder = tmp_path / "fuel.invalid" / "owner" / "models" / "plinth" / number
        folder.mkdir(parents=True)
        (folder / "model.config").write_text("<model><name>Plinth</name></model>")
        trimesh.creation.box([3, 3, height]).export(folder / "plinth.stl")
    mesh = f"<mesh><uri>https://fuel.invalid/1.0/Owner/models/Plinth/{version}/files/plinth.stl</uri></mesh>"
    world = open_world(FLOOR, model("plinth", (0, 0, 0), static=True, geometry=mesh))
    crate = box(world, [0, 0, 1.3], 0.5, physics=True)
    trigger = box(world, [1, 1, 1], 0.2, collisions=False, overlap_event_enabled=True)
    above = box(world, [1, 1, 1.9], 0.5, collisions=False, overlap_event_enabled=True)
    events, events_above = record(trigger), record(above)
    world.run(0.5)
    assert crate.translation[2] == approx(1.25, abs=0.02)
    assert (len(events), events_above) == (1, [])


def square(half):
    corners = [(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]
    return f"<polyline><height>1</height>{''.join(f'<point>{x} {y}</point>' for x, y in corners)}</polyline>"


def test_triggers_follow_polylines_and_their_holes(open_world):
    world = open_world(FLOOR, model("yard", (0, 0, 0), static=True, geometry=square(3) + square(2)))
    probe = box(
        world, [0, 0, 0.5], 0.5, collisions=False, overlap_event_enabled=True, linear_velocity=[1, 0, 0]
    )
    events = record(probe)
    world.run(4)
    assert [event.time for event in events] == approx([1.75, 3.25], abs=0.021)


def test_a_model_of_polylines_lands_on_actors(open_world):
    world = open_world(FLOOR, model("crate", (0, 0, 1.1), geometry=square(0.5)))
    box(world, [0, 0, 0.5], [3, 3, 1])
    world.run(1)
    assert world["crate"].translation[2] == approx(1, abs=0.02)


def test_a_model_whose_mesh_only_gazebo_can_read_still_lands_on_actors(
    open_world, tmp_path, monkeypatch, caplog
):
    trimesh.creation.icosphere(radius=0.5).export(tmp_path / "ball.stl")
    monkeypatch.setattr(sim3d.limits, "TRIANGLES", 100)
    world = open_world(FLOOR, model("crate", (0, 0, 1.6), geometry="<mesh><uri>ball.stl</uri></mesh>"))
    box(world, [0, 0, 0.5], [3, 3, 1])
    world.run(1)
    assert "ball.stl" in caplog.text
    assert world["crate"].translation[2] == approx(1.5, abs=0.02)


def test_a_scripted_actor_hits_their_scenery(open_world):
    world = open_world(FLOOR, model("wall", (3, 0, 0.5), static=True))
    hits = record(box(world, [0, 0, 0.5], linear_velocity=[2, 0, 0], hit_event_enabled=True))
    world.run(1.5)
    assert [(hit.other_name, round(hit.time, 2)) for hit in hits] == [("wall", 1.0)]


@pytest.mark.parametrize(("theirs", "ours"), [(0, 1), (0.2, 0.6), (1, 0.3)])
def test_friction_with_their_model_is_the_lower_one(open_world, theirs, ours):
    world = open_world(model("crate", surface=friction(theirs)), ground=False)
    box(world, [0, 0, -0.5], [20, 20, 1], friction=ours, location_locked=True, linear_velocity=[5, 0, 0])
    world.run(1)
    assert world["crate::body"].linear_velocity[0] == approx(min(theirs, ours) * G, abs=0.05)


@pytest.mark.parametrize(("theirs", "ours"), [(0, 1), (0.8, 0.4)])
def test_restitution_with_their_model_is_the_average(open_world, theirs, ours):
    bounce = f"<bounce><restitution_coefficient>{theirs}</restitution_coefficient></bounce>"
    world = open_world("<gravity>0 0 0</gravity>", model("wall", (2, 0, 0.5), static=True, surface=bounce))
    thrown = ball(world, [0, 0, 0.5], restitution=ours, linear_velocity=[4, 0, 0])
    world.run(1)
    assert thrown.linear_velocity[0] == approx(-4 * (theirs + ours) / 2, abs=0.01)


def test_their_models_meet_each_other_as_they_do_without_us(open_world):
    def bouncy(value):
        return f"<bounce><restitution_coefficient>{value}</restitution_coefficient></bounce>"

    world = open_world(
        model("slab", (0, 0, -0.5), static=True, surface=bouncy(0.5)),
        model("ball", (0, 0, 2.5), geometry=SPHERE, surface=bouncy(0.8)),
    )
    world.run(0.7)
    heights = [world.step() or world["ball"].translation[2] for _ in range(25)]
    assert max(heights) - 0.5 == approx(2 * (0.5 * 0.8) ** 2, abs=0.02)


def test_a_scripted_actor_blocks_a_robot(robot_world):
    wall = box(robot_world, [1.5, 0, 0.5], hit_event_enabled=True)
    hits = record(wall)
    drive(robot_world, 0.5, 3)
    assert robot_world["robot"].translation[0] == approx(1 - 0.2, abs=0.03)
    assert hits[0].other_name == "robot"
    assert hits[0].normal == approx([1, 0, 0], abs=0.01)


def test_a_belt_carries_a_robot_and_its_caster_slides_on_actors(robot_world):
    world, robot = robot_world, robot_world["robot"]
    belt = box(world, [0, 0, 0.05], [6, 6, 0.1], friction=1, location_locked=True)
    ask(world, "set_pose", Pose(name="robot", position={"z": 0.2}, orientation={"w": 1}))
    belt.linear_velocity = [0, 0.5, 0]
    drive(world, 0, 2)
    assert robot.translation == approx([0, 1, 0.2], abs=0.05)
    belt.linear_velocity = [0, 0, 0]
    drive(world, 0, 0.5)
    yaw = robot.rotation[2]
    drive(world, 0, 1, turn=1)
    assert robot.rotation[2] - yaw == approx(1, abs=0.15)


@pytest.mark.parametrize("how", ["teleport", "set_pose"])
def test_a_robot_that_is_placed_touches_nothing_on_the_way(robot_world, how):
    world, robot = robot_world, robot_world["robot"]
    box(world, [0.4, 0, 0], [0.1, 1, 0.2], parent="robot::chassis", overlap_event_enabled=True)
    crates = world.select([box(world, [x, 0, 0.1], 0.2, physics=True) for x in (0.8, 2.3)])
    events = record(box(world, [0.85, 0, 0.2], [0.02, 2, 1], collisions=False, overlap_event_enabled=True))
    world.run(0.3)
    height = robot.translation[2]
    if how == "teleport":
        robot.teleport([1.5, 0, height])
        assert world["robot::chassis"].world_translation[0] == approx(1.5, abs=0.2)
    else:
        ask(world, "set_pose", Pose(name="robot", position={"x": 1.5, "z": height}, orientation={"w": 1}))
    world.run(0.5)
    assert robot.translation == approx([1.5, 0, height], abs=0.01)
    assert (crates.translation[:, 0], events) == (approx([0.8, 2.3], abs=1e-3), [])


def test_a_teleport_before_the_first_step_is_part_of_the_start(open_world):
    world = open_world(FLOOR, model("crate"), model("post", (0, 5, 0.5), static=True))
    world.select(["crate", "post"]).teleport([[3, 0, 0.5], [3, 5, 0.5]], [0, 0, 1])
    dropped = ball(world, [3, 5, 2])
    for _ in range(2):
        world.run(1)
        assert world.select(["crate", "post"]).translation == approx(
            np.array([[3, 0, 0.5], [3, 5, 0.5]]), abs=1e-3
        )
        assert (world["crate"].rotation[2], dropped.translation[2]) == approx((1, 1.25), abs=0.01)
        world.reset()
    with pytest.raises(sim3d.Sim3dError, match="read-only"):
        world["crate::body"].teleport([0, 0, 9])


def test_an_attached_actor_pushes_others_but_not_its_own_robot(robot_world):
    world, robot = robot_world, robot_world["robot"]
    drive(world, 0.5, 3)
    unhindered = robot.translation
    world.reset()
    blade = box(world, [0.4, 0, 0], [0.6, 1, 0.1], parent="robot::chassis", hit_event_enabled=True)
    crate, hits = box(world, [1.3, 0, 0.2], 0.4, physics=True), record(blade)
    drive(world, 0.5, 3)
    assert robot.translation == approx(unhindered, abs=0.02)
    assert blade.world_translation[0] == approx(robot.translation[0] + 0.3, abs=1e-3)
    assert crate.translation[0] == approx(blade.world_translation[0] + 0.5, abs=0.03)
    assert {hit.other_name for hit in hits} == {crate.name}
