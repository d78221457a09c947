"""The examples that a classifier learns from: rows or pictures, with their classes."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.tables import fold_case
from apstudio.text_utils import parse_number, truncate

ColumnKind: TypeAlias = Literal["number", "category", "ignored"]
COLUMN_KINDS = get_args(ColumnKind)
Indices: TypeAlias = NDArray[np.int64]

MAX_CLASSES = 1000
MAX_SIDE = 48
"""Larger picture files are scaled down to this side, so that a neuron's few pixels span a feature."""

_FEW_CLASSES = 30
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
        if len(present) > min(MAX_CLASSES, max(_FEW_CLASSES, len(self) / 2)):
            message = _(
                "“{target}” has {classes:,} different values in {rows:,} rows, so it holds measurements or "
                "names, not classes. Choose another column, or group its values."
            )
            raise DataError(message.format(target=self.target, classes=len(present), rows=len(self)))


def _class_order(name: str) -> tuple[float, str]:
    number = parse_number(name)
    return number if math.isfinite(number) else math.inf, name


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
