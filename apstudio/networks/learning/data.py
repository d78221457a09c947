"""The examples that a classifier learns from: rows or pictures, with their classes."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, did_you_mean
from apstudio.formats.cells.headers import is_index_header
from apstudio.formats.cells.options import MISSING_MARKS
from apstudio.i18n import _
from apstudio.model.tables import Table, fold_case
from apstudio.networks.learning.number_parsing import is_quantity, parse_quantities
from apstudio.text_utils import join_names, normalize_number, truncate

ColumnKind: TypeAlias = Literal["number", "category", "ignored"]
COLUMN_KINDS = get_args(ColumnKind)
Indices: TypeAlias = NDArray[np.int64]

MAX_CLASSES = 1000
MAX_SIDE = 48
"""Larger pictures are scaled down to this side, so that the few pixels that a neuron tests span a feature."""

_SAMPLE_CELLS = 2000
_NEARLY_ALL = 0.9
_FEW_VALUES = 10
_ID_HEADER = re.compile(r"(?i:(^|[\W_])(id|ид|номер)($|[\W_])|^(no\.?|index|key|row|код|#)$|№)|[a-z]I[dD]$")
_TARGET_HEADERS = ("class", "target", "label", "класс", "метка")
_ZERO_FRACTION = re.compile(r"(-?\d+)[.,]0+")


class DataError(ActionError, ValueError):
    """Raised for data that cannot be learned from or classified. scikit-learn expects a `ValueError`."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Table rows, stored by column as floats (NaN if missing) or as text ("" if missing)."""

    columns: Mapping[str, NDArray[Any]]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def kinds(self) -> dict[str, ColumnKind]:
        return {
            name: "category" if cells.dtype == object else "number" for name, cells in self.columns.items()
        }

    def take(self, indices: Any) -> "Rows":
        return Rows({name: cells[indices] for name, cells in self.columns.items()})

    def record(self, index: int) -> dict[str, str | float]:
        """Return the cells of one row by column, without the missing ones."""
        cells = {name: cells.item(index) for name, cells in self.columns.items()}
        return {name: cell for name, cell in cells.items() if not is_missing(cell)}


@dataclass(frozen=True, eq=False)
class Pictures:
    pixels: NDArray[Any]
    """The pixel values, indexed by picture, row and column, and for colour pictures also by channel."""

    def __post_init__(self) -> None:
        shape = self.pixels.shape
        if (
            self.pixels.dtype.kind not in "biuf"
            or len(shape) < 3
            or shape[3:] not in ((), (3,))
            or 0 in shape[1:]
        ):
            raise DataError(_("A picture must be rows of numbers, or of red, green and blue triples."))
        if self.pixels.dtype.kind == "f" and not np.isfinite(self.pixels).all():
            raise DataError(_("A picture holds NaN or infinity."))

    def __len__(self) -> int:
        return len(self.pixels)

    def take(self, indices: Any) -> "Pictures":
        return Pictures(self.pixels[indices])


Inputs: TypeAlias = Rows | Pictures


def require_rows(inputs: Inputs) -> Rows:
    if not isinstance(inputs, Rows):
        raise DataError(_("This structure takes rows of a table, not pictures."))
    return inputs


def require_pictures(inputs: Inputs) -> Pictures:
    if not isinstance(inputs, Pictures):
        raise DataError(_("This structure takes pictures, not rows of a table."))
    return inputs


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows or pictures, each with its class."""

    inputs: Inputs
    labels: Indices
    """The class of each example, as an index into `classes`."""
    classes: tuple[str, ...]
    target: str
    """The name of the table column that the classes came from."""
    origins: Indices
    """Each example's row number in its source, from 0. Rows without a class leave gaps."""
    names: tuple[str, ...] = ()
    """The file name of each example, if they came from files."""
    ignored: tuple[str, ...] = ()
    """The names of the source table's columns that are not used as inputs."""

    @classmethod
    def labelled(
        cls, inputs: Inputs, classes: Sequence[Any] | NDArray[Any], target: str = "class"
    ) -> "Dataset":
        """Return a dataset that pairs each input with its class. Inputs with a missing class are left out."""
        texts = cell_texts(classes)
        if len(texts) != len(inputs):
            message = _("There are {examples:,} examples but {labels:,} labels. Each example needs one.")
            raise DataError(message.format(examples=len(inputs), labels=len(texts)))
        names = tuple(sorted(set(texts) - {""}, key=_class_order))
        positions = {name: position for position, name in enumerate(names)}
        labels = np.array([positions.get(text, -1) for text in texts], np.int64)
        dataset = cls(inputs, labels, names, target, np.arange(len(labels)))
        return dataset.take(np.flatnonzero(labels >= 0)) if "" in texts else dataset

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def column_kinds(self) -> dict[str, ColumnKind]:
        """The kind of each column except the target, including the ignored ones. Pictures have none."""
        kinds = self.inputs.kinds if isinstance(self.inputs, Rows) else {}
        return kinds | dict.fromkeys(self.ignored, "ignored")

    def take(self, indices: Any) -> "Dataset":
        return replace(
            self,
            inputs=self.inputs.take(indices),
            labels=self.labels[indices],
            origins=self.origins[indices],
            names=tuple(np.array(self.names, object)[indices]) if self.names else (),
        )

    def check_learnable(self) -> None:
        """Raise `DataError` unless there are examples of at least two classes, and not too many classes."""
        present = np.unique(self.labels)
        if not len(present):
            raise DataError(_("There are no examples with a class to learn from."))
        if len(present) == 1:
            message = _("“{target}” has only one class, “{name}”. Learning needs at least two.")
            raise DataError(message.format(target=self.target, name=truncate(self.classes[present[0]], 60)))
        if len(present) > min(MAX_CLASSES, max(3 * _FEW_VALUES, len(self) / 2)):
            message = _(
                "“{target}” has {classes:,} different values in {rows:,} rows, so it holds measurements or "
                "names, not classes. Choose another column, or group its values."
            )
            raise DataError(message.format(target=self.target, classes=len(present), rows=len(self)))


def _class_order(name: str) -> tuple[float, str]:
    with suppress(ValueError):
        if math.isfinite(number := float(normalize_number(name))):
            return number, name
    return math.inf, name


def is_missing(cell: Any) -> bool:
    try:
        return bool(cell is None or cell != cell or cell == "")
    except TypeError:
        return True  # pandas' NA has no truth value.


def cell_text(cell: Any) -> str:
    """Return a cell as text, which is empty if it is missing. The number 4.0 gives "4"."""
    if is_missing(cell):
        return ""
    is_float = isinstance(cell, float | np.floating)
    return str(cell).removesuffix(".0") if is_float else unicodedata.normalize("NFC", str(cell))


def cell_texts(cells: Sequence[Any] | NDArray[Any]) -> list[str]:
    # Cells repeat, so each distinct one is converted once. The types keep 1 and True apart.
    convert = lru_cache(maxsize=None, typed=True)(cell_text)
    return list(map(convert, cells.tolist() if isinstance(cells, np.ndarray) else cells))


def category_key(text: str) -> str:
    """Return a key that is equal for all spellings of one category, such as Red and red, or 4.0 and 4."""
    whole = _ZERO_FRACTION.fullmatch(text)
    return whole[1] if whole else fold_case(unicodedata.normalize("NFC", text.strip()))


def unify_spellings(cells: Sequence[str]) -> list[str]:
    """Return each cell in the commonest spelling of its category."""
    spellings: dict[str, str] = {}
    usual = {
        cell: spellings.setdefault(category_key(cell), cell) for cell, _n in Counter(cells).most_common()
    }
    return [usual[cell] for cell in cells]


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
    """Return a 2-D array as rows with the columns x0, x1 and so on, and a larger one as pictures."""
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
        return np.array([math.nan if cell == "" else cell for cell in cells], np.float64)
    texts = list(map(cell_text, cells))
    try:
        values = parse_quantities(set(texts))
    except ValueError as error:
        message = _("The column “{name}” cannot be read as numbers.").format(name=truncate(name, 60))
        raise DataError(f"{message} {error}") from None
    return np.array([values[text] for text in texts], np.float64)
