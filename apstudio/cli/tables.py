"""`apstudio table`, which shows how a file is read."""

from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.cli.read_options import format_option, with_read_options
from apstudio.formats.cells.options import GUESS, TABLE_OPTIONS, ReadOptions
from apstudio.formats.cells.table_file import read_table_file
from apstudio.formats.cells.writing import format_csv
from apstudio.i18n import _


@with_read_options(TABLE_OPTIONS)
def show_table(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_("A table: text, ARFF or a workbook."))],
    as_json: Annotated[
        bool, typer.Option("--json", help=_("Print one object with the columns, rows and options."))
    ] = False,
    read_options: ReadOptions = GUESS,
) -> None:
    reading = read_table_file(file, read_options)
    table = reading.table
    used = {name: value for name in TABLE_OPTIONS if (value := getattr(reading.options, name)) is not None}
    if as_json:
        report = {"columns": table.columns, "rows": table.rows, "options": used, "notes": reading.notes}
        console.print_json(report)
        return
    # These go to standard error so that the output can be saved as a CSV file.
    flags = " ".join(format_option(name, value) for name, value in used.items())
    for line in (_("Read with {options}").format(options=flags), *reading.notes):
        console.print_error(line)
    console.print_result(format_csv((table.columns, *table.rows)).removesuffix("\n"))
