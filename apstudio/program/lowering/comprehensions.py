"""Compiles comprehensions, and calls such as `sorted(items, key=…)` and `any(generator)`."""

import ast
from collections.abc import Callable
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library.containers import new_set, set_item
from apstudio.program.library.iterators import EagerGenerator, IteratorValue, as_list
from apstudio.program.library.limits import Meter, check_item_count
from apstudio.program.library.methods import lookup_method
from apstudio.program.library.operators import COMPARISONS
from apstudio.program.library.python_builtins import KEYED_FUNCTIONS
from apstudio.program.lowering import for_loops
from apstudio.program.lowering.builder import CodeBuilder, CompiledExpr, constant, load_temp, lower
from apstudio.program.lowering.expressions import compile_comparison, compile_items, split_arguments
from apstudio.program.running.code import JumpLabel, StackFrame, Thunk, function_signature

_NEXT = function_signature("next", lambda items, default=None, /: None)
_SORT = function_signature("sort", lambda *, key=None, reverse=False: None)


def _for_each(loops: list[ast.comprehension], body: Callable[[], None], builder: CodeBuilder) -> None:
    outermost, loop_head, end = for_loops.open_stream(loops[0].iter, builder), JumpLabel(), JumpLabel()
    with builder.scope(for_loops.loop_variables(loops)):
        for_loops.emit_loop_heads(loops, outermost, loop_head, end, builder)
        body()
    builder.jump(loop_head)
    builder.place_label(end)


@lower.register(ast.ListComp)
@lower.register(ast.SetComp)
def _list_comprehension(node: ast.ListComp | ast.SetComp, builder: CodeBuilder) -> Thunk:
    name = builder.new_temp()
    found = builder.store_temp(lambda frame: [], name)

    def body() -> None:
        item = builder.expression(node.elt)

        def append(frame: StackFrame) -> None:
            items = frame.variables[name]
            items.append(item(frame))
            check_item_count(len(items))

        builder.emit(append)

    _for_each(node.generators, body, builder)
    return (lambda frame: new_set(frame.meter, found(frame))) if isinstance(node, ast.SetComp) else found


@lower.register
def _dict_comprehension(node: ast.DictComp, builder: CodeBuilder) -> Thunk:
    found = builder.store_temp(lambda frame: {})

    def body() -> None:
        key, value = builder.operands([node.key, node.value])
        builder.emit(lambda frame: set_item(frame.meter, found(frame), key(frame), value(frame)))

    _for_each(node.generators, body, builder)
    return found


def as_list_comprehension(node: ast.expr, builder: CodeBuilder) -> ast.expr:
    """Rewrite a generator that is consumed at once as a list comprehension. Return other nodes as is."""
    if not for_loops.is_generator(node, builder):
        return node
    generator = for_loops.as_generator(node, builder)
    return ast.copy_location(ast.ListComp(generator.elt, generator.generators), node)


@lower.register(ast.GeneratorExp)
def compile_generator_value(node: ast.GeneratorExp | ast.Call, builder: CodeBuilder) -> Thunk:
    """Compile a generator expression, `map` or `filter` that is stored or passed as a value."""
    generator = for_loops.as_generator(node, builder)
    first, *others = generator.generators
    source = builder.new_temp()
    outermost = CompiledExpr(builder.store_temp(builder.expression(first.iter), source))
    loops = [ast.comprehension(first.target, outermost, first.ifs, first.is_async), *others]
    items = builder.expression(ast.ListComp(generator.elt, loops))
    parts = [part for each in (generator.elt, *loops) for part in ast.walk(each)]
    called = {part.func for part in parts if isinstance(part, ast.Call)}
    names = {part.id for part in parts if isinstance(part, ast.Name) and part not in called}
    own = for_loops.loop_variables([part for part in parts if isinstance(part, ast.comprehension)])
    own |= {part.arg for part in parts if isinstance(part, ast.arg)}
    read = sorted(filter(builder.is_variable, names - own))
    keys = [(name, builder.locals.get(name)) for name in read]
    # In `map(table.get, …)`, the object `table` has already been evaluated.
    values = [part.evaluate for part in parts if isinstance(part, CompiledExpr)]
    kind = ast.unparse(node.func) if isinstance(node, ast.Call) else "(… for …)"

    def make(frame: StackFrame) -> IteratorValue:
        variables = [(frame.variables, key) if key else (frame.shared.globals, name) for name, key in keys]
        variables += [({source: value(frame)}, source) for value in values]
        generated = EagerGenerator(items(frame), variables, len(outermost.evaluate(frame)))
        frame.meter.charge(len(generated.fingerprint))
        return IteratorValue(kind, generated)

    return make


def compile_fill(
    target: Thunk, add: Callable[[Meter, Any, Any], None], items: ast.expr, builder: CodeBuilder
) -> Thunk:
    """Emit a loop that calls `add` on `target` with each item. Return a function that gets the container.

    Each item is added before the next is generated, since the generator may read `target`.
    """
    filled = builder.store_temp(target)
    for_loops.emit_for_each(
        for_loops.open_stream(items, builder),
        lambda item: builder.emit(lambda frame: add(frame.meter, filled(frame), item(frame))),
        builder,
    )
    return filled


def _search(
    items: ast.expr, test: Callable[[StackFrame, Any], Any], answer: bool, builder: CodeBuilder
) -> Thunk:
    """Emit a search loop, and return a function that reads its result.

    The result is `answer` if any of the items passes `test`, and otherwise `not answer`.
    """
    result, found = builder.new_temp(), JumpLabel()
    builder.store_temp(constant(answer), result)
    for_loops.emit_for_each(
        for_loops.open_stream(items, builder),
        lambda item: builder.emit(lambda frame: found if test(frame, item(frame)) else None),
        builder,
    )
    builder.store_temp(constant(not answer), result)
    builder.place_label(found)
    return load_temp(result)


def compile_any_or_all(name: str, items: ast.expr, builder: CodeBuilder) -> Thunk:
    wanted = name == "any"
    return _search(items, lambda _frame, item: bool(item) is wanted, wanted, builder)


def compile_set_predicate(owner: ast.expr, method: str, items: ast.expr, builder: CodeBuilder) -> Thunk:
    """Compile a set's `isdisjoint` or `issuperset` so that it stops at the first deciding item."""
    members = builder.store_temp(builder.expression(owner))

    def fails(frame: StackFrame, item: Any) -> bool:
        return not lookup_method(members(frame), method)(frame.meter, members(frame), [item])

    return _search(items, fails, False, builder)


def searches_generator(node: ast.Compare, builder: CodeBuilder) -> bool:
    is_search = len(node.ops) == 1 and isinstance(node.ops[0], ast.In | ast.NotIn)
    return is_search and for_loops.is_generator(node.comparators[0], builder)


@lower.register
def _compare(node: ast.Compare, builder: CodeBuilder) -> Thunk:
    if not searches_generator(node, builder):
        return compile_comparison(node, builder)
    wanted, contains = builder.store_temp(builder.expression(node.left)), COMPARISONS[ast.In]
    items, answer = node.comparators[0], isinstance(node.ops[0], ast.In)
    return _search(items, lambda frame, item: contains(frame.meter, wanted(frame), [item]), answer, builder)


def compile_next(call: ast.Call, builder: CodeBuilder) -> Thunk:
    given = _NEXT.bind(*split_arguments(call))
    match given["items"]:
        case ast.Call(ast.Name("iter"), [items], []):
            pass
        case items if not for_loops.is_generator(items, builder):
            raise ProgramError(_("next works only as next(… for … in …) or next(iter(…))."))
    stream = for_loops.open_stream(items, builder)
    result, nothing, end = builder.new_temp(), JumpLabel(), JumpLabel()

    def fail(frame: StackFrame) -> None:
        raise ProgramError(_("next found nothing. To allow that, give it a second argument."))

    if "default" in given:
        builder.store_temp(builder.expression(given["default"]), result)
    builder.store_temp(for_loops.emit_next_item(stream, nothing, builder), result)
    builder.jump(end)
    builder.place_label(nothing)
    if "default" not in given:
        builder.emit(fail)
    builder.place_label(end)
    return load_temp(result)


def compile_keyed_call(name: str, call: ast.Call, builder: CodeBuilder) -> Thunk:
    args, named = split_arguments(call)
    interleaved = for_loops.is_generator(args[0], builder) or _may_change_values(named["key"], builder)
    if name != "sorted" and len(args) == 1 and interleaved:
        items, source = _tee_into_list(args[0], builder)
    else:
        written = args if len(args) > 1 else [ast.Starred(as_list_comprehension(args[0], builder))]
        items = builder.store_temp(compile_items(written, builder))
        source = CompiledExpr(items)
    function = for_loops.prepare_callable(named.pop("key"), builder)
    options = {option: builder.store_temp(builder.expression(value)) for option, value in named.items()}
    keys = builder.expression(as_list_comprehension(for_loops.map_expression(function, source), builder))
    finish = KEYED_FUNCTIONS[name]
    return lambda frame: finish(
        frame.meter, items(frame), keys(frame), **{option: value(frame) for option, value in options.items()}
    )


def _may_change_values(function: ast.expr, builder: CodeBuilder) -> bool:
    for part in ast.walk(function):
        match part:
            case ast.Call(ast.Attribute()):
                return True
            case ast.Name(name) if name in builder.unit.procedures:
                return True
    return False


def _tee_into_list(generator: ast.expr, builder: CodeBuilder) -> tuple[Thunk, ast.expr]:
    """Return a function that reads a new list, and a generator that copies each item it yields to that list.

    This lets `min` and `max` call `key` on each item before the next one is generated, as Python does.
    """
    items = builder.store_temp(lambda frame: [])
    record = for_loops.map_expression(ast.Attribute(CompiledExpr(items), "append"), generator)
    loop = record.generators[0]
    loop.ifs, record.elt = [ast.UnaryOp(ast.Not(), record.elt)], loop.target
    return items, record


def compile_keyed_sort(owner: ast.expr, call: ast.Call, builder: CodeBuilder) -> Thunk:
    _SORT.bind(*split_arguments(call))
    value = builder.expression(owner)
    items = builder.store_temp(lambda frame: as_list(frame.meter, value(frame)))
    ordered = compile_keyed_call("sorted", ast.Call(call.func, [CompiledExpr(items)], call.keywords), builder)

    def sort(frame: StackFrame) -> None:
        lookup_method(items(frame), "sort")  # This call raises an error unless the value is a list.
        items(frame)[:] = ordered(frame)

    return sort
