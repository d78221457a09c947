"""The base of the map's panels and of their pages."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from apstudio.panels.maps.focus import Focus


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
