"""Interleaves the program's lines with the engine's time steps, and can rewind both to a past step."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from time import perf_counter
from typing import Any

from apstudio.errors import Error, ProgramError
from apstudio.model.actions import Action
from apstudio.program.builtins.queries import Host
from apstudio.program.compiler import compile_program
from apstudio.program.running.interpreter import Interpreter, PausePredicate, StopReason

# The least work (instructions, items and clocks) between checkpoints. Large ones are further apart.
_MIN_CHECKPOINT_SPACING = 3000
_WORK_PER_CLOCK = 8
_CLOCKS_PER_DEADLINE_CHECK = 64


@dataclass(frozen=True)
class Checkpoint:
    clock: int
    interpreter: Interpreter | None
    frozen: bytes
    by_program: bool
    """Whether a procedure, and not the user, ran the clocks from here to the next checkpoint."""
    result: Any
    lines_printed: int
    points_plotted: int
    last_draw: tuple[int, int]


@dataclass
class StartedCall:
    clock: int
    procedure: str
    args: Sequence[object]
    kwargs: Mapping[str, object]
    ended_at: int | None = None
    """The clock at which the procedure returned or failed, or None if it was stopped or is in progress."""
    failed: bool = False


class ProgramScheduler:
    """Runs the control program, and has the engine take each clock that the program asks for.

    To step back, it restores a checkpoint of the interpreter and reruns the program up to the wanted clock.
    """

    def __init__(self, host: Host, on_warnings: Callable[[int | None, int], None]) -> None:
        self._host, self._on_warnings = host, on_warnings
        self.interpreter: Interpreter | None = None
        self.result: Any = None
        self.replaying = False
        self.epoch = 0
        """A counter that grows whenever recorded clocks are replaced, so that caches of them can expire."""
        self._current_interpreter: Interpreter | None = None
        """The interpreter compiled from the project's current program, if there is one."""
        self._latest_output: tuple[list[str], list[tuple[str, float, float]]] | None = None
        """The printed lines and plotted points as of the latest clock. It is None unless stepped back."""
        self._counts_as_manual = False
        """Whether procedures' learning counts as manual, because a single Run could not reproduce it."""
        self._last_call: tuple[str, str] | None = None
        """The program's text and the procedure that was started last."""
        self._last_checkpoint: Checkpoint
        """The last checkpoint that the program passed."""
        self.reset_checkpoints()

    @property
    def earliest(self) -> int:
        """The earliest clock that the user can step back to.

        It may be later than the history's first clock, since a procedure is rerun only from a checkpoint that
        is in the history.
        """
        history = self._host.engine.history
        checkpoint = self._checkpoints[index := self._index_at(history.earliest)]
        if checkpoint.clock == history.earliest or not checkpoint.by_program:
            return history.earliest
        return history.latest if checkpoint is self._checkpoints[-1] else self._checkpoints[index + 1].clock

    @property
    def program_spans(self) -> list[range]:
        """The ranges of clocks during which a procedure, and not the user, was driving the run."""
        ends = pairwise([*(each.clock for each in self._checkpoints), self._host.engine.history.latest])
        return [range(*span) for each, span in zip(self._checkpoints, ends, strict=True) if each.by_program]

    @property
    def clock(self) -> int:
        return self._host.engine.clock

    @property
    def at_end(self) -> bool:
        """Whether the run is at its latest clock with no procedure in progress."""
        return not self.running_interpreter and self.clock == self._host.engine.history.latest

    @property
    def running_interpreter(self) -> Interpreter | None:
        interpreter = self.interpreter
        return interpreter if interpreter and interpreter.procedure and not interpreter.error else None

    def reset_checkpoints(self) -> None:
        """Discard all checkpoints. Call it when the engine starts a new history."""
        self._latest_output = None
        self.epoch += 1
        self.calls: deque[StartedCall] = deque()
        """The procedures that were started within the history, in order."""
        self._checkpoints: list[Checkpoint] = []
        """The checkpoints in order of their clocks, at most one for each clock."""
        self._checkpoint(by_program=False)

    def program_changed(self) -> None:
        self._current_interpreter = None

    def before_manual_clock(self, actions: tuple[Action, ...]) -> None:
        if self._last_checkpoint.by_program or self._latest_output:
            self._host.engine.check(actions)
            self._checkpoint(by_program=False)

    def start(self, procedure: str, args: Sequence[object], kwargs: Mapping[str, object]) -> None:
        interpreter = self.interpreter
        if interpreter is None or interpreter is not self._current_interpreter:
            interpreter = Interpreter(compile_program(self._host.project), self._host)
        interpreter.call(procedure, args, kwargs)
        earlier, self._last_call = self._last_call, (self._host.project.program, procedure)
        builds_on_another = earlier not in (None, self._last_call) and self._host.engine.revisions.present
        self._counts_as_manual |= bool(args or kwargs or builds_on_another)
        self.interpreter = self._current_interpreter = interpreter
        self.result = None
        self._checkpoint(by_program=False)
        while self.calls and self.calls[0].clock < self._host.engine.history.earliest:
            self.calls.popleft()
        self.calls.append(StartedCall(self.clock, procedure, args, kwargs))

    def stop(self) -> None:
        if self.interpreter and self.interpreter.procedure:
            self.interpreter.stop()
            self._checkpoint(by_program=False)
            self._on_warnings(None, self.clock)

    def proceed(self, goal: float, deadline: float, pause: PausePredicate | None) -> bool:
        """Redo any clocks that were stepped back, then go on with the procedure, up to clock `goal`.

        Return False if `deadline`, a `perf_counter` value, came first.
        """
        while self._latest_output:
            following = self._checkpoints[self._index_at(self._last_checkpoint.clock) + 1]
            if self._replay(int(min(goal, following.clock)), pause) is StopReason.BREAK:
                return True
            if self._host.engine.clock < following.clock:
                return True
            self._restore(following)
            if self.interpreter and self.interpreter.error:
                raise self.interpreter.error
            if perf_counter() > deadline:
                return False
        if (interpreter := self.running_interpreter) is None:
            return True
        if not self._last_checkpoint.by_program:
            self._checkpoint(by_program=True)
        try:
            return self._run_live(interpreter, goal, deadline, pause)
        except Error as error:
            interpreter.error = (
                error if isinstance(error, ProgramError) else ProgramError(str(error), interpreter.line)
            )
            self._end_call(failed=True)
            raise interpreter.error from None

    def seek(self, clock: int) -> None:
        host = self._host
        if clock == host.engine.clock:
            return
        if self._latest_output is None:
            self._checkpoint(self._last_checkpoint.by_program)
            self._latest_output = list(host.output), list(host.points)
        checkpoint = self._checkpoints[self._index_at(clock)]
        if checkpoint is not self._last_checkpoint or clock < host.engine.clock:
            self._restore(checkpoint, at=checkpoint.clock if checkpoint.by_program else clock)
        if self._latest_output:
            self._replay(clock, None)

    @contextmanager
    def preserving_position(self) -> Iterator[None]:
        """On leaving the `with` block, go back to the clock and the program line at which it was entered."""
        engine, base = self._host.engine, self._last_checkpoint
        clock = engine.clock
        here = self._freeze(base.by_program) if self._latest_output else None
        try:
            yield
        finally:
            if here is None:
                self.seek(clock)
            else:
                self.seek(min(engine.clock, engine.history.latest - 1))
                self._restore(here)
                self._last_checkpoint = base

    def _run_live(
        self, interpreter: Interpreter, goal: float, deadline: float, pause: PausePredicate | None
    ) -> bool:
        engine = self._host.engine
        fields, warnings = engine.fields, engine.fields.warnings
        began = fields.clock
        while (wait := interpreter.run(pause)) is not StopReason.DONE:
            if wait is StopReason.CLOCK:
                if fields.clock >= goal:
                    return True
                # The deadline is checked here, so that a pause falls on the line that takes the next clock.
                if perf_counter() > deadline and fields.clock > began:
                    return False
                if interpreter.work + _WORK_PER_CLOCK * fields.clock > self._checkpoint_due:
                    self._checkpoint(by_program=True)
                if interpreter.clocks == 1:
                    clocks = engine.advance_block(interpreter.actions, 1, None, self._counts_as_manual)
                else:
                    most = int(min(interpreter.clocks, goal - fields.clock, _CLOCKS_PER_DEADLINE_CHECK))
                    clocks = engine.advance_block(
                        interpreter.actions, most, interpreter.watched, self._counts_as_manual
                    )
                if warnings:
                    self._on_warnings(interpreter.line, fields.clock - clocks + 1)
                interpreter.complete_clocks(clocks)
            elif wait is StopReason.BREAK:
                return True
            elif perf_counter() > deadline:
                return False
        self.result = interpreter.result
        self._end_call(failed=False)
        return True

    def _end_call(self, failed: bool) -> None:
        self._checkpoint(by_program=False)
        if self.calls:
            self.calls[-1].ended_at, self.calls[-1].failed = self.clock, failed
        self._on_warnings(None, self.clock)

    def _replay(self, goal: int, pause: PausePredicate | None) -> StopReason:
        """Rerun the program up to the recorded clock `goal`, taking the nodes' states from the history.

        `goal` must not be past the next checkpoint.
        """
        engine, interpreter = self._host.engine, self.interpreter
        if interpreter is None or not self._last_checkpoint.by_program:
            engine.seek(goal)
            return StopReason.CLOCK
        self.replaying = True
        try:
            while (wait := interpreter.run(pause)) is StopReason.BUSY or (
                wait is StopReason.CLOCK and engine.clock < goal
            ):
                if wait is StopReason.CLOCK:
                    clocks = 1 if interpreter.watched else min(interpreter.clocks, goal - engine.clock)
                    engine.seek(engine.clock + clocks)
                    interpreter.complete_clocks(clocks)
        except ProgramError:
            # The program can fail only after its last recorded clock, whose checkpoint holds the failure.
            return StopReason.DONE
        finally:
            self.replaying = False
        return wait

    def _restore(self, checkpoint: Checkpoint, at: int | None = None) -> None:
        host = self._host
        output, points = self._latest_output or (host.output, host.points)
        _cut_or_extend(host.output, output, checkpoint.lines_printed)
        _cut_or_extend(host.points, points, checkpoint.points_plotted)
        self._last_checkpoint = checkpoint
        self.interpreter, self.result = checkpoint.interpreter, checkpoint.result
        host.last_draw = checkpoint.last_draw
        if self.interpreter:
            self.interpreter.thaw(checkpoint.frozen)
        host.engine.seek(checkpoint.clock if at is None else at)
        if checkpoint is self._checkpoints[-1]:
            self._latest_output = None

    def _checkpoint(self, by_program: bool) -> None:
        """Add a checkpoint at the present clock, and discard any clocks recorded after it."""
        engine = self._host.engine
        if self._latest_output:
            engine.drop_future()
            while self.calls and self.calls[-1].clock > engine.clock:
                self.calls.pop()
            if self.calls and (self.calls[-1].ended_at or 0) > engine.clock:
                self.calls[-1].ended_at, self.calls[-1].failed = None, False
            self._latest_output = None
            self.epoch += 1
        self._last_checkpoint = checkpoint = self._freeze(by_program)
        self._checkpoints[self._index_at(engine.clock - 1) + 1 :] = [checkpoint]
        del self._checkpoints[: max(self._index_at(engine.history.earliest), 0)]
        engine.history.charge(len(checkpoint.frozen))
        spacing = max(_MIN_CHECKPOINT_SPACING, 2 * len(checkpoint.frozen))
        work = self.interpreter.work if self.interpreter else 0
        self._checkpoint_due = work + _WORK_PER_CLOCK * checkpoint.clock + spacing

    def _index_at(self, clock: int) -> int:
        """Return the index of the last checkpoint at or before this clock."""
        return bisect_right(self._checkpoints, clock, key=attrgetter("clock")) - 1

    def _freeze(self, by_program: bool) -> Checkpoint:
        host, interpreter = self._host, self.interpreter
        frozen = interpreter.freeze() if interpreter else b""
        printed, plotted = len(host.output), len(host.points)
        return Checkpoint(
            host.engine.clock, interpreter, frozen, by_program, self.result, printed, plotted, host.last_draw
        )


def _cut_or_extend(shown: list[Any], whole: list[Any], length: int) -> None:
    shown[min(len(shown), length) :] = whole[len(shown) : length]
