"""A compiled program, and the frames in which it runs.

A procedure is a flat list of instructions. An instruction is a function of the frame; what it returns
tells the machine how to go on. Nothing is kept on Python's stack between two instructions, so the frames
are the whole place of a paused program.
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
from apstudio.program.running.parameters import Parameters

HIDDEN = "#"
"""Among a frame's variables `#3` is a temporary, and `x#3` is the `x` of a comprehension."""
TOP_LEVEL = ""


class Label:
    __slots__ = ("pc",)
    pc: int


class Return(NamedTuple):
    value: Any


Outcome: TypeAlias = "Label | tuple[Action, ...] | Idling | Settling | Frame | Return | None"
"""Jump, take one clock, take several, call, return, or just go on."""
Instruction: TypeAlias = Callable[["Frame"], Outcome]
Evaluate: TypeAlias = Callable[["Frame"], Any]
Store: TypeAlias = Callable[["Frame", Any], None]


@dataclass(eq=False)
class Procedure:
    name: str
    line: int
    signature: Parameters
    code: list[Instruction] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line of each instruction."""
    statement_starts: set[int] = field(default_factory=set)
    """The instructions at which a statement or a turn of a loop begins."""

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.signature.names

    @property
    def required(self) -> tuple[str, ...]:
        return self.signature.required

    @property
    def defaults_name(self) -> str:
        """The hidden global in which its `def` leaves the default values."""
        return HIDDEN + self.name


@dataclass(frozen=True)
class Program:
    top_level: Procedure
    procedures: dict[str, Procedure]
    """In the order of the text."""


@dataclass(slots=True)
class Shared:
    """What all the frames of a machine have in common."""

    host: Host
    globals: dict[str, Any] = field(default_factory=dict)
    unfinished_line: str = ""
    printed: int = 0
    """Characters, since the procedure was called."""


@dataclass(slots=True, eq=False)
class Frame:
    procedure: Procedure
    variables: dict[str, Any]
    shared: Shared
    meter: Meter
    held: tuple[Action, ...] = ()
    """The actions of all the `with` blocks that it is in, its callers' too."""
    result_name: str = ""
    """The variable of the caller that takes what it returns."""
    pc: int = 0

    @property
    def line(self) -> int:
        return self.procedure.lines[self.pc]

    def named_variables(self) -> dict[str, Any]:
        """The variables as the program's text names them."""
        return {key.partition(HIDDEN)[0]: value for key, value in self.variables.items() if key[0] != HIDDEN}


def variables_for(
    procedure: Procedure, args: Sequence[Any], kwargs: Mapping[str, Any], shared: Shared
) -> dict[str, Any]:
    """The first variables of a call: its arguments and defaults."""
    variables = procedure.signature.bind(args, kwargs)
    defaults = shared.globals.get(procedure.defaults_name)
    if defaults is None and not all(name in variables for name in procedure.parameters):
        message = _("The defaults of “{name}” are not known yet. Move its “def” above this call.")
        raise ProgramError(message.format(name=procedure.name))
    return defaults | variables if defaults else variables
