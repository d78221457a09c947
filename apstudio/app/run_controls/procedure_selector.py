"""The toolbar's choice of what Step and Run execute: a procedure, or the actions that the user set."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QLineEdit, QPushButton, QSizePolicy, QWidget

from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import CommandRegistry, Document, LiveRun, Navigator
from apstudio.errors import Error
from apstudio.i18n import N_, _
from apstudio.program.compiler import list_procedures
from apstudio.program.parameters import Parameter, format_arguments, format_value, list_parameters
from apstudio.program.running.code import Signature
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.testing import is_test
from apstudio.style import icon, named, plain_label, plain_tooltip
from apstudio.widgets import create_combo, hbox, message_label, show_text, tool_button

_MAX_TYPED_LENGTH = 2000
_PLACEHOLDERS = {
    "any": N_("a name or a number"),
    "text": N_("text"),
    "number": N_("a number"),
    "list": N_("items, with commas between them"),
}


class ArgumentForm(QFrame):
    """A form with a text box for each parameter of a procedure. A box that is left empty uses the default.

    The form keeps the text of each box in the caller's dictionary `typed`, by parameter name.
    """

    submitted = Signal()

    def __init__(
        self, parent: QWidget, procedure: str, parameters: list[Parameter], typed: dict[str, str]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("argument_form")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setMinimumWidth(340)
        self._parameters, self._typed = parameters, typed
        form = QFormLayout(self)
        form.addRow(plain_label(procedure, "heading"))
        editors = [self._create_editor(parameter) for parameter in parameters]
        for parameter, editor in zip(parameters, editors, strict=True):
            editor.setAccessibleName(parameter.name)
            form.addRow(plain_label(parameter.name), named(editor, parameter.name))
        self._complaint = message_label("complaint")
        form.addRow(self._complaint)
        button = named(QPushButton(icon("play"), _("Run")), "submit")
        button.clicked.connect(self._submit)
        form.addRow("", button)
        editors[0].setFocus(Qt.FocusReason.TabFocusReason)

    def _create_editor(self, parameter: Parameter) -> QWidget:
        name = parameter.name
        if parameter.type == "flag":
            box = QCheckBox()
            box.setChecked(self._typed.get(name, parameter.default) == "True")
            box.toggled.connect(lambda checked: self._set(name, str(checked)))
            return box
        line = QLineEdit(self._typed.get(name, parameter.default or ""))
        line.setPlaceholderText(parameter.default or _(_PLACEHOLDERS[parameter.type]))
        line.textChanged.connect(lambda text: self._set(name, text))
        line.returnPressed.connect(self._submit)
        return line

    def _set(self, name: str, text: str) -> None:
        self._typed[name] = text
        self._complaint.hide()

    def check(self) -> bool:
        try:
            format_arguments(self._parameters, self._typed)
        except Error as error:
            show_text(self._complaint, str(error))
            return False
        return True

    def _submit(self) -> None:
        if self.check():
            self.close()
            self.submitted.emit()


class ProcedureSelector(QWidget):
    switched = Signal()
    """Emitted when the user chooses something other than the current procedure."""

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        navigator: Navigator,
        control: RunCommands,
    ) -> None:
        super().__init__()
        self._document, self._run, self._navigator = document, run, navigator
        self._commands = commands
        self._signatures: dict[str, Signature] = {}
        self._typed: dict[str | None, dict[str, str]] = {}
        """The text in each procedure's form, by parameter."""
        self._running: str | None = None
        purpose = _("What Step and Run do: a procedure of the program, or your own signals.")
        self._combo = create_combo("procedure", purpose, 13)
        self._combo.setMaxVisibleItems(25)
        self._arguments = tool_button("arguments", "form-textbox", "", self._show_form, _("Arguments"))
        self.setLayout(hbox(self._combo, self._arguments, spacing=4, margins=(0, 0, 4, 0)))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._combo.activated.connect(self._on_activated)
        control.read_arguments = self._read_arguments
        control.called.connect(self._on_called)
        document.opened.connect(self._on_project_opened)
        document.problems_changed.connect(self._update_from_program)
        run.procedure_changed.connect(self._update_selection)
        run.snapshot_changed.connect(self._on_snapshot)

    def _on_project_opened(self) -> None:
        self._signatures, self._typed = {}, {}
        self._fill_combo()

    def _update_from_program(self) -> None:
        run = self._run
        signatures = {each.name: each.signature for each in list_procedures(self._document.project.program)}
        if not signatures and any(problem.line is not None for problem in self._document.problems):
            # Keep a procedure listed despite the syntax error, so that Run reports the error.
            signatures = self._signatures or {"main": Signature("main", (), (), (), None, None)}
        if signatures == self._signatures:
            return
        is_first, self._signatures = not self._signatures, signatures
        self._fill_combo()
        if (is_first and not run.pending_actions.now) or run.procedure not in (None, *signatures):
            # Never choose a test automatically, because running one starts a new run.
            plain = (name for name, each in signatures.items() if not (is_test(name) or each.required))
            run.choose_procedure("main" if "main" in signatures else next(plain, None))

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        """Select in the toolbar the procedure that is running. Stepping back can enter an earlier one."""
        if snapshot.procedure != self._running:
            self._running = snapshot.procedure
            if snapshot.procedure in self._signatures:
                self._run.choose_procedure(snapshot.procedure)

    def _fill_combo(self) -> None:
        self._combo.clear()
        self._combo.addItem(icon("hand-pointing-up"), _("By hand"), None)
        procedure_icon, test_icon = icon("function"), icon("flask-outline")
        for name in self._signatures:
            self._combo.addItem(test_icon if is_test(name) else procedure_icon, name, name)
        view = self._combo.view()
        view.setMinimumWidth(view.sizeHintForColumn(0) + 30)
        self._update_selection()

    def _update_selection(self) -> None:
        name = self._run.procedure
        self._combo.setCurrentIndex(max(self._combo.findData(name), 0))
        signature = self._signatures.get(name or "")
        has_parameters = signature and (signature.names or signature.var_positional or signature.var_keyword)
        # Hiding the button would move Run under the pointer, to where Step was.
        self._arguments.setEnabled(bool(has_parameters))
        tooltip = _("Fill in the arguments of {name}.").format(name=name)
        self._arguments.setToolTip(plain_tooltip(tooltip) if has_parameters else "")

    def _parameters(self) -> list[Parameter]:
        return list_parameters(self._document.project.program, self._run.procedure or "")

    def _read_arguments(self) -> str | None:
        """Return the arguments that the user typed for the chosen procedure, as source code.

        If one is missing or invalid, open the argument form and return None.
        """
        typed = self._typed.get(self._run.procedure, {})
        try:
            return format_arguments(self._parameters(), typed)
        except Error:
            if (form := self._show_form()) and typed:
                form.check()
            return None

    def _show_form(self) -> ArgumentForm | None:
        self._document.finish_typing()
        procedure, parameters = self._run.procedure, self._parameters()
        if not (procedure and parameters):
            return None
        form = ArgumentForm(self, procedure, parameters, self._typed.setdefault(procedure, {}))
        form.submitted.connect(self._commands["run.run"].trigger)
        form.move(self.mapToGlobal(self.rect().bottomLeft()))
        form.show()
        return form

    def _on_called(self, procedure: str, arguments: Sequence[object]) -> None:
        """Fill the procedure's argument form with a call's `arguments`, so that Run repeats the call."""
        if signature := self._signatures.get(procedure):
            typed = zip(signature.positional, map(format_value, arguments), strict=False)
            self._typed[procedure] = {name: text for name, text in typed if len(text) <= _MAX_TYPED_LENGTH}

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
