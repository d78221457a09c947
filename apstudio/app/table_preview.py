"""Reads a table for the import preview. After an error it still gives the raw cells to show."""

from dataclasses import dataclass, replace

from apstudio.app.import_source import ImportSource
from apstudio.app.read_options_form import Choices
from apstudio.errors import FileError
from apstudio.formats.cells.grid import Sheet
from apstudio.formats.cells.options import AmbiguityError, ReadOptions
from apstudio.formats.cells.table_file import TableReading, parse_table, select_sheet
from apstudio.i18n import _
from apstudio.model.tables import Table

SAMPLE_ROWS = 1_000
SAMPLE_COLUMNS = 100
_MAX_NAME_CHOICES = 2_000


@dataclass(frozen=True)
class TablePreview:
    """The table and reading options that an import preview shows. After an error, it has the raw cells."""

    table: Table
    options: ReadOptions
    choices: dict[str, Choices]
    reading: TableReading | None = None
    error: FileError | None = None

    @property
    def doubt(self) -> AmbiguityError | None:
        return self.error if isinstance(self.error, AmbiguityError) else None


def preview_table(source: ImportSource, options: ReadOptions) -> TablePreview:
    choices: dict[str, Choices] = {}
    sheet = None
    try:
        sheets = source.sheets(options)
        hidden = _("{name} (hidden)")
        choices["sheet"] = [(hidden.format(name=s.name) if s.hidden else s.name, s.name) for s in sheets]
        sheet = select_sheet(sheets, options.sheet)
        reading = parse_table(sheet)
    except FileError as error:
        if sheet is None:
            used = replace(options, encoding=source.guess_encoding())
            return TablePreview(Table((), ()), used, choices, error=error)
        # The user can choose the header even though the reader did not get as far as a guess.
        used = sheet.options if sheet.kinds else replace(sheet.options, header=options.header or 1)
        return TablePreview(_raw_cells(sheet), used, choices, error=error)
    # Freeing a long grid in one go would hold the GIL, and so stall the window.
    for each in sheets:
        while each.grid:
            each.grid.pop()
    columns = [(header or _("First column"), header) for header in reading.headers[:_MAX_NAME_CHOICES]]
    choices["names"] = [(_("No names"), False), *columns]
    return TablePreview(reading.table, reading.options, choices, reading)


def _raw_cells(sheet: Sheet) -> Table:
    rows = [row[:SAMPLE_COLUMNS] for row in sheet.grid[:SAMPLE_ROWS]]
    width = max(map(len, rows), default=0)
    padded = tuple((*row, *[""] * (width - len(row))) for row in rows)
    return Table(tuple(str(number + 1) for number in range(width)), padded)
