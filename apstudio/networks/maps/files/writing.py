"""A map as CSV, xlsx or GraphML."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from apstudio.formats.cells.formulas import guarded
from apstudio.formats.files import AnyPath, file_error, write_file
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.graphml import write_graphml

Row = Sequence[str | float]

# Above this a matrix would pass the limits on what can be read.
_WIDEST_MATRIX = 1_500
_NOT_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\]")
_CONCEPT_SHEET = "Concepts"


def write_map(chart: CognitiveMap, path: AnyPath) -> None:
    """In the format that the name ends with: `.csv`, `.xlsx` or `.graphml`."""
    write = _WRITERS.get(Path(path).suffix.casefold())
    if write is None:
        raise file_error(
            path, _("A map is written as .csv, .xlsx or .graphml. End the name with one of them.")
        )
    if not chart.concepts:
        raise file_error(path, _("The map has no concepts, so there is nothing to write."))
    write_file(path, lambda file: write(chart, file))


def _rows(chart: CognitiveMap) -> Iterator[Row]:
    if len(chart.concepts) > _WIDEST_MATRIX:
        yield "Source", "Target", "Weight"
        yield from ((name,) for name in chart.concepts)
        yield from chart.named_links()
        return
    # Text in the corner shows that the first row is labels, even if they are numbers.
    yield "Cause \\ effect", *chart.concepts
    for name, weights in zip(chart.concepts, chart.weights, strict=True):
        yield name, *(int(weight) if weight.is_integer() else weight for weight in weights.tolist())


def _write_csv(chart: CognitiveMap, file: BinaryIO) -> None:
    text = io.StringIO()
    rows = ([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in _rows(chart))
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    # Excel takes the file for UTF-8 only with the mark.
    file.write(text.getvalue().encode("utf-8-sig"))


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, format_spec: str) -> str:
        return repr(float(self))


def _write_xlsx(chart: CognitiveMap, file: BinaryIO) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    title = _NOT_IN_SHEET_NAME.sub(" ", chart.name)[:31].strip("' ")
    sheets = {title if title.casefold() not in ("", _CONCEPT_SHEET.casefold()) else "Sheet1": _rows(chart)}
    if chart.positions or chart.groups or chart.notes:
        sheets[_CONCEPT_SHEET] = _concept_rows(chart)
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, 0, min(max(14, *map(len, chart.concepts)) + 2, 50))
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(down, across, cell, None if down and across else bold)
                    else:
                        sheet.write_number(down, across, _Exact(cell) if isinstance(cell, float) else cell)
    file.write(packed.getvalue())


def _concept_rows(chart: CognitiveMap) -> Iterator[Row]:
    yield "Name", "Group", "Notes", "X", "Y"
    for name in chart.concepts:
        yield name, chart.groups.get(name, ""), chart.notes.get(name, ""), *chart.positions.get(name, ())


_WRITERS: dict[str, Callable[[CognitiveMap, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".graphml": write_graphml,
}
