"""Compiles subscripts, and calls of procedures, built-ins, Python's functions and methods."""

import ast
from collections.abc import Callable
from typing import Any

from apstudio.errors import ProgramError, did_you_mean
from apstudio.i18n import _
from apstudio.model.builtins import BUILTINS
from apstudio.program.library.containers import add_item, discard, get_item, get_slice
from apstudio.program.library.conversions import from_python, join_strings, to_string
from apstudio.program.library.iterators import IteratorValue, as_list
from apstudio.program.library.limits import CELLS_PER_STEP, MAX_PRINTED
from apstudio.program.library.methods import METHOD_NAMES, lookup_method
from apstudio.program.library.python_builtins import FUNCTIONS, KEYED_FUNCTIONS, TYPES, from_keys
from apstudio.program.library.sets import SET_TYPES
from apstudio.program.lowering import comprehensions
from apstudio.program.lowering.builder import CodeBuilder, CompiledExpr, constant, load_temp, lower
from apstudio.program.lowering.builtin_calls import called_builtin, compile_builtin_call, compile_view
from apstudio.program.lowering.expressions import (
    compile_arguments,
    compile_operation,
    has_unpacking,
    split_arguments,
)
from apstudio.program.lowering.for_loops import is_generator
from apstudio.program.lowering.names import subscript_key
from apstudio.program.running.code import Procedure, StackFrame, Thunk, bind_arguments, function_signature

_LINE_OVERHEAD = 50
_LAZY_FUNCTIONS = ("enumerate", "zip")
_SEARCHING_METHODS = ("isdisjoint", "issuperset")
_FILLING_METHODS = {"extend": add_item, "update": add_item, "difference_update": discard}


def builtin_names() -> list[str]:
    """Return every name that a program can call without defining it. A procedure so named hides it."""
    return [*BUILTINS, *FUNCTIONS, *SPECIAL_FORMS]


@lower.register
def _call(node: ast.Call, builder: CodeBuilder) -> Thunk:
    if isinstance(node.func, ast.Attribute):
        return _method_call(node.func, node, builder)
    if not isinstance(node.func, ast.Name):
        raise ProgramError(_("Only a procedure or a function can be called, by its name."))
    name = node.func.id
    if name in builder.unit.procedures:
        return _procedure_call(builder.unit.procedures[name], node, builder)
    if builtin := called_builtin(node, builder):
        return compile_builtin_call(builtin, node, builder)
    if name in SPECIAL_FORMS:
        return SPECIAL_FORMS[name](node, builder)
    if name in FUNCTIONS:
        return _function_call(name, node, builder)
    if builder.is_variable(name):
        raise ProgramError(_("“{name}” is a variable, and cannot be called.").format(name=name))
    known = [*builder.unit.procedures, *builtin_names()]
    message = _("There is no procedure, action or function “{name}”.").format(name=name)
    raise ProgramError(message + did_you_mean(name, known))


@lower.register
def _subscript(node: ast.Subscript, builder: CodeBuilder) -> Thunk:
    get, key = get_slice if isinstance(node.slice, ast.Slice) else get_item, subscript_key(node.slice)
    if view := compile_view(node.value, builder):
        # Copying only the part that is read keeps a loop over `rows("t")[i]` linear.
        part = compile_operation(get, CompiledExpr(view), key, builder)
        return lambda frame: from_python(part(frame), frame.meter)
    return compile_operation(get, node.value, key, builder)


def _procedure_call(procedure: Procedure, call: ast.Call, builder: CodeBuilder) -> Thunk:
    signature, result = procedure.signature, builder.new_temp()
    arguments = compile_arguments(call, signature, builder)
    names = signature.positional
    irregular = has_unpacking(call) or call.keywords or signature.var_positional or signature.var_keyword
    exact = not irregular and len(call.args) == len(signature.names)

    def enter(frame: StackFrame) -> StackFrame:
        args, kwargs = arguments(frame)
        shared = frame.shared
        variables = (
            dict(zip(names, args, strict=False)) if exact else bind_arguments(procedure, args, kwargs, shared)
        )
        return StackFrame(procedure, variables, shared, frame.meter, frame.with_actions, result)

    builder.emit(enter)
    return load_temp(result)


def _function_call(name: str, call: ast.Call, builder: CodeBuilder) -> Thunk:
    function = FUNCTIONS[name]
    parameters = function_signature(name, function, hidden=1)
    if name in KEYED_FUNCTIONS and _has_key(call):
        parameters.bind(*split_arguments(call))
        return comprehensions.compile_keyed_call(name, call, builder)
    match call:
        case ast.Call(_, [items], []) if name in ("any", "all") and is_generator(items, builder):
            return comprehensions.compile_any_or_all(name, items, builder)
        case ast.Call(_, [items], []) if name == "len" and (view := compile_view(items, builder)):
            return lambda frame: len(view(frame))
        case ast.Call(_, [items], []) if name not in _LAZY_FUNCTIONS:
            call = ast.Call(call.func, [comprehensions.as_list_comprehension(items, builder)], [])
    arguments = compile_arguments(call, parameters, builder)

    def apply(frame: StackFrame) -> Any:
        args, kwargs = arguments(frame)
        return function(frame.meter, *args, **kwargs)

    return apply


def _has_key(call: ast.Call) -> bool:
    return any(each.arg == "key" for each in call.keywords)


def _method_call(attribute: ast.Attribute, call: ast.Call, builder: CodeBuilder) -> Thunk:
    name = attribute.attr
    match attribute.value:
        case ast.Name("dict") if name == "fromkeys" and not builder.is_variable("dict"):
            arguments = compile_arguments(
                call, function_signature("dict.fromkeys", from_keys, hidden=1), builder
            )
            return lambda frame: from_keys(frame.meter, *arguments(frame)[0])
    if name not in METHOD_NAMES:
        builder.expression(attribute.value)
        raise ProgramError(
            _("There is no method “{name}”.").format(name=name) + did_you_mean(name, METHOD_NAMES)
        )
    if name == "sort" and _has_key(call):
        return comprehensions.compile_keyed_sort(attribute.value, call, builder)
    match call:
        case ast.Call(_, [items], []) if name in _FILLING_METHODS and is_generator(items, builder):
            return _fill_from_generator(attribute, items, builder)
        case ast.Call(_, [items], []) if name in _SEARCHING_METHODS and is_generator(items, builder):
            return comprehensions.compile_set_predicate(attribute.value, name, items, builder)
    parts = (lambda: builder.expression(attribute.value), lambda: compile_arguments(call, None, builder))
    owner, given = builder.sequence_operands(part() for part in parts)

    def apply(frame: StackFrame) -> Any:
        value = owner(frame)
        if type(value) is IteratorValue:
            value = value.as_list(frame.meter)
        args, kwargs = given(frame)
        method = lookup_method(value, name)
        try:
            return method(frame.meter, value, *args, **kwargs)
        except TypeError:
            function_signature(name, method, hidden=2).bind(args, kwargs)
            raise

    return apply


def _fill_from_generator(attribute: ast.Attribute, items: ast.expr, builder: CodeBuilder) -> Thunk:
    owner = builder.expression(attribute.value)

    def target(frame: StackFrame) -> Any:
        value = as_list(frame.meter, owner(frame))
        lookup_method(value, attribute.attr)  # This call raises an error if the value has no such method.
        return value

    comprehensions.compile_fill(target, _FILLING_METHODS[attribute.attr], items, builder)
    return constant(None)


def _print_values(
    frame: StackFrame, /, *values: Any, sep: Any = " ", end: Any = "\n", flush: Any = False
) -> None:
    meter, shared = frame.meter, frame.shared
    sep, end = " " if sep is None else sep, "\n" if end is None else end
    if not isinstance(sep, str) or not isinstance(end, str):
        raise ProgramError(_("The sep and end of print must be text."))
    text = join_strings(meter, sep, [to_string(meter, value) for value in values])
    *lines, unfinished = meter.charge_result(
        join_strings(meter, "", [shared.unfinished_line, text, end]).split("\n")
    )
    meter.charge(len(lines) * 10 * CELLS_PER_STEP)
    shared.printed += len(text) + len(end) + len(lines) * _LINE_OVERHEAD
    if shared.printed > MAX_PRINTED:
        message = _("The program has printed more than {most:,} characters. Print less, or less often.")
        raise ProgramError(message.format(most=MAX_PRINTED))
    shared.unfinished_line = unfinished
    for line in lines:
        shared.host.print_line(line)


def _print(call: ast.Call, builder: CodeBuilder) -> Thunk:
    arguments = compile_arguments(call, function_signature("print", _print_values, hidden=1), builder)

    def apply(frame: StackFrame) -> None:
        args, kwargs = arguments(frame)
        _print_values(frame, *args, **kwargs)

    return apply


def _isinstance(call: ast.Call, builder: CodeBuilder) -> Thunk:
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

    def test(frame: StackFrame) -> bool:
        found = evaluate(frame)
        kind = list if type(found) is IteratorValue else type(found)
        return kind in classes or (kind not in SET_TYPES and issubclass(kind, classes))

    return test


SPECIAL_FORMS: dict[str, Callable[[ast.Call, CodeBuilder], Thunk]] = {
    "filter": comprehensions.compile_generator_value,
    "isinstance": _isinstance,
    "map": comprehensions.compile_generator_value,
    "next": comprehensions.compile_next,
    "print": _print,
}
"""Functions that need the frame or their arguments' syntax, and so are compiled specially."""
