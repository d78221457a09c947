"""Parses one statement or block header into what a chart shows of it, and writes actions as text."""

import ast
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from apstudio.errors import ProgramError
from apstudio.model.builtins import BUILTINS
from apstudio.model.signals import LINK_EFFECTS
from apstudio.program.compiler import parse_line
from apstudio.program.running.signature import function_signature

Arguments: TypeAlias = tuple[tuple[str, str], ...]
"""Pairs of a parameter's name and an argument's code. A `*` parameter has a pair for each argument."""

EMPTY_CLOCK = "idle()"


class ControlSignal(NamedTuple):
    """A row of a timing chart: an action on a node, or the opening of a link.

    Each field is source text, which may be a variable.
    """

    verb: str
    node: str
    target: str = ""
    shift: str = ""

    def __str__(self) -> str:
        return format_action(self)


class ActionCall(NamedTuple):
    signal: ControlSignal
    arguments: Arguments
    """The call's other arguments, such as the names to present, apart from the node or link."""
    code: str


class Syntax(NamedTuple):
    actions: tuple[ActionCall, ...] = ()
    """The action calls in the statement, if it takes a clock or is the header of a `with`."""
    called: tuple[str, ...] = ()
    """The names of all that the statement calls."""
    assigned: tuple[str, ...] = ()
    """The variables that the statement assigns, or the parameters of a `def`."""


@lru_cache(maxsize=1 << 15)
def parse_statement(code: str) -> Syntax | None:
    """Return the syntax of a simple statement or of a block's header, or None if it has a syntax error."""
    if not isinstance(statement := parse_line(code), ast.stmt):
        return None
    called, assigned = [], []
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Name(name)):
                called.append(name)
            case ast.Name(name, ast.Store()) | ast.arg(name):
                assigned.append(name)
    return Syntax(_actions(statement, code), tuple(called), tuple(assigned))


def format_action(signal: ControlSignal, arguments: Arguments = ()) -> str:
    """Return the source text of the action that turns a signal on. Optional arguments go by keyword."""
    parameters = BUILTINS[signal.verb].signature.parameters
    parts = [signal.node, *filter(None, [signal.target])]
    for name, code in (*arguments, *([("shift", signal.shift)] if signal.shift else [])):
        parts.append(code if parameters[name].default is parameters[name].empty else f"{name}={code}")
    return f"{signal.verb}({', '.join(parts)})"


def _actions(statement: ast.stmt, code: str) -> tuple[ActionCall, ...]:
    match statement:
        case ast.With(items) if not any(item.optional_vars for item in items):
            expressions = [item.context_expr for item in items]
        case ast.Expr(ast.Tuple(expressions)):
            pass
        case ast.Expr(expression):
            expressions = [expression]
        case _:
            return ()
    # The syntax tree counts columns in bytes.
    encoded = code.encode()
    starts = [0, 0, *accumulate(map(len, encoded.splitlines(keepends=True)))]

    def source(node: ast.expr) -> str:
        end = starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        return encoded[starts[node.lineno] + node.col_offset : end].decode()

    actions = [_action(expression, source) for expression in expressions]
    return () if None in actions else tuple(filter(None, actions))


def _action(call: ast.expr, source: Callable[[ast.expr], str]) -> ActionCall | None:
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        return None
    verb = call.func.id
    if verb not in BUILTINS or BUILTINS[verb].role != "action":
        return None
    signature = function_signature(verb, BUILTINS[verb].function)
    try:
        bound = signature.bind(
            list(map(source, call.args)), {each.arg or "": source(each.value) for each in call.keywords}
        )
    except ProgramError:
        return None
    if verb in LINK_EFFECTS:
        return ActionCall(
            ControlSignal(verb, bound["a"], bound["b"], bound.get("shift", "")), (), source(call)
        )
    signal = ControlSignal(verb, bound.pop(signature.positional[0]))
    arguments = tuple(
        (name, code)
        for name, value in bound.items()
        for code in (value if name == signature.var_positional else [value])
    )
    return ActionCall(signal, arguments, source(call))
