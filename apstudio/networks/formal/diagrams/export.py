"""Export diagrams and state cycles as CSV and SVG."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

from apstudio.formats.cells.writing import csv_text
from apstudio.formats.files import AnyPath, file_error, write_file
from apstudio.i18n import _
from apstudio.networks.formal.diagrams.svg import fits_venn, table_svg, venn_svg
from apstudio.networks.formal.diagrams.word_diagram import (
    DiagramTable,
    StateCycle,
    WordDiagram,
    all_words,
    make_result_table,
)

Results: TypeAlias = WordDiagram | Sequence[WordDiagram] | Sequence[StateCycle]


def to_csv(results: Results) -> str:
    """Return a formal net's truth tables (diagrams) or state cycles as CSV, a row per combination of inputs.

    Fractions get numerator and denominator columns, since a spreadsheet reads 1/2 as a date. Diagrams over
    different inputs get a table each, with an empty line between the tables.
    """
    groups = [list(group) for _letters, group in groupby(_as_list(results), lambda each: each.letters)]
    return "\r\n".join(_table_csv(make_result_table(group)) for group in groups or [[]])


def _table_csv(table: DiagramTable) -> str:
    words = all_words(len(table.letters))
    columns: list[Sequence[object]] = [
        [letter, *(word[place] for word in words)] for place, letter in enumerate(table.letters)
    ]
    for title, values, diagram in table.by_column():
        if diagram and (diagram.shares or any(value.denominator > 1 for value in diagram)):
            columns += [
                [title, *(f"{float(value):.15g}" for value in diagram)],
                [_("{title}: numerator").format(title=title), *(value.numerator for value in diagram)],
                [_("{title}: denominator").format(title=title), *(value.denominator for value in diagram)],
            ]
        else:
            columns.append([title, *values])
        if diagram and (diagram.shares or diagram.unreliable):
            marks = (_("no") if diagram.is_unreliable(row) else _("yes") for row in range(len(words)))
            columns.append([_("{title}: reliable").format(title=title), *marks])
    return csv_text(zip(*columns, strict=True))


def to_svg(results: Results, venn: bool | None = None) -> str:
    """Return diagrams or state cycles as SVG text.

    `venn` chooses Venn diagrams or a table. By default, diagrams of up to four inputs are Venn diagrams.
    """
    listed = _as_list(results)
    table = make_result_table(listed)
    return venn_svg(listed) if (fits_venn(listed) if venn is None else venn) else table_svg(table)


def export(results: Results, path: AnyPath, venn: bool | None = None) -> None:
    """Write `to_csv` or `to_svg` of the results to `path`, according to its suffix.

    Raises:
        FileError: If the suffix is neither `.csv` nor `.svg`, or the file cannot be written.
    """
    match Path(path).suffix.lower():
        case ".csv":
            data = to_csv(results).encode("utf-8-sig")
        case ".svg":
            data = to_svg(results, venn).encode()
        case _:
            raise file_error(
                path, _("Diagrams are exported as .csv or .svg. End the name with one of these.")
            )
    write_file(path, data)


def _as_list(results: Results) -> list[Any]:
    return [results] if isinstance(results, WordDiagram) else list(results)
