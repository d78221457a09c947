"""Writes a table with a classifier's predictions added, as CSV or as a workbook."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from apstudio.formats.cells.writing import escape_cell
from apstudio.formats.files import AnyPath, write_file
from apstudio.model.tables import Table, column_values, unused_names


def table_of_names(names: Sequence[str]) -> Table:
    """Return a table that lists pictures by name, to which their predictions can be added."""
    return Table(("name",), tuple((name,) for name in names))


def write_predictions(path: AnyPath, table: Table, predicted: Sequence[str]) -> None:
    """Write the table with a column `predicted` added, as a workbook for .xlsx and else as CSV."""
    if Path(path).suffix.casefold() == ".xlsx":
        write_file(path, lambda file: _write_workbook(file, *_with_predictions(table, predicted)))
    else:
        text = format_predictions(table, predicted)
        # Without the byte order mark, Excel garbles text that is not ASCII.
        write_file(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def format_predictions(table: Table, predicted: Sequence[str]) -> str:
    """Return the table as CSV, with a column `predicted` added."""
    header, rows = _with_predictions(table, predicted)
    text = io.StringIO()
    csv.writer(text).writerows(map(escape_cell, row) for row in (header, *rows))
    return text.getvalue()


def _with_predictions(table: Table, predicted: Sequence[str]) -> tuple[Sequence[str], list[Sequence[str]]]:
    # The new column is always called "predicted", so an existing column of that name is renamed.
    renamed = {"predicted": unused_names("predicted", table.columns)[0]}
    header = (*(renamed.get(name, name) for name in table.columns), "predicted")
    return header, [(*row, name) for row, name in zip(table.rows, predicted, strict=True)]


def _write_workbook(file: BinaryIO, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for across, cells in enumerate(zip(header, *rows, strict=True)):
            for down, value in enumerate((cells[0], *column_values(cells[1:]))):
                if value not in (None, ""):
                    write = sheet.write_string if isinstance(value, str) else sheet.write_number
                    write(down, across, value)
