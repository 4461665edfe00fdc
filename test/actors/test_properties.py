import numpy as np
import pytest

from sim3d_actor import Actor, Group, Sim3dError, Sim3dWarning, TextureTransform


def family(count):
    root = Actor("root")
    return Group([Actor("leaf", parent=root) for _ in range(count)])


def test_defaults():
    a = Actor()
    assert (a.mobility, a.collisions, a.physics, a.gravity) == ("movable", True, False, True)
    assert (a.mass, a.friction, a.restitution) == (1, 0.7, 0)
    assert (a.hit_event_enabled, a.overlap_event_enabled, a.shape, a.user_data) == (False, False, None, {})
    assert a.name != Actor().name
    assert a.user_data is not Actor().user_data


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("mass", 0, r"mass must be a number in \[1e-06, 1e\+09\], not 0"),
        ("friction", 2, r"friction must be a number in \[0, 1\], not 2"),
        ("scale", [1, 0, 1], r"scale must be 3 numbers in \[1e-06"),
        ("translation", [0, np.nan, 0], "translation .*NaN"),
        ("translation", [1, 2], "translation must be 3 numbers"),
        ("translation", [[1], [2, 3]], "translation must be 3 numbers"),
        ("physics", "maybe", "physics must be true or false"),
        ("mobility", "fixed", "movable, static"),
        ("label", 1.5, "whole number"),
        ("id", 3, "id is read-only"),
        ("on_hit", 3, "must be a function"),
    ],
)
def test_a_bad_value_is_refused_with_actor_property_and_range(name, value, message):
    actor = Actor("crate")
    with pytest.raises(Sim3dError, match=f"actor 'crate': .*{message}"):
        setattr(actor, name, value)


def test_a_misspelt_property_is_an_error():
    with pytest.raises(Sim3dError, match="did you mean 'translation'"):
        Actor(translaton=[0, 0, 0])
    with pytest.raises(AttributeError):
        Actor().translaton = [0, 0, 0]


def test_editing_a_returned_array_fails_but_adding_to_the_property_works():
    actor = Actor()
    with pytest.raises(ValueError, match="read-only"):
        actor.translation[0] = 1
    actor.translation += [1, 0, 0]
    assert actor.translation.tolist() == [1, 0, 0]


@pytest.mark.parametrize("more", [{}, {"name": "b"}])
def test_set_changes_everything_or_nothing(more):
    actor = Actor("a")
    child = Actor(parent=actor, translation=[1, 0, 0])
    with pytest.raises(Sim3dError):
        actor.set(translation=[1, 1, 1], scale=[2, 2, 2], friction=7, **more)
    assert (actor.name, child.world_translation.tolist()) == ("a", [1, 0, 0])


def test_a_group_takes_one_value_for_all_or_one_each():
    group = family(3)
    group.mass = [1, 2, 3]
    group.color = "red"
    group.translation = np.eye(3)
    assert group[1].mass == 2
    assert group.color.tolist() == [[1, 0, 0]] * 3
    assert group.name.tolist() == ["leaf", "leaf_1", "leaf_2"]
    with pytest.raises(Sim3dError, match="'leaf_2': mass"):
        group.mass = [5, 5, -1]
    assert group.mass.tolist() == [1, 2, 3]


@pytest.mark.parametrize("values", [{"linear_velocity": [1, 0, 0]}, {"physics": True}])
def test_motion_on_a_static_actor_warns(values):
    with pytest.warns(Sim3dWarning, match="mobility"):
        Actor(mobility="Static", **values)


def test_precise_contacts_switch_physics_and_gravity_off():
    actor = Actor(physics=True)
    actor.precise_contacts = True
    assert (actor.physics, actor.gravity) == (False, False)


def test_one_call_can_lift_a_restriction_and_make_use_of_that():
    actor = Actor(precise_contacts=True)
    actor.set(physics=True, precise_contacts=False)
    assert actor.physics
    actor.set(shape="plane", physics=False)
    assert actor.shape.is_flat


def test_a_flat_shape_can_be_looked_at_but_cannot_fall():
    sheet = Actor().create_mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]])
    with pytest.raises(Sim3dError, match="flat"):
        sheet.physics = True


def test_a_mesh_can_be_written_array_by_array_and_extended():
    actor = Actor()
    actor.faces = [[0, 1, 2]]
    actor.vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert actor.normals.tolist() == [[0, 0, 1]] * 3
    actor.add_mesh(actor.vertices + 1, [[0, 1, 2]])
    assert actor.faces.tolist() == [[0, 1, 2], [3, 4, 5]]
    with pytest.raises(Sim3dError, match="out of range"):
        actor.faces = [[0, 1, 6]]


@pytest.mark.parametrize("name", ["", " a", "/a", "a::b", "a\nb", "x" * 201, 7])
def test_a_name_outside_the_rule_is_refused_with_the_rule(name):
    with pytest.raises(Sim3dError, match="printable characters"):
        Actor(name)


def test_no_name_takes_another_actors_frame():
    car = Actor("car")
    assert [Actor(n, parent=car).name for n in ("car", "car_sae", "world")] == [
        "car_1",
        "car_sae_1",
        "world_1",
    ]


def test_texture_settings_change_one_field_at_a_time():
    actor = Actor(texture_transform={"angle": 1})
    actor.texture_transform.position = [2, 3]
    actor.texture_transform = {"velocity": [0, 1]}
    assert (
        actor.texture_transform == TextureTransform((2, 3), (0, 1), angle=1) == actor.copy().texture_transform
    )
    with pytest.raises(Sim3dError, match="did you mean 'position'"):
        actor.texture_transform.positon = [0, 0]


def test_vertices_and_faces_that_are_set_together_replace_the_mesh():
    actor = Actor(shape="box")
    actor.set(vertices=np.eye(3), faces=[[0, 1, 2]])
    assert actor.faces.tolist() == [[0, 1, 2]]
