"""The popup form in which the timing chart asks for the details of an edit."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QElapsedTimer, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFormLayout, QFrame, QLineEdit, QWidget

from apstudio import theme
from apstudio.errors import ProgramError
from apstudio.style import named, plain_label
from apstudio.widgets import ENTER_KEYS, create_combo, message_label, show_text

Typed = Mapping[str, str]
_FIELD_WIDTH = 240


class FormField(NamedTuple):
    key: str
    label: str
    text: str = ""
    placeholder: str = ""
    choices: Sequence[str] = ()
    """The texts offered in the field's drop-down list. Any other text can be typed too."""


class PopupForm(QFrame):
    """A popup form that passes the typed texts to the callback `accept`.

    If the callback raises `ProgramError`, the popup stays open and shows the message.
    """

    def __init__(
        self, parent: QWidget, title: str, fields: Sequence[FormField], accept: Callable[[Typed], object]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup, frameShape=QFrame.Shape.StyledPanel)
        self.setObjectName("chart_form")
        self.setStyleSheet(f"#chart_form {{ border: 1px solid {theme.current().outline}; }}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._accept = accept
        self._age = QElapsedTimer()
        self._edits = {each.key: named(QLineEdit(), each.key) for each in fields}
        self._error = message_label("refusal")
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self
        )
        self.buttons.accepted.connect(self._submit)
        self.buttons.rejected.connect(self.close)
        form = QFormLayout(self)
        form.addRow(plain_label(title, "heading", wrap=True))
        for each in fields:
            form.addRow(plain_label(each.label), self._create_editor(each))
        form.addRow(self._error)
        form.addRow(self.buttons)

    def add_button(self, name: str, caption: str, slot: Callable[[], object]) -> None:
        button = named(self.buttons.addButton(caption, QDialogButtonBox.ButtonRole.ResetRole), name)
        button.clicked.connect(self.close)
        button.clicked.connect(lambda: slot())

    def show_at(self, point: QPoint) -> None:
        self.adjustSize()
        screen = self.screen().availableGeometry()
        self.move(
            min(point.x(), screen.right() - self.width()),
            min(point.y(), screen.bottom() - self.height() - 40),
        )
        self.show()
        self._age.start()
        first = next(iter(self._edits.values()))
        first.setFocus()
        first.selectAll()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # A click outside closes a popup, but the second half of a double click on a cell must not.
        if self._age.hasExpired(QApplication.doubleClickInterval()):
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._submit()
        else:
            super().keyPressEvent(event)

    def _create_editor(self, field: FormField) -> QWidget:
        edit = self._edits[field.key]
        editor: QWidget = edit
        if field.choices:
            editor = combo = create_combo("", "", 10)
            combo.setLineEdit(edit)
            # Completion would turn a new name such as "feature" into an existing "features".
            combo.setCompleter(None)  # type: ignore[arg-type]
            combo.setInsertPolicy(combo.InsertPolicy.NoInsert)
            combo.addItems(field.choices)
        edit.setMaxLength(1 << 20)
        edit.setText(field.text)
        edit.setPlaceholderText(field.placeholder)
        editor.setMinimumWidth(_FIELD_WIDTH)
        return editor

    def _submit(self) -> None:
        try:
            self._accept({key: edit.text().strip() for key, edit in self._edits.items()})
        except ProgramError as error:
            show_text(self._error, error.message)
            self.adjustSize()
        else:
            self.close()
