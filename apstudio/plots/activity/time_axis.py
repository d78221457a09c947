"""The time axis that the activity plots share, and the plot area that zooms and scrolls along it."""

from bisect import bisect_left
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsView, QSizePolicy

from apstudio import theme
from apstudio.simulation.live.snapshot import Snapshot

SPANS = (10, 20, 30, 50, 80, 120, 200, 300, 500, 800, 1200, 2000)
LONGEST_AUTOMATIC = 200
LONGEST_SEEK_MS = 600
WHEEL_NOTCH = 120
VEIL_OPACITY = 0.65
CURSOR_REACH = 6
EDGE_SCROLL_MS = 60


class TimeAxis(QObject):
    """The visible range: `span` clocks starting at `first`. Clock `c` covers `c` to `c + 1` on the axis."""

    has_cursor = True

    range_changed = Signal()
    """Emitted when the user zooms, scrolls, drags the time cursor or toggles the Follow button."""
    seek_requested = Signal(int)
    """Emitted with the clock to which the user has dragged the cursor."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen_span: int | None = None
        """The number of visible clocks that the user chose, or None to let it grow with the run."""
        self.pixels = SPANS[-1]
        self._held_first: int | None = None
        self._holds_still = False
        """Whether scrolling with the run is paused until the current clock leaves the visible range."""
        self._dragged_to: int | None = None
        self._seek_timer = QTimer(self, singleShot=True, interval=LONGEST_SEEK_MS)
        """Runs from the release of the time cursor until the run reaches that clock, or takes too long to."""
        self._seek_timer.timeout.connect(self._end_drag)
        self._seek_timer.timeout.connect(self.range_changed)
        self._snapshot = Snapshot()

    @property
    def present(self) -> int:
        """The clock at which the time cursor is drawn: the run's current clock, or where it is dragged to."""
        return self._snapshot.clock if self._dragged_to is None else self._dragged_to

    @property
    def history(self) -> range:
        return range(self._snapshot.earliest, self._snapshot.latest + 1)

    @property
    def shown(self) -> range:
        first = self.first
        return range(first, first + self.span)

    @property
    def following(self) -> bool:
        return self._held_first is None or self._holds_still

    @property
    def requested_span(self) -> int:
        """The number of clocks of data to fetch for the plots, which is at most their width in pixels."""
        return max(1, min(self.chosen_span or LONGEST_AUTOMATIC, self.pixels))

    @property
    def requested_first(self) -> int | None:
        return None if self._held_first is None else max(self._held_first, self._snapshot.earliest)

    @property
    def span(self) -> int:
        if self.chosen_span:
            return self.requested_span
        recorded = min(self._snapshot.latest + 1 - self._snapshot.earliest, LONGEST_AUTOMATIC)
        return min(SPANS[bisect_left(SPANS, recorded)], max(self.pixels, 1))

    @property
    def first(self) -> int:
        if self.requested_first is not None:
            return self.requested_first
        return max(self._snapshot.trace.first_clock, self.present - self.span + 1)

    def set_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        if self._seek_timer.isActive() and snapshot.clock == self._dragged_to:
            self._end_drag()
        left_view = self._holds_still and self.present not in self.shown
        if left_view or (self._held_first is not None and self._held_first > snapshot.latest):
            self._held_first, self._holds_still = None, False

    def drag_cursor(self, clock: int, centre: bool = False) -> None:
        """Move the time cursor to a clock, and scroll to keep it visible or, with `centre`, in the middle."""
        clock = min(max(clock, self.history[0]), self.history[-1])
        self._seek_timer.stop()
        if clock == self._dragged_to:
            return
        first = min(max(self.first, clock - self.span + 1), clock)
        self._holds_still, self._dragged_to = self.following, clock
        self._held_first = self._within_history(clock - self.span // 2) if centre else first
        self.seek_requested.emit(clock)
        self.range_changed.emit()

    def drop_cursor(self) -> None:
        if self.present == self._snapshot.clock:
            self._end_drag()
        else:
            self._seek_timer.start()

    def reveal(self, clock: int) -> None:
        if clock not in self.shown:
            self.scroll_to(clock - self.span // 2)

    def set_following(self, following: bool) -> None:
        self._held_first, self._holds_still = None if following else self.first, False
        self.range_changed.emit()

    def choose_span(self, span: int | None) -> None:
        self.chosen_span = span
        self.range_changed.emit()

    def scroll_to(self, first: int) -> None:
        """Scroll so that `first` is the first visible clock. Reaching the end resumes following the run."""
        first = self._within_history(first)
        at_end = first == self._within_history(self.history[-1])
        self._held_first, self._holds_still = None if at_end and self.present >= first else first, False
        self.range_changed.emit()

    def zoom(self, closer: bool, share: float) -> None:
        """Zoom in or out by one step, around the point at the fraction `share` of the plot's width."""
        anchor = self.first + share * self.span
        shorter = [span for span in SPANS if span < self.span]
        longer = [span for span in SPANS if self.span < span <= self.pixels]
        if choices := shorter[::-1] if closer else longer:
            self.chosen_span = choices[0]
            self.scroll_to(round(anchor - share * self.span))

    def _end_drag(self) -> None:
        self._seek_timer.stop()
        self._dragged_to = None

    def _within_history(self, first: int) -> int:
        return max(self.history[0], min(first, self.history[-1] - self.span + 1))


class FixedAxis(TimeAxis):
    """The time axis of an exported figure."""

    has_cursor = False

    def __init__(self, clocks: range, parent: QObject) -> None:
        super().__init__(parent)
        self._clocks = clocks

    @property
    def first(self) -> int:
        return self._clocks.start

    @property
    def span(self) -> int:
        return len(self._clocks)


class _Press(NamedTuple):
    start: QPoint
    first: int
    """The first visible clock at the moment when the mouse button was pressed."""
    on_cursor: bool


class TimePlot(pg.GraphicsView):  # type: ignore[misc]
    """A plot area along the time axis, with a cursor at the current clock.

    The wheel zooms. Dragging the cursor goes to another clock, and dragging elsewhere scrolls.
    """

    LEAD = 0.5
    """How many clocks the dragged cursor trails the pointer by, to snap to the nearest clock boundary."""

    pointer_moved = Signal()
    resized = Signal()
    clicked = Signal(QPoint)

    # Painting without a Python override does not take the GIL from the running program.
    paintEvent = QGraphicsView.paintEvent  # noqa: N815

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self.axis = axis
        self.pointer: QPoint | None = None
        self._press: _Press | None = None
        self._edge_timer = QTimer(self, interval=EDGE_SCROLL_MS)
        self._edge_timer.timeout.connect(self._autoscroll)
        self._dragging = False
        self._wheel_delta = 0
        self._future_shade, self._cursor_line = (
            self.scene().addRect(QRectF(), Qt.PenStyle.NoPen) for _part in range(2)
        )
        self._future_shade.setOpacity(VEIL_OPACITY)
        self._future_shade.setZValue(1)
        self._cursor_line.setZValue(1)
        self._future_shade.setVisible(axis.has_cursor)
        self._cursor_line.setVisible(axis.has_cursor)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        self.setBackground(theme.current().surface)
        self._future_shade.setBrush(QColor(theme.current().background))
        self._cursor_line.setBrush(QColor(theme.current().text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def x_of(self, clock: float) -> float:
        return float((clock - self.axis.first) * self.width() / self.axis.span)

    def clock_width(self) -> float:
        return float(self.width() / self.axis.span)

    def clock_at(self, x: int) -> int:
        return self.axis.first + int((x + 0.5) * self.axis.span // self.width())

    def column(self, clock: int) -> QRect:
        left, right = round(self.x_of(clock)), round(self.x_of(clock + 1))
        return QRect(left, 0, max(1, right - left), self.height())

    def redraw(self) -> None:
        edge = round(min(max(self.x_of(self.axis.present + 1), -2), self.width() + 2))
        if self.axis.present in self.axis.shown:
            edge = min(edge, self.width() - 2)
        self._future_shade.setRect(edge, 0, self.width() + 2 - edge, self.height())
        # The cursor lies just after the current clock, so that it hides none of its spikes.
        self._cursor_line.setRect(edge, 0, 2, self.height())
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A touchpad turns by a small part of a notch at a time.
        self._wheel_delta += event.angleDelta().y()
        if abs(self._wheel_delta) >= WHEEL_NOTCH:
            self.axis.zoom(self._wheel_delta > 0, event.position().x() / self.width())
            self._wheel_delta = 0
        event.accept()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pointer = event.position().toPoint()
            self._press = _Press(self.pointer, self.axis.first, self._is_on_cursor(self.pointer.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position().toPoint()
        if press := self._press:
            moved = self.pointer.x() - press.start.x()
            self._dragging = self._dragging or abs(moved) >= QApplication.startDragDistance()
            if self._dragging and press.on_cursor:
                self._drag_cursor(min(max(self.pointer.x(), 0), self.width() - 1))
            elif self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.axis.scroll_to(press.first - round(moved * self.axis.span / self.width()))
        elif self._is_on_cursor(self.pointer.x()):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.viewport().unsetCursor()
        self.pointer_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press and not self._dragging:
            self.clicked.emit(self._press.start)
        self._press, self._dragging = None, False
        self._edge_timer.stop()
        self.axis.drop_cursor()
        self.viewport().unsetCursor()

    def go_to(self, point: QPoint) -> None:
        self.axis.drag_cursor(self.clock_at(point.x()))

    def _is_on_cursor(self, x: int) -> bool:
        return abs(x - self.x_of(self.axis.present + 1)) <= CURSOR_REACH

    def _drag_cursor(self, x: int) -> None:
        self.axis.drag_cursor(self.clock_at(x - round(self.LEAD * self.clock_width())))
        if not self._edge_timer.isActive():
            self._edge_timer.start()

    def _autoscroll(self) -> None:
        """Scroll the plots while the time cursor is held beyond an edge, faster the farther out it is."""
        if self.pointer is not None and not 0 <= self.pointer.x() < self.width():
            self.axis.drag_cursor(self.clock_at(self.pointer.x()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.pointer_moved.emit()
