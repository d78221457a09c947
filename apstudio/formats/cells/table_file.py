"""The table in a grid of cells: where its header is, and which rows and columns hold something."""

from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import median_high

from apstudio.errors import suggestion
from apstudio.formats.cells.grid import Grid, Sheet, check_cells, read_sheets, row_place
from apstudio.formats.files import AnyPath, file_error
from apstudio.i18n import _
from apstudio.model.tables import Table


def read_table(path: AnyPath, sheet: str | None = None) -> Table:
    """From text or a workbook. Without `sheet`, from the first one that looks like a table."""
    sheets = read_sheets(Path(path))
    chosen = main_sheet(sheets) if sheet is None else _sheet_named(sheets, sheet)
    return table_in(chosen.grid, chosen.place)


def main_sheet(sheets: list[Sheet]) -> Sheet:
    """The first that is shown and has several rows of several cells, which a cover page has not."""

    def is_cover(sheet: Sheet) -> bool:
        wide_rows = (row for row in sheet.grid if len(row) - row.count("") > 1)
        return len(list(islice(wide_rows, 2))) < 2

    return min(sheets, key=lambda sheet: (sheet.hidden, is_cover(sheet)))


def _sheet_named(sheets: list[Sheet], name: str) -> Sheet:
    for sheet in sheets:
        if sheet.name.casefold() == name.casefold():
            return sheet
    message = _("There is no sheet “{name}” with anything in it.").format(name=name)
    raise file_error(sheets[0].source_name, message + suggestion(name, (sheet.name for sheet in sheets)))


def table_in(grid: Grid, source_name: str) -> Table:
    rows = {number: row for number, row in enumerate(grid, 1) if any(row)}
    if not rows:
        raise file_error(source_name, _("The table is empty. It needs a header and a row for each thing."))
    top = _header_number(rows)
    header = rows[top]
    body = {number: row for number, row in rows.items() if number > top}
    used = _used_columns([header, *body.values()])
    check_cells(source_name, len(used) * len(body))
    # Only the column of names may lack a header. Elsewhere that is the sign of a split cell or a title.
    for index in used[1:]:
        if not _cell(header, index):
            number, stray = next((number, row[index]) for number, row in body.items() if _cell(row, index))
            message = _(
                "The cell “{cell}” has no header above it in row {top}. "
                "Give every column a header, and put quotes round a cell that holds the separator."
            )
            raise file_error(source_name, message.format(cell=stray[:60], top=top), row_place(number))
    columns = tuple(header[index] for index in used)
    repeated, times = Counter(columns).most_common(1)[0]
    if times > 1:
        message = _("More than one column is headed “{header}”. Check the header, and rename one of them.")
        raise file_error(source_name, message.format(header=repeated[:60]), row_place(top))
    return Table(columns, tuple(tuple([_cell(row, index) for index in used]) for row in body.values()))


def _cell(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _used_columns(rows: list[list[str]]) -> list[int]:
    return sorted({index for row in rows for index, cell in enumerate(row) if cell})


def _header_number(rows: dict[int, list[str]]) -> int:
    """The first row that is no title: one much narrower than the table, or narrower and set apart."""
    filled = {number: len(row) - row.count("") for number, row in rows.items()}
    usual = median_high([count for count in filled.values() if count > 1] or [1])
    first_column = _used_columns([row for number, row in rows.items() if filled[number] >= usual])[0]

    def is_title(number: int) -> bool:
        # A header may leave the corner above the names empty.
        width = filled[number] + (not any(rows[number][: first_column + 1]))
        return width * 2 <= usual or (width < usual and number + 1 not in rows)

    return next(number for number in rows if not is_title(number))
