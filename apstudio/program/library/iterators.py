"""The language's iterators and dict views. Unlike Python's, they can be copied, which stepping back needs.

A loop holds a sequence and an index. These sequences compute an item only when the loop asks for it, so the
loop sees changes to the underlying collections, as it does in Python.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partialmethod
from itertools import count, islice
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.program.library import limits
from apstudio.program.library.limits import SCALAR_TYPES, STRING_TYPES, LazySequence, Meter
from apstudio.program.library.sets import Set

_INDEXED = STRING_TYPES | {list, tuple, range}
_SINGLE_ITEM_CELLS = 64
_MIN_FINGERPRINT_SIZE = 500
_ALWAYS_CHECK_BELOW = 10_000


@dataclass(eq=False)
class Enumerated(LazySequence):
    source: Any
    start: int

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[Any]:
        return enumerate(self.source, self.start)

    def __getitem__(self, index: int) -> Any:
        return self.start + index, self.source[index]


@dataclass(eq=False)
class Zipped(LazySequence):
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
class Reversed(LazySequence):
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
class DictSnapshot(LazySequence):
    """A dict's values or items for a loop. Keys are fixed when the loop begins, but values are current."""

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


class EagerGenerator(LazySequence):
    """The items of a generator that is stored or passed on, which are all computed at once.

    Python would compute them lazily, so using them after their inputs have changed raises an error.
    """

    def __init__(
        self, items: list[Any], variables: list[tuple[dict[str, Any], str]], iterations: int
    ) -> None:
        self.items, self.variables = items, variables
        self.max_fingerprint_size = _MIN_FINGERPRINT_SIZE + iterations
        self.fingerprint = self._compute_fingerprint()

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __getitem__(self, index: int) -> Any:
        # Check less often in a long loop, which would otherwise spend most of its time checking.
        size = len(self.fingerprint)
        if index * size < _ALWAYS_CHECK_BELOW or index % size == 0 or index == len(self.items):
            self.check()
        return self.items[index]

    def check(self) -> None:
        if self._compute_fingerprint() != self.fingerprint:
            message = _(
                "Something that this generator, map or filter reads has changed since it was made. "
                "Write it where it is used, or put it in list(…)."
            )
            raise ProgramError(message)

    def _compute_fingerprint(self) -> list[Any]:
        """Return a bounded sample of the values that the generator reads, for `check` to compare later."""
        values: list[Any] = [scope.get(key) for scope, key in self.variables]
        for place, value in enumerate(values):
            kind = type(value)
            if kind is float:
                values[place] = value.hex()  # A NaN is not equal to its copy.
            elif kind not in SCALAR_TYPES and kind is not range:
                values[place] = len(value)
                if len(values) < self.max_fingerprint_size:
                    parts = value.items() if kind is dict else value
                    if kind is IteratorValue:
                        parts = value.contents()
                    values += islice(parts, self.max_fingerprint_size - len(values))
        return values


@dataclass(eq=False, repr=False)
class IteratorValue(LazySequence):
    """A program's value for an iterator, or for the `items` or `values` view of a dict.

    It turns into a list when it is used in a way that only a list allows, such as indexing.
    """

    kind: str
    """The function or method that made this iterator, such as "zip", or "list" once it has become a list."""
    source: Any
    used: bool = False

    @property
    def is_view(self) -> bool:
        return self.kind in ("items", "values")

    def contents(self) -> Any:
        return getattr(self.source, self.kind)() if self.is_view else self.source

    def begin_iteration(self, meter: Meter) -> Any:
        """Return the sequence that a loop over this value reads. An iterator allows only one loop."""
        if self.is_view:
            table = self.source
            return DictSnapshot(table, meter.listed(table), list(table.values()), self.kind == "items")
        if self.kind != "list" and not meter.read_only:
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
            _check_generators(self.begin_iteration(meter))
        return self._copy(meter)

    def as_list(self, meter: Meter) -> list[Any]:
        if self.kind == "list":
            items: list[Any] = self.source
        else:
            items = self._copy(meter)
            if not meter.read_only:
                self.kind, self.source = "list", items
        return items

    def _copy(self, meter: Meter) -> list[Any]:
        meter.charge_items(length := len(self))
        if type(self.source) is Zipped:
            meter.charge(length * (4 + len(self.source.sources)))
        elif type(self.source) is Enumerated:
            meter.charge(length * (4 + meter.charge_traversal(self.source.start)))
        elif self.kind == "items":
            meter.charge(length * 5)
        return list(self.contents())

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[Any]:
        """Iterate without consuming the iterator, for printing and comparing."""
        limits.check_item_count(len(self))
        items: Iterable[Any] = self.contents()
        return iter(items)

    def __repr__(self) -> str:
        return repr(list(self))

    def _compare(self, other: Any, apply: Callable[[Any, Any], Any]) -> Any:
        other_kind = other.kind if type(other) is IteratorValue else None
        if self.kind == "items" and other_kind == "items":
            return apply(self.contents(), other.contents())
        if self.kind == "items" and isinstance(other, Set):
            return apply(self.contents(), other.members.keys())
        if type(other) not in (list, IteratorValue):
            return NotImplemented
        result = apply(list(self), list(other))
        has_view = self.is_view or (other_kind and other.is_view)
        if result and apply is operator.eq and has_view and self is not other:
            message = _("items() and values() are not lists. To compare them as lists, put them in list(…).")
            raise ProgramError(message)
        return result

    def __eq__(self, other: object) -> Any:
        return self._compare(other, operator.eq)

    __lt__ = partialmethod(_compare, apply=operator.lt)
    __le__ = partialmethod(_compare, apply=operator.le)
    __gt__ = partialmethod(_compare, apply=operator.gt)
    __ge__ = partialmethod(_compare, apply=operator.ge)


# Python's own error messages quote the class's name, so it is set to one that a user knows.
IteratorValue.__name__ = "iterator"


def _underlying_sources(sequence: Any) -> Iterator[Any]:
    """Yield the collections and generators from which a sequence takes its items."""
    match sequence:
        case Enumerated() | Reversed():
            yield from _underlying_sources(sequence.source)
        case Zipped():
            for source in sequence.sources:
                yield from _underlying_sources(source)
        case DictSnapshot():
            yield sequence.table
        case _:
            yield sequence


def _check_generators(sequence: Any) -> None:
    for origin in _underlying_sources(sequence):
        if type(origin) is EagerGenerator:
            origin.check()


def as_sequence(meter: Meter, items: Any) -> Any:
    """Return the iterable `items` in a form that a program's loop can index until `IndexError`."""
    if type(items) in _INDEXED:
        return items
    return items.begin_iteration(meter) if type(items) is IteratorValue else meter.listed(items)


def as_list(meter: Meter, value: Any) -> Any:
    """Convert an iterator or dict view to a list, and return any other value unchanged."""
    return value.as_list(meter) if type(value) is IteratorValue else value


def batches(meter: Meter, items: Any, target: Any) -> Iterator[list[Any]]:
    """Yield lists of the items to add to the collection `target`.

    Normally there is one list. An iterator that reads `target` gives one item at a time, so that it sees each
    addition, as it does in Python.
    """
    if type(items) is not IteratorValue or items.kind == "list":
        yield meter.listed(items)
    elif not any(origin is target for origin in _underlying_sources(items.source)):
        yield items.listed(meter)
        _check_generators(items.source)
    else:
        sequence = items.begin_iteration(meter)
        for index in count():
            try:
                item = sequence[index]
            except IndexError:
                return
            meter.charge(_SINGLE_ITEM_CELLS)
            yield [item]


def length(meter: Meter, items: Any, /) -> int:
    return limits.length_of(
        items.as_list(meter) if type(items) is IteratorValue and not items.is_view else items
    )


def make_enumerate(meter: Meter, items: Any, start: Any = 0) -> IteratorValue:
    return IteratorValue("enumerate", Enumerated(as_sequence(meter, items), operator.index(start)))


def make_zip(meter: Meter, *collections: Any, strict: Any = False) -> IteratorValue:
    return IteratorValue("zip", Zipped([as_sequence(meter, each) for each in collections], bool(strict)))


def make_reversed(meter: Meter, items: Any, /) -> IteratorValue:
    size = length(meter, items)
    return IteratorValue("reversed", Reversed(as_sequence(meter, items), size))
