"""When the world runs: in real time, paused, or for a number of steps. Requests are served in the gaps."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sim3d_actor.srv as srv
from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.ros.inbox import Later
from sim3d_actor.ros.messages import stamp
from sim3d_actor.stepping import Stepper

_IDLE = 0.05  # s that Gazebo's own loop may be held up, since it also serves its window
_LINGER = 0.004  # s to wait for a client's next call before Gazebo is really paused, which costs 1 ms
_MOST_BEHIND = 0.1  # s of lag that is made up for


@dataclass
class _Burst:
    steps: int
    reply: Later


class Pacer:
    def __init__(self, stepper: Stepper, rate: Callable[[], float]) -> None:
        """`rate` gives simulated seconds per real second, or 0 to leave the pace to Gazebo."""
        self._stepper, self._rate = stepper, rate
        self.running = False
        self._bursts: deque[_Burst] = deque()
        self._resets: list[tuple[Later, Any]] = []
        self._settling: list[tuple[Later, Any]] = []
        self._due = 0.0

    def step(self, request: Any, _: Any) -> Any:
        limits.check("steps in one call", request.steps, limits.STEPS_PER_CALL)
        if not request.steps:
            self._run(self.running and bool(self._bursts))
            return self._step_reply()
        self._bursts.append(_Burst(request.steps, Later()))
        self._run(True)
        return self._bursts[-1].reply

    def set_paused(self, request: Any, response: Any) -> Any:
        self.cancel("set_paused was called")
        self._run(not request.data)
        return response

    def reset(self, _: Any, response: Any) -> Later:
        self.cancel("the world was reset")
        self._resets.append((Later(), response))
        return self._resets[-1][0]

    def after_this_iteration(self, response: Any) -> Later:
        self._settling.append((Later(), response))
        return self._settling[-1][0]

    def begin_gap(self) -> None:
        self.running = not self._stepper.system.paused
        _send_all(self._settling)

    def cancel(self, reason: str) -> None:
        self._run(self.running and not self._bursts)
        while self._bursts:
            burst = self._bursts.popleft()
            burst.reply.send(self._step_reply(f"{burst.steps} steps did not run: {reason}"))

    def count_step(self, error: Sim3dError | None) -> None:
        if error:
            self.cancel(str(error))
        elif self._bursts:
            self._bursts[0].steps -= 1
            if not self._bursts[0].steps:
                self._run(len(self._bursts) > 1)
                self._bursts.popleft().reply.send(self._step_reply())

    def after_reset(self) -> None:
        self.cancel("the world was reset")
        self._settling += self._resets  # spawned models are back after one more iteration
        self._resets.clear()

    def wait(self, serve: Callable[[float], bool], stopping: Callable[[], bool]) -> None:
        """Serve requests until Gazebo should go on."""
        was_running = not self._stepper.system.paused
        now = time.monotonic()
        end, quiet = now + _IDLE, now + (_LINGER if was_running else _IDLE)
        if (rate := self._rate()) and was_running and not self._bursts:
            self._due = max(self._due, now - _MOST_BEHIND) + self._stepper.sample_time / rate
        else:
            self._due = now
        timeout = 0.0
        while True:
            served = serve(timeout)
            now = time.monotonic()
            if served and was_running:
                quiet = now + _LINGER
            paced = now if self._bursts else self._due
            timeout = min(_IDLE, (paced if self.running else min(end, quiet)) - now)
            if timeout <= 0 or self._resets or stopping() or (self._settling and not self.running):
                break
        if self._resets:
            self._stepper.request_reset(paused=not self.running)

    def _run(self, running: bool) -> None:
        """Gazebo is told at once: of the controls in one iteration, a later one undoes an earlier one."""
        if running != self.running:
            self.running = running
            self._stepper.system.control.set_paused(not running)

    def _step_reply(self, failure: str = "") -> Any:
        return srv.Step.Response(success=not failure, message=failure, time=stamp(self._stepper.time))


def _send_all(replies: list[tuple[Later, Any]]) -> None:
    for reply, response in replies:
        reply.send(response)
    replies.clear()
