"""Rasters of a stretch of the history, sorted into bands by assembly."""

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.runtime.engine import Engine
from apstudio.runtime.kernels.tallies import draw_band
from apstudio.runtime.patterns import Patterns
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
    fields = engine.fields
    outputs, shown = engine.field_clock.outputs_between(request.node, first, last)
    names = _band_names(engine, request, outputs) if request.by_assembly else []
    assemblies = [fields.assembly(request.node, name) for name in names]
    unnamed, row_of = np.ones(engine.project.neurons, np.bool_), np.full(engine.project.neurons, -1, np.int32)
    for neurons in assemblies:
        unnamed[neurons] = False
    members = zip((*names, None), (*assemblies, np.flatnonzero(unnamed).astype(np.int32)), strict=True)
    bands = tuple(_band(name, neurons, row_of, request.rows, outputs, shown) for name, neurons in members)
    return Raster(request.node, bands, np.diff(outputs.starts).astype(np.int32)[shown])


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
    name: str | None,
    neurons: Neurons,
    row_of: Neurons,
    most_rows: int,
    outputs: Patterns,
    shown: NDArray[np.int64],
) -> Band:
    members, patterns = max(len(neurons), 1), len(outputs.starts) - 1
    spikes, hits = (
        np.zeros((patterns, min(members, max(most_rows, 1))), np.bool_),
        np.zeros(patterns, np.int64),
    )
    draw_band(neurons, row_of, *outputs, spikes, hits)
    return Band(name, spikes[shown].T, (hits / members).astype(np.float32)[shown], neurons)
