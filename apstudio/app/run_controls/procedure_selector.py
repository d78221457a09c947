"""The toolbar's selector of what Step and Run do: a procedure with arguments, or manual clocks."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QWidget

from apstudio.app.services import CommandRegistry, Document, LiveRun, Navigator
from apstudio.app.style import icon, named, plain_tooltip
from apstudio.app.widgets import create_combo
from apstudio.i18n import _
from apstudio.program.compiler import list_procedures
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.testing import is_test


class ProcedureSelector(QWidget):
    arguments_changed = Signal(str)
    switched = Signal()
    """Emitted when the user chooses something other than the current procedure."""

    def __init__(
        self, document: Document, run: LiveRun, commands: CommandRegistry, navigator: Navigator
    ) -> None:
        super().__init__()
        self._document, self._run, self._navigator = document, run, navigator
        self._parameters: dict[str, tuple[str, ...]] = {}
        self._typed: dict[str | None, str] = {}
        self._running: str | None = None
        purpose = _("What Step and Run do: a procedure of the program, or your own signals.")
        self._combo = create_combo("procedure", purpose, 9)
        self._combo.setMaxVisibleItems(25)
        self._arguments = named(QLineEdit(), "arguments")
        self._arguments.setFixedWidth(150)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 4, 0)
        row.setSpacing(4)
        row.addWidget(self._combo)
        row.addWidget(self._arguments)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._combo.activated.connect(self._on_activated)
        self._arguments.textChanged.connect(self._on_arguments_edited)
        self._arguments.returnPressed.connect(lambda: commands["run.run"].trigger())
        document.opened.connect(self._on_project_opened)
        document.problems_changed.connect(self._update_from_program)
        run.procedure_changed.connect(self._update_selection)
        run.snapshot_changed.connect(self._on_snapshot)

    def _on_project_opened(self) -> None:
        self._parameters, self._typed = {}, {}
        self._fill_combo()

    def _update_from_program(self) -> None:
        run = self._run
        parameters = {
            each.name: tuple(each.parameters) for each in list_procedures(self._document.project.program)
        }
        if not parameters and any(problem.line is not None for problem in self._document.problems):
            # Keep a procedure listed despite the syntax error, so that Run reports the error.
            parameters = self._parameters or {"main": ()}
        if parameters == self._parameters:
            return
        is_first, self._parameters = not self._parameters, parameters
        self._fill_combo()
        if (is_first and not run.pending_actions.now) or run.procedure not in (None, *parameters):
            # Never choose a test automatically, because running one starts a new run.
            plain = (name for name in parameters if not is_test(name))
            run.choose_procedure("main" if "main" in parameters else next(plain, None))

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        """Select the procedure that the run is in, which stepping back can change."""
        if snapshot.procedure != self._running:
            self._running = snapshot.procedure
            if snapshot.procedure in self._parameters:
                self._run.choose_procedure(snapshot.procedure)

    def _fill_combo(self) -> None:
        self._combo.clear()
        self._combo.addItem(icon("hand-pointing-up"), _("By hand"), None)
        procedure_icon, test_icon = icon("function"), icon("flask-outline")
        for name in self._parameters:
            self._combo.addItem(test_icon if is_test(name) else procedure_icon, name, name)
        view = self._combo.view()
        view.setMinimumWidth(view.sizeHintForColumn(0) + 30)
        self._update_selection()

    def _update_selection(self) -> None:
        name = self._run.procedure
        self._combo.setCurrentIndex(max(self._combo.findData(name), 0))
        parameters = ", ".join(self._parameters.get(name or "", ()))
        self._arguments.setVisible(bool(parameters))
        self._arguments.setPlaceholderText(parameters)
        help_text = _('The arguments of {name}({parameters}), as in the program: "text", 3 or ["a", "b"].')
        self._arguments.setToolTip(plain_tooltip(help_text.format(name=name, parameters=parameters)))
        self._arguments.setText(self._typed.get(name, "") if parameters else "")

    def _on_arguments_edited(self, text: str) -> None:
        self._typed[self._run.procedure] = text
        self.arguments_changed.emit(text)

    def _on_activated(self) -> None:
        run = self._run
        name = self._combo.currentData()
        if name != run.procedure:
            self.switched.emit()
        if name is None:
            self._navigator.panel_requested.emit("next_clock")
        else:
            run.pending_actions.clear()
        run.choose_procedure(name)
