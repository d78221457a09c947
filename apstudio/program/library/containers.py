"""Operations that build, combine, index and unpack lists, dicts and sets, under resource limits."""

from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError, did_you_mean
from apstudio.i18n import _
from apstudio.program.library.conversions import short_repr, type_name
from apstudio.program.library.iterators import IteratorValue, as_list, batches
from apstudio.program.library.limits import MAX_VALUE_CELLS, SCALAR_TYPES, Meter, check_item_count, length_of
from apstudio.program.library.sets import SET_TYPES, FrozenSet, Set

SetOperation: TypeAlias = Callable[[Meter, Set, Set], Set]

_MAX_SUGGESTED_KEYS = 5_000


def new_set(meter: Meter, items: Any = (), /) -> Set:
    return Set(dict.fromkeys(meter.charge_keys(meter.listed(items))))


def _set_like(model: Set, members: list[Any]) -> Set:
    check_item_count(len(members))
    return (FrozenSet if type(model) is FrozenSet else Set)(dict.fromkeys(members))


def _members_not_in(meter: Meter, a: Set, b: Set) -> list[Any]:
    return [member for member in meter.charge_keys(a) if member not in b.members]


def union(meter: Meter, a: Set, b: Set) -> Set:
    return _set_like(a, [*meter.charge_keys(a), *_members_not_in(meter, b, a)])


def intersection(meter: Meter, a: Set, b: Set) -> Set:
    fewer, more = (a, b) if len(a) <= len(b) else (b, a)
    return _set_like(a, [member for member in meter.charge_keys(fewer) if member in more.members])


def difference(meter: Meter, a: Set, b: Set) -> Set:
    return _set_like(a, _members_not_in(meter, a, b))


def symmetric_difference(meter: Meter, a: Set, b: Set) -> Set:
    return _set_like(a, _members_not_in(meter, a, b) + _members_not_in(meter, b, a))


def update_set(meter: Meter, target: Set, *others: Any) -> None:
    for other in others:
        for more in batches(meter, other, target):
            for member in meter.charge_keys(more):
                target.members[member] = None
            check_item_count(len(target))


def remove_from_set(meter: Meter, target: Set, *others: Any) -> None:
    for other in others:
        for member in meter.charge_keys(meter.listed(other)):
            target.members.pop(member, None)


def new_dict(meter: Meter, pairs: list[Any]) -> dict[Any, Any]:
    meter.charge_items(len(pairs))
    keys = meter.charge_keys([key for key, _value in pairs])
    return dict(zip(keys, [value for _key, value in pairs], strict=True))


def update_dict(meter: Meter, target: dict[Any, Any], other: Any = (), /, **named: Any) -> None:
    for pairs in batches(meter, other.items() if type(other) is dict else other, target):
        more = new_dict(meter, [unpack(meter, pair, 2) for pair in pairs])
        target.update(zip(meter.charge_keys(more), more.values(), strict=True))
        check_item_count(len(target))
    if named:
        update_dict(meter, target, named)


def extend_list(meter: Meter, target: list[Any], items: Any, /) -> None:
    for more in batches(meter, items, target):
        check_item_count(len(target) + len(more))
        target += more


def add_item(meter: Meter, target: Any, item: Any) -> None:
    """Add one item to a list, dict or set, as `extend` or `update` would."""
    if type(target) is list:
        target.append(item)
        check_item_count(len(target))
    elif type(target) is dict:
        set_item(meter, target, *unpack(meter, item, 2))
    else:
        set_item(meter, target.members, item, None)


def discard(meter: Meter, target: Set, member: Any, /) -> None:
    target.members.pop(meter.charge_key(member), None)


def in_place(operation: SetOperation) -> Callable[[Meter, Set, Any], None]:
    """Return a version of a set operation that stores the result in its first operand."""

    def change(meter: Meter, target: Set, other: Any, /) -> None:
        target.members = operation(meter, target, new_set(meter, other)).members

    return change


def charge_search(meter: Meter, items: Any, wanted: Any) -> None:
    """Count against the resource limits the cost of comparing `wanted` with each item of a list or tuple."""
    worst = len(items) * meter.charge_traversal(wanted)
    if worst > MAX_VALUE_CELLS:
        meter.charge_traversal(items)
    else:
        meter.charge(len(items) + (worst >> 4))


def missing_key_error(items: Any, key: Any) -> ProgramError:
    if type(items) is dict or type(items) in SET_TYPES:
        texts = isinstance(key, str) and len(items) <= _MAX_SUGGESTED_KEYS
        near = did_you_mean(key, (each[:200] for each in items if isinstance(each, str))) if texts else ""
        message = _("There is no {key} in this {kind}.")
        return ProgramError(message.format(key=short_repr(key), kind=type_name(items)) + near)
    message = _("There is no item {index} in this {kind}: its length is {length}, and items count from 0.")
    return ProgramError(message.format(index=short_repr(key), kind=type_name(items), length=length_of(items)))


def get_item(meter: Meter, items: Any, key: Any) -> Any:
    try:
        return items[key if type(key) in SCALAR_TYPES else meter.charge_key(key)]
    except LookupError:
        raise missing_key_error(items, key) from None
    except TypeError:
        if type(items) is not IteratorValue:
            raise
        return get_item(meter, items.as_list(meter), key)


def set_item(meter: Meter, items: Any, key: Any, value: Any) -> None:
    if type(items) is IteratorValue:
        items = items.as_list(meter)
    try:
        items[meter.charge_key(key)] = value
    except LookupError:
        raise missing_key_error(items, key) from None
    check_item_count(len(items))


def delete_item(meter: Meter, items: Any, key: Any) -> None:
    items = as_list(meter, items)
    try:
        del items[meter.charge_key(key)]
    except LookupError:
        raise missing_key_error(items, key) from None
    if type(items) is list:
        charge_shift(meter, items, key)


def charge_shift(meter: Meter, items: list[Any], index: Any) -> None:
    """Count against the limits the work of shifting a list's items to insert or delete at `index`."""
    if isinstance(index, int):
        meter.charge(max(0, len(items) - index if index >= 0 else min(-index, len(items))) >> 6)


def _slice(items: Any, bounds: Any) -> slice:
    # From Python 3.12 a dict would take the slice as a key.
    if type(items) is dict:
        raise ProgramError(_("A dict cannot be sliced. Make a list of it first."))
    return slice(*bounds)


def get_slice(meter: Meter, items: Any, bounds: Any) -> Any:
    return meter.charge_result(as_list(meter, items)[_slice(items, bounds)])


def set_slice(meter: Meter, items: Any, bounds: Any, value: Any) -> None:
    items = as_list(meter, items)
    items[_slice(items, bounds)] = meter.listed(value)
    meter.charge_result(items)


def delete_slice(meter: Meter, items: Any, bounds: Any) -> None:
    items = as_list(meter, items)
    del items[_slice(items, bounds)]
    meter.charge_result(items)


def unpack(meter: Meter, value: Any, count: int, star: int | None = None) -> Any:
    """Unpack `value` into `count` values. The one at index `star` is a list of the remaining items."""
    items = value if type(value) is tuple and star is None else meter.listed(value)
    if star is None and len(items) == count:
        return items
    if star is not None and len(items) >= count - 1:
        end = len(items) - (count - 1 - star)
        return [*items[:star], items[star:end], *items[end:]]
    message = _("Cannot unpack {value}: its length is {length}, but there are {count} names to fill.")
    raise ProgramError(message.format(value=short_repr(value), length=len(items), count=count))
