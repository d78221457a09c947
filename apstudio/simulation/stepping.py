"""Where a program pauses between its lines, and what can be seen of it there."""

import math
from collections.abc import Mapping, Set
from typing import Any, Literal, NamedTuple, TypeAlias

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.program.library.values import shown
from apstudio.program.running.code import HIDDEN, TOP_LEVEL, Frame
from apstudio.program.running.machine import Machine, Pause

Step: TypeAlias = Literal["into", "over", "out"]


class LineStop(NamedTuple):
    """Before `line`, or before any line of a procedure that is at most `depth` calls deep."""

    line: int | None = None
    depth: float = 0


class Call(NamedTuple):
    procedure: str
    line: int
    variables: dict[str, str]


def line_stop(machine: Machine | None, how: Step) -> LineStop:
    depth = len(machine.frames) if machine else 0
    depths = {"into": math.inf, "over": depth, "out": depth - 1}
    if how not in depths:
        raise ActionError(_("A step goes “into”, “over” or “out”, not {value}.").format(value=f"{how!r:.60}"))
    return LineStop(depth=depths[how])


def pause_for(breakpoints: Set[int], stop: LineStop | None) -> Pause | None:
    if not breakpoints and stop is None:
        return None
    line, deepest = stop or LineStop()

    def pauses(frame: Frame, depth: int) -> bool:
        stepped = depth <= deepest and frame.procedure.name != TOP_LEVEL
        return stepped or frame.line == line or frame.line in breakpoints

    return pauses


def scopes(machine: Machine | None) -> list[Mapping[str, Any]]:
    """The variables that the next line sees, the nearest first."""
    return [*(frame.named_variables() for frame in machine.frames[-1:]), machine.globals] if machine else []


def calls(machine: Machine | None) -> list[Call]:
    frames = machine.frames if machine else ()
    return [Call(frame.procedure.name, frame.line, _shown(frame.named_variables())) for frame in frames]


def global_variables(machine: Machine | None) -> dict[str, str]:
    return _shown(machine.globals) if machine else {}


def _shown(variables: Mapping[str, Any]) -> dict[str, str]:
    return {name: shown(value) for name, value in variables.items() if HIDDEN not in name}
