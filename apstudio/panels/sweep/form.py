"""The form that chooses a sweep's procedure, parameter values, seeds and scheduler."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from apstudio.analysis.sweep.plan import SWEPT_SETTINGS
from apstudio.app.services import Document, LiveRun
from apstudio.app.style import named, plain_label
from apstudio.app.widgets import create_combo
from apstudio.i18n import _
from apstudio.panels.sweep.job import SweepRequest
from apstudio.program.compiler import list_procedures
from apstudio.program.running.code import Procedure
from apstudio.simulation.testing import is_test

_DEFAULT_SEEDS = 5
_ROWS_AFTER_VALUES = 2


class SweepForm(QWidget):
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
        """Return what can be swept: parameters, the project's sizes, and the learning nodes' options."""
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
