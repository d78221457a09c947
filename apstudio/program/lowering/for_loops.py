"""Compiles loops over iterables. A generator expression written in a loop's header is inlined into it."""

import ast
from collections.abc import Callable
from operator import index
from typing import Any, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.scopes import assigned_names
from apstudio.program.library.iterators import as_sequence
from apstudio.program.library.python_builtins import TYPES
from apstudio.program.lowering.builder import (
    CodeBuilder,
    CompiledExpr,
    constant,
    load_temp,
    unsupported_error,
)
from apstudio.program.lowering.expressions import has_unpacking, jump_unless, split_arguments
from apstudio.program.lowering.names import emit_assignment
from apstudio.program.running.code import JumpLabel, StackFrame, Thunk, function_signature

Stream: TypeAlias = Callable[[ast.expr, JumpLabel], None]
"""A function that emits the code for one step of an iterator.

That code assigns the next item to the given target, or jumps to the given label if there is none.
"""

_MAP_AND_FILTER = {
    name: function_signature(name, lambda function, items, /: None) for name in ("map", "filter")
}
# No program can spell this name, so it shadows no variable, and the debugger does not show it.
_ITEM = ast.Name("#item", ast.Store())


def is_generator(node: ast.expr, builder: CodeBuilder) -> bool:
    """Return whether `node` is a generator expression, `map`, `filter`, or a `zip` or `enumerate` of one."""
    match node:
        case ast.GeneratorExp():
            return True
        case ast.Call(ast.Name(name), args, keywords) if name not in builder.unit.procedures:
            if name in _MAP_AND_FILTER:
                return True
            match name, [each.arg for each in keywords], len(args):
                case ("zip", [], _) | ("enumerate", [], 1 | 2) | ("enumerate", ["start"], 1):
                    return not has_unpacking(node) and any(is_generator(each, builder) for each in args)
    return False


def open_stream(node: ast.expr, builder: CodeBuilder) -> Stream:
    """Emit the code for `iter(node)`, and return a function that emits the code to fetch the next item.

    If `node` is a generator, that function may be called only once.
    """
    if not is_generator(node, builder):
        return _index_stream(builder.expression(node), builder)
    match node:
        case ast.Call(ast.Name("zip"), args):
            return _zip_stream([open_stream(each, builder) for each in args], builder)
        case ast.Call(ast.Name("enumerate"), [items, *rest], keywords):
            stream = open_stream(items, builder)
            start = [*rest, *(each.value for each in keywords), ast.Constant(0)][0]
            return _enumerate_stream(stream, builder.expression(start), builder)
    return _generator_stream(as_generator(node, builder), builder)


def emit_for_each(stream: Stream, body: Callable[[Thunk], object], builder: CodeBuilder) -> None:
    loop_head, end = JumpLabel(), JumpLabel()
    builder.place_label(loop_head)
    body(emit_next_item(stream, end, builder))
    builder.jump(loop_head)
    builder.place_label(end)


def emit_next_item(stream: Stream, end: JumpLabel, builder: CodeBuilder) -> Thunk:
    name = builder.new_temp()
    builder.locals[name] = name
    stream(ast.Name(name, ast.Store()), end)
    del builder.locals[name]
    return load_temp(name)


def _index_stream(items: Thunk, builder: CodeBuilder) -> Stream:
    """Compile iteration over a collection. Its state is a sequence and an index, which snapshots can copy."""
    cursor = builder.new_temp()
    builder.store_temp(lambda frame: [as_sequence(frame.meter, items(frame)), 0], cursor)

    def stream(target: ast.expr, end: JumpLabel) -> None:
        local = builder.locals.get(target.id) if isinstance(target, ast.Name) else None
        name = local or builder.new_temp()

        def advance(frame: StackFrame) -> JumpLabel | None:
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
            emit_assignment(target, load_temp(name), builder)

    return stream


def _zip_stream(streams: list[Stream], builder: CodeBuilder) -> Stream:
    def stream(target: ast.expr, end: JumpLabel) -> None:
        items = [emit_next_item(each, end, builder) for each in streams]
        emit_assignment(target, lambda frame: tuple([item(frame) for item in items]), builder)

    return stream


def _enumerate_stream(items: Stream, start: Thunk, builder: CodeBuilder) -> Stream:
    counter = builder.new_temp()
    builder.store_temp(lambda frame: index(start(frame)), counter)

    def stream(target: ast.expr, end: JumpLabel) -> None:
        item = emit_next_item(items, end, builder)

        def pair(frame: StackFrame) -> tuple[int, Any]:
            number = frame.variables[counter]
            frame.variables[counter] = number + 1
            return number, item(frame)

        emit_assignment(target, pair, builder)

    return stream


def _generator_stream(node: ast.GeneratorExp, builder: CodeBuilder) -> Stream:
    outermost, started = open_stream(node.generators[0].iter, builder), builder.new_temp()
    nested = len(node.generators) > 1
    if nested:
        builder.store_temp(constant(False), started)

    def stream(target: ast.expr, end: JumpLabel) -> None:
        innermost = JumpLabel()
        if nested:
            builder.jump_if(load_temp(started), innermost)
            builder.store_temp(constant(True), started)
        with builder.scope(loop_variables(node.generators)):
            emit_loop_heads(node.generators, outermost, innermost, end, builder)
            item = builder.expression(node.elt)
        emit_assignment(target, item, builder)

    return stream


def loop_variables(loops: list[ast.comprehension]) -> set[str]:
    return {name for loop in loops for name in assigned_names(loop.target)}


def emit_loop_heads(
    loops: list[ast.comprehension],
    outermost: Stream,
    innermost: JumpLabel,
    end: JumpLabel,
    builder: CodeBuilder,
) -> None:
    """Emit the `for` and `if` clauses of a comprehension.

    `outermost` is the open iterator of the first `for`. The emitted code fetches the next item after a jump
    to `innermost`, and jumps to `end` when there are no more.
    """
    loop_head = end
    for loop in loops:
        if loop.is_async:
            raise unsupported_error(loop)
        stream = outermost if loop is loops[0] else open_stream(loop.iter, builder)
        exhausted, loop_head = loop_head, innermost if loop is loops[-1] else JumpLabel()
        builder.place_label(loop_head)
        stream(loop.target, exhausted)
        for test in loop.ifs:
            jump_unless(test, loop_head, builder)


def as_generator(node: ast.expr, builder: CodeBuilder) -> ast.GeneratorExp:
    """Rewrite `map`, `filter` or any iterable as the equivalent generator expression."""
    match node:
        case ast.GeneratorExp():
            return node
        case ast.Call(ast.Name(name)) if name in _MAP_AND_FILTER:
            given = _MAP_AND_FILTER[name].bind(*split_arguments(node))
            generator = map_expression(prepare_callable(given["function"], builder), given["items"])
            if name == "filter":
                loop = generator.generators[0]
                loop.ifs, generator.elt = [generator.elt], loop.target
            return generator
    return map_expression(None, node)


def prepare_callable(function: ast.expr, builder: CodeBuilder) -> ast.expr | None:
    """Return the function argument of `map`, `filter` or `key=` in a form that can be called repeatedly.

    For a method such as `table.get`, the object is evaluated only once. The result is None for the literal
    `None`, which stands for the identity function.
    """
    match function:
        case ast.Constant(None):
            return None
        case ast.Attribute(ast.Name(kind), method) if kind in TYPES and not builder.is_variable(kind):
            unbound = ast.Call(ast.Attribute(_ITEM, method), [], [])
            return ast.Lambda(ast.arguments([], [ast.arg(_ITEM.id)], None, [], [], None, []), unbound)
        case ast.Attribute(owner, method):
            return ast.Attribute(CompiledExpr(builder.store_temp(builder.expression(owner))), method)
    return function


def map_expression(function: ast.expr | None, items: ast.expr) -> ast.GeneratorExp:
    """Build `function(item) for item in items`. The call is inlined, as functions are not values."""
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
