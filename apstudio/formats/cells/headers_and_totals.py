"""Finds a table's header and its other rows without data: units, totals and Orange's column types."""

import math
import re
from collections.abc import Sequence
from itertools import islice, pairwise
from statistics import median_high
from typing import Literal, TypeAlias

from apstudio.formats.cells.options import MISSING_MARKS, AmbiguityError
from apstudio.formats.cells.sheets import Sheet, filled_count
from apstudio.i18n import _
from apstudio.model.tables import column_values, is_yes_or_no

Rows: TypeAlias = dict[int, list[str]]
"""The non-empty rows of a sheet, keyed by their row numbers, counted from 1."""

NAME_HEADERS = frozenset(
    {"name", "id", "concept", "object", "item", "word", "имя", "название", "понятие", "объект", "слово"}
)
_TOTAL_NAMES = ("total", "totals", "grand total", "sum", "итого", "итог", "всего", "сумма")
_SAMPLE_ROWS = 1_000
_NUMBER = re.compile(r"[-+−]?([0-9][0-9 .,]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|units?|ед\.?( ?изм\.?)?|единиц.*|[%$€£₽#]|°.?|count|pcs|years?|days?|min|sec|h|lbs?|ft|in"
    r"|usd|eur|шт\.?|лет|руб\.?|мин|ч|([kcmµn]?[gmsl]|[кмс]?[гмсл])[23²³]?(/\w+)?",
    re.IGNORECASE,
)
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|time|text|numeric")
_ORANGE_FLAGS = re.compile(r"(([cmiw]|class|meta|ignore|weight|[^ =]+=\S*)( |$))*")
_ORANGE_PREFIX = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(\S.*)")


def cell_at(row: Sequence[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def first_text(row: Sequence[str]) -> str:
    return next(filter(None, row), "")


def used_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    return sorted({index for row in rows for index, cell in enumerate(row) if cell})


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def find_header(sheet: Sheet, rows: Rows) -> tuple[int, bool]:
    """Return the number of the first row below any titles, and whether that row is a header."""
    top = _skip_titles(rows)
    first, above = rows[top], rows.get(top - 1, [])
    body = [row for number, row in islice(rows.items(), top + _SAMPLE_ROWS) if number > top and row != first]
    verdict = _classify_row(first, body)
    if verdict == "header" or parse_orange_header(sheet, top)[2]:
        return top, True
    # R's write.table gives a single column a header of one cell, which looks like a title.
    is_r_vector = sheet.quoted and sheet.options.separator == " " and top == len(first) == 2
    if is_r_vector or first_text(above).casefold() in NAME_HEADERS:
        return top - 1, True
    if filled_count(above) > 1:
        message = _("The rows are wider than row {number}, which may be a short header or a title.")
        raise AmbiguityError(sheet.place, message.format(number=top - 1), "header", (top - 1, top))
    # Files of the UCI repository that end in .data have no header.
    if verdict == "data" or (verdict == "unclear" and sheet.source_name.endswith(".data")):
        return top, False
    if verdict == "unclear":
        message = _("The header seems to be missing: row {number} looks like the rows below it.")
        raise AmbiguityError(sheet.place, message.format(number=top), "header", (False, top))
    return top, True


def find_extra_headers(header: list[str], body: Rows) -> set[int]:
    """Return the numbers of rows that repeat the header, as in joined files, or that Qualtrics adds to it."""
    first = list(islice(body, 2))
    is_qualtrics = len(first) == 2 and body[first[1]][0].startswith('{"ImportId"')
    repeated = {number for number, row in body.items() if row == header} if len(header) > 1 else set()
    if repeated:
        # Under a header such as 1,2,3 or A,B,C, the same cells may well be a row of answers.
        values = _sample_columns(len(header), [row for row in body.values() if row != header])
        if all(is_number(cell) or cell in column for cell, column in zip(header, values, strict=True)):
            repeated.clear()
    return repeated.union(first if is_qualtrics else ())


def is_index_header(header: str) -> bool:
    """Return whether pandas or R's readr gives this header to the row numbers of a saved table."""
    return bool(re.fullmatch(r"|Unnamed: 0(\.\d+)?|\.\.\.1", header))


def is_units_row(row: list[str], body: Sequence[list[str]]) -> bool:
    """Return whether `row` gives the units of measurement, such as kg, of the numbers in `body`."""
    columns = zip(row, _sample_columns(len(row), body[:_SAMPLE_ROWS]), strict=True)
    above_numbers = [cell for cell, values in columns if values and all(map(is_number, values))]
    units = [cell for cell in above_numbers if cell not in MISSING_MARKS and not is_yes_or_no(cell)]
    if not any(row[1:]) or any(map(is_number, row)):
        return False
    if not units:
        return not row[0] and bool(above_numbers) and not any(cell.strip("-–—") for cell in row)
    name = row[0].strip("-–—")
    all_known = all(_UNIT.fullmatch(cell) for cell in row[1:] if cell.strip("-–—"))
    return not name or bool(_UNIT.fullmatch(name)) or (all_known and name.casefold() in ("text", "string"))


def has_known_units(row: list[str], body: Sequence[list[str]]) -> bool:
    """Return whether `row` has no numbers, and a common unit such as kg above a column of numbers."""
    columns = zip(row, _sample_columns(len(row), body[:_SAMPLE_ROWS]), strict=True)
    return not any(map(is_number, row)) and any(
        _UNIT.fullmatch(cell) and values and all(map(is_number, values)) for cell, values in columns
    )


def is_totals_row(row: list[str], body: Sequence[list[str]]) -> bool:
    """Return whether `row` starts with a word like Total and holds the sum of some column of `body`."""
    if row[0].casefold().rstrip(":") not in _TOTAL_NAMES:
        return False
    for index in range(1, len(row)):
        *values, total = column_values([each[index] for each in (*body, row)])
        numbers = [value for value in values if isinstance(value, int | float)]
        if isinstance(total, int | float) and math.isclose(sum(numbers), total, rel_tol=1e-3):
            return True
    return False


def parse_orange_header(sheet: Sheet, top: int) -> tuple[list[str], list[str], int]:
    """Parse a header that starts at row `top` in the style of the Orange data mining toolkit.

    Return the column names, their flags, and the number of header rows, which is 0 for an ordinary header.
    Among the flags, S marks a column of text and i a column to ignore.
    """
    header, types, roles = (*sheet.grid[top - 1 : top + 2], [], [])[:3]
    # A type may also be a list of values with spaces between them.
    if (
        any(map(_ORANGE_TYPE.fullmatch, types))
        and all(_ORANGE_TYPE.fullmatch(cell) or " " in cell or not cell for cell in types)
        and all(map(_ORANGE_FLAGS.fullmatch, roles))
        and len(sheet.grid) > top + 1
        and (
            sheet.options.separator == "\t"
            or any(len(cell) > 3 for cell in filter(_ORANGE_TYPE.fullmatch, types))
            or any(roles)
        )
    ):
        flags = [
            "S" * (cell_at(types, index) in ("s", "string", "text"))
            + "i" * bool({"i", "ignore"} & set(cell_at(roles, index).split()))
            for index in range(len(header))
        ]
        return header, flags, 3
    matches = [_ORANGE_PREFIX.fullmatch(cell) for cell in header]
    names = [match[2] if match else cell for match, cell in zip(matches, header, strict=True)]
    return names, [match[1] if match else "" for match in matches], int(any(matches))


def _skip_titles(rows: Rows) -> int:
    """Return the number of a table's first row, skipping title rows, which have fewer cells than is usual."""
    filled = {number: filled_count(row) for number, row in rows.items()}
    usual = median_high([count for count in filled.values() if count > 1] or [1])
    first_column = used_columns([row for number, row in rows.items() if filled[number] >= usual])[0]

    def is_title(number: int) -> bool:
        # A header may leave the corner above the names empty.
        width = filled[number] + (not any(rows[number][: first_column + 1]))
        return width * 2 <= usual or (width < usual and number + 1 not in rows)

    return next(number for number in rows if not is_title(number))


def _sample_columns(width: int, body: Sequence[list[str]]) -> list[set[str]]:
    """Return the set of values in each of the first `width` columns, without blanks and marks such as NA."""
    return [{cell_at(row, index) for row in body}.difference(("", *MISSING_MARKS)) for index in range(width)]


def _classify_row(row: list[str], body: list[list[str]]) -> Literal["header", "data", "unclear", "text"]:
    """Judge whether a table's first row is a header or data, by comparing it with the rows of `body`.

    Return "unclear" if it is partly like data but may be a header, and "text" if there are signs of neither.
    """
    if first_text(row).casefold() in NAME_HEADERS:
        return "header"
    numbers, repeated = [], 0
    below = body[1:] if len(body) > 1 and is_units_row(body[0], body[1:]) else body
    for cell, values in zip(row, _sample_columns(len(row), below), strict=True):
        if cell in values or cell in MISSING_MARKS:
            repeated += 1
        elif cell and values and all(is_number(value) or is_yes_or_no(value) for value in values):
            if is_number(cell):
                numbers.append(cell)
            elif not is_yes_or_no(cell):
                return "header"
    filled = [cell for cell in row if cell]
    if _look_like_years_or_indexes([cell for cell in filled if is_number(cell)]) and (numbers or not row[0]):
        return "header" if not (is_number(row[0]) and len(filled) < 4) else "unclear"
    alike = len(numbers) + repeated
    if alike > 1 and alike * 3 >= len(filled) * 2 and (repeated or not _is_rising(numbers)):
        return "data"
    return "unclear" if numbers or (repeated and repeated * 2 >= len(filled)) else "text"


def _look_like_years_or_indexes(numbers: list[str]) -> bool:
    """Return whether numbers look like headers: years, or at least three that count up by one."""
    if not numbers or not all(cell.isdecimal() and len(cell) < 5 for cell in numbers):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(numbers)}
    are_years = all(1800 <= int(cell) <= 2100 for cell in numbers) and 0 not in steps
    return are_years or (len(numbers) > 2 and steps == {1})


def _is_rising(numbers: list[str]) -> bool:
    """Return whether numbers rise, as they do in a header of doses or wavelengths."""
    try:
        values = [float(cell.replace(",", ".")) for cell in numbers]
    except ValueError:
        return False
    return all(first < second for first, second in pairwise(values))
