"""The row of controls at the top of the Learning panel."""

from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from apstudio.app.services import Document, FileDialogs
from apstudio.app.style import icon, named, plain_label
from apstudio.app.widgets import ElidedLabel, create_combo, hbox, set_combo_items
from apstudio.i18n import _, ngettext
from apstudio.networks.learning.pathway import classifiers
from apstudio.panels.learn.commands import choose_data_file
from apstudio.panels.learn.controller import DEFAULT_FOLDS, LearnController
from apstudio.panels.learn.job import JobRunner
from apstudio.panels.learn.source_menu import create_source_button
from apstudio.panels.learn.sources import TableData, source_title
from apstudio.panels.learn.trainer import Trainer

_FOLDS = (2, DEFAULT_FOLDS, 5, 10)
_CHOOSE_FILE, _CHOOSE_FOLDER = "file", "folder"


class TaskBar(QWidget):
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
            combo.setEnabled(self._jobs.job is None)
            combo.setVisible(bool(shown))
            self._labels[combo].setVisible(bool(shown))
        self._learn.setEnabled(is_readable and self._jobs.job is None)
        self._evaluate.setEnabled(self._learn.isEnabled() and controller.classifier is not None)

    def _on_test_chosen(self) -> None:
        choice, dialogs, title = self._test.currentData(), self._file_dialogs, _("Test data")
        if isinstance(choice, int):
            self._controller.set_folds(choice)
        elif (
            path := dialogs.choose_folder(title)
            if choice == _CHOOSE_FOLDER
            else choose_data_file(dialogs, title)
        ):
            self._controller.open_test(path)
        self._refresh()
