"""The controls of an import preview: one for each reading option, showing the reader's guess."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QGridLayout, QLabel, QLineEdit, QWidget

from apstudio.formats.cells.options import MISSING_MARKS, AmbiguityError, ReadOptions
from apstudio.i18n import N_, _
from apstudio.style import plain_label, plain_tooltip
from apstudio.widgets import create_combo, message_label, show_text

Choices = Sequence[tuple[str, object]]
"""The (label, value) pairs that a drop-down list offers."""

_LABELS = {
    "sheet": N_("Sheet:"),
    "encoding": N_("Encoding:"),
    "separator": N_("Separator:"),
    "header": N_("Header:"),
    "missing": N_("Missing values:"),
    "decimal": N_("Decimal mark:"),
    "names": N_("Names:"),
    "gather": N_("Same name:"),
    "layout": N_("Layout:"),
    "source": N_("Causes:"),
    "target": N_("Effects:"),
    "weight": N_("Weights:"),
    "sign": N_("Signs:"),
}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1251": "Windows-1251",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "koi8-r": "KOI8-R",
    "cp866": "DOS 866",
    "mac-roman": "Mac Roman",
    "gb18030": "GB 18030",
    "cp932": "Shift JIS",
}
_HEADER_ROWS = 30
_CONTROLS_PER_ROW = 3
# Changing an option that is a key of `_DEPENDENT` clears the user's choices that depend on it.
_COLUMN_OPTIONS = ("names", "source", "target", "weight", "sign")
_DEPENDENT = {
    "sheet": ("header", "layout", "gather", *_COLUMN_OPTIONS),
    **dict.fromkeys(("encoding", "separator", "header", "layout"), _COLUMN_OPTIONS),
}


class ReadOptionsForm(QWidget):
    """Drop-down lists of the options for reading a file. It emits `changed` when the user sets one."""

    changed = Signal()

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._chosen: dict[str, Any] = {}
        self._choices: dict[str, Choices] = {}
        self._controls: dict[str, tuple[QLabel, QComboBox]] = {}
        self._doubt = message_label("doubt", "notice")
        self._doubt.setParent(self)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        for position in range(min(len(names), _CONTROLS_PER_ROW)):
            self._grid.setColumnStretch(2 * position + 1, 1)
        for name in names:
            label, box = plain_label(_(_LABELS[name])), create_combo(name, "", 7)
            for widget in (label, box):
                widget.setParent(self)
                widget.hide()
            label.setBuddy(box)
            box.setPlaceholderText(_("Choose…"))
            box.activated.connect(partial(self._choose, name))
            self._controls[name] = label, box
            if name == "missing":
                self._allow_typing_marks(box)

    @property
    def options(self) -> ReadOptions:
        """The options that the user has set. The others are left for the reader to guess."""
        return ReadOptions(**self._chosen)

    def show_options(
        self, used: ReadOptions, choices: Mapping[str, Choices], doubt: AmbiguityError | None = None
    ) -> None:
        """Show a drop-down list for each reading option that has alternatives, set to its value in `used`.

        `choices` gives the alternatives that depend on the file: sheets, layouts and columns. If the reader
        raised an `AmbiguityError`, pass it as `doubt` to show its reason below the option that resolves it.
        """
        shown = []
        for name, (label, box) in self._controls.items():
            value = self._chosen.get(name, getattr(used, name))
            wanted = [] if value is None else [value]
            if doubt and doubt.option == name:
                value, wanted = None, list(doubt.values)
            listed = list(choices.get(name, _standard_choices(name)))
            listed += [(_format_value(each), each) for each in wanted if _find(listed, each) < 0]
            self._choices[name] = listed
            box.clear()
            box.addItems([text for text, _value in listed])
            box.setCurrentIndex(_find(listed, value))
            if edit := box.lineEdit():
                edit.setCursorPosition(0)
            visible = bool(wanted) and (len(listed) > 1 or value is None)
            for widget in (label, box):
                self._grid.removeWidget(widget)
                widget.setVisible(visible)
            if visible:
                shown.append(name)
        self._grid.removeWidget(self._doubt)
        self._doubt.hide()
        for index, name in enumerate(shown):
            row, position = divmod(index, _CONTROLS_PER_ROW)
            label, box = self._controls[name]
            self._grid.addWidget(label, 2 * row, 2 * position)
            self._grid.addWidget(box, 2 * row, 2 * position + 1)
            if doubt and doubt.option == name:
                self._grid.addWidget(self._doubt, 2 * row + 1, 0, 1, -1)
                show_text(self._doubt, doubt.reason)
                box.setFocus()

    def _allow_typing_marks(self, box: QComboBox) -> None:
        edit = QLineEdit()
        box.setLineEdit(edit)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setCompleter(QCompleter(box))
        box.setToolTip(
            plain_tooltip(_("Choose the marks of a missing value, or type them with commas between."))
        )
        edit.setPlaceholderText(box.placeholderText())
        edit.editingFinished.connect(partial(self._on_marks_typed, edit))

    def _on_marks_typed(self, edit: QLineEdit) -> None:
        if edit.isModified():
            edit.setModified(False)
            self._set("missing", tuple(filter(None, map(str.strip, edit.text().split(",")))))

    def _choose(self, name: str, index: int) -> None:
        self._set(name, self._choices[name][index][1])

    def _set(self, name: str, value: object) -> None:
        for dependent in _DEPENDENT.get(name, ()):
            self._chosen.pop(dependent, None)
        self._chosen[name] = value
        self.changed.emit()


def _find(choices: Choices, value: object) -> int:
    return next((index for index, (_label, each) in enumerate(choices) if each == value), -1)


def _format_value(value: object) -> str:
    if isinstance(value, tuple):
        value = ", ".join(value)
    return str(value or _("None"))


def _standard_choices(name: str) -> Choices:
    if name == "encoding":
        return [(label, encoding) for encoding, label in _ENCODINGS.items()]
    if name == "separator":
        words = (_("Comma"), _("Semicolon"), _("Tab character"), _("Spaces"), "|", ":")
        return list(zip(words, ",;\t |:", strict=True))
    if name == "header":
        rows = [(_("Row {number}").format(number=number), number) for number in range(1, _HEADER_ROWS + 1)]
        return [(_("No header"), False), *rows]
    if name == "missing":
        extended = [(mark, *MISSING_MARKS) for mark in ("-", ".", "NULL", "-1", "-99", "-999", "unknown")]
        return [(_format_value(marks), marks) for marks in (MISSING_MARKS, ("?",), (), *extended)]
    if name == "decimal":
        return [(_("Point") + " (1.250 = 1.25)", "."), (_("Comma") + " (1.250 = 1250)", ",")]
    if name == "gather":
        return [(_("Keep rows apart"), False), (_("Gather into one row"), True)]
    return []
