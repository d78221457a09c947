"""Python's operators, each allowing for the size of its result before making it."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library.containers import (
    allow_search,
    become,
    difference,
    extend_list,
    intersection,
    new_dict,
    new_set,
    remove_from_set,
    symmetric_difference,
    union,
    update_dict,
    update_set,
)
from apstudio.program.library.iterators import Lazy, as_list
from apstudio.program.library.limits import (
    SCALARS,
    TEXTS,
    Meter,
    check_bits,
    check_items,
    check_text,
)
from apstudio.program.library.sets import SETS, FrozenSet, Keys, Set
from apstudio.program.library.text import percent

Operator: TypeAlias = Callable[[Meter, Any, Any], Any]

_SEQUENCES = TEXTS | {list, tuple}
_SIZED = _SEQUENCES | SETS | {dict, Lazy}
_SMALL = 2**62


def add(meter: Meter, a: Any, b: Any) -> Any:
    try:
        result = a + b
    except TypeError:
        result = as_list(meter, a) + as_list(meter, b)
    return result if type(result) is int and -_SMALL < result < _SMALL else meter.made(result)


def multiply(meter: Meter, a: Any, b: Any) -> Any:
    if type(a) in _SIZED or type(b) in _SIZED:
        a, b = as_list(meter, a), as_list(meter, b)
        items, times = (a, b) if type(a) in _SIZED else (b, a)
        if isinstance(times, int):
            (check_text if type(items) in TEXTS else check_items)(len(items) * times)
    return meter.made(a * b)


def power(meter: Meter, base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1:
        check_bits(min(exponent, _SMALL) * math.log2(abs(base)) if exponent > 0 else 0)
    result = base**exponent
    if isinstance(result, complex):
        raise ProgramError(_("A negative number cannot be raised to a fractional power."))
    return meter.made(result)


def _shift_left(meter: Meter, a: Any, b: Any) -> Any:
    if a and isinstance(b, int):
        check_bits(b)
    return meter.made(a << b)


def _remainder(meter: Meter, a: Any, b: Any) -> Any:
    return percent(meter, a, b) if type(a) in TEXTS else meter.made(a % b)


def _bit_or(meter: Meter, a: Any, b: Any) -> Any:
    if type(a) is dict and type(b) is dict:
        return new_dict(meter, [*a.items(), *b.items()])
    return _union_or_bits(meter, a, b)


def _on_numbers(apply: Callable[[Any, Any], Any], on_sets: Operator | None = None) -> Operator:
    def operate(meter: Meter, a: Any, b: Any) -> Any:
        if on_sets and type(a) in SETS and (type(b) in SETS or type(a) is Keys):
            # With a view of a dict on either side, the result is never frozen.
            first = Keys(a.members) if type(b) is Keys else a
            return on_sets(meter, first, b if type(b) in SETS else new_set(meter, b))
        result = apply(a, b)
        return result if type(result) is int and -_SMALL < result < _SMALL else meter.made(result)

    return operate


_union_or_bits = _on_numbers(operator.or_, union)

BINARY: dict[type[ast.operator], Operator] = {
    ast.Add: add,
    ast.Sub: _on_numbers(operator.sub, difference),
    ast.Mult: multiply,
    ast.Div: _on_numbers(operator.truediv),
    ast.FloorDiv: _on_numbers(operator.floordiv),
    ast.Mod: _remainder,
    ast.Pow: power,
    ast.LShift: _shift_left,
    ast.RShift: _on_numbers(operator.rshift),
    ast.BitOr: _bit_or,
    ast.BitAnd: _on_numbers(operator.and_, intersection),
    ast.BitXor: _on_numbers(operator.xor, symmetric_difference),
}

UNARY: dict[type[ast.unaryop], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


_IN_PLACE: dict[type[ast.operator], dict[type, Callable[..., None]]] = {
    ast.Add: {list: extend_list},
    ast.Mult: {
        list: lambda meter, items, times: items.__setitem__(slice(None), multiply(meter, items, times))
    },
    ast.Sub: {Set: remove_from_set},
    ast.BitOr: {Set: update_set, dict: update_dict},
    ast.BitAnd: {Set: become(intersection)},
    ast.BitXor: {Set: become(symmetric_difference)},
}


def augmented(sign: type[ast.operator]) -> Operator:
    """`a += b` and its like, which change a list, dict or set in place."""
    plain, changes = BINARY[sign], _IN_PLACE.get(sign, {})

    def operate(meter: Meter, a: Any, b: Any) -> Any:
        if type(a) not in changes or (type(a) is Set and type(b) not in (Set, FrozenSet)):
            if type(a) is Lazy and list in changes:
                return operate(meter, a.as_list(meter), b)
            return plain(meter, a, b)
        changes[type(a)](meter, a, b)
        return a

    return operate


def _comparison(apply: Callable[[Any, Any], Any]) -> Operator:
    def compare(meter: Meter, a: Any, b: Any) -> Any:
        if type(a) in _SIZED and type(b) in _SIZED:
            # The two are walked side by side, so either one bounds the cost.
            shorter = a if len(a) <= len(b) else b
            if type(shorter) is str:
                meter.charge(len(shorter) >> 4)
            else:
                meter.weigh(shorter)
        return apply(a, b)

    return compare


def _contains(meter: Meter, item: Any, items: Any) -> bool:
    kind = type(items)
    if kind is list or kind is tuple:
        allow_search(meter, items, item)
    elif kind is Lazy:
        if items.kind != "items":
            return _contains(meter, item, meter.listed(items))
        return meter.key(item) in items.contents()
    elif kind in TEXTS:
        meter.charge(len(items) >> 4)
    elif kind is range and not isinstance(item, int):
        # Python would try every number of the range.
        return type(item) is float and item.is_integer() and int(item) in items
    else:
        meter.key(item)
    return item in items


_equal = _comparison(operator.eq)


def _same(meter: Meter, a: Any, b: Any) -> bool:
    """Values that cannot change are the same if equal: which are one object would not survive a step back."""
    if type(a) in SCALARS or type(a) in (tuple, range, FrozenSet):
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
    ast.Is: _same,
    ast.IsNot: lambda meter, a, b: not _same(meter, a, b),
}
