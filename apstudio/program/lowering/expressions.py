"""Compiles expressions and call arguments to closures, or to jump instructions if they branch."""

import ast
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library import containers, conversions, operators
from apstudio.program.library.limits import SCALAR_TYPES, Meter, check_item_count
from apstudio.program.lowering.builder import (
    CodeBuilder,
    CompiledExpr,
    constant,
    load_temp,
    lower,
    unsupported_error,
)
from apstudio.program.lowering.names import emit_assignment
from apstudio.program.running.code import JumpLabel, Signature, StackFrame, Thunk

ArgumentEvaluator: TypeAlias = Callable[[StackFrame], tuple[list[Any], dict[str, Any]]]


@lower.register
def _constant(node: ast.Constant, builder: CodeBuilder) -> Thunk:
    if type(node.value) not in SCALAR_TYPES:
        raise ProgramError(_("A program has numbers, text, True, False and None, but no value like this."))
    return constant(Meter().charge_result(node.value))


def compile_operation(
    operate: operators.Operator, left: ast.expr, right: ast.expr, builder: CodeBuilder
) -> Thunk:
    a, b = builder.operands([left, right])
    return lambda frame: operate(frame.meter, a(frame), b(frame))


def operator_type(op_node: ast.operator) -> type[ast.operator]:
    if type(op_node) not in operators.BINARY:
        raise unsupported_error(op_node)
    return type(op_node)


@lower.register
def _binary(node: ast.BinOp, builder: CodeBuilder) -> Thunk:
    return compile_operation(operators.BINARY[operator_type(node.op)], node.left, node.right, builder)


@lower.register
def _unary(node: ast.UnaryOp, builder: CodeBuilder) -> Thunk:
    operand = builder.expression(node.operand)
    if isinstance(node.op, ast.Not):
        return lambda frame: not operand(frame)
    operate = operators.UNARY[type(node.op)]
    return lambda frame: frame.meter.charge_result(operate(operand(frame)))


def compile_comparison(node: ast.Compare, builder: CodeBuilder) -> Thunk:
    tests = [operators.COMPARISONS[type(op_node)] for op_node in node.ops]
    if len(tests) == 1:
        return compile_operation(tests[0], node.left, node.comparators[0], builder)
    result, end = builder.new_temp(), JumpLabel()
    left = CompiledExpr(builder.store_temp(builder.expression(node.left)))
    for test, comparator in zip(tests, node.comparators, strict=True):
        right = CompiledExpr(builder.store_temp(builder.expression(comparator)))
        builder.jump_unless(builder.store_temp(compile_operation(test, left, right, builder), result), end)
        left = right
    builder.place_label(end)
    return load_temp(result)


@lower.register
def _and_or(node: ast.BoolOp, builder: CodeBuilder) -> Thunk:
    result, end = builder.new_temp(), JumpLabel()
    leave = builder.jump_unless if isinstance(node.op, ast.And) else builder.jump_if
    for value in node.values[:-1]:
        leave(builder.store_temp(builder.expression(value), result), end)
    builder.store_temp(builder.expression(node.values[-1]), result)
    builder.place_label(end)
    return load_temp(result)


def jump_unless(test: ast.expr, label: JumpLabel, builder: CodeBuilder) -> None:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        for value in test.values:
            jump_unless(value, label, builder)
    else:
        builder.jump_unless(builder.expression(test), label)


@lower.register
def _conditional(node: ast.IfExp, builder: CodeBuilder) -> Thunk:
    result, otherwise, end = builder.new_temp(), JumpLabel(), JumpLabel()
    jump_unless(node.test, otherwise, builder)
    builder.store_temp(builder.expression(node.body), result)
    builder.jump(end)
    builder.place_label(otherwise)
    builder.store_temp(builder.expression(node.orelse), result)
    builder.place_label(end)
    return load_temp(result)


@lower.register
def _walrus(node: ast.NamedExpr, builder: CodeBuilder) -> Thunk:
    value = builder.store_temp(builder.expression(node.value))
    emit_assignment(node.target, value, builder)
    return value


def compile_items(nodes: Sequence[ast.expr], builder: CodeBuilder) -> Thunk:
    """Compile a literal's items or a call's arguments to a function that lists them, expanding each `*`."""

    def part(node: ast.expr) -> Thunk:
        if not isinstance(node, ast.Starred):
            return builder.expression(node)
        items = builder.expression(node.value)
        return lambda frame: frame.meter.listed(items(frame))

    parts = builder.sequence_operands(map(part, nodes))
    starred = [isinstance(node, ast.Starred) for node in nodes]

    def spread(frame: StackFrame) -> list[Any]:
        items: list[Any] = []
        for is_starred, evaluate in zip(starred, parts, strict=False):
            if is_starred:
                items += evaluate(frame)
            else:
                items.append(evaluate(frame))
        check_item_count(len(items))
        return items

    # In Python 3.11 a comprehension costs a function call, so the commonest cases avoid one.
    match parts:
        case _ if any(starred):
            return spread
        case []:
            return lambda frame: []
        case [only]:
            return lambda frame: [only(frame)]
        case [first, second]:
            return lambda frame: [first(frame), second(frame)]
    return lambda frame: [evaluate(frame) for evaluate in parts]


@lower.register(ast.List)
@lower.register(ast.Tuple)
@lower.register(ast.Set)
def _display(node: ast.List | ast.Tuple | ast.Set, builder: CodeBuilder) -> Thunk:
    items, kind, cells = compile_items(node.elts, builder), type(node), len(node.elts)
    if kind is ast.Set:
        return lambda frame: containers.new_set(frame.meter, items(frame))

    def display(frame: StackFrame) -> Any:
        frame.meter.charge_items(cells)
        return items(frame) if kind is ast.List else tuple(items(frame))

    return display


def compile_pairs(keys: Sequence[ast.expr | None], values: Sequence[ast.expr], builder: CodeBuilder) -> Thunk:
    """Compile dict entries or keyword arguments to a function that lists pairs, expanding each `**`."""

    def spread(node: ast.expr) -> Thunk:
        evaluate = builder.expression(node)

        def pairs(frame: StackFrame) -> list[Any]:
            if type(table := evaluate(frame)) is not dict:
                raise ProgramError(_("Only a dict can stand after **."))
            return frame.meter.listed(table.items())

        return pairs

    def single(key: ast.expr, value: ast.expr) -> Thunk:
        first, second = builder.operands([key, value])
        return lambda frame: [(first(frame), second(frame))]

    parts = builder.sequence_operands(
        single(key, value) if key else spread(value) for key, value in zip(keys, values, strict=True)
    )
    return lambda frame: [pair for part in parts for pair in part(frame)]


@lower.register
def _dict(node: ast.Dict, builder: CodeBuilder) -> Thunk:
    pairs = compile_pairs(node.keys, node.values, builder)
    return lambda frame: containers.new_dict(frame.meter, pairs(frame))


@lower.register
def _f_string(node: ast.JoinedStr, builder: CodeBuilder) -> Thunk:
    parts = compile_items(node.values, builder)
    return lambda frame: conversions.join_strings(frame.meter, "", parts(frame))


@lower.register
def _formatted_value(node: ast.FormattedValue, builder: CodeBuilder) -> Thunk:
    value, spec = builder.operands([node.value, node.format_spec or ast.Constant("")])
    if node.conversion == -1:
        return lambda frame: conversions.format_value(frame.meter, value(frame), spec(frame))
    conversion = chr(node.conversion)
    return lambda frame: conversions.format_value(
        frame.meter, conversions.to_string(frame.meter, value(frame), conversion), spec(frame)
    )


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
    """Return a function from a stack frame to the call's `(args, kwargs)`, checked against `parameters`."""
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
