"""Reads the observed time series to which a cognitive map's weights are fitted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from apstudio.errors import did_you_mean
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.formats.cells.table_file import read_table_file
from apstudio.formats.files import AnyPath, file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import name_key
from apstudio.networks.maps.files.weights import THOUSANDS_OR_FRACTION, parse_float
from apstudio.networks.maps.links import Floats
from apstudio.texts import normalize_number

_TIME = re.compile(r"t|time|step|year|month|week|day|date|period|№|#|время|шаг|год|месяц|день|дата|период")
_CYCLIC_TIME = re.compile(r"month|week|day|месяц|день")
_DOTTED_DATE = re.compile(r"(\d\d?\.)?(0?[1-9]|1[0-2])\.(1[89]|20)\d\d")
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
    divides the rows into runs. A column headed Year, Step or the like orders each run's rows, if it holds
    numbers or dates.
    """
    table = read_table_file(path, replace(options, names=False, gather=False)).table
    if len(table.rows) < 2:
        raise file_error(path, _("Fitting needs a run with at least two rows."))
    columns = {name: [row[at] for row in table.rows] for at, name in enumerate(table.columns)}
    by_key = {name_key(name): name for name in columns}
    chosen = set(map(name_key, concepts or ()))
    time, run = (
        next((name for key, name in by_key.items() if pattern.fullmatch(key) and key not in chosen), None)
        for pattern in (_TIME, _RUN)
    )
    names = [name for name in columns if name not in (time, run)] if concepts is None else list(concepts)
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
    label = ""
    for down, cell in enumerate(columns[run] if run else [""] * len(values)):
        label = cell or label
        runs.setdefault(label, []).append(down)
    moments = _time_sort_keys(columns[time]) if time else []
    for rows in runs.values() if moments else ():
        if _CYCLIC_TIME.fullmatch(name_key(time or "")) and _wraps_around([moments[row] for row in rows]):
            message = _("The column “{name}” starts again partway. Number the rows in order, or give dates.")
            raise file_error(path, message.format(name=time))
        rows.sort(key=moments.__getitem__)
        if len({moments[row] for row in rows}) < len(rows):
            message = _("The column “{name}” repeats a value. Add a column Run that tells the runs apart.")
            raise file_error(path, message.format(name=time))
    return Series(names, [values[rows] for rows in runs.values()])


def _wraps_around(moments: list[float]) -> bool:
    """Return whether the numbers rise but for one fall to below the first, as the months 11, 12, 1, 2 do."""
    falls = sum(later < earlier for earlier, later in pairwise(moments))
    return len(moments) > 2 and falls == 1 and moments[-1] < moments[0] <= 366


def _time_sort_keys(cells: list[str]) -> list[float]:
    """Return a sort key for each cell of a time column, or [] unless all are numbers or all dates."""
    if all(re.fullmatch(r"\d{4}-\d\d(-\d\d)?", cell) for cell in cells):
        return [float(cell.replace("-", "")) for cell in cells]
    # As numbers, months such as 12.2020 and 01.2021 would sort by the month first.
    if all(map(_DOTTED_DATE.fullmatch, cells)):
        return [float("".join(part.zfill(2) for part in reversed(cell.split(".")))) for cell in cells]
    numbers = [number for cell in cells if (number := parse_float(normalize_number(cell))) is not None]
    return numbers if len(numbers) == len(cells) else []
