"""Rasters of a stretch of the history, sorted into bands by assembly."""

from heapq import nlargest
from itertools import accumulate, pairwise

import numpy as np

from apstudio.runtime.engine import Engine
from apstudio.runtime.fields.patterns import Patterns
from apstudio.runtime.kernels.rasters import draw_bands
from apstudio.simulation.live.component_tracing import component_raster
from apstudio.simulation.live.signal_tracing import signal_rows
from apstudio.simulation.live.snapshot import Band, Raster, RasterRequest, Trace, TraceRequest
from apstudio.simulation.live.watching import Curves
from apstudio.simulation.simulation import Simulation

_WORTH_A_BAND = 0.12
# Names that all won at some time count as equal, and then the more recent lead.
_AS_GOOD_AS_WHOLE = 0.9


def trace(simulation: Simulation, request: TraceRequest, curves: Curves) -> Trace:
    engine, earliest = simulation.engine, simulation.earliest
    latest, span = engine.history.latest, max(request.clocks, 1)
    first = request.first_clock
    if first is None:
        # After stepping back, some of what is to come stays in view.
        first = min(latest, engine.clock + span // 2) - span + 1
    first = min(max(first, earliest), latest)
    last = min(first + span - 1, latest)
    rasters = [
        (_raster if wanted.node in engine.fields.index_of else component_raster)(engine, wanted, first, last)
        for wanted in request.rasters
        if wanted.node in engine.units
    ]
    signals = signal_rows(engine.history, first, last) if request.signals else ()
    return Trace(first, tuple(rasters), signals, curves.between(simulation, first, last))


def _raster(engine: Engine, request: RasterRequest, first: int, last: int) -> Raster:
    outputs, shown = engine.field_clock.outputs_between(request.node, first, last)
    names = _band_names(engine, request, outputs) if request.by_assembly else []
    members = [engine.fields.assembly(request.node, name) for name in names]
    unnamed = np.ones(engine.project.neurons, np.bool_)
    if members:
        unnamed[np.concatenate(members)] = False
    members.append(np.flatnonzero(unnamed).astype(np.int32))
    sizes = list(map(len, members))
    tops = list(accumulate((max(min(size, request.rows), 1) for size in sizes), initial=0))
    spikes = np.zeros((tops[-1], len(outputs.starts) - 1), np.bool_)
    overlaps = np.empty((len(members), spikes.shape[1]))
    row_of = np.full(len(unnamed), -1, np.int32)
    draw_bands(
        *Patterns.sized(np.concatenate(members), sizes), np.array(tops), row_of, *outputs, spikes, overlaps
    )
    spikes, shares = spikes.take(shown, axis=1), overlaps.take(shown, axis=1).astype(np.float32)
    pictures = (spikes[top:beyond] for top, beyond in pairwise(tops))
    bands = tuple(map(Band, (*names, None), pictures, shares, members))
    return Raster(request.node, bands, np.diff(outputs.starts).astype(np.int32)[shown])


def _band_names(engine: Engine, request: RasterRequest, outputs: Patterns) -> list[str]:
    """The pinned names, then the leading ones in the order that the run met them, so bands do not swap."""
    peaks = engine.fields.peaks(request.node, outputs, _WORTH_A_BAND, _AS_GOOD_AS_WHOLE)
    for name in request.pinned:
        peaks.pop(name, None)
    leading = set(nlargest(request.most_bands - len(request.pinned), peaks, key=peaks.__getitem__))
    return [*request.pinned, *filter(leading.__contains__, peaks)]
