"""Building, combining, indexing and unpacking lists, dicts and sets, each at its cost on the meter."""

from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError, suggestion
from apstudio.i18n import _
from apstudio.program.library.iterators import Lazy, as_list, batches
from apstudio.program.library.limits import HEAVIEST_VALUE, SCALARS, Meter, check_items, length_of
from apstudio.program.library.sets import SETS, FrozenSet, Set
from apstudio.program.library.values import kind_of, shown

SetOperation: TypeAlias = Callable[[Meter, Set, Set], Set]

_MAX_SUGGESTED_KEYS = 5_000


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
        for more in batches(meter, other, target):
            for member in meter.hashed(more):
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
    for pairs in batches(meter, other.items() if type(other) is dict else other, target):
        more = new_dict(meter, [unpack(meter, pair, 2) for pair in pairs])
        target.update(zip(meter.hashed(more), more.values(), strict=True))
        check_items(len(target))
    if named:
        update_dict(meter, target, named)


def extend_list(meter: Meter, target: list[Any], items: Any, /) -> None:
    for more in batches(meter, items, target):
        check_items(len(target) + len(more))
        target += more


def add_item(meter: Meter, target: Any, item: Any) -> None:
    """One turn of `extend` or `update`."""
    if type(target) is list:
        target.append(item)
        check_items(len(target))
    elif type(target) is dict:
        set_item(meter, target, *unpack(meter, item, 2))
    else:
        set_item(meter, target.members, item, None)


def discard(meter: Meter, target: Set, member: Any, /) -> None:
    target.members.pop(meter.key(member), None)


def become(operation: SetOperation) -> Callable[[Meter, Set, Any], None]:
    """A set operation that changes its first set."""

    def change(meter: Meter, target: Set, other: Any, /) -> None:
        target.members = operation(meter, target, new_set(meter, other)).members

    return change


def allow_search(meter: Meter, items: Any, wanted: Any) -> None:
    """Allow for comparing a value with each item of a list or tuple."""
    worst = len(items) * meter.weigh(wanted)
    if worst > HEAVIEST_VALUE:
        meter.weigh(items)
    else:
        meter.charge(len(items) + (worst >> 4))


def missing(items: Any, key: Any) -> ProgramError:
    if type(items) is dict or type(items) in SETS:
        texts = isinstance(key, str) and len(items) <= _MAX_SUGGESTED_KEYS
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
    except TypeError:
        if type(items) is not Lazy:
            raise
        return get_item(meter, items.as_list(meter), key)


def set_item(meter: Meter, items: Any, key: Any, value: Any) -> None:
    if type(items) is Lazy:
        items = items.as_list(meter)
    try:
        items[meter.key(key)] = value
    except LookupError:
        raise missing(items, key) from None
    check_items(len(items))


def delete_item(meter: Meter, items: Any, key: Any) -> None:
    items = as_list(meter, items)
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
    return meter.made(as_list(meter, items)[_slice(items, bounds)])


def set_slice(meter: Meter, items: Any, bounds: Any, value: Any) -> None:
    items = as_list(meter, items)
    items[_slice(items, bounds)] = meter.listed(value)
    meter.made(items)


def delete_slice(meter: Meter, items: Any, bounds: Any) -> None:
    items = as_list(meter, items)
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
