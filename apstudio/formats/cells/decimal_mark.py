"""Tells whether the point in a number such as 1.250 marks thousands, as in German, or a fraction."""

import re
from collections.abc import Iterator

from apstudio.formats.cells.options import AmbiguityError
from apstudio.formats.cells.sheets import Grid, Sheet
from apstudio.i18n import _

_AROUND_NUMBER = " +-−€₽%"
_DOUBTFUL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_FRACTIONS = {".": re.compile(r"(\d[\d ,]*)?\.\d+([eE][-+]?\d+)?"), ",": re.compile(r"\d[\d .]*,\d+")}


def find_doubtful_columns(rows: Grid) -> dict[int, str]:
    """Map each column in which every point may mark thousands to a cell of it that reads both ways."""
    found = {}
    for index in range(len(rows[0]) if rows else 0):
        if all(map(_GROUPED.fullmatch, _numerals(rows, index, "."))) and (
            example := next(filter(_DOUBTFUL.fullmatch, _numerals(rows, index, ".")), None)
        ):
            found[index] = example
    return found


def guess_decimal_mark(sheet: Sheet, rows: Grid, doubtful: dict[int, str]) -> str:
    """Return the decimal mark that the table's other numbers show, or else a point.

    Raise `AmbiguityError` if they show both marks, or if they show none and semicolons separate the cells.
    """
    if any(_shows(rows, index, ",") or _has_millions(rows, index) for index in doubtful):
        return ","
    marks = [mark for mark in ".," if any(_shows(rows, index, mark) for index in range(len(rows[0])))]
    # Between commas, a cell such as "1,3" beside decimal points is a list of answers.
    has_both = len(marks) > 1 and sheet.options.separator != ","
    if has_both or (not marks and sheet.options.separator == ";"):
        message = _("The point in “{text}” may mark a fraction or thousands.")
        raise AmbiguityError(sheet.place, message.format(text=min(doubtful.values())), "decimal", (".", ","))
    return marks[0] if marks else "."


def remove_thousands_marks(rows: Grid, index: int) -> None:
    for row in rows:
        if _GROUPED.fullmatch(row[index].strip(_AROUND_NUMBER)):
            row[index] = row[index].replace(".", "")


def _numerals(rows: Grid, index: int, mark: str) -> Iterator[str]:
    """Yield the cells of a column that contain `mark` and end in a digit, without their signs and units."""
    cells = (row[index].strip(_AROUND_NUMBER) for row in rows if mark in row[index])
    return (cell for cell in cells if cell[-1].isdecimal())


def _shows(rows: Grid, index: int, mark: str) -> bool:
    """Return whether a column holds numbers in which `mark` can only be the decimal mark."""
    is_fraction = _FRACTIONS[mark].fullmatch
    # Beside 1,2,3, the cell 1,2 is a list too.
    if mark == "," and not all(map(is_fraction, _numerals(rows, index, mark))):
        return False
    return any(is_fraction(cell) and not _DOUBTFUL.fullmatch(cell) for cell in _numerals(rows, index, mark))


def _has_millions(rows: Grid, index: int) -> bool:
    return any(cell.count(".") > 1 for cell in _numerals(rows, index, "."))
