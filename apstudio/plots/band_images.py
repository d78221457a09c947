"""Turns spike rasters, control signals and matrices into pixels, and arrays of pixels into images."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from apstudio import theme
from apstudio.plots.labels import row_extent
from apstudio.plots.value_range import ValueRange
from apstudio.runtime.raster import Band

SHADES = 64
FAINTEST_SPIKE = 0.25
TINT = 0.06
PULSE = 0.45
HANGING = 0.6


def raster_image(
    bands: Sequence[Band], colours: Sequence[str], height: int, assembly_size: int, levels: ValueRange | None
) -> NDArray[np.uint8]:
    """Return an RGBA image of a spike raster, `height` pixels high and one pixel wide for each clock.

    Each band (the neurons of one assembly) is a horizontal strip. If `levels` is given, each band whose
    `name` is not None holds real values instead of spikes, and is drawn as a bar chart with that y range.
    """
    # The window opens before the kernels are compiled; there are no bands until they are.
    from apstudio.runtime.kernels.rasters import shade_band

    background = theme.current().surface
    image = np.full((height, len(bands[0].overlap)), _shades(background, background)[0])
    for row, (band, colour) in enumerate(zip(bands, colours, strict=True)):
        top, rows = row_extent(row, len(bands), height)
        shades, pixels = _shades(colour, background), image[top : top + max(rows - 1, 0)]
        if levels and band.name is not None:
            bars = np.maximum(_bars(band.overlap, levels, len(pixels)), TINT)
            pixels[:] = shades[(bars * SHADES).astype(np.intp)]
        else:
            # The band of neurons in no assembly covers most of the field, so it is scaled to look full when
            # one assembly's worth fires.
            gain = max(1, len(band.neurons) / assembly_size) if band.name is None else 1
            spikes, overlap = np.ascontiguousarray(band.spikes), np.ascontiguousarray(band.overlap)
            shade_band(spikes, overlap, gain, FAINTEST_SPIKE, shades, int(TINT * SHADES), pixels)
    return _as_rgba(image)


def pulse_image(
    raised: Sequence[NDArray[np.bool_]], colours: Sequence[str], height: int
) -> NDArray[np.uint8]:
    """Return an RGBA timing diagram, with a baseline for each control signal and a block where it is on."""
    background, grid = theme.current().surface, theme.current().grid
    image = np.full((height, len(raised[0])), _shades(background, background)[0])
    for row, (pulses, colour) in enumerate(zip(raised, colours, strict=True)):
        top, rows = row_extent(row, len(raised), height)
        shades = _shades(colour, background)
        image[top + 1 : top + rows] = np.where(pulses, shades[int(PULSE * SHADES)], shades[0])
        image[top + 1 : top + 2] = np.where(pulses, shades[-1], shades[0])
        image[top + rows - 1] = np.where(pulses, shades[int(PULSE * SHADES)], _shades(grid, background)[-1])
    return _as_rgba(image)


def share_image(shares: NDArray[np.floating], colour: str) -> NDArray[np.uint8]:
    """Return an RGBA image that shades values from the background at 0 to the full colour at 1."""
    return _as_rgba(_shades(colour, theme.current().surface)[np.ceil(shares * SHADES).astype(np.intp)])


def to_qimage(pixels: NDArray[Any]) -> QImage:
    """Return an image of an array of RGB or RGBA values from 0 to 255, shaped (height, width, channels)."""
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    return QImage(pixels.astype(np.uint8).tobytes(), width, height, channels * width, layout).copy()


def _as_rgba(image: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(image).view(np.uint8).reshape(*image.shape, 4)


def _bars(values: NDArray[np.float32], scale: ValueRange, rows: int) -> NDArray[np.float64]:
    """Return the intensity of each pixel of a bar chart. Negative bars hang from zero and are paler."""
    zero = round(rows * (1 - scale.fraction(0.0)))
    tips = zero - np.nan_to_num(values, posinf=0, neginf=0) * np.float64(rows / (scale.high - scale.low))
    tops = np.arange(rows)[:, None]
    covered = np.minimum(np.maximum(tips, zero), tops + 1) - np.maximum(np.minimum(tips, zero), tops)
    inked: NDArray[np.float64] = np.where(covered > 0, np.maximum(covered, FAINTEST_SPIKE), 0)
    return inked * np.where(values < 0, HANGING, 1)


@cache
def _shades(colour: str, background: str) -> NDArray[np.uint32]:
    """Return a ramp of packed RGBA pixels from the background to the full colour."""
    ramp = np.linspace(QColor(background).getRgb(), QColor(colour).getRgb(), SHADES + 1)  # type: ignore[call-overload]
    return np.asarray(ramp.round(), np.uint8).view(np.uint32).ravel()
