"""Expressions. Those that choose what to evaluate become instructions; the rest, nested functions."""

import ast
from collections.abc import Sequence
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library import containers, operators, text
from apstudio.program.library.limits import SCALARS, Meter, check_items
from apstudio.program.lowering.builder import Builder, Ready, constant, lower, reader, unsupported
from apstudio.program.lowering.names import assign, subscript_key
from apstudio.program.running.code import Evaluate, Frame, Label


@lower.register
def _constant(node: ast.Constant, builder: Builder) -> Evaluate:
    if type(node.value) not in SCALARS:
        raise ProgramError(_("A program has numbers, text, True, False and None, but no value like this."))
    return constant(Meter().made(node.value))


def applied(operate: operators.Operator, left: ast.expr, right: ast.expr, builder: Builder) -> Evaluate:
    a, b = builder.operands([left, right])
    return lambda frame: operate(frame.meter, a(frame), b(frame))


def binary_sign(sign: ast.operator) -> type[ast.operator]:
    if type(sign) not in operators.BINARY:
        raise unsupported(sign)
    return type(sign)


@lower.register
def _binary(node: ast.BinOp, builder: Builder) -> Evaluate:
    return applied(operators.BINARY[binary_sign(node.op)], node.left, node.right, builder)


@lower.register
def _unary(node: ast.UnaryOp, builder: Builder) -> Evaluate:
    operand = builder.expression(node.operand)
    if isinstance(node.op, ast.Not):
        return lambda frame: not operand(frame)
    operate = operators.UNARY[type(node.op)]
    return lambda frame: frame.meter.made(operate(operand(frame)))


@lower.register
def _subscript(node: ast.Subscript, builder: Builder) -> Evaluate:
    get = containers.get_slice if isinstance(node.slice, ast.Slice) else containers.get_item
    return applied(get, node.value, subscript_key(node.slice), builder)


def comparison(node: ast.Compare, builder: Builder) -> Evaluate:
    tests = [operators.COMPARISONS[type(sign)] for sign in node.ops]
    if len(tests) == 1:
        return applied(tests[0], node.left, node.comparators[0], builder)
    result, end = builder.temporary(), Label()
    left = Ready(builder.keep(builder.expression(node.left)))
    for test, comparator in zip(tests, node.comparators, strict=True):
        right = Ready(builder.keep(builder.expression(comparator)))
        builder.jump_unless(builder.keep(applied(test, left, right, builder), result), end)
        left = right
    builder.place(end)
    return reader(result)


@lower.register
def _and_or(node: ast.BoolOp, builder: Builder) -> Evaluate:
    result, end = builder.temporary(), Label()
    leave = builder.jump_unless if isinstance(node.op, ast.And) else builder.jump_if
    for value in node.values[:-1]:
        leave(builder.keep(builder.expression(value), result), end)
    builder.keep(builder.expression(node.values[-1]), result)
    builder.place(end)
    return reader(result)


def jump_unless(test: ast.expr, label: Label, builder: Builder) -> None:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        for value in test.values:
            jump_unless(value, label, builder)
    else:
        builder.jump_unless(builder.expression(test), label)


@lower.register
def _conditional(node: ast.IfExp, builder: Builder) -> Evaluate:
    result, otherwise, end = builder.temporary(), Label(), Label()
    jump_unless(node.test, otherwise, builder)
    builder.keep(builder.expression(node.body), result)
    builder.jump(end)
    builder.place(otherwise)
    builder.keep(builder.expression(node.orelse), result)
    builder.place(end)
    return reader(result)


@lower.register
def _walrus(node: ast.NamedExpr, builder: Builder) -> Evaluate:
    value = builder.keep(builder.expression(node.value))
    assign(node.target, value, builder)
    return value


def items_of(nodes: Sequence[ast.expr], builder: Builder) -> Evaluate:
    """A new list of the items of a display or the arguments of a call, with each `*` spread out."""

    def part(node: ast.expr) -> Evaluate:
        if not isinstance(node, ast.Starred):
            return builder.expression(node)
        items = builder.expression(node.value)
        return lambda frame: frame.meter.listed(items(frame))

    parts = builder.in_order(map(part, nodes))
    starred = [isinstance(node, ast.Starred) for node in nodes]

    def spread(frame: Frame) -> list[Any]:
        items: list[Any] = []
        for is_starred, evaluate in zip(starred, parts, strict=False):
            if is_starred:
                items += evaluate(frame)
            else:
                items.append(evaluate(frame))
        check_items(len(items))
        return items

    # In Python 3.11 a comprehension costs a call, which the commonest cases can do without.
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
def _display(node: ast.List | ast.Tuple | ast.Set, builder: Builder) -> Evaluate:
    items, kind, cells = items_of(node.elts, builder), type(node), len(node.elts)
    if kind is ast.Set:
        return lambda frame: containers.new_set(frame.meter, items(frame))

    def display(frame: Frame) -> Any:
        frame.meter.items(cells)
        return items(frame) if kind is ast.List else tuple(items(frame))

    return display


def pairs_of(keys: Sequence[ast.expr | None], values: Sequence[ast.expr], builder: Builder) -> Evaluate:
    """A list of the keys and values of a dict or of keyword arguments, with each `**` spread out."""

    def spread(node: ast.expr) -> Evaluate:
        evaluate = builder.expression(node)

        def pairs(frame: Frame) -> list[Any]:
            if type(table := evaluate(frame)) is not dict:
                raise ProgramError(_("Only a dict can stand after **."))
            return frame.meter.listed(table.items())

        return pairs

    def single(key: ast.expr, value: ast.expr) -> Evaluate:
        first, second = builder.operands([key, value])
        return lambda frame: [(first(frame), second(frame))]

    parts = builder.in_order(
        single(key, value) if key else spread(value) for key, value in zip(keys, values, strict=True)
    )
    return lambda frame: [pair for part in parts for pair in part(frame)]


@lower.register
def _dict(node: ast.Dict, builder: Builder) -> Evaluate:
    pairs = pairs_of(node.keys, node.values, builder)
    return lambda frame: containers.new_dict(frame.meter, pairs(frame))


@lower.register
def _f_string(node: ast.JoinedStr, builder: Builder) -> Evaluate:
    parts = items_of(node.values, builder)
    return lambda frame: text.joined(frame.meter, "", parts(frame))


@lower.register
def _field(node: ast.FormattedValue, builder: Builder) -> Evaluate:
    value, spec = builder.operands([node.value, node.format_spec or ast.Constant("")])
    if node.conversion == -1:
        return lambda frame: text.formatted(frame.meter, value(frame), spec(frame))
    conversion = chr(node.conversion)
    return lambda frame: text.formatted(
        frame.meter, text.converted(frame.meter, value(frame), conversion), spec(frame)
    )
