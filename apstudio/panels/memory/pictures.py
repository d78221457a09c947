"""Conversions between ±1 patterns and pixels: rendered letters and layer images."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPen, QTransform

from apstudio import theme
from apstudio.networks.memories.patterns import Layer, Signs, signs_of

# Stretching letters to fill the grid makes them more distinct, but too much makes them unreadable.
_MAX_STRETCH = 1.5
_LETTER_PIXELS = 256
# Thin strokes break up on a coarse grid, while bold letters overlap too much.
_STROKE_WIDTH = 0.05
MIN_CONTRAST = 16


def render_letter(text: str, layer: Layer) -> Signs:
    font = QFont()
    font.setPixelSize(_LETTER_PIXELS)
    outline = QPainterPath()
    outline.addText(0, 0, font, text)
    box = outline.boundingRect()
    width = max(box.width(), box.height() * layer.columns / layer.rows / _MAX_STRETCH, 1)
    height = max(box.height(), box.width() * layer.rows / layer.columns / _MAX_STRETCH, 1)
    transform = QTransform.fromScale(_LETTER_PIXELS / width, _LETTER_PIXELS / height)
    transform.translate(width / 2 - box.center().x(), height / 2 - box.center().y())
    page = white_image(_LETTER_PIXELS, _LETTER_PIXELS)
    with QPainter(page) as painter:
        painter.setPen(QPen(Qt.GlobalColor.black, _LETTER_PIXELS * _STROKE_WIDTH))
        painter.setBrush(Qt.GlobalColor.black)
        painter.drawPath(transform.map(outline))
    return _binarize(page, layer)


def layer_image(layer: Layer, shades: NDArray[Any]) -> QImage:
    """Return an image with a pixel for each neuron: +1 in the text colour, −1 in the background colour."""
    colours = theme.current()
    paper, ink = (np.array(QColor(each).getRgb()) for each in (colours.surface, colours.text))
    share = (layer.picture(shades)[..., None] + 1) / 2
    pixels = np.rint(paper + (ink - paper) * share).astype(np.uint8)
    pixels.reshape(-1, 4)[layer.size :] = 0
    return QImage(pixels.data, layer.columns, layer.rows, QImage.Format.Format_RGBA8888).copy()


def layer_rects(layers: Sequence[Layer], area: QRectF, gap: float) -> list[QRectF]:
    """Return a rectangle for each layer, side by side and centred in `area`, with cells of equal size."""
    free_width = area.width() - gap * (len(layers) - 1)
    columns = sum(layer.columns for layer in layers)
    cell = max(min(free_width / columns, area.height() / max(layer.rows for layer in layers)), 0.001)
    cell = int(cell) if cell >= 3 else cell
    left, boxes = round(area.left() + (free_width - cell * columns) / 2), []
    for layer in layers:
        top = round(area.center().y() - cell * layer.rows / 2)
        boxes.append(QRectF(left, top, cell * layer.columns, cell * layer.rows))
        left = round(boxes[-1].right() + gap)
    return boxes


def white_image(width: int, height: int) -> QImage:
    page = QImage(width, height, QImage.Format.Format_RGB32)
    page.fill(Qt.GlobalColor.white)
    return page


def grey_levels(image: QImage) -> NDArray[np.uint8]:
    grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
    lines = np.frombuffer(grey.constBits(), np.uint8).reshape(grey.height(), grey.bytesPerLine())
    return lines[:, : grey.width()].copy()


def _binarize(page: QImage, layer: Layer) -> Signs:
    small = page.scaled(layer.columns, layer.rows, mode=Qt.TransformationMode.SmoothTransformation)
    greys = grey_levels(small).ravel()[: layer.size].astype(int)
    middle = (greys.min() + greys.max()) / 2 if np.ptp(greys) >= MIN_CONTRAST else 128
    return signs_of(greys < middle)
