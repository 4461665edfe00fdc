"""Ctrl-C and SIGTERM. An exception in the middle of a step would leave it half done, so they wait."""

import _signal  # the same as `signal`, whose enums would cost a tenth of a small step
import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Deferral:
    """Within it, Python's handlers of both signals wait for its end. A second signal does not wait."""

    def __init__(self, on_signal: Callable[[], None]) -> None:
        """`on_signal` is called at once, to cut short whatever the block may be waiting for."""
        self._on_signal = on_signal
        self._depth = 0
        self._handlers: dict[int, Callable[..., object]] = {}
        self._waiting: tuple[int, FrameType | None] | None = None

    def __enter__(self) -> None:
        if not self._depth and in_main_thread():
            self._handlers = {}
            for number in SIGNALS:
                if callable(_signal.getsignal(number)):
                    self._handlers[number] = _signal.signal(number, self._defer)
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth and in_main_thread():
            for number, handler in self._handlers.items():
                _signal.signal(number, handler)
            if self._waiting:
                self._handle(*self._waiting)

    def _defer(self, number: int, frame: FrameType | None) -> None:
        if self._waiting:  # a callback may be stuck
            self._handle(number, frame)
        else:
            self._waiting = number, frame
            self._on_signal()

    def _handle(self, number: int, frame: FrameType | None) -> None:
        self._waiting = None
        self._handlers[number](number, frame)


@contextmanager
def kept_from_gazebo() -> Iterator[None]:
    """A new server takes over both signals. They wait until their owners have them back."""
    # Unlike the module `signal`, these work in any thread.
    get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
    set_handler = ctypes.PYFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)(("PyOS_setsig", ctypes.pythonapi))
    handlers = {number: get_handler(number) for number in SIGNALS}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            set_handler(number, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def in_main_thread() -> bool:
    """Tell whether this is the only thread in which Python may set signal handlers."""
    return threading.get_ident() == threading.main_thread().ident
