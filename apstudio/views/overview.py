"""What lies under the lanes: the ruler, and the whole history as one slim bar."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from apstudio import theme
from apstudio.i18n import _
from apstudio.views.labels import PADDING, label_font, margin_width
from apstudio.views.strips import Ruler
from apstudio.views.time_axis import TimeAxis


class Overview(QWidget):
    """The stretch in view is a box on it. Pressing or dragging takes the cursor to any clock."""

    HEIGHT = 10
    NARROWEST_BOX = 6

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self._axis = axis
        self.setFixedHeight(self.HEIGHT)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setAccessibleName(_("The whole history"))
        self.setToolTip(_("The whole history. Press or drag to go to any clock in it"))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, axis = theme.current(), self._axis
        left, right = self._x_of(axis.shown.start), self._x_of(min(axis.shown.stop, axis.history.stop))
        width = max(right - left, self.NARROWEST_BOX)
        box = QColor(colours.accent)
        box.setAlphaF(0.35)
        with QPainter(self) as painter:
            painter.fillRect(
                QRect(0, 2, self._x_of(axis.history.stop), self.HEIGHT - 4), QColor(colours.grid)
            )
            painter.fillRect(QRect(min(left, self.width() - width), 2, width, self.HEIGHT - 4), box)
            cursor = min(self._x_of(axis.present + 1), self.width() - 2)
            painter.fillRect(QRect(cursor, 0, 2, self.HEIGHT), QColor(colours.text))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            share = event.position().x() / max(self.width() - 1, 1)
            self._axis.drag_cursor(self._axis.history.start + int(share * self._clocks()), centre=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._axis.drop_cursor()

    def _x_of(self, clock: int) -> int:
        return round(min(max((clock - self._axis.history.start) / self._clocks(), 0), 1) * self.width())

    def _clocks(self) -> int:
        """A history that is all in view lines up with the ruler."""
        return max(len(self._axis.history), self._axis.span)


class TimeFooter(QWidget):
    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self._axis = axis
        self.ruler = Ruler(axis)
        self.ruler.setToolTip(_("Press or drag to go to a clock"))
        self.overview = Overview(axis)
        self.reach = QLabel(indent=PADDING)
        self.reach.setFont(label_font())
        # Fixed both ways, or each new text would lay out the whole window again.
        self.reach.setFixedSize(margin_width(), self.reach.fontMetrics().height())
        self.reach.setToolTip(_("How far back you can go. When the history is full, its oldest clocks go"))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.reach, 0, 0, 2, 1)
        grid.addWidget(self.ruler, 0, 1)
        grid.addWidget(self.overview, 1, 1)
        grid.setColumnStretch(1, 1)

    def redraw(self) -> None:
        history = self._axis.history
        self.reach.setText(_("History: clocks {first}–{last}").format(first=history[0], last=history[-1]))
        self.ruler.viewport().update()
        self.overview.update()
