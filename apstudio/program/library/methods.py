"""The methods that a program may call. No other attribute of a Python object is accessible to it."""

from collections.abc import Callable
from typing import Any, TypeAlias

from apstudio.errors import ProgramError, did_you_mean
from apstudio.i18n import _
from apstudio.model.builtins import NodeName
from apstudio.program.library import containers
from apstudio.program.library.containers import SetOperation
from apstudio.program.library.conversions import SafeFormatter, join_strings, short_repr, type_name
from apstudio.program.library.iterators import IteratorValue
from apstudio.program.library.limits import Meter, check_item_count, check_text_length
from apstudio.program.library.python_builtins import sort_by_keys
from apstudio.program.library.sets import FrozenSet, KeysView, Set

Method: TypeAlias = Callable[..., Any]
"""A method takes the `Meter` that limits a program's work, then `self`, then the call's arguments."""


def _string_method(name: str, check: Callable[..., None] | None = None) -> Method:
    method = getattr(str, name)

    def call(meter: Meter, text: str, /, *args: Any, **kwargs: Any) -> Any:
        meter.charge_traversal((text, args))
        if check:
            check(meter, text, *args, *kwargs.values())
        result = meter.charge_result(method(text, *args, **kwargs))
        if type(result) is list:
            meter.charge(len(text) >> 4)
        return result

    return call


def _check_padding(_meter: Meter, _text: str, width: Any = 0, *_rest: Any) -> None:
    check_text_length(width if isinstance(width, int) else 0)


def _check_replacing(
    _meter: Meter, text: str, old: Any = "", new: Any = "", count: Any = -1, *_rest: Any
) -> None:
    if isinstance(old, str) and isinstance(new, str) and isinstance(count, int):
        found = text.count(old)
        check_text_length(len(text) + (found if count < 0 else min(found, count)) * (len(new) - len(old)))


def _check_slow_search(meter: Meter, text: str, *args: Any) -> None:
    """Charge `meter` for the worst case of searching `text`: comparing all of `args` at each position."""
    meter.charge(len(text) * sum(len(each) for each in args if isinstance(each, str)) >> 6)


def _append(meter: Meter, items: list[Any], item: Any, /) -> None:
    check_item_count(len(items) + 1)
    items.append(item)


def _insert(meter: Meter, items: list[Any], index: Any, item: Any, /) -> None:
    check_item_count(len(items) + 1)
    containers.charge_shift(meter, items, index)
    items.insert(index, item)


def _pop_item(meter: Meter, items: list[Any], index: Any = -1, /) -> Any:
    if not items:
        raise _empty_pop_error(items)
    item = containers.get_item(meter, items, index)
    containers.delete_item(meter, items, index)
    return item


def _count(meter: Meter, items: Any, wanted: Any, /) -> Any:
    containers.charge_search(meter, items, wanted)
    return items.count(wanted)


def _index(meter: Meter, items: Any, wanted: Any, /, *bounds: Any) -> Any:
    containers.charge_search(meter, items, wanted)
    try:
        return items.index(wanted, *bounds)
    except ValueError:
        message = _("There is no {key} in this {kind}.")
        raise ProgramError(message.format(key=short_repr(wanted), kind=type_name(items))) from None


def _sort(meter: Meter, items: list[Any], /, *, key: None = None, reverse: Any = False) -> None:
    items[:] = sort_by_keys(meter, items, items, reverse)


def _empty_pop_error(items: Any) -> ProgramError:
    return ProgramError(_("Cannot pop from an empty {kind}.").format(kind=type_name(items)))


def _pop_key(meter: Meter, table: dict[Any, Any], key: Any, /, *default: Any) -> Any:
    if meter.charge_key(key) not in table and not default:
        raise containers.missing_key_error(table, key)
    return table.pop(key, *default)


def _pop_pair(_meter: Meter, table: dict[Any, Any], /) -> tuple[Any, Any]:
    if not table:
        raise _empty_pop_error(table)
    return table.popitem()


def _set_default(meter: Meter, table: dict[Any, Any], key: Any, default: Any = None, /) -> Any:
    if meter.charge_key(key) not in table:
        containers.set_item(meter, table, key, default)
    return table[key]


def _remove_member(meter: Meter, members: Set, member: Any, /) -> None:
    if meter.charge_key(member) not in members:
        raise containers.missing_key_error(members, member)
    del members.members[member]


def _pop_member(_meter: Meter, members: Set, /) -> Any:
    if not members:
        raise _empty_pop_error(members)
    return members.members.popitem()[0]


def _variadic_set_method(operation: SetOperation) -> Method:
    def combine(meter: Meter, first: Set, /, *others: Any) -> Any:
        result = first if others else containers.union(meter, first, Set({}))
        for other in others:
            result = operation(meter, result, containers.new_set(meter, other))
        return result

    return combine


_PLAIN_TEXT_METHODS = (
    *("capitalize", "casefold", "count", "endswith", "find", "index", "isalnum", "isalpha", "isdecimal"),
    *("isdigit", "islower", "isnumeric", "isspace", "istitle", "isupper", "lower", "partition"),
    *("removeprefix", "removesuffix", "split", "splitlines", "startswith", "swapcase", "title", "upper"),
)
_SLOW_TEXT_METHODS = ("strip", "lstrip", "rstrip", "rfind", "rindex", "rsplit", "rpartition")

_STRING_METHODS: dict[str, Method] = {
    **{name: _string_method(name) for name in _PLAIN_TEXT_METHODS},
    **{name: _string_method(name, _check_slow_search) for name in _SLOW_TEXT_METHODS},
    **{name: _string_method(name, _check_padding) for name in ("center", "ljust", "rjust", "zfill")},
    "replace": _string_method("replace", _check_replacing),
    "join": lambda meter, separator, parts, /: join_strings(meter, separator, meter.listed(parts)),
    "format": lambda meter, text, /, *args, **kwargs: meter.charge_result(
        SafeFormatter(meter).vformat(text, args, kwargs)
    ),
}

_COMMON_SET_METHODS: dict[str, Method] = {
    "copy": lambda meter, members, /: containers.union(meter, members, Set({})),
    "union": _variadic_set_method(containers.union),
    "intersection": _variadic_set_method(containers.intersection),
    "difference": _variadic_set_method(containers.difference),
    "symmetric_difference": _variadic_set_method(containers.symmetric_difference),
    "issubset": lambda meter, members, other, /: members <= containers.new_set(meter, other),
    "issuperset": lambda meter, members, other, /: containers.new_set(meter, other) <= members,
    "isdisjoint": lambda meter, members, other, /: (
        not containers.intersection(meter, members, containers.new_set(meter, other))
    ),
}

METHODS: dict[type, dict[str, Method]] = {
    str: _STRING_METHODS,
    NodeName: _STRING_METHODS,
    tuple: {"count": _count, "index": _index},
    list: {
        "append": _append,
        "clear": lambda _meter, items, /: items.clear(),
        "copy": lambda meter, items, /: meter.listed(items),
        "count": _count,
        "extend": containers.extend_list,
        "index": _index,
        "insert": _insert,
        "pop": _pop_item,
        "remove": lambda meter, items, item, /: containers.delete_item(
            meter, items, _index(meter, items, item)
        ),
        "reverse": lambda meter, items, /: meter.charge_result(items).reverse(),
        "sort": _sort,
    },
    dict: {
        "clear": lambda _meter, table, /: table.clear(),
        "copy": lambda meter, table, /: meter.charge_result(table).copy(),
        "get": lambda meter, table, key, default=None, /: table.get(meter.charge_key(key), default),
        "items": lambda _meter, table, /: IteratorValue("items", table),
        "keys": lambda _meter, table, /: KeysView(table),
        "pop": _pop_key,
        "popitem": _pop_pair,
        "setdefault": _set_default,
        "update": containers.update_dict,
        "values": lambda _meter, table, /: IteratorValue("values", table),
    },
    Set: {
        **_COMMON_SET_METHODS,
        "add": lambda meter, members, member, /: containers.set_item(meter, members.members, member, None),
        "clear": lambda _meter, members, /: members.members.clear(),
        "difference_update": containers.remove_from_set,
        "discard": containers.discard,
        "intersection_update": containers.in_place(containers.intersection),
        "pop": _pop_member,
        "remove": _remove_member,
        "symmetric_difference_update": containers.in_place(containers.symmetric_difference),
        "update": containers.update_set,
    },
    FrozenSet: _COMMON_SET_METHODS,
    KeysView: {"isdisjoint": _COMMON_SET_METHODS["isdisjoint"]},
    float: {"is_integer": lambda _meter, number, /: number.is_integer()},
}
METHOD_NAMES = frozenset(name for table in METHODS.values() for name in table)


def lookup_method(value: Any, name: str) -> Method:
    try:
        return METHODS[type(value)][name]
    except KeyError:
        message = _("A value of the kind {kind} has no method “{name}”.").format(
            kind=type_name(value), name=name
        )
        raise ProgramError(message + did_you_mean(name, METHODS.get(type(value), ()))) from None
