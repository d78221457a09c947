"""Reads the sheets of an xlsx, xls or ods workbook, and counts their cells before they are loaded."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import TypeAlias

from apstudio.formats.files import check_size, file_error
from apstudio.i18n import _
from apstudio.text_utils import normalize_unicode

Merges: TypeAlias = dict[int, dict[int, int]]
"""Cells merged over several rows, as {first row: {column: last row}}. Rows count from 1, columns from 0."""

MAX_UNPACKED = 300 * 10**6

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MAX_CACHED = 10_000
_CHUNK = 1 << 22

# A cell that closes its own tag has a style and no value.
_XLSX_COLUMN = re.compile(rb"""r=["']([A-Za-z]{1,7})\d+["'][^>/]*>""")
_XLSX_ROW = re.compile(rb"""r=["'][A-Za-z]{1,7}(\d{1,10})["'][^>/]*>""")
_ODS_ROWS = re.compile(rb"""number-rows-repeated=["'](\d{1,18})""")
_ODS_COLUMNS = re.compile(rb"""number-columns-repeated=["'](\d{1,18})""")
_ODS_SPAN = re.compile(rb"""number-rows-spanned=["'](\d{1,18})""")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b[^>]*>")
_ODS_ROW = re.compile(rb"<table:table-row(?![\w-])[^>]*>")
_ODS_SHEET = re.compile(rb"<table:table[\s>]")
# The DIMENSIONS record: first and last row, first and last column.
_XLS_EXTENT = re.compile(rb"\x00\x02\x0e\x00(..\0\0..[\0\1]\0.\0.[\0\1])\0\0", re.DOTALL)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def count_cells(data: bytes, source_name: str) -> int:
    """Return how many cells, empty or not, the calamine library would allocate to load this workbook.

    For each sheet that is the rectangle up to its last filled row and column.
    """
    if data.startswith(_COMPOUND_FILE):
        extents = (struct.unpack("<IIHH", record) for record in _XLS_EXTENT.findall(data))
        return sum(rows * columns for _top, rows, _left, columns in extents)
    with _workbook_errors(source_name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(source_name, sum(member.file_size for member in archive.infolist()), MAX_UNPACKED)
        if {"xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist()):
            raise zipfile.BadZipFile
        cells = 0
        for member in archive.infolist():
            # If a zip member is larger than its stated size, reading that size fails its checksum.
            with archive.open(member) as file:
                content = file.read(member.file_size + 1)
            cells += _ods_cells(content) if member.filename == "content.xml" else _xlsx_cells(content)
        return cells


def load_sheets(data: bytes, source_name: str) -> Iterator[tuple[str, list[list[str]], bool, Merges]]:
    """Yield each sheet's name, its cells as text, whether it is hidden, and its merged cells."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _workbook_errors(source_name), CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        # calamine does not read the merged cells of ods.
        ods = _ods_sheets(data)
        for index, about in enumerate(book.sheets_metadata):
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=not ods)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                merges: Merges = {}
                for (top, left), (bottom, _right) in (
                    _ods_merged_ranges(b"".join(ods[index : index + 1])) if ods else sheet.merged_cell_ranges
                ):
                    if bottom > top:
                        merges.setdefault(top + 1, {})[left] = bottom + 1
                yield about.name, _texts(rows), about.visible != SheetVisibleEnum.Visible, merges


def fill_merged(rows: dict[int, list[str]], merges: Merges) -> dict[int, list[str]]:
    """Return the numbered rows with the text of each merged cell repeated in all the rows that it spans.

    Only cells that start in one of `rows` are repeated, so a merged title or header stays out of the data.
    """
    if not merges:
        return rows
    filled = {}
    spans: dict[int, tuple[int, str]] = {}
    for number, row in rows.items():
        spans = {at: (last, text) for at, (last, text) in spans.items() if last >= number}
        filled[number] = [cell or (spans[at][1] if at in spans else "") for at, cell in enumerate(row)]
        spans |= {at: (last, row[at]) for at, last in merges.get(number, {}).items() if at < len(row)}
    return filled


def _texts(rows: Iterable[Sequence[object]]) -> list[list[str]]:
    """Convert a sheet's cell values to text, caching the text of the first 10,000 or so distinct numbers."""
    known: dict[object, str] = {}
    grid = []
    for row in rows:
        if len(known) < _MAX_CACHED:
            known |= {
                cell: _text(cell) for cell in {cell for cell in row if type(cell) is float}.difference(known)
            }
            grid.append([known[cell] if type(cell) is float else _text(cell) for cell in row])
        else:
            grid.append(list(map(_text, row)))
    return grid


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, str):
        return cell and " ".join(normalize_unicode(cell).split())
    if isinstance(cell, bool):
        return str(cell).upper()
    # An error such as #DIV/0! has its text as a value.
    return str(getattr(cell, "value", cell))


@contextmanager
def _workbook_errors(source_name: str) -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise file_error(source_name, _("The workbook has a password. Save a copy without one.")) from None
    except BaseException as error:
        broken = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
        # A panic in calamine's Rust code has no class that can be imported.
        if not isinstance(error, broken) and type(error).__name__ != "PanicException":
            raise
        message = _("This is a damaged workbook, or none at all. Save it again as xlsx, xls, ods or CSV.")
        raise file_error(source_name, message) from error


def _xlsx_cells(content: bytes) -> int:
    if b"sheetData" not in content:
        return 0
    letters: set[bytes] = set()
    rows = 0
    for start in range(0, len(content), _CHUNK):
        end = start + _CHUNK + 1000
        letters.update(_XLSX_COLUMN.findall(content, start, end))
        rows = max([rows, *map(int, set(_XLSX_ROW.findall(content, start, end)))])
    columns = (reduce(lambda number, letter: number * 26 + letter % 32, name, 0) for name in letters)
    # A cell in the XML may omit its row and column.
    return max(rows * max(columns, default=0), content.count(b"</c>"))


def _ods_cells(content: bytes) -> int:
    cells = 0
    for sheet in _ODS_SHEET.split(content):
        height = width = 0
        for number, row in _ods_rows(sheet):
            if (last_value := row.rfind(b"office:value-type")) >= 0:
                filled = row[: row.find(b">", last_value)]
                written = filled.count(b"<table:table-cell") + filled.count(b"<table:covered-table-cell")
                width = max(width, written + sum(int(times) - 1 for times in _ODS_COLUMNS.findall(filled)))
                height = number
        cells += height * width
    return cells


def _ods_sheets(data: bytes) -> list[bytes]:
    """Return the XML of each sheet of an ods workbook, or [] for a workbook in another format."""
    if not data.startswith(_ZIP):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return (
            _ODS_SHEET.split(archive.read("content.xml"))[1:] if "content.xml" in archive.namelist() else []
        )


def _ods_rows(sheet: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each row's number, from 1, and the XML of its cells. A repeated row gives its last number."""
    number = 0
    for row in _ODS_ROW.finditer(sheet):
        number += int(repeated[1]) if (repeated := _ODS_ROWS.search(row[0])) else 1
        end = sheet.find(b"<table:table-row", row.end())
        yield number, sheet[row.end() : end if end > 0 else None]


def _ods_merged_ranges(sheet: bytes) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the first and last (row, column), from 0, of the first column of each merged cell."""
    for number, row in _ods_rows(sheet):
        column = 0
        for cell in _ODS_CELL.findall(row) if _ODS_SPAN.search(row) else ():
            if span := _ODS_SPAN.search(cell):
                yield (number - 1, column), (number + int(span[1]) - 2, column)
            column += int(repeated[1]) if (repeated := _ODS_COLUMNS.search(cell)) else 1
