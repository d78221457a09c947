"""Evaluates single expressions, such as watches and stop conditions, without changing the simulation."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from time import perf_counter
from typing import Any, NamedTuple
from unicodedata import normalize

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.renaming import PROCEDURE_START
from apstudio.program.builtins.queries import Host
from apstudio.program.compiler import compile_program
from apstudio.program.lowering.parser import bound_names, parse
from apstudio.program.running import freezing
from apstudio.program.running.interpreter import Interpreter, StopReason

_TIMEOUT_SECONDS = 1.0
_PROCEDURE = "expression_"


class NoValueError(ProgramError):
    """Raised when a valid expression cannot be evaluated at this clock, though it may be at another."""


class _ParsedExpression(NamedTuple):
    source: str
    names: frozenset[str]
    bound: frozenset[str]
    """The variables that the expression assigns itself, such as those of a comprehension."""
    may_mutate: bool


class ExpressionEvaluator:
    def __init__(self, run: Host) -> None:
        # The expression gets its own `Host`, so that its printing, plotting and random draws do not affect
        # the run.
        self._host = Host(run.project, run.engine)
        self._parsed: dict[str, _ParsedExpression] = {}
        self._interpreters: dict[tuple[str, ...], Interpreter] = {}
        self._is_variable = cache(partial(_is_variable, run.project.program))

    def evaluate(self, expression: str, *scopes: Mapping[str, Any]) -> Any:
        """Return the expression's value. Each variable is read from the first scope that has it."""
        if not isinstance(expression, str):
            message = _('An expression is text, such as "count(Buffer) > 400", not {value}.')
            raise ProgramError(message.format(value=f"{expression!r:.60}"))
        parsed = self._parsed.get(expression) or self._parsed.setdefault(expression, _parse(expression))
        given = {name: scope[name] for scope in reversed(scopes) for name in parsed.names if name in scope}
        for name in parsed.names.difference(given, parsed.bound):
            if name not in self._host.project and self._is_variable(name):
                raise NoValueError(_("“{name}” has no value here.").format(name=name))
        key = (parsed.source, *sorted(given))
        interpreter = self._interpreters.get(key) or self._interpreters.setdefault(key, self._compile(*key))
        interpreter.call_with_variables(
            _PROCEDURE, freezing.thaw(freezing.freeze(given)) if parsed.may_mutate else given
        )
        self._host.output, self._host.points, self._host.last_draw = [], [], (0, 0)
        deadline = perf_counter() + _TIMEOUT_SECONDS
        try:
            while (wait := interpreter.run()) is StopReason.BUSY and perf_counter() < deadline:
                pass
        except ProgramError as error:
            raise NoValueError(error.message) from None
        if wait is not StopReason.DONE:
            raise ProgramError(_("An expression here must be quick, and cannot take clocks."))
        return interpreter.result

    def _compile(self, source: str, *variables: str) -> Interpreter:
        project = self._host.project.copy()
        project.program = f"def {_PROCEDURE}({', '.join(variables)}):\n    return ({source})\n"
        try:
            return Interpreter(compile_program(project), self._host)
        except ProgramError as error:
            raise ProgramError(error.message) from None


def _parse(expression: str) -> _ParsedExpression:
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
            return _ParsedExpression(
                ast.unparse(value), frozenset(names), frozenset(bound_names(parts)), has_methods
            )
    raise ProgramError(_("Give one expression, such as count(Buffer) > 400."))


def _is_variable(program: str, name: str) -> bool:
    """Return whether any scope of the program has this variable, parsing as few procedures as possible."""
    # The split fails to parse if a string has a line that begins with "def".
    for parts in (PROCEDURE_START.split(program), [program]):
        with suppress(ProgramError):
            # The walk frees a tree node by node. Freeing a long one in one go would stall the window.
            walks = (ast.walk(parse(part)) for part in parts if name in normalize("NFKC", part))
            return any(name in bound_names(walk) for walk in walks)
    return False
