"""The base class of views that redraw only while visible, and the placeholder of an empty view."""

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from apstudio import theme


class LazyView(QWidget):
    """Draws only while it can be seen, and catches up when it is uncovered."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._behind = False
        # Raising a tab sends only a paint event, and this margin keeps children from covering the widget.
        self.setContentsMargins(0, 1, 0, 0)
        theme.changed.connect(self._take_colours)

    def _update(self, changed: bool) -> None:
        """Note that new data arrived, and redraw if it `changed` the picture and the view is visible."""
        self._behind |= changed
        if self.in_sight:
            self._catch_up()

    @property
    def in_sight(self) -> bool:
        # A dock behind another's tab counts as visible: Qt only moves it out of the window.
        place = self.rect().translated(self.mapTo(self.window(), QPoint()))
        return self.isVisible() and place.intersects(self.window().rect())

    def _draw(self) -> None:
        raise NotImplementedError

    def _take_colours(self) -> None:
        self._update(True)

    def _catch_up(self) -> None:
        if self._behind:
            self._behind = False
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._behind:
            QTimer.singleShot(0, self, self._catch_up)
