"""Tells from a column's training numbers whether a new cell such as 1.950 means 1950 or 1.95."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from apstudio.i18n import _
from apstudio.model.tables import Table
from apstudio.networks.learning.table_columns import match_columns

_DOUBTFUL = re.compile(r"[^\d.,]*([1-9]\d{0,2})[.,](\d{3})[^\d%]*")
_MAX_NOTES = 3


def read_thousands(table: Table, known: Mapping[str, Sequence[float]]) -> tuple[Table, str]:
    """Return the table without the marks of thousands that `known` reveals, and a note of what was read.

    `known` has numbers that span the training range of each numeric column.
    """
    notes = []
    rewritten: dict[int, dict[str, str]] = {}
    for name, header in match_columns(known, table.columns).items():
        index, sizes = table.columns.index(header), [abs(number) for number in known[name] if number]
        # A column that had three decimals in training has them in new rows too.
        is_precise = any(round(size, 2) != size for size in sizes)
        if not sizes or is_precise or not (doubtful := _doubtful_cells(table, index)):
            continue
        example = sorted(doubtful, key=doubtful.__getitem__)[len(doubtful) // 2]
        large, small = doubtful[example], doubtful[example] / 1000
        # A reading misses by its ratio to the nearest end of the range, or by 1 if it lies inside.
        large_miss, small_miss = (max(min(sizes) / each, each / max(sizes), 1) for each in (large, small))
        if large_miss > small_miss:
            continue
        is_large = large_miss < small_miss or not any(size % 1 for size in sizes)
        if is_large:
            rewritten[index] = {cell: re.sub("[.,]", "", cell, count=1) for cell in doubtful}
        note = _("“{text}” under {column} is read as {number}.")
        notes.append(note.format(text=example[:60], column=header[:60], number=large if is_large else small))
    if rewritten:
        changes = [rewritten.get(index, {}) for index in range(len(table.columns))]
        table = replace(table, rows=tuple(tuple(map(dict.get, changes, row, row)) for row in table.rows))
    return table, " ".join(notes[:_MAX_NOTES])


def _doubtful_cells(table: Table, index: int) -> dict[str, int]:
    """Map a column's cells such as 1.950 to their digits, or return {} if another cell shows a fraction."""
    found = {}
    for row in table.rows:
        if match := _DOUBTFUL.fullmatch(row[index]):
            found[row[index]] = int(match[1] + match[2])
        elif re.search(r"[.,]\d", row[index]):
            return {}
    return found
