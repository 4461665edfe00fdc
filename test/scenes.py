"""Scenes that treat actors as a world's does, for tests that need no Gazebo."""

from sim3d_actor.actors import adding, describing
from sim3d_actor.actors.kind_rules import handle_of
from sim3d_actor.actors.properties import new_scene
from sim3d_actor.formats.top_level import parse_document, read_document
from sim3d_actor.scene_file import add_scene_file
from sim3d_actor.spatial.coordinates import system_index


def empty_scene(system="ROS"):
    scene = new_scene(system_index(system))
    scene.is_in_gazebo = True
    return scene


def put(scene, actor):
    adding.add(scene, actor.entity)
    return actor


def actors_of(text, scene=None):
    return list(map(handle_of, add_scene_file(scene or empty_scene(), parse_document(text, "scene.yaml"))))


def actors_in(path, scene=None):
    return list(map(handle_of, add_scene_file(scene or empty_scene(), read_document(path))))


def describe(actor, names=()):
    return describing.describe(actor.entity, names)
