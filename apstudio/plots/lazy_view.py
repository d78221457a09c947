"""The base class of views that redraw only while visible, and the placeholder of an empty view."""

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from apstudio import theme
from apstudio.widgets import placeholder_label


class LazyView(QWidget):
    """A widget that redraws only while it is on the screen, and catches up when it is shown again."""

    def __init__(self) -> None:
        super().__init__()
        self._stale = False
        # Raising a tab sends only a paint event, and this margin keeps children from covering the widget.
        self.setContentsMargins(0, 1, 0, 0)
        theme.changed.connect(self._apply_theme)

    def _update(self, changed: bool) -> None:
        """Mark the view as stale if `changed`, and redraw a stale view at once if it is on the screen."""
        self._stale |= changed
        if self.is_on_screen:
            self._redraw_if_stale()

    @property
    def is_on_screen(self) -> bool:
        # A dock behind another's tab counts as visible: Qt only moves it out of the window.
        place = self.rect().translated(self.mapTo(self.window(), QPoint()))
        return self.isVisible() and place.intersects(self.window().rect())

    def _draw(self) -> None:
        raise NotImplementedError

    def _apply_theme(self) -> None:
        self._update(True)

    def _redraw_if_stale(self) -> None:
        if self._stale:
            self._stale = False
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw_if_stale()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._stale:
            QTimer.singleShot(0, self, self._redraw_if_stale)


def plot_placeholder(text: str = "") -> QLabel:
    """Return a placeholder that has the background of the plot that it stands for."""
    label, colours = placeholder_label(text), theme.current()
    label.setStyleSheet(f"background: {colours.surface}; color: {colours.faint_text};")
    return label
