"""Compiled procedures, their signatures, and the stack frames in which they run.

A procedure is a flat list of instructions. An instruction is a function of the frame, and its result tells
the interpreter what to do next. Nothing stays on Python's stack between instructions, so the frames fully
describe where a paused program is.
"""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from apstudio.errors import ProgramError, did_you_mean
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.program.builtins.clocks import Idling, Settling
from apstudio.program.builtins.queries import Host
from apstudio.program.library.limits import Meter

HIDDEN_MARKER = "#"
"""Marks compiler-made variable keys: `#3` is a temporary, and `x#3` is a comprehension's `x`."""
TOP_LEVEL = ""


@dataclass(frozen=True)
class Signature:
    owner: str
    positional: tuple[str, ...]
    keywords: tuple[str, ...]
    """The parameters that can be passed by keyword."""
    required: tuple[str, ...]
    var_positional: str | None
    var_keyword: str | None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.positional + self.keywords))

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Map parameters to arguments, without defaults. The arguments may be values or syntax nodes."""
        bound = dict(zip(self.positional, args, strict=False))
        if self.var_positional:
            bound[self.var_positional] = tuple(args[len(self.positional) :])
        elif len(args) > len(self.positional):
            raise self._call_error(_("{call} is given too many arguments: {count}."), count=len(args))
        if self.var_keyword:
            bound[self.var_keyword] = {}
        for name, value in kwargs.items():
            if name in self.keywords:
                if name in bound:
                    raise self._call_error(_("{call} is given “{name}” twice."), name=name)
                bound[name] = value
            elif self.var_keyword:
                bound[self.var_keyword][name] = value
            else:
                message = _("{call} has no argument “{name}”.")
                raise self._call_error(message, did_you_mean(name, self.keywords), name=name)
        for name in self.required:
            if name not in bound:
                raise self._call_error(_("{call} needs the argument “{name}”."), name=name)
        return bound

    def _call_error(self, message: str, hint: str = "", **fields: object) -> ProgramError:
        names = [name if name in self.required else f"{name}=…" for name in self.names]
        if self.var_positional:
            names.insert(len(self.positional), f"*{self.var_positional}")
        return ProgramError(message.format(call=f"{self.owner}({', '.join(names)})", **fields) + hint)


def procedure_signature(definition: ast.FunctionDef) -> Signature:
    declared = definition.args
    positional = tuple(each.arg for each in declared.posonlyargs + declared.args)
    keyword_only = tuple(each.arg for each in declared.kwonlyargs)
    optional = default_expressions(definition)
    return Signature(
        definition.name,
        positional,
        positional[len(declared.posonlyargs) :] + keyword_only,
        tuple(name for name in positional + keyword_only if name not in optional),
        declared.vararg.arg if declared.vararg else None,
        declared.kwarg.arg if declared.kwarg else None,
    )


def default_expressions(definition: ast.FunctionDef) -> dict[str, ast.expr]:
    declared = definition.args
    positional = declared.posonlyargs + declared.args
    optional = positional[len(positional) - len(declared.defaults) :] + declared.kwonlyargs
    pairs = zip(optional, [*declared.defaults, *declared.kw_defaults], strict=True)
    return {parameter.arg: default for parameter, default in pairs if default}


@cache
def function_signature(name: str, function: Callable[..., Any], hidden: int = 0) -> Signature:
    """Return a Python function's signature without its first `hidden` parameters, which are implicit."""
    declared = list(inspect.signature(function).parameters.values())[hidden:]

    def named(*kinds: object) -> tuple[str, ...]:
        return tuple(each.name for each in declared if each.kind in kinds)

    kind = inspect.Parameter
    single = named(kind.POSITIONAL_ONLY, kind.POSITIONAL_OR_KEYWORD, kind.KEYWORD_ONLY)
    return Signature(
        name,
        named(kind.POSITIONAL_ONLY, kind.POSITIONAL_OR_KEYWORD),
        named(kind.POSITIONAL_OR_KEYWORD, kind.KEYWORD_ONLY),
        tuple(each.name for each in declared if each.name in single and each.default is each.empty),
        next(iter(named(kind.VAR_POSITIONAL)), None),
        next(iter(named(kind.VAR_KEYWORD)), None),
    )


class JumpLabel:
    __slots__ = ("pc",)
    pc: int


class Return(NamedTuple):
    value: Any


InstructionResult: TypeAlias = (
    "JumpLabel | tuple[Action, ...] | Idling | Settling | StackFrame | Return | None"
)
"""The result of an instruction, which tells the interpreter what to do next.

A `JumpLabel` jumps, a tuple of actions takes one clock, `Idling` and `Settling` take several clocks, a
`StackFrame` calls a procedure, `Return` leaves one, and None goes on to the next instruction.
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
        """The name of the hidden global in which `def` stores the default argument values."""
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
