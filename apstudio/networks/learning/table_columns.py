"""Turns a table into examples: guesses the target and each column's kind, and matches headers."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import did_you_mean
from apstudio.formats.cells.dates import parse_dotted_months
from apstudio.formats.cells.headers_and_totals import is_index_header
from apstudio.formats.cells.options import MISSING_MARKS
from apstudio.i18n import _
from apstudio.model.tables import Table
from apstudio.networks.learning.data import (
    ColumnKind,
    DataError,
    Dataset,
    Inputs,
    Pictures,
    Rows,
    cell_text,
    unify_spellings,
)
from apstudio.networks.learning.number_parsing import is_quantity, parse_quantities
from apstudio.text_utils import join_names, truncate

_SAMPLE_CELLS = 2000
_NEARLY_ALL = 0.9
_FEW_VALUES = 10
_ID_HEADER = re.compile(r"(?i:(^|[\W_])(id|ид|номер)($|[\W_])|^(no\.?|index|key|row|код|#)$|№)|[a-z]I[dD]$")
_TARGET_HEADERS = ("class", "target", "label", "класс", "метка")


def guess_target(table: Table) -> str:
    """Return the column that most likely holds the class: one that is named so, or else the last."""
    named = [name for name in table.columns if name.casefold() in _TARGET_HEADERS]
    return (named or table.columns)[-1]


def guess_kinds(table: Table, declared: Mapping[str, str] = {}) -> dict[str, ColumnKind]:
    """Guess whether each column holds numbers or categories, or should be ignored.

    `declared` has the types that an ARFF file declares, by column name.
    """
    columns = _table_columns(table)
    kinds = {name: guess_kind(name, cells, declared.get(name)) for name, cells in columns.items()}
    for name in table.columns[:1]:
        if _is_numbering(columns[name]):
            kinds[name] = "ignored"
    return kinds


def guess_kind(name: str, cells: Sequence[Any], declared: str | None = None) -> ColumnKind:
    """Guess whether a column holds numbers or categories. One that is empty or holds IDs is to be ignored."""
    spread = cells[:: max(1, len(cells) // _SAMPLE_CELLS)]
    sample = [*filter(None, map(cell_text, spread))] or [*filter(None, map(cell_text, cells))]
    if not sample:
        return "ignored"
    counts = Counter(sample)
    is_unique = len(sample) >= _FEW_VALUES and len(counts) >= _NEARLY_ALL * len(sample)
    if declared != "numeric" and (declared or not _holds_numbers(counts)):
        return "ignored" if is_unique else "category"
    may_be_id = is_index_header(name) or (is_unique and _ID_HEADER.search(name))
    return "ignored" if may_be_id and "".join(counts).isdecimal() else "number"


def _holds_numbers(counts: Counter[str]) -> bool:
    numerals = [count for text, count in counts.items() if is_quantity(text)]
    if len(numerals) < _FEW_VALUES:
        return len(numerals) == len(counts)
    # Notes such as "<5" or "-" do not turn measurements into categories, if they are rare or of few kinds.
    return max(sum(numerals) / counts.total(), len(numerals) / len(counts)) >= _NEARLY_ALL


def _is_numbering(cells: Sequence[str]) -> bool:
    """Return whether the cells are consecutive whole numbers, in any order."""
    if len(cells) < _FEW_VALUES or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    numbers = set(map(int, cells))
    return max(numbers) - min(numbers) + 1 == len(numbers) == len(cells)


def table_dataset(table: Table, target: str, kinds: Mapping[str, str] = {}) -> Dataset:
    """Return a table as a dataset whose classes are in the column `target`.

    `kinds` says which columns are numbers, categories or ignored. Columns that it lacks are guessed.
    """
    columns = _table_columns(table)
    require_columns([target, *(name for name, kind in kinds.items() if kind != "ignored")], columns)
    if not table.rows:
        raise DataError(_("The table has no rows."))
    classes = columns.pop(target)
    known = kinds if kinds.keys() >= columns.keys() else {**guess_kinds(table), **kinds}
    chosen = {name: known[name] for name in columns}
    dataset = Dataset.labelled(column_rows(columns, chosen), unify_spellings(classes), target)
    return replace(dataset, ignored=tuple(name for name, kind in chosen.items() if kind == "ignored"))


def held_out_dataset(table: Table, training: Dataset) -> Dataset:
    """Return a table of test rows as a dataset with the same target, columns and kinds as `training`."""
    if not isinstance(training.inputs, Rows):
        raise DataError(_("This structure takes pictures, not rows of a table."))
    target, used = training.target, training.inputs.kinds
    renamed = {found: name for name, found in match_columns([target, *used], table.columns).items()}
    table = replace(table, columns=tuple(renamed.get(name, name) for name in table.columns))
    return table_dataset(table, target, dict.fromkeys(table.columns, "ignored") | used)


def table_rows(table: Table, kinds: Mapping[str, str]) -> Rows:
    """Read each column in `kinds` as numbers or text, as it says. All but the "ignored" ones must exist."""
    rows = column_rows(_table_columns(table), kinds)
    if not table.rows:
        raise DataError(_("The table has no rows."))
    return rows


def record_rows(records: Sequence[Mapping[str, Any]], kinds: Mapping[str, str]) -> Rows:
    """Convert dicts of cells to `Rows` with the columns in `kinds`. An absent key is a missing value."""
    return column_rows({name: [record.get(name) for record in records] for name in kinds}, kinds)


def column_rows(columns: Mapping[str, Any], kinds: Mapping[str, str]) -> Rows:
    """Convert lists of cells by column name to `Rows`, as numbers or text according to `kinds`."""
    used = {name: kind for name, kind in kinds.items() if kind != "ignored"}
    if not used:
        raise DataError(_("No column is left to learn from: all are ignored, empty or IDs."))
    converted = {}
    for name, found in match_columns(used, columns).items():
        if used[name] == "number":
            converted[name] = _number_column(name, columns[found])
        else:
            converted[name] = np.array([cell_text(cell) for cell in columns[found]], object)
    return Rows(converted)


def array_inputs(array: NDArray[Any]) -> Inputs:
    """Return a 2-D array as rows with the columns x0, x1 and so on, and one with more axes as pictures."""
    if array.ndim > 2:
        return Pictures(array[..., 0] if array.shape[3:] == (1,) else array)
    if array.ndim < 2:
        raise DataError(_("Reshape your data: examples are a 2-D array of rows or a 3-D array of pictures."))
    columns = {f"x{index}": cells for index, cells in enumerate(array.T)}
    is_numeric = array.dtype.kind in "biuf"
    return column_rows(columns, {n: "number" if is_numeric else guess_kind(n, c) for n, c in columns.items()})


def match_columns(wanted: Collection[str], present: Collection[str]) -> dict[str, str]:
    """Map each wanted column name to the present name that matches it, or raise `DataError`.

    Case, spaces, dots and underscores may differ, as they do after R or pandas, if only one column fits.
    """
    spare: dict[str, list[str]] = {}
    exact = set(present)
    for name in exact.difference(wanted):
        spare.setdefault(_header_key(name), []).append(name)
    matches = {}
    for name in wanted:
        alike = [] if name in exact else spare.pop(_header_key(name), [])
        matches[name] = alike[0] if len(alike) == 1 else name
    require_columns(matches.values(), present)
    return matches


def _header_key(name: str) -> str:
    return re.sub(r"[\s._]+", " ", name).strip().casefold()


def require_columns(wanted: Iterable[str], present: Iterable[str]) -> None:
    present = dict.fromkeys(present)
    if absent := [name for name in wanted if name not in present]:
        message = _("There is no column {absent}. The columns are {present}.").format(
            absent=join_names([f"“{truncate(name, 60)}”" for name in absent], 5),
            present=join_names([truncate(name, 60) for name in present], 12),
        )
        raise DataError(message + did_you_mean(absent[0], present))


def _table_columns(table: Table) -> dict[str, Sequence[str]]:
    # `zip(*table.rows)` would hold the GIL, and so stall the window, until a large table was done.
    columns: dict[str, Sequence[str]] = {
        name: [row[index] for row in table.rows] for index, name in enumerate(table.columns)
    }
    if table.named:
        # The table reader takes the first column for row names, and so leaves marks such as NA in it.
        first = table.columns[0]
        columns[first] = ["" if cell in MISSING_MARKS else cell for cell in columns[first]]
    return columns


def _number_column(name: str, cells: Sequence[Any]) -> NDArray[np.float64]:
    numbers = _parse_numbers(name, cells)
    if np.isnan(numbers).all():
        for text in map(cell_text, cells):
            if text and text not in MISSING_MARKS:
                message = _("The column “{name}” must hold numbers, not “{text}”.")
                raise DataError(message.format(name=truncate(name, 60), text=truncate(text, 60)))
    return numbers


def _parse_numbers(name: str, cells: Sequence[Any]) -> NDArray[np.float64]:
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return np.ascontiguousarray(cells, np.float64)
    with suppress(ValueError, TypeError):
        if not parse_dotted_months(map(str, cells)):
            return np.array([math.nan if cell == "" else cell for cell in cells], np.float64)
    texts = list(map(cell_text, cells))
    try:
        values = parse_quantities(set(texts))
    except ValueError as error:
        message = _("The column “{name}” cannot be read as numbers.").format(name=truncate(name, 60))
        raise DataError(f"{message} {error}") from None
    return np.array([values[text] for text in texts], np.float64)
