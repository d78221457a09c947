"""A map as CSV, xlsx or GraphML."""

import csv
import io
import re
import warnings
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
_LONGEST_CELL = 32_767


class ExportWarning(UserWarning):
    """The format of a file has no place for some part of a map."""


def write_map(chart: CognitiveMap, path: AnyPath, *, warn: bool = True) -> None:
    """Write the map in the format that the name ends with: `.graphml`, `.xlsx` or `.csv`.

    Only GraphML keeps everything. An `ExportWarning` names what another would drop, before it is written,
    unless `warn` is false.
    """
    write = _WRITERS.get(Path(path).suffix.casefold())
    if write is None:
        raise file_error(
            path, _("End the name with .graphml, which keeps the whole map, or with .xlsx or .csv.")
        )
    if not chart.concepts:
        raise file_error(path, _("The map has no concepts, so there is nothing to write."))
    if warn and (warning := export_warning(chart, path)):
        warnings.warn(f"{path}: {warning}", ExportWarning, stacklevel=2)
    write_file(path, lambda file: write(chart, file))


def export_warning(chart: CognitiveMap, path: AnyPath) -> str:
    """Return a sentence that says what a file of this name would drop, or "" if it would keep all."""
    suffix = Path(path).suffix.casefold()
    if suffix not in (".csv", ".xlsx"):
        return ""
    parts: dict[str, object] = {
        _("the experts' maps ({count:,})").format(count=len(chart.experts)): chart.experts,
        _("the scenarios ({count:,})").format(count=len(chart.scenarios)): chart.scenarios,
        _("the recipe by which it runs"): chart.recipe.plain(),
        _("the method of merging"): chart.pooling.plain(),
        _("the expert's weight"): chart.credibility != 1,
        _("the description"): chart.description,
        _("the notes on links"): chart.link_notes,
    }
    if suffix == ".csv":
        parts[_("the notes on concepts")] = chart.notes
        parts[_("the groups")] = chart.groups
        parts[_("the positions")] = chart.positions
    else:
        too_long = any(len(note) > _LONGEST_CELL for note in chart.notes.values())
        parts[_("the ends of notes that are too long for a cell")] = too_long
    dropped = ", ".join(part for part, present in parts.items() if present)
    message = _("A {suffix} file drops {parts}. A .graphml file keeps everything.")
    return message.format(suffix=suffix, parts=dropped) if dropped else ""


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
