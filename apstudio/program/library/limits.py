"""What a program may spend. Sizes are in cells: an item of a collection, or 16 characters or bits."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.builtins import NodeName
from apstudio.program.library.sets import SETS

MAX_STEPS = 10_000_000
MAX_CALLS = 1_000
MAX_ITEMS = 1_000_000
MAX_TEXT = 10_000_000
MAX_DIGITS = 4_000
FARTHEST_RANGE = 10**18
MAX_PRINTED = 200_000_000
DEEPEST_VALUE = 100
HEAVIEST_VALUE = 5_000_000
MAX_CELLS = 10_000_000
MAX_CELLS_AT_ONCE = 20_000_000
LONGEST_STEP_SECONDS = 4

CELLS_PER_STEP = 16
"""Python handles about this many items in bulk in the time of one instruction."""
MAX_BITS = (10**MAX_DIGITS).bit_length()
TEXTS = frozenset({str, NodeName})
NUMBERS = frozenset({int, float, bool})
SCALARS = TEXTS | NUMBERS | {type(None)}
_WITHOUT_PARTS = SCALARS | {range}
_EMPTY_COLLECTION_CELLS = 4
_BATCH = 256

Item = TypeVar("Item")


class Deferred:
    """The base of the classes in `iterators`. Their attributes are all that they hold."""

    def listed(self, meter: "Meter") -> list[Any]:
        raise NotImplementedError


def check_items(count: int) -> None:
    if count > MAX_ITEMS:
        message = _("This value is too large: a list, dict or set can hold at most {most:,} items.")
        raise ProgramError(message.format(most=MAX_ITEMS))


def check_text(length: int) -> None:
    if length > MAX_TEXT:
        raise ProgramError(
            _("This text is too long: the limit is {most:,} characters.").format(most=MAX_TEXT)
        )


def check_bits(bits: float) -> None:
    if bits > MAX_BITS:
        raise ProgramError(
            _("This number is too large: the limit is {most:,} digits.").format(most=MAX_DIGITS)
        )


def too_deep() -> ProgramError:
    message = _("This value contains itself, or is nested more than {most} deep.")
    return ProgramError(message.format(most=DEEPEST_VALUE))


def too_heavy(most: int) -> ProgramError:
    message = _("This value is too large to compare, print or return: it has over {most:,} items in all.")
    return ProgramError(message.format(most=most))


def weight(value: Any, most: int = HEAVIEST_VALUE) -> int:
    """The cells that comparing, hashing or printing a value visits: a part counts each time it occurs."""
    total, level = 1, [value]
    for _depth in range(DEEPEST_VALUE + 1):
        below: list[Any] = []
        for item in level:
            kind = type(item)
            if kind is int:
                total += item.bit_length() >> 4
            elif kind in TEXTS:
                total += len(item) >> 4
            elif kind not in _WITHOUT_PARTS:
                below += item
                if kind is dict:
                    below += item.values()
                if total + len(below) > most:
                    raise too_heavy(most)
        total += len(below)
        if total > most:
            raise too_heavy(most)
        if not below:
            return total
        level = below
    raise too_deep()


def footprint(value: Any) -> int:
    """The cells that a value takes in memory: a part that occurs twice counts once."""
    pending: list[Any] = [(value,)]
    total, seen = 0, set()
    while pending:
        for item in pending.pop():
            kind = type(item)
            if kind is int:
                cells = item.bit_length() >> 6
            elif kind in TEXTS or kind is bytes:
                cells = len(item) >> 4
            elif kind in _WITHOUT_PARTS:
                continue
            elif isinstance(item, Deferred):
                cells = _EMPTY_COLLECTION_CELLS
                if id(item) not in seen:
                    pending.append(tuple(vars(item).values()))
            else:
                cells = len(item) + _EMPTY_COLLECTION_CELLS
                if id(item) not in seen:
                    pending.append(item)
                    if kind is dict or kind in SETS:
                        cells *= 2
                        pending.append(item.values() if kind is dict else (item.members,))
            if cells and id(item) not in seen:
                seen.add(id(item))
                total += cells
    return total


class Meter:
    """Counts the cells that operations make or visit, and refuses an operation before it gets out of hand."""

    __slots__ = ("ceiling", "cells", "observing")

    def __init__(self) -> None:
        self.cells = 0
        self.ceiling = MAX_CELLS_AT_ONCE
        """The machine keeps raising it, so it only stops one instruction from doing too much."""
        self.observing = False
        """The values belong to another run, so its iterators are not to be used up."""

    def charge(self, cells: int) -> None:
        self.cells += cells
        if self.cells > self.ceiling:
            raise ProgramError(_("This line handles too much data at once. Split it into smaller steps."))

    def items(self, count: int) -> None:
        """Allow for a new collection."""
        check_items(count)
        self.charge(count + _EMPTY_COLLECTION_CELLS)

    def text(self, length: int) -> None:
        """Allow for a new text."""
        check_text(length)
        self.charge(length >> 4)

    def made(self, value: Item) -> Item:
        """Allow for a result that could not be much larger than what it was made from."""
        if isinstance(value, int):
            if (bits := value.bit_length()) > 64:
                check_bits(bits)
                self.charge(bits >> 4)
        elif isinstance(value, str):
            self.text(len(value))
        elif isinstance(value, list | tuple | dict):
            self.items(len(value))
        elif (
            isinstance(value, range) and max(map(abs, (value.start, value.stop, value.step))) > FARTHEST_RANGE
        ):
            raise ProgramError(
                _("The numbers of a range can be at most {most:,}.").format(most=FARTHEST_RANGE)
            )
        return value

    def weigh(self, value: Any, most: int = HEAVIEST_VALUE) -> int:
        """Allow for visiting all of a value."""
        cells = weight(value, most)
        self.charge(cells)
        return cells

    def key(self, value: Item) -> Item:
        """Allow for hashing a value."""
        if type(value) not in SCALARS:
            self.weigh(value)
        return value

    def listed(self, items: Any) -> list[Any]:
        """A new list of whatever can be looped over."""
        if isinstance(items, Deferred):
            return items.listed(self)
        self.items(length_of(items))
        return list(items)

    def hashed(self, items: Iterable[Any]) -> Iterator[Any]:
        """The items, for use as keys. Keys picked to share a hash cost far more than their size tells."""
        remaining, deadline = iter(items), 0.0
        while batch := list(islice(remaining, _BATCH)):
            self.weigh(batch)
            yield from batch
            if len(batch) < _BATCH:
                return
            deadline = deadline or time.thread_time() + LONGEST_STEP_SECONDS
            if time.thread_time() > deadline:
                raise ProgramError(_("This line takes too long. Split it into smaller steps."))


def length_of(items: Any) -> int:
    if type(items) in SCALARS and type(items) not in TEXTS:
        message = _("A list or another collection is needed here, not {value}.").format(
            value=f"{items!r:.60}"
        )
        hint = " " + _("To count up to a number, use range(…).") if type(items) is int else ""
        raise ProgramError(message + hint)
    return len(items)
