"""The interpreter, which runs a compiled program until it needs a time step, which the caller then takes."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from time import perf_counter
from typing import Any, TypeAlias

from apstudio.errors import Error, ProgramError, did_you_mean
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.program.builtins.clocks import Idling, Settling
from apstudio.program.builtins.queries import Host
from apstudio.program.library.conversions import from_python, to_python
from apstudio.program.library.limits import (
    CELLS_PER_STEP,
    MAX_CALL_DEPTH,
    MAX_CELLS,
    MAX_CELLS_AT_ONCE,
    MAX_STEPS,
    Meter,
    memory_footprint,
    too_deep_error,
)
from apstudio.program.running import freezing
from apstudio.program.running.code import (
    TOP_LEVEL,
    GlobalState,
    JumpLabel,
    Program,
    Return,
    StackFrame,
    bind_arguments,
)

PROGRAM_EXCEPTIONS = (Error, ArithmeticError, LookupError, TypeError, ValueError, RecursionError, MemoryError)
"""The exceptions that a user's program can cause. Any other is a bug in apstudio and propagates."""

_MAX_REASON_LENGTH = 300
_SLICE_SECONDS = 0.005
_WORK_BETWEEN_CHECKS = 1_000
_MIN_WORK_BETWEEN_MEMORY_CHECKS = MAX_CELLS // 5


def to_program_error(error: Exception, line: int | None) -> ProgramError:
    if isinstance(error, ProgramError):
        return type(error)(error.message, error.line or line)
    return ProgramError(_message(error), line)


def top_level_clock_error() -> ProgramError:
    return ProgramError(_("The top level takes no clock. Move this line into a procedure, such as main."))


def _message(error: Exception) -> str:
    reason = str(error)[:_MAX_REASON_LENGTH].replace("NodeName", "node").replace("'NoneType'", "None")
    match error:
        case Error():
            return str(error)
        case ZeroDivisionError():
            return _("Division by zero.")
        case OverflowError():
            return _("A number is too large for this operation.")
        case MemoryError():
            return _("There is not enough memory for this line.")
        case RecursionError():
            return too_deep_error().message
        case TypeError() if "unhashable type" in reason:
            return _("A list, dict or set cannot be a key or a member of a set. Use a tuple.")
        case TypeError():
            return _("A value of the wrong kind: {reason}.").format(reason=reason)
        case LookupError():
            return _("Something asked for is not there: {reason}.").format(reason=reason)
    return _("A value that does not fit: {reason}.").format(reason=reason)


class StopReason(Enum):
    CLOCK = auto()
    DONE = auto()
    BUSY = auto()
    BREAK = auto()


PausePredicate: TypeAlias = Callable[[StackFrame, int], bool]
"""Given a frame and the call depth, returns whether to pause before the frame's next statement."""

_CLOCK = StopReason.CLOCK


class Interpreter:
    def __init__(self, program: Program, host: Host) -> None:
        self.program = program
        self.frames: list[StackFrame] = []
        """The call stack, innermost last. It is left intact after an error."""
        self.procedure: str | None = None
        self.result: Any = None
        self.actions: tuple[Action, ...] = ()
        """The actions of the clock that the program waits for, including those of enclosing `with` blocks."""
        self.clocks = 0
        """How many clocks with `actions` may be run at once, or 0 if the program awaits no clock."""
        self._shared = GlobalState(host)
        self._meter = Meter()
        self._multi_clock: Idling | Settling | None = None
        self._top_level_done = False
        self._arguments: tuple[list[Any], dict[str, Any]] = ([], {})
        """The arguments of the call that begins once the program's top level has run."""
        self.error: ProgramError | None = None
        self.at_break = False
        """Whether the program is paused before a statement. On resuming, it does not pause there again."""
        self._steps = 0
        self._steps_at_clock = self._cells_at_clock = 0
        self._next_check = self._next_memory_check = 0

    @property
    def line(self) -> int | None:
        return self.frames[-1].line if self.frames else None

    @property
    def watched(self) -> str | None:
        """The ID of the node that a `settle` call in progress is waiting on, or None."""
        return self._multi_clock.watched if self._multi_clock else None

    @property
    def work(self) -> int:
        """The instructions run plus the collection items handled so far. Stepping back does not reduce it."""
        return self._steps + self._meter.cells

    @property
    def globals(self) -> dict[str, Any]:
        return self._shared.globals

    def call(self, name: str, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None) -> None:
        """Start a procedure, abandoning any that is running. An invalid call raises and changes nothing."""
        procedures = self.program.procedures
        if not isinstance(name, str) or name not in procedures:
            message = _("The program has no procedure “{name}”.").format(name=name)
            raise ProgramError(message + did_you_mean(str(name), procedures))
        try:
            arguments = from_python(list(args), Meter()), from_python(kwargs or {}, Meter())
            procedures[name].signature.bind(*arguments)
        except PROGRAM_EXCEPTIONS as error:
            raise to_program_error(error, procedures[name].line) from None
        self.stop()
        self.procedure, self._arguments = name, arguments
        if self._top_level_done:
            self._enter_procedure(name)
        else:
            # The top level may have been stopped halfway before, and must repeat the same random draws.
            self._shared.globals, self._shared.host.last_draw = {}, (-1, 0)
            self.frames = [StackFrame(self.program.top_level, {}, self._shared, self._meter)]

    def call_with_variables(self, name: str, variables: dict[str, Any]) -> None:
        """Start a procedure with these local variables, skipping the program's top level.

        The values may belong to another interpreter, so iterators among them are not consumed.
        """
        self.stop()
        self.procedure, self._top_level_done, self._meter.read_only = name, True, True
        self.frames = [StackFrame(self.program.procedures[name], variables, self._shared, self._meter)]

    def stop(self) -> None:
        """Abandon the running procedure but keep the global variables."""
        self.frames, self.procedure, self.result, self.error = [], None, None, None
        self.actions, self.clocks, self._multi_clock, self.at_break = (), 0, None, False
        self._shared.unfinished_line, self._shared.printed = "", 0
        self._steps_at_clock, self._cells_at_clock = self._steps, self._meter.cells

    def run(self, pause: PausePredicate | None = None) -> StopReason:
        """Run until a clock is needed, the program ends or pauses, or a few milliseconds have passed."""
        if self.clocks:
            return _CLOCK
        if self.error:
            raise self.error
        if not self.frames:
            return StopReason.DONE
        try:
            return self._execute(pause) if self._top_level_done else self._execute_top_level(pause)
        except PROGRAM_EXCEPTIONS as error:
            self.error = to_program_error(error, self.line)
            self._flush_output()
            raise self.error from None

    def complete_clocks(self, clocks: int = 1) -> None:
        """Record that the caller has run this many of the clocks that the program is waiting for."""
        self._steps_at_clock, self._cells_at_clock = self._steps, self._meter.cells
        frame, multi_clock = self.frames[-1], self._multi_clock
        if multi_clock:
            multi_clock.advance(self._shared.host, clocks)
            if multi_clock.clocks:
                self.clocks = multi_clock.clocks
                return
            frame.variables[multi_clock.result_name] = multi_clock.result
            self._multi_clock = None
        self.clocks = 0
        frame.pc += 1

    def freeze(self) -> bytes:
        """Return a snapshot of the call stack and all variables."""
        shared = self._shared
        frames = [
            (each.procedure.name, each.variables, each.with_actions, each.result_name, each.pc)
            for each in self.frames
        ]
        spent = self._steps - self._steps_at_clock, self._meter.cells - self._cells_at_clock
        until_memory_check = self._next_memory_check - self.work
        place = frames, self.procedure, self._arguments, self._top_level_done, self.error, spent
        waiting = self.actions, self.clocks, self._multi_clock, self.at_break, until_memory_check
        return freezing.freeze((place, waiting, (shared.globals, shared.unfinished_line, shared.printed)))

    def thaw(self, frozen: bytes) -> None:
        """Restore a snapshot that `freeze` took from an interpreter with the same program."""
        shared, meter = self._shared, self._meter
        place, waiting, (shared.globals, shared.unfinished_line, shared.printed) = freezing.thaw(frozen)
        frames, self.procedure, self._arguments, self._top_level_done, self.error, spent = place
        self.actions, self.clocks, self._multi_clock, self.at_break, until_memory_check = waiting
        procedures = {TOP_LEVEL: self.program.top_level, **self.program.procedures}
        self.frames = [
            StackFrame(procedures[name], variables, shared, meter, *rest) for name, variables, *rest in frames
        ]
        self._steps_at_clock, self._cells_at_clock = self._steps - spent[0], meter.cells - spent[1]
        self._next_memory_check, self.result = self.work + until_memory_check, None

    def _execute_top_level(self, pause: PausePredicate | None) -> StopReason:
        host = self._shared.host
        host.at_top_level = True
        try:
            wait = self._execute(pause)
        finally:
            host.at_top_level = False
        if wait is _CLOCK:
            self.actions, self.clocks, self._multi_clock = (), 0, None
            raise ProgramError(top_level_clock_error().message, self.frames[0].line)
        if wait is StopReason.DONE and self.procedure:
            self._top_level_done = True
            self._enter_procedure(self.procedure)
            return self._execute(pause)
        return wait

    def _enter_procedure(self, name: str) -> None:
        procedure = self.program.procedures[name]
        variables = bind_arguments(procedure, *self._arguments, self._shared)
        self.frames, self._arguments = [StackFrame(procedure, variables, self._shared, self._meter)], ([], {})

    def _execute(self, pause: PausePredicate | None) -> StopReason:
        frames, meter = self.frames, self._meter
        frame = frames[-1]
        code, pc = frame.procedure.code, frame.pc
        steps, next_check, deadline = self._steps, 0 if pause else self._next_check, 0.0
        resuming, self.at_break = self.at_break, False
        try:
            while True:
                if steps + meter.cells >= next_check:
                    self._steps, frame.pc = steps, pc
                    if steps + meter.cells >= self._next_check:
                        self._check_limits()
                        # The timer is first read here, so that a short run to the next clock never pays for
                        # it.
                        if deadline and perf_counter() > deadline:
                            return StopReason.BUSY
                        deadline = deadline or perf_counter() + _SLICE_SECONDS
                    if (
                        pause
                        and not resuming
                        and pc in frame.procedure.statement_starts
                        and pause(frame, len(frames))
                    ):
                        self.at_break = True
                        return StopReason.BREAK
                    next_check, resuming = 0 if pause else self._next_check, False
                steps += 1
                outcome: Any = code[pc](frame)
                if outcome is None:
                    pc += 1
                elif (kind := type(outcome)) is JumpLabel:
                    pc = outcome.pc
                elif kind is tuple:
                    self.actions, self.clocks = frame.with_actions + outcome, 1
                    return _CLOCK
                elif kind is StackFrame:
                    if len(frames) >= MAX_CALL_DEPTH:
                        raise _recursion_error(outcome)
                    frames.append(outcome)
                    frame.pc, frame = pc, outcome
                    code, pc = frame.procedure.code, 0
                elif kind is Return:
                    if len(frames) == 1:
                        self._finish(outcome.value)
                        return StopReason.DONE
                    frames.pop()
                    result_name, frame = frame.result_name, frames[-1]
                    frame.variables[result_name] = outcome.value
                    code, pc = frame.procedure.code, frame.pc + 1
                elif outcome.clocks:
                    self.actions, self.clocks, self._multi_clock = frame.with_actions, outcome.clocks, outcome
                    return _CLOCK
                else:
                    frame.variables[outcome.result_name] = outcome.result
                    pc += 1
        finally:
            self._steps, frame.pc = steps, pc

    def _finish(self, value: Any) -> None:
        if self._top_level_done:
            self.result, self.procedure = to_python(value, self._meter), None
            self._flush_output()
        self.frames = []

    def _flush_output(self) -> None:
        shared = self._shared
        if shared.unfinished_line:
            shared.host.print_line(shared.unfinished_line)
            shared.unfinished_line = ""

    def _check_limits(self) -> None:
        meter = self._meter
        meter.ceiling = meter.cells + MAX_CELLS_AT_ONCE
        spent = self._steps - self._steps_at_clock + (meter.cells - self._cells_at_clock) // CELLS_PER_STEP
        if spent > MAX_STEPS:
            message = _(
                "The program has gone {most:,} steps without taking a clock. "
                "Is this loop endless? Queries take no clock: to wait for a change, use idle() or settle(…)."
            )
            raise ProgramError(message.format(most=MAX_STEPS))
        if self.work >= self._next_memory_check:
            size = memory_footprint([self._shared.globals, *(frame.variables for frame in self.frames)])
            if size > MAX_CELLS:
                message = _(
                    "The program's variables have grown too large: the limit is {most:,} items in all."
                )
                raise ProgramError(message.format(most=MAX_CELLS))
            self._next_memory_check = self.work + max(_MIN_WORK_BETWEEN_MEMORY_CHECKS, size // 2)
        self._next_check = self.work + _WORK_BETWEEN_CHECKS


def _recursion_error(frame: StackFrame) -> ProgramError:
    message = _("Procedures call each other more than {most:,} deep. Does “{name}” call itself without end?")
    return ProgramError(message.format(most=MAX_CALL_DEPTH, name=frame.procedure.name))
