"""A form generated from option declarations. Help is in tooltips and in the status bar."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QStatusTipEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QWidget,
)

from apstudio.app.undo import use_global_undo
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.elements import CROSS, Shift
from apstudio.model.options import Choice, DataOption, Flag, Integer, Number, Option, Text
from apstudio.style import plain_label, plain_tooltip
from apstudio.text_utils import normalize_number
from apstudio.widgets import (
    ENTER_KEYS,
    check_state,
    create_combo,
    hbox,
    message_label,
    set_combo_items,
    show_text,
    vbox,
)

_TITLE_GAP = 6
MIXED = object()
"""Stands for the value of an option on which the selected items differ."""


class OptionEditor(QWidget):
    """The base of widgets that edit one option. It emits `entered` when the user finishes a value."""

    entered = Signal()

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.option = option
        self._row = hbox()
        self.setLayout(self._row)

    def value(self) -> object:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        """Show the option's value, which may be `MIXED`."""
        raise NotImplementedError

    def _add_widget(self, widget: QWidget) -> None:
        widget.setObjectName(self.option.name)
        widget.setAccessibleName(_(self.option.title))
        use_global_undo(widget)
        self._row.addWidget(widget)
        self.setFocusProxy(widget)


class LineEditor(OptionEditor):
    """Edits a text or number option in a line edit.

    A spin box would not do: a random seed overflows it, and each click on its arrows would be an undo step.
    """

    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._line = QLineEdit()
        self._line.editingFinished.connect(self.entered)
        self._add_widget(self._line)

    def value(self) -> object:
        text = self._line.text()
        digits = normalize_number("".join(text.split()))
        try:
            if isinstance(self.option, Integer):
                return int(digits)
            if isinstance(self.option, Number):
                return float(digits)
        except ValueError:
            pass  # The option's own validation reports the error.
        return text

    def show_value(self, value: Any) -> None:
        self._line.setText("" if value is MIXED else str(value))
        self._line.setPlaceholderText(_("several values") if value is MIXED else "")
        self._line.setCursorPosition(0)


class ShiftEditor(LineEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._crossed = QCheckBox(_("Crossed"))
        self._crossed.toggled.connect(self._line.setDisabled)
        self._crossed.clicked.connect(self.entered)
        self._row.addWidget(self._crossed)

    def value(self) -> object:
        return CROSS if self._crossed.isChecked() else super().value()

    def show_value(self, value: Any) -> None:
        self._crossed.setChecked(value == CROSS)
        super().show_value(0 if value == CROSS else value)


class ChoiceEditor(OptionEditor):
    def __init__(self, option: Choice) -> None:
        super().__init__(option)
        # A long caption must not make a narrow panel scroll sideways.
        self._combo = create_combo(option.name, "", 2)
        set_combo_items(self._combo, ((_(caption), value) for value, caption in option.captions.items()))
        self._combo.activated.connect(self.entered)
        self._add_widget(self._combo)

    def value(self) -> object:
        return self._combo.currentData()

    def show_value(self, value: Any) -> None:
        self._combo.setPlaceholderText(_("several values") if value is MIXED else "")
        self._combo.setCurrentIndex(-1 if value is MIXED else self._combo.findData(value))


class MultilineEditor(OptionEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._text = QPlainTextEdit(tabChangesFocus=True)
        self._text.setFixedHeight(self.fontMetrics().lineSpacing() * 4 + 12)
        self._text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._text.installEventFilter(self)
        self._add_widget(self._text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.entered.emit()
        return False

    def value(self) -> object:
        return self._text.toPlainText()

    def show_value(self, value: Any) -> None:
        self._text.setPlainText("" if value is MIXED else value)
        self._text.setPlaceholderText(_("several values") if value is MIXED else "")


class FlagEditor(OptionEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._checkbox = QCheckBox()
        self._checkbox.clicked.connect(self.entered)
        self._add_widget(self._checkbox)

    def value(self) -> object:
        is_mixed = self._checkbox.checkState() == Qt.CheckState.PartiallyChecked
        return MIXED if is_mixed else self._checkbox.isChecked()

    def show_value(self, value: Any) -> None:
        self._checkbox.setCheckState(Qt.CheckState.PartiallyChecked if value is MIXED else check_state(value))
        self._checkbox.setTristate(value is MIXED)


def _create_editor(option: Option) -> OptionEditor:
    match option:
        case Choice():
            return ChoiceEditor(option)
        case Flag():
            return FlagEditor(option)
        case Shift():
            return ShiftEditor(option)
        case Text(multiline=True):
            return MultilineEditor(option)
    return LineEditor(option)


class OptionRow(QWidget):
    def __init__(self, option: Option, apply: Callable[[Option, object], None], title_width: int) -> None:
        super().__init__()
        self._apply = apply
        self._editor = _create_editor(option)
        self._editor.entered.connect(self.commit)
        self.setFocusProxy(self._editor)
        self._stored: object = None
        self._committed: object = self._editor.value()
        """The editor's value when it was last filled or committed. Any other value is uncommitted."""
        self.help = _(option.help)
        self.setToolTip(plain_tooltip(self.help))
        self._error_label = message_label("")
        title = plain_label(_(option.title))
        title.setMinimumWidth(title_width)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(title, 0, 0)
        if isinstance(self._editor, MultilineEditor):
            grid.addWidget(self._editor, 1, 0, 1, 2)
        else:
            grid.addWidget(self._editor, 0, 1)
        grid.addWidget(self._error_label, 2, 0, 1, 2)
        grid.setColumnStretch(1, 1)

    def show_value(self, value: object) -> None:
        if value != self._stored:
            self._stored = value
            self._revert()

    def commit(self) -> None:
        value = self._editor.value()
        if value == self._committed:
            return
        # Set this first: a confirmation dialog would take the focus, which calls `commit` again.
        self._committed = value
        try:
            self._apply(self._editor.option, value)
        except ModelError as error:
            if isinstance(self._editor, ChoiceEditor):
                self._revert()
            show_text(self._error_label, str(error))
        else:
            self._revert()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Revert a single-line editor on Escape. Pass keys to the parent, except Enter after an error."""
        if event.key() == Qt.Key.Key_Escape and not isinstance(self._editor, MultilineEditor):
            self._revert()
        event.setAccepted(not self._error_label.isHidden() and event.key() in ENTER_KEYS)

    def _revert(self) -> None:
        self._editor.show_value(self._stored)
        self._committed = self._editor.value()
        self._error_label.hide()


class OptionForm(QWidget):
    """A form with an editor for each option. It calls `apply(option, value)`, and shows any `ModelError`."""

    def __init__(self, options: Sequence[Option], apply: Callable[[Option, object], None]) -> None:
        super().__init__()
        options = [option for option in options if not isinstance(option, DataOption)]
        # A check box needs no column of its own, so its long title must not narrow the other editors.
        titles = (_(option.title) for option in options if not isinstance(option, Flag))
        widths = map(self.fontMetrics().horizontalAdvance, titles)
        title_width = max(widths, default=0) + _TITLE_GAP
        self._rows = {option.name: OptionRow(option, apply, title_width) for option in options}
        self.setLayout(vbox(*self._rows.values(), spacing=5))
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._show_help)

    def _show_help(self, left: QWidget | None, focused: QWidget | None) -> None:
        if (text := self._help_for(focused)) or self._help_for(left):
            QApplication.sendEvent(self, QStatusTipEvent(text))

    def _help_for(self, widget: QWidget | None) -> str:
        return next((row.help for row in self._rows.values() if widget and row.isAncestorOf(widget)), "")

    def focus_first_row(self) -> None:
        for row in list(self._rows.values())[:1]:
            row.setFocus(Qt.FocusReason.TabFocusReason)

    def show_values(self, values: Mapping[str, object]) -> None:
        for name, row in self._rows.items():
            row.show_value(values[name])

    def commit(self) -> None:
        for row in self._rows.values():
            row.commit()
