"""Taking items one at a time. A generator expression that is written in place becomes part of its loop."""

import ast
from collections.abc import Callable
from operator import index
from typing import Any, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.scopes import assigned_by
from apstudio.program.library.functions import TYPES
from apstudio.program.library.iterators import sequence_of
from apstudio.program.lowering.arguments import has_stars, plain_arguments
from apstudio.program.lowering.builder import Builder, Ready, constant, reader, unsupported
from apstudio.program.lowering.expressions import jump_unless
from apstudio.program.lowering.names import assign
from apstudio.program.running.code import Evaluate, Frame, Label
from apstudio.program.running.parameters import of_function

Stream: TypeAlias = Callable[[ast.expr, Label], None]
"""Emits the code that assigns the next item to a target, or jumps to the label if there is none."""

_MAPPING = {name: of_function(name, lambda function, items, /: None) for name in ("map", "filter")}
# Its name cannot be typed, so it hides no variable, and `Frame.named_variables` leaves it out.
_ITEM = ast.Name("#item", ast.Store())


def is_generator(node: ast.expr, builder: Builder) -> bool:
    """Whether taking an item of this expression runs code of the program."""
    match node:
        case ast.GeneratorExp():
            return True
        case ast.Call(ast.Name(name), args, keywords) if name not in builder.unit.procedures:
            if name in _MAPPING:
                return True
            match name, [each.arg for each in keywords], len(args):
                case ("zip", [], _) | ("enumerate", [], 1 | 2) | ("enumerate", ["start"], 1):
                    return not has_stars(node) and any(is_generator(each, builder) for each in args)
    return False


def open_stream(node: ast.expr, builder: Builder) -> Stream:
    """Emit what Python's `iter` does. The stream of a generator may be emitted only once."""
    if not is_generator(node, builder):
        return _indexing(builder.expression(node), builder)
    match node:
        case ast.Call(ast.Name("zip"), args):
            return _zipping([open_stream(each, builder) for each in args], builder)
        case ast.Call(ast.Name("enumerate"), [items, *rest], keywords):
            stream = open_stream(items, builder)
            start = [*rest, *(each.value for each in keywords), ast.Constant(0)][0]
            return _counting(stream, builder.expression(start), builder)
    return _generating(as_generator(node, builder), builder)


def for_each(stream: Stream, body: Callable[[Evaluate], object], builder: Builder) -> None:
    again, end = Label(), Label()
    builder.place(again)
    body(next_item(stream, end, builder))
    builder.jump(again)
    builder.place(end)


def next_item(stream: Stream, end: Label, builder: Builder) -> Evaluate:
    name = builder.temporary()
    builder.locals[name] = name
    stream(ast.Name(name, ast.Store()), end)
    del builder.locals[name]
    return reader(name)


def _indexing(items: Evaluate, builder: Builder) -> Stream:
    """The cursor is a sequence and an index: Python's iterators cannot all be copied exactly."""
    cursor = builder.temporary()
    builder.keep(lambda frame: [sequence_of(frame.meter, items(frame)), 0], cursor)

    def stream(target: ast.expr, end: Label) -> None:
        local = builder.locals.get(target.id) if isinstance(target, ast.Name) else None
        name = local or builder.temporary()

        def advance(frame: Frame) -> Label | None:
            variables = frame.variables
            place = variables[cursor]
            try:
                variables[name] = place[0][place[1]]
            except IndexError:
                del variables[cursor]
                return end
            place[1] += 1
            return None

        builder.emit(advance)
        if not local:
            assign(target, reader(name), builder)

    return stream


def _zipping(streams: list[Stream], builder: Builder) -> Stream:
    def stream(target: ast.expr, end: Label) -> None:
        items = [next_item(each, end, builder) for each in streams]
        assign(target, lambda frame: tuple([item(frame) for item in items]), builder)

    return stream


def _counting(items: Stream, start: Evaluate, builder: Builder) -> Stream:
    counter = builder.temporary()
    builder.keep(lambda frame: index(start(frame)), counter)

    def stream(target: ast.expr, end: Label) -> None:
        item = next_item(items, end, builder)

        def pair(frame: Frame) -> tuple[int, Any]:
            number = frame.variables[counter]
            frame.variables[counter] = number + 1
            return number, item(frame)

        assign(target, pair, builder)

    return stream


def _generating(node: ast.GeneratorExp, builder: Builder) -> Stream:
    outermost, started = open_stream(node.generators[0].iter, builder), builder.temporary()
    nested = len(node.generators) > 1
    if nested:
        builder.keep(constant(False), started)

    def stream(target: ast.expr, end: Label) -> None:
        innermost = Label()
        if nested:
            builder.jump_if(reader(started), innermost)
            builder.keep(constant(True), started)
        with builder.scope(variables_of(node.generators)):
            loop_heads(node.generators, outermost, innermost, end, builder)
            item = builder.expression(node.elt)
        assign(target, item, builder)

    return stream


def variables_of(loops: list[ast.comprehension]) -> set[str]:
    return {name for loop in loops for name in assigned_by(loop.target)}


def loop_heads(
    loops: list[ast.comprehension], outermost: Stream, innermost: Label, end: Label, builder: Builder
) -> None:
    """The `for` and `if` parts of a comprehension. A jump to `innermost` goes on to its next item."""
    again = end
    for loop in loops:
        if loop.is_async:
            raise unsupported(loop)
        stream = outermost if loop is loops[0] else open_stream(loop.iter, builder)
        exhausted, again = again, innermost if loop is loops[-1] else Label()
        builder.place(again)
        stream(loop.target, exhausted)
        for test in loop.ifs:
            jump_unless(test, again, builder)


def as_generator(node: ast.expr, builder: Builder) -> ast.GeneratorExp:
    """A call of `map` or `filter` is written out as the generator expression that does the same."""
    match node:
        case ast.GeneratorExp():
            return node
        case ast.Call(ast.Name(name)) if name in _MAPPING:
            given = _MAPPING[name].bind(*plain_arguments(node))
            generator = mapped(prepared(given["function"], builder), given["items"])
            if name == "filter":
                loop = generator.generators[0]
                loop.ifs, generator.elt = [generator.elt], loop.target
            return generator
    return mapped(None, node)


def prepared(function: ast.expr, builder: Builder) -> ast.expr | None:
    """In `table.get` the table is evaluated once. None stands for the item itself."""
    match function:
        case ast.Constant(None):
            return None
        case ast.Attribute(ast.Name(kind), method) if kind in TYPES and not builder.is_variable(kind):
            unbound = ast.Call(ast.Attribute(_ITEM, method), [], [])
            return ast.Lambda(ast.arguments([], [ast.arg(_ITEM.id)], None, [], [], None, []), unbound)
        case ast.Attribute(owner, method):
            return ast.Attribute(Ready(builder.keep(builder.expression(owner))), method)
    return function


def mapped(function: ast.expr | None, items: ast.expr) -> ast.GeneratorExp:
    """`function(item) for item in items`. Functions are not values, so the call is written out."""
    target = _ITEM
    result: ast.expr = _ITEM
    if isinstance(function, ast.Lambda):
        declared = [each for each in ast.walk(function.args) if isinstance(each, ast.arg)]
        if len(declared) != 1 or declared != function.args.args:
            raise ProgramError(_("This lambda must have exactly one parameter."))
        target, result = ast.Name(declared[0].arg, ast.Store()), function.body
    elif function:
        result = ast.Call(function, [_ITEM], [])
    return ast.GeneratorExp(result, [ast.comprehension(target, items, [], 0)])
