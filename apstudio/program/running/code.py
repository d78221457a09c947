"""Compiled procedures and the stack frames in which they run.

A procedure is a flat list of instructions. An instruction is a function of the frame, and its result tells
the interpreter what to do next. Nothing stays on Python's stack between instructions, so the frames fully
describe where a paused program is.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.program.builtins.clocks import Idling, Settling
from apstudio.program.builtins.host import Host
from apstudio.program.library.limits import Meter
from apstudio.program.running.signature import Signature

HIDDEN_MARKER = "#"
"""Marks compiler-made variable keys: `#3` is a temporary, and `x#3` is a comprehension's `x`."""
TOP_LEVEL = ""


class JumpLabel:
    __slots__ = ("pc",)
    pc: int


class Return(NamedTuple):
    value: Any


InstructionResult: TypeAlias = (
    "JumpLabel | tuple[Action, ...] | Idling | Settling | StackFrame | Return | None"
)
"""What an instruction may return.

In order: jump, take one clock, take several (two types), call, return, or continue.
"""
Instruction: TypeAlias = Callable[["StackFrame"], InstructionResult]
Thunk: TypeAlias = Callable[["StackFrame"], Any]
Store: TypeAlias = Callable[["StackFrame", Any], None]


@dataclass(eq=False)
class Procedure:
    name: str
    line: int
    signature: Signature
    code: list[Instruction] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The source line of each instruction."""
    statement_starts: set[int] = field(default_factory=set)
    """The indices of the instructions that begin a statement or a loop iteration."""

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.signature.names

    @property
    def required(self) -> tuple[str, ...]:
        return self.signature.required

    @property
    def defaults_name(self) -> str:
        """Return the name of the hidden global in which `def` stores the default argument values."""
        return HIDDEN_MARKER + self.name


@dataclass(frozen=True)
class Program:
    top_level: Procedure
    procedures: dict[str, Procedure]
    """The procedures by name, in source order."""


@dataclass(slots=True)
class GlobalState:
    """The state that all stack frames of one interpreter share."""

    host: Host
    globals: dict[str, Any] = field(default_factory=dict)
    unfinished_line: str = ""
    printed: int = 0
    """The number of characters printed since the outermost procedure was called."""


@dataclass(slots=True, eq=False)
class StackFrame:
    procedure: Procedure
    variables: dict[str, Any]
    shared: GlobalState
    meter: Meter
    with_actions: tuple[Action, ...] = ()
    """The actions of all enclosing `with` blocks, including those of callers."""
    result_name: str = ""
    """The caller's variable that receives the return value."""
    pc: int = 0

    @property
    def line(self) -> int:
        return self.procedure.lines[self.pc]

    def named_variables(self) -> dict[str, Any]:
        """Return the local variables under their source names, without temporaries."""
        return {
            key.partition(HIDDEN_MARKER)[0]: value
            for key, value in self.variables.items()
            if key[0] != HIDDEN_MARKER
        }


def bind_arguments(
    procedure: Procedure, args: Sequence[Any], kwargs: Mapping[str, Any], shared: GlobalState
) -> dict[str, Any]:
    """Return the initial local variables of a call: its arguments and default values."""
    variables = procedure.signature.bind(args, kwargs)
    defaults = shared.globals.get(procedure.defaults_name)
    if defaults is None and not all(name in variables for name in procedure.parameters):
        message = _("The defaults of “{name}” are not known yet. Move its “def” above this call.")
        raise ProgramError(message.format(name=procedure.name))
    return defaults | variables if defaults else variables
