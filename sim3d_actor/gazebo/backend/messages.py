"""Every message class of `gz.msgs`, by its name: `from ...messages import Twist`.

They are built from the descriptions inside the Gazebo that is loaded, so they always match it.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from sim3d_actor.gazebo.backend.bindings import native

_pool = descriptor_pool.DescriptorPool()  # not the default one, in which a program's own `gz.msgs` registers
# protobuf 4.21, which Ubuntu 24.04 has, lacks the first.
_class_of = (
    getattr(message_factory, "GetMessageClass", None) or message_factory.MessageFactory(_pool).GetPrototype
)


def __getattr__(name: str) -> Any:
    return _message_class(name)


@cache
def _message_class(name: str) -> Any:
    full_name = f"gz.msgs.{name}"
    file = native.file_of_message(full_name)
    if file is None:
        raise AttributeError(f"Gazebo has no message {name}")
    _register(file)
    return _class_of(_pool.FindMessageTypeByName(full_name))


@cache
def _register(file: str) -> None:
    description = native.describe_file(file)
    for dependency in descriptor_pb2.FileDescriptorProto.FromString(description).dependency:
        _register(dependency)
    _pool.AddSerializedFile(description)
