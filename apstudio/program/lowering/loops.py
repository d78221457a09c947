"""Comprehensions, and the functions that take a function or go through a generator item by item."""

import ast
from collections.abc import Callable
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library.containers import new_set, set_item
from apstudio.program.library.functions import BY_KEYS
from apstudio.program.library.iterators import Generated, Lazy, as_list
from apstudio.program.library.limits import Meter, check_items
from apstudio.program.library.methods import method_of
from apstudio.program.library.operators import COMPARISONS
from apstudio.program.lowering.arguments import plain_arguments
from apstudio.program.lowering.builder import Builder, Ready, constant, lower, reader
from apstudio.program.lowering.expressions import comparison, items_of
from apstudio.program.lowering.streams import (
    as_generator,
    for_each,
    is_generator,
    loop_heads,
    mapped,
    next_item,
    open_stream,
    prepared,
    variables_of,
)
from apstudio.program.running.code import Evaluate, Frame, Label
from apstudio.program.running.parameters import of_function

_NEXT = of_function("next", lambda items, default=None, /: None)
_SORT = of_function("sort", lambda *, key=None, reverse=False: None)


def _for_each(loops: list[ast.comprehension], body: Callable[[], None], builder: Builder) -> None:
    outermost, again, end = open_stream(loops[0].iter, builder), Label(), Label()
    with builder.scope(variables_of(loops)):
        loop_heads(loops, outermost, again, end, builder)
        body()
    builder.jump(again)
    builder.place(end)


@lower.register(ast.ListComp)
@lower.register(ast.SetComp)
def _list_comprehension(node: ast.ListComp | ast.SetComp, builder: Builder) -> Evaluate:
    name = builder.temporary()
    found = builder.keep(lambda frame: [], name)

    def body() -> None:
        item = builder.expression(node.elt)

        def append(frame: Frame) -> None:
            items = frame.variables[name]
            items.append(item(frame))
            check_items(len(items))

        builder.emit(append)

    _for_each(node.generators, body, builder)
    return (lambda frame: new_set(frame.meter, found(frame))) if isinstance(node, ast.SetComp) else found


@lower.register
def _dict_comprehension(node: ast.DictComp, builder: Builder) -> Evaluate:
    found = builder.keep(lambda frame: {})

    def body() -> None:
        key, value = builder.operands([node.key, node.value])
        builder.emit(lambda frame: set_item(frame.meter, found(frame), key(frame), value(frame)))

    _for_each(node.generators, body, builder)
    return found


def listed(node: ast.expr, builder: Builder) -> ast.expr:
    """A generator that is used up on the spot is compiled as a list comprehension."""
    if not is_generator(node, builder):
        return node
    generator = as_generator(node, builder)
    return ast.copy_location(ast.ListComp(generator.elt, generator.generators), node)


@lower.register(ast.GeneratorExp)
def stored_generator(node: ast.GeneratorExp | ast.Call, builder: Builder) -> Evaluate:
    """A generator expression, `map` or `filter` that is kept as a value."""
    generator = as_generator(node, builder)
    first, *others = generator.generators
    source = builder.temporary()
    outermost = Ready(builder.keep(builder.expression(first.iter), source))
    loops = [ast.comprehension(first.target, outermost, first.ifs, first.is_async), *others]
    items = builder.expression(ast.ListComp(generator.elt, loops))
    parts = [part for each in (generator.elt, *loops) for part in ast.walk(each)]
    called = {part.func for part in parts if isinstance(part, ast.Call)}
    names = {part.id for part in parts if isinstance(part, ast.Name) and part not in called}
    own = variables_of([part for part in parts if isinstance(part, ast.comprehension)])
    own |= {part.arg for part in parts if isinstance(part, ast.arg)}
    read = sorted(filter(builder.is_variable, names - own))
    keys = [(name, builder.locals.get(name)) for name in read]
    # The owner in `map(table.get, …)` is already evaluated.
    values = [part.evaluate for part in parts if isinstance(part, Ready)]
    kind = ast.unparse(node.func) if isinstance(node, ast.Call) else "(… for …)"

    def make(frame: Frame) -> Lazy:
        variables = [(frame.variables, key) if key else (frame.shared.globals, name) for name, key in keys]
        variables += [({source: value(frame)}, source) for value in values]
        generated = Generated(items(frame), variables, len(outermost.evaluate(frame)))
        frame.meter.charge(len(generated.outline))
        return Lazy(kind, generated)

    return make


def fill(
    target: Evaluate, add: Callable[[Meter, Any, Any], None], items: ast.expr, builder: Builder
) -> Evaluate:
    """Add each item before the generator makes the next, since it may read what it fills."""
    filled = builder.keep(target)
    for_each(
        open_stream(items, builder),
        lambda item: builder.emit(lambda frame: add(frame.meter, filled(frame), item(frame))),
        builder,
    )
    return filled


def _search(items: ast.expr, test: Callable[[Frame, Any], Any], answer: bool, builder: Builder) -> Evaluate:
    """Gives `answer` at the first item that passes the test, and its opposite if none does."""
    result, found = builder.temporary(), Label()
    builder.keep(constant(answer), result)
    for_each(
        open_stream(items, builder),
        lambda item: builder.emit(lambda frame: found if test(frame, item(frame)) else None),
        builder,
    )
    builder.keep(constant(not answer), result)
    builder.place(found)
    return reader(result)


def any_or_all(name: str, items: ast.expr, builder: Builder) -> Evaluate:
    wanted = name == "any"
    return _search(items, lambda _frame, item: bool(item) is wanted, wanted, builder)


def holds_for_each(owner: ast.expr, method: str, items: ast.expr, builder: Builder) -> Evaluate:
    """A set's `isdisjoint` or `issuperset`, which stops at the first item that decides it."""
    members = builder.keep(builder.expression(owner))

    def fails(frame: Frame, item: Any) -> bool:
        return not method_of(members(frame), method)(frame.meter, members(frame), [item])

    return _search(items, fails, False, builder)


@lower.register
def _compare(node: ast.Compare, builder: Builder) -> Evaluate:
    match node:
        case ast.Compare(left, [ast.In() | ast.NotIn() as sign], [items]) if is_generator(items, builder):
            wanted, contains = builder.keep(builder.expression(left)), COMPARISONS[ast.In]
            answer = isinstance(sign, ast.In)
            return _search(
                items, lambda frame, item: contains(frame.meter, wanted(frame), [item]), answer, builder
            )
    return comparison(node, builder)


def first_of(call: ast.Call, builder: Builder) -> Evaluate:
    """`next` of a generator or of `iter(…)`."""
    given = _NEXT.bind(*plain_arguments(call))
    match given["items"]:
        case ast.Call(ast.Name("iter"), [items], []):
            pass
        case items if not is_generator(items, builder):
            raise ProgramError(_("next works only as next(… for … in …) or next(iter(…))."))
    stream = open_stream(items, builder)
    result, nothing, end = builder.temporary(), Label(), Label()

    def fail(frame: Frame) -> None:
        raise ProgramError(_("next found nothing. To allow that, give it a second argument."))

    if "default" in given:
        builder.keep(builder.expression(given["default"]), result)
    builder.keep(next_item(stream, nothing, builder), result)
    builder.jump(end)
    builder.place(nothing)
    if "default" not in given:
        builder.emit(fail)
    builder.place(end)
    return reader(result)


def with_key(name: str, call: ast.Call, builder: Builder) -> Evaluate:
    """`sorted`, `min` or `max` with `key=`."""
    args, named = plain_arguments(call)
    in_turns = is_generator(args[0], builder) or _may_change_values(named["key"], builder)
    if name != "sorted" and len(args) == 1 and in_turns:
        items, source = _recorded(args[0], builder)
    else:
        written = args if len(args) > 1 else [ast.Starred(listed(args[0], builder))]
        items = builder.keep(items_of(written, builder))
        source = Ready(items)
    function = prepared(named.pop("key"), builder)
    options = {option: builder.keep(builder.expression(value)) for option, value in named.items()}
    keys, finish = builder.expression(listed(mapped(function, source), builder)), BY_KEYS[name]
    return lambda frame: finish(
        frame.meter, items(frame), keys(frame), **{option: value(frame) for option, value in options.items()}
    )


def _may_change_values(function: ast.expr, builder: Builder) -> bool:
    for part in ast.walk(function):
        match part:
            case ast.Call(ast.Attribute()):
                return True
            case ast.Name(name) if name in builder.unit.procedures:
                return True
    return False


def _recorded(generator: ast.expr, builder: Builder) -> tuple[Evaluate, ast.expr]:
    """A list, and a generator that also adds each item to it. `min` and `max` take a key after each item."""
    items = builder.keep(lambda frame: [])
    record = mapped(ast.Attribute(Ready(items), "append"), generator)
    loop = record.generators[0]
    loop.ifs, record.elt = [ast.UnaryOp(ast.Not(), record.elt)], loop.target
    return items, record


def sort_with_key(owner: ast.expr, call: ast.Call, builder: Builder) -> Evaluate:
    _SORT.bind(*plain_arguments(call))
    value = builder.expression(owner)
    items = builder.keep(lambda frame: as_list(frame.meter, value(frame)))
    ordered = with_key("sorted", ast.Call(call.func, [Ready(items)], call.keywords), builder)

    def sort(frame: Frame) -> None:
        method_of(items(frame), "sort")  # Refuses anything but a list.
        items(frame)[:] = ordered(frame)

    return sort
