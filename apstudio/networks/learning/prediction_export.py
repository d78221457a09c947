"""Writes a table with a classifier's predictions added, as CSV or as a workbook."""

from collections.abc import Sequence
from pathlib import Path

from apstudio.formats.cells.writing import format_csv, write_xlsx
from apstudio.formats.files import write_file
from apstudio.model.tables import Table, column_values, unused_names


def table_of_names(names: Sequence[str]) -> Table:
    """Return a table that lists pictures by name, to which their predictions can be added."""
    return Table(("name",), tuple((name,) for name in names))


def add_predictions(table: Table, predicted: Sequence[str]) -> list[Sequence[str]]:
    """Return the table's header and rows, with a last column `predicted` added."""
    # The new column is always called "predicted", so an existing column of that name is renamed.
    renamed = {"predicted": unused_names("predicted", table.columns)[0]}
    header = (*(renamed.get(name, name) for name in table.columns), "predicted")
    return [header, *((*row, name) for row, name in zip(table.rows, predicted, strict=True))]


def write_predictions(path: Path, table: Table, predicted: Sequence[str]) -> None:
    """Write the table with a column `predicted` added, as a workbook for .xlsx and else as CSV."""
    rows = add_predictions(table, predicted)
    if path.suffix.casefold() == ".xlsx":
        columns = [(header, *column_values(cells)) for header, *cells in zip(*rows, strict=True)]
        write_file(path, lambda file: write_xlsx([("", zip(*columns, strict=True))], file))
    else:
        text = format_csv(rows, newline="\r\n")
        # Without the byte order mark, Excel garbles text that is not ASCII.
        write_file(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
