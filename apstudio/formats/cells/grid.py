"""A file as grids of text cells: a workbook's sheets, or text whatever its encoding and separator."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

import charset_normalizer

from apstudio.formats.cells import workbook
from apstudio.formats.files import file_error, read_bytes
from apstudio.i18n import _

Grid: TypeAlias = list[list[str]]
"""Rows as a spreadsheet numbers them, empty ones included. They may differ in length."""

MAX_BYTES = 50 * 10**6
MAX_CELLS = 5_000_000

_ENCODINGS = ["utf_8", "utf_16", "cp1251"]
# On a draw the earlier wins: cells hold commas far more often than tabs or semicolons.
_SEPARATORS = "\t;|,"
_SEPARATORS_COMMON_IN_TEXT = ": "
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?(?=[\r\n])', re.IGNORECASE)
# The fences round a pasted block and the rule under a table's header.
_MARKDOWN = re.compile(r"^(```\w*|\|?( *:?-{3,}:? *\|)+ *:?-{3,}:? *\|?) *(?=\r?$)", re.MULTILINE)
_END = "\0"


@dataclass(frozen=True)
class Sheet:
    source_name: str
    grid: Grid
    name: str = ""
    """Text has one sheet, without a name."""
    hidden: bool = False

    @property
    def place(self) -> str:
        """How a message names it."""
        if not self.name:
            return self.source_name
        return _("{file}: sheet “{name}”").format(file=self.source_name, name=self.name)


def read_sheets(path: Path) -> list[Sheet]:
    return sheets_in(read_bytes(path, MAX_BYTES), str(path))


def sheets_in(data: bytes, source_name: str) -> list[Sheet]:
    """By the content, whatever the file is called. A workbook's empty sheets are dropped."""
    if not workbook.is_workbook(data):
        return [Sheet(source_name, parse_grid(decoded_text(data, source_name), source_name))]
    check_cells(source_name, workbook.cells_spanned(data, source_name))
    sheets = [
        Sheet(source_name, grid, name, hidden)
        for name, grid, hidden in workbook.sheets_of(data, source_name)
        if any(map(any, grid))
    ]
    return sheets or [Sheet(source_name, [])]


def decoded_text(data: bytes, source_name: str) -> str:
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    # Not the library's best(), which takes UTF-8 with a few rare signs for Windows-1251.
    decoded = min(matches, key=lambda match: match.encoding == "cp1251", default=None)
    if decoded is None or _END in str(decoded):
        raise file_error(source_name, _("This is not a text table. Save it as CSV in UTF-8, or as xlsx."))
    return str(decoded).removeprefix("\ufeff")


def parse_grid(text: str, source_name: str, wide: bool = False, separator: str = "") -> Grid:
    """`wide` says that it has several columns, so that spaces part them if nothing else does."""
    if "```" in text or "---" in text:
        text = _MARKDOWN.sub("", text)
    hint = _EXCEL_HINT.match(text)
    lines = io.StringIO(text[hint.end() :] if hint else text, newline=None)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator = separator or (hint[1] if hint else _separator(sample, wide))
    grid: Grid = []
    cells = 0
    try:
        # A quote that is never closed swallows the end mark with the rest of the file.
        for row in _rows(chain(sample, lines, [_END]), separator):
            if row == [_END]:
                return grid
            if row and _END in row[-1]:
                break
            cells += len(row) or 1
            check_cells(source_name, cells)
            grid.append([" ".join(cell.split()) for cell in row])
    except csv.Error:
        pass
    message = _("A cell opens a quote that is never closed, or is far too long. Close or remove the quote.")
    raise file_error(source_name, message, row_place(len(grid) + 1))


def check_cells(source_name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        message = _("A file can hold at most {most:,} cells, with the empty ones between. Remove some.")
        raise file_error(source_name, message.format(most=MAX_CELLS))


def row_place(number: int) -> str:
    return _("row {number}").format(number=number)


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(sample: list[str], wide: bool) -> str:
    """The one that splits most lines, and most alike. csv.Sniffer is misled by titles and decimal commas."""
    lines = [line[: csv.field_size_limit() // 2].strip(" \n") for line in sample if line.strip()]

    def splits(separator: str) -> tuple[int, int]:
        lengths = Counter(len(row) for line in lines for row in _rows([line], separator) if len(row) > 1)
        return lengths.total(), max(lengths.values(), default=0)

    best = max(_SEPARATORS, key=lambda separator: sum(splits(separator)))
    if splits(best)[0] * 3 >= len(lines):
        return best
    even = (each for each in _SEPARATORS_COMMON_IN_TEXT if splits(each)[1] >= 0.8 * len(lines))
    return next(even, " " if wide else "\t")
