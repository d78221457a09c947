"""Reads the observed time series to which a cognitive map's weights are fitted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from apstudio.errors import did_you_mean
from apstudio.formats.cells.headers_and_totals import is_index_header
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.formats.cells.table_file import read_table_file
from apstudio.formats.files import AnyPath, as_file_errors, file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import name_key
from apstudio.networks.maps.files.time_order import (
    ROW_NUMBER,
    fill_down,
    find_matching,
    sort_runs,
    time_columns,
)
from apstudio.networks.maps.files.weights import THOUSANDS_OR_FRACTION, parse_float
from apstudio.networks.maps.links import Floats
from apstudio.text_utils import normalize_number

_RUN = re.compile(r"run|series|case|trial|прогон|серия|ряд|опыт")
_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Series:
    concepts: list[str]
    runs: list[Floats]
    """An array for each observed run, with a row per time step and a column per concept. NaN is missing."""

    def normalized(self, lowest: float = 0) -> "Series":
        """Return a copy with each concept scaled linearly to fill the middle 80% of [`lowest`, 1]."""
        rows = np.vstack(self.runs)
        least, most = np.nanmin(rows, axis=0), np.nanmax(rows, axis=0)
        gain = (1 - lowest) * (1 - 2 * _MARGIN) / np.where(most > least, most - least, 1)
        return replace(self, runs=[(run - (least + most) / 2) * gain + (1 + lowest) / 2 for run in self.runs])


def read_series(path: AnyPath, concepts: Sequence[str] | None = None, options: ReadOptions = GUESS) -> Series:
    """Read time series of concept levels from a table with a row per time step and a column per concept.

    Only the columns named in `concepts` are read, if it is given. A column headed Run, Trial or the like
    divides the rows into runs. A column of dates, or one headed Year, Step or the like, orders the rows.
    """
    table = read_table_file(path, replace(options, names=False, gather=False)).table
    if len(table.rows) < 2:
        raise file_error(path, _("Fitting needs a run with at least two rows."))
    columns = {name: [row[at] for row in table.rows] for at, name in enumerate(table.columns)}
    by_key = {name_key(name): name for name in columns}
    chosen = set(map(name_key, concepts or ()))
    others = {name: cells for name, cells in columns.items() if name_key(name) not in chosen}
    times, run = time_columns(others), find_matching(_RUN, others)
    reserved = (*times, run, find_matching(ROW_NUMBER, others), *filter(is_index_header, others))
    names = [name for name in columns if name not in reserved] if concepts is None else list(concepts)
    values = np.full((len(table.rows), len(names)), np.nan)
    # Unless some cell such as 0,5 shows that the comma is the decimal mark, 1,234 may be over a thousand.
    commas = [cell for row in table.rows for cell in row if re.fullmatch(r"[-+]?\d*,\d+", cell)]
    doubtful = set(commas) if all(map(THOUSANDS_OR_FRACTION.fullmatch, commas)) else set()
    for across, name in enumerate(names):
        if name_key(name) not in by_key:
            message = _("There is no column for the concept “{name}”.").format(name=name)
            raise file_error(path, message + did_you_mean(name, columns))
        for down, cell in enumerate(columns[by_key[name_key(name)]]):
            if cell and (number := parse_float(normalize_number(cell))) is None:
                message = _("“{cell}” in the column “{name}” is not a number.")
                raise file_error(path, message.format(cell=cell[:60], name=name[:60]))
            if cell in doubtful:
                message = _("The comma in “{cell}” may mark thousands or a fraction. Write it without one.")
                raise file_error(path, message.format(cell=cell), name[:60])
            values[down, across] = number if cell else np.nan
    runs: dict[str, list[int]] = {}
    for down, label in enumerate(fill_down(columns[run]) if run else [""] * len(values)):
        runs.setdefault(label, []).append(down)
    with as_file_errors(ValueError, path):
        ordered = list(sort_runs(runs.values(), {name: columns[name] for name in times}))
    return Series(names, [values[rows] for rows in ordered])
