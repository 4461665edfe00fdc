"""Lets threads take turns, so that none sees or changes a scene in the middle of another's call or step.

There is one lock for the process, since one call may move actors from one scene to another.
"""

import functools
import inspect
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

C = TypeVar("C", bound=type)
P = ParamSpec("P")
R = TypeVar("R")


class _Turn(threading.local):
    """Whether the thread that asks holds the lock."""

    is_ours = False


_turn = _Turn()
_lock = threading.RLock()  # so that a thread which Ctrl-C has left holding it can still close its world
_queue = threading.Lock()  # whoever waits holds it, so that a loop of steps cannot take every turn
_PUBLIC_OPERATORS = ("__init__", "__getitem__", "__contains__", "__setattr__")


def in_turn(function: Callable[P, R]) -> Callable[P, R]:
    """Return a function that waits for other threads' calls to end."""

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        if _turn.is_ours:
            return function(*arguments, **keywords)
        with _queue:
            _lock.acquire()
        try:
            _turn.is_ours = True
            return function(*arguments, **keywords)
        finally:
            _turn.is_ours = False
            _lock.release()

    return call


def give_way() -> None:
    """Let a thread that is waiting have its turn now, in the middle of a call that may last indefinitely."""
    if _turn.is_ours and _queue.locked():
        _lock.release()
        with _queue:
            _lock.acquire()


def takes_turns(*exceptions: str) -> Callable[[C], C]:
    """Apply `in_turn` to a class's public methods and properties, apart from those named."""

    def decorate(cls: C) -> C:
        for name, member in list(vars(cls).items()):
            if name in exceptions or (name.startswith("_") and name not in _PUBLIC_OPERATORS):
                continue
            if inspect.isfunction(member):
                setattr(cls, name, in_turn(member))
            elif isinstance(member, property) and member.fget:
                setattr(cls, name, property(in_turn(member.fget), member.fset and in_turn(member.fset)))
        return cls

    return decorate
