import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sim3d_actor import Actor, Sim3dError
from sim3d_actor.actors.transforms import get_transform, set_transform


def random_tree(seed, count=12, uniform=True):
    random = np.random.default_rng(seed)
    actors = [Actor("root")]
    for _ in range(count):
        pose = {"translation": random.normal(size=3), "rotation": random.uniform(-3, 3, 3)}
        scale = np.ones(3) * random.uniform(0.5, 2, 1 if uniform else 3)
        actors.append(Actor(parent=actors[random.integers(len(actors))], scale=scale, **pose))
    return actors


def matrix(translation, rotation, scale=1.0):
    result = np.eye(4)
    result[:3, :3], result[:3, 3] = (
        Rotation.from_euler("xyz", np.array(rotation)).as_matrix() * scale,
        translation,
    )
    return result


def world_matrices(actors):
    return np.array([matrix(a.world_translation, a.world_rotation) for a in actors])


def car():
    body = Actor("car", translation=[10, 0, 1], rotation=[0, 0, 2.5])
    for x, y in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        Actor("wheel", parent=body, translation=[x, y, 0], rotation=[0, 0.3, 0])
    return body


@given(st.integers(0, 10**6))
def test_world_poses_are_products_of_matrices(seed):
    for actor in random_tree(seed):
        product, link = np.eye(4), actor
        while link:
            product, link = matrix(link.translation, link.rotation, link.scale) @ product, link.parent
        product[:3, :3] /= np.linalg.norm(product[:3, 0])
        assert np.allclose(world_matrices([actor])[0], product)


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(0, 12))
def test_reparenting_moves_nothing_and_refuses_cycles(seed, child, parent):
    actors = random_tree(seed, uniform=False)
    before = world_matrices(actors)
    if actors[parent] in actors[child].branch():
        with pytest.raises(Sim3dError, match="cycle"):
            actors[child].parent = actors[parent]
    else:
        actors[child].parent = actors[parent]
        assert actors[child] in actors[parent].children
    assert np.allclose(world_matrices(actors), before, rtol=0, atol=1e-12)


def test_a_chain_of_a_thousand_adds_up():
    link = root = Actor()
    for _ in range(1000):
        link = Actor(parent=link, translation=[1, 0, 0], rotation=[0, 0, 2 * np.pi / 1000])
    assert np.allclose(link.world_translation, 0, atol=1e-9)
    assert len(root.copy(children=True).branch()) == 1001


def test_a_body_with_four_wheels_gives_five_rows():
    translation, rotation, scale = get_transform(car(), None, "roll_pitch_yaw")
    assert np.allclose(translation, [[10, 0, 1], [1, 1, 0], [1, -1, 0], [-1, 1, 0], [-1, -1, 0]])
    assert np.allclose(rotation, [[0, 0, 2.5]] + [[0, 0.3, 0]] * 4)
    assert np.array_equal(scale, np.ones((5, 3)))
    assert np.allclose(
        get_transform(car(), "Default", "pitch_roll_yaw").rotation[:2], [[0, 0, -2.5], [-0.3, 0, 0]]
    )


@given(st.integers(0, 10**6), st.sampled_from(["SAE", "VRML", "ISO8855"]))
def test_transform_set_undoes_get(seed, system):
    body = random_tree(seed, uniform=False)[1]
    wanted, before = get_transform(body, system, "pitch_roll_yaw"), world_matrices(body.branch())
    body.branch().set(translation=[0, 0, 0], rotation=[0, 0, 0], scale=[1, 1, 1])
    set_transform(body, wanted, system, "pitch_roll_yaw")
    assert np.allclose(world_matrices(body.branch()), before)


def test_transform_set_names_the_number_of_parts():
    with pytest.raises(Sim3dError, match="5 parts"):
        set_transform(car(), (np.zeros((4, 3)), None, None), None, "roll_pitch_yaw")


def test_a_copy_shares_nothing_mutable():
    original = car().create_shape("box", [4, 2, 1])
    original.user_data["log"] = [1]
    twin = Actor("twin").copy(original, children=True)
    twin.user_data["log"].append(2)
    twin.children[0].color = "red"
    assert (twin.name, twin.shape, original.user_data) == ("twin", original.shape, {"log": [1]})
    assert np.allclose(twin.gather("world_translation"), original.gather("world_translation"))
    assert np.allclose(original.children["wheel"].color, 0.8)
    assert not Actor().copy(original).children


def test_a_copy_is_whole_whichever_side_has_precise_contacts():
    assert Actor(precise_contacts=True).copy(Actor(physics=True)).physics
    assert Actor(precise_contacts=True, gravity=True).copy().gravity


def test_find_propagate_and_gather():
    body = car()
    body.propagate("mass", 3)
    body.children[1].mass = 5
    assert body.gather("mass") == [3, 3, 5, 3, 3]
    assert body.find_by("mass", 5) == [body.children[1]]
    assert body.find_by("name", "wheel") == [body.children[0]]
    assert body.find_by("parent", "car") == body.find_by("name", "wh", "prefix") == body.children
    assert len(body.find_by("name", "l_", "contains")) == 3
    assert len(body.find_by("name", r"_[12]$", "regex")) == 2
    with pytest.raises(Sim3dError, match="regular expression"):
        body.find_by("name", "(", "regex")
