"""The popup form in which a procedure's arguments are filled in."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QLineEdit, QPushButton, QWidget

from apstudio.app.style import icon, named, plain_label
from apstudio.app.widgets import show_text
from apstudio.errors import Error
from apstudio.i18n import N_, _
from apstudio.program.parameters import Parameter, format_arguments

_PLACEHOLDERS = {
    "any": N_("a name or a number"),
    "text": N_("text"),
    "number": N_("a number"),
    "list": N_("items, with commas between them"),
}


class ArgumentForm(QFrame):
    """A form with a text box for each parameter of a procedure. A box that is left empty uses the default."""

    edited = Signal(object)
    """Emitted after an edit, with the text of each box by parameter name."""
    submitted = Signal()

    def __init__(
        self, parent: QWidget, procedure: str, parameters: list[Parameter], typed: Mapping[str, str]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("argument_form")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setMinimumWidth(340)
        self._parameters, self._typed = parameters, dict(typed)
        form = QFormLayout(self)
        form.addRow(plain_label(procedure, "heading"))
        editors = [self._create_editor(parameter) for parameter in parameters]
        for parameter, editor in zip(parameters, editors, strict=True):
            editor.setAccessibleName(parameter.name)
            form.addRow(plain_label(parameter.name), named(editor, parameter.name))
        self._complaint = named(plain_label(role="refusal", wrap=True), "complaint")
        self._complaint.hide()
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
        self.edited.emit(dict(self._typed))

    def check(self) -> bool:
        """Return whether the values can be read, and show the reason if they cannot."""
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
