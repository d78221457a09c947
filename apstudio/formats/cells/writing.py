"""Writes tables as CSV or xlsx, keeping spreadsheets from running any of their text as a formula."""

import csv
import errno
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from apstudio.formats.cells.headers_and_totals import is_number
from apstudio.formats.files import AnyPath, file_error, write_file
from apstudio.i18n import _

Row: TypeAlias = Sequence[str | float | None]
"""The cells of one row of a table to write, with None for an empty cell."""

_MAX_SHEET_ROWS = 2**20
_MAX_SHEET_COLUMNS = 2**14
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NOT_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\]")


def escape_formula(name: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def escape_cell(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula, but leave numbers and lone signs as they are."""
    return cell if is_number(cell) or len(cell) == 1 else escape_formula(cell)


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@dataclass(frozen=True)
class ResultTable:
    title: str
    headers: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    """Sentences to show beside the table. They are not saved."""

    def save(self, path: AnyPath) -> None:
        """Write the table in the format that the name ends with: `.csv` or `.xlsx`."""
        rows, suffix = [self.headers, *self.rows], Path(path).suffix.casefold()
        if suffix == ".csv":
            write_file(path, lambda file: write_csv(rows, file))
        elif suffix == ".xlsx":
            write_file(path, lambda file: write_xlsx([(self.title, rows)], file))
        else:
            raise file_error(path, _("End the name with .csv or .xlsx."))


def csv_text(rows: Iterable[Iterable[object]], **dialect: Any) -> str:
    """Return the rows as `csv.writer` writes them. The caller must keep formulas out of the cells."""
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def format_csv(rows: Iterable[Iterable[str]], delimiter: str = ",", newline: str = "\n") -> str:
    """Return rows of text as CSV, with an apostrophe before each cell that would run as a formula."""
    return csv_text((map(escape_cell, row) for row in rows), delimiter=delimiter, lineterminator=newline)


def write_csv(rows: Iterable[Row], file: BinaryIO) -> None:
    """Write CSV with every text in quotes, so that it stays distinct from the numbers."""
    escaped = ([escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Without the byte order mark, Excel does not read the file as UTF-8.
    file.write(csv_text(escaped, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig"))


class _FullPrecisionFloat(float):
    """A float that formats with all its digits. XlsxWriter asks for 16, but some floats need 17."""

    def __format__(self, format_spec: str) -> str:
        return repr(float(self))


def sheet_name(title: str) -> str:
    return _NOT_IN_SHEET_NAME.sub(" ", title)[:31].strip("' ")


def write_xlsx(sheets: Iterable[tuple[str, Iterable[Row]]], file: BinaryIO) -> None:
    """Write a workbook with a sheet for each (title, rows). A sheet's first row and column are headers."""
    import xlsxwriter  # type: ignore[import-untyped]

    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for title, rows in sheets:
            sheet = book.add_worksheet(sheet_name(title) or None)
            sheet.freeze_panes(1, 1)
            widths: dict[int, int] = {}
            for down, row in enumerate(rows):
                # XlsxWriter would silently drop the cells beyond these limits.
                if down >= _MAX_SHEET_ROWS or len(row) > _MAX_SHEET_COLUMNS:
                    reason = _("a sheet holds at most {rows:,} rows and {columns:,} columns, so use .csv")
                    raise OSError(
                        errno.EFBIG, reason.format(rows=_MAX_SHEET_ROWS, columns=_MAX_SHEET_COLUMNS)
                    )
                for across, cell in enumerate(row):
                    if isinstance(cell, str) and cell:
                        sheet.write_string(down, across, cell, None if down and across else bold)
                        widths[across] = max(widths.get(across, 8), len(cell))
                    elif not isinstance(cell, str | None) and math.isfinite(cell):
                        number = _FullPrecisionFloat(cell) if isinstance(cell, float) else cell
                        sheet.write_number(down, across, number)
            for across, width in widths.items():
                sheet.set_column(across, across, min(width + 2, 50))
    file.write(packed.getvalue())
