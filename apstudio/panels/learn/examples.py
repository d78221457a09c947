"""Rows or pictures together with their original cells, row numbers and file names, for display."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from apstudio.i18n import _
from apstudio.model.tables import Table
from apstudio.networks.learning.data import Dataset, Inputs, Pictures, match_columns
from apstudio.panels.learn.views.grid import THUMBNAIL_SIZE, GridColumn
from apstudio.panels.learn.views.pictures import Pixels, ValueRange, picture_image


@dataclass(frozen=True)
class Examples:
    inputs: Inputs
    origins: Sequence[int]
    """The index of each example in its table or file."""
    table: Table | None = None
    file_names: Sequence[str] = ()
    value_range: ValueRange = (0, 1)

    @classmethod
    def of(cls, dataset: Dataset, table: Table | None = None) -> "Examples":
        return cls(
            dataset.inputs, dataset.origins.tolist(), table, dataset.names, value_range(dataset.inputs)
        )

    def picture(self, index: int) -> tuple[Pixels, ValueRange] | None:
        return (self.inputs.pixels[index], self.value_range) if isinstance(self.inputs, Pictures) else None

    def texts(self, index: int) -> dict[str, str]:
        """Return an example's cells as its table has them, by the inputs' columns."""
        if not self.table or isinstance(self.inputs, Pictures):
            return {}
        cells = dict(zip(self.table.columns, self.table.rows[self.origins[index]], strict=True))
        return {name: cells[found] for name, found in match_columns(self.inputs.columns, cells).items()}

    def columns(self, added: Sequence[GridColumn] = (), skipped: str | None = None) -> list[GridColumn]:
        """Return the grid's columns: the example's number, the `added` ones, and its cells or file name."""
        inputs, table, origins = self.inputs, self.table, self.origins
        if isinstance(inputs, Pictures):
            number = GridColumn(_("Picture"), lambda index: origins[index] + 1, picture=self.thumbnail)
            names = [GridColumn(_("File"), self.file_names.__getitem__)] if self.file_names else []
            return [number, *added, *names]
        if table:
            cells = table_columns(table, origins)
        else:
            cells = [GridColumn(name, values.__getitem__) for name, values in inputs.columns.items()]
        number = GridColumn(_("Row"), lambda index: origins[index] + 1)
        return [number, *added, *(column for column in cells if column.header != skipped)]

    def thumbnail(self, index: int, size: int = THUMBNAIL_SIZE) -> QImage:
        image = picture_image(*picture) if (picture := self.picture(index)) else QImage()
        return image.scaled(size, size, Qt.AspectRatioMode.KeepAspectRatio)


def value_range(inputs: Inputs) -> ValueRange:
    return (
        (float(inputs.pixels.min()), float(inputs.pixels.max())) if isinstance(inputs, Pictures) else (0, 1)
    )


def table_columns(table: Table, origins: Sequence[int]) -> list[GridColumn]:
    def cell(column: int, index: int) -> str:
        return table.rows[origins[index]][column]

    return [GridColumn(header, partial(cell, column)) for column, header in enumerate(table.columns)]
