"""A heat map of a memory's weights."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.i18n import _
from apstudio.networks.memories.summary import WeightSample
from apstudio.plots.band_images import to_qimage

_Align = Qt.AlignmentFlag
_BAR_WIDTH = 10
_GAP = 5
# The strongest weight stops short of the full colour, so that a number on it stays readable.
_MAX_TINT = 0.8


class WeightMatrix(QWidget):
    """A heat map of a memory's weights, with source neurons as rows. Large cells also show their numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.sample: WeightSample | None = None
        self._hovered: tuple[int, int] | None = None
        self._image = QImage()
        self._largest = 1.0
        self.setMinimumSize(150, 110)
        self.setMouseTracking(True)
        theme.changed.connect(self._render_image)

    def show_sample(self, sample: WeightSample | None) -> None:
        self.sample, self._hovered = sample, None
        self._render_image()

    @property
    def caption(self) -> str:
        if self.sample is None:
            return ""
        if self._hovered:
            source, target = (
                step * index for step, index in zip(self.sample.steps, self._hovered, strict=True)
            )
            weight = _format_weight(self.sample.weights[self._hovered])
            return _("From {source} to {target}: {weight}").format(
                source=source, target=target, weight=weight
            )
        if max(self.sample.steps) > 1:
            return _("A sample of {rows} × {columns} weights").format(
                rows=len(self.sample.weights), columns=self.sample.weights.shape[1]
            )
        return _("Rows: layer A. Columns: layer B.") if self.sample.paired else _("Rows: from. Columns: to.")

    def matrix_rect(self) -> QRectF:
        line, label = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance("−0000") + _GAP
        area = QRectF(self.rect()).adjusted(label, line + 2, -label - _BAR_WIDTH - 2 * _GAP, -line - _GAP)
        rows, columns = max(self._image.height(), 1), max(self._image.width(), 1)
        cell = min(area.width() / columns, area.height() / rows)
        # A matrix with very unequal sides is stretched, or it would be too thin to see.
        box = QRectF(0, 0, max(cell * columns, area.width() / 4), max(cell * rows, area.height() / 2))
        box.moveCenter(area.center())
        return QRectF(box.toRect())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        box, self._hovered = self.matrix_rect(), None
        place = event.position() - box.topLeft()
        if self.sample and 0 <= place.x() < box.width() and 0 <= place.y() < box.height():
            rows, columns = self.sample.weights.shape
            self._hovered = int(place.y() * rows / box.height()), int(place.x() * columns / box.width())
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.sample is None:
            return
        colours, box = theme.current(), self.matrix_rect()
        with QPainter(self) as painter:
            shrunk = self._image.width() > box.width() * self.devicePixelRatioF()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrunk)
            painter.drawImage(box, self._image)
            painter.setPen(QColor(colours.text))
            self._paint_numbers(painter, box, self.sample)
            painter.drawText(self.rect(), _Align.AlignBottom | _Align.AlignHCenter, self.caption)
            painter.setPen(QColor(colours.faint_text))
            painter.drawRect(box)
            self._paint_axes(painter, box, self.sample)
            self._paint_scale(painter, QRectF(box.right() + 2 * _GAP, box.top(), _BAR_WIDTH, box.height()))

    def _render_image(self) -> None:
        if self.sample:
            weights = self.sample.weights
            self._largest = float(np.abs(weights).max()) or 1
            stops = np.array([colour.getRgb() for colour in _scale_colours()])
            channels = [np.interp(weights / self._largest, (-1, 0, 1), each) for each in stops.T]
            self._image = to_qimage(np.dstack(channels).round())
        self.update()

    def _paint_numbers(self, painter: QPainter, box: QRectF, sample: WeightSample) -> None:
        width, height = box.width() / self._image.width(), box.height() / self._image.height()
        if height < self.fontMetrics().height() or width < self.fontMetrics().height():
            return
        texts = {place: _format_weight(weight) for place, weight in np.ndenumerate(sample.weights)}
        if max(map(self.fontMetrics().horizontalAdvance, texts.values())) <= width:
            for (row, column), text in texts.items():
                cell = QRectF(box.left() + column * width, box.top() + row * height, width, height)
                painter.drawText(cell, _Align.AlignCenter, text)

    def _paint_axes(self, painter: QPainter, box: QRectF, sample: WeightSample) -> None:
        last_row, last_column = (
            str(step * (count - 1)) for step, count in zip(sample.steps, sample.weights.shape, strict=True)
        )
        left = QRectF(0, box.top(), box.left() - _GAP, box.height())
        above = QRectF(box.left(), 0, box.width(), box.top() - 1)
        painter.drawText(left, _Align.AlignRight | _Align.AlignTop, "0")
        painter.drawText(left, _Align.AlignRight | _Align.AlignBottom, last_row)
        painter.drawText(above, _Align.AlignLeft | _Align.AlignBottom, "0")
        painter.drawText(above, _Align.AlignRight | _Align.AlignBottom, last_column)

    def _paint_scale(self, painter: QPainter, bar: QRectF) -> None:
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        labels = QRectF(bar.topRight() + QPointF(_GAP, 0), QPointF(self.width(), bar.bottom()))
        aligns = (_Align.AlignBottom, _Align.AlignVCenter, _Align.AlignTop)
        for sign, colour, align in zip((-1, 0, 1), _scale_colours(), aligns, strict=True):
            gradient.setColorAt((sign + 1) / 2, colour)
            painter.drawText(labels, align, _format_weight(sign * self._largest))
        painter.fillRect(bar, gradient)
        painter.drawRect(bar)


def _scale_colours() -> list[QColor]:
    """Return the colours of the scale's negative end, of zero and of its positive end."""
    colours = theme.current()
    ends = (colours.inhibition, colours.surface, colours.excitation)
    return [QColor(theme.blend(colour, colours.surface, _MAX_TINT)) for colour in ends]


def _format_weight(weight: float) -> str:
    # Adding 0.0 turns a negative zero into zero.
    return f"{round(float(weight), 3) + 0.0:g}".replace("-", "−")
