"""The Learning panel: its controls, its four tabs, and the progress of long work."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QProgressBar, QPushButton, QSizePolicy, QTabBar, QWidget

from apstudio.app.panel_specs import Injector
from apstudio.app.services import Document, FileDialogs, Navigator
from apstudio.errors import Error
from apstudio.i18n import N_, _, ngettext
from apstudio.networks.learning.pathway import classifiers
from apstudio.networks.learning.picture_files import is_picture_file
from apstudio.panels.learn.commands import choose_data_file, create_source_button
from apstudio.panels.learn.controller import DEFAULT_FOLDS, LearnController
from apstudio.panels.learn.job import JobRunner
from apstudio.panels.learn.live_model import ExamplePlayer, LiveModel
from apstudio.panels.learn.pages.data import DataPage
from apstudio.panels.learn.pages.predictions import PredictionsPage
from apstudio.panels.learn.pages.results import ResultsPage
from apstudio.panels.learn.pages.trial import TrialPage
from apstudio.panels.learn.sources import TableData, pick_sources, source_title
from apstudio.panels.learn.trainer import Trainer
from apstudio.style import icon, named, plain_label
from apstudio.widgets import (
    ElidedLabel,
    create_combo,
    hbox,
    message_label,
    placeholder_label,
    set_combo_items,
    show_text,
    stack_pages,
    stack_vertically,
    tool_button,
)

_DATA, _RESULTS, _TRY, _PREDICT = range(4)
_PAGES: tuple[tuple[str, str, type[QWidget]], ...] = (
    ("data", N_("Data"), DataPage),
    ("results", N_("Results"), ResultsPage),
    ("trial", N_("Try"), TrialPage),
    ("predictions", N_("Predict"), PredictionsPage),
)
_PAGE_DELAY_MS = 20
_FOLDS = (2, DEFAULT_FOLDS, 5, 10)
_CHOOSE_FILE, _CHOOSE_FOLDER = "file", "folder"


class TaskBar(QWidget):
    """The panel's top row, for choosing the data, the target column, the held-out data and the classifier."""

    def __init__(
        self,
        document: Document,
        file_dialogs: FileDialogs,
        controller: LearnController,
        trainer: Trainer,
        jobs: JobRunner,
    ) -> None:
        super().__init__()
        self._document, self._file_dialogs = document, file_dialogs
        self._controller, self._jobs = controller, jobs
        self._summary = named(ElidedLabel(), "summary")
        open_button = create_source_button("open", _("Open data"), document, file_dialogs, controller.open)
        self._row = row = hbox(open_button, (self._summary, 1), margins=(6, 2, 6, 2))
        self.setLayout(row)
        self._labels: dict[QComboBox, QWidget] = {}
        self._target = self._add_combo("target", _("Predict:"), _("The column that holds the class."), 13)
        test_help = _("The held-out examples: each part of the data in turn, or a separate set.")
        self._test = self._add_combo("test", _("Test on:"), test_help, 10)
        structure_help = _("The classifier to train, with all the nodes that lead to it.")
        self._classifier = self._add_combo("classifier", _("Structure:"), structure_help, 8)
        learn_help = _("Test the structure on held-out examples, then train it on all of them.")
        self._learn = named(QPushButton(icon("school-outline"), _("Learn")), "start", learn_help)
        self._learn.setDefault(True)
        evaluate_help = _("Test the structure as it is wired now. What it has learned does not change.")
        self._evaluate = named(QPushButton(icon("gauge"), _("Evaluate")), "evaluate", evaluate_help)
        row.addWidget(self._learn)
        row.addWidget(self._evaluate)
        self._target.activated.connect(lambda: controller.set_target(self._target.currentData()))
        self._test.activated.connect(self._on_test_chosen)
        self._classifier.activated.connect(
            lambda: controller.choose_classifier(self._classifier.currentData())
        )
        self._learn.clicked.connect(trainer.learn)
        self._evaluate.clicked.connect(trainer.evaluate)
        controller.task_changed.connect(self._refresh)
        jobs.changed.connect(self._refresh)

    def _add_combo(self, name: str, title: str, tooltip: str, min_chars: int) -> QComboBox:
        combo = create_combo(name, tooltip, min_chars)
        self._labels[combo] = plain_label(title)
        self._row.addWidget(self._labels[combo])
        self._row.addWidget(combo)
        return combo

    def _refresh(self) -> None:
        controller, data = self._controller, self._controller.data
        is_readable = data is not None and not (isinstance(data, TableData) and data.error)
        title = source_title(data.source) if data else ""
        self._summary.setText(f"{title}: {data.describe()}" if data and is_readable else title)
        set_combo_items(self._target, ((name, name) for name in controller.kinds), controller.target)
        tests: list[tuple[str, object]] = [
            (ngettext("{count} fold", "{count} folds", folds).format(count=folds), folds) for folds in _FOLDS
        ]
        tests += [(controller.test_title, 0)] if controller.test_title else []
        tests += [(_("A file…"), _CHOOSE_FILE)] + [(_("A folder…"), _CHOOSE_FOLDER)] * (not controller.kinds)
        set_combo_items(self._test, tests, controller.folds)
        existing = [(node_id, node_id) for node_id in classifiers(self._document.project)]
        set_combo_items(self._classifier, [*existing, (_("A new one"), None)], controller.classifier)
        for combo, shown in (
            (self._target, controller.kinds),
            (self._test, data),
            (self._classifier, existing),
        ):
            combo.setEnabled(not self._jobs.is_running)
            combo.setVisible(bool(shown))
            self._labels[combo].setVisible(bool(shown))
        self._learn.setEnabled(is_readable and not self._jobs.is_running)
        self._evaluate.setEnabled(self._learn.isEnabled() and controller.classifier is not None)

    def _on_test_chosen(self) -> None:
        choice, dialogs, title = self._test.currentData(), self._file_dialogs, _("Test data")
        if isinstance(choice, int):
            self._controller.set_folds(choice)
        else:
            choose = dialogs.choose_folder if choice == _CHOOSE_FOLDER else partial(choose_data_file, dialogs)
            if path := choose(title):
                self._controller.open_test(path)
        self._refresh()


class LearnPanel(QWidget):
    def __init__(
        self,
        navigator: Navigator,
        controller: LearnController,
        trainer: Trainer,
        jobs: JobRunner,
        live: LiveModel,
        player: ExamplePlayer,
        task_bar: TaskBar,
        injector: Injector,
    ) -> None:
        super().__init__()
        self._controller, self._trainer, self._jobs, self._live = controller, trainer, jobs, live
        self._injector = injector
        self._tabs = named(QTabBar(expanding=False), "tabs")
        for _name, title, _kind in _PAGES:
            self._tabs.addTab(_(title))
        self._placeholder = named(placeholder_label(), "placeholder")
        self._pages = stack_pages(self._placeholder)
        self._error = message_label("error")
        self._error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._error.setContentsMargins(8, 4, 8, 2)
        canvas_help = _(
            "The structure on the canvas was taught all the data, so it may answer differently. "
            "A percentage on a node is not the lead: it is the share of that name's neurons that are active."
        )
        status = named(plain_label(role="help"), "status", canvas_help)
        status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._progress = named(QProgressBar(), "progress")
        self._progress.setFixedWidth(320)
        self._cancel = tool_button("cancel", "close", _("Stop this work."), jobs.cancel, _("Cancel"))
        row = hbox(self._tabs, (status, 1), self._progress, self._cancel, spacing=6, margins=(6, 0, 6, 0))
        stack_vertically(self, task_bar, row, self._error, self._pages, filling=self._pages)
        self._tabs.currentChanged.connect(self._show_page)
        navigator.data_requested.connect(controller.open)
        navigator.data_dropped.connect(self._on_dropped)
        player.progressed.connect(status.setText)
        jobs.changed.connect(self._on_job_changed)
        jobs.progressed.connect(self._show_progress)
        jobs.failed.connect(partial(show_text, self._error))
        controller.data_changed.connect(self._on_data_changed)
        live.changed.connect(self._show_page)
        trainer.finished.connect(self._on_results_changed)
        self._on_job_changed()
        controller.restore()
        self._create_pages_from(_DATA)

    def _page(self, index: int) -> QWidget:
        """Return the page of a tab, creating it if need be."""
        name, _title, kind = _PAGES[index]
        if self._pages.indexOf(page := self._injector.get(kind)) < 0:
            self._pages.addWidget(named(page, name))
        return page

    def _create_pages_from(self, index: int) -> None:
        """Create the pages one by one between events. Creating all of them at once would stall the window."""

        def create() -> None:
            self._page(index)
            self._create_pages_from(index + 1)

        if index < len(_PAGES):
            QTimer.singleShot(_PAGE_DELAY_MS, self, create)

    def _on_dropped(self, paths: Sequence[Path]) -> None:
        """Learn from dropped data, or, once trained, classify a picture or a drop on the Predict tab."""
        try:
            source, test = pick_sources(paths)
        except Error as error:
            show_text(self._error, str(error))
            return
        is_picture = is_picture_file(source)
        if self._live.model and (is_picture or self._tabs.currentIndex() == _PREDICT):
            self._tabs.setCurrentIndex(_PREDICT)
            self._injector.get(PredictionsPage).predict(source)
        elif is_picture:
            show_text(
                self._error, _("To learn from pictures, drop a folder that has a folder for each class.")
            )
        else:
            self._controller.open(source, test)

    def _show_page(self) -> None:
        index = self._tabs.currentIndex()
        if index in (_DATA, _RESULTS) and self._controller.data is None:
            text = _("Drop a table here, a folder with a folder of pictures for each class, or IDX or NPZ.")
        elif index == _RESULTS and self._trainer.outcome is None and self._live.model:
            text = _(
                "The classifier is trained, but has no test results: they are not saved with a project. "
                "Press Evaluate to test it, or Learn to train it again."
            )
        elif index == _RESULTS and self._trainer.outcome is None:
            text = _("Press Learn or Evaluate to test the structure on held-out examples.")
        else:
            self._pages.setCurrentWidget(self._page(index))
            return
        self._placeholder.setText(text)
        self._pages.setCurrentWidget(self._placeholder)

    def _on_data_changed(self) -> None:
        data = self._controller.data
        error = (
            data.error if isinstance(data, TableData) and data.preview and not data.preview.doubt else None
        )
        show_text(self._error, str(error or ""))
        self._tabs.setCurrentIndex(_DATA)
        self._show_page()

    def _on_results_changed(self) -> None:
        if self._trainer.outcome:
            self._tabs.setCurrentIndex(_RESULTS)
        self._show_page()

    def _on_job_changed(self) -> None:
        self._progress.setVisible(self._jobs.is_running)
        self._cancel.setVisible(self._jobs.is_running)
        self._error.hide()
        self._show_progress(0)

    def _show_progress(self, done: float) -> None:
        self._progress.setFormat(f"{self._jobs.title} %p%")
        self._progress.setValue(int(100 * done))
