"""Drawing rasters: patterns into bands of spikes, and a band into pixels."""

import numpy as np

from apstudio.runtime.kernels.jit import (
    Colours,
    Levels,
    Numbers,
    Picture,
    Pixels,
    ShareRows,
    Stream,
    brief_kernel,
    kernel,
)


@kernel
def draw_bands(
    members: Numbers,
    bands: Stream,
    tops: Stream,
    row_of: Numbers,
    neurons: Numbers,
    starts: Stream,
    spikes: Picture,
    overlaps: ShareRows,
) -> None:
    """Share out each band's members among its rows, and mark `spikes[row, k]` for those in pattern `k`.

    Band `b` has `members[bands[b]:bands[b + 1]]` and the rows from `tops[b]` to `tops[b + 1]`.
    `row_of` is scratch: −1 for each neuron of the field, before and after.
    """
    for band in range(len(bands) - 1):
        own = members[bands[band] : bands[band + 1]]
        rows, row, passed = tops[band + 1] - tops[band], tops[band], 0
        for neuron in own:
            row_of[neuron] = row
            passed += rows
            if passed >= len(own):
                row, passed = row + 1, passed - len(own)
        for index in range(len(starts) - 1):
            hits = 0
            for neuron in neurons[starts[index] : starts[index + 1]]:
                if row_of[neuron] >= 0:
                    spikes[row_of[neuron], index] = True
                    hits += 1
            overlaps[band, index] = hits / max(len(own), 1)
        for neuron in own:
            row_of[neuron] = -1


@brief_kernel
def shade_band(
    spikes: Picture,
    overlap: Levels,
    gain: float,
    faintest: float,
    shades: Colours,
    unlit: int,
    pixels: Pixels,
) -> None:
    """Stretch the rows of spikes to those of the pixels, or shrink them by maximum.

    A row that stands for many neurons is lit by any one of them, so half an assembly can light them all.
    The shade makes up for it: a column's ink is in proportion to the overlap.
    """
    rows, clocks = spikes.shape
    lit_rows, ink = np.zeros(clocks, np.int32), np.empty(clocks, np.uint32)
    for row in range(rows):
        for clock in range(clocks):
            lit_rows[clock] += spikes[row, clock]
    for clock in range(clocks):
        strength = overlap[clock] * gain * rows / max(lit_rows[clock], 1)
        ink[clock] = shades[int((min(strength, 1) if strength > faintest else faintest) * (len(shades) - 1))]
    for line in range(len(pixels)):
        for clock in range(clocks):
            pixels[line, clock] = shades[unlit]
        first = line * rows // len(pixels)
        for row in range(first, min(max((line + 1) * rows // len(pixels), first + 1), rows)):
            for clock in range(clocks):
                if spikes[row, clock]:
                    pixels[line, clock] = ink[clock]
