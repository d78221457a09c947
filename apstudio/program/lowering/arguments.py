"""Compile the arguments of a call, checking them at compile time unless it uses `*` or `**`."""

import ast
from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.lowering.builder import CodeBuilder
from apstudio.program.lowering.expressions import compile_items, compile_pairs
from apstudio.program.running.code import StackFrame, Thunk
from apstudio.program.running.signature import Signature

ArgumentEvaluator: TypeAlias = Callable[[StackFrame], tuple[list[Any], dict[str, Any]]]


def has_unpacking(call: ast.Call) -> bool:
    starred = any(isinstance(each, ast.Starred) for each in call.args)
    return starred or not all(each.arg for each in call.keywords)


def split_arguments(call: ast.Call) -> tuple[list[ast.expr], dict[str, ast.expr]]:
    if has_unpacking(call):
        raise ProgramError(_("This call cannot take * or **. Write its arguments out."))
    return call.args, _keyword_dict([(each.arg, each.value) for each in call.keywords])


def compile_arguments(
    call: ast.Call, parameters: Signature | None, builder: CodeBuilder
) -> ArgumentEvaluator:
    """Return a function of the frame that gives `(args, kwargs)`, checked against `parameters`."""
    unchecked = None
    if has_unpacking(call):
        unchecked = parameters
    else:
        written = split_arguments(call)
        if parameters:
            parameters.bind(*written)
    if not call.keywords and not unchecked:
        only_positional = compile_items(call.args, builder)
        return lambda frame: (only_positional(frame), {})
    keys = [ast.Constant(each.arg) if each.arg else None for each in call.keywords]
    parts: tuple[Callable[[], Thunk], ...] = (
        lambda: compile_items(call.args, builder),
        lambda: compile_pairs(keys, [each.value for each in call.keywords], builder),
    )
    positional, pairs = builder.sequence_operands(part() for part in parts)

    def evaluate(frame: StackFrame) -> tuple[list[Any], dict[str, Any]]:
        args, kwargs = positional(frame), _keyword_dict(pairs(frame)) if keys else {}
        if unchecked:
            unchecked.bind(args, kwargs)
        return args, kwargs

    return evaluate


def _keyword_dict(pairs: list[tuple[Any, Any]]) -> dict[str, Any]:
    named = {}
    for name, value in pairs:
        if not isinstance(name, str):
            raise ProgramError(_("The keys of a dict after ** must be text."))
        if name in named:
            raise ProgramError(_("The argument “{name}” is given twice.").format(name=name[:60]))
        named[name] = value
    return named
