"""Reads the patterns of a Hopfield net or BAM from a table file: one per row, or as pictures in cells."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apstudio.formats.cells.headers_and_totals import used_columns
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.formats.cells.sheets import Grid, Sheet, read_sheets, row_place
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.memories.patterns import Layer, Signs, signs_of

_ON = re.compile(r"\+?1([.,]0+)?|[+#*xх]|true|yes|да|истина", re.IGNORECASE)
_OFF = re.compile(r"([-−]1|0)([.,]0+)?|[-−.]|false|no|нет|ложь", re.IGNORECASE)
_RUN = re.compile(r"[01]{2,}|[#.]{2,}|[-+]{2,}")


class _Row(NamedTuple):
    number: int
    cells: list[str]
    values: list[list[bool]]
    """Each cell's on/off values: usually one, several for a cell such as 101010, or none for a name."""


def read_patterns(
    path: Path, layers: Sequence[Layer], options: ReadOptions = GUESS
) -> list[tuple[str, Signs]]:
    """Read a table file's patterns as (name, ±1 values). An unnamed one takes its sheet's or file's name."""
    sheets = [sheet for sheet in read_sheets(path, options) if not sheet.hidden]
    found = [
        each
        for sheet in sheets
        for each in _sheet_patterns(sheet, sheet.name if len(sheets) > 1 else path.stem, layers)
    ]
    if not found:
        message = _("No pattern was found. Write 1 for a neuron that is on, and 0 or −1 for off.")
        raise file_error(path, message)
    return found


def _sheet_patterns(sheet: Sheet, name: str, layers: Sequence[Layer]) -> list[tuple[str, Signs]]:
    rows = _data_rows(sheet.grid)
    if not rows:
        return []
    size = sum(layer.size for layer in layers)
    if len(layers) == 1 and layers[0].rows > 1 and len(rows) % layers[0].rows == 0:
        lines = [_flatten(row.values) for row in rows]
        if all(
            len(line) == layers[0].columns and all(row.values) for line, row in zip(lines, rows, strict=True)
        ):
            pictures = signs_of(lines).reshape(-1, layers[0].rows * layers[0].columns)
            return [(name, picture[:size]) for picture in pictures]
    # In one table either every row starts with a name or none does.
    named = not all(row.values[0] for row in rows) or len(_flatten(rows[0].values[1:])) == size
    return [((named and row.cells[0]) or name, _row_signs(sheet, row, int(named), size)) for row in rows]


def _data_rows(grid: Grid) -> list[_Row]:
    """Return the rows below any title and header, without columns that are entirely empty."""
    meanings = {cell: _parse_cell(cell) for cell in {cell for cells in grid for cell in cells}}
    filled = [(number, cells) for number, cells in enumerate(grid, 1) if any(cells)]
    starts = (place for place, (_number, cells) in enumerate(filled) if _is_data(cells, meanings))
    body = filled[next(starts, len(filled)) :]
    used = used_columns([cells for _number, cells in body])
    kept = ((number, [cells[index] for index in used if index < len(cells)]) for number, cells in body)
    return [_Row(number, cells, [meanings[cell] for cell in cells]) for number, cells in kept]


def _is_data(cells: list[str], meanings: dict[str, list[bool]]) -> bool:
    """Return whether most of a row's filled cells mean on or off, ignoring the first if there are others."""
    filled = [cell for cell in cells if cell]
    judged = filled[1:] or filled
    return 2 * sum(bool(meanings[cell]) for cell in judged) > len(judged)


def _parse_cell(cell: str) -> list[bool]:
    if _ON.fullmatch(cell) or _OFF.fullmatch(cell):
        return [bool(_ON.fullmatch(cell))]
    return [mark in "1#+" for mark in cell] if _RUN.fullmatch(cell) else []


def _flatten(values: list[list[bool]]) -> list[bool]:
    return [value for cell in values for value in cell]


def _row_signs(sheet: Sheet, row: _Row, first: int, size: int) -> Signs:
    place = row_place(row.number)
    for cell, values in zip(row.cells[first:], row.values[first:], strict=True):
        if not values:
            message = _("The cell “{cell}” is neither on nor off. Write 1 for on, and 0 or −1 for off.")
            raise file_error(sheet.place, message.format(cell=cell[:60]), place)
    found = _flatten(row.values[first:])
    if len(found) != size:
        message = _(
            "The row has {count} values, but the memory has {size} neurons. "
            "Change its size in the inspector, or correct the row."
        )
        raise file_error(sheet.place, message.format(count=len(found), size=size), place)
    return signs_of(found)
