"""Bands as pixels."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from apstudio import theme
from apstudio.simulation.snapshot import Band
from apstudio.views.labels import row_extent

SHADES = 64
FAINTEST_SPIKE = 0.25
TINT = 0.06


def raster_image(
    bands: Sequence[Band], colours: Sequence[str], height: int, assembly_size: int
) -> NDArray[np.uint8]:
    """RGBA, `height` rows by the clocks. The bands share the rows, and the last row of each is left blank."""
    paper = theme.current().surface
    image = np.full((height, len(bands[0].overlap)), _shades(paper, paper)[0])
    for row, (band, colour) in enumerate(zip(bands, colours, strict=True)):
        top, rows = row_extent(row, len(bands), height)
        if rows > 1:
            shades = _shades(colour, paper)
            ink = shades[(_strength(band, assembly_size) * SHADES).astype(np.intp)]
            image[top : top + rows - 1] = np.where(
                _fitted(band.spikes, rows - 1), ink, shades[int(TINT * SHADES)]
            )
    return image.view(np.uint8).reshape(*image.shape, 4)


def _strength(band: Band, assembly_size: int) -> NDArray[np.float64]:
    """How dark the lit rows of each clock are.

    A row that stands for many neurons is lit by any one of them, so half an assembly can light them all.
    The strength makes up for it: a column's ink is in proportion to the overlap. The unnamed band, most of
    a field, is full when an assembly's worth of it fires.
    """
    share = band.overlap
    if band.name is None:
        share = share * np.float32(max(1, len(band.neurons) / assembly_size))
    lit_rows = np.maximum(band.spikes.sum(axis=0), 1)
    strength: NDArray[np.float64] = share * len(band.spikes) / lit_rows
    return np.minimum(np.maximum(strength, FAINTEST_SPIKE), 1)


def _fitted(spikes: NDArray[np.bool_], rows: int) -> NDArray[np.bool_]:
    """Stretched to so many rows, or shrunk by maximum."""
    if not len(spikes):
        return np.zeros((rows, spikes.shape[1]), np.bool_)
    starts = np.arange(rows) * len(spikes) // rows
    return spikes[starts] if rows >= len(spikes) else np.logical_or.reduceat(spikes, starts)


@cache
def _shades(colour: str, paper: str) -> NDArray[np.uint32]:
    """From the paper to the full colour, each as the four bytes of a pixel."""
    ramp = np.linspace(QColor(paper).getRgb(), QColor(colour).getRgb(), SHADES + 1)  # type: ignore[call-overload]
    return np.asarray(ramp.round(), np.uint8).view(np.uint32).ravel()
