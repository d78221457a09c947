"""Text in plots: the small label font, elided labels, and the margin that names a plot and its rows."""

from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QStaticText
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from apstudio import theme
from apstudio.style import plain_tooltip

PADDING = 6
SWATCH = 5


@cache
def label_font(bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPixelSize(max(11, round(QFontMetrics(font).height() * 0.7)))
    font.setBold(bold)
    return font


@cache
def row_height() -> int:
    """Return the height in pixels of a plot's label, which is also the minimum height of a raster's row."""
    return label_font().pixelSize() + 1


def margin_width() -> int:
    return 18 * row_height()


def row_extent(row: int, rows: int, height: int) -> tuple[int, int]:
    """Return the top and the height of a row when `height` is divided evenly among `rows`."""
    top = row * height // rows
    return top, (row + 1) * height // rows - top


@dataclass(frozen=True)
class BandLabel:
    text: str
    colour: str
    name: str | None = None
    """The assembly that a click pins (keeps in the plot) or unpins, or None if a click does nothing."""
    pinned: bool = False


class LaneMargin(QWidget):
    clicked = Signal(object)
    pointer_moved = Signal()

    def __init__(self, title_share: float) -> None:
        """Create the margin beside a plot. The title gets the fraction `title_share` of its width."""
        super().__init__()
        self._title_width = int(margin_width() * title_share)
        self.title = self.subtitle = ""
        self.labels: tuple[BandLabel, ...] = ()
        self._pointer_y: int | None = None
        self.setFixedWidth(margin_width())
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def hovered_label(self) -> BandLabel | None:
        """The assembly's label under the pointer, or None if the pointer is not over a clickable label."""
        if self._pointer_y is None or not self.labels or not 0 <= self._pointer_y < self.height():
            return None
        label = self.labels[self._pointer_y * len(self.labels) // self.height()]
        return None if label.name is None else label

    def show_labels(self, title: str, subtitle: str, labels: tuple[BandLabel, ...]) -> None:
        if (title, subtitle, labels) != (self.title, self.subtitle, self.labels):
            self.title, self.subtitle, self.labels = title, subtitle, labels
            self.update()

    def text_widths(self) -> tuple[int, int]:
        """Return the pixel widths that the margin needs for the plot's titles and for its rows' captions."""
        titles = max(label_width(self.title, bold=True), label_width(self.subtitle))
        labels = max((label_width(label.text, label.pinned) for label in self.labels), default=0)
        return titles + 2 * PADDING if titles else 0, labels + SWATCH + 2 * PADDING if labels else 0

    def set_widths(self, title: int, whole: int) -> None:
        self._title_width = title
        self.setFixedWidth(whole)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            lines = [self.title, self.subtitle]
            if self.labels and event.x() >= self._title_width:
                lines = [self.labels[event.y() * len(self.labels) // self.height()].text]
            QToolTip.showText(event.globalPos(), plain_tooltip(*lines), self)
            return True
        return super().event(event)

    def label_rect(self, row: int) -> QRect:
        top, height = row_extent(row, len(self.labels), self.height())
        return QRect(self._title_width, top, self.width() - self._title_width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, least_height = theme.current(), row_height()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.surface)
            line = QRect(PADDING, 2, self._title_width - PADDING, least_height + 2)
            draw_label(painter, line, self.title, colours.text, bold=True)
            draw_label(painter, line.translated(0, line.height()), self.subtitle, colours.faint_text)
            for row, label in enumerate(self.labels):
                self._paint_label(painter, self.label_rect(row), label, least_height)

    def _paint_label(self, painter: QPainter, rect: QRect, label: BandLabel, least_height: int) -> None:
        colours = theme.current()
        swatch = QRect(rect.right() - SWATCH, rect.top(), SWATCH, rect.height() - 1)
        if label.pinned:
            painter.fillRect(rect.adjusted(0, 0, -1, -1), colours.grid)
        painter.fillRect(swatch, label.colour)
        # Just after a resize, a lane may still hold more bands than it has room to label.
        if rect.height() >= least_height:
            ink = colours.faint_text if label.name is None else colours.text
            room = rect.adjusted(2, -1, -SWATCH - PADDING, -1)
            draw_label(painter, room, label.text, ink, at_right=True, bold=label.pinned)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(event)
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if self.hovered_label else Qt.CursorShape.ArrowCursor
        )
        self.pointer_moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(event)
        if event.button() == Qt.MouseButton.LeftButton and self.hovered_label:
            self.clicked.emit(self.hovered_label)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer_y = None
        self.pointer_moved.emit()

    def _point_at(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        self._pointer_y = position.y() if position.x() >= self._title_width else None


def one_line(text: str) -> str:
    """Return the first 200 characters of the text, with line breaks replaced by spaces."""
    return " ".join(text[:200].splitlines())


def label_width(text: str, bold: bool = False) -> int:
    return QFontMetrics(label_font(bold)).horizontalAdvance(one_line(text)) + 1 if text else 0


def draw_label(
    painter: QPainter, rect: QRect, text: str, ink: str, at_right: bool = False, bold: bool = False
) -> None:
    line, offset = _laid_out(text, rect.width(), rect.height(), at_right, bold)
    painter.setFont(label_font(bold))
    painter.setPen(ink)
    painter.drawStaticText(rect.topLeft() + offset, line)


@lru_cache(maxsize=4096)
def _laid_out(text: str, width: int, height: int, at_right: bool, bold: bool) -> tuple[QStaticText, QPoint]:
    metrics = QFontMetrics(label_font(bold))
    line = QStaticText(metrics.elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, width))
    line.setTextFormat(Qt.TextFormat.PlainText)
    left = width - metrics.horizontalAdvance(line.text()) if at_right else 0
    return line, QPoint(left, (height - metrics.height() + 1) // 2)
