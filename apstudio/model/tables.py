"""A table kept in a project, and its two readings: as objects with features and as records."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _
from apstudio.model.cell_values import Value, features_of, values_of


@dataclass(frozen=True)
class Table:
    """Cells are the text that the user wrote. Every row is as long as `columns`."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    def objects(self) -> list[tuple[str, list[str]]]:
        """`(name, features)` for each row. The first column is the name."""
        for number, row in enumerate(self.rows, 1):
            if not row[0]:
                message = _("Row {number} of the table has no name in its first column. Fill it in.")
                raise ActionError(message.format(number=number))
        meanings = [features_of(header, cells) for header, cells in self._by_column()[1:]]
        return [
            (name, [meaning[cell] for meaning, cell in zip(meanings, cells, strict=True) if cell in meaning])
            for name, *cells in self.rows
        ]

    def records(self) -> list[dict[str, Value]]:
        """Each row by its headers. A column of numbers gives numbers, and None where it is empty."""
        columns = [values_of(cells) for _header, cells in self._by_column()]
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    def with_cells(self, top: int, left: int, block: Sequence[Sequence[str]]) -> "Table":
        """With the block laid over it from that cell on. It grows to take the block."""
        grown = self
        if (missing := left + max(map(len, block), default=0) - len(self.columns)) > 0:
            grown = self.with_new_columns(len(self.columns), missing)
        rows = list(grown.with_new_rows(len(self.rows), top + len(block) - len(self.rows)).rows)
        for number, cells in enumerate(block, top):
            rows[number] = (*rows[number][:left], *map(_tidy, cells), *rows[number][left + len(cells) :])
        return Table(grown.columns, tuple(rows))

    def with_new_rows(self, before: int, added: int = 1) -> "Table":
        blank = ("",) * len(self.columns)
        return Table(self.columns, self.rows[:before] + (blank,) * added + self.rows[before:])

    def with_new_columns(self, before: int, added: int = 1) -> "Table":
        headers = free_names(_("column"), self.columns, added)
        rows = tuple(row[:before] + ("",) * added + row[before:] for row in self.rows)
        return Table((*self.columns[:before], *headers, *self.columns[before:]), rows)

    def with_header(self, column: int, header: str) -> "Table":
        header = _tidy(header)
        if not header or header in self.columns[:column] + self.columns[column + 1 :]:
            raise ModelError(_("A column needs a header that no other column has."))
        return Table((*self.columns[:column], header, *self.columns[column + 1 :]), self.rows)

    def without_rows(self, numbers: Collection[int]) -> "Table":
        return Table(self.columns, tuple(row for at, row in enumerate(self.rows) if at not in numbers))

    def without_columns(self, numbers: Collection[int]) -> "Table":
        kept = [at for at in range(len(self.columns)) if at not in numbers]
        if not kept:
            raise ModelError(_("A table needs at least one column. Delete the table instead."))
        columns, *rows = (tuple([row[at] for at in kept]) for row in (self.columns, *self.rows))
        return Table(columns, tuple(rows))

    def _by_column(self) -> list[tuple[str, Sequence[str]]]:
        return list(zip(self.columns, zip(*self.rows, strict=True), strict=False))


def free_names(stem: str, taken: Iterable[str], wanted: int = 1) -> list[str]:
    """`stem`, `stem 2` and so on, but for those taken."""
    names, used = (f"{stem} {number}" if number > 1 else stem for number in count(1)), set(taken)
    return list(islice((name for name in names if name not in used), wanted))


def rename_table_in(program: str, old_name: str, new_name: str) -> str:
    """Where it is given to `objects` or `rows`: directly, or as the value of a name that is."""
    reading = r"\b(?:objects|rows)\(\s*(?:table\s*=\s*)?"
    carriers = set(re.findall(reading + r"(\w+)\s*\)", program))
    before = "|".join([reading, *(rf"\b{name}\s*=\s*" for name in carriers)])

    def renamed(match: re.Match[str]) -> str:
        # The same quotes, since it may stand inside an f-string.
        return match[1] + match[2] + re.sub(rf"[\\{match[2]}]", r"\\\g<0>", new_name) + match[2]

    return re.sub(rf"""({before})(["']){re.escape(old_name)}\2""", renamed, program)


def _tidy(cell: str) -> str:
    return " ".join(cell.split())
