"""Converts the calls in a timing chart's cells, such as `learn(AF)`, to and from source and form text."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.builtins import BUILTINS
from apstudio.model.control_signals import LINK_EFFECTS
from apstudio.model.source_lines import mask, split_outside_brackets
from apstudio.program.compiler import parse_line
from apstudio.program.lowering.calls import builtin_names
from apstudio.program.lowering.parser import bound_names, parse
from apstudio.program.running.code import function_signature

Arguments: TypeAlias = tuple[tuple[str, str], ...]
"""Pairs of a parameter's name and an argument's code. A `*` parameter has a pair for each argument."""
EMPTY_CLOCK = "idle()"
NAME_PARAMETERS = frozenset({"names", "label", "name", "pattern", "concepts", "inputs", "side"})
"""The parameters of actions that take names, so that a word typed for them gets quotes."""
_SIMPLE_STRING = re.compile(r"""(["'])[^"'\\\n]*\1""")


class ControlSignal(NamedTuple):
    """A timing chart's row: an action on a node, or the opening of a link, as pieces of source code."""

    verb: str
    node: str
    target: str = ""
    shift: str = ""

    def __str__(self) -> str:
        return format_action(self)


class ActionCall(NamedTuple):
    signal: ControlSignal
    arguments: Arguments
    """The arguments after the node or link, such as the names in `present(CU1, "cat")`."""
    code: str


class Syntax(NamedTuple):
    actions: tuple[ActionCall, ...] = ()
    """The action calls in the statement, if it takes a clock or is the header of a `with`."""
    called: tuple[str, ...] = ()
    """The names of the functions and procedures that the statement calls."""
    assigned: tuple[str, ...] = ()
    """The variables that the statement assigns, or the parameters of a `def`."""


@lru_cache(maxsize=1 << 15)
def parse_statement(code: str) -> Syntax | None:
    """Parse a simple statement or a header such as `if x:`. Return None if it has a syntax error."""
    if not isinstance(statement := parse_line(code), ast.stmt):
        return None
    nodes = list(ast.walk(statement))
    functions = (node.func for node in nodes if isinstance(node, ast.Call))
    called = tuple(function.id for function in functions if isinstance(function, ast.Name))
    return Syntax(_actions(statement, code), called, tuple(bound_names(nodes)))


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


def quote(name: str) -> str:
    """Return the text as a string literal for a program."""
    return json.dumps(name, ensure_ascii=False) if name.isprintable() else repr(str(name))


def literal_value(code: str) -> str | float | None:
    """Return the text or number that `code` is a literal of, or None if it is anything else."""
    if _SIMPLE_STRING.fullmatch(code):
        return code[1:-1]
    if code.startswith(('"', "'")) or code.lstrip("-")[:1].isdigit():
        with suppress(ProgramError, ValueError, TypeError):
            if isinstance(value := ast.literal_eval(_parse_expression(code)), str | int | float):
                return value
    return None


def editable_parameters(signal: ControlSignal) -> list[inspect.Parameter]:
    return [] if signal.target else list(BUILTINS[signal.verb].signature.parameters.values())[1:]


def needs_arguments(signal: ControlSignal) -> bool:
    """Return whether the signal's action has a required argument, such as the names to present."""
    return any(each.default is each.empty for each in editable_parameters(signal))


def to_typed(arguments: Arguments, parameter: str, variables: Collection[str]) -> str:
    """Return the text that a form shows for one parameter of an action. Names are quoted only if needed."""

    def typed(code: str) -> str:
        name = literal_value(code)
        if parameter not in NAME_PARAMETERS or not isinstance(name, str) or set(name) & set(",#\"'()[]{}"):
            return code
        is_plain = name and name.isprintable() and name == name.strip() and not _is_code(name, variables)
        return name if is_plain else code

    return ", ".join(typed(code) for name, code in arguments if name == parameter)


def from_typed(
    signal: ControlSignal, typed: Mapping[str, str], variables: Collection[str], old: Arguments = ()
) -> Arguments:
    """Convert the texts typed in a form, by parameter, to an action's arguments, or raise `ProgramError`.

    A parameter whose text is unchanged keeps its source code from `old`.
    """
    arguments: list[tuple[str, str]] = []
    for parameter in editable_parameters(signal):
        name, text = parameter.name, typed.get(parameter.name, "").strip()
        if text == to_typed(old, name, variables):
            codes = [code for key, code in old if key == name]
        elif name not in NAME_PARAMETERS:
            codes = [text] if text else []
        else:
            items = _split_items(text) if parameter.kind is parameter.VAR_POSITIONAL else [text]
            codes = [item if _is_code(item, variables) else quote(item) for item in items if item]
        if not codes and parameter.default is parameter.empty and signal.verb != "release":
            raise ProgramError(_("Fill in “{name}”.").format(name=name))
        arguments += [(name, code) for code in codes]
    syntax = parse_statement(code := format_action(signal, tuple(arguments)))
    if not syntax or [action.arguments for action in syntax.actions] != [tuple(arguments)]:
        raise ProgramError(_("{code} is not a valid action.").format(code=code))
    return tuple(arguments)


def _split_items(text: str) -> list[str]:
    """Split typed text at the commas outside brackets and quotes. An apostrophe in a word is not a quote."""
    try:
        _parse_expression(f"[{text}]")
        masked = mask(text)
    except ProgramError:
        masked = mask(text.replace("'", "_").replace("#", "_"))
    return [text[part].strip() for part in split_outside_brackets(masked, ",")]


def _is_code(text: str, variables: Collection[str]) -> bool:
    """Return whether typed text is a quoted name, a number, or an expression of known variables."""
    try:
        expression = _parse_expression(f"[{text}]")
    except ProgramError:
        return False
    if not isinstance(expression, ast.List) or len(expression.elts) != 1:
        return False
    if isinstance(item := expression.elts[0], ast.Constant | ast.UnaryOp):
        value = literal_value(text)
        return isinstance(value, str) or (value is not None and repr(value) == text)
    nodes = list(ast.walk(item))
    functions = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name)]
    known = {*variables, *bound_names(nodes)}
    return bool(names or isinstance(item, ast.List | ast.Dict)) and all(
        name.id in known or (name in functions and name.id in builtin_names()) for name in names
    )


def _parse_expression(code: str) -> ast.expr:
    match parse(code).body:
        case [ast.Expr(expression)]:
            return expression
    raise ProgramError(_("{code} is not a value.").format(code=code))
