"""Python's operators for the control language, with each result's size counted against the limits."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library import containers
from apstudio.program.library.conversions import percent_format
from apstudio.program.library.iterators import IteratorValue, as_list
from apstudio.program.library.limits import (
    SCALAR_TYPES,
    STRING_TYPES,
    Meter,
    check_bit_length,
    check_item_count,
    check_text_length,
)
from apstudio.program.library.sets import SET_TYPES, FrozenSet, KeysView, Set

Operator: TypeAlias = Callable[[Meter, Any, Any], Any]

_SEQUENCES = STRING_TYPES | {list, tuple}
_SIZED = _SEQUENCES | SET_TYPES | {dict, IteratorValue}
_SMALL_INT = 2**62


def add(meter: Meter, a: Any, b: Any) -> Any:
    try:
        result = a + b
    except TypeError:
        result = as_list(meter, a) + as_list(meter, b)
    return (
        result if type(result) is int and -_SMALL_INT < result < _SMALL_INT else meter.charge_result(result)
    )


def multiply(meter: Meter, a: Any, b: Any) -> Any:
    if type(a) in _SIZED or type(b) in _SIZED:
        a, b = as_list(meter, a), as_list(meter, b)
        items, times = (a, b) if type(a) in _SIZED else (b, a)
        if isinstance(times, int):
            (check_text_length if type(items) in STRING_TYPES else check_item_count)(len(items) * times)
    return meter.charge_result(a * b)


def power(meter: Meter, base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1:
        check_bit_length(min(exponent, _SMALL_INT) * math.log2(abs(base)) if exponent > 0 else 0)
    result = base**exponent
    if isinstance(result, complex):
        raise ProgramError(_("A negative number cannot be raised to a fractional power."))
    return meter.charge_result(result)


def _shift_left(meter: Meter, a: Any, b: Any) -> Any:
    if a and isinstance(b, int):
        check_bit_length(b)
    return meter.charge_result(a << b)


def _remainder(meter: Meter, a: Any, b: Any) -> Any:
    return percent_format(meter, a, b) if type(a) in STRING_TYPES else meter.charge_result(a % b)


def _bit_or(meter: Meter, a: Any, b: Any) -> Any:
    if type(a) is dict and type(b) is dict:
        return containers.new_dict(meter, [*a.items(), *b.items()])
    return _union_or_bits(meter, a, b)


def _numeric_operator(apply: Callable[[Any, Any], Any], on_sets: Operator | None = None) -> Operator:
    def operate(meter: Meter, a: Any, b: Any) -> Any:
        if on_sets and type(a) in SET_TYPES and (type(b) in SET_TYPES or type(a) is KeysView):
            # If either operand is a dict's keys view, the result is never a frozenset.
            first = KeysView(a.members) if type(b) is KeysView else a
            return on_sets(meter, first, b if type(b) in SET_TYPES else containers.new_set(meter, b))
        result = apply(a, b)
        return (
            result
            if type(result) is int and -_SMALL_INT < result < _SMALL_INT
            else meter.charge_result(result)
        )

    return operate


_union_or_bits = _numeric_operator(operator.or_, containers.union)

BINARY: dict[type[ast.operator], Operator] = {
    ast.Add: add,
    ast.Sub: _numeric_operator(operator.sub, containers.difference),
    ast.Mult: multiply,
    ast.Div: _numeric_operator(operator.truediv),
    ast.FloorDiv: _numeric_operator(operator.floordiv),
    ast.Mod: _remainder,
    ast.Pow: power,
    ast.LShift: _shift_left,
    ast.RShift: _numeric_operator(operator.rshift),
    ast.BitOr: _bit_or,
    ast.BitAnd: _numeric_operator(operator.and_, containers.intersection),
    ast.BitXor: _numeric_operator(operator.xor, containers.symmetric_difference),
}

UNARY: dict[type[ast.unaryop], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


_IN_PLACE: dict[type[ast.operator], dict[type, Callable[..., None]]] = {
    ast.Add: {list: containers.extend_list},
    ast.Mult: {
        list: lambda meter, items, times: items.__setitem__(slice(None), multiply(meter, items, times))
    },
    ast.Sub: {Set: containers.remove_from_set},
    ast.BitOr: {Set: containers.update_set, dict: containers.update_dict},
    ast.BitAnd: {Set: containers.in_place(containers.intersection)},
    ast.BitXor: {Set: containers.in_place(containers.symmetric_difference)},
}


def augmented_operator(sign: type[ast.operator]) -> Operator:
    """Return the operator for `a += b` and the like, which changes a list, dict or set in place."""
    plain, changes = BINARY[sign], _IN_PLACE.get(sign, {})

    def operate(meter: Meter, a: Any, b: Any) -> Any:
        if type(a) not in changes or (type(a) is Set and type(b) not in (Set, FrozenSet)):
            if type(a) is IteratorValue and list in changes:
                return operate(meter, a.as_list(meter), b)
            return plain(meter, a, b)
        changes[type(a)](meter, a, b)
        return a

    return operate


def _comparison(apply: Callable[[Any, Any], Any]) -> Operator:
    def compare(meter: Meter, a: Any, b: Any) -> Any:
        if type(a) in _SIZED and type(b) in _SIZED:
            # The operands are compared item by item, so the shorter one bounds the cost.
            shorter = a if len(a) <= len(b) else b
            if type(shorter) is str:
                meter.charge(len(shorter) >> 4)
            else:
                meter.charge_traversal(shorter)
        return apply(a, b)

    return compare


def _contains(meter: Meter, item: Any, items: Any) -> bool:
    kind = type(items)
    if kind is list or kind is tuple:
        containers.charge_search(meter, items, item)
    elif kind is IteratorValue:
        if items.kind != "items":
            return _contains(meter, item, meter.listed(items))
        return meter.charge_key(item) in items.contents()
    elif kind in STRING_TYPES:
        meter.charge(len(items) >> 4)
    elif kind is range and not isinstance(item, int):
        # For a value that is not an integer, Python would compare it with every number of the range.
        return type(item) is float and item.is_integer() and int(item) in items
    else:
        meter.charge_key(item)
    return item in items


_equal = _comparison(operator.eq)


def _is_identical(meter: Meter, a: Any, b: Any) -> bool:
    """Implement `is`. Immutable values compare by equality, since stepping back loses their identity."""
    if type(a) in SCALAR_TYPES or type(a) in (tuple, range, FrozenSet):
        return type(a) is type(b) and (
            _equal(meter, a, b) or (type(a) is float and math.isnan(a) and math.isnan(b))
        )
    return a is b


COMPARISONS: dict[type[ast.cmpop], Operator] = {
    ast.Eq: _equal,
    ast.NotEq: _comparison(operator.ne),
    ast.Lt: _comparison(operator.lt),
    ast.LtE: _comparison(operator.le),
    ast.Gt: _comparison(operator.gt),
    ast.GtE: _comparison(operator.ge),
    ast.In: _contains,
    ast.NotIn: lambda meter, item, items: not _contains(meter, item, items),
    ast.Is: _is_identical,
    ast.IsNot: lambda meter, a, b: not _is_identical(meter, a, b),
}
