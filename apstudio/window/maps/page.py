"""What the pages of the map's panels share."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.window.maps.focus import Focus
from apstudio.window.maps.rows import Row
from apstudio.window.style import icon, named, plain_label


class Listing(NamedTuple):
    headers: tuple[str, ...]
    rows: list[Row]
    summary: str
    lines: int = 1
    """Of text in a row."""


class Page(QWidget):
    """It is refreshed only while it shows, and once for any number of changes in a row."""

    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self.focus = focus
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 4, 4, 2)
        self.column.setSpacing(4)
        self._stale = True
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._refresh_if_due)
        focus.changed.connect(self.renew)
        focus.compared.connect(self.renew)

    def refresh(self) -> None:
        raise NotImplementedError

    def renew(self) -> None:
        self._stale = True
        self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_due()

    def add_row(self, *widgets: QWidget) -> None:
        row = QHBoxLayout()
        row.setSpacing(4)
        for widget in widgets:
            row.addWidget(widget)
        self.column.addLayout(row)

    def _refresh_if_due(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()


def button(name: str, symbol: str, tip: str, run: Callable[[], object], text: str = "") -> QToolButton:
    made = named(QToolButton(), name, tip)
    made.setIcon(icon(symbol))
    made.setText(text)
    made.setAutoRaise(not text)
    made.setAccessibleName(text or tip)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.clicked.connect(lambda: run())
    return made


def chooser(name: str, tip: str) -> QComboBox:
    """It takes the room that there is, however long its items are."""
    combo = named(QComboBox(), name, tip)
    combo.setAccessibleName(tip)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(6)
    combo.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return combo


def offer(combo: QComboBox, items: Iterable[tuple[str, object]], chosen: object) -> None:
    """Each item is a caption and a value. If the chosen value is not among them, the first is."""
    listed = list(items)
    with QSignalBlocker(combo):
        if listed != [(combo.itemText(row), combo.itemData(row)) for row in range(combo.count())]:
            combo.clear()
            for caption, value in listed:
                combo.addItem(caption, value)
        combo.setCurrentIndex(max(combo.findData(chosen), 0))


def remark(name: str, role: str = "help") -> QLabel:
    label = named(plain_label(role=role, wrap=True), name)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def typed_number(text: str) -> float | None:
    """None if nothing was typed."""
    if not (digits := "".join(text.split()).replace("−", "-").replace(",", ".")):
        return None
    try:
        return float(digits)
    except ValueError:
        raise ModelError(
            _("“{text}” is not a number. Type one such as −0.5.").format(text=text[:60])
        ) from None
