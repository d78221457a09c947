"""The past time steps of a run, kept in pages within a memory budget. The oldest page is dropped first."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.model.control_signals import ClockSignals

Setter: TypeAlias = Callable[[Any, Any], None]

DEFAULT_BUDGET = 512 * 2**20
_PAGES_IN_BUDGET = 2048
_CHANGE_BYTES = 200


@dataclass(slots=True)
class LogPage:
    """A page of the log: the fields' outputs at clock `start`, then the entries of the following clocks."""

    start: int
    log: NDArray[np.int64]
    used: int = 0
    charged: int = 0
    """The bytes that these clocks keep alive outside `log`. They count in the history's memory limit."""

    @property
    def entries(self) -> NDArray[np.int64]:
        return self.log[: self.used]


class _Change(NamedTuple):
    clock: int
    put: Setter
    key: Any
    before: Any
    after: Any


_start = attrgetter("start")
_clock = attrgetter("clock")


class History:
    """The record of a run's past clocks, for stepping back and forward.

    The kernel writes outputs and synapse changes to `pages`. Python code records its changes with `change`.
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.page_bytes = budget // _PAGES_IN_BUDGET
        self.pages: list[LogPage] = []
        self.signals: list[ClockSignals] = []
        """The actions and opened links of each clock after the earliest."""
        self._changes: list[_Change] = []
        self._closed_bytes = 0

    @property
    def earliest(self) -> int:
        return self.pages[0].start

    @property
    def latest(self) -> int:
        return self.pages[0].start + len(self.signals)

    @property
    def size(self) -> int:
        return self._closed_bytes + _size(self.pages[-1])

    def signals_at(self, clock: int) -> ClockSignals | None:
        """Return the actions and opened links that led to `clock`, or None if they are not recorded."""
        return self.signals[clock - self.earliest - 1] if self.earliest < clock <= self.latest else None

    def change(self, put: Setter, key: Any, before: Any, after: Any, size: int = 0) -> None:
        """Call `put(key, after)`, and record it so that undoing the next clock calls `put(key, before)`."""
        put(key, after)
        self._changes.append(_Change(self.latest + 1, put, key, before, after))
        self.charge(size + _CHANGE_BYTES)

    def set_item(self, items: dict[Any, Any], key: Any, value: Any) -> None:
        """Set a dict's item, or delete it if `value` is None, as an undoable part of the next clock."""
        self.change(partial(_set_or_delete, items), key, items.get(key), value)

    def set_attribute(self, owner: object, name: str, value: Any, size: int) -> None:
        """Set an attribute as an undoable part of the next clock. Charge `size` bytes to the history."""
        self.change(partial(setattr, owner), name, getattr(owner, name), value, size)

    def charge(self, size: int) -> None:
        self.pages[-1].charged += size

    def replay_changes(self, origin: int, goal: int) -> None:
        """Undo or redo the changes that Python code recorded, to get from clock `origin` to clock `goal`."""
        first, stop = (bisect_right(self._changes, clock, key=_clock) for clock in sorted((origin, goal)))
        changes = self._changes[first:stop]
        for change in changes if goal > origin else reversed(changes):
            change.put(change.key, change.after if goal > origin else change.before)

    def values_between(
        self, put: Setter, key: Any, present: Any, now: int, first: int, last: int
    ) -> list[Any]:
        """Return the value at each clock from `first` to `last`, as set by past `put(key, value)` calls.

        `present` is the value at the run's current clock, `now`.
        """
        begin, stop = (
            bisect_right(self._changes, clock, key=_clock) for clock in (min(first, now), max(last, now))
        )
        changes = [each for each in self._changes[begin:stop] if each.put == put and each.key == key]
        values = [changes[0].before if changes else present, *(change.after for change in changes)]
        return [values[bisect_right(changes, clock, key=_clock)] for clock in range(first, last + 1)]

    def page_at(self, clock: int) -> LogPage:
        return self.pages[bisect_right(self.pages, clock, key=_start) - 1]

    def pages_between(self, first: int, last: int) -> list[LogPage]:
        begin = bisect_right(self.pages, first, key=_start) - 1
        return self.pages[begin : max(bisect_left(self.pages, last, key=_start), begin + 1)]

    def open_page(self, clock: int, least_words: int) -> LogPage:
        if self.pages:
            self._closed_bytes += _size(self.pages[-1])
        page = LogPage(clock, np.empty(max(least_words, self.page_bytes // 8), np.int64))
        self.pages.append(page)
        while self.size > self.budget and len(self.pages) > 1:
            oldest = self.pages.pop(0)
            self._closed_bytes -= _size(oldest)
            del self.signals[: self.earliest - oldest.start]
            del self._changes[: bisect_right(self._changes, self.earliest, key=_clock)]
        return page

    def drop_future(self, clock: int, used: int) -> None:
        """Discard the clocks after `clock`, and cut the last remaining log page to `used` 64-bit integers."""
        del self.pages[bisect_right(self.pages, clock, key=_start) :]
        del self.signals[clock - self.earliest :]
        del self._changes[bisect_right(self._changes, clock, key=_clock) :]
        self.pages[-1].used = used
        self._closed_bytes = sum(map(_size, self.pages[:-1]))


def _size(page: LogPage) -> int:
    return page.log.nbytes + page.charged


def _set_or_delete(items: dict[Any, Any], key: Any, value: Any) -> None:
    if value is None:
        del items[key]
    else:
        items[key] = value
