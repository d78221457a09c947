"""Loads the Learning panel's data and holds its choices: the column to predict, test and classifier."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QSettings, Signal

from apstudio.app.services import Document
from apstudio.errors import FileError, ModelError
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.model.tables import Table
from apstudio.networks.learning.data import ColumnKind, Dataset
from apstudio.networks.learning.kinds import PICTURE_CODER
from apstudio.networks.learning.pathway import Pathway, classifiers
from apstudio.networks.learning.project_setup import coded_columns
from apstudio.networks.learning.table_columns import held_out_dataset, table_dataset
from apstudio.networks.progress import Progress
from apstudio.panels.learn.job import JobRunner
from apstudio.panels.learn.sources import (
    ArrayData,
    Data,
    Source,
    TableData,
    check_readable,
    find_source,
    load_data,
    path_reference,
    remember_path,
    source_title,
)

DEFAULT_FOLDS = 4


class Experiment(NamedTuple):
    """The choices in the Learning panel at one moment: what to learn from, and how to test it."""

    data: Data
    target: str
    kinds: dict[str, ColumnKind]
    test: Data | None
    """The separately opened test data, or None to cross-validate or use a test set that came with `data`."""
    folds: int
    classifier: str | None

    def datasets(self) -> tuple[Dataset, Dataset | None]:
        """Return the examples to train on, and those to test on or None to cross-validate."""
        check_readable(data := self.data)
        if isinstance(data, TableData):
            dataset, test = table_dataset(data.table, self.target, self.kinds), None
        else:
            dataset, test = data.dataset, None if self.folds else data.test
        if isinstance(self.test, TableData):
            check_readable(self.test)
            return dataset, held_out_dataset(self.test.table, dataset)
        return dataset, self.test.dataset if self.test else test


class LearnController(QObject):
    """Loads the data that the user opens in the Learning panel, and holds the choices made there."""

    source_changed = Signal()
    """Emitted when another file or table to learn from starts to load, or the data is closed."""
    data_changed = Signal()
    task_changed = Signal()
    """Emitted when the data, target, a column's kind, test method, classifier or project changes."""

    def __init__(self, document: Document, jobs: JobRunner, settings: QSettings) -> None:
        super().__init__()
        self._document, self._jobs, self._settings = document, jobs, settings
        self.data: Data | None = None
        self.target = ""
        self.kinds: dict[str, ColumnKind] = {}
        self.test: Data | None = None
        """The separate test data, if any was opened. It is used while `folds` is 0."""
        self.folds = DEFAULT_FOLDS
        self._classifier_key: str | None = None
        self._kept_name = ""
        """The name of the project's table that has the same cells as the data being learned from, or ""."""
        document.opened.connect(self.restore)
        document.edited.connect(self._on_edited)

    @property
    def classifier(self) -> str | None:
        """The ID of the chosen classifier node, or None if training should add a new one."""
        node = self._document.project.node_by_key(self._classifier_key) if self._classifier_key else None
        return node.id if node else None

    @property
    def experiment(self) -> Experiment | None:
        if self.data is None:
            return None
        test = None if self.folds else self.test
        return Experiment(self.data, self.target, self.kinds, test, self.folds, self.classifier)

    @property
    def test_title(self) -> str:
        """The caption of the separate test set, such as its file's name, or "" if there is no test set."""
        if self.test:
            return source_title(self.test.source)
        return _("The test set") if isinstance(self.data, ArrayData) and self.data.test else ""

    @property
    def _table(self) -> Table | None:
        return self.data.table if isinstance(self.data, TableData) else None

    def restore(self) -> None:
        """Choose the project's first classifier, and open the data that it learned from."""
        self._jobs.cancel()
        self._classifier_key = None
        self.source_changed.emit()
        self._set_data(None)
        self.choose_classifier(next(iter(classifiers(self._document.project)), None))

    def choose_classifier(self, node_id: str | None) -> None:
        """Choose a classifier and open the data that it learned from.

        If data is open and no classifier was chosen for it, that data stays open instead.
        """
        has_new_data = self.data is not None and self.classifier is None
        self.set_classifier(node_id)
        if node_id is None or has_new_data:
            return
        project, path = self._document.project, self._document.path
        options = project.node(node_id).all_options()
        try:
            folder = path.absolute().parent if path else None
            sources = [
                find_source(options[name], project, folder, self._settings) for name in ("data", "test")
            ]
        except FileError as error:
            self._jobs.failed.emit(str(error))
            return
        if sources[0]:
            self.source_changed.emit()
            self._load(sources[0], sources[1], keep_classifier=True)

    def set_classifier(self, node_id: str | None) -> None:
        self._classifier_key = self._document.project.node(node_id).key if node_id else None
        self.task_changed.emit()

    def open(self, source: Source, test: Source | None = None) -> None:
        self._remember(source, test)
        self.source_changed.emit()
        self._load(source, test)

    def read_again(self, options: ReadOptions) -> None:
        if self.data:
            self._load(self.data.source, self.test.source if self.test else None, options)

    def open_test(self, source: Source, then: Callable[[], object] = lambda: None) -> None:
        self._remember(source)
        tables = self._document.project.tables

        def load(source: Source, options: ReadOptions, progress: Progress) -> Data:
            check_readable(test := load_data(source, tables, progress, options, "test"))
            return test

        def use(test: Data) -> None:
            self.test = test
            self.set_folds(0)
            then()

        self._jobs.read(_reading(source), source, load, use)

    def set_target(self, target: str) -> None:
        self.target = target
        self.task_changed.emit()

    def set_kind(self, column: str, kind: ColumnKind) -> None:
        self.kinds = self.kinds | {column: kind}
        self.task_changed.emit()

    def set_folds(self, folds: int) -> None:
        self.folds = folds
        self.task_changed.emit()

    def _remember(self, *sources: Source | None) -> None:
        for source in sources:
            if isinstance(source, Path):
                remember_path(self._settings, source)

    def _load(
        self, source: Source, test: Source | None, options: ReadOptions = GUESS, keep_classifier: bool = False
    ) -> None:
        tables = self._document.project.tables

        def load(progress: Progress) -> Sequence[Data]:
            parts = {"train": source, "test": test}
            return [load_data(each, tables, progress, options, part) for part, each in parts.items() if each]

        def use(loaded: Sequence[Data]) -> None:
            if not keep_classifier:
                self._classifier_key = self._matching_classifier(loaded[0])
            self._set_data(*loaded)
            self._follow_table()  # The table may have been edited while it was being read.

        self._jobs.run(_reading(source), load, use)

    def _set_data(self, data: Data | None, test: Data | None = None) -> None:
        with self._jobs.releasing(self._table):
            self.data, self.test = data, test
            self._note_kept_table()
            self.folds = 0 if self.test_title else DEFAULT_FOLDS
            self.target, self.kinds = (
                (data.target, dict(data.kinds)) if isinstance(data, TableData) else ("", {})
            )
            if self.classifier and self.kinds:
                self._take_choices_from(self.classifier)
            self.data_changed.emit()
            self.task_changed.emit()

    def _take_choices_from(self, classifier: str) -> None:
        """Set the target column and the columns' kinds to those stored in this classifier and its coders."""
        target = self._document.project.node(classifier).all_options()["target"]
        if target in self.kinds:
            self.target = target
        recorded = coded_columns(_coders(self._document.project, classifier))
        self.kinds = {name: recorded.get(name, kind) for name, kind in self.kinds.items()}

    def _matching_classifier(self, data: Data) -> str | None:
        """Return the `Node.key` of a classifier that suits this data, or None if the project has none.

        For a table, any columns its coders name must match. Otherwise it must record this file or no data.
        """
        project = self._document.project
        is_pictures = isinstance(data, ArrayData) and data.has_pictures
        for node in map(project.node, classifiers(project)):
            coders, options = _coders(project, node.id), node.all_options()
            if not coders or (coders[0].kind is PICTURE_CODER) != is_pictures:
                continue
            columns = coded_columns(coders)
            if isinstance(data, TableData) and columns:
                if {*columns, options["target"]} - {""} == set(data.table.columns):
                    return node.key
            elif not options["data"] or (
                isinstance(data.source, Path) and options["data"] == path_reference(data.source)
            ):
                return node.key
        return None

    def _on_edited(self) -> None:
        if self.data is None and self.classifier is None:
            self.set_classifier(next(iter(classifiers(self._document.project)), None))
        self.task_changed.emit()
        self._follow_table()

    def _follow_table(self) -> None:
        """Reload the open table if it was edited or renamed in the project, or close it if it was deleted."""
        if not isinstance(data := self.data, TableData):
            return
        tables = self._document.project.tables
        name = data.source if isinstance(data.source, str) else self._kept_name
        if name not in tables or tables[name] == data.table:
            self._note_kept_table()
            if name in tables or isinstance(data.source, Path):
                return
            name = self._kept_name
        self.source_changed.emit()
        if name:
            self._load(name, self.test.source if self.test else None, keep_classifier=True)
        else:
            self._set_data(None)

    def _note_kept_table(self) -> None:
        tables = self._document.project.tables
        self._kept_name = next((name for name in tables if tables[name] == self._table), "")


def _coders(project: Project, classifier: str) -> list[Node]:
    try:
        return Pathway(project, classifier).coders
    except ModelError:
        return []


def _reading(source: Source) -> str:
    return _("Reading “{name}”…").format(name=source_title(source))
