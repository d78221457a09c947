"""The thread that alone owns a simulation. Commands queue between clocks, and snapshots come back."""

import gc
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from functools import cache, partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from apstudio.formats.projects.old_state import OldState
from apstudio.model.actions import Action
from apstudio.model.project import Project
from apstudio.runtime import compiling
from apstudio.runtime.state import RunState
from apstudio.simulation.live.run_controller import Message, RunController
from apstudio.simulation.live.snapshot import Snapshot, TraceRequest
from apstudio.simulation.simulation import Simulation
from apstudio.simulation.stepping import Step

if TYPE_CHECKING:
    from apstudio.simulation.live.observing import Observer

Answer = TypeVar("Answer")

_FRAME_SECONDS = 1 / 31
_SLICE_SECONDS = 0.008


class _Command(NamedTuple):
    work: Callable[[], None]
    needs_kernels: bool
    shows: bool
    """Whether a new snapshot must follow it."""


@cache
def _load_kernels() -> Callable[[], "Observer"]:
    from apstudio.simulation.live.observing import Observer

    # numba's objects last for good, and every full collection would stall the window to comb through them.
    gc.freeze()
    return Observer


class Runner:
    """Every method returns at once, and may be called from any one other thread."""

    def __init__(self) -> None:
        self.snapshot = Snapshot()
        self._bench = RunController()
        self._commands: deque[_Command] = deque()
        self._changed = threading.Condition()
        self._behind = True
        self._closing = False
        self._thread = threading.Thread(target=self._serve, name="apstudio run", daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        """Commands are queued, or clocks are running, or the snapshot does not show their outcome yet."""
        return self._behind

    def messages(self) -> list[Message]:
        waiting = self._bench.messages
        return [waiting.popleft() for _index in range(len(waiting))]

    def open(self, project: Project, path: Path | None = None) -> None:
        """Begin with another document. With a path, its saved state is loaded."""
        copy = project.copier()
        self._drop_waiting_clocks()
        self._queue(lambda: self._bench.open(copy(), path), needs_kernels=False)

    def edit(self, project: Project) -> None:
        copy = project.copier()
        self._queue(lambda: self._bench.edit(copy()), needs_kernels=False)

    def save(self, project: Project, path: Path) -> Future[OldState | None]:
        copy = project.copier()
        return self._promise(lambda: self._bench.save(copy(), path), needs_kernels=False)

    def ask(self, question: Callable[[Simulation], Answer]) -> Future[Answer]:
        """Put a question to the simulation between two clocks. The answer must share nothing that changes."""
        return self._promise(lambda: question(self._bench.simulation), shows=False)

    def ask_state(self, question: Callable[[RunState], Answer]) -> Future[Answer]:
        """The same for the latest learning, also while stepped back or while the structure cannot run."""

        def answer() -> Answer:
            with self._bench.latest_state() as state:
                return question(state)

        return self._promise(answer, needs_kernels=False, shows=False)

    def count_as_recovered(self, original: Path | None) -> None:
        self._queue(lambda: self._bench.count_as_recovered(original), needs_kernels=False)

    def start(
        self,
        procedure: str,
        args: Sequence[object] = (),
        kwargs: Mapping[str, object] = {},
        clocks: int | None = 0,
    ) -> None:
        """Begin a procedure and take that many of its clocks, or with None go on until paused.

        With 0 clocks it runs no line, so that a line step can follow. Give the clocks here and not in
        a `run` after it: by then the procedure may have failed or ended.
        """
        self._queue(lambda: self._bench.start(procedure, args, kwargs, clocks))

    def run(self, clocks: int | None = None, held: Sequence[Action] = ()) -> None:
        """Take that many clocks, or go on until paused.

        After a step back they are the recorded ones; else the procedure's; else they have the `held` actions.
        """
        actions = tuple(held)
        self._queue(lambda: self._bench.run(clocks, actions))

    def set_breakpoints(self, lines: Iterable[int]) -> None:
        chosen = set(lines)
        self._queue(lambda: self._bench.set_breakpoints(chosen), needs_kernels=False, shows=False)

    def step_line(self, how: Step) -> None:
        self._queue(lambda: self._bench.step_line(how))

    def run_to_line(self, line: int) -> None:
        self._queue(lambda: self._bench.run_to_line(line))

    def run_to_end(self) -> None:
        """Let the procedure finish at full speed, past any breakpoints and watches."""
        self._queue(self._bench.run_to_end)

    def run_until(self, expression: str, backwards: bool = False) -> None:
        """Go at full speed to the next, or the previous, clock at which the expression turns true."""
        self._queue(lambda: self._bench.run_until(expression, backwards))

    def by_hand(self, *clocks: Sequence[Action]) -> None:
        copies = [tuple(actions) for actions in clocks]
        self._queue(lambda: self._bench.by_hand(copies))

    def pause(self) -> None:
        self._queue(self._bench.pause, needs_kernels=False)

    def stop(self) -> None:
        self._drop_waiting_clocks()
        self._queue(self._bench.stop, needs_kernels=False)

    def back(self, clocks: int = 1) -> None:
        self._queue(lambda: self._bench.seek(self._bench.simulation.clock - clocks))

    def seek(self, clock: int) -> None:
        self._queue(lambda: self._bench.seek(clock))

    def set_speed(self, clocks_per_second: float | None) -> None:
        """None is unlimited."""
        self._queue(lambda: self._bench.pace.set_speed(clocks_per_second), needs_kernels=False)

    def clear_activity(self) -> None:
        self._queue(self._bench.clear_activity)

    def forget_learning(self) -> None:
        self._drop_waiting_clocks()
        self._queue(self._bench.forget_learning, needs_kernels=False)

    def watch(self, request: TraceRequest) -> None:
        self._queue(lambda: self._bench.watch(request), needs_kernels=False)

    def close(self) -> None:
        """End the thread and wait for it. A save that has begun is finished first."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()

    def _promise(
        self, work: Callable[[], Answer], needs_kernels: bool = True, shows: bool = True
    ) -> Future[Answer]:
        outcome = Future[Answer]()

        def fulfil() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        self._queue(fulfil, needs_kernels, shows)
        return outcome

    def _queue(self, work: Callable[[], None], needs_kernels: bool = True, shows: bool = True) -> None:
        with self._changed:
            self._commands.append(_Command(work, needs_kernels, shows))
            self._behind = True
            self._changed.notify()

    def _serve(self) -> None:
        self._wait_for_kernels()
        bench, next_frame, unseen = self._bench, 0.0, True
        while not self._closing:
            if self._commands:
                command = self._commands.popleft()
                bench.attempt(command.work)
                unseen |= command.shows
            if bench.running and not bench.wait():
                until = min(perf_counter() + _SLICE_SECONDS, next_frame)
                bench.attempt(partial(bench.advance, until))
                unseen = True
            resting = not self._commands and not bench.running
            if unseen and (resting or perf_counter() >= next_frame):
                began = perf_counter()
                bench.attempt(self._publish)
                # However costly a picture is, most of the time goes to the run.
                next_frame, unseen = began + max(_FRAME_SECONDS, 4 * (perf_counter() - began)), False
            self._sleep(next_frame - perf_counter() if unseen else _FRAME_SECONDS)

    def _publish(self) -> None:
        self.snapshot = self._bench.snapshot()

    def _sleep(self, longest_while_running: float) -> None:
        with self._changed:
            if self._commands or self._closing:
                return
            if not self._bench.running:
                self._behind = False
                self._changed.wait()
            elif (seconds := min(self._bench.wait(), longest_while_running)) > 0:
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
        """Those asked for during the first compile, which later commands overtake."""
        with self._changed:
            if self.snapshot.status == "compiling":
                for command in [each for each in self._commands if each.needs_kernels and each.shows]:
                    self._commands.remove(command)

    def _wait_for_kernels(self) -> None:
        """Meanwhile the document can be opened, edited and saved."""
        if not compiling.is_compiled():
            self.snapshot = Snapshot(status="compiling")
            with compiling.compilers() as at_work:
                while at_work() and not self._closing:
                    if command := self._next_without_kernels():
                        self._bench.attempt(command.work)
            with self._changed:
                self.snapshot = Snapshot()
        if not self._closing:
            self._bench.attempt(self._use_kernels)

    def _use_kernels(self) -> None:
        new_observer = _load_kernels()
        self._bench.use_kernels(new_observer().observe)
