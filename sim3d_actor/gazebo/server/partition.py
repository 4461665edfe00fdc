"""Gazebo's transport partition. Two servers in one would answer each other's requests."""

import errno
import hashlib
import logging
import os
import pwd
import re
import socket
import uuid
from collections.abc import Mapping
from typing import ClassVar

_VARIABLE = "GZ_PARTITION"
_RESERVED_VARIABLE = "SIM3D_RESERVED_PARTITION"  # names a partition that our parent process holds for us
_INVALID_NAME = re.compile(r"^/$|[~ @]|//|:=")  # gz-transport ignores such a name


def current_partition() -> str:
    """Return the partition of a gz-transport node that this process would start now."""
    return _effective(os.environ.get(_VARIABLE))


class Reservation:
    """Holds the partition `wanted`, or a private one if another world has that, until `release`."""

    def __init__(self, wanted: str) -> None:
        self.name = wanted
        # An abstract socket is a lock that leaves no file, and ends with the process.
        self._lock = socket.socket(socket.AF_UNIX)
        is_held_for_us = os.environ.pop(_RESERVED_VARIABLE, None) == wanted  # only for the first world
        while not is_held_for_us and not self._claim():
            self.name = f"sim3d-{uuid.uuid4().hex[:8]}"
            logging.getLogger(__name__).warning(
                "Another world is running; this one has %s=%s", _VARIABLE, self.name
            )

    @property
    def environment(self) -> Mapping[str, str]:
        """The variables that put a child process, and the world that it runs, in this partition."""
        return {_VARIABLE: self.name, _RESERVED_VARIABLE: self.name}

    def release(self) -> None:
        """Let another world have the partition."""
        self._lock.close()

    def _claim(self) -> bool:
        try:
            self._lock.bind(f"\0sim3d-{hashlib.sha256(os.fsencode(self.name)).hexdigest()}")
        except OSError as error:
            return error.errno != errno.EADDRINUSE
        return True


class Partition:
    """The usual partition, so that `gz topic` and bridges find the world; a private one if that is taken."""

    _open: ClassVar[list["Partition"]] = []
    _usual: ClassVar[str | None] = None  # the variable as the user has set it
    name: str | None

    def __init__(self) -> None:
        variable = os.environ.get(_VARIABLE)
        if variable not in [other.name for other in self._open]:
            Partition._usual = variable
        usual = _effective(self._usual)
        self._reservation = Reservation(usual)
        self.name = self._usual if self._reservation.name == usual else self._reservation.name
        self._open.append(self)
        self.enter()

    def enter(self) -> None:
        """Gazebo reads the variable whenever a system or a sensor starts."""
        _set_variable(self.name)

    def release(self) -> None:
        """Let another world have it, and put the variable back."""
        self._reservation.release()
        self._open.remove(self)
        _set_variable(self._usual)


def _effective(variable: str | None) -> str:
    """Return the partition that gz-transport takes for this value of the variable."""
    if variable is not None and not _INVALID_NAME.search(variable):
        return variable
    user = os.environ.get("USER")
    if user is None:
        try:
            user = pwd.getpwuid(os.getuid()).pw_name
        except KeyError:  # as in a container that runs under a bare user id
            user = str(os.getuid())
    return f"{socket.gethostname()}:{user}"


def _set_variable(name: str | None) -> None:
    if name is None:
        os.environ.pop(_VARIABLE, None)
    elif os.environ.get(_VARIABLE) != name:
        os.environ[_VARIABLE] = name
