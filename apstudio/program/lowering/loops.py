"""Looping: the head of a `for`, comprehensions, and the functions that take a function or stop early."""

import ast
from collections.abc import Callable
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.scopes import assigned_by
from apstudio.program.library.containers import new_set, set_item
from apstudio.program.library.functions import BY_KEYS, TYPES
from apstudio.program.library.limits import TEXTS, check_items
from apstudio.program.library.methods import method_of
from apstudio.program.lowering.arguments import plain_arguments
from apstudio.program.lowering.builder import Builder, Ready, constant, lower, reader, unsupported
from apstudio.program.lowering.expressions import items_of, jump_unless
from apstudio.program.lowering.names import assign
from apstudio.program.running.code import Evaluate, Frame, Label
from apstudio.program.running.parameters import of_function

_INDEXED = TEXTS | {list, tuple, range}
_NEXT = of_function("next", lambda items, default=None, /: None)
_SORT = of_function("sort", lambda *, key=None, reverse=False: None)
_MAPPING = {name: of_function(name, lambda function, items, /: None) for name in ("map", "filter")}


def begin_loop(items: Evaluate, builder: Builder) -> str:
    """The loop's cursor is a sequence and an index: Python's iterators cannot all be copied exactly."""
    cursor = builder.temporary()

    def begin(frame: Frame) -> list[Any]:
        sequence = items(frame)
        return [sequence if type(sequence) in _INDEXED else frame.meter.listed(sequence), 0]

    builder.keep(begin, cursor)
    return cursor


def next_turn(cursor: str, target: ast.expr, end: Label, builder: Builder) -> None:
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


def _for_each(loops: list[ast.comprehension], body: Callable[[], None], builder: Builder) -> None:
    if any(loop.is_async for loop in loops):
        raise unsupported(loops[0])
    outermost = builder.expression(loops[0].iter)
    with builder.scope({name for loop in loops for name in assigned_by(loop.target)}):
        again = end = Label()
        for loop in loops:
            cursor = begin_loop(outermost if loop is loops[0] else builder.expression(loop.iter), builder)
            exhausted, again = again, Label()
            builder.place(again)
            next_turn(cursor, loop.target, exhausted, builder)
            for test in loop.ifs:
                jump_unless(test, again, builder)
        body()
        builder.jump(again)
        builder.place(end)


@lower.register(ast.ListComp)
@lower.register(ast.SetComp)
@lower.register(ast.GeneratorExp)
def _list_comprehension(node: ast.ListComp | ast.SetComp | ast.GeneratorExp, builder: Builder) -> Evaluate:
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


def any_or_all(name: str, node: ast.GeneratorExp, builder: Builder) -> Evaluate:
    result, end = builder.temporary(), Label()
    leave = builder.jump_if if name == "any" else builder.jump_unless
    builder.keep(constant(name == "any"), result)
    _for_each(node.generators, lambda: leave(builder.expression(node.elt), end), builder)
    builder.keep(constant(name != "any"), result)
    builder.place(end)
    return reader(result)


def first_of(call: ast.Call, builder: Builder) -> Evaluate:
    """`next` of a generator expression or of `iter(…)`."""
    given = _NEXT.bind(*plain_arguments(call))
    match given["items"]:
        case ast.GeneratorExp() as search:
            pass
        case ast.Call(ast.Name("iter"), [items], []):
            search = _mapped(None, items)
        case _:
            raise ProgramError(_("next works only as next(… for … in …) or next(iter(…))."))
    result, end = builder.temporary(), Label()

    def body() -> None:
        builder.keep(builder.expression(search.elt), result)
        builder.jump(end)

    def fail(frame: Frame) -> None:
        raise ProgramError(_("next found nothing. To allow that, give it a second argument."))

    if "default" in given:
        builder.keep(builder.expression(given["default"]), result)
    _for_each(search.generators, body, builder)
    if "default" not in given:
        builder.emit(fail)
    builder.place(end)
    return reader(result)


def map_or_filter(name: str, call: ast.Call, builder: Builder) -> Evaluate:
    given = _MAPPING[name].bind(*plain_arguments(call))
    mapped = _mapped(_prepared(given["function"], builder), given["items"])
    if name == "filter":
        loop = mapped.generators[0]
        loop.ifs, mapped.elt = [mapped.elt], loop.target
    return builder.expression(mapped)


def with_key(name: str, call: ast.Call, builder: Builder) -> Evaluate:
    """`sorted`, `min` or `max` with `key=`."""
    args, named = plain_arguments(call)
    listed = items_of(args if len(args) > 1 else [ast.Starred(args[0])], builder)
    items = builder.keep(listed)
    function = _prepared(named.pop("key"), builder)
    options = {option: builder.keep(builder.expression(value)) for option, value in named.items()}
    keys, finish = builder.expression(_mapped(function, Ready(items))), BY_KEYS[name]
    return lambda frame: finish(
        frame.meter, items(frame), keys(frame), **{option: value(frame) for option, value in options.items()}
    )


def sort_with_key(owner: ast.expr, call: ast.Call, builder: Builder) -> Evaluate:
    _SORT.bind(*plain_arguments(call))
    items = builder.keep(builder.expression(owner))
    ordered = with_key("sorted", ast.Call(call.func, [Ready(items)], call.keywords), builder)

    def sort(frame: Frame) -> None:
        method_of(items(frame), "sort")  # Refuses anything but a list.
        items(frame)[:] = ordered(frame)

    return sort


# Its name cannot be typed, so it hides no variable, and `Frame.named_variables` leaves it out.
_ITEM = ast.Name("#item", ast.Store())


def _prepared(function: ast.expr, builder: Builder) -> ast.expr | None:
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


def _mapped(function: ast.expr | None, items: ast.expr) -> ast.GeneratorExp:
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
