"""Data tables that are stored in a project, and how their cells are read as features or numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import TypeAlias

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _

Value: TypeAlias = str | int | float | None

# The last two are the Latin x and the Cyrillic х.
_YES = frozenset({"1", "1.0", "true", "yes", "y", "+", "да", "истина", "✓", "x", "х"})
_NO = frozenset({"0", "0.0", "false", "no", "n", "-", "−", "–", "—", "нет", "ложь", ""})

# A leading zero, as in 007, or a very long run of digits marks an identifier and not a quantity.
_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})")
_NUMBER = re.compile(rf"({_WHOLE.pattern}(\.[0-9]*)?|[+-]?\.[0-9]+)([eE][+-]?[0-9]{{1,2}})?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([ .,])[0-9]{3}(\1[0-9]{3})*((?!\1)[.,][0-9]+)?")
_THOUSANDS_OR_FRACTION = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# In shorter values, such as the genotypes Aa and aa, letter case has a meaning.
_SHORTEST_WORD = 3


@dataclass(frozen=True)
class Table:
    """A table of text cells. Every row is as long as `columns`, and a missing value is an empty cell."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    named: bool = True
    """Whether the first column holds the names of the rows."""

    def objects(self) -> list[tuple[str, list[str]]]:
        """Return `(name, features)` for each row. Without a column of names, a row's number is its name."""
        rows = self.rows if self.named else [(str(number), *row) for number, row in enumerate(self.rows, 1)]
        for number, row in enumerate(rows, 1):
            if not row[0]:
                message = _("Row {number} of the table has no name in its first column. Fill it in.")
                raise ActionError(message.format(number=number))
        meanings = [_column_features(header, cells) for header, cells in self._by_column()[int(self.named) :]]
        return [
            (name, [meaning[cell] for meaning, cell in zip(meanings, cells, strict=True) if cell in meaning])
            for name, *cells in rows
        ]

    def records(self) -> list[dict[str, Value]]:
        """Return each row as a dict. A column of numbers gives numbers, and None where it is empty."""
        columns = [column_values(cells) for _header, cells in self._by_column()]
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    def with_cells(self, top: int, left: int, block: Sequence[Sequence[str]]) -> "Table":
        """Return a copy with `block` pasted at the given cell, enlarged if the block does not fit."""
        grown = self
        if (missing := left + max(map(len, block), default=0) - len(self.columns)) > 0:
            grown = self.with_new_columns(len(self.columns), missing)
        rows = list(grown.with_new_rows(len(self.rows), top + len(block) - len(self.rows)).rows)
        for number, cells in enumerate(block, top):
            rows[number] = (
                *rows[number][:left],
                *map(_collapse_spaces, cells),
                *rows[number][left + len(cells) :],
            )
        return replace(grown, rows=tuple(rows))

    def with_new_rows(self, before: int, added: int = 1) -> "Table":
        blank = ("",) * len(self.columns)
        return replace(self, rows=self.rows[:before] + (blank,) * added + self.rows[before:])

    def with_new_columns(self, before: int, added: int = 1) -> "Table":
        headers = unused_names(_("column"), self.columns, added)
        rows = tuple(row[:before] + ("",) * added + row[before:] for row in self.rows)
        return Table((*self.columns[:before], *headers, *self.columns[before:]), rows, self.named)

    def with_header(self, column: int, header: str) -> "Table":
        header = _collapse_spaces(header)
        if not header or header in self.columns[:column] + self.columns[column + 1 :]:
            raise ModelError(_("A column needs a header that no other column has."))
        return replace(self, columns=(*self.columns[:column], header, *self.columns[column + 1 :]))

    def without_rows(self, numbers: Collection[int]) -> "Table":
        return replace(self, rows=tuple(row for at, row in enumerate(self.rows) if at not in numbers))

    def without_columns(self, numbers: Collection[int]) -> "Table":
        kept = [at for at in range(len(self.columns)) if at not in numbers]
        if not kept:
            raise ModelError(_("A table needs at least one column. Delete the table instead."))
        columns, *rows = (tuple([row[at] for at in kept]) for row in (self.columns, *self.rows))
        return Table(columns, tuple(rows), self.named)

    def _by_column(self) -> list[tuple[str, Sequence[str]]]:
        return list(zip(self.columns, zip(*self.rows, strict=True), strict=False))


def is_yes_or_no(cell: str) -> bool:
    return cell.casefold() in _YES or cell.casefold() in _NO


def fold_case(cell: str) -> str:
    folded = cell.casefold()
    return folded if len(cell) >= _SHORTEST_WORD or folded in ("no", "да") else cell


def _column_features(header: str, cells: Sequence[str]) -> dict[str, str]:
    """Map each cell to the feature it stands for: "header=value", or `header` in a yes/no column.

    Empty cells, and those that mean no, stand for no feature and are left out.
    """
    folded = {cell: cell.casefold() for cell in set(cells)}
    spellings = set(folded.values())
    # A column of only x, or only y, holds ticks that mean yes. A column with both holds two categories.
    if spellings <= _YES | _NO and not {"x", "y"} <= spellings:
        return {cell: header for cell, spelling in folded.items() if spelling in _YES}
    return {cell: f"{header}={value}" for cell, value in _usual_spellings(cells).items()}


def _usual_spellings(cells: Sequence[str]) -> dict[str, str]:
    """Map each filled cell to the commonest spelling of its value, such as 4.0 to 4 or Red to red."""
    numerals = _numerals(cells)
    usual: dict[Value, str] = {}
    spellings = {}
    for cell, _times in Counter(filter(None, cells)).most_common():
        value = _number(numerals[cell]) if numerals else fold_case(cell)
        spellings[cell] = usual.setdefault(value, numerals.get(cell, cell))
    return spellings


def column_values(cells: Sequence[str]) -> Sequence[Value]:
    numbers = {cell: _number(numeral) for cell, numeral in _numerals(cells).items()}
    return [numbers.get(cell) for cell in cells] if numbers else cells


def _numerals(cells: Sequence[str]) -> dict[str, str]:
    """Map each non-empty cell to its number in Python's syntax, or return {} unless all are numbers."""
    filled = set(cells) - {""}
    doubtful = set(filter(_THOUSANDS_OR_FRACTION.fullmatch, filled))
    numerals, decimal_marks = {}, set()
    for cell in filled:
        text = cell.replace("−", "-")
        if cell not in doubtful:
            if grouped := _GROUPED.fullmatch(text):
                text = text.replace(grouped[1], "")
            decimal_marks |= set(text) & set(".,")
        numerals[cell] = text.replace(",", ".")
        if not _NUMBER.fullmatch(numerals[cell]):
            return {}
    # 1,250 is a fraction only if other cells show a decimal comma, and 1.250 is one only if they do not.
    decimal_marks = decimal_marks or {"."}
    return numerals if all(cell[-4] in decimal_marks for cell in doubtful) else {}


def _number(numeral: str) -> int | float:
    return int(numeral) if _WHOLE.fullmatch(numeral) else float(numeral)


def unused_names(stem: str, taken: Iterable[str], wanted: int = 1) -> list[str]:
    """Return the first `wanted` of `stem`, `stem 2` and so on that are not taken."""
    names, used = (f"{stem} {number}" if number > 1 else stem for number in count(1)), set(taken)
    return list(islice((name for name in names if name not in used), wanted))


def _collapse_spaces(cell: str) -> str:
    return " ".join(cell.split())
