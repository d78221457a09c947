"""Compiling the arguments of a call, and checking them before the run where the text shows them all."""

import ast
from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.lowering.builder import Builder
from apstudio.program.lowering.expressions import items_of, pairs_of
from apstudio.program.running.code import Evaluate, Frame
from apstudio.program.running.parameters import Parameters

Arguments: TypeAlias = Callable[[Frame], tuple[list[Any], dict[str, Any]]]


def has_stars(call: ast.Call) -> bool:
    starred = any(isinstance(each, ast.Starred) for each in call.args)
    return starred or not all(each.arg for each in call.keywords)


def plain_arguments(call: ast.Call) -> tuple[list[ast.expr], dict[str, ast.expr]]:
    if has_stars(call):
        raise ProgramError(_("This call cannot take * or **. Write its arguments out."))
    return call.args, _by_name([(each.arg, each.value) for each in call.keywords])


def arguments_of(call: ast.Call, parameters: Parameters | None, builder: Builder) -> Arguments:
    """What it gives returns positional and keyword arguments that are known to fit the parameters."""
    unchecked = None
    if has_stars(call):
        unchecked = parameters
    else:
        written = plain_arguments(call)
        if parameters:
            parameters.bind(*written)
    if not call.keywords and not unchecked:
        only_positional = items_of(call.args, builder)
        return lambda frame: (only_positional(frame), {})
    keys = [ast.Constant(each.arg) if each.arg else None for each in call.keywords]
    parts: tuple[Callable[[], Evaluate], ...] = (
        lambda: items_of(call.args, builder),
        lambda: pairs_of(keys, [each.value for each in call.keywords], builder),
    )
    positional, pairs = builder.in_order(part() for part in parts)

    def evaluate(frame: Frame) -> tuple[list[Any], dict[str, Any]]:
        args, kwargs = positional(frame), _by_name(pairs(frame)) if keys else {}
        if unchecked:
            unchecked.bind(args, kwargs)
        return args, kwargs

    return evaluate


def _by_name(pairs: list[tuple[Any, Any]]) -> dict[str, Any]:
    named = {}
    for name, value in pairs:
        if not isinstance(name, str):
            raise ProgramError(_("The keys of a dict after ** must be text."))
        if name in named:
            raise ProgramError(_("The argument “{name}” is given twice.").format(name=name[:60]))
        named[name] = value
    return named
