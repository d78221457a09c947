"""Converts between pictures and tables of their pixels, the form in which a program or a sweep gets them."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from apstudio.formats.cells.grid import check_cell_count
from apstudio.i18n import _
from apstudio.model.tables import Table
from apstudio.networks.learning.data import (
    DataError,
    Dataset,
    Pictures,
    cell_texts,
    require_rows,
    table_dataset,
)
from apstudio.networks.learning.picture_files import read_dataset


def read_as_table(path: Path) -> Table:
    """Read a folder of pictures, an IDX file or an NPZ file as a table with a row for each example."""
    dataset = read_dataset(path)
    dataset.check_learnable()
    if isinstance(inputs := dataset.inputs, Pictures):
        headers, values = _pixel_headers(inputs.pixels.shape[1:]), inputs.pixels.reshape(len(inputs), -1)
    else:
        headers, values = list(inputs.columns), np.column_stack(list(inputs.columns.values()))
    check_cell_count(str(path), values.size)
    labelled = zip(values.astype(np.uint8) if values.dtype == bool else values, dataset.labels, strict=True)
    rows = tuple((*cell_texts(cells), dataset.classes[label]) for cells, label in labelled)
    return Table((*headers, dataset.target), rows, named=False)


def picture_dataset(table: Table, target: str) -> Dataset:
    """Return a table as pictures, one for each row. The columns other than `target` hold the pixels.

    The pictures are square, unless the headers are those that `read_as_table` gives to another shape.
    """
    dataset = table_dataset(table, target, dict.fromkeys(table.columns, "number"))
    columns = require_rows(dataset.inputs).columns
    shape = tuple(map(int, re.findall("[0-9]{1,7}", list(columns)[-1])))
    if len(shape) < 2 or math.prod(shape) != len(columns) or _pixel_headers(shape) != list(columns):
        shape = (math.isqrt(len(columns)),) * 2
    if math.prod(shape) != len(columns):
        message = _("For a picture coder, the columns beside the class must be the pixels of a square.")
        raise DataError(message)
    return replace(dataset, inputs=Pictures(np.column_stack(list(columns.values())).reshape(-1, *shape)))


def _pixel_headers(shape: tuple[int, ...]) -> list[str]:
    """Return a header for each pixel, with its row, column and any colour channel, such as pixel_1_28."""
    return ["pixel" + "".join(f"_{index + 1}" for index in place) for place in np.ndindex(shape)]
