"""Kernels that draw spike rasters: they sort firing neurons into rows, and turn rows into pixels."""

import numpy as np

from apstudio.runtime.kernels.jit import (
    BoolMatrix,
    Colours,
    FloatMatrix,
    Int32Array,
    Int64Array,
    Levels,
    Pixels,
    kernel,
    kernel_with_gil,
)


@kernel
def draw_bands(
    members: Int32Array,
    bands: Int64Array,
    tops: Int64Array,
    row_of: Int32Array,
    neurons: Int32Array,
    starts: Int64Array,
    spikes: BoolMatrix,
    overlaps: FloatMatrix,
) -> None:
    """Fill in a raster: set `spikes[row, k]` if pattern `k` has one of the neurons of that row.

    Band `b` spreads the neurons `members[bands[b]:bands[b+1]]` over the rows `tops[b]:tops[b+1]`, and
    `overlaps[b, k]` gets the share of them that fire. `row_of` is scratch space, all −1.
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


@kernel_with_gil
def shade_band(
    spikes: BoolMatrix,
    overlap: Levels,
    gain: float,
    faintest: float,
    shades: Colours,
    unlit: int,
    pixels: Pixels,
) -> None:
    """Draw one strip of a spike raster into `pixels`, stretching or merging its rows to fit.

    A row is lit if any of its neurons fires, so half an assembly can light every row. To show the difference,
    each clock's column is shaded by `overlap`, the share of the neurons that fire.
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
