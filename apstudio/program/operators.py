"""Python's operators, each allowing for the size of its result before making it."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError, suggestion
from apstudio.i18n import _
from apstudio.program.limits import (
    HEAVIEST_VALUE,
    SCALARS,
    TEXTS,
    Meter,
    check_bits,
    check_items,
    check_text,
    length_of,
)
from apstudio.program.sets import SETS, FrozenSet, Keys, Set
from apstudio.program.text import percent
from apstudio.program.values import kind_of, shown

Operator: TypeAlias = Callable[[Meter, Any, Any], Any]

_SEQUENCES = TEXTS | {list, tuple}
_SIZED = _SEQUENCES | SETS | {dict}
_SMALL = 2**62
_MOST_SUGGESTED_KEYS = 5_000


def add(meter: Meter, a: Any, b: Any) -> Any:
    result = a + b
    return result if type(result) is int and -_SMALL < result < _SMALL else meter.made(result)


def multiply(meter: Meter, a: Any, b: Any) -> Any:
    if type(a) in _SEQUENCES or type(b) in _SEQUENCES:
        items, times = (a, b) if type(a) in _SEQUENCES else (b, a)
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


def new_set(meter: Meter, items: Any = (), /) -> Set:
    return Set(dict.fromkeys(meter.hashed(meter.listed(items))))


def _set_like(model: Set, members: list[Any]) -> Set:
    check_items(len(members))
    return (FrozenSet if type(model) is FrozenSet else Set)(dict.fromkeys(members))


def _outside(meter: Meter, a: Set, b: Set) -> list[Any]:
    return [member for member in meter.hashed(a) if member not in b.members]


def union(meter: Meter, a: Set, b: Set) -> Set:
    return _set_like(a, [*meter.hashed(a), *_outside(meter, b, a)])


def intersection(meter: Meter, a: Set, b: Set) -> Set:
    fewer, more = (a, b) if len(a) <= len(b) else (b, a)
    return _set_like(a, [member for member in meter.hashed(fewer) if member in more.members])


def difference(meter: Meter, a: Set, b: Set) -> Set:
    return _set_like(a, _outside(meter, a, b))


def symmetric_difference(meter: Meter, a: Set, b: Set) -> Set:
    return _set_like(a, _outside(meter, a, b) + _outside(meter, b, a))


def update_set(meter: Meter, target: Set, *others: Any) -> None:
    for other in others:
        for member in meter.hashed(meter.listed(other)):
            target.members[member] = None
        check_items(len(target))


def remove_from_set(meter: Meter, target: Set, *others: Any) -> None:
    for other in others:
        for member in meter.hashed(meter.listed(other)):
            target.members.pop(member, None)


def new_dict(meter: Meter, pairs: list[Any]) -> dict[Any, Any]:
    meter.items(len(pairs))
    keys = meter.hashed([key for key, _value in pairs])
    return dict(zip(keys, [value for _key, value in pairs], strict=True))


def update_dict(meter: Meter, target: dict[Any, Any], other: Any = (), /, **named: Any) -> None:
    pairs = meter.listed(other.items() if type(other) is dict else other)
    more = new_dict(meter, [unpack(meter, pair, 2) for pair in (*pairs, *named.items())])
    target.update(zip(meter.hashed(more), more.values(), strict=True))
    check_items(len(target))


def extend_list(meter: Meter, target: list[Any], items: Any, /) -> None:
    more = meter.listed(items)
    check_items(len(target) + len(more))
    target += more


def _bit_or(meter: Meter, a: Any, b: Any) -> Any:
    if type(a) is dict and type(b) is dict:
        return new_dict(meter, [*a.items(), *b.items()])
    return _union_or_bits(meter, a, b)


def _on_numbers(apply: Callable[[Any, Any], Any], on_sets: Operator | None = None) -> Operator:
    def operate(meter: Meter, a: Any, b: Any) -> Any:
        if on_sets and type(a) in SETS and (type(b) in SETS or type(a) is Keys):
            return on_sets(meter, a, b if type(b) in SETS else new_set(meter, b))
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
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


def become(operation: Operator) -> Callable[[Meter, Set, Any], None]:
    """A set operation that changes its first set."""

    def change(meter: Meter, target: Set, other: Any, /) -> None:
        target.members = operation(meter, target, new_set(meter, other)).members

    return change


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
        if type(a) not in changes or (type(a) is Set and type(b) not in SETS):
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


def allow_search(meter: Meter, items: Any, wanted: Any) -> None:
    """Allow for comparing a value with each item of a list or tuple."""
    worst = len(items) * meter.weigh(wanted)
    if worst > HEAVIEST_VALUE:
        meter.weigh(items)
    else:
        meter.charge(len(items) + (worst >> 4))


def _contains(meter: Meter, item: Any, items: Any) -> bool:
    kind = type(items)
    if kind is list or kind is tuple:
        allow_search(meter, items, item)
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
        return type(a) is type(b) and _equal(meter, a, b)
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


def missing(items: Any, key: Any) -> ProgramError:
    if type(items) is dict or type(items) in SETS:
        texts = isinstance(key, str) and len(items) <= _MOST_SUGGESTED_KEYS
        near = suggestion(key, (each[:200] for each in items if isinstance(each, str))) if texts else ""
        message = _("There is no {key} in this {kind}.")
        return ProgramError(message.format(key=shown(key), kind=kind_of(items)) + near)
    message = _("There is no item {index} in this {kind}: its length is {length}, and items count from 0.")
    return ProgramError(message.format(index=shown(key), kind=kind_of(items), length=length_of(items)))


def get_item(meter: Meter, items: Any, key: Any) -> Any:
    try:
        return items[key if type(key) in SCALARS else meter.key(key)]
    except LookupError:
        raise missing(items, key) from None


def set_item(meter: Meter, items: Any, key: Any, value: Any) -> None:
    try:
        items[meter.key(key)] = value
    except LookupError:
        raise missing(items, key) from None
    check_items(len(items))


def delete_item(meter: Meter, items: Any, key: Any) -> None:
    try:
        del items[meter.key(key)]
    except LookupError:
        raise missing(items, key) from None
    if type(items) is list:
        allow_move(meter, items, key)


def allow_move(meter: Meter, items: list[Any], index: Any) -> None:
    """Allow for closing or opening a gap in a list, which is far quicker than visiting the items."""
    if isinstance(index, int):
        meter.charge(max(0, len(items) - index if index >= 0 else min(-index, len(items))) >> 6)


def _slice(items: Any, bounds: Any) -> slice:
    # From Python 3.12 a dict would take the slice as a key.
    if type(items) is dict:
        raise ProgramError(_("A dict cannot be sliced. Make a list of it first."))
    return slice(*bounds)


def get_slice(meter: Meter, items: Any, bounds: Any) -> Any:
    return meter.made(items[_slice(items, bounds)])


def set_slice(meter: Meter, items: Any, bounds: Any, value: Any) -> None:
    items[_slice(items, bounds)] = meter.listed(value)
    meter.made(items)


def delete_slice(meter: Meter, items: Any, bounds: Any) -> None:
    del items[_slice(items, bounds)]
    meter.made(items)


def unpack(meter: Meter, value: Any, count: int, star: int | None = None) -> Any:
    """One value for each of `count` targets, of which the one at `star` takes a list of the rest."""
    items = value if type(value) is tuple and star is None else meter.listed(value)
    if star is None and len(items) == count:
        return items
    if star is not None and len(items) >= count - 1:
        end = len(items) - (count - 1 - star)
        return [*items[:star], items[star:end], *items[end:]]
    message = _("Cannot unpack {value}: its length is {length}, but there are {count} names to fill.")
    raise ProgramError(message.format(value=shown(value), length=len(items), count=count))
