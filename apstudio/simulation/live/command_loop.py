"""The loop of the simulation's thread: it runs queued commands between clocks and publishes snapshots."""

import logging
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial, wraps
from time import perf_counter
from typing import Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

from apstudio.errors import Error, ProgramError
from apstudio.i18n import _
from apstudio.runtime import kernel_cache
from apstudio.simulation.live.run_mode import PacedRun, RunToEnd, RunUntil
from apstudio.simulation.live.snapshot import Snapshot

Result = TypeVar("Result")
Loop = TypeVar("Loop", bound="CommandLoop")
Arguments = ParamSpec("Arguments")

_FRAME_SECONDS = 1 / 31
_SLICE_SECONDS = 0.008


@dataclass(frozen=True)
class RunMessage:
    kind: Literal["finished", "error", "notice", "stopped"]
    text: str
    line: int | None = None
    error: Error | None = None


class _Command(NamedTuple):
    work: Callable[[], None]
    needs_kernels: bool
    updates_snapshot: bool

    @property
    def changes_simulation(self) -> bool:
        return self.needs_kernels and self.updates_snapshot


def queued(
    method: Callable[Concatenate[Loop, Arguments], None],
) -> Callable[Concatenate[Loop, Arguments], None]:
    """Decorate a method so that a call returns at once, and the method runs on the simulation's thread."""

    @wraps(method)
    def queue(self: Loop, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        self._queue(partial(method, self, *args, **kwargs))

    return queue


class CommandLoop(ABC):
    """A thread that alternates between queued commands and short slices of any run in progress."""

    def __init__(self) -> None:
        self.snapshot = Snapshot()
        self._mode: PacedRun | RunUntil | RunToEnd | None = None
        self._messages: deque[RunMessage] = deque()
        self._commands: deque[_Command] = deque()
        self._changed = threading.Condition()
        self.busy = True
        """Whether commands are queued, clocks are running, or the snapshot is out of date."""
        self._closing = False
        self._thread = threading.Thread(target=self._run_loop, name="apstudio run", daemon=True)

    def take_messages(self) -> list[RunMessage]:
        """Remove and return the messages that are waiting to be shown."""
        return [self._messages.popleft() for _index in range(len(self._messages))]

    def close(self) -> None:
        """End the thread and wait for it. A save that has begun is finished first."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()

    @abstractmethod
    def _load_kernels(self) -> None: ...

    @abstractmethod
    def _run_slice(self, deadline: float) -> None: ...

    @abstractmethod
    def _publish_snapshot(self) -> None: ...

    def _pause(self) -> None:
        self._mode = None

    def _attempt(self, work: Callable[[], None]) -> None:
        """Call `work`. Any exception pauses the run and becomes a message, so the user can still save."""
        try:
            work()
            return
        except ProgramError as error:
            message = RunMessage("error", error.message, error.line, error)
        except Error as error:
            message = RunMessage("error", str(error), None, error)
        except Exception as error:
            logging.getLogger(__name__).exception("The run failed")
            message = RunMessage("error", _("Unexpected failure: {details}").format(details=repr(error)))
        self._pause()
        self._messages.append(message)

    def _submit(
        self, work: Callable[[], Result], needs_kernels: bool = True, updates_snapshot: bool = True
    ) -> Future[Result]:
        outcome = Future[Result]()

        def resolve() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        self._queue(resolve, needs_kernels, updates_snapshot)
        return outcome

    def _queue(
        self, work: Callable[[], None], needs_kernels: bool = True, updates_snapshot: bool = True
    ) -> None:
        with self._changed:
            self._commands.append(_Command(work, needs_kernels, updates_snapshot))
            self.busy = True
            self._changed.notify()

    def _queue_delay(self, seconds: float) -> None:
        """Hold back later commands for that long, unless the simulation is running or is asked to run."""
        deadline = perf_counter() + seconds

        def is_needed() -> bool:
            return (
                bool(self._mode) or self._closing or any(each.changes_simulation for each in self._commands)
            )

        def wait() -> None:
            with self._changed:
                self._changed.wait_for(is_needed, deadline - perf_counter())

        self._queue(wait, needs_kernels=False, updates_snapshot=False)

    def _run_loop(self) -> None:
        self._wait_for_kernels()
        next_frame, stale = 0.0, True
        while not self._closing:
            if self._commands:
                command = self._commands.popleft()
                self._attempt(command.work)
                stale |= command.updates_snapshot
            if self._mode and not self._mode.wait():
                until = min(perf_counter() + _SLICE_SECONDS, next_frame)
                self._attempt(partial(self._run_slice, until))
                stale = True
            resting = not self._commands and not self._mode
            if stale and (resting or perf_counter() >= next_frame):
                began = perf_counter()
                self._attempt(self._publish_snapshot)
                # Slow snapshots are made less often, so that most of the time goes to the run.
                next_frame, stale = began + max(_FRAME_SECONDS, 4 * (perf_counter() - began)), False
            self._sleep(next_frame - perf_counter() if stale else _FRAME_SECONDS)

    def _sleep(self, longest_while_running: float) -> None:
        with self._changed:
            if self._commands or self._closing:
                return
            if not self._mode:
                self.busy = False
                self._changed.wait()
            elif (seconds := min(self._mode.wait(), longest_while_running)) > 0:
                self._changed.wait(seconds)

    def _next_without_kernels(self) -> _Command | None:
        with self._changed:
            command = next((each for each in self._commands if not each.needs_kernels), None)
            if command:
                self._commands.remove(command)
            else:
                self._changed.wait(_FRAME_SECONDS)
        return command

    def _drop_waiting_clocks(self) -> None:
        """While the kernels are being compiled, drop the queued commands that need them, except queries."""
        with self._changed:
            if self.snapshot.status == "compiling":
                for command in list(self._commands):
                    if command.changes_simulation:
                        self._commands.remove(command)

    def _wait_for_kernels(self) -> None:
        """Compile and load the numba kernels. Meanwhile, run the commands that do not need them."""
        if not kernel_cache.is_compiled():
            self.snapshot = Snapshot(status="compiling")
            with kernel_cache.compilers() as is_running:
                while is_running() and not self._closing:
                    if command := self._next_without_kernels():
                        self._attempt(command.work)
            with self._changed:
                self.snapshot = Snapshot()
        if not self._closing:
            self._attempt(self._load_kernels)
