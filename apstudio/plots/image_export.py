"""Exporting plots as PNG and SVG."""

from collections.abc import Sequence
from typing import TypeAlias

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from apstudio import theme

ExportPart: TypeAlias = tuple[QWidget, QPoint]
"""A widget to export, and the position of its top-left corner in the image."""

PNG_SCALE = 2


class FigureWidget(QWidget):
    """A widget that is exported in the light colours, whatever the window's theme."""

    def paint(self, painter: QPainter) -> None:
        with theme.override(theme.LIGHT):
            self.render(painter, QPoint())


def render_image(parts: Sequence[ExportPart]) -> QImage:
    image = QImage(_size(parts) * PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(PNG_SCALE)
    with QPainter(image) as painter:
        _paint(painter, parts)
    return image


def encode_png(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def render_svg(parts: Sequence[ExportPart]) -> bytes:
    """Return the widgets as SVG. Text and curves stay vectors; rasters are embedded as images."""
    buffer = QBuffer()
    generator = svg_generator(buffer, _size(parts), parts[0][0].logicalDpiX())
    with QPainter(generator) as painter:
        _paint(painter, parts)
    return svg_bytes(buffer)


def svg_generator(buffer: QBuffer, size: QSize, dots_per_inch: int) -> QSvgGenerator:
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setSize(size)
    generator.setViewBox(QRect(QPoint(), size))
    generator.setResolution(dots_per_inch)
    generator.setTitle("apstudio")
    generator.setDescription("")
    return generator


def svg_bytes(buffer: QBuffer) -> bytes:
    """Return the SVG in the buffer without control characters, which a name may hold but XML forbids."""
    return bytes(buffer.data().data()).translate(None, bytes(set(range(32)) - set(b"\t\n\r")))


def _size(parts: Sequence[ExportPart]) -> QSize:
    whole = QRect(0, 0, 1, 1)
    for widget, corner in parts:
        whole |= QRect(corner, widget.size())
    return whole.size()


def _paint(painter: QPainter, parts: Sequence[ExportPart]) -> None:
    painter.fillRect(QRect(QPoint(), _size(parts)), QColor(theme.current().surface))
    for widget, corner in parts:
        painter.save()
        painter.translate(corner)
        if isinstance(widget, FigureWidget):
            widget.paint(painter)
        else:
            # A graphics view hides this method behind one of its own.
            QWidget.render(widget, painter, QPoint())
        painter.restore()
