"""Rasters of a stretch of the history, sorted into bands by assembly."""

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.runtime.engine import Engine
from apstudio.runtime.kernels.tallies import draw_band
from apstudio.runtime.patterns import Patterns
from apstudio.simulation.component_tracing import component_raster
from apstudio.simulation.signal_tracing import signal_rows
from apstudio.simulation.simulation import Simulation
from apstudio.simulation.snapshot import Band, Raster, RasterRequest, Trace, TraceRequest
from apstudio.simulation.watching import Curves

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
    fields = engine.fields
    outputs, shown = engine.field_clock.outputs_between(request.node, first, last)
    size, bands = engine.project.neurons, []
    unnamed = np.ones(size, np.bool_)
    for name in _band_names(engine, request, outputs) if request.by_assembly else ():
        neurons = fields.assembly(request.node, name)
        bands.append(_band(name, neurons, size, request.rows, outputs, shown))
        unnamed[neurons] = False
    bands.append(_band(None, np.flatnonzero(unnamed).astype(np.int32), size, request.rows, outputs, shown))
    return Raster(request.node, tuple(bands), np.diff(outputs.starts).astype(np.int32)[shown])


def _band_names(engine: Engine, request: RasterRequest, outputs: Patterns) -> list[str]:
    """The pinned names, then the leading ones in the order that the run met them, so bands do not swap."""
    peaks = [
        peak
        for peak in engine.fields.peaks(request.node, outputs, _WORTH_A_BAND)
        if peak.name not in request.pinned
    ]
    ranked = sorted(peaks, key=lambda peak: (-min(peak.share, _AS_GOOD_AS_WHOLE), -peak.pattern))
    leading = set(ranked[: max(request.most_bands - len(request.pinned), 0)])
    return [*request.pinned, *(peak.name for peak in peaks if peak in leading)]


def _band(
    name: str | None, neurons: Neurons, size: int, most_rows: int, outputs: Patterns, shown: NDArray[np.int64]
) -> Band:
    members = max(len(neurons), 1)
    rows = min(members, max(most_rows, 1))
    row_of = np.full(size, -1, np.int32)
    row_of[neurons] = np.arange(len(neurons)) * rows // members
    spikes, hits = (
        np.zeros((len(outputs.starts) - 1, rows), np.bool_),
        np.zeros(len(outputs.starts) - 1, np.int64),
    )
    draw_band(row_of, *outputs, spikes, hits)
    return Band(name, spikes[shown].T, (hits / members).astype(np.float32)[shown], neurons)
