"""Resource limits of a program. Sizes are in cells: one item of a collection, or 16 characters or bits."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.builtins import NodeName
from apstudio.program.library.sets import SET_TYPES

MAX_STEPS = 10_000_000
MAX_CALL_DEPTH = 1_000
MAX_ITEMS = 1_000_000
MAX_TEXT = 10_000_000
MAX_DIGITS = 4_000
MAX_RANGE_BOUND = 10**18
MAX_PRINTED = 200_000_000
MAX_VALUE_DEPTH = 100
MAX_VALUE_CELLS = 5_000_000
MAX_CELLS = 10_000_000
MAX_CELLS_AT_ONCE = 20_000_000
MAX_STEP_SECONDS = 4

CELLS_PER_STEP = 16
"""Python's bulk operations handle about this many items in the time of one instruction of a program."""
MAX_BITS = (10**MAX_DIGITS).bit_length()
STRING_TYPES = frozenset({str, NodeName})
NUMBER_TYPES = frozenset({int, float, bool})
SCALAR_TYPES = STRING_TYPES | NUMBER_TYPES | {type(None)}
_ATOMIC_TYPES = SCALAR_TYPES | {range}
_EMPTY_COLLECTION_CELLS = 4
_BATCH = 256

Item = TypeVar("Item")


class LazySequence:
    """Base class of the language's iterators, which compute each item on demand.

    All their state is in instance attributes, so that it can be measured and copied.
    """

    def listed(self, meter: "Meter") -> list[Any]:
        raise NotImplementedError


def check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        message = _("This value is too large: a list, dict or set can hold at most {most:,} items.")
        raise ProgramError(message.format(most=MAX_ITEMS))


def check_text_length(length: int) -> None:
    if length > MAX_TEXT:
        message = _("This text is too long: the limit is {most:,} characters.")
        raise ProgramError(message.format(most=MAX_TEXT))


def check_bit_length(bits: float) -> None:
    if bits > MAX_BITS:
        message = _("This number is too large: the limit is {most:,} digits.")
        raise ProgramError(message.format(most=MAX_DIGITS))


def too_deep_error() -> ProgramError:
    message = _("This value contains itself, or is nested more than {most} deep.")
    return ProgramError(message.format(most=MAX_VALUE_DEPTH))


def _too_large_error(most: int) -> ProgramError:
    message = _("This value is too large to compare, print or return: it has over {most:,} items in all.")
    return ProgramError(message.format(most=most))


def traversal_cost(value: Any, most: int = MAX_VALUE_CELLS) -> int:
    """Return the work, in items, to compare, hash or print a value.

    A shared part counts each time, and 16 characters or bits count as one item.
    """
    total, level = 1, [value]
    for _depth in range(MAX_VALUE_DEPTH + 1):
        below: list[Any] = []
        for item in level:
            kind = type(item)
            if kind is int:
                total += item.bit_length() >> 4
            elif kind in STRING_TYPES:
                total += len(item) >> 4
            elif kind not in _ATOMIC_TYPES:
                below += item
                if kind is dict:
                    below += item.values()
                if total + len(below) > most:
                    raise _too_large_error(most)
        total += len(below)
        if total > most:
            raise _too_large_error(most)
        if not below:
            return total
        level = below
    raise too_deep_error()


def memory_footprint(value: Any) -> int:
    """Return a value's approximate memory, counted in collection items. A shared part counts once."""
    pending: list[Any] = [(value,)]
    total, seen = 0, set()
    while pending:
        for item in pending.pop():
            kind = type(item)
            if kind is int:
                cells = item.bit_length() >> 6
            elif kind in STRING_TYPES or kind is bytes:
                cells = len(item) >> 4
            elif kind in _ATOMIC_TYPES:
                continue
            elif isinstance(item, LazySequence):
                cells = _EMPTY_COLLECTION_CELLS
                if id(item) not in seen:
                    pending.append(tuple(vars(item).values()))
            else:
                cells = len(item) + _EMPTY_COLLECTION_CELLS
                if id(item) not in seen:
                    pending.append(item)
                    if kind is dict or kind in SET_TYPES:
                        cells *= 2
                        pending.append(item.values() if kind is dict else (item.members,))
            if cells and id(item) not in seen:
                seen.add(id(item))
                total += cells
    return total


class Meter:
    """Counts the list, dict and set items that a running program creates or visits, and raises at a limit."""

    __slots__ = ("ceiling", "cells", "read_only")

    def __init__(self) -> None:
        self.cells = 0
        self.ceiling = MAX_CELLS_AT_ONCE
        """The limit on `cells`. The interpreter keeps raising it, so it bounds one instruction's work."""
        self.read_only = False
        """Whether the values belong to another interpreter, whose iterators must not be consumed."""

    def charge(self, cells: int) -> None:
        self.cells += cells
        if self.cells > self.ceiling:
            raise ProgramError(_("This line handles too much data at once. Split it into smaller steps."))

    def charge_items(self, count: int) -> None:
        """Count a new collection of `count` items against the resource limits, raising if it exceeds them."""
        check_item_count(count)
        self.charge(count + _EMPTY_COLLECTION_CELLS)

    def charge_text(self, length: int) -> None:
        """Count a new string of `length` characters against the resource limits, raising if too long."""
        check_text_length(length)
        self.charge(length >> 4)

    def charge_result(self, value: Item) -> Item:
        """Count the size of a newly built value against the limits, and return the value.

        Use this only for operations whose result cannot be much larger than their operands.
        """
        if isinstance(value, int):
            if (bits := value.bit_length()) > 64:
                check_bit_length(bits)
                self.charge(bits >> 4)
        elif isinstance(value, str):
            self.charge_text(len(value))
        elif isinstance(value, list | tuple | dict):
            self.charge_items(len(value))
        elif (
            isinstance(value, range)
            and max(map(abs, (value.start, value.stop, value.step))) > MAX_RANGE_BOUND
        ):
            message = _("The numbers of a range can be at most {most:,}.")
            raise ProgramError(message.format(most=MAX_RANGE_BOUND))
        return value

    def charge_traversal(self, value: Any, most: int = MAX_VALUE_CELLS) -> int:
        """Count a visit to every nested item of `value` against the limits, and return the item count."""
        cells = traversal_cost(value, most)
        self.charge(cells)
        return cells

    def charge_key(self, value: Item) -> Item:
        """Count the hashing of a value against the resource limits, and return the value."""
        if type(value) not in SCALAR_TYPES:
            self.charge_traversal(value)
        return value

    def listed(self, items: Any) -> list[Any]:
        """Return a new list of the items of any iterable value."""
        if isinstance(items, LazySequence):
            return items.listed(self)
        self.charge_items(length_of(items))
        return list(items)

    def charge_keys(self, items: Iterable[Any]) -> Iterator[Any]:
        """Yield the items for use as dict or set keys, and count the work of hashing them against the limits.

        There is a time limit as well, since colliding hashes can make the caller's insertions very slow.
        """
        remaining, deadline = iter(items), 0.0
        while batch := list(islice(remaining, _BATCH)):
            self.charge_traversal(batch)
            yield from batch
            if len(batch) < _BATCH:
                return
            deadline = deadline or time.thread_time() + MAX_STEP_SECONDS
            if time.thread_time() > deadline:
                raise ProgramError(_("This line takes too long. Split it into smaller steps."))


def length_of(items: Any) -> int:
    if type(items) in SCALAR_TYPES and type(items) not in STRING_TYPES:
        message = _("A list or another collection is needed here, not {value}.").format(
            value=f"{items!r:.60}"
        )
        hint = " " + _("To count up to a number, use range(…).") if type(items) is int else ""
        raise ProgramError(message + hint)
    return len(items)
