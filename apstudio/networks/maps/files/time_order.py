"""Finds the columns of a table that tell the time, and sorts its rows by them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import pairwise
from typing import Any

from apstudio.formats.cells.dates import (
    is_date,
    month_number,
    parse_dates,
    parse_dotted_month,
    parse_dotted_months,
)
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import name_key
from apstudio.networks.maps.files.weights import parse_float
from apstudio.text_utils import normalize_number

_TIME = re.compile(
    r"t|time|step|year|quarter|month|week|day|date|period|время|шаг|год|квартал|месяц|неделя|день|дата|период"
)
ROW_NUMBER = re.compile(r"#|№( ?п/п)?")
_CALENDAR = re.compile(r"date|month|day|дата|месяц|день")
_YEAR = re.compile(r"year|год")
_PARTS_OF_YEAR = [re.compile(each) for each in ("quarter|квартал", "month|месяц", "week|неделя", "day|день")]


def find_matching(pattern: re.Pattern[str], headers: Iterable[str]) -> str | None:
    return next((name for name in headers if pattern.fullmatch(name_key(name))), None)


def fill_down(cells: list[str]) -> list[str]:
    """Fill each empty cell from above, since people write a run or a year once, or merge its cells."""
    above = ""
    return [above := cell or above for cell in cells]


def time_columns(columns: Mapping[str, list[str]]) -> list[str]:
    """Return the headers of the columns that order the rows: one, or a year followed by its parts."""
    parts = [name for pattern in _PARTS_OF_YEAR if (name := find_matching(pattern, columns))]
    if parts and (year := find_matching(_YEAR, columns)):
        return [year, *parts]
    dated = (name for name, cells in columns.items() if _holds_dates(cells))
    found = (find_matching(_TIME, columns), next(dated, None), find_matching(ROW_NUMBER, columns))
    return [name for name in found if name is not None][:1]


def _holds_dates(cells: list[str]) -> bool:
    """Return whether all cells are dates. One date throughout, such as that of an export, orders nothing."""
    texts = set(cells)
    return len(texts) > 1 and (all(map(is_date, texts)) or parse_dotted_months(texts).keys() == texts)


def sort_runs(runs: Iterable[list[int]], times: Mapping[str, list[str]]) -> Iterator[list[int]]:
    """Yield each run's row numbers in the order of time. Raise `ValueError` if that order is in doubt."""
    if not times:
        yield from runs
        return
    name = list(times)[-1]
    columns = [cells if each == name else fill_down(cells) for each, cells in times.items()]
    moments = list(zip(*map(_time_sort_keys, times, columns), strict=True))
    is_cyclic = len(times) == 1 and any(pattern.fullmatch(name_key(name)) for pattern in _PARTS_OF_YEAR)
    for rows in runs:
        known = [moments[row] for row in rows if None not in moments[row]]
        if len(known) < len(rows):
            # Labels such as “Before” keep the file's order, unless the other cells show that it is wrong.
            leading = [moments[row][0] for row in rows if moments[row][0] is not None]
            if known != sorted(known) or leading != sorted(leading):
                cell = next(times[name][row] for row in rows if None in moments[row])
                message = _("The rows cannot be put in order, because “{cell}” in “{name}” is not a time.")
                raise ValueError(message.format(cell=cell[:60], name=name))
            yield rows
        elif is_cyclic and (_wraps_around(known) or _wraps_around(known[::-1])):
            message = _("The column “{name}” starts again partway. Number the rows in order, or give dates.")
            raise ValueError(message.format(name=name))
        elif len(set(known)) < len(rows):
            message = _("The column “{name}” repeats a value. Add a column Run that tells the runs apart.")
            raise ValueError(message.format(name=name))
        else:
            yield sorted(rows, key=moments.__getitem__)


def _wraps_around(moments: list[tuple[float, ...]]) -> bool:
    """Return whether the numbers rise but for one fall to below the first, as the months 11, 12, 1, 2 do."""
    falls = sum(later < earlier for earlier, later in pairwise(moments))
    return len(moments) > 2 and falls == 1 and moments[-1] < moments[0] <= (366,)


def _time_sort_keys(header: str, cells: list[str]) -> list[Any]:
    """Return a number to sort by for each cell of a time column, or None for a cell that is no time.

    The whole column is read in the one way that suits most of its cells.
    """
    # As numbers, months such as 12.2020 and 01.2021 would sort by the month first.
    if all(map(parse_dotted_month, filter(None, cells))):
        return list(map(_period_key, cells))
    # 31.01 and 12.20 are not numbers either, but they do not tell the year for certain.
    if _CALENDAR.fullmatch(name_key(header)) and all(re.fullmatch(r"\d\d\.\d\d", cell) for cell in cells):
        return [None] * len(cells)
    dates = {text: (date - datetime.min).total_seconds() for text, date in parse_dates(cells, True).items()}
    months = list(map(month_number, cells))
    # Names of months that follow each other are in order, however many years they cover.
    if all(first and first % 12 + 1 == second for first, second in pairwise(months)):
        return list(range(len(cells)))
    numbers = [parse_float(normalize_number(cell)) for cell in cells]
    readings: list[list[Any]] = [numbers, list(map(dates.get, cells)), months]
    if len({re.sub(r"\d", "", cell) for cell in cells if cell}) == 1:
        readings.append(list(map(_period_key, cells)))
    return min(readings, key=lambda keys: keys.count(None))


def _period_key(cell: str) -> int | None:
    """Return a number to sort by for a year and a numbered part of it, as in FY2021, Q1 2021 or 2021-W05."""
    match sorted(re.findall(r"\d+", cell), key=len):
        case [*part, year] if len(part) < 2 and len(year) == 4:
            return int(year) * 10_000 + sum(map(int, part))
    return None
