"""The compiler's working state: name scopes, the instructions emitted so far, and diagnostics."""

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
from apstudio.program.running.code import HIDDEN_MARKER, Instruction, JumpLabel, Procedure, StackFrame, Thunk

MAX_ERRORS = 50
_MAX_SOURCE_SEGMENT = 200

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


class ActionUse(NamedTuple):
    """One call of an action in the source. Attributes that are unknown at compile time are None."""

    verb: str
    node: str | None
    target: str | None
    action: Action | None

    @property
    def ends(self) -> tuple[str | None, ...]:
        """The IDs of the node acted on and of any link's target, without `.port`. An unknown one is None."""
        return tuple(end and end.partition(".")[0] for end in (self.node, self.target))


class ActionLine(NamedTuple):
    line: int
    uses: list[ActionUse]
    is_with: bool


@dataclass
class CompilationUnit:
    """The state shared by all procedures while one program is compiled."""

    project: Project
    globals: set[str] = field(default_factory=set)
    procedures: dict[str, Procedure] = field(default_factory=dict)
    errors: list[ProgramError] = field(default_factory=list)
    action_lines: list[ActionLine] = field(default_factory=list)
    action_cache: dict[tuple[Any, ...], Action] = field(default_factory=dict)
    """Actions created at run time, keyed by the builtin's name and arguments."""

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.project.program.encode().splitlines()

    def source_segment(self, node: ast.expr) -> str:
        """Return an expression's source as one short line. `ast.get_source_segment` is too slow."""
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return b" ".join(map(bytes.strip, lines)).decode()[:_MAX_SOURCE_SEGMENT]


class TooManyErrorsError(Exception):
    pass


class LoopContext(NamedTuple):
    loop_head: JumpLabel
    end: JumpLabel
    with_depth: int


class WithBlock(NamedTuple):
    leave: Instruction
    known_actions: list[Action]


class CompiledExpr(ast.expr):
    """A syntax tree node that wraps an expression which is already compiled."""

    def __init__(self, evaluate: Thunk) -> None:
        self.evaluate = evaluate


class _EmittedInstruction(NamedTuple):
    instruction: Instruction
    line: int


_STATEMENT_START = None


@singledispatch
def lower(node: ast.AST, builder: "CodeBuilder") -> Any:
    """Compile a syntax tree node into the builder. For an expression, return a function that evaluates it."""
    raise unsupported_error(node)


def unsupported_error(node: ast.AST) -> ProgramError:
    message = _UNSUPPORTED.get(type(node), N_("This part of Python is not in the program's language."))
    return ProgramError(_(message))


@lower.register(CompiledExpr)
def _compiled_expression(node: CompiledExpr, builder: "CodeBuilder") -> Thunk:
    return node.evaluate


def constant(value: Any) -> Thunk:
    return lambda frame: value


def load_temp(name: str) -> Thunk:
    return lambda frame: frame.variables[name]


class CodeBuilder:
    """Emits the instructions of one procedure, or of the program's top level."""

    def __init__(self, unit: CompilationUnit, procedure: Procedure, variables: Iterable[str] = ()) -> None:
        self.unit = unit
        self.procedure = procedure
        self.line = procedure.line
        self.locals = {name: name for name in variables}
        """Maps each local variable's name to its key in the frame."""
        self.loops: list[LoopContext] = []
        self.with_blocks: list[WithBlock] = []
        self._emitted: list[_EmittedInstruction | JumpLabel | None] = []
        self._numbers = count()

    @property
    def at_top_level(self) -> bool:
        return not self.procedure.name

    def is_variable(self, name: str) -> bool:
        return name in self.locals or name in self.unit.globals

    def new_temp(self, name: str = "") -> str:
        return f"{name}{HIDDEN_MARKER}{next(self._numbers)}"

    @contextmanager
    def scope(self, names: Iterable[str]) -> Iterator[None]:
        """Declare a comprehension's or lambda's variables, which shadow others until the `with` ends."""
        hidden = {name: self.locals.get(name) for name in names}
        self.locals.update({name: self.new_temp(name) for name in hidden})
        try:
            yield
        finally:
            for name, key in hidden.items():
                if key is None:
                    del self.locals[name]
                else:
                    self.locals[name] = key

    def emit(self, instruction: Instruction) -> None:
        self._emitted.append(_EmittedInstruction(instruction, self.line))

    def place_label(self, label: JumpLabel) -> None:
        self._emitted.append(label)

    def start_statement(self) -> None:
        self._emitted.append(_STATEMENT_START)

    def jump(self, label: JumpLabel) -> None:
        self.emit(lambda frame: label)

    def jump_if(self, test: Thunk, label: JumpLabel) -> None:
        self.emit(lambda frame: label if test(frame) else None)

    def jump_unless(self, test: Thunk, label: JumpLabel) -> None:
        self.emit(lambda frame: None if test(frame) else label)

    def store_temp(self, evaluate: Thunk, name: str | None = None) -> Thunk:
        """Emit an instruction that evaluates into a temporary, and return a function that reads it."""
        name = name or self.new_temp()
        self.emit(_store_instruction(evaluate, name))
        return load_temp(name)

    def expression(self, node: ast.expr) -> Thunk:
        """Compile an expression, and return a function that evaluates it in a stack frame.

        The caller must run that function exactly once, before any instruction that could change the value.
        """
        evaluate: Thunk = self._lower_node(node) or constant(None)
        return evaluate

    def operands(self, nodes: Sequence[ast.expr]) -> list[Thunk]:
        return self.sequence_operands(self.expression(node) for node in nodes)

    def sequence_operands(self, compiled: Iterator[Thunk]) -> list[Thunk]:
        """Return the operands' evaluators, arranged so that the operands are evaluated from left to right.

        `compiled` compiles one operand per step. If a later one emits instructions, the earlier ones are
        first stored in temporaries.
        """
        found = [(evaluate, len(self._emitted)) for evaluate in compiled]
        operands = []
        end_of_all = len(self._emitted)
        for evaluate, end in reversed(found):
            if end == end_of_all:
                operands.append(evaluate)
            else:
                name = self.new_temp()
                self._emitted.insert(end, _EmittedInstruction(_store_instruction(evaluate, name), self.line))
                operands.append(load_temp(name))
        return operands[::-1]

    def block(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            self.start_statement()
            self._lower_node(statement)

    def report_error(self, error: Error) -> None:
        message = error.message if isinstance(error, ProgramError) else str(error)
        self.unit.errors.append(ProgramError(message, self.line))
        if len(self.unit.errors) >= MAX_ERRORS:
            raise TooManyErrorsError

    def compile_at(self, node: ast.AST, build: Callable[..., Any], *args: Any) -> Any:
        """Return `build(*args)`. If it fails, record the error at the AST node's line and return None."""
        outer, self.line = self.line, getattr(node, "lineno", self.line)
        try:
            return build(*args)
        except Error as error:
            return self.report_error(error)
        finally:
            self.line = outer

    def finish(self) -> None:
        procedure = self.procedure
        for step in self._emitted:
            if step is _STATEMENT_START:
                procedure.statement_starts.add(len(procedure.code))
            elif isinstance(step, JumpLabel):
                step.pc = len(procedure.code)
            elif step:
                procedure.code.append(step.instruction)
                procedure.lines.append(step.line)

    def _lower_node(self, node: ast.AST) -> Any:
        return self.compile_at(node, lower.dispatch(type(node)), node, self)


def _store_instruction(evaluate: Thunk, name: str) -> Instruction:
    def store_temp(frame: StackFrame) -> None:
        frame.variables[name] = evaluate(frame)

    return store_temp
