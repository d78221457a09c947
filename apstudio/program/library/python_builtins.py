"""The control language's versions of Python's built-ins. Each first takes the meter that limits work."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library import containers, iterators, operators
from apstudio.program.library.conversions import format_value, to_string
from apstudio.program.library.limits import MAX_DIGITS, NUMBER_TYPES, Meter
from apstudio.program.library.sets import FrozenSet, Set

_ABSENT: Any = object()


def _metered(function: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda meter, value, /: meter.charge_result(function(meter.charge_key(value)))


def _dict(meter: Meter, pairs: Any = (), /, **named: Any) -> dict[Any, Any]:
    result: dict[Any, Any] = {}
    containers.update_dict(meter, result, pairs, **named)
    return result


def from_keys(meter: Meter, keys: Any, value: Any = None, /) -> dict[Any, Any]:
    return dict.fromkeys(meter.charge_keys(meter.listed(keys)), value)


def _int(meter: Meter, value: Any = 0, /, base: Any = None) -> int:
    meter.charge_traversal(value)
    return meter.charge_result(int(value) if base is None else int(value, base))


def _float(meter: Meter, value: Any = 0, /) -> float:
    meter.charge_traversal(value)
    return float(value)


def _round(meter: Meter, number: Any, ndigits: Any = None) -> Any:
    # Clamp the digits, or Python would compute a huge power of ten.
    digits = max(ndigits, -MAX_DIGITS - 2) if isinstance(ndigits, int) else ndigits
    return meter.charge_result(round(number, digits))


def _range(meter: Meter, start: Any, stop: Any = _ABSENT, step: Any = 1, /) -> range:
    return meter.charge_result(range(start) if stop is _ABSENT else range(start, stop, step))


def _sum(meter: Meter, items: Any, /, start: Any = 0) -> Any:
    listed = meter.listed(items)
    if type(start) in NUMBER_TYPES:
        return meter.charge_result(sum(listed, start))
    listed = [iterators.as_list(meter, each) for each in listed]
    if type(start) in (list, tuple) and all(type(each) is type(start) for each in listed):
        meter.charge_items(len(start) + sum(map(len, listed)))
        return type(start)(item for each in (start, *listed) for item in each)
    return reduce(lambda total, each: operators.add(meter, total, each), listed, start)


def sort_by_keys(meter: Meter, items: list[Any], keys: list[Any], reverse: Any = False) -> list[Any]:
    meter.charge_traversal(keys)
    meter.charge(len(keys) * len(keys).bit_length() // 2)
    if keys is items:
        return sorted(items, reverse=bool(reverse))
    return [items[index] for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=bool(reverse))]


def _sorted(meter: Meter, items: Any, /, *, key: None = None, reverse: Any = False) -> list[Any]:
    listed = meter.listed(items)
    return sort_by_keys(meter, listed, listed, reverse)


def _min_or_max_by_keys(pick: Callable[..., Any]) -> Callable[..., Any]:
    def extreme(meter: Meter, items: list[Any], keys: list[Any], default: Any = _ABSENT) -> Any:
        if items:
            meter.charge_traversal(keys)
            return items[pick(range(len(keys)), key=keys.__getitem__)]
        if default is _ABSENT:
            message = _("{function} has nothing to choose from. To allow that, give it default=….")
            raise ProgramError(message.format(function=pick.__name__))
        return default

    return extreme


def _min_or_max(name: str) -> Callable[..., Any]:
    def extreme(meter: Meter, items: Any, /, *more: Any, key: None = None, default: Any = _ABSENT) -> Any:
        listed = [items, *more] if more else meter.listed(items)
        return KEYED_FUNCTIONS[name](meter, listed, listed, default)

    return extreme


KEYED_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sorted": sort_by_keys,
    "min": _min_or_max_by_keys(min),
    "max": _min_or_max_by_keys(max),
}
"""The implementations of the functions that take `key=`. Each takes lists of the items and their keys."""

TYPES: dict[str, type] = {
    kind.__name__: kind for kind in (bool, int, float, str, list, tuple, dict, Set, FrozenSet, range)
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": _metered(abs),
    "all": lambda meter, items, /: all(meter.listed(items)),
    "any": lambda meter, items, /: any(meter.listed(items)),
    "bin": _metered(bin),
    "bool": lambda _meter, value=False, /: bool(value),
    "chr": _metered(chr),
    "dict": _dict,
    "divmod": lambda meter, a, b, /: tuple(map(meter.charge_result, divmod(a, b))),
    "enumerate": iterators.make_enumerate,
    "float": _float,
    "format": format_value,
    "frozenset": lambda meter, items=(), /: FrozenSet(containers.new_set(meter, items).members),
    "hex": _metered(hex),
    "int": _int,
    "len": iterators.length,
    "list": lambda meter, items=(), /: meter.listed(items),
    "max": _min_or_max("max"),
    "min": _min_or_max("min"),
    "ord": _metered(ord),
    "pow": operators.power,
    "range": _range,
    "repr": lambda meter, value, /: to_string(meter, value, "r"),
    "reversed": iterators.make_reversed,
    "round": _round,
    "set": containers.new_set,
    "sorted": _sorted,
    "str": lambda meter, value="", /: to_string(meter, value),
    "sum": _sum,
    "tuple": lambda meter, items=(), /: tuple(meter.listed(items)),
    "zip": iterators.make_zip,
}
