"""A table kept in a project, and its two readings: as objects with features and as records."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from apstudio.errors import ActionError
from apstudio.i18n import _

Value: TypeAlias = str | int | float | None

# The last two are the Latin x and the Cyrillic х.
_YES = frozenset({"1", "1.0", "true", "yes", "y", "+", "да", "истина", "✓", "x", "х"})
_NO = frozenset({"0", "0.0", "false", "no", "n", "-", "−", "–", "—", "нет", "ложь", ""})

# A leading zero marks a code such as 007, and so do more digits than a count has.
_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})")
_FRACTION = re.compile(rf"({_WHOLE.pattern}([.,][0-9]*)?|[+-]?[.,][0-9]+)([eE][+-]?[0-9]{{1,2}})?")
_THOUSANDS_OR_FRACTION = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


@dataclass(frozen=True)
class Table:
    """Cells are the text that the user wrote. Every row is as long as `columns`."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    def objects(self) -> list[tuple[str, list[str]]]:
        """`(name, features)` for each row. The first column is the name."""
        for number, row in enumerate(self.rows, 1):
            if not row[0]:
                message = _("Row {number} of the table has no name. Fill in its “{column}”.")
                raise ActionError(message.format(number=number, column=self.columns[0]))
        meanings = [_features(header, cells) for header, cells in self._by_column()[1:]]
        return [
            (name, [meaning[cell] for meaning, cell in zip(meanings, cells, strict=True) if cell in meaning])
            for name, *cells in self.rows
        ]

    def records(self) -> list[dict[str, Value]]:
        """Each row by its headers. A column of numbers gives numbers, and None where it is empty."""
        columns = [_values(cells) for _header, cells in self._by_column()]
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    def _by_column(self) -> list[tuple[str, Sequence[str]]]:
        return list(zip(self.columns, zip(*self.rows, strict=True), strict=False))


def _features(header: str, cells: Sequence[str]) -> dict[str, str]:
    """The feature that each cell of a column stands for, if any."""
    folded = {cell: cell.casefold() for cell in set(cells)}
    spellings = set(folded.values())
    # Alone, x and y each mean yes. Together they are two values.
    if spellings <= _YES | _NO and not {"x", "y"} <= spellings:
        return {cell: header for cell, spelling in folded.items() if spelling in _YES}
    return {cell: f"{header}={cell}" for cell in folded if cell}


def _values(cells: Sequence[str]) -> Sequence[Value]:
    plain = {cell: cell.replace("−", "-") for cell in set(cells) if cell}
    if not plain or not all(map(_FRACTION.fullmatch, plain.values())):
        return cells
    with_comma = [text for text in plain.values() if "," in text]
    if with_comma and all(map(_THOUSANDS_OR_FRACTION.fullmatch, with_comma)):
        return cells
    numbers = {
        cell: int(text) if _WHOLE.fullmatch(text) else float(text.replace(",", "."))
        for cell, text in plain.items()
    }
    return [numbers.get(cell) for cell in cells]
