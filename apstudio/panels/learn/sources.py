"""The data to learn from: loading it, listing its examples, and recording in the project where it is."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QImage

from apstudio.app.import_preview import TablePreview, preview_table
from apstudio.app.import_source import ImportSource
from apstudio.errors import FileError
from apstudio.examples import examples_folder
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.i18n import _, ngettext
from apstudio.model.project import Project
from apstudio.model.tables import Table, unused_names
from apstudio.networks.learning.data import ColumnKind, Dataset, Inputs, Pictures, unify_spellings
from apstudio.networks.learning.picture_files import is_picture_dataset, read_dataset, read_test_dataset
from apstudio.networks.learning.table_columns import guess_kinds, guess_target, match_columns
from apstudio.networks.progress import Progress
from apstudio.panels.learn.views.grid import THUMBNAIL_SIZE, GridColumn
from apstudio.panels.learn.views.pictures import PixelRange, Pixels, picture_image

Source: TypeAlias = Path | str
"""A file or folder, or the name of one of the project's tables."""

_DIGEST = re.compile(r" #([0-9a-f]{8})$")
_PATHS_KEY = "learning/paths/"
# A larger table would make every save and recovery copy slow, so the project only refers to its file.
_MAX_KEPT_CELLS = 500_000
_TEST_NAME = re.compile("test|t10k|тест", re.IGNORECASE)


@dataclass(frozen=True)
class Examples:
    """Rows or pictures, with the original cells, row numbers and file names by which the user knows them."""

    inputs: Inputs
    origins: Sequence[int]
    """The index of each example in its table or file."""
    table: Table | None = None
    file_names: Sequence[str] = ()
    value_range: PixelRange = (0, 1)

    @classmethod
    def of(cls, dataset: Dataset, table: Table | None = None) -> "Examples":
        inputs = dataset.inputs
        extremes: PixelRange = (0, 1)
        if isinstance(inputs, Pictures) and len(inputs):
            extremes = float(inputs.pixels.min()), float(inputs.pixels.max())
        return cls(inputs, dataset.origins.tolist(), table, dataset.names, extremes)

    def picture(self, index: int) -> tuple[Pixels, PixelRange] | None:
        return (self.inputs.pixels[index], self.value_range) if isinstance(self.inputs, Pictures) else None

    def texts(self, index: int) -> dict[str, str]:
        """Return the original text of example `index` in each input column, or {} if there is no table."""
        if not self.table or isinstance(self.inputs, Pictures):
            return {}
        cells = dict(zip(self.table.columns, self.table.rows[self.origins[index]], strict=True))
        return {name: cells[found] for name, found in match_columns(self.inputs.columns, cells).items()}

    def columns(self, added: Sequence[GridColumn] = (), skipped: str | None = None) -> list[GridColumn]:
        """Return the grid columns that show the examples: row number, `added`, then file name or inputs.

        The table's column whose header is `skipped` is left out.
        """
        inputs, table, origins = self.inputs, self.table, self.origins
        if isinstance(inputs, Pictures):
            number = GridColumn(_("Picture"), lambda index: origins[index] + 1, picture=self.thumbnail)
            names = [GridColumn(_("File"), self.file_names.__getitem__)] if self.file_names else []
            return [number, *added, *names]
        if table:
            cells = _table_columns(table, origins)
        else:
            cells = [GridColumn(name, values.__getitem__) for name, values in inputs.columns.items()]
        number = GridColumn(_("Row"), lambda index: origins[index] + 1)
        return [number, *added, *(column for column in cells if column.header != skipped)]

    def thumbnail(self, index: int, size: int = THUMBNAIL_SIZE) -> QImage:
        image = picture_image(*picture) if (picture := self.picture(index)) else QImage()
        return image.scaled(size, size, Qt.AspectRatioMode.KeepAspectRatio)


def _table_columns(table: Table, origins: Sequence[int]) -> list[GridColumn]:
    def cell(column: int, index: int) -> str:
        return table.rows[origins[index]][column]

    return [GridColumn(header, partial(cell, column)) for column, header in enumerate(table.columns)]


@dataclass(frozen=True, eq=False)
class TableData:
    """A table to learn from, with the guessed kinds of its columns and the guessed column to predict."""

    source: Source
    table: Table
    preview: TablePreview | None = None
    """The result of reading the file, or None for a table in the project. An error leaves `table` raw."""
    kinds: Mapping[str, ColumnKind] = field(default_factory=dict)
    target: str = ""

    @property
    def error(self) -> FileError | None:
        return self.preview.error if self.preview else None

    def describe(self) -> str:
        rows = len(self.table.rows)
        return ngettext("{count:,} row", "{count:,} rows", rows).format(count=rows)

    def grid(self) -> tuple[Sequence[GridColumn], Sequence[int]]:
        rows = range(len(self.table.rows))
        return _table_columns(self.table, rows), rows

    def class_counts(self, target: str) -> Counter[str]:
        if target not in self.kinds:
            return Counter()
        column = self.table.columns.index(target)
        return Counter(unify_spellings([row[column] for row in self.table.rows if row[column]]))


@dataclass(frozen=True, eq=False)
class ArrayData:
    """Pictures, or the rows of an NPZ file, which come with their classes and sometimes with a test set."""

    source: Source
    dataset: Dataset
    examples: Examples
    test: Dataset | None

    @property
    def has_pictures(self) -> bool:
        return isinstance(self.dataset.inputs, Pictures)

    def describe(self) -> str:
        inputs, count = self.dataset.inputs, len(self.dataset)
        if not isinstance(inputs, Pictures):
            return ngettext("{count:,} row", "{count:,} rows", count).format(count=count)
        height, width = inputs.pixels.shape[1:3]
        text = ngettext(
            "{count:,} picture of {width}×{height}", "{count:,} pictures of {width}×{height}", count
        )
        return text.format(count=count, width=width, height=height)

    def grid(self) -> tuple[Sequence[GridColumn], Sequence[int]]:
        return self.examples.columns([GridColumn(_("Class"), self.class_of)]), range(len(self.dataset))

    def class_of(self, index: int) -> str:
        return self.dataset.classes[int(self.dataset.labels[index])]

    def class_counts(self, target: str) -> Counter[str]:
        return Counter(
            dict(zip(self.dataset.classes, np.bincount(self.dataset.labels).tolist(), strict=False))
        )


Data: TypeAlias = TableData | ArrayData


def source_title(source: Source) -> str:
    return source if isinstance(source, str) else source.name


def load_data(
    source: Source,
    tables: Mapping[str, Table],
    progress: Progress,
    options: ReadOptions = GUESS,
    part: str = "train",
) -> Data:
    """Load a table or pictures. If the pictures come as a "train" and a "test" set, `part` chooses one."""
    if isinstance(source, Path) and is_picture_dataset(source):
        dataset = read_dataset(source, progress, part)
        test = read_test_dataset(source, progress) if part == "train" else None
        return ArrayData(source, dataset, Examples.of(dataset), test)
    data = load_table(source, tables, options)
    if data.error:
        return data
    declared = data.preview.reading.kinds if data.preview and data.preview.reading else {}
    return replace(data, kinds=guess_kinds(data.table, declared), target=guess_target(data.table))


def load_table(source: Source, tables: Mapping[str, Table], options: ReadOptions) -> TableData:
    if isinstance(source, str):
        return TableData(source, tables[source])
    # No column is set apart for names: any column may be the one to predict.
    preview = preview_table(ImportSource(source), replace(options, names=False))
    return TableData(source, preview.table, preview)


def record_source(project: Project, data: Data, recorded: str = "") -> str:
    """Return the text that a classifier stores to find its data again with `find_source`.

    A small table is copied into the project, perhaps over the classifier's earlier table `recorded`, and its
    name there is returned. Other data, and any file in the examples folder, is referred to by its file.
    """
    if isinstance(data.source, str):
        return data.source
    if (
        data.source.parent == examples_folder()
        or isinstance(data, ArrayData)
        or len(data.table.rows) * len(data.table.columns) > _MAX_KEPT_CELLS
    ):
        return path_reference(data.source)
    taken = (name for name, table in project.tables.items() if name != recorded and table != data.table)
    (name,) = unused_names(data.source.stem, taken)
    project.set_table(name, data.table)
    return name


def path_reference(path: Path) -> str:
    """Return how a project refers to a file: by its name and a hash of its path, which hides its folder.

    A file in the examples folder is referred to by its name alone.
    """
    if path.parent == examples_folder():
        return path.name
    return f"{path.name} #{hashlib.sha256(bytes(path.absolute())).hexdigest()[:8]}"


def remember_path(settings: QSettings, path: Path) -> None:
    """Save a data file's full path in the user's settings, as a project keeps only its name and a hash."""
    if digest := _DIGEST.search(path_reference(path)):
        settings.setValue(_PATHS_KEY + digest[1], str(path.absolute()))


def find_source(recorded: str, project: Project, folder: Path | None, settings: QSettings) -> Source | None:
    """Return the table or file that a classifier learned from, given its `recorded` name, or None for "".

    A project may be a stranger's, so a file is read only if the user has opened it before, or if it is in the
    project's `folder` or among the examples.
    """
    if not recorded or recorded in project.tables:
        return recorded or None
    digest, recorded = _DIGEST.search(recorded), _DIGEST.sub("", recorded)
    # The path is parsed by Windows' rules, which cover both kinds of separator, drives and network shares.
    written = PureWindowsPath(recorded)
    parts = (written.name,) if written.anchor or ".." in written.parts else written.parts
    is_named = written.name not in ("", "..")
    places = [each.joinpath(*parts) for each in (folder, examples_folder()) if each and is_named]
    if digest and (known := settings.value(_PATHS_KEY + digest[1])):
        places.insert(0, Path(str(known)))
    if found := next((path for path in places if path.exists()), None):
        return found
    message = _("The classifier learned from “{source}”, which cannot be found. Open the data again.")
    raise FileError(message.format(source=recorded))


def check_readable(data: Data) -> None:
    """Raise `FileError` if the data is a table whose file is unreadable or can be read in several ways."""
    if isinstance(data, TableData) and data.error:
        raise data.error


def pick_sources(dropped: Sequence[Path]) -> tuple[Path, Path | None]:
    """Return the training data and any test data among paths that were dropped together."""
    # Files of labels are left out, because the IDX reader finds each beside its file of pictures.
    paths = [path for path in dropped if not (is_picture_dataset(path) and "labels" in path.name)] or dropped
    if len(paths) == 1:
        return paths[0], None
    tests = [path for path in paths if _TEST_NAME.search(path.name)]
    if len(paths) == 2 and len(tests) == 1:
        return next(path for path in paths if path not in tests), tests[0]
    raise FileError(_("Drop one file or one folder, and perhaps a second with “test” in its name."))
