"""Turns image files and typed letters into ±1 patterns, and previews imported images."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pyqtgraph.functions import ndarray_from_qimage
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFont, QImage, QImageReader, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSlider, QWidget

from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.memories.patterns import Layer, Reals, Signs, signs_of
from apstudio.panels.memory.pixel_grid import PixelGrid
from apstudio.style import named, plain_label
from apstudio.widgets import PictureView, create_combo, hbox, set_combo_items

_MIN_THRESHOLD = 0.001

_THUMBNAIL_SIZE = 400
_PAPER_PERCENTILE = 90
_PAPER_SAMPLES = 100_000
# Fainter marks are taken for shadows, the grain of paper or the noise of JPEG.
_MIN_INK = 0.25
# If fewer grid cells than this would lose their ink, they are taken for specks of dirt.
_MIN_LINE_CELLS = 3
# The slider is logarithmic, because a thin line covers only a small share of a cell.
_STEPS_PER_DECADE = 40
# Stretching letters to fill the grid makes them more distinct, but too much makes them unreadable.
_MAX_STRETCH = 1.5
_LETTER_PIXELS = 256
# Thin strokes break up on a coarse grid, while bold letters overlap too much.
_STROKE_WIDTH = 0.05
_MIN_CONTRAST = 16


@dataclass
class ImportedImage:
    name: str
    layer: Layer
    thumbnail: QImage
    ink: dict[bool, Reals]
    """The fraction of each grid cell that is dark. The key says whether the image is inverted first."""
    pixel_width: float
    """The width of one pixel of the image, as a fraction of a grid cell's width."""
    inverted: bool = False
    threshold: float = 0.5

    @property
    def signs(self) -> Signs:
        return signs_of(self.ink[self.inverted].ravel()[: self.layer.size] >= self.threshold)

    def choose_threshold(self) -> None:
        """Set the share of dark pixels that turns a neuron on: 50%, or less to keep thin lines."""
        ink, self.threshold = self.ink[self.inverted], 0.5
        while self.threshold > _MIN_THRESHOLD:
            near_kept = sliding_window_view(np.pad(ink >= self.threshold, 1), (3, 3)).any(axis=(2, 3))
            lost = ink[~near_kept & (ink > _MIN_INK * self.pixel_width)]
            if len(lost) < _MIN_LINE_CELLS:
                return
            self.threshold = max(float(np.median(lost)) / 3, _MIN_THRESHOLD)


def image_suffixes() -> list[str]:
    return [bytes(name.data()).decode() for name in QImageReader.supportedImageFormats()]


def read_image(path: Path, layer: Layer) -> ImportedImage:
    """Read an image file and stretch it over the layer's grid. Transparent parts count as white."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    reader.setDecideFormatFromContent(True)
    image = reader.read()
    if image.isNull():
        message = _("This image cannot be read ({reason}). Save it as PNG.")
        raise file_error(path, message.format(reason=reader.errorString()))
    page = _white_image(image.width(), image.height())
    with QPainter(page) as painter:
        painter.drawImage(page.rect(), image)
    greys, thumbnail = _grey_levels(page), page
    if max(greys.shape) > _THUMBNAIL_SIZE:
        mode = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        thumbnail = page.scaled(_THUMBNAIL_SIZE, _THUMBNAIL_SIZE, *mode)
    ink = {False: _ink_shares(greys, layer), True: _ink_shares(~greys, layer)}
    pixel_width = min(layer.rows / page.height(), layer.columns / page.width(), 1)
    imported = ImportedImage(path.stem, layer, thumbnail, ink, pixel_width)
    imported.choose_threshold()
    return imported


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
    page = _white_image(_LETTER_PIXELS, _LETTER_PIXELS)
    with QPainter(page) as painter:
        painter.setPen(QPen(Qt.GlobalColor.black, _LETTER_PIXELS * _STROKE_WIDTH))
        painter.setBrush(Qt.GlobalColor.black)
        painter.drawPath(transform.map(outline))
    small = page.scaled(layer.columns, layer.rows, mode=Qt.TransformationMode.SmoothTransformation)
    greys = _grey_levels(small).ravel()[: layer.size].astype(int)
    middle = (greys.min() + greys.max()) / 2 if np.ptp(greys) >= _MIN_CONTRAST else 128
    return signs_of(greys < middle)


def _white_image(width: int, height: int) -> QImage:
    page = QImage(width, height, QImage.Format.Format_RGB32)
    page.fill(Qt.GlobalColor.white)
    return page


def _grey_levels(image: QImage) -> NDArray[np.uint8]:
    grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
    return np.array(ndarray_from_qimage(grey))


def _ink_shares(greys: NDArray[np.uint8], layer: Layer) -> Reals:
    """Return the image's mean darkness in each cell of the layer's grid: 0 is paper, 1 the darkest pixel."""
    darkest, stride = int(greys.min()), math.isqrt(greys.size // _PAPER_SAMPLES) + 1
    papers = (float(np.percentile(greys[::stride, ::stride], _PAPER_PERCENTILE)), float(greys.max()))
    paper = next((each for each in papers if each - darkest >= _MIN_CONTRAST), None)
    if paper is None:
        return np.full((layer.rows, layer.columns), float(darkest < 128))
    darkness = np.clip((paper - np.arange(256)) / (paper - darkest), 0, 1)
    shares: Reals = np.where(darkness < _MIN_INK, 0, darkness).astype(np.float32)[greys]
    for cells in (layer.rows, layer.columns):
        starts = np.arange(cells) * len(shares) // cells
        shares = np.add.reduceat(shares, starts).T / np.diff(starts, append=len(shares)).clip(1)
    return shares


class ImagePreview(QWidget):
    accepted = Signal()
    rejected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.images: Sequence[ImportedImage] = ()
        self._names = create_combo("image_name", _("The image that is shown. Each has its own threshold."), 7)
        self._original = PictureView("original", centred=True)
        self._result = named(PixelGrid(erased_value=-1), "result")
        self._result.editable = False
        self._result.unsetCursor()
        tooltip = _("A neuron is on if at least this share of its cell is dark. Lower it to keep thin lines.")
        self._slider = named(QSlider(Qt.Orientation.Horizontal), "threshold", tooltip)
        self._slider.setRange(_to_position(_MIN_THRESHOLD), -1)
        self._threshold = named(plain_label(), "threshold_value", tooltip)
        self._invert = named(QCheckBox(_("Invert")), "invert", _("For a light drawing on a dark background."))
        self._accept = named(QPushButton(_("Import")), "accept")
        cancel = named(QPushButton(_("Cancel")), "cancel")
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 6, 8, 6)
        grid.addWidget(self._names, 0, 0, 1, 2)
        for column, (title, view) in enumerate(((_("Image"), self._original), (_("Pattern"), self._result))):
            grid.addWidget(plain_label(title, "help"), 1, column, Qt.AlignmentFlag.AlignHCenter)
            grid.addWidget(view, 2, column)
            grid.setColumnStretch(column, 1)
        grid.setRowStretch(2, 1)
        grid.addWidget(self._threshold, 3, 0)
        grid.addWidget(self._slider, 3, 1)
        grid.addLayout(hbox((self._invert, 1), self._accept, cancel), 4, 0, 1, 2)
        self._names.currentIndexChanged.connect(self._show_current)
        self._slider.valueChanged.connect(self._set_threshold)
        self._invert.clicked.connect(self._set_inverted)
        self._accept.clicked.connect(self.accepted)
        cancel.clicked.connect(self.rejected)

    def show_images(self, images: Sequence[ImportedImage]) -> None:
        self.images = images
        names = [f"{each.name} ({number}/{len(images)})" for number, each in enumerate(images, 1)]
        set_combo_items(self._names, ((name, number) for number, name in enumerate(names)))
        self._accept.setText(_("Import all") if len(images) > 1 else _("Import"))
        self._show_current()

    @property
    def _current(self) -> ImportedImage:
        return self.images[self._names.currentIndex()]

    def _set_threshold(self, position: int) -> None:
        self._current.threshold = 10 ** (position / _STEPS_PER_DECADE)
        self._show_current()

    def _set_inverted(self, inverted: bool) -> None:
        self._current.inverted = inverted
        self._current.choose_threshold()
        self._show_current()

    def _show_current(self) -> None:
        image = self._current
        with QSignalBlocker(self._slider):
            self._slider.setValue(_to_position(image.threshold))
        self._threshold.setText(_("Threshold: {percent:.2g}%").format(percent=100 * image.threshold))
        self._invert.setChecked(image.inverted)
        self._original.show_image(image.thumbnail)
        self._result.show_shades((replace(image.layer, start=0),), image.signs)


def _to_position(threshold: float) -> int:
    return round(_STEPS_PER_DECADE * math.log10(threshold))
