"""Describes a procedure's parameters for a form, and converts the typed texts to a call's arguments."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.source_lines import procedure_lines
from apstudio.program.compiler import parse_arguments, parse_header, parse_line
from apstudio.program.running.code import default_expressions, procedure_signature
from apstudio.text_utils import join_items, normalize_number, split_items

ValueType: TypeAlias = Literal["any", "text", "number", "list", "flag"]
_DEFAULT_TYPES: dict[type, ValueType] = {
    str: "text",
    int: "number",
    float: "number",
    bool: "flag",
    list: "list",
}
_TAKING_LISTS = {"enumerate", "reversed", "sample", "set", "sorted", "sum", "zip"}
_MAX_FOLLOWED = 50
_MAX_LINES_SEARCHED = 2000
_MAX_LINES_PARSED = 100
# A leading zero marks a code such as 007, which stays text.
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Parameter:
    name: str
    """The name, with the stars of `*args` or `**kwargs`."""
    type: ValueType
    default: str | None
    """The text that a form shows for the default value, or None if the parameter is required."""
    is_positional: bool
    default_literal: str | None = None
    """The source text of the default, if that is a literal."""

    def read(self, text: str) -> Any:
        """Return the value that the typed text stands for, or raise `ProgramError`."""
        if self.type == "text":
            return text
        if text.startswith(("[", "(", "{")) or text in ("None", "True", "False"):
            return self._literal(text)
        if self.type == "list":
            return [_number_or_text(item) for item in split_items(text)]
        if self.type == "any" and text.startswith(('"', "'")):
            return self._literal(text)
        value = _number_or_text(text)
        if self.type == "number" and isinstance(value, str):
            raise ProgramError(_("“{name}” must be a number.").format(name=self.name))
        return value

    def _literal(self, text: str) -> Any:
        with suppress(ProgramError, ValueError):
            (value,), _named = parse_arguments(text)
            return value
        raise ProgramError(_("Check the brackets and quotes in “{name}”.").format(name=self.name))


def list_parameters(program: str, procedure: str) -> list[Parameter]:
    """Return a procedure's parameters, with types inferred from their defaults or else from its body."""
    if not (definition := parse_header(program, procedure)):
        return []
    signature, defaults = procedure_signature(definition), default_expressions(definition)
    parameters = []
    for name in signature.names:
        value_type, default, literal = _describe_default(defaults.get(name))
        if value_type == "any" and _is_iterated(program, procedure, name, set()):
            value_type = "list"
        parameters.append(Parameter(name, value_type, default, name in signature.positional, literal))
    if signature.var_positional:
        parameters.insert(
            len(signature.positional), Parameter(f"*{signature.var_positional}", "list", "", True)
        )
    if signature.var_keyword:
        parameters.append(Parameter(f"**{signature.var_keyword}", "any", "", False))
    return parameters


def format_arguments(parameters: list[Parameter], typed: Mapping[str, str]) -> str:
    """Return the typed values as the arguments of a call. Raise `ProgramError` for a missing or bad one."""
    arguments, skipped = [], False
    starred = next((name for name, text in typed.items() if re.match(r"\*\w", name) and text.strip()), None)
    for parameter in parameters:
        name, text = parameter.name, typed.get(parameter.name, "").strip() or parameter.default
        if text is None:
            raise ProgramError(_("Fill in “{name}”.").format(name=name))
        # Defaults are normally omitted, but not before `*args`, where arguments must be given by position.
        if text == parameter.default:
            if not (starred and parameter.is_positional):
                skipped = True
            elif parameter.default_literal:
                arguments.append(parameter.default_literal)
            else:
                message = _("Type a value for “{name}”. Its default cannot be used together with “{other}”.")
                raise ProgramError(message.format(name=name, other=starred))
            continue
        value = parameter.read(text)
        if name.startswith("**"):
            if not isinstance(value, dict):
                raise ProgramError(_("Check the brackets and quotes in “{name}”.").format(name=name))
            arguments += [f"{key}={each!r}" for key, each in value.items()]
        elif name.startswith("*"):
            arguments += map(repr, value if isinstance(value, list | tuple) else [value])
        else:
            arguments.append(repr(value) if parameter.is_positional and not skipped else f"{name}={value!r}")
    return ", ".join(arguments)


def format_value(value: object) -> str:
    """Return a value as it would be typed in a form."""
    if isinstance(value, list) and all(isinstance(item, str | int | float) for item in value):
        return join_items(map(str, value))
    return value if isinstance(value, str) else repr(value)


def _number_or_text(text: str) -> str | int | float:
    numeral = normalize_number(text)
    if len(numeral) > 30 or not _NUMBER.fullmatch(numeral):
        return text
    return int(numeral) if numeral.lstrip("+-").isdigit() else float(numeral)


def _describe_default(expression: ast.expr | None) -> tuple[ValueType, str | None, str | None]:
    """Return a parameter default's type, its text for an input field, and its code if it is a literal."""
    if expression is None:
        return "any", None, None
    try:
        value = ast.literal_eval(expression)
    except (ValueError, TypeError):
        return "any", ast.unparse(expression), None
    return _DEFAULT_TYPES.get(type(value), "any"), format_value(value), ast.unparse(expression)


def _is_iterated(program: str, procedure: str, name: str, seen: set[tuple[str, str]]) -> bool:
    """Return whether the parameter `name` is iterated over in `procedure`, or in one that it is passed to."""

    def is_it(node: ast.AST) -> bool:
        if isinstance(node, ast.BoolOp):
            return any(map(is_it, node.values))
        return isinstance(node, ast.Name) and node.id == name

    def is_list_in(node: ast.AST) -> bool:
        match node:
            case ast.For(iter=items) | ast.comprehension(iter=items) | ast.Starred(items):
                return is_it(items)
            case ast.Call(ast.Name(called), arguments) if callee := parse_header(program, called):
                passed = zip(procedure_signature(callee).positional, arguments, strict=False)
                return len(seen) < _MAX_FOLLOWED and any(
                    is_it(argument) and _is_iterated(program, called, inner, seen)
                    for inner, argument in passed
                )
            case ast.Call(ast.Name(called), [first, *_others]):
                return called in _TAKING_LISTS and is_it(first)
        return False

    if (procedure, name) in seen:
        return False
    seen.add((procedure, name))
    # Parsing all of a long procedure would stall the window.
    lines = islice(procedure_lines(program, procedure), _MAX_LINES_SEARCHED)
    uses = [each.code for each in lines if name in each.code][:_MAX_LINES_PARSED]
    statements = filter(None, map(parse_line, uses))
    return any(is_list_in(node) for statement in statements for node in ast.walk(statement))
