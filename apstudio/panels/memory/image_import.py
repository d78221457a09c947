"""Reads an image file as the share of ink in each cell of a layer, and finds a threshold for it."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QImageReader, QPainter

from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.memories.layers import Layer
from apstudio.networks.memories.signs import Reals, Signs, signs_of
from apstudio.panels.memory.pictures import MIN_CONTRAST, grey_levels, white_image

MIN_THRESHOLD = 0.001

_THUMBNAIL_SIZE = 400
_PAPER_PERCENTILE = 90
_PAPER_SAMPLES = 100_000
# Fainter marks are taken for shadows, the grain of paper or the noise of JPEG.
_MIN_INK = 0.25
# If fewer grid cells than this would lose their ink, they are taken for specks of dirt.
_MIN_LINE_CELLS = 3


@dataclass
class ImportedImage:
    name: str
    layer: Layer
    thumbnail: QImage
    ink: dict[bool, Reals]
    """The fraction of each grid cell that is covered with ink, for each value of the setting `inverted`."""
    pixel_width: float
    """The width of a pixel as a share of a cell's. A line of one pixel covers about that much of a cell."""
    inverted: bool = False
    threshold: float = 0.5

    @property
    def signs(self) -> Signs:
        return signs_of(self.ink[self.inverted].ravel()[: self.layer.size] >= self.threshold)

    def choose_threshold(self) -> None:
        """Set the ink threshold: start at half of a cell, and lower it while a thin line would vanish."""
        ink, self.threshold = self.ink[self.inverted], 0.5
        while self.threshold > MIN_THRESHOLD:
            near_kept = sliding_window_view(np.pad(ink >= self.threshold, 1), (3, 3)).any(axis=(2, 3))
            lost = ink[~near_kept & (ink > _MIN_INK * self.pixel_width)]
            if len(lost) < _MIN_LINE_CELLS:
                return
            self.threshold = max(float(np.median(lost)) / 3, MIN_THRESHOLD)


def image_suffixes() -> list[str]:
    return [bytes(name.data()).decode() for name in QImageReader.supportedImageFormats()]


def read_image(path: Path, layer: Layer) -> ImportedImage:
    """Return the image stretched over the layer. Transparent parts count as white."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    reader.setDecideFormatFromContent(True)
    image = reader.read()
    if image.isNull():
        message = _("This image cannot be read ({reason}). Save it as PNG.")
        raise file_error(path, message.format(reason=reader.errorString()))
    page = white_image(image.width(), image.height())
    with QPainter(page) as painter:
        painter.drawImage(page.rect(), image)
    greys, thumbnail = grey_levels(page), page
    if max(greys.shape) > _THUMBNAIL_SIZE:
        mode = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        thumbnail = page.scaled(_THUMBNAIL_SIZE, _THUMBNAIL_SIZE, *mode)
    ink = {False: _ink_shares(greys, layer), True: _ink_shares(~greys, layer)}
    pixel_width = min(layer.rows / page.height(), layer.columns / page.width(), 1)
    imported = ImportedImage(path.stem, layer, thumbnail, ink, pixel_width)
    imported.choose_threshold()
    return imported


def _ink_shares(greys: NDArray[np.uint8], layer: Layer) -> Reals:
    """Return each cell's mean darkness, from 0 for the paper to 1 for the image's darkest pixel."""
    darkest, stride = int(greys.min()), math.isqrt(greys.size // _PAPER_SAMPLES) + 1
    papers = (float(np.percentile(greys[::stride, ::stride], _PAPER_PERCENTILE)), float(greys.max()))
    paper = next((each for each in papers if each - darkest >= MIN_CONTRAST), None)
    if paper is None:
        return np.full((layer.rows, layer.columns), float(darkest < 128))
    darkness = np.clip((paper - np.arange(256)) / (paper - darkest), 0, 1)
    shares: Reals = np.where(darkness < _MIN_INK, 0, darkness).astype(np.float32)[greys]
    for cells in (layer.rows, layer.columns):
        starts = np.arange(cells) * len(shares) // cells
        shares = np.add.reduceat(shares, starts).T / np.diff(starts, append=len(shares)).clip(1)
    return shares
