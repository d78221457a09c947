"""The compiler's working state: what names mean, the instructions so far, and what was found on the way."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, singledispatch
from itertools import count
from typing import Any, NamedTuple

from apstudio.errors import Error, ProgramError
from apstudio.i18n import N_, _
from apstudio.model.actions import Action
from apstudio.model.project import Project
from apstudio.program.running.code import HIDDEN, Evaluate, Frame, Instruction, Label, Procedure

MAX_ERRORS = 50
_LONGEST_QUOTE = 200

_UNSUPPORTED: dict[type[ast.AST], str] = {
    ast.Import: N_("A program cannot import anything."),
    ast.ImportFrom: N_("A program cannot import anything."),
    ast.ClassDef: N_("A program has no classes. Use a dict to keep values together."),
    ast.Try: N_("A program cannot catch errors. Test beforehand with “if”."),
    ast.Raise: N_('There is no “raise”. To stop with a message, write: assert False, "message".'),
    ast.Match: N_("There is no “match”. Use “if” and “elif”."),
    ast.Lambda: N_("A lambda can only stand after key= or in map and filter. Write a procedure with “def”."),
    ast.Yield: N_("There is no “yield”. Return a list."),
    ast.YieldFrom: N_("There is no “yield”. Return a list."),
    ast.Starred: N_("A * can only stand in a call, or in a list, tuple or set."),
}


class Use(NamedTuple):
    """An action in the text, with as much of it as is known before the run."""

    verb: str
    node: str | None
    target: str | None
    action: Action | None

    @property
    def ends(self) -> tuple[str | None, ...]:
        """The IDs of `node` and `target`, without their ports."""
        return tuple(end and end.partition(".")[0] for end in (self.node, self.target))


class ActionLine(NamedTuple):
    line: int
    uses: list[Use]
    is_with: bool


@dataclass
class Unit:
    """A program while it is compiled."""

    project: Project
    globals: set[str] = field(default_factory=set)
    procedures: dict[str, Procedure] = field(default_factory=dict)
    errors: list[ProgramError] = field(default_factory=list)
    action_lines: list[ActionLine] = field(default_factory=list)
    made_actions: dict[tuple[Any, ...], Action] = field(default_factory=dict)
    """Filled as the program runs, by the word and its arguments."""

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.project.program.encode().splitlines()

    def quote(self, node: ast.expr) -> str:
        """The start of an expression as it is written. `ast.get_source_segment` is slow on long texts."""
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return b" ".join(map(bytes.strip, lines)).decode()[:_LONGEST_QUOTE]


class TooManyErrorsError(Exception):
    pass


class Loop(NamedTuple):
    again: Label
    end: Label
    with_depth: int


class WithBlock(NamedTuple):
    leave: Instruction
    known_actions: list[Action]


class Ready(ast.expr):
    """Stands in a rewritten tree for a part that is already compiled."""

    def __init__(self, evaluate: Evaluate) -> None:
        self.evaluate = evaluate


class _Step(NamedTuple):
    instruction: Instruction
    line: int


_STATEMENT_START = None


@singledispatch
def lower(node: ast.AST, builder: "Builder") -> Any:
    """Emit a node's instructions. For an expression, also give the function that finishes its evaluation."""
    raise unsupported(node)


def unsupported(node: ast.AST) -> ProgramError:
    message = _UNSUPPORTED.get(type(node), N_("This part of Python is not in the program's language."))
    return ProgramError(_(message))


@lower.register(Ready)
def _ready(node: Ready, builder: "Builder") -> Evaluate:
    return node.evaluate


def constant(value: Any) -> Evaluate:
    return lambda frame: value


def reader(name: str) -> Evaluate:
    """For a temporary, which is always set before it is read."""
    return lambda frame: frame.variables[name]


class Builder:
    """Compiles one procedure, or the top level."""

    def __init__(self, unit: Unit, procedure: Procedure, variables: Iterable[str] = ()) -> None:
        self.unit = unit
        self.procedure = procedure
        self.line = procedure.line
        self.locals = {name: name for name in variables}
        """The key of each variable in the frame."""
        self.loops: list[Loop] = []
        self.with_blocks: list[WithBlock] = []
        self._steps: list[_Step | Label | None] = []
        self._numbers = count()

    @property
    def at_top_level(self) -> bool:
        return not self.procedure.name

    def is_variable(self, name: str) -> bool:
        return name in self.locals or name in self.unit.globals

    def temporary(self, name: str = "") -> str:
        return f"{name}{HIDDEN}{next(self._numbers)}"

    @contextmanager
    def scope(self, names: Iterable[str]) -> Iterator[None]:
        """Variables of a comprehension or a lambda, which hide others only inside it."""
        hidden = {name: self.locals.get(name) for name in names}
        self.locals.update({name: self.temporary(name) for name in hidden})
        try:
            yield
        finally:
            for name, key in hidden.items():
                if key is None:
                    del self.locals[name]
                else:
                    self.locals[name] = key

    def emit(self, instruction: Instruction) -> None:
        self._steps.append(_Step(instruction, self.line))

    def place(self, label: Label) -> None:
        self._steps.append(label)

    def start_statement(self) -> None:
        self._steps.append(_STATEMENT_START)

    def jump(self, label: Label) -> None:
        self.emit(lambda frame: label)

    def jump_if(self, test: Evaluate, label: Label) -> None:
        self.emit(lambda frame: label if test(frame) else None)

    def jump_unless(self, test: Evaluate, label: Label) -> None:
        self.emit(lambda frame: None if test(frame) else label)

    def keep(self, evaluate: Evaluate, name: str | None = None) -> Evaluate:
        """Evaluate here and now, into a temporary."""
        name = name or self.temporary()
        self.emit(_keeping(evaluate, name))
        return reader(name)

    def expression(self, node: ast.expr) -> Evaluate:
        """What it gives is to be called once, before anything else is emitted that could change its value."""
        evaluate: Evaluate = self._lowered(node) or constant(None)
        return evaluate

    def operands(self, nodes: Sequence[ast.expr]) -> list[Evaluate]:
        return self.in_order(self.expression(node) for node in nodes)

    def in_order(self, compiled: Iterator[Evaluate]) -> list[Evaluate]:
        """Operands, compiled lazily. Any before one that emits instructions is kept, for Python's order."""
        found = [(evaluate, len(self._steps)) for evaluate in compiled]
        operands = []
        end_of_all = len(self._steps)
        for evaluate, end in reversed(found):
            if end == end_of_all:
                operands.append(evaluate)
            else:
                name = self.temporary()
                self._steps.insert(end, _Step(_keeping(evaluate, name), self.line))
                operands.append(reader(name))
        return operands[::-1]

    def block(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            self.start_statement()
            self._lowered(statement)

    def report(self, error: Error) -> None:
        message = error.message if isinstance(error, ProgramError) else str(error)
        self.unit.errors.append(ProgramError(message, self.line))
        if len(self.unit.errors) >= MAX_ERRORS:
            raise TooManyErrorsError

    def at(self, node: ast.AST, build: Callable[..., Any], *args: Any) -> Any:
        """Build with the node's line. An error is noted and gives None, so that later ones are found too."""
        outer, self.line = self.line, getattr(node, "lineno", self.line)
        try:
            return build(*args)
        except Error as error:
            return self.report(error)
        finally:
            self.line = outer

    def finish(self) -> None:
        procedure = self.procedure
        for step in self._steps:
            if step is _STATEMENT_START:
                procedure.statement_starts.add(len(procedure.code))
            elif isinstance(step, Label):
                step.pc = len(procedure.code)
            elif step:
                procedure.code.append(step.instruction)
                procedure.lines.append(step.line)

    def _lowered(self, node: ast.AST) -> Any:
        return self.at(node, lower.dispatch(type(node)), node, self)


def _keeping(evaluate: Evaluate, name: str) -> Instruction:
    def keep(frame: Frame) -> None:
        frame.variables[name] = evaluate(frame)

    return keep
