"""The base class of the cognitive map panels and their tabs."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from apstudio.panels.maps.controller import MapController


class MapPage(QWidget):
    """A widget that refreshes lazily: only while visible, and once for a burst of changes."""

    def __init__(self, controller: MapController) -> None:
        super().__init__()
        self.controller = controller
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 4, 4, 2)
        self.column.setSpacing(4)
        self._stale = True
        self._refresh_timer = QTimer(self, singleShot=True)
        self._refresh_timer.timeout.connect(self._refresh_if_stale)
        controller.changed.connect(self.invalidate)
        controller.comparison_ready.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = True
        self._refresh_timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_stale()

    def add_row(self, *widgets: QWidget) -> None:
        row = QHBoxLayout()
        row.setSpacing(4)
        for widget in widgets:
            row.addWidget(widget)
        self.column.addLayout(row)

    def _refresh_if_stale(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()
