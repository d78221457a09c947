"""Bands as pixels."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from apstudio import theme
from apstudio.simulation.live.snapshot import Band
from apstudio.views.labels import row_extent
from apstudio.views.scale import Scale

SHADES = 64
FAINTEST_SPIKE = 0.25
TINT = 0.06
PULSE = 0.45
HANGING = 0.6


def raster_image(
    bands: Sequence[Band], colours: Sequence[str], height: int, assembly_size: int, levels: Scale | None
) -> NDArray[np.uint8]:
    """RGBA, `height` rows by the clocks. The bands share the rows, and the last row of each is left blank.

    With `levels`, each named band is one number a clock, and is drawn as bars on that scale.
    """
    paper = theme.current().surface
    image = np.full((height, len(bands[0].overlap)), _shades(paper, paper)[0])
    for row, (band, colour) in enumerate(zip(bands, colours, strict=True)):
        top, rows = row_extent(row, len(bands), height)
        if rows > 1:
            shades = _shades(colour, paper)
            if levels and band.name is not None:
                strength = _bars(band.overlap, levels, rows - 1)
                pixels = shades[(np.maximum(strength, TINT) * SHADES).astype(np.intp)]
            else:
                ink = shades[(_strength(band, assembly_size) * SHADES).astype(np.intp)]
                pixels = np.where(_fitted(band.spikes, rows - 1), ink, shades[int(TINT * SHADES)])
            image[top : top + rows - 1] = pixels
    return _as_rgba(image)


def pulse_image(
    raised: Sequence[NDArray[np.bool_]], colours: Sequence[str], height: int
) -> NDArray[np.uint8]:
    """RGBA as above: for each signal a base line, on which a block stands wherever it is raised."""
    paper, grid = theme.current().surface, theme.current().grid
    image = np.full((height, len(raised[0])), _shades(paper, paper)[0])
    for row, (pulses, colour) in enumerate(zip(raised, colours, strict=True)):
        top, rows = row_extent(row, len(raised), height)
        shades = _shades(colour, paper)
        image[top + 1 : top + rows] = np.where(pulses, shades[int(PULSE * SHADES)], shades[0])
        image[top + 1 : top + 2] = np.where(pulses, shades[-1], shades[0])
        image[top + rows - 1] = np.where(pulses, shades[int(PULSE * SHADES)], _shades(grid, paper)[-1])
    return _as_rgba(image)


def share_image(shares: NDArray[np.floating], colour: str) -> NDArray[np.uint8]:
    """RGBA, from the paper at 0 to the full colour at 1."""
    return _as_rgba(_shades(colour, theme.current().surface)[np.ceil(shares * SHADES).astype(np.intp)])


def _as_rgba(image: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(image).view(np.uint8).reshape(*image.shape, 4)


def _bars(values: NDArray[np.float32], scale: Scale, rows: int) -> NDArray[np.float64]:
    """How much of each pixel a bar covers. It stands on zero or hangs from it, and is paler if it hangs."""
    zero = round(rows * (1 - scale.share(0.0)))
    tips = zero - np.nan_to_num(values, posinf=0, neginf=0) * np.float64(rows / (scale.high - scale.low))
    tops = np.arange(rows)[:, None]
    covered = np.minimum(np.maximum(tips, zero), tops + 1) - np.maximum(np.minimum(tips, zero), tops)
    inked: NDArray[np.float64] = np.where(covered > 0, np.maximum(covered, FAINTEST_SPIKE), 0)
    return inked * np.where(values < 0, HANGING, 1)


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
