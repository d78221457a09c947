"""The Sweep panel: a form that sets up a parameter sweep, its progress, and a plot of the results."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QSettings, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from apstudio.analysis.sweep.csv_file import write_csv
from apstudio.analysis.sweep.plan import SWEPT_SETTINGS
from apstudio.analysis.sweep.run import format_failure
from apstudio.app.services import BackgroundTasks, Document, FileDialogs, LiveRun
from apstudio.i18n import N_, _
from apstudio.panels.sweep.job import SweepRequest, SweepThread
from apstudio.panels.sweep.plot import SweepCurves, SweepPlot, compute_curves
from apstudio.plots.labels import one_line
from apstudio.program.compiler import list_procedures
from apstudio.program.running.code import Procedure
from apstudio.simulation.testing import is_test
from apstudio.style import icon, named, plain_label
from apstudio.widgets import create_combo, hbox, message_label, scroll_area, set_combo_items, show_text, vbox

_FORMATS = {".csv": N_("Table (*.csv)")}
_DEFAULT_SEEDS = 5
_ROWS_AFTER_VALUES = 2
_POLL_MS = 250
_FORM_WIDTH = 250
_MAX_MESSAGE_LENGTH = 400
_SHUTDOWN_SECONDS = 3


class SweepForm(QWidget):
    """The form that chooses a sweep's procedure, parameter values, seeds and scheduler."""

    submitted = Signal()

    def __init__(self, document: Document, run: LiveRun) -> None:
        super().__init__()
        self._document, self._run = document, run
        self._procedures: dict[str, Procedure] = {}
        self._typed: dict[str, str] = {}
        self._boxes: dict[str, QLineEdit] = {}
        self._procedure = create_combo("swept", _("What to run at each point, on a new run."), 0)
        seeds_help = _("How many times each point is run, each with the next seed.")
        self._seeds = named(QSpinBox(minimum=1, maximum=100_000, value=_DEFAULT_SEEDS), "seeds", seeds_help)
        scheduler_help = _("The address of a dask.distributed scheduler, as tcp://HOST:PORT.")
        self._scheduler = named(QLineEdit(placeholderText=_("this computer")), "scheduler", scheduler_help)
        self._scheduler.returnPressed.connect(self.submitted)
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 4, 0)
        self._rows.setVerticalSpacing(3)
        self._rows.addRow(_("Procedure"), self._procedure)
        self._rows.addRow(_("Seeds"), self._seeds)
        self._rows.addRow(_("Run on"), self._scheduler)
        self.setFocusProxy(self._procedure)
        self._procedure.activated.connect(self._create_value_boxes)
        document.opened.connect(self._on_project_opened)
        document.problems_changed.connect(self._update_from_project)
        self._update_from_project()

    def request(self) -> SweepRequest:
        texts = {name: box.text() for name, box in self._boxes.items() if box.text().strip()}
        scheduler = self._scheduler.text().strip() or None
        return SweepRequest(self._procedure.currentText() or "main", texts, self._seeds.value(), scheduler)

    def _on_project_opened(self) -> None:
        self._procedures = {}
        self._procedure.clear()
        self._create_value_boxes()
        self._typed = {}
        for box in self._boxes.values():
            box.clear()

    def _update_from_project(self) -> None:
        found = {each.name: each for each in list_procedures(self._document.project.program)}
        # Keep the old list while a syntax error hides the program's procedures.
        if found and _signatures(found) != _signatures(self._procedures):
            chosen = self._procedure.currentText() or self._run.procedure or "main"
            self._procedures = found
            self._procedure.clear()
            self._procedure.addItems(sorted(found, key=is_test))
            self._procedure.setCurrentText(chosen)
            self._create_value_boxes()
        elif list(self._boxes) != self._value_names():
            self._create_value_boxes()
        self._update_placeholders()

    def _value_names(self) -> list[str]:
        """Return arguments, non-seed integer settings, and row or picture coder and classifier options."""
        selected, project = self._procedures.get(self._procedure.currentText()), self._document.project
        sizes = (name for name in SWEPT_SETTINGS if name != "seed")
        options = (
            name for name in project.node_options() if project.node(name.partition(".")[0]).kind.driver
        )
        return list(dict.fromkeys((*(selected.parameters if selected else ()), *sizes, *options)))

    def _create_value_boxes(self) -> None:
        self._typed |= {name: box.text() for name, box in self._boxes.items()}
        while self._boxes:
            self._boxes.popitem()
            self._rows.removeRow(1)
        help_text = _("One value, a list such as 10, 20, 50, or FIRST:LAST:STEP such as 100:2000:100.")
        previous: QWidget = self._procedure
        for name in self._value_names():
            box = self._boxes[name] = named(QLineEdit(self._typed.get(name, "")), f"values:{name}", help_text)
            box.returnPressed.connect(self.submitted)
            self._rows.insertRow(self._rows.rowCount() - _ROWS_AFTER_VALUES, plain_label(name), box)
            self.setTabOrder(previous, box)
            previous = box
        self._update_placeholders()

    def _update_placeholders(self) -> None:
        selected = self._procedures.get(self._procedure.currentText())
        for name, box in self._boxes.items():
            if selected and name in selected.parameters:
                box.setPlaceholderText(_("needs values") if name in selected.required else _("its default"))
            else:
                project, (node, _dot, option) = self._document.project, name.rpartition(".")
                value = project.node(node).all_options()[option] if node else getattr(project, name)
                box.setPlaceholderText(str(value))


def _signatures(procedures: dict[str, Procedure]) -> list[object]:
    return [each.signature for each in procedures.values()]


class SweepPanel(QWidget):
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        tasks: BackgroundTasks,
        file_dialogs: FileDialogs,
        settings: QSettings,
    ) -> None:
        super().__init__()
        self._document, self._tasks, self._file_dialogs = document, tasks, file_dialogs
        self._settings = settings
        self._job: SweepThread | None = None
        self._drawn_for: object = None
        self.form, self.plot = SweepForm(document, run), SweepPlot()
        self._start = named(QPushButton(), "start_sweep")
        self._export = named(QPushButton(_("Export")), "export_sweep")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedHeight(4)
        self._status = named(plain_label(role="help"), "sweep_status")
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._message = message_label("sweep_message")
        spread_help = _("A mark is the mean over the seeds. Its bar reaches one standard deviation each way.")
        self._result = create_combo("sweep_result", spread_help, 10)
        self._x = create_combo("sweep_x", _("What runs along the bottom. The rest make separate curves."), 10)
        self._create_layout()
        self.setFocusProxy(self.form)
        menu = QMenu(self._export)
        menu.addAction(_("Rows as CSV…"), self._export_rows)
        menu.addAction(
            _("Plot as a picture…"), lambda: file_dialogs.export_picture(_("sweep"), self.plot.export_parts())
        )
        self._export.setMenu(menu)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._start.clicked.connect(self._start_or_stop)
        self.form.submitted.connect(self._start_sweep)
        self._result.activated.connect(self._poll)
        self._x.activated.connect(self._poll)
        document.opened.connect(self._on_project_opened)
        if app := QCoreApplication.instance():
            app.aboutToQuit.connect(self._shut_down)
        self._on_project_opened()

    @property
    def running(self) -> bool:
        return bool(self._job and self._job.is_alive())

    def showEvent(self, event: QShowEvent) -> None:
        self._poll()

    def _create_layout(self) -> None:
        scroll = scroll_area(self.form)
        scroll.setFixedWidth(_FORM_WIDTH)
        left = vbox((scroll, 1), hbox(self._start, self._export))
        right = vbox((self.plot, 1), self._message, self._bar, hbox(self._result, self._x, (self._status, 1)))
        self.setLayout(hbox(left, (right, 1), spacing=4, margins=(6, 4, 4, 4)))

    def _on_project_opened(self) -> None:
        if self._job:
            self._job.stopped.set()
        self._job = None
        self._show_curves(None, SweepCurves())
        self._poll()

    def _shut_down(self) -> None:
        if self._job:
            self._job.stopped.set()
            self._job.join(_SHUTDOWN_SECONDS)

    def _start_or_stop(self) -> None:
        # Test the timer, not the thread, which may have just ended while the button still says Stop.
        if self._job and self._timer.isActive():
            self._job.stopped.set()
        else:
            self._start_sweep()

    def _start_sweep(self) -> None:
        if self.running:
            return
        self._document.finish_typing()
        folder = Path(self._settings.fileName()).with_name("sweeps")
        self._job = job = SweepThread(self._document.project.deferred_copy(), self.form.request(), folder)
        self.destroyed.connect(job.stopped.set)
        self._show_curves(job, SweepCurves())
        job.start()
        self._timer.start()
        self._poll()

    def _poll(self) -> None:
        job, running = self._job, self.running
        sweep, progress = (job.sweep, job.progress) if job else (None, None)
        if not running:
            self._timer.stop()
        self._start.setText(_("Stop") if running else _("Start"))
        self._start.setIcon(icon("stop" if running else "play"))
        self._export.setEnabled(bool(progress and progress.done))
        self._bar.setVisible(running)
        self._bar.setRange(0, progress.total if progress else 0)
        self._bar.setValue(progress.done if progress else 0)
        self._status.setText(str(progress or ""))
        failure = sweep.first_failure if sweep else None
        message = (job.error if job else "") or (format_failure(failure) if failure else "")
        show_text(self._message, " ".join(message[:_MAX_MESSAGE_LENGTH].splitlines()))
        choice = self._result.currentData(), self._x.currentData()
        if sweep and self.isVisible() and (wanted := (job, sweep.progress, choice)) != self._drawn_for:
            self._drawn_for = wanted
            self._tasks.compute(
                "sweep curves",
                lambda: compute_curves(sweep.plan, sweep.outcomes.copy(), *choice),
                partial(self._show_curves, job),
            )

    def _show_curves(self, job: SweepThread | None, curves: SweepCurves) -> None:
        if job is not self._job:
            return
        results = {None: _("All results")} | {name: name for name in curves.results}
        _update_combo(self._result, results if curves.results else {}, None)
        _update_combo(
            self._x, {name: _("against {name}").format(name=name) for name in curves.axes}, curves.x
        )
        self.plot.show_curves(curves)

    def _export_rows(self) -> None:
        sweep = self._job.sweep if self._job else None
        if sweep and (
            path := self._file_dialogs.choose_export(_("Export the sweep's rows"), _("sweep"), _FORMATS)
        ):
            self._file_dialogs.export(path, partial(write_csv, path, sweep.plan, sweep.outcomes.copy()))


def _update_combo(combo: QComboBox, captions: dict[str | None, str], default: str | None) -> None:
    """Fill the combo box, keeping its current value, and hide it if there is nothing to choose."""
    combo.setVisible(len(captions) > 1)
    items = [(one_line(caption), value) for value, caption in captions.items()]
    set_combo_items(combo, items, combo.currentData(), default)
