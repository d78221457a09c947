"""The plain functions of the language. Each takes the meter, then the arguments that Python's own takes."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library import containers, iterators, operators
from apstudio.program.library.limits import MAX_DIGITS, NUMBERS, Meter
from apstudio.program.library.sets import FrozenSet, Set
from apstudio.program.library.text import converted, formatted

_ABSENT: Any = object()


def _plain(function: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda meter, value, /: meter.made(function(meter.key(value)))


def _dict(meter: Meter, pairs: Any = (), /, **named: Any) -> dict[Any, Any]:
    result: dict[Any, Any] = {}
    containers.update_dict(meter, result, pairs, **named)
    return result


def from_keys(meter: Meter, keys: Any, value: Any = None, /) -> dict[Any, Any]:
    return dict.fromkeys(meter.hashed(meter.listed(keys)), value)


def _int(meter: Meter, value: Any = 0, /, base: Any = None) -> int:
    meter.weigh(value)
    return meter.made(int(value) if base is None else int(value, base))


def _float(meter: Meter, value: Any = 0, /) -> float:
    meter.weigh(value)
    return float(value)


def _round(meter: Meter, number: Any, ndigits: Any = None) -> Any:
    # Python would first work out ten to that power.
    digits = max(ndigits, -MAX_DIGITS - 2) if isinstance(ndigits, int) else ndigits
    return meter.made(round(number, digits))


def _range(meter: Meter, start: Any, stop: Any = _ABSENT, step: Any = 1, /) -> range:
    return meter.made(range(start) if stop is _ABSENT else range(start, stop, step))


def _sum(meter: Meter, items: Any, /, start: Any = 0) -> Any:
    listed = meter.listed(items)
    if type(start) in NUMBERS:
        return meter.made(sum(listed, start))
    listed = [iterators.as_list(meter, each) for each in listed]
    if type(start) in (list, tuple) and all(type(each) is type(start) for each in listed):
        meter.items(len(start) + sum(map(len, listed)))
        return type(start)(item for each in (start, *listed) for item in each)
    return reduce(lambda total, each: operators.add(meter, total, each), listed, start)


def in_order(meter: Meter, items: list[Any], keys: list[Any], reverse: Any = False) -> list[Any]:
    meter.weigh(keys)
    meter.charge(len(keys) * len(keys).bit_length() // 2)
    if keys is items:
        return sorted(items, reverse=bool(reverse))
    return [items[index] for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=bool(reverse))]


def _sorted(meter: Meter, items: Any, /, *, key: None = None, reverse: Any = False) -> list[Any]:
    listed = meter.listed(items)
    return in_order(meter, listed, listed, reverse)


def _extreme_by(pick: Callable[..., Any]) -> Callable[..., Any]:
    def extreme(meter: Meter, items: list[Any], keys: list[Any], default: Any = _ABSENT) -> Any:
        if items:
            meter.weigh(keys)
            return items[pick(range(len(keys)), key=keys.__getitem__)]
        if default is _ABSENT:
            message = _("{function} has nothing to choose from. To allow that, give it default=….")
            raise ProgramError(message.format(function=pick.__name__))
        return default

    return extreme


def _extreme(name: str) -> Callable[..., Any]:
    def extreme(meter: Meter, items: Any, /, *more: Any, key: None = None, default: Any = _ABSENT) -> Any:
        listed = [items, *more] if more else meter.listed(items)
        return BY_KEYS[name](meter, listed, listed, default)

    return extreme


BY_KEYS: dict[str, Callable[..., Any]] = {
    "sorted": in_order,
    "min": _extreme_by(min),
    "max": _extreme_by(max),
}
"""The functions that take `key=`, given a list of the items and a list of their keys."""

TYPES: dict[str, type] = {
    kind.__name__: kind for kind in (bool, int, float, str, list, tuple, dict, Set, FrozenSet, range)
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": _plain(abs),
    "all": lambda meter, items, /: all(meter.listed(items)),
    "any": lambda meter, items, /: any(meter.listed(items)),
    "bin": _plain(bin),
    "bool": lambda _meter, value=False, /: bool(value),
    "chr": _plain(chr),
    "dict": _dict,
    "divmod": lambda meter, a, b, /: tuple(map(meter.made, divmod(a, b))),
    "enumerate": iterators.enumerated,
    "float": _float,
    "format": formatted,
    "frozenset": lambda meter, items=(), /: FrozenSet(containers.new_set(meter, items).members),
    "hex": _plain(hex),
    "int": _int,
    "len": iterators.length,
    "list": lambda meter, items=(), /: meter.listed(items),
    "max": _extreme("max"),
    "min": _extreme("min"),
    "ord": _plain(ord),
    "pow": operators.power,
    "range": _range,
    "repr": lambda meter, value, /: converted(meter, value, "r"),
    "reversed": iterators.in_reverse,
    "round": _round,
    "set": containers.new_set,
    "sorted": _sorted,
    "str": lambda meter, value="", /: converted(meter, value),
    "sum": _sum,
    "tuple": lambda meter, items=(), /: tuple(meter.listed(items)),
    "zip": iterators.zipped,
}
