"""Line stepping and breakpoints, and the call stack and variables of a paused program."""

import math
from collections.abc import Mapping, Set
from typing import Any, Literal, NamedTuple, TypeAlias

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.program.library.values import short_repr
from apstudio.program.running.code import HIDDEN_MARKER, TOP_LEVEL, StackFrame
from apstudio.program.running.interpreter import Interpreter, PausePredicate

Step: TypeAlias = Literal["into", "over", "out"]


class LineStop(NamedTuple):
    """Where to pause: before `line`, or before any line that is at most `depth` calls deep."""

    line: int | None = None
    depth: float = 0


class Call(NamedTuple):
    procedure: str
    line: int
    variables: dict[str, str]


def line_stop(interpreter: Interpreter | None, how: Step) -> LineStop:
    depth = len(interpreter.frames) if interpreter else 0
    depths = {"into": math.inf, "over": depth, "out": depth - 1}
    if how not in depths:
        raise ActionError(_("A step goes “into”, “over” or “out”, not {value}.").format(value=f"{how!r:.60}"))
    return LineStop(depth=depths[how])


def create_pause_test(breakpoints: Set[int], stop: LineStop | None) -> PausePredicate | None:
    if not breakpoints and stop is None:
        return None
    line, deepest = stop or LineStop()

    def pauses(frame: StackFrame, depth: int) -> bool:
        stepped = depth <= deepest and frame.procedure.name != TOP_LEVEL
        return stepped or frame.line == line or frame.line in breakpoints

    return pauses


def scopes(interpreter: Interpreter | None) -> list[Mapping[str, Any]]:
    """Return the scopes of variables that the next line sees, the innermost first."""
    return (
        [*(frame.named_variables() for frame in interpreter.frames[-1:]), interpreter.globals]
        if interpreter
        else []
    )


def call_stack(interpreter: Interpreter | None) -> list[Call]:
    frames = interpreter.frames if interpreter else ()
    return [
        Call(frame.procedure.name, frame.line, _format_variables(frame.named_variables())) for frame in frames
    ]


def global_variables(interpreter: Interpreter | None) -> dict[str, str]:
    return _format_variables(interpreter.globals) if interpreter else {}


def _format_variables(variables: Mapping[str, Any]) -> dict[str, str]:
    return {name: short_repr(value) for name, value in variables.items() if HIDDEN_MARKER not in name}
