"""Calls. Functions have a namespace of their own: procedures first, then words, then plain functions."""

import ast
from collections.abc import Callable
from typing import Any

from apstudio.errors import ProgramError, suggestion
from apstudio.i18n import _
from apstudio.model.builtins import BUILTINS
from apstudio.program.library.containers import add_item, discard
from apstudio.program.library.functions import BY_KEYS, FUNCTIONS, TYPES, from_keys
from apstudio.program.library.iterators import Lazy, as_list
from apstudio.program.library.limits import CELLS_PER_STEP, MAX_PRINTED
from apstudio.program.library.methods import METHOD_NAMES, method_of
from apstudio.program.library.sets import SETS
from apstudio.program.library.text import converted, joined
from apstudio.program.lowering import loops
from apstudio.program.lowering.arguments import arguments_of, has_stars, plain_arguments
from apstudio.program.lowering.builder import Builder, constant, lower, reader
from apstudio.program.lowering.streams import is_generator
from apstudio.program.lowering.vocabulary import word_as_value, word_called
from apstudio.program.running.code import Evaluate, Frame, Procedure, variables_for
from apstudio.program.running.parameters import of_function

_LINE_OVERHEAD = 50
_LAZY_FUNCTIONS = ("enumerate", "zip")
_SEARCHING_METHODS = ("isdisjoint", "issuperset")
_FILLING_METHODS = {"extend": add_item, "update": add_item, "difference_update": discard}


@lower.register
def _call(node: ast.Call, builder: Builder) -> Evaluate:
    if isinstance(node.func, ast.Attribute):
        return _method(node.func, node, builder)
    if not isinstance(node.func, ast.Name):
        raise ProgramError(_("Only a procedure or a function can be called, by its name."))
    name = node.func.id
    if name in builder.unit.procedures:
        return _procedure(builder.unit.procedures[name], node, builder)
    if word := word_called(node, builder):
        return word_as_value(word, node, builder)
    if name in SPECIAL_FUNCTIONS:
        return SPECIAL_FUNCTIONS[name](node, builder)
    if name in FUNCTIONS:
        return _function(name, node, builder)
    if builder.is_variable(name):
        raise ProgramError(_("“{name}” is a variable, and cannot be called.").format(name=name))
    known = [*builder.unit.procedures, *BUILTINS, *FUNCTIONS, *SPECIAL_FUNCTIONS]
    message = _("There is no procedure, action or function “{name}”.").format(name=name)
    raise ProgramError(message + suggestion(name, known))


def _procedure(procedure: Procedure, call: ast.Call, builder: Builder) -> Evaluate:
    signature, result = procedure.signature, builder.temporary()
    arguments = arguments_of(call, signature, builder)
    names = signature.positional
    irregular = has_stars(call) or call.keywords or signature.rest or signature.rest_of_keywords
    exact = not irregular and len(call.args) == len(signature.names)

    def enter(frame: Frame) -> Frame:
        args, kwargs = arguments(frame)
        shared = frame.shared
        variables = (
            dict(zip(names, args, strict=False)) if exact else variables_for(procedure, args, kwargs, shared)
        )
        return Frame(procedure, variables, shared, frame.meter, frame.held, result)

    builder.emit(enter)
    return reader(result)


def _function(name: str, call: ast.Call, builder: Builder) -> Evaluate:
    function = FUNCTIONS[name]
    parameters = of_function(name, function, hidden=1)
    if name in BY_KEYS and _has_key(call):
        parameters.bind(*plain_arguments(call))
        return loops.with_key(name, call, builder)
    match call:
        case ast.Call(_, [items], []) if name in ("any", "all") and is_generator(items, builder):
            return loops.any_or_all(name, items, builder)
        case ast.Call(_, [items], []) if name not in _LAZY_FUNCTIONS:
            call = ast.Call(call.func, [loops.listed(items, builder)], [])
    arguments = arguments_of(call, parameters, builder)

    def apply(frame: Frame) -> Any:
        args, kwargs = arguments(frame)
        return function(frame.meter, *args, **kwargs)

    return apply


def _has_key(call: ast.Call) -> bool:
    return any(each.arg == "key" for each in call.keywords)


def _method(attribute: ast.Attribute, call: ast.Call, builder: Builder) -> Evaluate:
    name = attribute.attr
    match attribute.value:
        case ast.Name("dict") if name == "fromkeys" and not builder.is_variable("dict"):
            arguments = arguments_of(call, of_function("dict.fromkeys", from_keys, hidden=1), builder)
            return lambda frame: from_keys(frame.meter, *arguments(frame)[0])
    if name not in METHOD_NAMES:
        builder.expression(attribute.value)
        raise ProgramError(
            _("There is no method “{name}”.").format(name=name) + suggestion(name, METHOD_NAMES)
        )
    if name == "sort" and _has_key(call):
        return loops.sort_with_key(attribute.value, call, builder)
    match call:
        case ast.Call(_, [items], []) if name in _FILLING_METHODS and is_generator(items, builder):
            return _filling(attribute, items, builder)
        case ast.Call(_, [items], []) if name in _SEARCHING_METHODS and is_generator(items, builder):
            return loops.holds_for_each(attribute.value, name, items, builder)
    parts = (lambda: builder.expression(attribute.value), lambda: arguments_of(call, None, builder))
    owner, given = builder.in_order(part() for part in parts)

    def apply(frame: Frame) -> Any:
        value = owner(frame)
        if type(value) is Lazy:
            value = value.as_list(frame.meter)
        args, kwargs = given(frame)
        method = method_of(value, name)
        try:
            return method(frame.meter, value, *args, **kwargs)
        except TypeError:
            of_function(name, method, hidden=2).bind(args, kwargs)
            raise

    return apply


def _filling(attribute: ast.Attribute, items: ast.expr, builder: Builder) -> Evaluate:
    owner = builder.expression(attribute.value)

    def target(frame: Frame) -> Any:
        value = as_list(frame.meter, owner(frame))
        method_of(value, attribute.attr)  # Refuses a value that has no such method.
        return value

    loops.fill(target, _FILLING_METHODS[attribute.attr], items, builder)
    return constant(None)


def _say(frame: Frame, /, *values: Any, sep: Any = " ", end: Any = "\n", flush: Any = False) -> None:
    meter, shared = frame.meter, frame.shared
    sep, end = " " if sep is None else sep, "\n" if end is None else end
    if not isinstance(sep, str) or not isinstance(end, str):
        raise ProgramError(_("The sep and end of print must be text."))
    text = joined(meter, sep, [converted(meter, value) for value in values])
    *lines, unfinished = meter.made(joined(meter, "", [shared.unfinished_line, text, end]).split("\n"))
    meter.charge(len(lines) * 10 * CELLS_PER_STEP)
    shared.printed += len(text) + len(end) + len(lines) * _LINE_OVERHEAD
    if shared.printed > MAX_PRINTED:
        message = _("The program has printed more than {most:,} characters. Print less, or less often.")
        raise ProgramError(message.format(most=MAX_PRINTED))
    shared.unfinished_line = unfinished
    for line in lines:
        shared.host.say(line)


def _print(call: ast.Call, builder: Builder) -> Evaluate:
    arguments = arguments_of(call, of_function("print", _say, hidden=1), builder)

    def apply(frame: Frame) -> None:
        args, kwargs = arguments(frame)
        _say(frame, *args, **kwargs)

    return apply


def _isinstance(call: ast.Call, builder: Builder) -> Evaluate:
    match call:
        case ast.Call(_, [value, ast.Tuple(kinds)], []):
            pass
        case ast.Call(_, [value, *kinds], []) if len(kinds) == 1:
            pass
        case _:
            kinds = []
    wanted = [TYPES[kind.id] for kind in kinds if isinstance(kind, ast.Name) and kind.id in TYPES]
    if not wanted or len(wanted) != len(kinds):
        message = _("isinstance takes a value and one of these, or a tuple of them: {kinds}.")
        raise ProgramError(message.format(kinds=", ".join(TYPES)))
    evaluate, classes = builder.expression(value), tuple(wanted)

    def test(frame: Frame) -> bool:
        found = evaluate(frame)
        kind = list if type(found) is Lazy else type(found)
        return kind in classes or (kind not in SETS and issubclass(kind, classes))

    return test


SPECIAL_FUNCTIONS: dict[str, Callable[[ast.Call, Builder], Evaluate]] = {
    "filter": loops.stored_generator,
    "isinstance": _isinstance,
    "map": loops.stored_generator,
    "next": loops.first_of,
    "print": _print,
}
"""These need the frame, or their arguments as they are written."""
