"""A form made from declared options. Each row has its help, and shows a refusal where it was caused."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from apstudio.app.style import plain_label
from apstudio.app.undo import share_undo
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.elements import CROSS, Shift
from apstudio.model.options import Choice, Content, Flag, Integer, Number, Option, Text
from apstudio.texts import numeral

_TITLE_GAP = 6
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
MIXED = object()
"""In place of a value on which several selected things differ."""


class ValueBox(QWidget):
    """Edits one option. It says `entered` when the user is done with a value."""

    entered = Signal()

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.option = option
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)

    def value(self) -> object:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def show_mixed(self) -> None:
        raise NotImplementedError

    def _hold(self, widget: QWidget) -> None:
        widget.setObjectName(self.option.name)
        widget.setAccessibleName(_(self.option.title))
        share_undo(widget)
        self._row.addWidget(widget)
        self.setFocusProxy(widget)


class LineBox(ValueBox):
    """Numbers are typed too: a spin box cannot hold a seed, and would make an edit of each step."""

    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._line = QLineEdit()
        self._line.editingFinished.connect(self.entered)
        self._hold(self._line)

    def value(self) -> object:
        text = self._line.text()
        digits = numeral("".join(text.split()))
        try:
            if isinstance(self.option, Integer):
                return int(digits)
            if isinstance(self.option, Number):
                return float(digits)
        except ValueError:
            pass  # The option refuses the text in its own words.
        return text

    def show_value(self, value: Any) -> None:
        self._line.setText(str(value))
        self._line.setPlaceholderText("")
        self._line.setCursorPosition(0)

    def show_mixed(self) -> None:
        self._line.clear()
        self._line.setPlaceholderText(_("several values"))


class ShiftBox(LineBox):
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

    def show_mixed(self) -> None:
        self._crossed.setChecked(False)
        super().show_mixed()


class ChoiceBox(ValueBox):
    def __init__(self, option: Choice) -> None:
        super().__init__(option)
        self._combo = QComboBox(minimumContentsLength=2)
        # A long caption must not make a narrow panel scroll sideways.
        self._combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for value, caption in option.captions.items():
            self._combo.addItem(_(caption), value)
        self._combo.activated.connect(self.entered)
        self._hold(self._combo)

    def value(self) -> object:
        return self._combo.currentData()

    def show_value(self, value: Any) -> None:
        self._combo.setCurrentIndex(self._combo.findData(value))

    def show_mixed(self) -> None:
        self._combo.setPlaceholderText(_("several values"))
        self._combo.setCurrentIndex(-1)


class ParagraphBox(ValueBox):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._text = QPlainTextEdit(tabChangesFocus=True)
        self._text.setFixedHeight(self.fontMetrics().lineSpacing() * 4 + 12)
        self._text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._text.installEventFilter(self)
        self._hold(self._text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.entered.emit()
        return False

    def value(self) -> object:
        return self._text.toPlainText()

    def show_value(self, value: Any) -> None:
        self._text.setPlainText(value)
        self._text.setPlaceholderText("")

    def show_mixed(self) -> None:
        self._text.clear()
        self._text.setPlaceholderText(_("several values"))


class FlagBox(ValueBox):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._tick = QCheckBox()
        self._tick.clicked.connect(self.entered)
        self._hold(self._tick)

    def value(self) -> object:
        return MIXED if self._tick.checkState() == Qt.CheckState.PartiallyChecked else self._tick.isChecked()

    def show_value(self, value: Any) -> None:
        self._tick.setCheckState(Qt.CheckState.Checked if value else Qt.CheckState.Unchecked)
        self._tick.setTristate(False)

    def show_mixed(self) -> None:
        self._tick.setCheckState(Qt.CheckState.PartiallyChecked)


def box_for(option: Option) -> ValueBox:
    match option:
        case Choice():
            return ChoiceBox(option)
        case Flag():
            return FlagBox(option)
        case Shift():
            return ShiftBox(option)
        case Text(multiline=True):
            return ParagraphBox(option)
    return LineBox(option)


class OptionRow(QWidget):
    def __init__(self, option: Option, apply: Callable[[Option, object], None], title_width: int) -> None:
        super().__init__()
        self._apply = apply
        self._box = box_for(option)
        self._box.entered.connect(self.commit)
        self.setFocusProxy(self._box)
        self._stored: object = None
        self._settled: object = self._box.value()
        """What the box held when it was last filled or judged; anything else is still being typed."""
        self._help = plain_label(_(option.help), "help", wrap=True)
        self._refusal = plain_label(role="refusal", wrap=True)
        self._refusal.hide()
        title = plain_label(_(option.title))
        title.setMinimumWidth(title_width)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(title, 0, 0)
        if isinstance(option, Text):
            grid.addWidget(self._box, 1, 0, 1, 2)
        else:
            grid.addWidget(self._box, 0, 1)
        grid.addWidget(self._refusal, 2, 0, 1, 2)
        grid.addWidget(self._help, 3, 0, 1, 2)
        grid.setColumnStretch(1, 1)

    def show_value(self, value: object) -> None:
        if value != self._stored:
            self._stored = value
            self._fill()

    def commit(self) -> None:
        value = self._box.value()
        if value == self._settled:
            return
        # Set first: a question about this edit takes the focus, which enters the value again.
        self._settled = value
        try:
            self._apply(self._box.option, value)
        except ModelError as error:
            if isinstance(self._box, ChoiceBox):
                self._fill()
            self._refusal.setText(str(error))
            self._refusal.show()
        else:
            self._fill()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Escape drops a typed line, though not a paragraph. A key goes on up unless its value is refused."""
        if event.key() == Qt.Key.Key_Escape and not isinstance(self._box, ParagraphBox):
            self._fill()
        event.setAccepted(not self._refusal.isHidden() and event.key() in ENTER_KEYS)

    def _fill(self) -> None:
        if self._stored is MIXED:
            self._box.show_mixed()
        else:
            self._box.show_value(self._stored)
        self._settled = self._box.value()
        self._refusal.hide()


class OptionForm(QWidget):
    """`apply` makes the edit or raises `ModelError`. The owner then calls `show_values`."""

    def __init__(self, options: Sequence[Option], apply: Callable[[Option, object], None]) -> None:
        super().__init__()
        options = [option for option in options if not isinstance(option, Content)]
        widths = (self.fontMetrics().horizontalAdvance(_(option.title)) for option in options)
        title_width = max(widths, default=0) + _TITLE_GAP
        self._rows = {option.name: OptionRow(option, apply, title_width) for option in options}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        for row in self._rows.values():
            column.addWidget(row)

    def begin_typing(self) -> None:
        for row in list(self._rows.values())[:1]:
            row.setFocus(Qt.FocusReason.TabFocusReason)

    def show_values(self, values: Mapping[str, object]) -> None:
        for name, row in self._rows.items():
            row.show_value(values[name])

    def commit(self) -> None:
        for row in self._rows.values():
            row.commit()
