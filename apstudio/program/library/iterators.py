"""Iterators and dict views. Python's own cannot all be copied, and stepping back needs copies.

A loop holds a sequence and an index. The sequences here work out an item only when the loop asks for it,
so the loop sees changes to the collections behind them, as it does in Python.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library.limits import SCALARS, TEXTS, Deferred, Meter, check_items, length_of
from apstudio.program.library.sets import Set

_INDEXED = TEXTS | {list, tuple, range}
_SINGLE_ITEM_CELLS = 64
_LEAST_OUTLINED = 500
_CHECKED_AT_EVERY_TURN = 10_000


@dataclass(eq=False)
class Enumerated(Deferred):
    source: Any
    start: int

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[Any]:
        return enumerate(self.source, self.start)

    def __getitem__(self, index: int) -> Any:
        return self.start + index, self.source[index]


@dataclass(eq=False)
class Zipped(Deferred):
    sources: list[Any]
    strict: bool

    def __len__(self) -> int:
        lengths = set(map(len, self.sources))
        if self.strict and len(lengths) > 1:
            raise ProgramError(_("The collections given to zip differ in length."))
        return min(lengths, default=0)

    def __iter__(self) -> Iterator[Any]:
        return zip(*self.sources, strict=False)

    def __getitem__(self, index: int) -> Any:
        try:
            return tuple([source[index] for source in self.sources or [()]])
        except IndexError:
            len(self)  # A strict zip compares the lengths at its end.
            raise


@dataclass(eq=False)
class Reversed(Deferred):
    source: Any
    length: int

    def __len__(self) -> int:
        return self.length if len(self.source) >= self.length else 0

    def __iter__(self) -> Iterator[Any]:
        return map(self.source.__getitem__, reversed(range(len(self))))

    def __getitem__(self, index: int) -> Any:
        if index >= self.length:
            raise IndexError
        return self.source[self.length - 1 - index]


@dataclass(eq=False)
class Entries(Deferred):
    """The keys that a dict had when a loop began, with their latest values."""

    table: dict[Any, Any]
    keys: list[Any]
    values: list[Any]
    with_keys: bool

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Any]:
        values = map(self.table.get, self.keys, self.values)
        return zip(self.keys, values, strict=True) if self.with_keys else values

    def __getitem__(self, index: int) -> Any:
        key = self.keys[index]
        value = self.table.get(key, self.values[index])
        return (key, value) if self.with_keys else value


class Generated(Deferred):
    """The items of a generator that is stored or passed on, which are worked out at once.

    Python would work them out later, so they are refused once what they were made from has changed.
    """

    def __init__(self, items: list[Any], variables: list[tuple[dict[str, Any], str]], turns: int) -> None:
        self.items, self.variables = items, variables
        self.most_outlined = _LEAST_OUTLINED + turns
        self.outline = self._outline()

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __getitem__(self, index: int) -> Any:
        # Checks thin out in a long loop, which would otherwise spend most of its time on them.
        size = len(self.outline)
        if index * size < _CHECKED_AT_EVERY_TURN or index % size == 0 or index == len(self.items):
            self.check()
        return self.items[index]

    def check(self) -> None:
        if self._outline() != self.outline:
            message = _(
                "Something that this generator, map or filter reads has changed since it was made. "
                "Write it where it is used, or put it in list(…)."
            )
            raise ProgramError(message)

    def _outline(self) -> list[Any]:
        """The first values and lengths inside the variables. It costs about as much as the generator."""
        values: list[Any] = [scope.get(key) for scope, key in self.variables]
        for place, value in enumerate(values):
            kind = type(value)
            if kind is float:
                values[place] = value.hex()  # A NaN is not equal to its copy.
            elif kind not in SCALARS and kind is not range:
                values[place] = len(value)
                if len(values) < self.most_outlined:
                    parts = value.contents() if kind is Lazy else value.items() if kind is dict else value
                    values += islice(parts, self.most_outlined - len(values))
        return values


@dataclass(eq=False, repr=False)
class Lazy(Deferred):
    """An iterator, or the `items` or `values` of a dict, as a program holds it.

    It turns into a list when it is used in a way that only a list allows, such as indexing.
    """

    kind: str
    """The function or method that made it, or "list" once it has turned into one."""
    source: Any
    used: bool = False

    @property
    def is_view(self) -> bool:
        return self.kind in ("items", "values")

    def contents(self) -> Any:
        return getattr(self.source, self.kind)() if self.is_view else self.source

    def opened(self, meter: Meter) -> Any:
        """The sequence for one pass over it."""
        if self.is_view:
            table = self.source
            return Entries(table, meter.listed(table), list(table.values()), self.kind == "items")
        if self.kind != "list" and not meter.observing:
            if self.used:
                message = _(
                    "The result of {name} can be gone through only once. "
                    "To use it again, put it in list(…) where it is made."
                )
                raise ProgramError(message.format(name=self.kind))
            self.used = True
        return self.source

    def listed(self, meter: Meter) -> list[Any]:
        if not self.is_view:
            _check_generators(self.opened(meter))
        return self._copy(meter)

    def as_list(self, meter: Meter) -> list[Any]:
        if self.kind == "list":
            items: list[Any] = self.source
        else:
            items = self._copy(meter)
            if not meter.observing:
                self.kind, self.source = "list", items
        return items

    def _copy(self, meter: Meter) -> list[Any]:
        meter.items(length := len(self))
        if type(self.source) is Zipped:
            meter.charge(length * (4 + len(self.source.sources)))
        elif type(self.source) is Enumerated:
            meter.charge(length * (4 + meter.weigh(self.source.start)))
        elif self.kind == "items":
            meter.charge(length * 5)
        return list(self.contents())

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[Any]:
        """For showing and comparing it, which do not use it up."""
        check_items(len(self))
        items: Iterable[Any] = self.contents()
        return iter(items)

    def __repr__(self) -> str:
        return repr(list(self))

    def _compare(self, other: Any, apply: Callable[[Any, Any], Any]) -> Any:
        other_kind = other.kind if type(other) is Lazy else None
        if self.kind == "items" and other_kind == "items":
            return apply(self.contents(), other.contents())
        if self.kind == "items" and isinstance(other, Set):
            return apply(self.contents(), other.members.keys())
        if type(other) not in (list, Lazy):
            return NotImplemented
        result = apply(list(self), list(other))
        has_view = self.is_view or (other_kind and other.is_view)
        if result and apply is operator.eq and has_view and self is not other:
            message = _("items() and values() are not lists. To compare them as lists, put them in list(…).")
            raise ProgramError(message)
        return result

    def __eq__(self, other: object) -> Any:
        return self._compare(other, operator.eq)

    def __lt__(self, other: object) -> Any:
        return self._compare(other, operator.lt)

    def __le__(self, other: object) -> Any:
        return self._compare(other, operator.le)

    def __gt__(self, other: object) -> Any:
        return self._compare(other, operator.gt)

    def __ge__(self, other: object) -> Any:
        return self._compare(other, operator.ge)


# Python's own messages quote this name.
Lazy.__name__ = "iterator"


def _origins(sequence: Any) -> Iterator[Any]:
    """The collections and generators that a sequence takes its items from."""
    match sequence:
        case Enumerated() | Reversed():
            yield from _origins(sequence.source)
        case Zipped():
            for source in sequence.sources:
                yield from _origins(source)
        case Entries():
            yield sequence.table
        case _:
            yield sequence


def _check_generators(sequence: Any) -> None:
    for origin in _origins(sequence):
        if type(origin) is Generated:
            origin.check()


def sequence_of(meter: Meter, items: Any) -> Any:
    """What a loop over the items indexes, until it raises IndexError."""
    if type(items) in _INDEXED:
        return items
    return items.opened(meter) if type(items) is Lazy else meter.listed(items)


def as_list(meter: Meter, value: Any) -> Any:
    """Any other value than an iterator or a view is left as it is."""
    return value.as_list(meter) if type(value) is Lazy else value


def batches(meter: Meter, items: Any, target: Any) -> Iterator[list[Any]]:
    """The items for filling the target: all at once, or singly if they come from the target itself."""
    if type(items) is not Lazy or items.kind == "list":
        yield meter.listed(items)
    elif not any(origin is target for origin in _origins(items.source)):
        yield items.listed(meter)
        _check_generators(items.source)
    else:
        sequence = items.opened(meter)
        for index in count():
            try:
                item = sequence[index]
            except IndexError:
                return
            meter.charge(_SINGLE_ITEM_CELLS)
            yield [item]


def length(meter: Meter, items: Any, /) -> int:
    return length_of(items.as_list(meter) if type(items) is Lazy and not items.is_view else items)


def enumerated(meter: Meter, items: Any, start: Any = 0) -> Lazy:
    return Lazy("enumerate", Enumerated(sequence_of(meter, items), operator.index(start)))


def zipped(meter: Meter, *collections: Any, strict: Any = False) -> Lazy:
    return Lazy("zip", Zipped([sequence_of(meter, each) for each in collections], bool(strict)))


def in_reverse(meter: Meter, items: Any, /) -> Lazy:
    size = length(meter, items)
    return Lazy("reversed", Reversed(sequence_of(meter, items), size))
