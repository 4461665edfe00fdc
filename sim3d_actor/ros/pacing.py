"""When the world runs: in real time, paused, or for a number of steps. Requests are served in the gaps."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sim3d_actor.srv as srv
from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError
from sim3d_actor.ros.executor import Later
from sim3d_actor.ros.messages import stamp
from sim3d_actor.stepping import Stepper

_IDLE = 0.05  # s that Gazebo's own loop may be held up, since it also serves its window
_LINGER = 0.004  # s to wait for a client's next call before Gazebo is really paused, which costs 1 ms
_MOST_BEHIND = 0.1  # s of lag that is made up for
_PATIENCE = 3.0  # s for which one client's steps may keep another's waiting
_ROLL_CALL = 0.1  # s between counts of the clients of `step`


@dataclass
class _Burst:
    """The steps that one call still waits for."""

    steps: int
    reply: Later
    most_clients: int  # that `step` has had since this call came
    since: float = field(default_factory=time.monotonic)  # when it came, and then when its turn did


class Pacer:
    """Answers the services that control time, and holds Gazebo's loop up for as long as they ask.

    Attributes:
        is_running: Whether the next iteration is to be an unpaused one.
    """

    def __init__(self, stepper: Stepper, rate: Callable[[], float], count_clients: Callable[[], int]) -> None:
        """`rate` gives simulated seconds per real second, or 0 to leave the pace to Gazebo.

        `count_clients` tells how many the service `step` has.
        """
        self._stepper = stepper
        self._rate = rate
        self._count_clients = count_clients
        self._last_counted = 0.0
        self.is_running = False
        self._bursts: deque[_Burst] = deque()
        self._resets: list[tuple[Later, Any]] = []
        self._settling: list[tuple[Later, Any]] = []
        self._due = 0.0

    def step(self, request: Any, _: Any) -> Any:
        """Run the steps asked for, and reply when they are over."""
        limits.check("steps in one call", request.steps, limits.STEPS_PER_CALL)
        if not request.steps:
            self._run(self.is_running and bool(self._bursts))
            return self._step_reply()
        self._stepper.mirror.collision_files.check()
        clients = self._count_clients() if request.steps > 1 else 0  # a single step cannot be cut short
        self._bursts.append(_Burst(request.steps, Later(), clients))
        self._run(True)
        return self._bursts[-1].reply

    def set_paused(self, request: Any, response: Any) -> Any:
        """Pause or resume, cutting short any steps that were asked for."""
        if not request.data:
            self._stepper.mirror.collision_files.check()
        self.cancel("set_paused was called")
        self._run(not request.data)
        return response

    def reset(self, _: Any, response: Any) -> Later:
        """Reset, and reply when Gazebo has."""
        self.cancel("the world was reset")
        self._resets.append((Later(), response))
        return self._resets[-1][0]

    def after_this_iteration(self, response: Any) -> Later:
        """Put off a reply until Gazebo has finished the present iteration."""
        self._settling.append((Later(), response))
        return self._settling[-1][0]

    def begin_gap(self) -> None:
        """Take over between two steps, or in a paused iteration."""
        self.is_running = not self._stepper.host.paused
        _send_all(self._settling)

    def cancel(self, reason: str) -> None:
        """Fail every call that waits for steps."""
        self._run(self.is_running and not self._bursts)
        while self._bursts:
            self._end_burst(reason)

    def count_step(self, error: Sim3dError | None) -> None:
        """Note that a step has run, or failed."""
        if error:
            self.cancel(str(error))
            if self._stepper.mirror.collision_files.missing:  # or bodies would fall through what is missing
                self._run(False)
        elif self._bursts:
            self._bursts[0].steps -= 1
            if not self._bursts[0].steps:
                self._run(len(self._bursts) > 1)
                self._end_burst()
            else:
                self._drop_abandoned()

    def after_reset(self) -> None:
        """Let those who have asked for the reset have their reply."""
        self.cancel("the world was reset")
        self._settling += self._resets  # spawned models are back after one more iteration
        self._resets.clear()

    def wait(self, serve: Callable[[float], bool], stopping: Callable[[], bool]) -> None:
        """Serve requests until Gazebo should go on."""
        was_running = not self._stepper.host.paused
        now = time.monotonic()
        latest = now + _IDLE
        quiet_until = now + _LINGER if was_running else latest
        rate = self._rate()
        if rate and was_running and not self._bursts:
            self._due = max(self._due, now - _MOST_BEHIND) + self._stepper.runner.sample_time / rate
        else:
            self._due = now
        timeout = 0.0
        while True:
            served = serve(timeout)
            now = time.monotonic()
            if served and was_running:
                quiet_until = now + _LINGER
            paced = now if self._bursts else self._due
            timeout = min(_IDLE, (paced if self.is_running else min(latest, quiet_until)) - now)
            if timeout <= 0 or self._resets or stopping() or (self._settling and not self.is_running):
                break
        if self._resets:
            self._stepper.request_reset(paused=not self.is_running)

    def _drop_abandoned(self) -> None:
        """Keep the steps of a client that has died from holding up the others.

        ROS does not tell which client has called, and takes 20 s to miss one that was killed. So any long
        call gives way to another client's, as it does to `set_paused` and `reset`.
        """
        burst = self._bursts[0]
        now = time.monotonic()
        if now < max(burst.since, self._last_counted) + _ROLL_CALL:
            return
        self._last_counted = now
        clients = self._count_clients()
        burst.most_clients = max(burst.most_clients, clients)
        waited = now - max(burst.since, self._bursts[1].since) if len(self._bursts) > 1 else 0.0
        if burst.most_clients and not clients:
            self.cancel("the client has gone")
        elif burst.most_clients > 1 and waited > _PATIENCE:
            self._end_burst(f"another call of step had waited for {_PATIENCE:g} s")

    def _end_burst(self, reason: str = "") -> None:
        """Reply to the oldest call. `reason` says why it is cut short, if it is."""
        burst = self._bursts.popleft()
        if self._bursts:
            self._bursts[0].since = time.monotonic()
        burst.reply.send(self._step_reply(reason and f"{burst.steps} steps did not run: {reason}"))

    def _run(self, running: bool) -> None:
        """Gazebo is told at once: of the controls in one iteration, a later one undoes an earlier one."""
        if running != self.is_running:
            self.is_running = running
            self._stepper.host.control.set_paused(not running)

    def _step_reply(self, failure: str = "") -> Any:
        return srv.Step.Response(success=not failure, message=failure, time=stamp(self._stepper.scene.time))


def _send_all(replies: list[tuple[Later, Any]]) -> None:
    for reply, response in replies:
        reply.send(response)
    replies.clear()
