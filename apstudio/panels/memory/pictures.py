"""Patterns to and from pixels: letters, image files, and the image of a layer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QImageReader, QPainter, QPainterPath, QPen, QTransform

from apstudio import theme
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.memories.layers import Layer
from apstudio.networks.memories.signs import Signs, signs_of

# Letters that fill the picture differ more, but a narrow one stretched to a block cannot be read.
_MAX_STRETCH = 1.5
_LETTER_PIXELS = 256
# Plain strokes break up on a coarse grid, and bold letters are too much alike.
_THICKENING = 0.05
_LEAST_CONTRAST = 16


def image_suffixes() -> list[str]:
    return [bytes(name.data()).decode() for name in QImageReader.supportedImageFormats()]


def letter_signs(text: str, layer: Layer) -> Signs:
    font = QFont()
    font.setPixelSize(_LETTER_PIXELS)
    outline = QPainterPath()
    outline.addText(0, 0, font, text)
    box = outline.boundingRect()
    width = max(box.width(), box.height() * layer.columns / layer.rows / _MAX_STRETCH, 1)
    height = max(box.height(), box.width() * layer.rows / layer.columns / _MAX_STRETCH, 1)
    fitting = QTransform.fromScale(_LETTER_PIXELS / width, _LETTER_PIXELS / height)
    fitting.translate(width / 2 - box.center().x(), height / 2 - box.center().y())
    page = _white_page(_LETTER_PIXELS, _LETTER_PIXELS)
    with QPainter(page) as painter:
        painter.setPen(QPen(Qt.GlobalColor.black, _LETTER_PIXELS * _THICKENING))
        painter.setBrush(Qt.GlobalColor.black)
        painter.drawPath(fitting.map(outline))
    return _dark_cells(page, layer)


def image_signs(path: Path, layer: Layer) -> Signs:
    """The image is stretched over the layer. Dark is on, and transparent is light."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    reader.setDecideFormatFromContent(True)
    image = reader.read()
    if image.isNull():
        message = _("This image cannot be read ({reason}). Save it as PNG.")
        raise file_error(path, message.format(reason=reader.errorString()))
    page = _white_page(image.width(), image.height())
    with QPainter(page) as painter:
        painter.drawImage(page.rect(), image)
    return _dark_cells(page, layer)


def layer_image(layer: Layer, shades: NDArray[Any]) -> QImage:
    """A pixel for each neuron. Ink is 1, paper is −1, and what is unknown lies between."""
    colours = theme.current()
    paper, ink = (np.array(QColor(each).getRgb()) for each in (colours.surface, colours.text))
    share = (layer.picture(shades)[..., None] + 1) / 2
    pixels = np.rint(paper + (ink - paper) * share).astype(np.uint8)
    pixels.reshape(-1, 4)[layer.size :] = 0
    return QImage(pixels.data, layer.columns, layer.rows, QImage.Format.Format_RGBA8888).copy()


def frames(layers: Sequence[Layer], room: QRectF, gap: float) -> list[QRectF]:
    """The layers side by side in the middle of the room, with cells of one size, whole pixels if it can."""
    across = room.width() - gap * (len(layers) - 1)
    columns = sum(layer.columns for layer in layers)
    cell = max(min(across / columns, room.height() / max(layer.rows for layer in layers)), 0.001)
    cell = int(cell) if cell >= 3 else cell
    left, boxes = round(room.left() + (across - cell * columns) / 2), []
    for layer in layers:
        top = round(room.center().y() - cell * layer.rows / 2)
        boxes.append(QRectF(left, top, cell * layer.columns, cell * layer.rows))
        left = round(boxes[-1].right() + gap)
    return boxes


def _white_page(width: int, height: int) -> QImage:
    page = QImage(width, height, QImage.Format.Format_RGB32)
    page.fill(Qt.GlobalColor.white)
    return page


def _dark_cells(page: QImage, layer: Layer) -> Signs:
    small = page.scaled(layer.columns, layer.rows, mode=Qt.TransformationMode.SmoothTransformation)
    small = small.convertToFormat(QImage.Format.Format_Grayscale8)
    lines = np.frombuffer(small.constBits(), np.uint8).reshape(layer.rows, small.bytesPerLine())
    greys = lines[:, : layer.columns].ravel()[: layer.size].astype(int)
    middle = (greys.min() + greys.max()) / 2 if np.ptp(greys) >= _LEAST_CONTRAST else 128
    return signs_of(greys < middle)
