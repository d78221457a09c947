"""The base of the views that draw snapshots."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from apstudio.simulation.snapshot import Snapshot


class SnapshotView(QWidget):
    """Draws only while it can be seen, and catches up when it is uncovered."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._snapshot = Snapshot()
        self._behind = False

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._behind = self._behind or self._differ(self._snapshot, snapshot)
        self._snapshot = snapshot
        # A dock behind another's tab counts as visible, but has no visible region.
        if not self.visibleRegion().isEmpty():
            self._catch_up()

    def _differ(self, old: Snapshot, new: Snapshot) -> bool:
        """Whether this view would draw them differently."""
        raise NotImplementedError

    def _draw(self) -> None:
        raise NotImplementedError

    def _catch_up(self) -> None:
        if self._behind:
            self._behind = False
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._behind:
            QTimer.singleShot(0, self, self._catch_up)
