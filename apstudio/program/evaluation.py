"""Single expressions of the program's language, evaluated beside a run without changing it."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from time import perf_counter
from typing import Any, NamedTuple

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.builtins.host import Host
from apstudio.program.compiler import compile_program
from apstudio.program.lowering.source import parse
from apstudio.program.running import freezing
from apstudio.program.running.machine import Machine, Wait

_LONGEST_SECONDS = 1.0
_PROCEDURE = "expression_"


class NoValueError(ProgramError):
    """A sound expression that has no value at this moment, though it may have at another."""


class _Parsed(NamedTuple):
    source: str
    names: frozenset[str]
    may_mutate: bool


class Evaluator:
    def __init__(self, run: Host) -> None:
        # A host of its own takes whatever an expression prints, plots or draws by chance.
        self._host = Host(run.project, run.engine)
        self._parsed: dict[str, _Parsed] = {}
        self._machines: dict[tuple[str, ...], Machine] = {}

    def evaluate(self, expression: str, *scopes: Mapping[str, Any]) -> Any:
        """A variable comes from the first of the scopes that has it."""
        parsed = self._parsed.get(expression) or self._parsed.setdefault(expression, _parse(expression))
        given = {name: scope[name] for scope in reversed(scopes) for name in parsed.names if name in scope}
        for name in (parsed.names & self._program_variables).difference(given):
            if name not in self._host.project:
                raise NoValueError(_("“{name}” has no value here.").format(name=name))
        key = (parsed.source, *sorted(given))
        machine = self._machines.get(key) or self._machines.setdefault(key, self._compile(*key))
        machine.enter(_PROCEDURE, freezing.thaw(freezing.freeze(given)) if parsed.may_mutate else given)
        self._host.output, self._host.points, self._host.last_draw = [], [], (0, 0)
        deadline = perf_counter() + _LONGEST_SECONDS
        try:
            while (wait := machine.run()) is Wait.BUSY and perf_counter() < deadline:
                pass
        except ProgramError as error:
            raise NoValueError(error.message) from None
        if wait is not Wait.DONE:
            raise ProgramError(_("An expression here must be quick, and cannot take clocks."))
        return machine.result

    @cached_property
    def _program_variables(self) -> set[str]:
        with suppress(ProgramError):
            return _variables_in(parse(self._host.project.program))
        return set()

    def _compile(self, source: str, *variables: str) -> Machine:
        project = self._host.project.copy()
        project.program = f"def {_PROCEDURE}({', '.join(variables)}):\n    return ({source})\n"
        try:
            return Machine(compile_program(project), self._host)
        except ProgramError as error:
            raise ProgramError(error.message) from None


def _parse(expression: str) -> _Parsed:
    try:
        body = parse(expression.strip()).body
    except ProgramError as error:
        raise ProgramError(error.message) from None
    match body:
        case [ast.Expr(value)]:
            parts = list(ast.walk(value))
            called = {part.func for part in parts if isinstance(part, ast.Call)}
            names = {part.id for part in parts if isinstance(part, ast.Name) and part not in called}
            has_methods = any(isinstance(part, ast.Attribute) for part in parts)
            return _Parsed(ast.unparse(value), frozenset(names - _variables_in(value)), has_methods)
    raise ProgramError(_("Give one expression, such as count(Buffer) > 400."))


def _variables_in(tree: ast.AST) -> set[str]:
    """Of all its scopes together."""
    parts = list(ast.walk(tree))
    stored = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return stored | {part.arg for part in parts if isinstance(part, ast.arg)}
